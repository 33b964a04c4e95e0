//! Checked functions, which need no `unsafe`.

#![forbid(unsafe_code)]

mod barriers;
mod fault_model;
mod fault_ranges;
mod fault_tasks;
mod forms;
mod hidden_errors;
mod holes;
mod local_memory;
mod loops;
mod mistakes;
mod proofs;
mod reports;
mod source_lines;
mod unknown_sizes;

use clbind::{ErrorKind, Queue, Result};

/// Runs `test` without `CLBIND_DEBUG=bounds`, under which the launch itself returns the fault.
#[track_caller]
fn undebugged(test: impl FnOnce() -> Result<()>) {
    clbind_tests::in_child(&[("CLBIND_DEBUG", &"")], || test().unwrap());
}

/// Waits for a launch, whose fault must have these parts.
#[track_caller]
fn assert_fault(queue: &Queue, launch: Result<()>, parts: &[&str]) {
    clbind_tests::assert_error(
        launch.and_then(|()| queue.finish()),
        ErrorKind::Fault,
        parts,
    );
}
