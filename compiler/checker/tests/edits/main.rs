//! Valid kernels with small random edits, judged by clang.
//!
//! A driver gets only the program that clbind prints, so an error in the user's text could be lost.
//! What clang refuses must not run as a checked function, and what it accepts must have no error.

mod clang;
mod edit;

use clbind_checker::check;
use clbind_model::checks::Variant;
use clbind_syntax::{Input, NoFiles, Request, parse};
use fastrand::Rng;

/// Each has a kernel `tested`, and code which that kernel does not reach.
const KERNELS: [&str; 5] = [
    include_str!("kernels/tables.cl"),
    include_str!("kernels/records.cl"),
    include_str!("kernels/vectors.cl"),
    include_str!("kernels/images.cl"),
    include_str!("kernels/extensions.cl"),
];
const KERNEL_FOR_2_0: &str = include_str!("kernels/version_2.cl");

const EDITS_IN_A_ROUND: usize = 100;

/// What clbind makes of a source.
enum Outcome {
    /// The reader says that no compiler accepts it.
    Error(String),
    /// It may be valid, but its kernel cannot be checked.
    Refusal,
    /// A driver would get this program.
    Program(String),
}

fn outcome_of(source: &str, options: &str) -> Outcome {
    let input = Input::Text {
        name: "edited.cl".into(),
        text: source.into(),
        folder: ".".into(),
    };
    let request = Request {
        inputs: vec![input],
        ..Request::under(options)
    };
    let parsed = match parse(&request, &NoFiles) {
        Ok(parsed) => parsed,
        Err(error) => return Outcome::Error(error.to_string()),
    };
    if let Some(error) = parsed.errors.first() {
        return Outcome::Error(error.to_string());
    }
    let kernel = parsed.tree.kernel("tested");
    match kernel.map(|id| check(&parsed.tree, id, Variant::Full, None)) {
        Some(Ok(checked)) => Outcome::Program(
            parsed.probes.text(usize::MAX) + &checked.text.with_lines(&mut |_| None),
        ),
        _ => Outcome::Refusal,
    }
}

/// Describes each source on which clbind and clang disagree.
fn disagreements(sources: &[String], options: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut programs = Vec::new();
    let mut suspects = Vec::new();
    for (source, error) in sources.iter().zip(clang::first_errors(sources, options)) {
        match (outcome_of(source, options), error) {
            (Outcome::Error(own), None) => found.push(format!("false error: {own}\n{source}")),
            (Outcome::Program(program), Some(error)) => {
                programs.push(program);
                suspects.push(format!("hidden error: {error}\n{source}"));
            }
            _ => {}
        }
    }
    let verdicts = clang::first_errors(&programs, options);
    let built = suspects.into_iter().zip(verdicts);
    found.extend(built.filter_map(|(suspect, error)| error.is_none().then_some(suspect)));
    found
}

fn compare_with_clang(kernels: &[&str], options: &str, seed: u64) {
    let originals = Vec::from_iter(kernels.iter().map(|&kernel| kernel.to_owned()));
    let mut programs = Vec::new();
    for kernel in kernels {
        match outcome_of(kernel, options) {
            Outcome::Program(program) => programs.push(program),
            Outcome::Error(error) => panic!("{error}"),
            Outcome::Refusal => panic!("this kernel cannot be checked:\n{kernel}"),
        }
    }
    let errors = clang::first_errors(&[originals, programs].concat(), options);
    assert!(errors.iter().all(Option::is_none), "{errors:?}");

    let rounds = std::env::var("CLBIND_TEST_ROUNDS").map_or(8, |n| n.parse().unwrap());
    let mut found = Vec::new();
    for round in 0..rounds {
        let mut rng = Rng::with_seed(seed << 32 | round);
        let edited = |_| {
            let mut tokens = edit::tokens(kernels[rng.usize(..kernels.len())]);
            for _ in 0..[1, 1, 1, 2][rng.usize(..4)] {
                edit::edit(&mut tokens, &mut rng);
            }
            tokens.join(" ")
        };
        let sources = Vec::from_iter((0..EDITS_IN_A_ROUND).map(edited));
        found.extend(disagreements(&sources, options));
    }
    assert!(
        found.is_empty(),
        "{} disagreements under {options}:\n\n{}",
        found.len(),
        found.join("\n")
    );
}

#[test]
fn under_version_1_2() {
    compare_with_clang(&KERNELS, "-cl-std=CL1.2", 1);
}

#[test]
fn under_version_2_0() {
    let kernels = [&KERNELS[..], &[KERNEL_FOR_2_0]].concat();
    compare_with_clang(&kernels, "-cl-std=CL2.0", 2);
}

#[test]
fn under_version_3_0() {
    let kernels = [&KERNELS[..], &[KERNEL_FOR_2_0]].concat();
    compare_with_clang(&kernels, "-cl-std=CL3.0", 3);
}

#[test]
fn under_version_3_0_without_its_optional_address_spaces() {
    let options = "-cl-std=CL3.0 -cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,\
        -__opencl_c_device_enqueue,-__opencl_c_program_scope_global_variables";
    compare_with_clang(&KERNELS, options, 4);
}
