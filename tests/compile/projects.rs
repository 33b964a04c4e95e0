//! Files, folders and rebuilds.

use crate::scratch;
use clbind_tests::{Scratch, assert_has};

/// Prints what each of these modules' kernel `answer` writes.
fn printing(modules: &[String]) -> String {
    let mut main = String::new();
    let mut calls = String::new();
    for (i, options) in modules.iter().enumerate() {
        main += &format!("#[clbind::kernel({options})] mod m{i} {{}}\n");
        calls += &format!(
            "unsafe {{ m{i}::answer(&queue, 1, &mut out) }}?; print!(\"{{}} \", out.get()?);\n"
        );
    }
    main + &format!(
        "fn main() -> clbind::Result<()> {{
            let queue = clbind::Queue::new()?;
            let mut out = queue.var(0i32)?;
            {calls} Ok(())
        }}"
    )
}

const ANSWER: &str =
    "#include \"value.h\"\nkernel void answer(global int *out) { *out = VALUE; }\n";

#[test]
fn a_folder_may_have_spaces_and_accents_and_edits_rebuild() {
    let project = scratch("mon projet été");
    project.write(
        "src/main.rs",
        printing(&[r#"file = "mes noyaux/réponse.cl", include = ["en têtes"]"#.into()]),
    );
    project.write("mes noyaux/réponse.cl", ANSWER);
    project.write("en têtes/value.h", "#define VALUE 1\n");
    assert_eq!(Scratch::succeeds(&mut project.cargo("run")), "1 ");

    project.write("en têtes/value.h", "#define VALUE 2\n");
    assert_eq!(Scratch::succeeds(&mut project.cargo("run")), "2 ");
    project.write(
        "mes noyaux/réponse.cl",
        ANSWER.replace("= VALUE", "= 10 * VALUE"),
    );
    assert_eq!(Scratch::succeeds(&mut project.cargo("run")), "20 ");

    std::fs::remove_dir_all(&project.root).unwrap();
    let mut alone = std::process::Command::new(project.target.join("debug/monprojett"));
    assert_eq!(Scratch::succeeds(&mut alone), "20 ");
}

#[test]
fn the_path_that_replaces_include_str_starts_at_the_manifest() {
    let project = scratch("include-str");
    project.write(
        "src/main.rs",
        printing(&[r#"src = include_str!("../cl/answer.cl")"#.into()]),
    );
    project.write("cl/answer.cl", ANSWER);
    assert_has(
        &Scratch::fails(&mut project.cargo("check")),
        &[r#"Write `file = "cl/answer.cl"`."#],
    );
}

#[test]
fn a_build_script_may_write_the_source() {
    let project = scratch("out-dir");
    let script = format!(
        r##"fn main() {{
            let out = std::env::var("OUT_DIR").unwrap();
            std::fs::write(format!("{{out}}/answer.cl"), {ANSWER:?}).unwrap();
            std::fs::write(format!("{{out}}/value.h"), "#define VALUE 7").unwrap();
        }}"##
    );
    project.write("build.rs", script);
    project.write(
        "src/main.rs",
        printing(&[r#"file = "$OUT_DIR/answer.cl""#.into()]),
    );
    assert_eq!(Scratch::succeeds(&mut project.cargo("run")), "7 ");
}

#[test]
fn files_as_people_save_them_give_the_same_results() {
    let clean = "// Größe\n#include \"inc/value.h\"\n#define TWICE(x) \\\n    (2 * (x))\n\
                 kernel void answer(global int *out) { *out = TWICE(VALUE) + __LINE__; }\n";
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let variants: [Vec<u8>; 10] = [
        clean.into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace('\n', "\r").into(),
        format!("\u{feff}{clean}").into(),
        clean.chars().map(|c| c as u8).collect(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        clean.trim_end().into(),
        clean.replace("\\\n", "\\ \t\n").into(),
        clean.replace("inc/", "inc\\").into(),
    ];
    let project = scratch("variants");
    project.write("inc/value.h", "#define VALUE 20 // no final newline");
    for (i, variant) in variants.iter().enumerate() {
        project.write(&format!("{i}.cl"), variant);
    }
    let modules: Vec<_> = (0..variants.len())
        .map(|i| format!("file = \"{i}.cl\", options = \"-Werror\""))
        .collect();
    project.write("src/main.rs", printing(&modules));
    assert_eq!(
        Scratch::succeeds(&mut project.cargo("run")),
        "45 ".repeat(10)
    );
}

#[test]
fn an_include_cycle_and_an_exploding_macro_are_errors() {
    let project = scratch("runaway");
    project.write("cycle.cl", "#include \"cycle.cl\"\n");
    let doublings: String = (1..60)
        .map(|i| format!("#define M{i} M{} M{}\n", i - 1, i - 1))
        .collect();
    project.write("bomb.cl", doublings + "M59\n");
    project.write(
        "src/main.rs",
        printing(&["file = \"cycle.cl\"".into(), "file = \"bomb.cl\"".into()]),
    );
    let errors = Scratch::fails(&mut project.cargo("check"));
    assert_has(
        &errors,
        &["--> cycle.cl:1:", "--> bomb.cl:60:1", "2 previous errors"],
    );
}

#[test]
fn a_struct_that_a_later_macro_changes_is_refused() {
    let macros = scratch("changer");
    let manifest = "[package]\nname = \"changer\"\nedition = \"2024\"\n[lib]\nproc-macro = true\n";
    macros.write("Cargo.toml", manifest);
    macros.write(
        "src/lib.rs",
        "use proc_macro::TokenStream as T;
        #[proc_macro_attribute] pub fn becomes(new: T, _: T) -> T { new }",
    );
    let project = scratch("changed");
    project.depend_on("changer.path = \"../changer\"");
    for (repr, later, error) in [
        (
            "C",
            "struct S { a: u64, b: &'static str }",
            "error: pattern ",
        ),
        ("C", "struct S { a: &'static u8 }", "mismatched types"),
        (
            "transparent",
            "#[repr(align(64))] struct S { a: u64 }",
            "fills",
        ),
    ] {
        project.write("src/main.rs", format!(
            "#[derive(Clone, Copy, clbind::DeviceType)] #[changer::becomes({later})] #[repr({repr})]
            struct S {{ a: u64 }} fn main() {{ let _ = clbind::Queue::new().unwrap().zeros::<S>(1); }}"
        ));
        assert_has(&Scratch::fails(&mut project.cargo("build")), &[error]);
    }
}
