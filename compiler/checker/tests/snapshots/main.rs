//! What the stages make of small kernels. `CLBIND_TEST_RENEW=1` writes the snapshots anew.
//!
//! `passes/` has a kernel for each stage that changes the IR, with the IR before and after that stage. `programs/` has
//! whole programs as a device gets them.

use clbind_checker::{Checked, Cpu, SubGroupSize, check_and_observe};
use clbind_model::checks::Variant;
use clbind_model::instruments::{Instruments, Severity};
use clbind_model::{ErrorKind, Span};
use clbind_syntax::{FunctionGeneric, Input, NoFiles, Request, parse};
use std::collections::BTreeMap;
use std::fs;

const FOLDER: &str = "tests/snapshots";

const POCL: Cpu = Cpu {
    stack_bytes: 2 << 20,
    max_group_size: 4096,
    sub_group_size: SubGroupSize::Row,
    reorders_sums: false,
    crashes_on_last_values: false,
};

/// This CPU needs all of the passes.
const CPU: Cpu = Cpu {
    reorders_sums: true,
    crashes_on_last_values: true,
    ..POCL
};

const SANITIZER: Instruments = Instruments {
    races: Some(Severity::Fault),
    has_aliases: false,
    sanitizes: true,
    limits_loops: false,
};

/// What the checker has made of a kernel.
struct Outcome {
    /// The name of each stage, with a dump of the IR after it.
    stages: Vec<(&'static str, String)>,
    program: String,
}

/// Checks the only kernel in a file, whose path is relative to [`FOLDER`]. For `Variant::Functions`, the kernel may call
/// the device function `F`.
fn outcome_of(file: &str, variant: Variant, cpu: Option<Cpu>) -> Outcome {
    let request_of = |text: String| Request {
        inputs: vec![Input::Text {
            name: file.into(),
            text,
            folder: ".".into(),
        }],
        ..Request::under(if file.contains("collectives") {
            "-cl-std=CL2.0"
        } else {
            ""
        })
    };
    let mut request = request_of(fs::read_to_string(format!("{FOLDER}/{file}")).unwrap());
    if variant == Variant::Functions {
        let helper = Some("quotient".into());
        let library = request_of("int quotient(int a, int b) { return a / b; }".into());
        request.libraries.push(Request { helper, ..library });
        request
            .functions
            .push(("F".into(), FunctionGeneric::Defined(0)));
    }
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
        check_and_observe(&parsed.tree, kernel, variant, cpu, &mut observe).unwrap();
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
    // Each stage is shown for the first of these that runs it.
    let forms = [
        (Variant::Full, None),
        (Variant::Lean, None),
        (Variant::Lean, Some(CPU)),
        (Variant::Functions, Some(CPU)),
        (Variant::Instrumented(SANITIZER), None),
    ];
    let mut all_stages = BTreeMap::new();
    for (variant, cpu) in forms {
        for (stage, _) in outcome_of("programs/gather.cl", variant, cpu).stages {
            all_stages.entry(stage).or_insert((variant, cpu));
        }
    }
    // Only a kernel whose work-items may part needs these.
    for stage in ["check_barriers", "predicate_barriers"] {
        all_stages.insert(stage, (Variant::Full, None));
    }
    for (stage, (variant, cpu)) in all_stages {
        let stages = outcome_of(&format!("passes/{stage}.cl"), variant, cpu).stages;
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
        let outcome = outcome_of(&format!("programs/{name}.cl"), variant, None);
        assert_snapshot(&format!("programs/{name}.{suffix}.cl"), &outcome.program);
    }
    let outcome = outcome_of("programs/tree_sum.cl", Variant::Lean, Some(POCL));
    assert_snapshot("programs/tree_sum.loops.cl", &outcome.program);
}

/// The page shows the IR after lowering and after the last pass, and the emitted function.
#[test]
fn the_checkers_page_shows_what_the_stages_make_of_its_kernel() {
    let page = fs::read_to_string("../../docs/internals/checker.md").unwrap();
    let outcome = outcome_of("programs/gather.cl", Variant::Lean, None);
    let start = outcome.program.find("static void f0_gather").unwrap();
    let (function, _) = outcome.program[start..].split_once("\nkernel ").unwrap();
    let source = fs::read_to_string(format!("{FOLDER}/programs/gather.cl")).unwrap();
    let first = &outcome.stages.first().unwrap().1;
    let last = &outcome.stages.last().unwrap().1;
    for text in [&source, first, last, function] {
        assert!(page.contains(text), "the page lacks:\n{text}");
    }
}

#[test]
fn the_checkers_page_shows_the_regions_of_its_tree_sum() {
    let page = fs::read_to_string("../../docs/internals/checker.md").unwrap();
    let stages = outcome_of("programs/tree_sum.cl", Variant::Lean, Some(POCL)).stages;
    let (_, regions) = stages.iter().find(|it| it.0 == "make_regions").unwrap();
    let source = fs::read_to_string(format!("{FOLDER}/programs/tree_sum.cl")).unwrap();
    for text in [&source, regions] {
        assert!(page.contains(text), "the page lacks:\n{text}");
    }
}
