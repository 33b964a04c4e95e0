//! Replaces the collective functions of work-groups and sub-groups, such as `work_group_reduce_add`, with barriers and
//! arithmetic.
//!
//! After a barrier the work-items run in the order of their linear ids. So if each combines its predecessor's total
//! with its own value, the totals are an inclusive scan, and the last one is the reduction.

use super::add_barrier;
use crate::ir::{
    Argument, Builder, BuiltinCall, BuiltinKind, Collective, Combination, ExpressionId, FunctionId,
    Group, Module, Numeric, Outcome, StatementKind, Storage, VariableId,
};
use clbind_syntax::Binary;

/// A function that is not known stays, and the validator then refuses the module.
pub fn run(module: &mut Module, kernel: FunctionId) {
    module.rewrite(kernel, &mut |builder, statement| {
        let is_expanded = match &statement.kind {
            StatementKind::Builtin(call) if call.kind == BuiltinKind::Collective => {
                expand(builder, call).is_some()
            }
            StatementKind::Converge(_) => true,
            _ => false,
        };
        if !is_expanded {
            builder.block.push(statement);
        }
    });
}

fn expand(builder: &mut Builder<'_>, call: &BuiltinCall) -> Option<()> {
    let group = Group::of_function(&call.name);
    let as_value = |argument: &Argument| match *argument {
        Argument::Value(value) => Some(value),
        Argument::Pointer(_) => None,
    };
    let arguments: Vec<_> = call.arguments.iter().map(as_value).collect::<Option<_>>()?;
    let (&own, ids) = arguments.split_first()?;
    let value = match Collective::named(&call.name)? {
        Collective::Barrier => {
            add_barrier(builder);
            return Some(());
        }
        Collective::Broadcast | Collective::Shuffle => exchange(builder, group, own, ids),
        Collective::Combine {
            operator,
            outcome,
            is_vote,
        } => {
            let own = match is_vote {
                true => builder.with_constant(Binary::Unequal, own, 0),
                false => own,
            };
            scan(builder, group, operator, outcome, own)
        }
    };
    let variable = call.result?;
    builder.push(StatementKind::Declare { variable, value });
    Some(())
}

/// Adds a barrier, after which each work-item puts `value` where the others can read it. Returns that variable.
fn share(builder: &mut Builder<'_>, value: ExpressionId) -> VariableId {
    let shared = builder.temporary(builder.type_of(value));
    builder.module.variables[shared].storage = Storage::PerWorkItem;
    add_barrier(builder);
    let own = builder.variable(shared);
    builder.assign(own, value);
    shared
}

/// Returns the `value` of the work-item that has these ids in the group.
fn exchange(
    builder: &mut Builder<'_>,
    group: Group,
    value: ExpressionId,
    ids: &[ExpressionId],
) -> ExpressionId {
    let mut source = builder.number(0, Numeric::ULONG);
    for (dimension, &id) in ids.iter().enumerate().rev() {
        let dimension = Some(dimension as i128);
        let side = builder.work_item_function("get_local_size", dimension, false, Numeric::ULONG);
        let rows = builder.binary(Binary::Multiply, source, side);
        let id = builder.convert(id, Numeric::ULONG);
        source = builder.binary(Binary::Add, rows, id);
    }
    let values = share(builder, value);
    add_barrier(builder);
    let (position, _) = position_and_count(builder, group);
    let position = builder.convert(position, Numeric::ULONG);
    let distance = builder.binary(Binary::Subtract, source, position);
    let distance = builder.convert(distance, Numeric::INT);
    load_from_other(builder, values, distance, false)
}

fn scan(
    builder: &mut Builder<'_>,
    group: Group,
    operator: Combination,
    outcome: Outcome,
    value: ExpressionId,
) -> ExpressionId {
    let ty = builder.numeric_type(value);
    let (position, count) = position_and_count(builder, group);
    let totals = share(builder, value);
    let total = builder.variable(totals);
    let identity = operator.identity(builder, ty);
    let previous = builder.copy(identity);
    builder.when(position, |builder| {
        let one = builder.number(1, Numeric::INT);
        let loaded = load_from_other(builder, totals, one, true);
        builder.assign(previous, loaded);
        let combined = combine(builder, operator, previous, total);
        builder.assign(total, combined);
    });
    match outcome {
        Outcome::Own => total,
        Outcome::Previous => previous,
        Outcome::Last => {
            add_barrier(builder);
            let last = builder.with_constant(Binary::Subtract, count, 1);
            let distance = builder.binary(Binary::Subtract, last, position);
            load_from_other(builder, totals, distance, false)
        }
    }
}

/// The work-item's position in its sub-group or its work-group, and the number of work-items there.
fn position_and_count(builder: &mut Builder<'_>, group: Group) -> (ExpressionId, ExpressionId) {
    if group == Group::SubGroup {
        let position =
            builder.work_item_function("get_sub_group_local_id", None, true, Numeric::UINT);
        let count = builder.work_item_function("get_sub_group_size", None, true, Numeric::UINT);
        return (position, count);
    }
    let count = builder.work_group_size();
    let position = builder.work_item_function("get_local_linear_id", None, true, Numeric::ULONG);
    (position, count)
}

/// Loads a variable of the work-item that is `distance` places away. The work-items' copies are consecutive.
fn load_from_other(
    builder: &mut Builder<'_>,
    shared: VariableId,
    distance: ExpressionId,
    is_backward: bool,
) -> ExpressionId {
    let ty = builder.module.variables[shared].ty;
    let size = builder.module.size_of(ty);
    let own = builder.address_of(shared);
    let other = builder.offset(own, distance, size, is_backward);
    builder.load(other, ty, true)
}

fn combine(
    builder: &mut Builder<'_>,
    operator: Combination,
    left: ExpressionId,
    right: ExpressionId,
) -> ExpressionId {
    let ty = builder.numeric_type(left);
    let name = match (operator, ty.is_float()) {
        (Combination::Add, _) => return builder.binary(Binary::Add, left, right),
        (Combination::Min, false) => "min",
        (Combination::Max, false) => "max",
        (Combination::Min, true) => "fmin",
        (Combination::Max, true) => "fmax",
    };
    builder.call(name, &[left, right], ty.into())
}
