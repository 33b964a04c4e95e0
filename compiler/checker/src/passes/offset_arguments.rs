//! Lets a launch pass any view as its whole buffer and an offset, so that it needs neither a copy nor a sub-buffer.
//!
//! The kernel adds the offset to its pointer before anything else. The launch must see that the offset suits the alignment
//! of every access to that memory.

use crate::analysis::Uses;
use crate::ir::{CheckedKernel, Input, Module};
use clbind_model::Space;

/// Every device that has 64-bit integers takes this many bytes of arguments.
const PORTABLE_ARGUMENT_BYTES: u64 = 1024;

/// This is more than the fault's record and the grid need among the arguments.
const RESERVED_BYTES: u64 = 128;

pub fn run(module: &mut Module, uses: &Uses) {
    let Some(kernel) = module.checked_kernel() else {
        return;
    };
    if argument_bytes(module, kernel) > PORTABLE_ARGUMENT_BYTES - RESERVED_BYTES {
        return;
    }
    let mut inputs = kernel.inputs.clone();
    for input in &mut inputs {
        if let Input::Memory(memory) = input
            && module.objects[memory.object].space != Space::Local
        {
            memory.has_offset = true;
            memory.align = memory.align.min(uses.alignment(memory.object));
        }
    }
    if let Some(kernel) = module.checked_kernel_mut() {
        kernel.inputs = inputs;
    }
}

/// The bytes of a kernel's arguments, if each pointer has both a length and an offset.
fn argument_bytes(module: &Module, kernel: &CheckedKernel) -> u64 {
    let parameters = module.functions[kernel.function].parameters.iter();
    parameters.fold(0, |total: u64, &id| {
        let ty = module.variables[id].ty;
        let count = if ty.pointer().is_some() { 3 } else { 1 };
        let start = total.next_multiple_of(module.align_of(ty).max(1));
        start + count * module.size_of(ty).min(PORTABLE_ARGUMENT_BYTES)
    })
}
