//! What the stages make of small kernels. `CLBIND_TEST_RENEW=1` writes the snapshots anew.
//!
//! `passes/` has a kernel for each stage that changes the IR, with the IR before and after that stage. `programs/` has
//! whole programs as a device gets them.

use clbind_checker::{Checked, Cuts, check_and_observe};
use clbind_model::checks::Variant;
use clbind_model::{ErrorKind, Span};
use clbind_syntax::{Input, NoFiles, Request, parse};
use std::collections::BTreeSet;
use std::fs;

const FOLDER: &str = "tests/snapshots";

/// What the checker has made of a kernel.
struct Outcome {
    /// The name of each stage, with a dump of the IR after it.
    stages: Vec<(&'static str, String)>,
    program: String,
}

/// Checks the only kernel in a file, whose path is relative to [`FOLDER`].
fn outcome_of(file: &str, variant: Variant, cuts: Cuts) -> Outcome {
    let input = Input::Text {
        name: file.into(),
        text: fs::read_to_string(format!("{FOLDER}/{file}")).unwrap(),
        folder: ".".into(),
    };
    let request = Request {
        inputs: vec![input],
        ..Request::under("")
    };
    let parsed = parse(&request, &NoFiles).unwrap();
    let kernel = parsed
        .tree
        .functions
        .iter()
        .find(|function| function.is_kernel);
    let kernel = parsed.tree.kernel(&kernel.unwrap().name).unwrap();
    let mut stages = Vec::new();
    let mut observe =
        |stage, module: &dyn std::fmt::Display| stages.push((stage, module.to_string()));
    let Checked { text, .. } =
        check_and_observe(&parsed.tree, kernel, variant, cuts, &mut observe).unwrap();
    let mut locate = |span: Span| {
        parsed
            .diagnose(&ErrorKind::Unsafe.at(span, "", ""))
            .location
    };
    Outcome {
        program: text.with_lines(&mut locate),
        stages,
    }
}

#[track_caller]
fn assert_snapshot(file: &str, text: &str) {
    let path = format!("{FOLDER}/{file}");
    if std::env::var_os("CLBIND_TEST_RENEW").is_some() {
        fs::write(&path, text).unwrap();
    }
    let snapshot = fs::read_to_string(&path).unwrap();
    assert!(snapshot.lines().eq(text.lines()), "{path} is now:\n{text}");
}

#[test]
fn each_stage_changes_the_ir_as_its_snapshot_shows() {
    let stages_of = |variant| outcome_of("programs/axpy.cl", variant, Cuts::None).stages;
    let lean_stages = BTreeSet::from_iter(stages_of(Variant::Lean).into_iter().map(|it| it.0));
    let full_stages = BTreeSet::from_iter(stages_of(Variant::Full).into_iter().map(|it| it.0));
    for stage in &lean_stages | &full_stages {
        let variant = if full_stages.contains(stage) {
            Variant::Full
        } else {
            Variant::Lean
        };
        let cuts = if stage == "join_paths" {
            Cuts::WithBarriers
        } else {
            Cuts::None
        };
        let stages = outcome_of(&format!("passes/{stage}.cl"), variant, cuts).stages;
        let position = stages.iter().position(|it| it.0 == stage).unwrap();
        let after = &stages[position].1;
        let text = match position.checked_sub(1).map(|earlier| &stages[earlier].1) {
            Some(before) => {
                assert_ne!(before, after, "`{stage}` does nothing to its kernel");
                format!("== before ==\n{before}\n== after ==\n{after}")
            }
            None => after.clone(),
        };
        assert_snapshot(&format!("passes/{stage}.ir"), &text);
    }
}

#[test]
fn the_programs_are_as_their_snapshots_show() {
    for (name, suffix, variant) in [
        ("axpy", "lean", Variant::Lean),
        ("axpy", "full", Variant::Full),
        ("gather", "lean", Variant::Lean),
        ("row_sums", "full", Variant::Full),
    ] {
        let outcome = outcome_of(&format!("programs/{name}.cl"), variant, Cuts::None);
        assert_snapshot(&format!("programs/{name}.{suffix}.cl"), &outcome.program);
    }
}

/// The page shows the IR after lowering and after the last pass, and the emitted function.
#[test]
fn the_architecture_page_shows_what_the_stages_make_of_its_kernel() {
    let page = fs::read_to_string("../../docs/architecture.md").unwrap();
    let outcome = outcome_of("programs/gather.cl", Variant::Lean, Cuts::None);
    let start = outcome.program.find("static void f0_gather").unwrap();
    let (function, _) = outcome.program[start..].split_once("\nkernel ").unwrap();
    let source = fs::read_to_string(format!("{FOLDER}/programs/gather.cl")).unwrap();
    let first = &outcome.stages.first().unwrap().1;
    let last = &outcome.stages.last().unwrap().1;
    for text in [&source, first, last, function] {
        assert!(page.contains(text), "the page lacks:\n{text}");
    }
}
