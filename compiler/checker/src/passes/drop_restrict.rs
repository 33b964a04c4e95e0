//! Takes `restrict` off the kernel's parameters.
//!
//! A launch whose arguments overlap runs only a variant that has been through this pass.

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
