//! The passes that make one work-item of the driver run a whole work-group, for a CPU.
//!
//! A CPU's driver rebuilds a kernel's control flow in order to run its work-items in loops, and sometimes does that
//! wrongly. These passes do it themselves. They cut the kernel at its barriers into *regions*, and wrap each region in a
//! loop over the work-items. The driver then sees no barrier, no id and no work-group.

mod avoid_last_values;
mod expand_collectives;
mod filter_work_items;
mod interchange_loops;
mod interleave_arrays;
mod isolate_counters;
mod keep_sums_in_order;
mod layout;
mod make_regions;
mod mark_parallel_regions;
mod place_variables;
mod split_variables;
mod uniform_statements;
mod unroll_short_loops;
mod variation;
mod widen_indices;

use super::barriers::{flatten_branches, inline_barriers};
use crate::analysis::{Calls, stack_bytes};
use crate::ir::{
    Builder, BuiltinKind, Expression, ExpressionKind, FunctionId, GroupLoops, Input, Module,
    Statement, StatementKind, SubGroupSize, Type, VariableId, contains,
};
use crate::refusal::Result;
use clbind_model::Space;
use clbind_model::checks::{GroupLayout, Variant};
use clbind_syntax::Binary;

/// What the passes need to know of a CPU and its driver.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    /// How much of its thread's stack a work-group may fill.
    pub stack_bytes: u64,
    /// The most work-items that the device allows in a work-group.
    pub max_group_size: u64,
    /// The size that the driver gives sub-groups, unless a kernel demands one.
    pub sub_group_size: SubGroupSize,
    /// Whether the driver changes the order of a sum of floats when it vectorises a loop.
    pub reorders_sums: bool,
    /// Whether the driver crashes on a loop of which only the last iteration's result is needed.
    pub crashes_on_last_values: bool,
}

/// Loops are interchanged only if this many work-items would still fit the stack.
const LEAST_GROUP_FOR_INTERCHANGE: u64 = 2048;

