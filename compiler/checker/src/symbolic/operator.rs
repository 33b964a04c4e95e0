//! The operators on integers, lane by lane.

use super::values::Value;
use super::{Executor, Outcome, Precaution, Term, TermId, Topic, ZERO};
use crate::ir::{ExpressionId, Numeric, Unary};
use clbind_model::{Number, Scalar};
use clbind_syntax::Binary;

impl Executor<'_> {
    /// Executes an operator whose result has the type `ty`.
    pub(super) fn unary(
        &mut self,
        operator: Unary,
        operand: ExpressionId,
        ty: Numeric,
    ) -> Outcome<Value> {
        let mut lanes = self.value(operand)?;
        for lane in &mut lanes {
            let minuend = match operator {
                Unary::Not => {
                    *lane = self.comparison(Binary::Equal, *lane, ZERO, ty);
                    continue;
                }
                Unary::Negate => ZERO,
                Unary::Complement => self.terms.constant(-1),
            };
            let exact = self.make(Term::Subtract(minuend, *lane));
            *lane = self.terms.wrap(ty.scalar, exact);
        }
        Some(lanes)
    }

    /// Executes the expression `id`, which applies `operator` to `left` and `right`.
    pub(super) fn binary(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Outcome<Value> {
        let ty = self.module.type_of(left).numeric()?;
        if operator.is_logical() && !ty.is_vector() {
            return Some(vec![self.short_circuit(operator, left, right)?]);
        }
        let first = self.value(left)?;
        let second = self.value(right)?;
        if ty.is_float() && operator.compares() && !ty.is_vector() {
            let unknown = self.terms.unique(Term::Data(Scalar::Int));
            return Some(vec![self.terms.truth(unknown)]);
        }
        // A vector may be shifted by one scalar count.
        let pairs = first.into_iter().zip(second.into_iter().cycle());
        Some(
            pairs
                .map(|(a, b)| self.lane(id, operator, a, b, ty))
                .collect(),
        )
    }

    fn short_circuit(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Outcome<TermId> {
        let first = self.truth(left)?;
        if operator == Binary::And {
            let (_, second) = self.only_if(first, |this| this.truth(right))?;
            return Some(self.make(Term::And(first, second)));
        }
        let fails = self.make(Term::Not(first));
        let (_, second) = self.only_if(fails, |this| this.truth(right))?;
        Some(self.make(Term::Or(first, second)))
    }

    /// The value of a condition as a lane of the type `ty`: 1 for a scalar that holds, and -1 for a vector's lane.
    fn as_lane(&mut self, condition: TermId, ty: Numeric) -> TermId {
        if ty.is_vector() {
            self.make(Term::Subtract(ZERO, condition))
        } else {
            condition
        }
    }

    /// If `lane`, of the type `ty`, is the result of a comparison or of another condition, returns that condition.
    fn condition_of_lane(&self, lane: TermId, ty: Numeric) -> Option<TermId> {
        if ty.is_vector() {
            self.terms.condition_of_mask(lane)
        } else {
            Some(lane).filter(|&lane| self.terms.is_condition(lane))
        }
    }

    fn comparison(&mut self, operator: Binary, a: TermId, b: TermId, ty: Numeric) -> TermId {
        let term = match operator {
            Binary::Less | Binary::AtLeast => Term::Less(a, b),
            Binary::Greater | Binary::AtMost => Term::Less(b, a),
            _ if b == ZERO => Term::Not(self.terms.truth(a)),
            _ => Term::Equal(a, b),
        };
        let mut condition = self.make(term);
        if matches!(operator, Binary::AtLeast | Binary::AtMost | Binary::Unequal) {
            condition = self.make(Term::Not(condition));
        }
        self.as_lane(condition, ty)
    }

    /// Applies the operator of the expression `id` to one lane of operands of the type `ty`.
    fn lane(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        a: TermId,
        b: TermId,
        ty: Numeric,
    ) -> TermId {
        let scalar = ty.scalar;
        let conditions = self
            .condition_of_lane(a, ty)
            .zip(self.condition_of_lane(b, ty));
        let exact = match (operator, conditions) {
            _ if operator.compares() => return self.comparison(operator, a, b, ty),
            (Binary::BitAnd | Binary::BitOr, Some((first, second)))
                if ty.is_signed() || !ty.is_vector() =>
            {
                let both = self.make(match operator {
                    Binary::BitAnd => Term::And(first, second),
                    _ => Term::Or(first, second),
                });
                return self.as_lane(both, ty);
            }
            (Binary::Divide, _) => return self.make(Term::Divide(a, b, scalar)),
            (Binary::Remainder, _) => Term::Remainder(a, b, self.make(Term::Divide(a, b, scalar))),
            (Binary::ShiftLeft | Binary::ShiftRight, _) => {
                // OpenCL C takes the count modulo the width of the type.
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
            // What remains are `&&` and `||` of vectors, whose result is a mask.
            _ => return self.terms.unique(Term::Data(ty.signed().scalar)),
        };
        let exact = self.make(exact);
        let may_overflow = matches!(operator, Binary::Add | Binary::Subtract | Binary::Multiply);
        if may_overflow && ty.is_signed() && !ty.is_vector() {
            let (least, most) = Number::range(scalar);
            let goal = self.within(exact, least, most);
            let span = self.module.expressions[id].span;
            self.claim(Precaution::Wrapping(id), Topic::Overflow, span, goal);
        }
        self.terms.wrap(scalar, exact)
    }
}
