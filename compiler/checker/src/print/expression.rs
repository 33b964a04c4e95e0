//! Expressions. Each is printed with exactly its type, and fit to be any operator's operand.

use super::arithmetic::{retyped, unsigned};
use super::image::has_number;
use super::sequence::sequence;
use super::{Printer, bare};
use crate::origins::assigned;
use crate::queries::Queries;
use crate::refusal::{Result, refuse};
use clbind_model::{Number, Qualified, Scalar, Type};
use clbind_syntax::tree::{Callee, Constant, ExpressionId, ExpressionKind};
use clbind_syntax::{Binary, Unary};

impl Printer<'_> {
    pub(super) fn value(&mut self, id: ExpressionId) -> Result<String> {
        let tree = self.tree;
        let ty = &tree[id].ty;
        if let Type::Error(error) = &ty.bare {
            return Err(error.clone());
        }
        if let Some(temporary) = self.body.evaluated.remove(&id) {
            return Ok(temporary);
        }
        // The analyses have relied on this value.
        if let (Some(Constant::Integer(n)), Some(scalar)) = (tree[id].value, tree.scalar(ty)) {
            let number = Number {
                scalar,
                bits: n as u64,
            };
            return Ok(if scalar.size() < 4 {
                format!("(({}){number})", scalar.name())
            } else {
                number.to_string()
            });
        }
        if let Some(target) = assigned(&tree[id].kind) {
            return self.assignment(id, target);
        }
        let steps = self.evaluate_in_pieces(id)?;
        Ok(sequence(steps, self.operation_or_operand(id)?))
    }

    /// An expression that is no constant and no assignment.
    fn operation_or_operand(&mut self, id: ExpressionId) -> Result<String> {
        let tree = self.tree;
        let ty = &tree[id].ty;
        let span = tree[id].span;
        Ok(match &tree[id].kind {
            ExpressionKind::Literal(text) => text.to_string(),
            ExpressionKind::Variable(_)
            | ExpressionKind::Index(..)
            | ExpressionKind::Member(..)
            | ExpressionKind::Swizzle(..)
            | ExpressionKind::Unary(Unary::Dereference, _) => {
                let place = self.place(id)?;
                self.read(&place)?
            }
            &ExpressionKind::Unary(operator, operand) => self.unary(operator, operand)?,
            &ExpressionKind::Binary(operator, left, right) => {
                self.binary(id, operator, left, right)?
            }
            ExpressionKind::Conditional(..) => self.conditional(id)?,
            &ExpressionKind::Cast(operand) | &ExpressionKind::Convert(operand) => {
                self.conversion(operand, ty)?
            }
            ExpressionKind::Vector(parts) => {
                format!("(({})({}))", self.type_name(ty, span)?, self.list(parts)?)
            }
            ExpressionKind::Call(Callee::Function(callee), arguments) => {
                let comma = if arguments.is_empty() { "" } else { ", " };
                format!(
                    "{}(state{comma}{})",
                    self.function_name(*callee),
                    self.list(arguments)?
                )
            }
            ExpressionKind::Call(Callee::Builtin(builtin, name), arguments) => {
                let steps = self.guard_select(name, arguments)?;
                sequence(steps, self.builtin(id, builtin.effect, name, arguments)?)
            }
            &ExpressionKind::CompoundLiteral(value) => match tree[value].kind {
                ExpressionKind::List(_) => format!(
                    "(({}){})",
                    self.type_name(ty, span)?,
                    self.initializer(value)?
                ),
                _ => self.value(value)?,
            },
            ExpressionKind::Block(statements, last) => {
                self.statement_expression(statements, *last)?
            }
            _ => {
                return refuse(
                    span,
                    "clbind does not understand this",
                    "write it in plain OpenCL C",
                );
            }
        })
    }

    /// Arguments or lanes. A sampler's flags follow it, and an `image1d_buffer_t`'s width.
    pub(super) fn list(&mut self, items: &[ExpressionId]) -> Result<String> {
        let mut texts = Vec::new();
        for &item in items {
            match self.tree[item].ty.bare {
                Type::Sampler => texts.extend(self.sampler(item)?),
                ref ty if has_number(ty) => texts.extend([self.value(item)?, self.width(item)?]),
                _ => texts.push(bare(&self.value(item)?).to_owned()),
            }
        }
        Ok(texts.join(", "))
    }

    pub(super) fn initializer(&mut self, id: ExpressionId) -> Result<String> {
        self.braces(id, |printer, value| {
            Ok(bare(&printer.value(value)?).to_owned())
        })
    }

    pub(super) fn braces(
        &mut self,
        id: ExpressionId,
        leaf: fn(&mut Self, ExpressionId) -> Result<String>,
    ) -> Result<String> {
        let expression = &self.tree[id];
        let ExpressionKind::List(items) = &expression.kind else {
            return leaf(self, id);
        };
        self.note_type(&expression.ty, expression.span)?;
        let (mut texts, mut next) = (Vec::new(), 0);
        for &(index, value) in items {
            if let Type::Pointer(_) = self.tree[value].ty.bare {
                return super::types::refuse_stored_pointer(self.tree[value].span);
            }
            texts.push(
                self.type_printer().designator(&expression.ty, index, next)
                    + &self.braces(value, leaf)?,
            );
            next = index + 1;
        }
        Ok(if texts.is_empty() {
            "{0}".into()
        } else {
            format!("{{{}}}", texts.join(", "))
        })
    }

    /// An expression that is tested, compared or made an integer: a pointer gives its address.
    pub(super) fn truth(&mut self, id: ExpressionId) -> Result<String> {
        let value = self.value(id)?;
        Ok(match self.pointer_space(&self.tree[id].ty) {
            Some(space) => self.address(space, &value),
            None => value,
        })
    }

    fn unary(&mut self, operator: Unary, operand: ExpressionId) -> Result<String> {
        Ok(match (operator, self.tree.number(&self.tree[operand].ty)) {
            (Unary::Address, _) => self.pointer_to(operand)?,
            (Unary::Minus, Some((scalar, lanes))) if scalar.is_signed_integer() => retyped(
                &format!(
                    "(-{})",
                    retyped(&self.value(operand)?, unsigned(scalar), lanes)
                ),
                scalar,
                lanes,
            ),
            _ => format!("({}{})", operator.sign(), self.truth(operand)?),
        })
    }

    fn binary(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Result<String> {
        let tree = self.tree;
        Ok(match (operator, tree.pointee(left), tree.pointee(right)) {
            (Binary::Comma, ..) => format!(
                "({}, {})",
                bare(&self.value(left)?),
                bare(&self.value(right)?)
            ),
            (_, None, None) => {
                let steps = self.guard_logical(operator, left, right)?;
                sequence(steps, self.arithmetic(id, operator, left, right)?)
            }
            (Binary::Subtract, Some(to), Some(_)) => {
                let size = self.size_and_align(to, tree[id].span)?.0.max(1);
                format!(
                    "((long)({} - {}) / {size})",
                    self.truth(left)?,
                    self.truth(right)?
                )
            }
            (Binary::Add | Binary::Subtract, Some(to), _) => {
                let start = self.value(left)?;
                self.stepped(&start, to, operator, right)?
            }
            (Binary::Add, _, Some(to)) => {
                let steps = self.evaluate_before(left, right)?;
                let start = self.value(right)?;
                sequence(steps, self.stepped(&start, to, operator, left)?)
            }
            _ if operator.is_logical() => format!(
                "({} {} {})",
                self.truth(left)?,
                operator.sign(),
                self.truth(right)?
            ),
            // By their difference, since a pointer may lie just before an object at 0.
            _ => format!(
                "((long)({} - {}) {} 0)",
                self.truth(left)?,
                self.truth(right)?,
                operator.sign()
            ),
        })
    }

    /// A `?:`, with those that follow in its last operand. They get no parentheses, since clang
    /// allows only 256 levels of them.
    fn conditional(&mut self, id: ExpressionId) -> Result<String> {
        let mut text = String::from("(");
        let mut rest = id;
        while let ExpressionKind::Conditional(test, then, otherwise) = self.tree[rest].kind {
            if rest != id && (self.tree[rest].value.is_some() || self.guards_division(rest)) {
                break;
            }
            if let Type::Error(error) = &self.tree[rest].ty.bare {
                return Err(error.clone());
            }
            for step in self.guard_conditional(test, then, otherwise)? {
                text += &format!("{step}, ");
            }
            text += &format!("{} ? {} : ", self.truth(test)?, self.value(then)?);
            rest = otherwise;
        }
        Ok(text + &self.value(rest)? + ")")
    }

    pub(super) fn stepped(
        &mut self,
        start: &str,
        to: &Qualified,
        operator: Binary,
        count: ExpressionId,
    ) -> Result<String> {
        let bytes = self.step(to, count)?;
        let bytes = if operator == Binary::Subtract {
            format!("-(ulong)({bytes})")
        } else {
            bytes
        };
        Ok(self.moved(self.tree.space(to.qualifiers), start, &bytes))
    }

    fn conversion(&mut self, operand: ExpressionId, to: &Qualified) -> Result<String> {
        let (from, span) = (&self.tree[operand].ty, self.tree[operand].span);
        Ok(match (self.pointer_space(from), self.pointer_space(to)) {
            _ if matches!(from.bare, Type::Array(..)) => self.pointer_to(operand)?,
            _ if to.bare == Type::Void => format!("((void){})", self.value(operand)?),
            (_, Some(space)) if self.tree[operand].value == Some(Constant::Integer(0)) => {
                self.make_pointer(space, "0", "0", 0)
            }
            (Some(old), Some(new)) if old == new => self.value(operand)?,
            (Some(old), Some(new)) => self.respaced(operand, old, new)?,
            (None, Some(_)) => {
                self.note_type(from, span)?;
                return refuse(
                    span,
                    "a pointer that is made of an integer could point anywhere",
                    "keep the pointer, and add an index to it",
                );
            }
            (Some(_), None) => {
                let address = self.truth(operand)?;
                self.converted(&address, &Type::Scalar(Scalar::Ulong), to)
            }
            (None, None) => {
                let value = self.value(operand)?;
                match self.conversions.function(self.type_printer(), from, to)? {
                    Some(convert) => {
                        self.note_type(from, span)?;
                        self.note_type(to, span)?;
                        format!("{convert}({value})")
                    }
                    None => self.converted(&value, from, to),
                }
            }
        })
    }
}
