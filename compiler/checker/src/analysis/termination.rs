//! Which loops are known to end, whatever the launch, and how each other loop is made safe: it gets a side effect, so
//! that a compiler cannot assume that it ends, and perhaps an exit after a fault.

use super::Calls;
use crate::ir::{
    Bound, ExpressionId, ExpressionKind, LabelId, Loop, Module, Statement, StatementKind,
    VariableId, walk,
};
use clbind_model::Number;
use clbind_syntax::Binary;
use rustc_hash::FxHashMap;

/// For each loop that may not end, by its label, the safeguard that it gets: a side effect in each iteration, and
/// perhaps an exit after a fault.
pub type Bounds = FxHashMap<LabelId, Bound>;

pub fn bounds(module: &Module, calls: &Calls) -> Bounds {
    let mut bounds = Bounds::default();
    module.for_each_statement(&mut |statement| {
        let StatementKind::Loop(repeated) = &statement.kind else {
            return;
        };
        if ends(module, repeated) {
            return;
        }
        // A work-item that left a loop with a barrier would never meet the others there.
        let bound = if calls.synchronized_group(&repeated.body).is_some() {
            Bound::SideEffect
        } else {
            Bound::ExitAfterFault
        };
        bounds.insert(repeated.label, bound);
    });
    bounds
}

/// Whether a loop never repeats, or has a counter that meets its limit before it could wrap.
///
/// Only statements that stand directly in the loop count as its test and its step, since each iteration that
/// goes back to the start has run all of those.
fn ends(module: &Module, repeated: &Loop) -> bool {
    repeated.body.iter().any(|statement| {
        statement.is_exit(repeated.label)
            || statement
                .condition_to_go_on(module, repeated.label)
                .is_some_and(|condition| counts_to_limit(module, repeated, condition) == Some(true))
    })
}

/// Returns how many iterations a loop makes at most, if its counter runs from one constant to another.
/// `initial_value` gives the constant that a variable has when the loop starts, if there is one.
pub fn trip_count(
    module: &Module,
    repeated: &Loop,
    initial_value: impl Fn(VariableId) -> Option<i128>,
) -> Option<u64> {
    let condition = repeated
        .body
        .first()?
        .condition_to_go_on(module, repeated.label)?;
    let (comparison, counter, limit) = operator_on_variable(module, condition)?;
    let (_, step) = only_step(module, repeated, counter)?;
    counts_to_limit(module, repeated, condition).filter(|&counts| counts)?;
    let distance = module
        .integer_value(limit)?
        .abs_diff(initial_value(counter)?);
    let is_inclusive = matches!(comparison, Binary::AtMost | Binary::AtLeast);
    let count = (distance + u128::from(is_inclusive)).div_ceil(step.unsigned_abs());
    count.try_into().ok()
}

fn counts_to_limit(module: &Module, repeated: &Loop, condition: ExpressionId) -> Option<bool> {
    let (comparison, counter, limit) = operator_on_variable(module, condition)?;
    let variable = &module.variables[counter];
    let ty = variable
        .ty
        .numeric()
        .filter(|ty| !ty.is_float() && !ty.is_vector())?;
    let (operator, step) = only_step(module, repeated, counter)?;
    let (least, most) = Number::range(ty.scalar);
    let limit = module.integer_value(limit);
    // This is how far the counter's type reaches past the limit.
    let headroom = match (comparison, operator) {
        (Binary::Less | Binary::AtMost, Binary::Add) => most - limit.unwrap_or(most),
        (Binary::Greater | Binary::AtLeast, Binary::Subtract) => limit.unwrap_or(least) - least,
        _ => return None,
    };
    let is_inclusive = matches!(comparison, Binary::AtMost | Binary::AtLeast);
    let overshoot = step - 1 + i128::from(is_inclusive);
    Some(variable.object.is_none() && step > 0 && overshoot <= headroom)
}

/// The operator, the variable and the right operand of an expression such as `i < n`.
fn operator_on_variable(
    module: &Module,
    id: ExpressionId,
) -> Option<(Binary, VariableId, ExpressionId)> {
    let ExpressionKind::Binary {
        operator,
        left,
        right,
        ..
    } = module.expressions[id].kind
    else {
        return None;
    };
    match module.expressions[left].kind {
        ExpressionKind::Variable(variable) => Some((operator, variable, right)),
        _ => None,
    }
}

/// The operator and the constant of `counter = counter + 4`, if a loop assigns to the counter in no other way.
fn only_step(module: &Module, repeated: &Loop, counter: VariableId) -> Option<(Binary, i128)> {
    let assigned_value = |statement: &Statement| match statement.kind {
        StatementKind::Assign { target, value }
            if module.root_variable(target) == Some(counter) =>
        {
            Some(value)
        }
        _ => None,
    };
    let mut changes = 0;
    walk(&repeated.body, &mut |statement| {
        let declares = statement.declared_variable() == Some(counter);
        changes += usize::from(declares || assigned_value(statement).is_some());
    });
    let value = repeated.body.iter().find_map(assigned_value)?;
    let (operator, variable, step) = operator_on_variable(module, value)?;
    (changes == 1 && variable == counter).then_some((operator, module.integer_value(step)?))
}
