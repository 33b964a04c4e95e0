//! A term as a linear form, under the facts at hand. `None` is a value that has no bounds.

use super::assume::MAX_ALTERNATIVES;
use super::facts::{HUGE, Mode, Prover};
use super::interval::{Interval, floor};
use super::linear::Linear;
use crate::symbolic::{Term, TermId};
use clbind_model::checks::FAR_OFFSET;
use clbind_model::{Number, Scalar};

/// A term's form, and its interval.
type Operand = (Linear, Interval);

impl Prover<'_> {
    pub fn form(&mut self, id: TermId) -> Option<Linear> {
        match self.terms[id] {
            Term::Constant(value) => Linear::constant(0).plus(value),
            Term::Known(index, _) => Some(Linear::constant(self.known[index])),
            _ => self.remembered(id, Self::compute),
        }
    }

    pub fn range_of(&mut self, id: TermId) -> Option<Interval> {
        self.operand(id).map(|it| it.1)
    }

    fn operand(&mut self, id: TermId) -> Option<Operand> {
        let form = self.form(id)?;
        Some((form, self.range(&form)?))
    }

    fn compute(&mut self, id: TermId) -> Option<Linear> {
        let terms = self.terms;
        match terms[id] {
            Term::Constant(_) | Term::Known(..) => self.form(id),
            Term::Same(a) => self.form(a),
            Term::Data(scalar) => self.opaque(id, self.any(scalar)),
            Term::Between(a, b) => self.between(id, a, b),
            Term::Add(a, b) => self.sum(id, a, b, 1),
            Term::Subtract(a, b) => self.sum(id, a, b, -1),
            Term::Multiply(a, b) => self.product(id, a, b),
            Term::Scaled(count, size) => self.bytes(count, size),
            Term::Divide(a, b, scalar) => self
                .quotient(id, a, b, scalar)
                .or_else(|| self.opaque(id, self.any(scalar))),
            Term::Remainder(a, b, quotient) => self.remainder(id, a, b, quotient),
            Term::ShiftRight(a, count) => self.shifted(id, a, count),
            Term::PowerOfTwo(count) => self.power(id, count),
            Term::BitAnd(a, b) => self.masked(id, a, b),
            Term::BitOr(a, b) | Term::BitXor(a, b) => self.merged(id, a, b),
            Term::Min(a, b) => self.extreme(id, a, b, 1),
            Term::Max(a, b) => self.extreme(id, a, b, -1),
            Term::Wrap(scalar, exact, congruent) => self.wrapped(id, scalar, exact, congruent),
            Term::Not(a) => self.form(a)?.times(-1)?.plus(1),
            Term::Less(..) | Term::Equal(..) | Term::And(..) | Term::Or(..) => self.condition(id),
            Term::Choice(scalar, ref arms) => self.choice(id, scalar, arms),
            Term::Iterations(_) => {
                let turns = self.summary(id).unwrap_or(Interval::new(0, HUGE));
                self.opaque(id, turns)
            }
            Term::Sum(of, _) => self.sum_of_steps(id, of),
            Term::Carried(it) => self.carried(id, it),
        }
    }

    fn between(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let known = self.interval(id).or_else(|| {
            let (low, high) = (self.range_of(a)?.low, self.range_of(b)?.high);
            Some(Interval::new(low, high.max(low)))
        });
        self.opaque(id, known?)
    }

    fn sum(&mut self, id: TermId, a: TermId, b: TermId, sign: i128) -> Option<Linear> {
        let (a, b) = (self.form(a)?, self.form(b)?);
        a.combine(1, &b, sign).or_else(|| {
            let all = self
                .range(&a)?
                .corners(self.range(&b)?, |a, b| Some(a + sign * b))?;
            self.opaque(id, all)
        })
    }

    fn product(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let (a, b) = (self.form(a)?, self.form(b)?);
        let scaled = a
            .value()
            .and_then(|a| b.times(a))
            .or_else(|| a.times(b.value()?));
        scaled.or_else(|| {
            let all = self.range(&a)?.product(self.range(&b)?)?;
            self.opaque(id, all)
        })
    }

    fn bytes(&mut self, count: TermId, size: u64) -> Option<Linear> {
        let (bytes, far) = (
            self.form(count)?.times(size.into())?,
            i128::from(FAR_OFFSET),
        );
        (self.mode != Mode::Exact || self.is_within(&bytes, -far, far)).then_some(bytes)
    }

    fn quotient(&mut self, id: TermId, a: TermId, b: TermId, scalar: Scalar) -> Option<Linear> {
        let ((form, a), b) = (self.operand(a)?, self.range_of(b)?);
        let all = match b.value() {
            Some(by @ 1..) if a.low >= 0 => return self.rounded_down(id, (form, a), by),
            _ if b.low > 0 || b.high < 0 => a.corners(b, i128::checked_div)?,
            _ if a.low >= 0 && b.low >= 0 => Interval::new(0, a.high),
            _ => Interval::new(-a.magnitude(), a.magnitude()),
        };
        (all.high <= self.any(scalar).high).then(|| self.opaque(id, all))?
    }

    fn rounded_down(&mut self, id: TermId, (form, all): Operand, by: i128) -> Option<Linear> {
        if by == 1 {
            return Some(form);
        }
        let quotient = self.opaque(id, Interval::new(floor(all.low, by), floor(all.high, by)))?;
        self.relate(quotient.combine(by, &form, -1));
        self.relate(
            form.combine(1, &quotient, -by)
                .and_then(|it| it.plus(1 - by)),
        );
        Some(quotient)
    }

    fn remainder(&mut self, id: TermId, a: TermId, b: TermId, quotient: TermId) -> Option<Linear> {
        let ((form, a), b) = (self.operand(a)?, self.range_of(b)?);
        let most = (b.magnitude() - 1).max(0);
        let all = Interval::new(a.low.clamp(-most, 0), a.high.clamp(0, most));
        let Some(by @ 1..) = b.value().filter(|_| a.low >= 0) else {
            return self.opaque(id, all);
        };
        let quotient = self.form(quotient)?;
        let exact = form.combine(1, &quotient, -by);
        if quotient.value().is_some() {
            return exact;
        }
        let own = self.opaque(id, all)?;
        self.relate(exact.and_then(|exact| exact.minus(&own)));
        self.relate(exact.and_then(|exact| own.minus(&exact)));
        Some(own)
    }

    fn shifted(&mut self, id: TermId, a: TermId, count: TermId) -> Option<Linear> {
        let (a, count) = (
            self.operand(a)?,
            self.range_of(count).filter(|it| it.low >= 0)?,
        );
        match count.value() {
            Some(count @ ..63) => self.rounded_down(id, a, 1 << count),
            _ => self.opaque(
                id,
                a.1.corners(count, |a, count| Some(a >> count.min(127)))?,
            ),
        }
    }

    fn power(&mut self, id: TermId, count: TermId) -> Option<Linear> {
        let count = self
            .range_of(count)
            .filter(|it| it.low >= 0 && it.high < 100)?;
        self.opaque(
            id,
            Interval::strided(1 << count.low, 1 << count.high, 1 << count.low.min(63)),
        )
    }

    fn masked(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let (mut a, mut b) = (self.operand(a)?, self.operand(b)?);
        if a.1.value().is_some() {
            (a, b) = (b, a);
        }
        if let Some((a, b)) = a.1.value().zip(b.1.value()) {
            return Some(Linear::constant(a & b));
        }
        // The bits that a known mask may take away.
        let lost =
            b.1.value()
                .filter(|_| a.1.low >= 0)
                .map(|mask| !mask & ones(a.1.high));
        if lost == Some(0) {
            return Some(a.0);
        }
        let bounding = [a, b].into_iter().filter(|it| it.1.low >= 0);
        let high = bounding.clone().map(|it| it.1.high).min()?;
        let zeros =
            a.1.divisor()
                .trailing_zeros()
                .max(b.1.divisor().trailing_zeros())
                .min(63);
        let low = lost.map_or(0, |lost| (a.1.low - lost).max(0));
        let own = self.opaque(id, Interval::multiples(low, high, 1 << zeros))?;
        bounding.for_each(|it| self.relate(own.minus(&it.0)));
        self.relate(lost.and_then(|lost| a.0.minus(&own)?.plus(-lost)));
        Some(own)
    }

    /// `|` or `^`.
    fn merged(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let (a, b) = (self.operand(a)?, self.operand(b)?);
        let is_or = matches!(self.terms[id], Term::BitOr(..));
        if let Some((a, b)) = a.1.value().zip(b.1.value()) {
            return Some(Linear::constant(if is_or { a | b } else { a ^ b }));
        } else if a.1.low < 0 || b.1.low < 0 {
            return None;
        }
        let lies_under = |a: Interval, b: Interval| a.high < 1 << b.divisor().trailing_zeros();
        if lies_under(a.1, b.1) || lies_under(b.1, a.1) {
            return a.0.combine(1, &b.0, 1);
        }
        let low = if is_or { a.1.low.max(b.1.low) } else { 0 };
        let high = (a.1.high | ones(b.1.high))
            .min(b.1.high | ones(a.1.high))
            .min(a.1.high + b.1.high);
        self.opaque(id, Interval::new(low, high))
    }

    /// The lesser of two terms, or with a `sign` of -1, the greater.
    fn extreme(&mut self, id: TermId, a: TermId, b: TermId, sign: i128) -> Option<Linear> {
        let (a, b) = (self.operand(a)?, self.operand(b)?);
        if let Some(excess) = a.0.minus(&b.0) {
            for (form, sign) in [(a.0, sign), (b.0, -sign)] {
                if self.most(&excess, sign, 0).is_some_and(|most| most <= 0) {
                    return Some(form);
                }
            }
        }
        let all =
            a.1.corners(b.1, |a, b| Some(sign * (sign * a).min(sign * b)))?;
        let own = self.opaque(id, a.1.hull(b.1).clip(all.low, all.high)?)?;
        self.relate(own.combine(sign, &a.0, -sign));
        self.relate(own.combine(sign, &b.0, -sign));
        Some(own)
    }

    fn wrapped(
        &mut self,
        id: TermId,
        scalar: Scalar,
        exact: TermId,
        congruent: TermId,
    ) -> Option<Linear> {
        self.unwrapped(scalar, exact, congruent).or_else(|| {
            // Wrapping keeps the low bits.
            let (all, own) = (self.any(scalar), self.range_of(exact));
            let zeros = own.map_or(0, |it| {
                it.divisor()
                    .trailing_zeros()
                    .min(8 * scalar.size() as u32 - 1)
            });
            self.opaque(id, Interval::multiples(all.low, all.high, 1 << zeros))
        })
    }

    /// The form of a wrapped value, if it wraps in the same way for all work-items.
    pub fn unwrapped(
        &mut self,
        scalar: Scalar,
        exact: TermId,
        congruent: TermId,
    ) -> Option<Linear> {
        if self.mode != Mode::Exact {
            return self.form(congruent);
        }
        let (least, most) = Number::range(scalar);
        let mut attempt = |id| {
            let form = self.form(id)?;
            if self.is_within(&form, least, most) {
                return Some(form);
            }
            let period = most - least + 1;
            let shift = floor(self.plain_most(&form, 1)? - least, period) * period;
            form.plus(-shift)
                .filter(|form| shift != 0 && self.is_within(form, least, most))
        };
        attempt(exact).or_else(|| attempt(Some(congruent).filter(|&it| it != exact)?))
    }

    fn condition(&mut self, id: TermId) -> Option<Linear> {
        let mut decide = || {
            let (Term::Less(a, b) | Term::Equal(a, b)) = self.terms[id] else {
                return None;
            };
            let excess = self.difference(a, b)?;
            let all = self.range(&excess)?;
            match self.terms[id] {
                Term::Less(..) => (all.high < 0 || all.low >= 0).then_some(all.high < 0),
                _ => all
                    .clip(0, 0)
                    .map_or(Some(false), |_| all.value().map(|_| true)),
            }
        };
        let outcome = decide().map_or(Interval::new(0, 1), |holds| Interval::point(holds.into()));
        self.opaque(id, outcome)
    }

    fn choice(&mut self, id: TermId, scalar: Scalar, arms: &[(TermId, TermId)]) -> Option<Linear> {
        let all = match self.alternatives < MAX_ALTERNATIVES {
            true => match self.hull_of_arms(arms) {
                (_, Some(only)) => return self.form(only),
                (all, None) => all,
            },
            false => self.summary(id),
        };
        self.opaque(id, all.unwrap_or(self.any(scalar)))
    }

    /// The interval of the arms that can be taken, and the value if there is only one.
    pub fn hull_of_arms(
        &mut self,
        arms: &[(TermId, TermId)],
    ) -> (Option<Interval>, Option<TermId>) {
        self.alternatives += 1;
        let arms = arms.iter().filter_map(|&(when, value)| {
            self.scoped(|it| it.reaches(when).then(|| (it.range_of(value), Some(value))))
        });
        let all = arms.reduce(|a, b| {
            (
                a.0.zip(b.0).map(|(a, b)| a.hull(b)),
                a.1.filter(|_| a.1 == b.1),
            )
        });
        self.alternatives -= 1;
        all.unwrap_or_default()
    }
}

/// The least number of the form `2^n - 1` that is at least `value`, which is not negative.
fn ones(value: i128) -> i128 {
    (1 << (128 - value.leading_zeros())) - 1
}
