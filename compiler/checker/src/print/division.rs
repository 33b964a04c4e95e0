//! Integer divisions, which are faults where they have no result.
//!
//! A vector `?:`, `&&` or `||`, and `select`, evaluate all their operands, and then drop some lanes. A
//! division is no fault in such a lane. It gives zero there as in any lane that has no result, so its
//! value does not depend on which lanes are chosen.

use super::types::number_name;
use super::{Printer, bare};
use crate::queries::Queries;
use crate::refusal::Result;
use clbind_model::{Number, Scalar, Type};
use clbind_syntax::tree::{Callee, ExpressionId, ExpressionKind};
use clbind_syntax::{Binary, Effect, Unary};

/// Built-in functions whose result depends, in each lane, only on that lane of their arguments.
const LANEWISE_FUNCTIONS: [&str; 8] = [
    "abs", "abs_diff", "clamp", "mad24", "max", "min", "mul24", "select",
];

/// The lanes in which an operand is chosen.
#[derive(Clone)]
pub(super) struct Guard {
    /// A condition that is 1 for a scalar that is chosen, and -1 in each chosen lane of a vector.
    condition: String,
    lanes: u8,
}

fn signed(scalar: Scalar) -> Scalar {
    match scalar.size() {
        1 => Scalar::Char,
        2 => Scalar::Short,
        4 => Scalar::Int,
        _ => Scalar::Long,
    }
}

