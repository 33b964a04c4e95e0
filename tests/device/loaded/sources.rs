//! What a `Source` can be given, and text that is no OpenCL C.

use super::{Folder, applied, filter, load};
use clbind::{ErrorKind, Result, Source, kernel};
use clbind_tests::{assert_error, is_simulated, queue};

#[kernel(program = Twins)]
extern "OpenCL" {
    #[grid(1)]
    fn first(x: &mut i32);
    #[link_name = "first"]
    #[grid(1)]
    fn second(x: &mut i32);
}

#[kernel(program = Unchecked)]
unsafe extern "OpenCL" {
    unsafe fn apply(x: &mut [f32], gain: f32);
}

fn including(name: &str) -> Source {
    Source::text(format!("#include {name}\n{}", filter("x[i] += SHIFT;")))
}

#[test]
fn parts_macros_options_and_names() -> Result<()> {
    let source = Source::text("typedef float real;")
        .define("SHIFT", 1)
        .join(Source::text(
            filter("x[i] = TWICE((real)SHIFT) * __FAST_RELAXED_MATH__;").replace("apply", "other"),
        ))
        .define("SHIFT", 3)
        .define("TWICE(a)", "2 * (a)")
        .options("-cl-fast-relaxed-math")
        .link_name("apply", "other");
    assert_eq!(applied(&load(source)?)?, [6.0; 2]);
    Ok(())
}

#[test]
fn a_float_stays_one_and_an_integer_can_be_pasted() -> Result<()> {
    let source = Source::text(filter("x[i] = ONE / 2 + sizeof(PASTE(N));"))
        .define("ONE", 1.0f32)
        .define("N", 4usize)
        .define("JOIN(a, b)", "a##b")
        .define("PASTE(n)", String::from("JOIN(char, n)"));
    assert_eq!(applied(&load(source)?)?, [4.5; 2]);
    Ok(())
}

#[test]
fn a_link_name_is_for_one_function() -> Result<()> {
    let text = "kernel void first(global int *x) { *x += 1; } kernel void other(global int *x) { *x += 10; }";
    let (queue, mut x) = (queue(), 0);
    let twins = Twins::load(&queue, Source::text(text).link_name("first", "other"))?;
    twins.first(&queue, &mut x)?;
    twins.second(&queue, &mut x)?;
    assert_eq!(x, 11);
    Ok(())
}

#[test]
fn bad_settings_name_their_fix() {
    let (source, bad) = (|| Source::text(filter("")), ErrorKind::InvalidArgument);
    assert_error(
        load(source().options("-I include")),
        bad,
        &["use `Source::include`"],
    );
    assert_error(
        load(source().options("-D A")),
        bad,
        &["use `define(", "`Source::define`"],
    );
    assert_error(
        load(source().link_name("aply", "k")),
        bad,
        &["no function of `Filters`. Did you mean `apply`?"],
    );
    assert_error(
        load(source().define("1st", 1)),
        ErrorKind::Build,
        &["`1st` is not a macro's name"],
    );
    assert_error(
        load(Source::file("no/such.cl")),
        ErrorKind::Build,
        &["cannot read `", "such.cl`"],
    );
}

#[test]
fn headers_in_memory_and_include_folders() -> Result<()> {
    let folder = Folder::new("headers");
    folder.write("include/shift.h", "#define SHIFT 1");
    let source = including("<shift.h>").include(folder.0.join("include"));
    assert_eq!(applied(&load(source.clone())?)?, [2.0, 3.0]);
    let source = source
        .header("shift.h", "#include \"deep/a.h\"")
        .header("deep/a.h", "#include \"../b.h\"")
        .header("b.h", "#define SHIFT 2");
    assert_eq!(applied(&load(source)?)?, [3.0, 4.0]);
    assert_error(
        load(including("\"shift.h\"").header("shifts.h", "")),
        ErrorKind::Build,
        &["did you mean `shifts.h`?"],
    );
    assert_error(
        load(including("\"shift.h\"")),
        ErrorKind::Build,
        &["cannot find `shift.h`", "`Source::include`"],
    );
    Ok(())
}

