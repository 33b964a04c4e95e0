//! Replaces the collective functions of work-groups and sub-groups, such as `work_group_reduce_add`, with barriers and
//! arithmetic.
//!
//! After a barrier the work-items run in the order of their linear ids. So if each combines its predecessor's total
//! with its own value, the totals are an inclusive scan, and the last one is the reduction.

use super::add_barrier;
use crate::ir::{
    Access, Argument, Block, Builder, BuiltinCall, BuiltinKind, ExpressionId, ExpressionKind,
    FunctionId, Module, Numeric, StatementKind, Storage, VariableId,
};
use clbind_model::{Number, Scalar};
use clbind_syntax::Binary;

#[derive(Clone, Copy)]
enum Operator {
    Add,
    Min,
    Max,
}

/// Which of the totals a work-item gets.
#[derive(Clone, Copy)]
enum Outcome {
    Own,
    Previous,
    Last,
}

struct Collective {
    operator: Operator,
    outcome: Outcome,
    /// Set if only the truth of each value counts.
    is_vote: bool,
    is_for_sub_group: bool,
}

impl Collective {
    /// Returns the meaning of a function, unless it is not known.
    fn named(name: &str) -> Option<Self> {
        let (scope, function) = name.split_once("_group_")?;
        let (outcome, operator) = match function {
            "all" => (Outcome::Last, "min"),
            "any" => (Outcome::Last, "max"),
            _ => match function.rsplit_once('_')? {
                ("reduce", operator) => (Outcome::Last, operator),
                ("scan_inclusive", operator) => (Outcome::Own, operator),
                ("scan_exclusive", operator) => (Outcome::Previous, operator),
                _ => return None,
            },
        };
        Some(Self {
            operator: match operator {
                "add" => Operator::Add,
                "min" => Operator::Min,
                "max" => Operator::Max,
                _ => return None,
            },
            outcome,
            is_vote: matches!(function, "all" | "any"),
            is_for_sub_group: scope == "sub",
        })
    }
}

/// A function that is not known stays, and the validator then refuses the module.
pub fn run(module: &mut Module, kernel: FunctionId) {
    module.rewrite(kernel, &mut |builder, statement| {
        let is_expanded = match &statement.kind {
            StatementKind::Builtin(call) if call.kind == BuiltinKind::Collective => {
                expand(builder, call).is_some()
            }
            _ => false,
        };
        if !is_expanded {
            builder.block.push(statement);
        }
    });
}

fn expand(builder: &mut Builder<'_>, call: &BuiltinCall) -> Option<()> {
    if &*call.name == "sub_group_barrier" {
        add_barrier(builder);
        return Some(());
    }
    let collective = Collective::named(&call.name)?;
    let [Argument::Value(mut value)] = call.arguments[..] else {
        return None;
    };
    let variable = call.result?;
    if collective.is_vote {
        value = builder.with_constant(Binary::Unequal, value, 0);
    }
    let ty = builder.numeric_type(value);
    let (position, count) = position_and_count(builder, collective.is_for_sub_group);
    let totals = builder.temporary(ty.into());
    builder.module.variables[totals].storage = Storage::PerWorkItem;
    builder.module.accesses_may_lack_checks = true;

    add_barrier(builder);
    let total = builder.variable(totals);
    builder.assign(total, value);
    let identity = identity(builder, collective.operator, ty);
    let previous = builder.copy(identity);
    let combination = builder.nested(|builder| {
        let one = builder.number(1, Numeric::INT);
        let loaded = load_total(builder, totals, one, true);
        builder.assign(previous, loaded);
        let combined = combine(builder, collective.operator, previous, total);
        builder.assign(total, combined);
    });
    builder.branch(position, combination, Block::new());

    let value = match collective.outcome {
        Outcome::Own => total,
        Outcome::Previous => previous,
        Outcome::Last => {
            add_barrier(builder);
            let last = builder.with_constant(Binary::Subtract, count, 1);
            let distance = builder.binary(Binary::Subtract, last, position);
            load_total(builder, totals, distance, false)
        }
    };
    builder.push(StatementKind::Declare { variable, value });
    Some(())
}

/// The work-item's position in its sub-group or its work-group, and the number of work-items there.
fn position_and_count(
    builder: &mut Builder<'_>,
    is_for_sub_group: bool,
) -> (ExpressionId, ExpressionId) {
    if is_for_sub_group {
        let position =
            builder.work_item_function("get_sub_group_local_id", None, true, Numeric::UINT);
        let count = builder.work_item_function("get_sub_group_size", None, true, Numeric::UINT);
        return (position, count);
    }
    let count = builder.work_group_size();
    let position = builder.work_item_function("get_local_linear_id", None, true, Numeric::ULONG);
    (position, count)
}

/// Loads the total of the work-item that is `distance` places away. The work-items' totals are consecutive.
fn load_total(
    builder: &mut Builder<'_>,
    totals: VariableId,
    distance: ExpressionId,
    is_backward: bool,
) -> ExpressionId {
    let ty = builder.module.variables[totals].ty;
    let size = builder.module.size_of(ty);
    let own = builder.address_of(totals);
    let access = Access {
        pointer: builder.offset(own, distance, size, is_backward),
        ty,
        count: 1,
        align: size,
        writes: false,
        is_volatile: false,
        may_alias: true,
    };
    let result = builder.temporary(ty);
    builder.push(StatementKind::Load {
        result,
        access,
        guards: Vec::new(),
    });
    builder.variable(result)
}

fn combine(
    builder: &mut Builder<'_>,
    operator: Operator,
    left: ExpressionId,
    right: ExpressionId,
) -> ExpressionId {
    let ty = builder.numeric_type(left);
    let name = match (operator, ty.is_float()) {
        (Operator::Add, _) => return builder.binary(Binary::Add, left, right),
        (Operator::Min, false) => "min",
        (Operator::Max, false) => "max",
        (Operator::Min, true) => "fmin",
        (Operator::Max, true) => "fmax",
    };
    builder.call(name, &[left, right], ty.into())
}

/// The value that an exclusive scan gives the first work-item.
fn identity(builder: &mut Builder<'_>, operator: Operator, ty: Numeric) -> ExpressionId {
    let infinity = match (operator, ty.is_float()) {
        (Operator::Add, _) => return builder.zero(ty.into()),
        (Operator::Min, false) => return builder.number(Number::range(ty.scalar).1, ty),
        (Operator::Max, false) => return builder.number(Number::range(ty.scalar).0, ty),
        (Operator::Min, true) => "INFINITY",
        (Operator::Max, true) => "(-INFINITY)",
    };
    let literal = ExpressionKind::Literal(infinity.into());
    let float = builder.expression(literal, Numeric::scalar(Scalar::Float));
    builder.convert(float, ty)
}