/// Runs the passes on a checked kernel. `after` is called with each pass's name and its result.
///
/// # Errors
/// An error of `after`, or a kernel that would grow too large.
pub fn run(
    module: &mut Module,
    kernel: FunctionId,
    calls: &Calls,
    variant: Variant,
    cpu: Cpu,
    after: &mut dyn FnMut(&'static str, &Module) -> Result<()>,
) -> Result<GroupLayout> {
    // A launch whose ids do not fit an `int` does not run the lean variant.
    let has_small_ids = variant.is_lean();
    let ignores_groups = !calls.function_synchronizes(kernel) && !asks_about_groups(module);
    let is_independent = !has_communication(module) && module.instrumented().is_none();
    if cpu.reorders_sums {
        keep_sums_in_order::run(module);
    }
    after("keep_sums_in_order", module)?;
    unroll_short_loops::run(module);
    after("unroll_short_loops", module)?;
    inline_barriers::run(module, kernel, calls)?;
    after("inline_barriers", module)?;
    expand_collectives::run(module, kernel);
    after("expand_collectives", module)?;
    split_variables::run(module, kernel);
    after("split_variables", module)?;
    isolate_counters::run(module, kernel);
    after("isolate_counters", module)?;
    if is_independent
        && stack_bytes(module, kernel) <= cpu.stack_bytes / LEAST_GROUP_FOR_INTERCHANGE
    {
        interchange_loops::run(module, kernel);
    }
    after("interchange_loops", module)?;
    flatten_branches::run(module, kernel);
    after("flatten_branches", module)?;

    // The module breaks the rules of scope between these two steps, so they count as one pass.
    let regions = make_regions::run(module, kernel, !is_independent)?;
    place_variables::run(module, kernel, &regions.points_to);
    describe_loops(module, cpu, has_small_ids, regions.fault_site);
    let has_restrict = !variant.allows_overlap() && is_independent;
    if has_restrict {
        restrict_arguments(module);
    }
    after("make_regions", module)?;
    interleave_arrays::run(module, kernel);
    after("interleave_arrays", module)?;
    if has_restrict {
        mark_parallel_regions::run(module, kernel, &regions.points_to);
    }
    after("mark_parallel_regions", module)?;
    widen_indices::run(module, kernel, has_small_ids);
    after("widen_indices", module)?;
    filter_work_items::run(module, kernel, has_small_ids);
    after("filter_work_items", module)?;
    if cpu.crashes_on_last_values {
        avoid_last_values::run(module);
    }
    after("avoid_last_values", module)?;

    let layout = layout::of(module, kernel, cpu, ignores_groups);
    if let Some(loops) = module.checked_kernel_mut().and_then(|it| it.loops.as_mut()) {
        loops.capacity = layout.max_group_size.max(1);
    }
    Ok(layout)
}

/// Notes in the module's entry that its function now runs a whole work-group.
fn describe_loops(
    module: &mut Module,
    cpu: Cpu,
    has_small_ids: bool,
    fault_site: Option<VariableId>,
) {
    if let Some(entry) = module.checked_kernel_mut() {
        let required = entry.required_sub_group_size.map(SubGroupSize::Fixed);
        entry.loops = Some(GroupLoops {
            capacity: cpu.max_group_size,
            sub_group_size: required.unwrap_or(cpu.sub_group_size),
            has_small_ids,
            fault_site,
        });
    }
}

/// Adds `restrict` to each pointer parameter, so that the compiler needs no tests of overlap before it uses vector
/// instructions. A launch whose arguments overlap runs another variant.
fn restrict_arguments(module: &mut Module) {
    let inputs = module
        .checked_kernel_mut()
        .into_iter()
        .flat_map(|it| &mut it.inputs);
    for input in inputs {
        if let Input::Memory(memory) = input {
            memory.is_restrict = true;
        }
    }
}

/// Whether the kernel has local memory, or calls a work-item function whose result depends on the local size.
fn asks_about_groups(module: &Module) -> bool {
    let depends_on_size =
        |name: &str| name.starts_with("get_") && (name.contains("local") || name.contains("group"));
    let mut expressions = module.expressions.iter().map(|(_, it)| &it.kind);
    expressions
        .any(|kind| matches!(kind, ExpressionKind::Call(call) if depends_on_size(&call.name)))
        || module
            .objects
            .iter()
            .any(|(_, object)| object.space == Space::Local)
}

/// Whether work-items may reach each other or the user by other means than barriers, so that the order of their
/// statements may matter.
fn has_communication(module: &Module) -> bool {
    module.any_statement(&mut |statement| {
        let kinds = [BuiltinKind::Atomic, BuiltinKind::Fence, BuiltinKind::Print];
        kinds.into_iter().any(|kind| statement.is_builtin(kind))
            || statement.accesses().iter().any(|access| access.is_volatile)
    })
}

/// Adds a barrier that the source does not have, at which the kernel will be cut.
fn add_barrier(builder: &mut Builder<'_>) {
    builder.synchronize("barrier", BuiltinKind::Barrier, &[], Type::Void);
}

/// The built-in functions that are cheap enough to call again, besides the work-item functions.
const CHEAP_FUNCTIONS: [&str; 2] = ["min", "max"];

/// Whether an operator on integers or pointers is cheap, and harmless even for a work-item that waits.
fn is_cheap(module: &Module, expression: &Expression) -> bool {
    let is_integer = expression.ty.numeric().is_some_and(|ty| !ty.is_float());
    match &expression.kind {
        ExpressionKind::Call(call) => {
            is_integer && (call.name.starts_with("get_") || CHEAP_FUNCTIONS.contains(&&*call.name))
        }
        ExpressionKind::Variable(_) => true,
        ExpressionKind::Aggregate(_)
        | ExpressionKind::Address(_)
        | ExpressionKind::Part(..)
        | ExpressionKind::Pack(_)
        | ExpressionKind::Difference(..) => false,
        _ if may_trap(module, expression) => false,
        _ => is_integer || expression.ty.pointer().is_some(),
    }
}

/// Whether an operator is a division of integers that may have no result.
fn may_trap(module: &Module, expression: &Expression) -> bool {
    let is_integer = expression.ty.numeric().is_some_and(|ty| !ty.is_float());
    matches!(expression.kind, ExpressionKind::Binary { operator: Binary::Divide | Binary::Remainder, right, .. }
        if is_integer && module.integer_value(right).is_none_or(|divisor| divisor <= 0))
}

fn has_check(block: &[Statement]) -> bool {
    contains(block, &mut |it| matches!(it.kind, StatementKind::Check(_)))
}
