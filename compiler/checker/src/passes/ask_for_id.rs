//! Makes a kernel call a work-item function if it takes a struct that is aligned past 16 bytes.
//!
//! PoCL 3.1 misaligns such an argument in a kernel that calls none.

use crate::ir::{Module, Type};

/// The greatest alignment that PoCL gives an argument in any kernel.
const SAFE_ALIGNMENT: u64 = 16;

pub fn run(module: &mut Module) {
    let Some(kernel) = module.checked_kernel() else {
        return;
    };
    let parameters = module.functions[kernel.function].parameters.iter();
    let mut variables = parameters.map(|&id| &module.variables[id]);
    let is_needed =
        variables.any(|it| matches!(it.ty, Type::Record(_)) && it.align > SAFE_ALIGNMENT);
    if let Some(kernel) = module.checked_kernel_mut() {
        kernel.asks_for_id = is_needed;
    }
}
