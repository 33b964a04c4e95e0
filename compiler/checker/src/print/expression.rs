//! Expressions. Each is printed with exactly its type, and fit to be any operator's operand.

use super::arithmetic::{retyped, unsigned};
use super::image::has_number;
use super::types::number_name;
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
        let (kind, ty, span) = (&tree[id].kind, &tree[id].ty, tree[id].span);
        if let Type::Error(error) = &ty.bare {
            return Err(error.clone());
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
        if let Some(target) = assigned(kind) {
            return self.assignment(id, target);
        }
        Ok(match kind {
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
            &ExpressionKind::Conditional(test, then, otherwise) => {
                format!(
                    "({} ? {} : {})",
                    self.truth(test)?,
                    self.value(then)?,
                    self.value(otherwise)?
                )
            }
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
                self.builtin(id, builtin.effect, name, arguments)?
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
            (_, None, None) => self.arithmetic(id, operator, left, right)?,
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
                let start = self.value(right)?;
                self.stepped(&start, to, operator, left)?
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

    fn stepped(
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

    fn has_effects(&self, id: ExpressionId) -> bool {
        let kind = &self.tree[id].kind;
        let mut has = assigned(kind).is_some()
            || match kind {
                ExpressionKind::Call(Callee::Builtin(builtin, _), _) => matches!(
                    builtin.effect,
                    clbind_syntax::Effect::Atomic | clbind_syntax::Effect::Output
                ),
                _ => matches!(kind, ExpressionKind::Call(..) | ExpressionKind::Block(..)),
            };
        kind.for_each_operand(&mut |operand| has = has || self.has_effects(operand));
        has
    }

    /// `=`, a compound assignment, `++` or `--`. The target is evaluated once.
    fn assignment(&mut self, id: ExpressionId, target: ExpressionId) -> Result<String> {
        let (tree, span) = (self.tree, self.tree[id].span);
        let (ty, mut place) = (&tree[target].ty, self.place(target)?);
        let (operator, right, is_postfix) = match tree[id].kind {
            ExpressionKind::Assign(None, _, value) => {
                let value = self.value(value)?;
                return self.write(place, &value);
            }
            ExpressionKind::Assign(Some(operator), _, right) => (operator, Some(right), false),
            ExpressionKind::Unary(it, _) => {
                (it.step().unwrap_or(Binary::Add), None, it.is_postfix())
            }
            _ => (Binary::Add, None, false),
        };
        let (mut steps, mut operand) = (Vec::new(), String::new());
        if let Some(right) = right.filter(|_| self.tree.number(ty).is_some()) {
            operand = self.value(right)?;
            // As in clang, the target is read after the effects of the right side.
            if self.has_effects(right) {
                let name = self
                    .type_name(&tree[right].ty, span)
                    .map(|ty| self.temporary(&ty))?;
                steps.push(format!(
                    "{name} = {}",
                    bare(&std::mem::replace(&mut operand, name.clone()))
                ));
            }
        }
        steps.extend(self.settle(&mut place));
        let mut old = self.read(&place)?;
        if is_postfix && self.body.discarded != Some(id) {
            let name = self.type_name(ty, span).map(|ty| self.temporary(&ty))?;
            steps.push(format!(
                "{name} = {}",
                bare(&std::mem::replace(&mut old, name.clone()))
            ));
        }
        let new = match (&ty.bare, right) {
            (Type::Pointer(to), Some(right)) => self.stepped(&old, to, operator, right)?,
            (Type::Pointer(to), None) => {
                let bytes = format!(
                    "{}{}UL",
                    if operator == Binary::Add { "" } else { "-" },
                    self.size_and_align(to, span)?.0
                );
                self.moved(self.tree.space(to.qualifiers), &old, &bytes)
            }
            _ => self.updated(
                &old,
                ty,
                operator,
                right.map(|right| (right, &*operand)),
                id,
            ),
        };
        steps.push(self.write(place, &new)?);
        steps.extend((is_postfix && self.body.discarded != Some(id)).then_some(old));
        Ok(if steps.len() == 1 {
            steps.remove(0)
        } else {
            format!("({})", steps.join(", "))
        })
    }

    /// A number's new value. With no right side, that is 1.
    fn updated(
        &mut self,
        old: &str,
        ty: &Type,
        operator: Binary,
        right: Option<(ExpressionId, &str)>,
        id: ExpressionId,
    ) -> String {
        let (scalar, lanes) = self.tree.computed_as(ty, operator, right.map(|it| it.0));
        let computed = Type::number(scalar, lanes);
        let (first, one) = (
            self.converted(old, ty, &computed),
            format!("(({})(1))", number_name(scalar, lanes)),
        );
        let (second, constant) = right.map_or((&*one, None), |(right, text)| {
            (text, self.tree[right].value)
        });
        let result = self.operation(operator, (&first, second), (scalar, lanes), constant, id);
        self.converted(&result, &computed, ty)
    }
}
