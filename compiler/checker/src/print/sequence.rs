//! Operands that are evaluated ahead of their operators, into temporaries.
//!
//! Where C leaves the order of evaluation open, the printed program keeps clang's, since nearly every
//! driver is built on clang.

use super::{Printer, bare};
use crate::order::is_written_before;
use crate::queries::Queries;
use crate::refusal::Result;
use clbind_model::Type;
use clbind_syntax::tree::{ExpressionId, ExpressionKind};
use clbind_syntax::{Binary, Unary};

/// How many levels of operators are printed in one piece. Each may take a few levels of
/// parentheses, of which clang allows 256.
const OPERATORS_IN_A_PIECE: usize = 32;

/// The expression that takes the steps in order, and then has the value `last`.
pub(super) fn sequence(steps: Vec<String>, last: String) -> String {
    if steps.is_empty() {
        last
    } else {
        format!("({}, {})", steps.join(", "), bare(&last))
    }
}

impl Printer<'_> {
    pub(super) fn has_side_effect(&self, id: ExpressionId) -> bool {
        self.with_side_effects.contains(&id)
    }

    /// Returns the step that puts an expression's value into a temporary, and that temporary.
    /// The temporary stands for the expression where that is printed next.
    pub(super) fn evaluate(&mut self, id: ExpressionId) -> Result<(String, String)> {
        let value = self.value(id)?;
        let ty = self.type_name(&self.tree[id].ty, self.tree[id].span)?;
        let temporary = self.temporary(&ty);
        self.body.evaluated.insert(id, temporary.clone());
        Ok((format!("{temporary} = {}", bare(&value)), temporary))
    }

    /// The steps that evaluate `first` ahead of `second`. There are none unless the order can matter.
    pub(super) fn evaluate_before(
        &mut self,
        first: ExpressionId,
        second: ExpressionId,
    ) -> Result<Vec<String>> {
        let order_matters = self.tree[first].value.is_none()
            && !self.body.evaluated.contains_key(&first)
            && (self.has_side_effect(first) || self.has_side_effect(second));
        if order_matters {
            Ok(vec![self.evaluate(first)?.0])
        } else {
            Ok(Vec::new())
        }
    }

    /// The operand of an expression that is worth evaluating ahead of it, and that may be.
    fn deepest_operand(&self, id: ExpressionId) -> Option<ExpressionId> {
        let tree = self.tree;
        // All of these are values and not lvalues, and each is always evaluated.
        let operands = match tree[id].kind {
            ExpressionKind::Binary(operator, left, _) if operator.is_logical() => vec![left],
            ExpressionKind::Index(pointer, index) if tree.pointee(pointer).is_some() => {
                match is_written_before(tree, pointer, index) {
                    true => vec![pointer, index],
                    false => vec![index, pointer],
                }
            }
            ExpressionKind::Binary(_, left, right) => vec![left, right],
            ExpressionKind::Unary(
                Unary::Plus | Unary::Minus | Unary::Not | Unary::Complement,
                operand,
            )
            | ExpressionKind::Cast(operand)
            | ExpressionKind::Convert(operand) => vec![operand],
            ExpressionKind::Call(_, ref arguments) => arguments.to_vec(),
            _ => return None,
        };
        let first = *operands.first()?;
        let is_nested =
            |&operand: &ExpressionId| usize::from(tree[operand].depth) >= OPERATORS_IN_A_PIECE;
        let nested = operands.into_iter().filter(is_nested);
        let operand = match nested.max_by_key(|&operand| tree[operand].depth) {
            Some(deepest) if !self.has_side_effect(id) => deepest,
            _ => first,
        };
        let ty = &tree[operand].ty;
        let has_temporary =
            tree.number(ty).is_some() || matches!(ty.bare, Type::Pointer(_) | Type::Void);
        let is_pending =
            tree[operand].value.is_none() && !self.body.evaluated.contains_key(&operand);
        (has_temporary && is_pending).then_some(operand)
    }

    /// The steps that evaluate a deep expression in pieces, up to its last piece.
    pub(super) fn evaluate_in_pieces(&mut self, id: ExpressionId) -> Result<Vec<String>> {
        let tree = self.tree;
        let mut cuts = Vec::new();
        let mut length = 0;
        let mut link = id;
        while let Some(operand) = self.deepest_operand(link) {
            length += 1;
            // A cut between a product and a sum would keep a compiler from contracting them.
            let may_contract = matches!(
                tree[link].kind,
                ExpressionKind::Binary(Binary::Add | Binary::Subtract, ..)
            ) && matches!(
                tree[operand].kind,
                ExpressionKind::Binary(Binary::Multiply, ..)
            );
            if length >= OPERATORS_IN_A_PIECE && !may_contract {
                cuts.push(operand);
                length = 0;
            }
            link = operand;
        }
        let mut steps = Vec::new();
        for &cut in cuts.iter().rev() {
            steps.push(if tree[cut].ty.bare == Type::Void {
                // The left operand of a comma may have no value.
                let step = self.value(cut)?;
                self.body.evaluated.insert(cut, "((void)0)".into());
                step
            } else {
                self.evaluate(cut)?.0
            });
        }
        Ok(steps)
    }
}
