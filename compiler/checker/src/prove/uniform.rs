//! Proves that a term has one value for all work-items of a group, if they have been in step so far.
//!
//! A comparison of ids can be uniform though its operands are not. Its operands' difference is split into a uniform
//! part, of which only a remainder is known, and a part that varies within an interval. With work-groups of 64, for example,
//! `get_global_id(0) < 640` has the parts `64 * group - 640` and `0..=63`, and the second never changes the sign.

use super::facts::Prover;
use super::interval::{as_stride, floor, gcd, multiply};
use super::linear::Linear;
use crate::ir::Group;
use crate::symbolic::{Term, TermId};

/// A value as the sum of a uniform part and a varying one.
#[derive(Clone, Copy)]
struct Split {
    /// The uniform part is this plus some multiple of `modulus`.
    residue: i128,
    modulus: u64,
    /// The least value of the varying part.
    low: i128,
    /// The greatest value of the varying part.
    high: i128,
}

impl Split {
    /// Whether the uniform part may be from `first` to `last`.
    fn may_be_within(self, first: i128, last: i128) -> bool {
        match self.modulus {
            0 => (first..=last).contains(&self.residue),
            modulus => (self.residue - first).rem_euclid(modulus.into()) <= last - first,
        }
    }
}

impl Prover<'_> {
    pub fn is_uniform(&mut self, id: TermId, group: Group) -> bool {
        self.terms.is_marked_as_uniform(id, group)
            || self.recurse(|it| it.is_uniform_by_form(id, group)) == Some(true)
    }

    fn is_uniform_by_form(&mut self, id: TermId, group: Group) -> bool {
        match self.terms[id] {
            Term::Not(a) | Term::Same(a) => return self.is_uniform(a, group),
            Term::And(a, b) => return self.is_uniform_in_turn(id, [a, b], true, group),
            Term::Or(a, b) => return self.is_uniform_in_turn(id, [a, b], false, group),
            _ => {}
        }
        match self.form(id) {
            Some(form) if form != Linear::term(id) => {
                self.split(form, group).is_some_and(|it| it.low == it.high)
            }
            _ => self.is_uniform_by_operands(id, group),
        }
    }

    /// Whether the condition `id` is uniform, whose second operand counts only if its first is `goes_on`.
    fn is_uniform_in_turn(
        &mut self,
        id: TermId,
        operands: [TermId; 2],
        goes_on: bool,
        group: Group,
    ) -> bool {
        let [first, second] = operands;
        let is_decided = |prover: &mut Self| {
            let mut outcomes = [true, false].into_iter();
            outcomes.any(|outcome| !prover.scoped(|it| it.assume(id, outcome)))
        };
        self.is_uniform(first, group)
            && self.scoped(|it| !it.assume(first, goes_on) || it.is_uniform(second, group))
            || is_decided(self)
    }

    /// Whether a term that is not linear in others is uniform.
    fn is_uniform_by_operands(&mut self, id: TermId, group: Group) -> bool {
        match self.terms[id] {
            Term::Less(a, b) => self
                .split_difference(a, b, group)
                .is_some_and(|it| !it.may_be_within(-it.high, -it.low - 1)),
            Term::Equal(a, b) => self
                .split_difference(a, b, group)
                .is_some_and(|it| it.low == it.high || !it.may_be_within(-it.high, -it.low)),
            Term::Divide(a, b, _) | Term::ShiftRight(a, b) => {
                self.is_uniform(a, group) && self.is_uniform(b, group)
                    || self.has_uniform_quotient(id, a, b, group) == Some(true)
            }
            Term::Add(a, b)
            | Term::Subtract(a, b)
            | Term::Multiply(a, b)
            | Term::Remainder(a, b, _)
            | Term::BitAnd(a, b)
            | Term::BitOr(a, b)
            | Term::BitXor(a, b)
            | Term::Min(a, b)
            | Term::Max(a, b) => self.is_uniform(a, group) && self.is_uniform(b, group),
            Term::PowerOfTwo(a) | Term::Wrap(_, a, _) => self.is_uniform(a, group),
            Term::Carried(carried) => carried.formula.is_some_and(|it| self.is_uniform(it, group)),
            Term::Constant(_) | Term::Known(..) => true,
            // These are no functions of their operands, or have been dealt with.
            Term::Data(_)
            | Term::Stray(_)
            | Term::Element(..)
            | Term::Between(..)
            | Term::Scaled(..)
            | Term::Choice(..)
            | Term::Iterations(_)
            | Term::Sum(..)
            | Term::Not(_)
            | Term::And(..)
            | Term::Or(..)
            | Term::Same(_) => false,
        }
    }

    /// Whether the term `id`, which divides `a` by a constant or shifts it, is uniform because no multiple of the divisor
    /// lies between the work-items' values of `a`.
    fn has_uniform_quotient(
        &mut self,
        id: TermId,
        a: TermId,
        b: TermId,
        group: Group,
    ) -> Option<bool> {
        let constant = self.form(b)?.value()?;
        let divisor = match self.terms[id] {
            Term::ShiftRight(..) => 1u64.checked_shl(constant.try_into().ok()?)?,
            _ => u64::try_from(constant).ok().filter(|&it| it > 0)?,
        };
        self.range_of(a).filter(|it| it.low >= 0)?;
        let form = self.form(a)?;
        let split = self.split(form, group)?;
        let step = gcd(split.modulus, divisor).into();
        Some(floor(split.residue + split.low, step) == floor(split.residue + split.high, step))
    }

    fn split_difference(&mut self, a: TermId, b: TermId, group: Group) -> Option<Split> {
        if self.is_uniform(a, group) && self.is_uniform(b, group) {
            return Some(Split {
                residue: 0,
                modulus: 1,
                low: 0,
                high: 0,
            });
        }
        let difference = self.difference(a, b)?;
        self.split(difference, group)
    }

    fn split(&mut self, form: Linear, group: Group) -> Option<Split> {
        let form = self.without_global_ids(form)?;
        let mut split = Split {
            residue: form.constant,
            modulus: 0,
            low: 0,
            high: 0,
        };
        for (id, factor) in form.variables() {
            let interval = self.interval(id)?;
            let first = multiply(factor, interval.low)?;
            let last = multiply(factor, interval.high)?;
            let is_uniform = self.terms.is_marked_as_uniform(id, group)
                || self.recurse(|it| it.is_uniform_by_operands(id, group))?;
            if is_uniform {
                split.residue += first;
                let step = multiply(factor, interval.stride.into())?;
                split.modulus = gcd(split.modulus, as_stride(step));
            } else {
                split.low += first.min(last);
                split.high += first.max(last);
            }
        }
        Some(split)
    }

    /// Replaces each global id in a form with the sum of its work-group's start and its local id, if the local size is known.
    fn without_global_ids(&mut self, mut form: Linear) -> Option<Linear> {
        for global in &self.terms.global_ids {
            let factor = form.factor(global.id);
            if factor != 0 && self.form(global.is_unknown)?.value() == Some(0) {
                let change = self.form(global.sum)?.minus(&Linear::term(global.id))?;
                form = form.combine(1, &change, factor)?;
            }
        }
        Some(form)
    }
}