#[test]
fn a_text_includes_nothing_else() -> Result<()> {
    let folder = Folder::new("confined");
    let outside = format!("{:?}", folder.write("outside.h", "#define SHIFT 1"));
    let chooser = folder.write("include/chooser.cl", "#include CHOICE");
    #[cfg(unix)]
    std::os::unix::fs::symlink("../outside.h", folder.0.join("include/link.h")).unwrap();
    let refused = |source: Source| {
        assert_error(
            load(source.include(folder.0.join("include"))),
            ErrorKind::Build,
            &["cannot find"],
        )
    };
    for name in [
        &*outside,
        "\"../outside.h\"",
        "<../outside.h>",
        "<link.h>",
        "\"Cargo.toml\"",
        "\"../../Cargo.toml\"",
    ] {
        refused(including(name));
        refused(including("<a.h>").header("a.h", format!("#include {name}")));
    }
    refused(Source::text(format!("#define CHOICE {outside}")).join(Source::file(&chooser)));
    folder.write("include/beside.h", filter(""));
    load(Source::text("#define CHOICE \"beside.h\"").join(Source::file(chooser)))?;
    let import = format!("#ifndef __AMDGCN_NO_SUCH_MACRO__\n#import {outside}\n#endif\n");
    let import = Source::text(import + &filter(""));
    assert_error(
        Unchecked::load(&queue(), import),
        ErrorKind::Build,
        &["no directive"],
    );

    let asks = format!(
        "#if __has_include({outside})\n#error\n#endif\n{}",
        filter("")
    );
    load(Source::text(asks))?;
    let file = folder.write("include/file.cl", "#include \"../outside.h\"");
    assert_eq!(
        applied(&load(
            Source::file(file).join(Source::text(filter("x[i] += SHIFT;")))
        )?)?,
        [2.0, 3.0]
    );
    Ok(())
}

#[test]
fn files_as_people_save_them() -> Result<()> {
    let (folder, text) = (
        Folder::new("saved"),
        format!("\u{feff}// é\n{}", filter("x[i] *= gain;")).replace('\n', "\r\n"),
    );
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for source in [
        Source::text(&text),
        Source::file(folder.write("a.cl", &text)),
        Source::file(folder.write("b.cl", wide)),
    ] {
        assert_eq!(applied(&load(source)?)?, [10.0, 20.0]);
    }
    Ok(())
}

#[test]
fn a_typo_is_a_build_error_in_the_macros_words() {
    assert_error(
        load(Source::text(filter("x[i] *= gian;"))),
        ErrorKind::Build,
        &[
            "nothing declares `gian`",
            "<text>:3:13",
            "did you mean `gain`?",
        ],
    );
    assert_error(
        load(Source::text("").join(Source::text(filter("x[i] = 1")))),
        ErrorKind::Build,
        &["expected `;`", "<text 2>:3:"],
    );
}

#[test]
fn other_text_and_text_past_the_limits_is_a_quick_error() {
    let many = |part: &str| part.repeat(100_000);
    let bomb =
        String::from_iter((0..40).map(|i| format!("#define A{i} A{0} A{0}\n", i + 1))) + "A0";
    let texts = [
        "Dear reader, this is no kernel.".into(),
        "__global__ void apply(float *x, float gain) {}".into(),
        "\0\u{1}\u{2}\"'{[(".into(),
        "#include \"self.h\"".into(),
        " ".repeat(17 << 20),
        bomb,
        many("("),
        filter(&format!("x[0] = {}1{};", many("("), many(")"))),
        filter(&format!("x[0] = {}1;", many("!"))),
        filter(&format!("{};", many("if (i) "))),
        filter(&format!("x[0] = {}1;", many("gain + "))),
        filter(&format!("{};", many("if (i) ; else "))),
        filter(&format!("int {}p;", many("*"))),
        format!("void unused() {{ {}1; }} {}", many("- "), filter("")),
    ];
    // A thread's usual stack.
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    let loads = move || {
        texts.map(|text| {
            let source = Source::text(text).header("self.h", "#include \"self.h\"");
            let unchecked = Unchecked::load(&queue(), source.clone()).map(drop);
            [load(source).map(drop), unchecked].map(|it| it.map_err(|error| error.kind()))
        })
    };
    for (index, outcome) in thread
        .spawn(loads)
        .unwrap()
        .join()
        .unwrap()
        .into_iter()
        .enumerate()
    {
        assert!(
            outcome == [Err(ErrorKind::Build); 2],
            "text {index}: {outcome:?}"
        );
    }
}

#[test]
fn a_second_case_of_one_value_is_a_build_error() {
    let source = Source::text(filter("switch (i) { case 1: case 1: x[i] = 0; }"));
    assert_error(load(source), ErrorKind::Build, &["`case 1` twice"]);
}

/// A thread with a small stack can load a deeply nested source.
#[test]
fn compiles_on_the_callers_stack() -> Result<()> {
    let is_frail =
        is_simulated(&queue()) || clbind_tests::has_fault(&queue(), "fails_on_extreme_kernels");
    let count = if is_frail { 10 } else { 500 };
    let arms =
        String::from_iter((0..count).map(|n| format!("if (i == {n}) x[i] = gain + {n}; else ")));
    let thread = std::thread::Builder::new().stack_size(512 << 10);
    let loads = thread.spawn(move || load(Source::text(filter(&(arms + ";")))));
    assert_eq!(applied(&loads.unwrap().join().unwrap()?)?, [10.0, 11.0]);
    Ok(())
}
