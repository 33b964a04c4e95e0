//! Calls each public operation that reaches the driver, and fails on any error.
//!
//! It is for a driver that checks calls and compiles kernels, but runs nothing. So it never looks at a
//! value that came from the device. `tests/device` and `tests/primitives` do that.
//!
//! With the argument `primitives`, it calls only those of clbind-kernels.

mod images;
mod launches;
mod memory;
mod primitives;
mod queues;

use clbind::{Queue, Result};
use std::process::ExitCode;

/// A name to report, and a function that calls some related operations.
type Step = (&'static str, fn(&Queue) -> Result<()>);

fn main() -> ExitCode {
    let queue = clbind_tests::queue();
    let steps = [
        queues::STEPS,
        memory::STEPS,
        images::STEPS,
        launches::STEPS,
        primitives::STEPS,
    ];
    let steps = match std::env::args().any(|word| word == "primitives") {
        true => primitives::STEPS.to_vec(),
        false => steps.concat(),
    };
    let mut failures = 0;
    for (name, step) in steps {
        if let Err(error) = step(&queue).and_then(|()| queue.finish()) {
            eprintln!("{name}: {error}");
            failures += 1;
        }
    }
    if failures > 0 {
        return ExitCode::FAILURE;
    }
    println!("`{}` accepted each operation", queue.device());
    ExitCode::SUCCESS
}