impl Printer<'_> {
    /// The call of the helper that checks a division or a remainder at a site.
    pub(super) fn checked_division(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        (a, b): (&str, &str),
        (scalar, lanes): (Scalar, u8),
        site: usize,
    ) -> String {
        let ty = number_name(scalar, lanes);
        let sign = operator.sign();
        let expect = self.expect();
        let is_zero = format!("b == ({ty})(0)");
        let mut fails = is_zero.clone();
        if scalar.is_signed_integer() {
            let least = Number {
                scalar,
                bits: Number::range(scalar).0 as u64,
            };
            fails += &format!(" || (a == ({ty})({least}) && b == ({ty})(-1))");
        }
        let guards = self.body.guards.remove(&id).unwrap_or_default();
        let mask = number_name(signed(scalar), lanes);
        let (text, chosen) = if lanes == 1 {
            let text = format!(
                "static {ty} @(#, {ty} a, {ty} b, bool is_chosen, uint site) {{
    bool fails = {fails};
    {expect}(state, !(fails && is_chosen), site, 0, !({is_zero}), 0);
    return fails ? 0 : a {sign} b;
}}"
            );
            let conditions = guards.iter().map(|guard| match guard.lanes {
                1 => guard.condition.clone(),
                _ => format!("any{}", guard.condition),
            });
            (
                text,
                conditions.fold("1".to_owned(), |all, it| format!("{all} && {it}")),
            )
        } else {
            let text = format!(
                "static {ty} @(#, {ty} a, {ty} b, {mask} chosen, uint site) {{
    {mask} fails = {fails};
    {expect}(state, !any(fails & chosen), site, 0, !any(({is_zero}) & chosen), 0);
    return select(a {sign} select(b, ({ty})(1), fails), ({ty})(0), fails);
}}"
            );
            let masks = guards
                .iter()
                .map(|guard| format!("convert_{mask}{}", guard.condition));
            (
                text,
                masks.fold(format!("({mask})(-1)"), |all, it| format!("{all} & {it}")),
            )
        };
        let name = match operator {
            Binary::Divide => "quotient",
            _ => "remainder",
        };
        let helper = self.helper(&format!("{name}_{ty}"), text);
        format!(
            "{helper}(state, {}, {}, {chosen}, {site})",
            bare(a),
            bare(b)
        )
    }

    /// Whether a `?:` has a vector test, and a division whose lanes that test chooses from.
    pub(super) fn guards_division(&self, conditional: ExpressionId) -> bool {
        let ExpressionKind::Conditional(test, then, otherwise) = self.tree[conditional].kind else {
            return false;
        };
        let Type::Vector(_, lanes) = self.tree[test].ty.bare else {
            return false;
        };
        [then, otherwise]
            .iter()
            .any(|&arm| !self.lanewise_divisions(arm, lanes).is_empty())
    }

    /// The steps that evaluate the test of a vector `?:` for the divisions in its other operands.
    pub(super) fn guard_conditional(
        &mut self,
        test: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
    ) -> Result<Vec<String>> {
        match self.tree[test].ty.bare {
            Type::Vector(..) => self.guard(test, &[(then, "<"), (otherwise, ">=")]),
            _ => Ok(Vec::new()),
        }
    }

    /// The steps that evaluate the left operand of a vector `&&` or `||` for the divisions in its right one.
    pub(super) fn guard_logical(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Result<Vec<String>> {
        match (operator, &self.tree[left].ty.bare) {
            (Binary::And, Type::Vector(..)) => self.guard(left, &[(right, "!=")]),
            (Binary::Or, Type::Vector(..)) => self.guard(left, &[(right, "==")]),
            _ => Ok(Vec::new()),
        }
    }

    /// The steps that evaluate the last argument of `select` for the divisions in the others.
    pub(super) fn guard_select(
        &mut self,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Result<Vec<String>> {
        let ("select", &[otherwise, then, test]) = (name, arguments) else {
            return Ok(Vec::new());
        };
        // The test moves ahead of the other arguments, which a side effect could show.
        if arguments.iter().any(|&id| self.has_side_effect(id)) {
            return Ok(Vec::new());
        }
        match self.tree[test].ty.bare {
            Type::Vector(..) => self.guard(test, &[(then, "<"), (otherwise, ">=")]),
            _ => self.guard(test, &[(then, "!="), (otherwise, "==")]),
        }
    }

    /// Guards the divisions in some operands. Each operand comes with the operator that compares
    /// `test`, as a signed number, with zero in the lanes where that operand is chosen.
    fn guard(
        &mut self,
        test: ExpressionId,
        operands: &[(ExpressionId, &str)],
    ) -> Result<Vec<String>> {
        let Some((scalar, lanes)) = self.tree.number(&self.tree[test].ty) else {
            return Ok(Vec::new());
        };
        let mut guarded = Vec::new();
        for &(operand, comparison) in operands {
            let divisions = self.lanewise_divisions(operand, lanes);
            guarded.extend(divisions.into_iter().map(|division| (division, comparison)));
        }
        if guarded.is_empty() {
            return Ok(Vec::new());
        }
        let (step, temporary) = self.evaluate(test)?;
        let ty = number_name(
            if scalar.is_float() {
                scalar
            } else {
                signed(scalar)
            },
            lanes,
        );
        for (division, comparison) in guarded {
            let condition = format!("(as_{ty}({temporary}) {comparison} ({ty})(0))");
            let guards = self.body.guards.entry(division).or_default();
            guards.push(Guard { condition, lanes });
        }
        Ok(vec![step])
    }

    /// The integer divisions whose lanes reach only the same lanes of an expression.
    fn lanewise_divisions(&self, id: ExpressionId, lanes: u8) -> Vec<ExpressionId> {
        let tree = self.tree;
        let mut divisions = Vec::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let Some((scalar, own_lanes)) = tree.number(&tree[id].ty) else {
                continue;
            };
            let is_lanewise = match &tree[id].kind {
                _ if own_lanes != lanes && own_lanes != 1 || tree[id].value.is_some() => false,
                // A scalar test decides which side effects happen, whatever lanes are chosen.
                ExpressionKind::Conditional(..) | ExpressionKind::Binary(..)
                    if self.has_side_effect(id) =>
                {
                    matches!(tree[id].kind, ExpressionKind::Binary(operator, ..) if !operator.is_logical())
                }
                ExpressionKind::Binary(..)
                | ExpressionKind::Conditional(..)
                | ExpressionKind::Cast(_)
                | ExpressionKind::Convert(_) => true,
                ExpressionKind::Unary(operator, _) => {
                    matches!(
                        operator,
                        Unary::Plus | Unary::Minus | Unary::Complement | Unary::Not
                    )
                }
                ExpressionKind::Vector(parts) => parts.len() == 1,
                ExpressionKind::Call(Callee::Builtin(builtin, name), _) => {
                    builtin.effect == Effect::Convert || LANEWISE_FUNCTIONS.contains(&&**name)
                }
                _ => false,
            };
            if !is_lanewise {
                continue;
            }
            let kind = &tree[id].kind;
            if matches!(
                kind,
                ExpressionKind::Binary(Binary::Divide | Binary::Remainder, ..)
            ) && !scalar.is_float()
            {
                divisions.push(id);
            }
            kind.for_each_operand(&mut |operand| pending.push(operand));
        }
        divisions
    }
}
