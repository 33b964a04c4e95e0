//! Sources that would exhaust time, memory or the stack. Tests run on threads with 2 MiB of stack.

use crate::folder::Folder;
use crate::reading::{expand, failure, kernels, problem, request, unit};
use clbind_syntax::{Input, Request};

#[track_caller]
fn assert_stopped(request: &Request, words: &str) {
    let message = failure(request).message;
    assert!(message.contains(words), "{message}");
}

fn nest(open: &str, middle: &str, close: &str, depth: usize) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

/// Macros in which `M{levels}` gives `base` two to the power of `levels` times.
fn doubling(base: &str, levels: usize) -> String {
    let steps: String = (0..levels)
        .map(|n| format!("#define M{} M{n} M{n}\n", n + 1))
        .collect();
    format!("#define M0 {base}\n{steps}M{levels}")
}

#[test]
fn a_macro_that_explodes_to_nothing_is_stopped() {
    assert_stopped(
        &request(&doubling("", 60)),
        "macro expansion passes the limit",
    );
}

#[test]
fn a_macro_that_explodes_to_tokens_is_stopped() {
    assert_stopped(
        &request(&doubling(&"x ".repeat(1000), 60)),
        "grows past the limit",
    );
    assert_stopped(
        &request(&doubling(&format!("\"{}\"", "x".repeat(100_000)), 20)),
        "grows past the limit",
    );
}

#[test]
fn arguments_that_double_are_stopped() {
    for ahead in [
        "#define F(x) x x",
        "#define G(x) x ## x\n#define F(x) G(x)",
        "#define G(x) #x\n#define F(x) G(x)",
    ] {
        let text = format!("{ahead}\n{}", nest("F(", "a", ")", 60));
        assert_stopped(&request(&text), "macro expansion passes the limit");
    }
}

#[test]
fn a_flood_of_declarations_or_problems_is_stopped() {
    assert_stopped(
        &request(&doubling("int a;", 18)),
        "declarations past the limit",
    );
    let kernel =
        "#define G(n) kernel void k ## n(bool a, bool b, bool c, bool d) {}\n#define F(n) G(n)\n";
    assert_stopped(
        &request(&(kernel.to_owned() + &doubling("F(__COUNTER__)", 13))),
        "errors",
    );
    assert_stopped(
        &request(&format!("kernel void k({}int) {{}}", "int, ".repeat(2000))),
        "parameters",
    );
}

#[test]
fn deep_nesting_is_stopped() {
    const DEEP: usize = 5000;
    for text in [
        format!("void f() {}", nest("{", "", "}", DEEP)),
        format!("#if {}\n#endif", nest("(", "1", ")", DEEP)),
        format!("#if {}\n#endif", nest("!", "1", "", DEEP)),
        format!("#if {}\n#endif", nest("1 ? 1 : ", "1", "", DEEP)),
        format!("#define F(x) x\n{}", nest("F(", "1", ")", 300)),
        format!("#if {}\n#endif", nest("__has_include(", "<a>", ")", 300)),
        format!("int a[{}];", nest("sizeof -(int)", "1", "", DEEP)),
        format!(
            "int a[{}];",
            nest("- - - sizeof(struct { int a[", "1", "]; })", 80)
        ),
        format!("int {};", nest("(*", "a", ")", 200)),
        nest("struct { ", "int a;", " } a;", 200),
        nest("__typeof__(", "int", ")", 200),
        nest("enum E : ", "int", "", DEEP),
        nest("_Alignas(", "int", ")", 200),
    ] {
        assert_stopped(&request(&text), "nested past the limit");
    }
}

#[test]
fn long_chains_need_no_stack() {
    const LONG: usize = 20_000;
    let chain =
        |link: fn(usize, usize) -> String| (1..=LONG).map(|n| link(n - 1, n)).collect::<String>();
    assert_eq!(
        expand(
            &chain(|a, b| format!("#define M{b} M{a}\n")),
            &format!("M{LONG}")
        ),
        "M0"
    );
    assert_eq!(expand("", &nest("#if 1\n", "x\n", "#endif\n", LONG)), "x");
    let with = |links: String| {
        request(&format!(
            "typedef int t0; {links} kernel void k(global t{LONG} *x) {{}}"
        ))
    };
    assert_eq!(
        kernels(&with(chain(|a, b| format!("typedef t{a} t{b};")))),
        "k(x: Global int *)"
    );
    for links in [
        chain(|a, b| format!("typedef t{a} t{b}[1];")),
        chain(|a, b| format!("typedef t{a} *t{b};")),
        chain(|a, b| format!("typedef struct {{ t{a} a; }} t{b};")),
    ] {
        assert!(problem(&with(links)).message.contains("limit of 64 levels"));
    }
}

#[test]
fn a_type_that_is_held_many_times_is_walked_once() {
    let with = |keyword: &str| {
        let links: String = (0..60)
            .map(|n| format!("typedef {keyword} {{ t{n} a, b; }} t{};", n + 1))
            .collect();
        request(&format!(
            "typedef int t0; {links} kernel void k(t60 x) {{}}"
        ))
    };
    assert_eq!(unit(&with("union")).types.records.len(), 60);
    assert!(
        problem(&with("struct"))
            .message
            .contains("larger than the limit")
    );
}

#[test]
fn an_include_cycle_is_stopped() {
    let folder = Folder::with(&[
        ("main.cl", "#include \"a.h\""),
        ("a.h", "#include \"main.cl\""),
    ]);
    assert_stopped(&folder.request(), "includes itself");
}

#[test]
fn includes_that_double_are_stopped_or_left_out() {
    let folder = Folder::with(&[("main.cl", "#include \"0.h\""), ("60.h", "")]);
    for level in 0..60 {
        folder.write(
            &format!("{level}.h"),
            format!("#include \"{}.h\"\n", level + 1).repeat(2),
        );
    }
    assert_stopped(&folder.request(), "`#include` passes the limit");
    folder.write("main.cl", "#ifdef X\n#include \"0.h\"\n#endif");
    assert!(
        unit(&folder.request())
            .embedded
            .text
            .contains("had grown too large")
    );
}

#[test]
fn only_files_of_a_sane_size_are_read() {
    let folder = Folder::with(&[("lib/a.h", "")]);
    assert_stopped(&folder.request(), "cannot read");
    folder.write("main.cl", vec![b' '; 17 << 20]);
    assert_stopped(&folder.request(), "limit of 16 MiB");
    assert_stopped(
        &Request {
            inputs: vec![Input::File(folder.0.join("lib"))],
            ..Request::default()
        },
        "a folder",
    );
}

#[cfg(unix)]
#[test]
fn devices_and_pipes_are_not_opened() {
    assert_stopped(&request("#include \"/dev/zero\""), "a device or a pipe");
    let folder = Folder::with(&[]);
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.0.join("main.cl"))
            .status()
            .unwrap()
            .success()
    );
    assert_stopped(&folder.request(), "a device or a pipe");
}
