//! Checked functions, which need no `unsafe`.

#![forbid(unsafe_code)]

mod barriers;
mod forms;
mod holes;
mod mistakes;
mod proofs;
mod reports;
mod unknown_sizes;

use clbind::{ErrorKind, Queue, Result};

/// Waits for a launch, whose fault must have these parts.
#[track_caller]
fn assert_fault(queue: &Queue, launch: Result<()>, parts: &[&str]) {
    clbind_tests::assert_error(
        launch.and_then(|()| queue.finish()),
        ErrorKind::Fault,
        parts,
    );
}
