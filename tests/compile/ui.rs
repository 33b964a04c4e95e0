//! Each compile error, as it prints. `TRYBUILD=overwrite` renews the `.stderr` files.

use clbind_tests::{Scratch, assert_has};

const TOPICS: [&str; 12] = [
    "attributes",
    "calls",
    "checked",
    "derive",
    "functions",
    "loaded",
    "options",
    "safe",
    "signatures",
    "source",
    "structs",
    "types",
];

#[test]
fn errors_that_cargo_check_finds() {
    let cases = trybuild::TestCases::new();
    for topic in TOPICS {
        cases.compile_fail(format!("ui/{topic}/*.rs"));
    }
}

/// With a case that must pass, trybuild builds where it would only check.
#[test]
fn errors_that_cargo_build_finds() {
    let cases = trybuild::TestCases::new();
    cases.pass("ui/passing/*.rs");
    cases.compile_fail("ui/built/*.rs");
}

/// trybuild would turn this crate's features on.
#[test]
fn half_without_its_feature() {
    let project = crate::scratch("no-half");
    project.write("src/main.rs", include_str!("../ui/no_features/half.rs"));
    let errors = Scratch::fails(&mut project.cargo("check"));
    assert_has(
        &errors,
        &[
            include_str!("../ui/no_features/half.stderr"),
            "1 previous error",
        ],
    );
}

#[test]
fn without_the_feature_checked_each_use_of_it_names_it() {
    let project = crate::scratch("no-checked");
    let runtime = concat!(env!("CARGO_MANIFEST_DIR"), "/../runtime");
    let manifest = format!(
        "[package]\nname = 'unchecked'\nedition = '2024'\n[workspace]\n[dependencies]\n\
         clbind = {{ path = '{runtime}', default-features = false }}"
    );
    project.write("Cargo.toml", manifest);
    project.write(
        "src/main.rs",
        r#"#[clbind::kernel(src = "kernel void a() {} kernel void b() {}")]
        unsafe extern "OpenCL" { unsafe fn a(); fn b(); }
        #[clbind::kernel(program = Loaded)]
        extern "OpenCL" { fn c(); }
        #[clbind::function(expr = "1")]
        fn d() -> i32;
        fn main() {}"#,
    );
    let errors = Scratch::fails(&mut project.cargo("check"));
    let needing = [
        "a checked function",
        "a loaded program",
        "a device function",
    ]
    .map(|it| format!("{it} needs clbind's feature `checked`"));
    assert_has(
        &errors,
        &[&needing[0], &needing[1], &needing[2], "3 previous errors"],
    );
}

/// Each `text` block of the page that follows a `<!-- ui/... -->` line is the start of that file.
#[test]
fn the_docs_show_errors_as_they_print() {
    let mut shown = 0;
    for page in [
        include_str!("../../docs/guide/debugging.md"),
        include_str!("../../README.md"),
    ] {
        for part in page.split("<!-- ui/").skip(1) {
            let (case, rest) = part.split_once(" -->\n```text\n").unwrap();
            let (block, _) = rest.split_once("```").unwrap();
            let path = format!("{}/ui/{case}.stderr", env!("CARGO_MANIFEST_DIR"));
            assert_has(&std::fs::read_to_string(path).unwrap(), &[block]);
            shown += 1;
        }
    }
    assert_eq!(shown, 2);
}
