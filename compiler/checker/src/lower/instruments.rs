//! The checks of an instrumented kernel that need what only the source shows: its loops and its inner arrays.

use super::Lowerer;
use crate::ir::{Condition, ExpressionId, LabelId, Numeric, Unary};
use clbind_model::checks::Operation;
use clbind_model::{Length, Span, Type};
use clbind_syntax::Binary;
use clbind_syntax::tree::{self, ExpressionKind, Tree};

impl Lowerer<'_> {
    /// If loops are limited, counts an iteration of the loop `label`, and leaves that loop once there have been too many.
    pub(super) fn count_iteration(&mut self, label: LabelId, span: Span) {
        if !self.instruments.is_some_and(|it| it.limits_loops) {
            return;
        }
        self.ir.span = span;
        let excessive_count = self.ir.instrument("count_iteration", &[]);
        let condition = Condition::Expected {
            test: self.ir.unary(Unary::Not, excessive_count),
            offset: excessive_count,
            length: self.ir.ulong(0),
            operation: Operation::Iteration,
        };
        self.ir.check(condition);
        self.ir.exit_if(excessive_count, label);
    }

    /// If the sanitizer is on and the expression `id` indexes a field or a row, checks the index against that array's own
    /// length. `pointer` is the array as `id` names it. Returns the index for further use.
    pub(super) fn check_inner_index(
        &mut self,
        id: tree::ExpressionId,
        pointer: tree::ExpressionId,
        index: ExpressionId,
    ) -> ExpressionId {
        let sanitizes = self.instruments.is_some_and(|it| it.sanitizes);
        let Some((array, length)) = inner_array(self.tree, pointer).filter(|_| sanitizes) else {
            return index;
        };
        let index = self.ir.reusable(index);
        let offset = self.ir.convert(index, Numeric::ULONG);
        let length = self.ir.ulong(length);
        // C allows the address just past an array's end.
        let comparison = match self.latest_addressed == Some(id) {
            true => Binary::AtMost,
            false => Binary::Less,
        };
        let test = self.ir.binary(comparison, offset, length);
        self.ir.check(Condition::Expected {
            test,
            offset,
            length,
            operation: Operation::InnerElement(array),
        });
        index
    }
}

/// Returns a phrase that names an array, and the array's length, if `pointer` is a field or a row that has become a pointer.
fn inner_array(tree: &Tree, pointer: tree::ExpressionId) -> Option<(String, u64)> {
    let ExpressionKind::Convert(array) = tree[pointer].kind else {
        return None;
    };
    let Type::Array(_, Length::Fixed(length)) = tree[array].ty.bare else {
        return None;
    };
    match tree[array].kind {
        // By an old custom, a field of one element stands for an array of any length.
        ExpressionKind::Member(..) if length > 1 => {
            Some((format!("`{}`", name_of(tree, array)?), length))
        }
        ExpressionKind::Index(..) => match name_of(tree, array) {
            Some(name) => Some((format!("a row of `{name}`"), length)),
            None => Some(("a row".to_owned(), length)),
        },
        _ => None,
    }
}

/// Returns the name of the variable or the field that an expression is, or is an element of.
fn name_of(tree: &Tree, mut id: tree::ExpressionId) -> Option<&str> {
    loop {
        id = match tree[id].kind {
            ExpressionKind::Variable(variable) => return Some(&tree.variable(variable).name),
            ExpressionKind::Member(record, position) => {
                return tree
                    .members(&tree[record].ty)?
                    .fields
                    .get(position)?
                    .0
                    .as_deref();
            }
            ExpressionKind::Index(whole, _) | ExpressionKind::Convert(whole) => whole,
            _ => return None,
        }
    }
}
