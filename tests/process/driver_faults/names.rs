//! Each fault of a driver has one name, which its row in the docs, its flag and its test share.

use clbind_tests::queue;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// No test can show these: clbind does nothing about them or no small kernel is known to bring them on, and
/// most would end the test program.
const WITHOUT_A_TEST: [&str; 7] = [
    "aborts_on_inline_assembly",
    "compiles_large_copies_slowly",
    "drops_private_stores",
    "fails_on_extreme_kernels",
    "fails_on_generic_local_pointers",
    "optimises_wrongly",
    "writes_to_finished_calls",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The names in the first column of the table of faults.
fn rows() -> Vec<String> {
    let page = fs::read_to_string(root().join("docs/internals/driver-faults.md")).unwrap();
    let (_, section) = page.split_once("## Faults of drivers").unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|')).skip(2);
    let name_of = |row: &str| {
        let (name, _) = row.strip_prefix("| `")?.split_once("` |")?;
        Some(name.to_owned())
    };
    rows.map(|row| name_of(row).unwrap_or_else(|| panic!("this row has no name: {row}")))
        .collect()
}

/// The text of all Rust files under a folder.
fn code_under(folder: &Path) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(code_under(&path));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let name = path.strip_prefix(root()).unwrap().to_str().unwrap();
            files.push((name.replace('\\', "/"), fs::read_to_string(&path).unwrap()));
        }
    }
    files
}

fn test_names() -> BTreeSet<String> {
    let folders = ["tests/device", "tests/primitives", "tests/process"];
    let mut names = BTreeSet::new();
    for (_, code) in folders.iter().flat_map(|it| code_under(&root().join(it))) {
        for test in code.split("\n#[test]\n").skip(1) {
            let (_, rest) = test.split_once("fn ").unwrap();
            names.extend(rest.split('(').next().map(str::to_owned));
        }
    }
    names
}

#[test]
fn each_flag_has_a_row_and_each_row_a_test() {
    let rows = rows();
    let names: BTreeSet<_> = rows.iter().map(String::as_str).collect();
    assert_eq!(names.len(), rows.len(), "two rows have one name");
    for (flag, _) in clbind::__private::driver_faults(queue().device()) {
        assert!(names.contains(flag), "the flag `{flag}` has no row");
    }
    let tests = test_names();
    let untested = names.into_iter().filter(|name| !tests.contains(*name));
    assert_eq!(Vec::from_iter(untested), WITHOUT_A_TEST);
}

#[test]
fn only_the_flags_tell_drivers_apart() {
    let questions = [".platform", ".vendor", ".driver_version"];
    let folders = ["runtime/src", "kernels/src"];
    let files = folders.iter().flat_map(|it| code_under(&root().join(it)));
    let asking = files.filter(|(_, code)| {
        let mut lines = code.lines().filter(|line| !line.trim().starts_with("//"));
        lines.any(|line| questions.iter().any(|question| line.contains(question)))
    });
    let asking: BTreeSet<_> = asking.map(|(name, _)| name).collect();
    let expected = [
        // NVIDIA's own path needs that vendor's assembly.
        "kernels/src/layout.rs",
        // The key of a cached binary holds the driver's identity.
        "runtime/src/build/disk/mod.rs",
        // These hand the identity to the user, or compare it with the user's wish.
        "runtime/src/device/identity.rs",
        "runtime/src/device/mod.rs",
        "runtime/src/device/select.rs",
        // The function of an extension is looked up by the platform's handle.
        "runtime/src/driver/memory.rs",
        // These read the identity, and set the flags.
        "runtime/src/driver/platform.rs",
        "runtime/src/driver/workarounds.rs",
    ];
    assert_eq!(Vec::from_iter(asking), expected);
}
