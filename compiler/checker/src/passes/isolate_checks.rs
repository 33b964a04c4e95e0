//! Keeps the checks of device functions out of an unchecked kernel's control flow, on a CPU.
//!
//! Such a kernel stays as it was written, so the driver makes the loops over its work-items. PoCL may then let all
//! work-items take the first one's branch. It changes only the kernel's own function, so a check in a function that is
//! not inlined is safe from that.

use crate::ir::{EntryKind, Module};

pub fn run(module: &mut Module) {
    let has_checks = module.count_checks() > 0;
    if let EntryKind::Unchecked(kernel) = &mut module.entry.kind {
        kernel.isolates_checks = has_checks;
    }
}
