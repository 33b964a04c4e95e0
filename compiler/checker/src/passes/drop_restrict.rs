//! Takes `restrict` off the kernel's parameters.
//!
//! Only the lean variant keeps that promise, since a launch passes that variant over if two arguments overlap.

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
