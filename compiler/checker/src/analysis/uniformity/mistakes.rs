//! Refuses a barrier under a test that the source alone shows to divide a work-group, such as `get_local_id(0) == 0`.

use super::walk::{Jump, Parting};
use crate::ir::{ExpressionId, ExpressionKind, Group, Module, StatementKind, Unary, VariableId};
use crate::refusal::{Result, refuse};
use clbind_model::Number;
use clbind_syntax::Binary;
use rustc_hash::FxHashMap;

/// The most operators and operands that are evaluated for one test and one work-item.
const MAX_STEPS: usize = 64;

/// The most work-items for which a test is evaluated.
const MAX_WORK_ITEMS: u64 = 1024;

pub(super) fn refuse_evident(module: &Module, partings: &[Parting]) -> Result<()> {
    if partings.is_empty() {
        return Ok(());
    }
    let definitions = definitions(module);
    let required_size = module.checked_kernel().and_then(|it| it.required_size);
    for parting in partings.iter().filter(|it| it.cause.jump == Jump::Branch) {
        // Unless the kernel demands a size, a group is only taken to have a second work-item.
        let width = match (parting.group, required_size) {
            (Group::WorkGroup, Some([width, ..])) => width.min(MAX_WORK_ITEMS),
            (Group::SubGroup, Some([width, ..])) => width.min(2),
            (_, None) => 2,
        };
        let truth_for = |work_item: u64| {
            let mut evaluator = Evaluator {
                module,
                definitions: &definitions,
                work_item: work_item.into(),
                steps_left: MAX_STEPS,
            };
            Some(evaluator.value(parting.cause.test?)? != 0)
        };
        let Some(first) = truth_for(0) else {
            continue;
        };
        if (1..width).any(|work_item| truth_for(work_item) == Some(!first)) {
            let message = format!(
                "only some work-items of a {} may reach {}",
                parting.group.noun(),
                parting.what
            );
            let help =
                "let all reach it: put the work under the condition, and the barrier outside";
            return refuse(parting.span, message, help)
                .map_err(|error| error.with_note("they may part", parting.cause.span));
        }
    }
    Ok(())
}

/// The initial values of the variables that never change.
fn definitions(module: &Module) -> FxHashMap<VariableId, ExpressionId> {
    let mut definitions = FxHashMap::default();
    module.for_each_statement(&mut |statement| {
        if let StatementKind::Declare { variable, value } = statement.kind
            && module.variables[variable].object.is_none()
        {
            definitions.insert(variable, value);
        } else if let Some(variable) = module.assigned_variable(statement) {
            definitions.remove(&variable);
        }
    });
    definitions
}

/// Evaluates integer expressions for one work-item in the first row of the first work-group.
struct Evaluator<'a> {
    module: &'a Module,
    definitions: &'a FxHashMap<VariableId, ExpressionId>,
    work_item: i128,
    steps_left: usize,
}

impl Evaluator<'_> {
    /// The value of an expression, if it follows from the work-item's id and from constants, and nothing in it wraps.
    fn value(&mut self, id: ExpressionId) -> Option<i128> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let expression = &self.module.expressions[id];
        let ty = expression.ty.numeric().filter(|it| !it.is_vector())?;
        let value = match expression.kind {
            ExpressionKind::Integer(value) => value,
            ExpressionKind::Variable(variable) => self.value(*self.definitions.get(&variable)?)?,
            ExpressionKind::Convert(operand) => self.value(operand)?,
            ExpressionKind::Unary(Unary::Not, operand) => (self.value(operand)? == 0).into(),
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } => apply(operator, self.value(left)?, self.value(right)?)?,
            ExpressionKind::Call(ref call) => match (&*call.name, &call.arguments[..]) {
                ("get_sub_group_local_id", []) => self.work_item,
                ("get_local_id" | "get_global_id", &[dimension]) if self.value(dimension)? == 0 => {
                    self.work_item
                }
                _ => return None,
            },
            _ => return None,
        };
        Number::integer(ty.scalar, value).map(|_| value)
    }
}

fn apply(operator: Binary, left: i128, right: i128) -> Option<i128> {
    Some(match operator {
        Binary::Add => left + right,
        Binary::Subtract => left - right,
        Binary::Multiply => left.checked_mul(right)?,
        Binary::Divide => left.checked_div(right)?,
        Binary::Remainder => left.checked_rem(right)?,
        Binary::BitAnd => left & right,
        Binary::Equal => (left == right).into(),
        Binary::Unequal => (left != right).into(),
        Binary::Less => (left < right).into(),
        Binary::AtMost => (left <= right).into(),
        Binary::Greater => (left > right).into(),
        Binary::AtLeast => (left >= right).into(),
        Binary::And => (left != 0 && right != 0).into(),
        Binary::Or => (left != 0 || right != 0).into(),
        _ => return None,
    })
}
