//! Counts the memory of a work-group, and finds how many work-items fit the stack.

use super::Cpu;
use crate::analysis::stack_bytes;
use crate::ir::{ARRAY_PADDING, FunctionId, Module, Storage, SubGroupSize};
use clbind_model::checks::GroupLayout;

pub(super) fn of(
    module: &Module,
    kernel: FunctionId,
    cpu: Cpu,
    ignores_groups: bool,
) -> GroupLayout {
    let mut item_bytes = module
        .instrumented()
        .map_or(0, |it| it.bytes_for_work_item());
    let mut local_bytes = 0u64;
    let mut fixed_bytes = stack_bytes(module, kernel);
    for (id, variable) in module.variables.iter() {
        let bytes = module.stored_bytes(id);
        let array_count = match variable.storage {
            Storage::PerWorkItem => 1,
            Storage::Interleaved => bytes / module.size_of(module.innermost_element(variable.ty)),
            Storage::Local => {
                local_bytes = local_bytes.saturating_add(bytes);
                continue;
            }
            Storage::Private | Storage::Static { .. } => continue,
        };
        item_bytes = item_bytes.saturating_add(bytes);
        // The initial value of an element may pass through a temporary.
        fixed_bytes = fixed_bytes
            .saturating_add(bytes)
            .saturating_add(array_count * ARRAY_PADDING);
    }
    // The arguments are copied for the call of the function that is not inlined.
    for &parameter in &module.functions[kernel].parameters {
        fixed_bytes = fixed_bytes.saturating_add(module.stored_bytes(parameter));
    }

    let fitting = match cpu.stack_bytes.checked_sub(fixed_bytes) {
        Some(room) => room.checked_div(item_bytes).unwrap_or(u64::MAX),
        None => 0,
    };
    let required_size = module.checked_kernel().and_then(|it| it.required_size);
    let wanted = required_size.map_or(u64::MAX, |size| {
        size.into_iter().fold(1, u64::saturating_mul)
    });
    let wanted = wanted.min(cpu.max_group_size);
    GroupLayout {
        max_group_size: match fitting.checked_ilog2() {
            _ if wanted <= fitting => wanted,
            Some(exponent) => 1 << exponent,
            None => 0,
        },
        required_size,
        sub_group_size: match module.group_loops().map(|it| it.sub_group_size) {
            Some(SubGroupSize::Fixed(size)) => Some(size),
            Some(SubGroupSize::Row) | None => None,
        },
        private_bytes: fixed_bytes.saturating_add(item_bytes),
        local_bytes,
        has_arrays: item_bytes > 0,
        ignores_groups,
    }
}
