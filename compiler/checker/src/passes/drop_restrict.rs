//! Takes `restrict` off the kernel's parameters.
//!
//! Only the lean variant, the program with fewer checks, keeps `restrict`. A launch whose arguments overlap does not
//! run that variant, so the other variants must be correct for such a launch.

use crate::ir::{Input, Module};

pub fn run(module: &mut Module) {
    let Some(kernel) = module.checked_kernel_mut() else {
        return;
    };
    for input in &mut kernel.inputs {
        if let Input::Memory(memory) = input {
            memory.is_restrict = false;
        }
    }
}
