//! Launches hostile kernels on Oclgrind, plain and checked.
//!
//! Oclgrind must find no invalid access in a checked launch, and where it finds one in the plain
//! launch, the checked one must have a fault.

use crate::dialect::Dialect;
use crate::generator::{BYTES_PER_ITEM, Generator, INTS_PER_ITEM, Intent, TILE_PER_ITEM};
use crate::launch::{Arguments, CheckedKernel, PlainKernel};
use clbind::{ErrorKind, Queue, Result};
use std::ops::Range;
use std::process::Command;

/// Marks each launch on stderr, between what Oclgrind writes there.
pub fn run(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    assert!(clbind_tests::is_simulated(&queue));
    let dialects = Dialect::all_of(&queue);
    for seed in seeds {
        let dialect = Dialect::for_seed(&dialects, seed);
        let mut generator = Generator::new(seed, Intent::Hostile, dialect);
        let text = generator.source();
        eprintln!("@kernel of seed {seed}, {}:\n{text}", dialect.option);
        // An optimiser could give the plain kernel's overflows any meaning. Oclgrind also runs some
        // optimised code wrongly, so only unoptimised results are compared.
        let unoptimised = format!("{} -cl-opt-disable -w", dialect.option);
        let plain = PlainKernel::load(&queue, &text, &unoptimised)?;
        let checked = CheckedKernel::load(&queue, &text, &unoptimised)?;
        let optimised = CheckedKernel::load(&queue, &text, dialect.option);
        let optimised = unless_too_new(optimised)?;
        for scalars in generator.hostile_scalars() {
            let arguments = Arguments {
                // The last `long` in `bytes` is only partly inside.
                lengths: [INTS_PER_ITEM, BYTES_PER_ITEM + 2, TILE_PER_ITEM],
                scalars,
                grid: 1.into(),
            };
            eprintln!("@launch with {scalars:?}");
            // SAFETY: the device is Oclgrind.
            let expected = unsafe { plain.launch(&queue, arguments) }?;
            eprintln!("@checked");
            match checked.launch(&queue, arguments) {
                Ok(output) if output == expected => eprintln!("@same"),
                Ok(_) => eprintln!("@differs"),
                Err(error) if error.kind() == ErrorKind::Fault => eprintln!("@fault"),
                Err(error) => return Err(error),
            }
            if let Some(optimised) = &optimised {
                unless_too_new(optimised.launch_contained(&queue, arguments))?;
            }
        }
    }
    Ok(())
}

/// Passes over the error for a kernel that Oclgrind cannot create, because the optimiser has used an intrinsic that it lacks.
fn unless_too_new<T>(outcome: Result<T>) -> Result<Option<T>> {
    match outcome {
        Err(error) if error.to_string().contains("has no such kernel") => Ok(None),
        outcome => outcome.map(Some),
    }
}

pub fn judge(count: u64) {
    let mut command = Command::new("oclgrind");
    command
        .args(["--max-errors", "1000000000"])
        .arg(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1)).envs([
        (crate::CHILD, "1"),
        ("CLBIND_DEVICE", "oclgrind"),
        ("CLBIND_CACHE", "off"),
    ]);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{}",
        report.rsplit("@kernel").next().unwrap()
    );
    let mut strays = 0;
    let mut same = 0;
    let mut failures = 0;
    for kernel in report.split("@kernel").skip(1) {
        let mut parts = kernel.split("@launch");
        let text = parts.next().unwrap();
        for launch in parts {
            let (plain, checked) = launch.split_once("@checked").unwrap();
            if let Some(flaw) = flaw(plain, checked) {
                println!("{flaw} in the kernel{text}launched{launch}");
                failures += 1;
            }
            strays += usize::from(is_invalid(plain));
            same += usize::from(checked.contains("@same"));
        }
    }
    println!(
        "{count} kernels: {strays} plain launches strayed, and {same} gave the checked result"
    );
    assert_eq!(failures, 0);
    assert!(strays > 0 && same > 0);
}

/// Whether Oclgrind has found an access outside its memory. A misaligned one does not count.
fn is_invalid(report: &str) -> bool {
    let mut lines = report.lines();
    lines.any(|line| line.starts_with("Invalid ") && !line.contains("not aligned"))
}

/// What is wrong with a checked launch, given what both launches wrote to stderr.
fn flaw(plain: &str, checked: &str) -> Option<&'static str> {
    if checked.contains("\nInvalid ") {
        Some("a stray or misaligned access")
    } else if is_invalid(plain) && !checked.contains("@fault") {
        Some("no fault")
    } else {
        checked.contains("@differs").then_some("another result")
    }
}
