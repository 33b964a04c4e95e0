//! `=`, compound assignments, `++` and `--`. Each evaluates its target once.

use super::sequence::sequence;
use super::types::number_name;
use super::{Printer, bare};
use crate::queries::Queries;
use crate::refusal::Result;
use clbind_model::Type;
use clbind_syntax::Binary;
use clbind_syntax::tree::{ExpressionId, ExpressionKind};

impl Printer<'_> {
    pub(super) fn assignment(&mut self, id: ExpressionId, target: ExpressionId) -> Result<String> {
        match self.tree[id].kind {
            ExpressionKind::Assign(None, _, value) => self.plain_assignment(target, value),
            ExpressionKind::Assign(Some(operator), _, right) => {
                let (scalar, _) =
                    self.tree
                        .computed_as(&self.tree[target].ty, operator, Some(right));
                let order_matters = self.has_side_effect(target) || self.has_side_effect(right);
                if scalar.is_float() && order_matters {
                    self.float_update(target, operator, right)
                } else {
                    self.update(id, target, operator, Some(right))
                }
            }
            ExpressionKind::Unary(operator, _) => {
                self.update(id, target, operator.step().unwrap_or(Binary::Add), None)
            }
            _ => self.update(id, target, Binary::Add, None),
        }
    }

    fn plain_assignment(&mut self, target: ExpressionId, value: ExpressionId) -> Result<String> {
        // clang evaluates the value first, unless it is a struct or a union.
        let is_variable = matches!(self.tree[target].kind, ExpressionKind::Variable(_));
        let mut steps = match self.tree[value].ty.bare {
            Type::Record(_) => Vec::new(),
            _ if is_variable => Vec::new(),
            _ => self.evaluate_before(value, target)?,
        };
        steps.extend(self.evaluate_literal(target)?);
        let place = self.place(target)?;
        let value = self.value(value)?;
        Ok(sequence(steps, self.write(place, &value)?))
    }

    /// If a target is a compound literal or a part of one, returns the step that gives it a variable.
    fn evaluate_literal(&mut self, mut target: ExpressionId) -> Result<Option<String>> {
        loop {
            target = match self.tree[target].kind {
                ExpressionKind::Member(whole, _) | ExpressionKind::Swizzle(whole, _) => whole,
                ExpressionKind::Index(whole, _) if self.tree.pointee(whole).is_none() => whole,
                ExpressionKind::Variable(_)
                | ExpressionKind::Index(..)
                | ExpressionKind::Unary(clbind_syntax::Unary::Dereference, _) => return Ok(None),
                _ => return Ok(Some(self.evaluate(target)?.0)),
            }
        }
    }

    /// A compound assignment, or with no right side, `++` or `--`.
    fn update(
        &mut self,
        id: ExpressionId,
        target: ExpressionId,
        operator: Binary,
        right: Option<ExpressionId>,
    ) -> Result<String> {
        let tree = self.tree;
        let ty = &tree[target].ty;
        let span = tree[id].span;
        let mut steps = match right {
            Some(right) => self.evaluate_before(right, target)?,
            None => Vec::new(),
        };
        steps.extend(self.evaluate_literal(target)?);
        let mut place = self.place(target)?;
        let operand = match right {
            Some(right) if tree.number(ty).is_some() => Some((right, self.value(right)?)),
            _ => None,
        };
        steps.extend(self.settle(&mut place));
        let mut old = self.read(&place)?;
        let is_postfix = matches!(tree[id].kind, ExpressionKind::Unary(it, _) if it.is_postfix());
        let gives_old = is_postfix && self.body.discarded != Some(id);
        if gives_old {
            let type_name = self.type_name(ty, span)?;
            let temporary = self.temporary(&type_name);
            steps.push(format!("{temporary} = {}", bare(&old)));
            old = temporary;
        }
        let new = match (&ty.bare, right) {
            (Type::Pointer(to), Some(right)) => self.stepped(&old, to, operator, right)?,
            (Type::Pointer(to), None) => {
                let sign = if operator == Binary::Add { "" } else { "-" };
                let bytes = format!("{sign}{}UL", self.size_and_align(to, span)?.0);
                self.moved(tree.space(to.qualifiers), &old, &bytes)
            }
            _ => self.updated(id, &old, ty, operator, operand),
        };
        let write = self.write(place, &new)?;
        if gives_old {
            steps.push(write);
            Ok(sequence(steps, old))
        } else {
            Ok(sequence(steps, write))
        }
    }

    /// A number's new value. With no right operand, that operand is 1.
    fn updated(
        &mut self,
        id: ExpressionId,
        old: &str,
        ty: &Type,
        operator: Binary,
        right: Option<(ExpressionId, String)>,
    ) -> String {
        let right_id = right.as_ref().map(|it| it.0);
        let (scalar, lanes) = self.tree.computed_as(ty, operator, right_id);
        let computed = Type::number(scalar, lanes);
        let first = self.converted(old, ty, &computed);
        let second = match right {
            Some((_, text)) => text,
            None => format!("(({})(1))", number_name(scalar, lanes)),
        };
        let constant = right_id.and_then(|right| self.tree[right].value);
        let result = self.operation(operator, (&first, &second), (scalar, lanes), constant, id);
        self.converted(&result, &computed, ty)
    }

    /// A compound assignment that computes in floats, where the order of its sides can matter.
    ///
    /// A temporary for the right side would keep a compiler from contracting `sum += f(x) * y`. So this
    /// stays a compound assignment, to a copy of the target that its left side makes.
    fn float_update(
        &mut self,
        target: ExpressionId,
        operator: Binary,
        right: ExpressionId,
    ) -> Result<String> {
        let ty = &self.tree[target].ty;
        let (scalar, lanes) = self.tree.computed_as(ty, operator, Some(right));
        let computed = Type::number(scalar, lanes);
        let copy = self.temporary(&number_name(scalar, lanes));
        let mut steps = Vec::from_iter(self.evaluate_literal(target)?);
        let mut place = self.place(target)?;
        steps.extend(self.settle(&mut place));
        let old = self.read(&place)?;
        steps.push(format!(
            "{copy} = {}",
            bare(&self.converted(&old, ty, &computed))
        ));
        let update = format!(
            "*{} {}= {}",
            sequence(steps, format!("&{copy}")),
            operator.sign(),
            bare(&self.value(right)?)
        );
        let new = self.converted(&copy, &computed, ty);
        Ok(sequence(vec![update], self.write(place, &new)?))
    }
}
