//! Integer divisions, which are faults where they have no result.
//!
//! A vector `?:`, `&&` or `||`, and `select`, evaluate all of their operands, and then drop some lanes. A
//! division is no fault in such a lane. It gives zero there as in any lane that has no result, so its
//! value does not depend on which lanes are chosen.

use super::Lowerer;
use super::order::has_side_effect;
use super::types::numeric;
use crate::ir::{Condition, ExpressionId, Numeric};
use clbind_syntax::tree::{self, Callee, ExpressionKind, Tree};
use clbind_syntax::{Binary, Effect, Unary};

/// Built-in functions whose result depends, in each lane, only on that lane of their arguments.
const LANEWISE_FUNCTIONS: [&str; 8] = [
    "abs", "abs_diff", "clamp", "mad24", "max", "min", "mul24", "select",
];

impl Lowerer<'_> {
    /// Adds the check of a division or a remainder of integers, and returns its result.
    pub(super) fn division(
        &mut self,
        id: tree::ExpressionId,
        operator: Binary,
        dividend: ExpressionId,
        divisor: ExpressionId,
    ) -> ExpressionId {
        let masks = self.chosen_lanes.remove(&id).unwrap_or_default();
        if !matches!(self.ir.module.integer_value(divisor), None | Some(0 | -1)) {
            return self.ir.binary(operator, dividend, divisor);
        }
        let dividend = self.ir.reusable(dividend);
        let divisor = self.ir.reusable(divisor);
        let division = self.ir.binary(operator, dividend, divisor);
        let chosen = self.all_of(&masks, self.ir.numeric_type(division).comparison());
        self.ir.check(Condition::HasQuotient { division, chosen });
        division
    }

    /// The mask of the type `ty` that is set where all of `masks` are.
    fn all_of(&mut self, masks: &[ExpressionId], ty: Numeric) -> ExpressionId {
        let mut all = self.ir.number(if ty.is_vector() { -1 } else { 1 }, ty);
        for &mask in masks {
            let fitted = match self.ir.numeric_type(mask) {
                own if own == ty => mask,
                _ if ty.is_vector() => self.ir.call(&format!("convert_{ty}"), &[mask], ty.into()),
                // A scalar division is used if any lane of the vector that it fills is.
                _ => self.ir.call("any", &[mask], ty.into()),
            };
            all = self.ir.binary(Binary::BitAnd, all, fitted);
        }
        all
    }

    /// Notes in which lanes the integer divisions inside `operands` are used, so that only those lanes are checked. It
    /// must be called before the operands are lowered. An operand is chosen in the lanes where `test OP 0` holds, with
    /// the operator that is paired with it, and with `test` taken as signed.
    ///
    /// Returns the expression that now stands for `test`.
    pub(super) fn note_chosen_lanes(
        &mut self,
        mut test: ExpressionId,
        operands: &[(tree::ExpressionId, Binary)],
    ) -> ExpressionId {
        let ty = self.ir.numeric_type(test);
        for &(operand, comparison) in operands {
            for division in lanewise_divisions(self.tree, operand, ty.lanes) {
                test = self.ir.reusable(test);
                let mut signed = test;
                if !ty.is_float() && !ty.is_signed() {
                    let name = format!("as_{}", ty.signed());
                    signed = self.ir.call(&name, &[test], ty.signed().into());
                }
                let mask = self.ir.with_constant(comparison, signed, 0);
                self.chosen_lanes.entry(division).or_default().push(mask);
            }
        }
        test
    }
}

/// The integer divisions inside `root` for which each lane of the result affects only the same lane of `root`.
pub(super) fn lanewise_divisions(
    tree: &Tree,
    root: tree::ExpressionId,
    lanes: u8,
) -> Vec<tree::ExpressionId> {
    let mut divisions = Vec::new();
    let mut pending = vec![root];
    while let Some(id) = pending.pop() {
        let Some(ty) = numeric(tree, &tree[id].ty) else {
            continue;
        };
        if ty.is_vector() && ty.lanes != lanes || !is_lanewise(tree, id) {
            continue;
        }
        let kind = &tree[id].kind;
        let divides = matches!(
            kind,
            ExpressionKind::Binary(Binary::Divide | Binary::Remainder, ..)
        );
        if divides && !ty.is_float() {
            divisions.push(id);
        }
        kind.for_each_operand(&mut |operand| pending.push(operand));
    }
    divisions
}

/// Whether each lane of an expression depends only on that lane of its operands.
fn is_lanewise(tree: &Tree, id: tree::ExpressionId) -> bool {
    match &tree[id].kind {
        _ if tree[id].value.is_some() => false,
        // If these operators have a side effect, a lane can decide whether it happens, even if that lane of the result
        // is dropped.
        ExpressionKind::Conditional(..) | ExpressionKind::Binary(Binary::And | Binary::Or, ..) => {
            !has_side_effect(tree, id)
        }
        ExpressionKind::Binary(..) | ExpressionKind::Cast(_) | ExpressionKind::Convert(_) => true,
        ExpressionKind::Unary(operator, _) => matches!(
            operator,
            Unary::Plus | Unary::Minus | Unary::Complement | Unary::Not
        ),
        ExpressionKind::Vector(parts) => parts.len() == 1,
        ExpressionKind::Call(Callee::Builtin(builtin, name), _) => {
            builtin.effect == Effect::Convert || LANEWISE_FUNCTIONS.contains(&&**name)
        }
        _ => false,
    }
}
