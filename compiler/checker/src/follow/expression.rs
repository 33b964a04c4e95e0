//! Expressions.

use super::place::Place;
use super::values::{Pointer, Value};
use super::{Follower, Outcome};
use crate::claims::{Check, Goal};
use crate::origins::assigned;
use crate::queries::Queries;
use crate::terms::{Id, ONE, Term, ZERO};
use clbind_model::{Number, Scalar, Type};
use clbind_syntax::tree::{Callee, Constant, ExpressionId, ExpressionKind};
use clbind_syntax::{Binary, Unary};

impl Follower<'_> {
    pub(super) fn value(&mut self, id: ExpressionId) -> Outcome<Value> {
        self.spend(1)?;
        let (ty, value) = (&self.tree[id].ty, self.compute(id)?);
        Some(match value {
            Some(value) if value.len() == self.layout(ty).len() => value,
            _ => self.data(ty),
        })
    }

    /// The inner `None` is any value.
    fn compute(&mut self, id: ExpressionId) -> Outcome<Option<Value>> {
        let tree = self.tree;
        let (kind, ty) = (&tree[id].kind, &tree[id].ty);
        if let Some(Constant::Integer(n)) = tree[id].value
            && let Some(scalar) = tree
                .scalar(ty)
                .or((ty.bare == Type::Sampler).then_some(Scalar::Uint))
        {
            let n = self.terms.constant(n);
            return Some((!scalar.is_float()).then(|| vec![self.terms.wrap(scalar, n)]));
        }
        if let Some(target) = assigned(kind) {
            return self.assignment(id, target).map(Some);
        }
        Some(Some(match *kind {
            ExpressionKind::Literal(_) => return Some(None),
            ExpressionKind::Variable(_)
            | ExpressionKind::Index(..)
            | ExpressionKind::Member(..)
            | ExpressionKind::Swizzle(..)
            | ExpressionKind::Unary(Unary::Dereference, _) => {
                let place = self.accessed(id)?;
                self.read(&place, ty)?
            }
            ExpressionKind::Unary(Unary::Address, object) => self.address(object)?.value(),
            ExpressionKind::Unary(operator, operand) => return self.unary(id, operator, operand),
            ExpressionKind::Binary(operator, left, right) => {
                return self.binary(id, operator, left, right);
            }
            ExpressionKind::Conditional(test, then, otherwise) => {
                if let Type::Vector(..) = tree[test].ty.bare {
                    let [test, then, otherwise] = [test, then, otherwise].map(|id| self.value(id));
                    return Some(self.select(ty, &otherwise?, &then?, &test?));
                }
                let test = self.truth(test)?;
                let arms = self.either(test, |it| it.value(then), |it| it.value(otherwise))?;
                self.choose(ty, &arms)
            }
            ExpressionKind::Cast(operand) | ExpressionKind::Convert(operand) => {
                return self.conversion(operand, ty);
            }
            ExpressionKind::Vector(ref parts) => {
                let (mut lanes, (scalar, count)) = (Vec::new(), tree.number(ty)?);
                for &part in parts {
                    let (value, own) = (self.value(part)?, tree.number(&tree[part].ty)?);
                    lanes.extend(self.converted(&value, &Type::number(scalar, own.1)));
                }
                if parts.len() == 1 && lanes.len() == 1 {
                    lanes.repeat(count.into())
                } else {
                    lanes
                }
            }
            ExpressionKind::Call(Callee::Function(callee), ref arguments) => {
                let arguments = arguments
                    .iter()
                    .map(|&id| self.value(id))
                    .collect::<Outcome<_>>()?;
                self.call(callee, arguments)?
            }
            ExpressionKind::Call(Callee::Builtin(builtin, ref name), ref arguments) => {
                return self.builtin(id, builtin.effect, name, arguments);
            }
            ExpressionKind::List(ref items) => {
                let mut all = self.zeros(ty);
                for &(index, item) in items {
                    let value = self.value(item)?;
                    if let Some(range) = self.field_range(ty, index as usize) {
                        (range.len() == value.len()).then(|| all[range].copy_from_slice(&value))?;
                    }
                }
                return Some(matches!(ty.bare, Type::Record(_)).then_some(all));
            }
            ExpressionKind::CompoundLiteral(value) => self.value(value)?,
            ExpressionKind::Block(ref statements, last) => {
                // A jump out of it would pass over operands that may have been evaluated.
                let (guard, jumps) = (self.state.guard, self.live_jumps());
                self.statements(statements)?;
                (self.live_jumps() == jumps).then(|| self.state.guard = guard)?;
                last.map_or(Some(Vec::new()), |last| self.value(last))?
            }
            _ => return None,
        }))
    }

    /// The condition that a scalar or a pointer is not 0.
    pub(super) fn truth(&mut self, id: ExpressionId) -> Outcome<Id> {
        let value = self.value(id)?;
        let number = match (Pointer::of(&value), &value[..]) {
            (Some(pointer), _) => self.difference(pointer, Pointer::NULL),
            (_, &[number]) => number,
            _ => self.terms.unique(Term::Data(Scalar::Int)),
        };
        Some(self.terms.truth(number))
    }

    /// Follows one of two expressions, and gives each one's guard and value.
    fn either(
        &mut self,
        test: Id,
        then: impl FnOnce(&mut Self) -> Outcome<Value>,
        otherwise: impl FnOnce(&mut Self) -> Outcome<Value>,
    ) -> Outcome<[(Id, Value); 2]> {
        let (common, other) = (self.state.guard, self.split(test));
        let first = (self.state.guard, then(self)?);
        let end = std::mem::replace(&mut self.state, other);
        let second = (self.state.guard, otherwise(self)?);
        let ends = vec![end, self.leave()];
        self.join(common, ends)?;
        self.state.guard = common;
        Some([first, second])
    }

    /// Each lane from `then` if that of `test` is negative.
    pub(super) fn select(
        &mut self,
        ty: &Type,
        otherwise: &[Id],
        then: &[Id],
        test: &[Id],
    ) -> Option<Value> {
        let (scalar, _) = self.tree.number(ty)?;
        let lane = |((&otherwise, &then), &test)| {
            let holds = self.terms.condition_of_mask(test)?;
            let fails = self.make(Term::Not(holds));
            Some(
                self.terms
                    .choice(scalar, [(holds, then), (fails, otherwise)]),
            )
        };
        otherwise.iter().zip(then).zip(test).map(lane).collect()
    }

    fn difference(&mut self, a: Pointer, b: Pointer) -> Id {
        let (bases, offsets) = (
            self.make(Term::Subtract(a.base, b.base)),
            self.make(Term::Subtract(a.offset, b.offset)),
        );
        let sum = self.make(Term::Add(bases, offsets));
        self.terms.wrap(Scalar::Long, sum)
    }

    fn conversion(&mut self, operand: ExpressionId, to: &Type) -> Outcome<Option<Value>> {
        let from = &self.tree[operand];
        Some(Some(match (&from.ty.bare, to) {
            (Type::Array(..), _) => self.address(operand)?.value(),
            (_, Type::Pointer(_)) if from.value == Some(Constant::Integer(0)) => {
                Pointer::NULL.value()
            }
            (Type::Vector(..), _) if to.is_bool() => return self.value(operand).map(|_| None),
            _ if to.is_bool() => vec![self.truth(operand)?],
            (Type::Pointer(_), Type::Pointer(_)) => self.value(operand)?,
            (Type::Record(a), Type::Record(b)) if a != b => {
                return self.value(operand).map(|_| None);
            }
            (Type::Pointer(_), _) => return self.value(operand).map(|_| None),
            _ => {
                let value = self.value(operand)?;
                self.converted(&value, to)
            }
        }))
    }

    /// Integers as another type. A float has no terms, and gives any value.
    pub(super) fn converted(&mut self, value: &[Id], to: &Type) -> Value {
        match (self.tree.number(to), value) {
            (None, _) => value.to_vec(),
            (Some((scalar, lanes)), [_, ..])
                if !scalar.is_float() && [1, lanes.into()].contains(&value.len()) =>
            {
                let each = |&it| {
                    if to.is_bool() {
                        self.terms.truth(it)
                    } else {
                        self.terms.wrap(scalar, it)
                    }
                };
                Vec::from_iter(value.iter().map(each)).repeat(usize::from(lanes) / value.len())
            }
            _ => self.data(to),
        }
    }

    fn unary(
        &mut self,
        id: ExpressionId,
        operator: Unary,
        operand: ExpressionId,
    ) -> Outcome<Option<Value>> {
        let number = self.tree.number(&self.tree[id].ty)?;
        if operator == Unary::Not && number.1 == 1 {
            let truth = self.truth(operand)?;
            return Some(Some(vec![self.make(Term::Not(truth))]));
        }
        let (value, minus_one) = (self.value(operand)?, self.terms.constant(-1));
        let lane = |it| match operator {
            Unary::Not => self.comparison(Binary::Equal, it, ZERO, true),
            Unary::Minus | Unary::Complement => {
                let exact = self.make(Term::Subtract(
                    if operator == Unary::Minus {
                        ZERO
                    } else {
                        minus_one
                    },
                    it,
                ));
                self.terms.wrap(number.0, exact)
            }
            _ => it,
        };
        Some(Some(value.into_iter().map(lane).collect()))
    }

    fn binary(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Outcome<Option<Value>> {
        let tree = self.tree;
        let is_vector = matches!(tree[id].ty.bare, Type::Vector(..));
        let (to_left, to_right) = (tree.pointee(left), tree.pointee(right));
        Some(Some(match (operator, to_left, to_right) {
            (Binary::Comma, ..) => self.value(left).and_then(|_| self.value(right))?,
            (Binary::And | Binary::Or, ..) if !is_vector => {
                let first = self.truth(left)?;
                let goes_on = if operator == Binary::And {
                    first
                } else {
                    self.make(Term::Not(first))
                };
                let [(_, second), _] = self.either(
                    goes_on,
                    |it| Some(vec![it.truth(right)?]),
                    |_| Some(Vec::new()),
                )?;
                vec![self.make(if operator == Binary::And {
                    Term::And
                } else {
                    Term::Or
                }(first, second[0]))]
            }
            // A compiler may leave out the right side, or not.
            (Binary::And | Binary::Or, ..) => {
                return self
                    .value(left)
                    .and_then(|_| self.value(right))
                    .map(|_| None);
            }
            (_, None, None) => {
                let (a, b) = (self.value(left)?, self.value(right)?);
                return Some(self.operation(id, operator, &a, &b, tree.number(&tree[left].ty)?));
            }
            (_, Some(to), Some(_)) => {
                let (a, b) = (self.pointer(left)?, self.pointer(right)?);
                let (difference, size) = (
                    self.difference(a, b),
                    self.terms.constant(self.size(to)?.max(1).into()),
                );
                vec![match operator {
                    Binary::Subtract => self.make(Term::Divide(difference, size, Scalar::Long)),
                    _ => self.comparison(operator, difference, ZERO, false),
                }]
            }
            (Binary::Add | Binary::Subtract, Some(to), None) => {
                let (start, bytes) = (self.pointer(left)?, self.bytes(right, self.size(to)?)?);
                self.stepped(start, operator, bytes)
            }
            (Binary::Add, None, Some(to)) => {
                let (start, bytes) = (self.pointer(right)?, self.bytes(left, self.size(to)?)?);
                self.stepped(start, operator, bytes)
            }
            _ => {
                return self
                    .value(left)
                    .and_then(|_| self.value(right))
                    .map(|_| None);
            }
        }))
    }

    fn stepped(&mut self, start: Pointer, operator: Binary, bytes: Id) -> Value {
        self.moved(
            start,
            if operator == Binary::Add {
                Term::Add
            } else {
                Term::Subtract
            },
            bytes,
        )
        .value()
    }

    fn comparison(&mut self, operator: Binary, a: Id, b: Id, is_mask: bool) -> Id {
        let mut condition = self.make(match operator {
            Binary::Less | Binary::AtLeast => Term::Less(a, b),
            Binary::Greater | Binary::AtMost => Term::Less(b, a),
            _ => Term::Equal(a, b),
        });
        if matches!(operator, Binary::AtLeast | Binary::AtMost | Binary::Unequal) {
            condition = self.make(Term::Not(condition));
        }
        if is_mask {
            self.make(Term::Subtract(ZERO, condition))
        } else {
            condition
        }
    }

    /// An operator on integers of one type, though a shift's count may have another.
    pub(super) fn operation(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        a: &[Id],
        b: &[Id],
        (scalar, lanes): (Scalar, u8),
    ) -> Option<Value> {
        if a.is_empty() || ![1, a.len()].contains(&b.len()) {
            let unknown = (operator.compares() && lanes == 1)
                .then(|| self.terms.unique(Term::Data(Scalar::Int)))?;
            return Some(vec![self.terms.truth(unknown)]);
        }
        let pairs = a.iter().copied().zip(b.iter().copied().cycle());
        let value = pairs
            .map(|(a, b)| self.lane(id, operator, (a, b), scalar, lanes > 1))
            .collect();
        // A division of vectors is followed only where it has a result in each lane.
        let is_harmless = |&divisor| self.terms.value(divisor).is_some_and(|n| n > 0);
        let divides = matches!(operator, Binary::Divide | Binary::Remainder);
        (lanes == 1 || !divides || b.iter().all(is_harmless)).then_some(value)
    }

    fn lane(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        (a, b): (Id, Id),
        scalar: Scalar,
        is_vector: bool,
    ) -> Id {
        let span = self.tree[id].span;
        let conditions = match is_vector {
            true => self
                .terms
                .condition_of_mask(a)
                .zip(self.terms.condition_of_mask(b)),
            false => (self.terms.is_condition(a) && self.terms.is_condition(b)).then_some((a, b)),
        };
        let exact = match (operator, conditions) {
            _ if operator.compares() => return self.comparison(operator, a, b, is_vector),
            (Binary::BitAnd | Binary::BitOr, Some((a, b))) => {
                let condition = self.make(if operator == Binary::BitAnd {
                    Term::And
                } else {
                    Term::Or
                }(a, b));
                return if is_vector {
                    self.make(Term::Subtract(ZERO, condition))
                } else {
                    condition
                };
            }
            (Binary::Divide | Binary::Remainder, _) => {
                self.claim_division(id, a, b, scalar);
                let quotient = self.make(Term::Divide(a, b, scalar));
                if operator == Binary::Divide {
                    return quotient;
                }
                Term::Remainder(a, b, quotient)
            }
            (Binary::ShiftLeft | Binary::ShiftRight, _) => {
                let mask = self.terms.constant(8 * scalar.size() as i128 - 1);
                let count = self.make(Term::BitAnd(b, mask));
                match operator {
                    Binary::ShiftLeft => Term::Multiply(a, self.make(Term::PowerOfTwo(count))),
                    _ => Term::ShiftRight(a, count),
                }
            }
            (Binary::Add, _) => Term::Add(a, b),
            (Binary::Subtract, _) => Term::Subtract(a, b),
            (Binary::Multiply, _) => Term::Multiply(a, b),
            (Binary::BitAnd, _) => Term::BitAnd(a, b),
            (Binary::BitOr, _) => Term::BitOr(a, b),
            (Binary::BitXor, _) => Term::BitXor(a, b),
            _ => return self.terms.unique(Term::Data(scalar)),
        };
        let exact = self.make(exact);
        if scalar.is_signed_integer()
            && !is_vector
            && matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply)
        {
            self.claim_within(Check::Overflow(id), span, exact, Number::range(scalar));
        }
        self.terms.wrap(scalar, exact)
    }

    fn claim_division(&mut self, id: ExpressionId, a: Id, b: Id, scalar: Scalar) {
        let mut conditions = vec![self.make(Term::Equal(b, ZERO))];
        if scalar.is_signed_integer() {
            let [least, minus_one] = [Number::range(scalar).0, -1].map(|n| self.terms.constant(n));
            let both = Term::And(
                self.make(Term::Equal(b, minus_one)),
                self.make(Term::Equal(a, least)),
            );
            conditions.push(self.make(both));
        }
        for condition in conditions {
            self.claim(
                Check::Division(id),
                self.tree[id].span,
                Goal::Never {
                    condition,
                    value: b,
                },
            );
        }
    }

    /// `=`, a compound assignment, `++` or `--`.
    fn assignment(&mut self, id: ExpressionId, target: ExpressionId) -> Outcome<Value> {
        let tree = self.tree;
        let (ty, place): (_, Place) = (&tree[target].ty, self.accessed(target)?);
        let (operator, right, is_postfix) = match tree[id].kind {
            ExpressionKind::Assign(None, _, value) => {
                let value = self.value(value)?;
                return self.write(&place, &value).map(|()| value);
            }
            ExpressionKind::Assign(Some(operator), _, right) => (operator, Some(right), false),
            ExpressionKind::Unary(it, _) => (it.step()?, None, it.is_postfix()),
            _ => return None,
        };
        let old = self.read(&place, ty)?;
        let new = if let Type::Pointer(to) = &ty.bare {
            let size = self.size(to)?;
            let bytes = match right {
                Some(right) => self.bytes(right, size)?,
                None => self.terms.constant(size.into()),
            };
            self.stepped(Pointer::of(&old)?, operator, bytes)
        } else {
            let second = right.map_or(Some(vec![ONE]), |right| self.value(right))?;
            let (scalar, lanes) = tree.computed_as(ty, operator, right);
            let first = self.converted(&old, &Type::number(scalar, lanes));
            let result = self.operation(id, operator, &first, &second, (scalar, lanes));
            self.converted(&result.unwrap_or_default(), ty)
        };
        self.write(&place, &new)?;
        Some(if is_postfix { old } else { new })
    }
}
