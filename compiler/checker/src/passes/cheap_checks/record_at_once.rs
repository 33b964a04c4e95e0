//! Makes a failed check write the launch's record itself, so that no registers hold a fault until the kernel ends.

use crate::ir::Module;

/// Each check gets its own copy of the code that writes the record, so a kernel that has more keeps one at its end.
const MAX_CHECKS: usize = 32;

pub fn run(module: &mut Module) {
    let count = module.count_checks();
    if let Some(kernel) = module.checked_kernel_mut() {
        kernel.records_at_once = count <= MAX_CHECKS;
    }
}
