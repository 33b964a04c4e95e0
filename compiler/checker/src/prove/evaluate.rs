//! Evaluates terms to linear forms under the present facts.
//!
//! A term that is not linear in its operands becomes a variable, with an interval and with inequalities that tie it to
//! the operands. A result of `None` means that no bounds are known for the value.

use super::assume::MAX_CHOICE_DEPTH;
use super::facts::{Mode, Prover, UNBOUNDED};
use super::interval::{Interval, floor};
use super::linear::Linear;
use crate::symbolic::{Term, TermId};
use clbind_model::checks::FAR_OFFSET;
use clbind_model::{Number, Scalar};

/// A term that has been evaluated.
#[derive(Clone, Copy)]
struct Operand {
    form: Linear,
    /// An interval that contains all values of the form.
    range: Interval,
}

/// What is known of the arms of a `Term::Choice` that the facts do not rule out.
#[derive(Default)]
pub struct PossibleArms {
    /// An interval that contains the values of all those arms, if there are any and each has bounds.
    pub range: Option<Interval>,
    /// The term that all those arms have as their value, if they agree.
    only_value: Option<TermId>,
}

impl Prover<'_> {
    /// Returns a term's linear form, or `None` if no bounds are known for its value.
    pub fn form(&mut self, id: TermId) -> Option<Linear> {
        match self.terms[id] {
            Term::Constant(value) => Linear::constant(0).plus(value),
            Term::Known(index, _) => Some(Linear::constant(self.known[index])),
            _ => self.memoized_form(id, Self::compute),
        }
    }

    /// Returns an interval that contains a term's values under the present facts.
    pub fn range_of(&mut self, id: TermId) -> Option<Interval> {
        self.operand(id).map(|it| it.range)
    }

    /// Evaluates a term to both its form and its interval.
    fn operand(&mut self, id: TermId) -> Option<Operand> {
        let form = self.form(id)?;
        let range = self.range(&form)?;
        Some(Operand { form, range })
    }

    /// Computes a term's form from its operands, without looking for it in the cache.
    fn compute(&mut self, id: TermId) -> Option<Linear> {
        let terms = self.terms;
        match terms[id] {
            Term::Constant(_) | Term::Known(..) => self.form(id),
            Term::Same(a) => self.form(a),
            // A real launch is expected to rule this value out.
            Term::Stray(_) if self.mode == Mode::Trial => Some(Linear::constant(0)),
            Term::Data(scalar) | Term::Stray(scalar) => self.variable(id, self.type_range(scalar)),
            Term::Element(scalar, contents) => {
                let range = self.summary(contents).unwrap_or(self.type_range(scalar));
                self.variable(id, range)
            }
            Term::Between(a, b) => self.between(id, a, b),
            Term::Add(a, b) => self.sum(id, a, b, 1),
            Term::Subtract(a, b) => self.sum(id, a, b, -1),
            Term::Multiply(a, b) => self.product(id, a, b),
            Term::Scaled(count, size) => self.bytes(count, size),
            Term::Divide(a, b, scalar) => self
                .quotient(id, a, b, scalar)
                .or_else(|| self.variable(id, self.type_range(scalar))),
            Term::Remainder(a, b, quotient) => self.remainder(id, a, b, quotient),
            Term::ShiftRight(a, count) => self.shift_right(id, a, count),
            Term::PowerOfTwo(count) => self.power(id, count),
            Term::BitAnd(a, b) => self.bit_and(id, a, b),
            Term::BitOr(a, b) | Term::BitXor(a, b) => self.bit_or_xor(id, a, b),
            Term::Min(a, b) => self.min_or_max(id, a, b, 1),
            Term::Max(a, b) => self.min_or_max(id, a, b, -1),
            Term::Wrap(scalar, exact, congruent) => self.wrapped(id, scalar, exact, congruent),
            Term::Not(a) => self.form(a)?.times(-1)?.plus(1),
            Term::Less(..) | Term::Equal(..) | Term::And(..) | Term::Or(..) => self.condition(id),
            Term::Choice(scalar, ref arms) => self.choice(id, scalar, arms),
            Term::Iterations(_) => {
                let count = self.summary(id).unwrap_or(Interval::new(0, UNBOUNDED));
                self.variable(id, count)
            }
            Term::Sum(of, _) => self.sum_of_steps(id, of),
            Term::Carried(carried) => self.carried(id, carried),
        }
    }

    /// Returns the form of the term `id`, which is any value from `a` to `b`.
    fn between(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let known = self.interval(id).or_else(|| {
            let low = self.range_of(a)?.low;
            let high = self.range_of(b)?.high;
            Some(Interval::new(low, high.max(low)))
        });
        self.variable(id, known?)
    }

    /// Returns the form of the term `id`, which is `a + sign * b`.
    fn sum(&mut self, id: TermId, a: TermId, b: TermId, sign: i128) -> Option<Linear> {
        let a = self.form(a)?;
        let b = self.form(b)?;
        a.combine(1, &b, sign).or_else(|| {
            let range = self
                .range(&a)?
                .corners(self.range(&b)?, |a, b| Some(a + sign * b))?;
            self.variable(id, range)
        })
    }

    /// Returns the form of the term `id`, which is `a * b`. The product is linear if either operand is a constant.
    fn product(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let a = self.form(a)?;
        let b = self.form(b)?;
        let scaled = a
            .value()
            .and_then(|a| b.times(a))
            .or_else(|| a.times(b.value()?));
        scaled.or_else(|| {
            let range = self.range(&a)?.product(self.range(&b)?)?;
            self.variable(id, range)
        })
    }

    /// Returns the linear form of `count * size`. In `Mode::Exact`, it returns `None` if the magnitude may pass
    /// [`FAR_OFFSET`], past which a pointer's step is no longer that product.
    fn bytes(&mut self, count: TermId, size: u64) -> Option<Linear> {
        let bytes = self.form(count)?.times(size.into())?;
        let far = i128::from(FAR_OFFSET);
        (self.mode != Mode::Exact || self.is_within(&bytes, -far, far)).then_some(bytes)
    }

    /// Returns the form of the term `id`, which is C's `a / b` in the type `scalar`, or `None` if that may overflow.
    fn quotient(&mut self, id: TermId, a: TermId, b: TermId, scalar: Scalar) -> Option<Linear> {
        let dividend = self.operand(a)?;
        let a = dividend.range;
        let b = self.range_of(b)?;
        let range = match b.value() {
            Some(by @ 1..) if a.low >= 0 => return self.rounded_down(id, dividend, by),
            _ if b.low > 0 || b.high < 0 => a.corners(b, i128::checked_div)?,
            _ if a.low >= 0 && b.low >= 0 => Interval::new(0, a.high),
            _ => Interval::new(-a.magnitude(), a.magnitude()),
        };
        (range.high <= self.type_range(scalar).high).then(|| self.variable(id, range))?
    }

    /// Returns the form of the term `id`, which is `dividend` divided by a positive constant and rounded down.
    fn rounded_down(&mut self, id: TermId, dividend: Operand, by: i128) -> Option<Linear> {
        let Operand { form, range } = dividend;
        if by == 1 {
            return Some(form);
        }
        let quotient = self.variable(
            id,
            Interval::new(floor(range.low, by), floor(range.high, by)),
        )?;
        // The dividend lies from `by * quotient` to `by * quotient + by - 1`.
        self.add_inequality(quotient.combine(by, &form, -1));
        self.add_inequality(
            form.combine(1, &quotient, -by)
                .and_then(|it| it.plus(1 - by)),
        );
        Some(quotient)
    }

    /// Returns the form of the term `id`, which is C's `a % b`. The term `quotient` is `a / b`.
    fn remainder(&mut self, id: TermId, a: TermId, b: TermId, quotient: TermId) -> Option<Linear> {
        let Operand { form, range: a } = self.operand(a)?;
        let b = self.range_of(b)?;
        let most = (b.magnitude() - 1).max(0);
        let range = Interval::new(a.low.clamp(-most, 0), a.high.clamp(0, most));
        let Some(by @ 1..) = b.value().filter(|_| a.low >= 0) else {
            return self.variable(id, range);
        };
        let quotient = self.form(quotient)?;
        let exact = form.combine(1, &quotient, -by);
        if quotient.value().is_some() {
            return exact;
        }
        let result = self.variable(id, range)?;
        // Two opposite inequalities say that the remainder equals `a - by * quotient`.
        self.add_inequality(exact.and_then(|exact| exact.minus(&result)));
        self.add_inequality(exact.and_then(|exact| result.minus(&exact)));
        Some(result)
    }

    /// Returns the form of the term `id`, which is `a >> count`.
    fn shift_right(&mut self, id: TermId, a: TermId, count: TermId) -> Option<Linear> {
        let a = self.operand(a)?;
        let count = self.range_of(count).filter(|it| it.low >= 0)?;
        match count.value() {
            Some(count @ ..63) => self.rounded_down(id, a, 1 << count),
            _ => self.variable(
                id,
                a.range
                    .corners(count, |a, count| Some(a >> count.min(127)))?,
            ),
        }
    }

    /// Returns the form of the term `id`, which is 2 to the power of `count`.
    fn power(&mut self, id: TermId, count: TermId) -> Option<Linear> {
        let count = self
            .range_of(count)
            .filter(|it| it.low >= 0 && it.high < 100)?;
        self.variable(
            id,
            Interval::strided(1 << count.low, 1 << count.high, 1 << count.low.min(63)),
        )
    }

    /// Returns the form of the term `id`, which is `a & b`.
    fn bit_and(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let mut a = self.operand(a)?;
        let mut b = self.operand(b)?;
        // If either operand is a constant, `b` is made that one.
        if a.range.value().is_some() {
            (a, b) = (b, a);
        }
        if let Some((a, b)) = a.range.value().zip(b.range.value()) {
            return Some(Linear::constant(a & b));
        }
        // These are the bits of `a` that a constant mask may clear.
        let cleared = b
            .range
            .value()
            .filter(|_| a.range.low >= 0)
            .map(|mask| !mask & low_bits_mask(a.range.high));
        if cleared == Some(0) {
            return Some(a.form);
        }
        // The result lies from 0 to each operand that is not negative.
        let bounding = [a, b].into_iter().filter(|it| it.range.low >= 0);
        let high = bounding.clone().map(|it| it.range.high).min()?;
        let zeros = a
            .range
            .divisor()
            .trailing_zeros()
            .max(b.range.divisor().trailing_zeros())
            .min(63);
        let low = cleared.map_or(0, |cleared| (a.range.low - cleared).max(0));
        let result = self.variable(id, Interval::multiples(low, high, 1 << zeros))?;
        bounding.for_each(|it| self.add_inequality(result.minus(&it.form)));
        self.add_inequality(cleared.and_then(|cleared| a.form.minus(&result)?.plus(-cleared)));
        Some(result)
    }

    /// Returns the form of the term `id`, which is `a | b` or `a ^ b`.
    fn bit_or_xor(&mut self, id: TermId, a: TermId, b: TermId) -> Option<Linear> {
        let a = self.operand(a)?;
        let b = self.operand(b)?;
        let is_or = matches!(self.terms[id], Term::BitOr(..));
        if let Some((a, b)) = a.range.value().zip(b.range.value()) {
            return Some(Linear::constant(if is_or { a | b } else { a ^ b }));
        } else if a.range.low < 0 || b.range.low < 0 {
            return None;
        }
        // If all bits of one operand are below all bits of the other, the result is their sum.
        let lies_under = |a: Interval, b: Interval| a.high < 1 << b.divisor().trailing_zeros();
        if lies_under(a.range, b.range) || lies_under(b.range, a.range) {
            return a.form.combine(1, &b.form, 1);
        }
        let low = if is_or {
            a.range.low.max(b.range.low)
        } else {
            0
        };
        let high = (a.range.high | low_bits_mask(b.range.high))
            .min(b.range.high | low_bits_mask(a.range.high))
            .min(a.range.high + b.range.high);
        self.variable(id, Interval::new(low, high))
    }

    /// Returns the form of the term `id`, which is `min(a, b)` if `sign` is 1, and `max(a, b)` if it is -1.
    fn min_or_max(&mut self, id: TermId, a: TermId, b: TermId, sign: i128) -> Option<Linear> {
        let a = self.operand(a)?;
        let b = self.operand(b)?;
        if let Some(excess) = a.form.minus(&b.form) {
            for (form, sign) in [(a.form, sign), (b.form, -sign)] {
                if self
                    .upper_bound(&excess, sign, 0)
                    .is_some_and(|most| most <= 0)
                {
                    return Some(form);
                }
            }
        }
        let range = a
            .range
            .corners(b.range, |a, b| Some(sign * (sign * a).min(sign * b)))?;
        let result = self.variable(id, a.range.hull(b.range).clip(range.low, range.high)?)?;
        self.add_inequality(result.combine(sign, &a.form, -sign));
        self.add_inequality(result.combine(sign, &b.form, -sign));
        Some(result)
    }

    /// Returns the form of the `Term::Wrap` `id`. If wrapping is not linear here, the term becomes a variable that
    /// spans its type.
    fn wrapped(
        &mut self,
        id: TermId,
        scalar: Scalar,
        exact: TermId,
        congruent: TermId,
    ) -> Option<Linear> {
        self.linear_wrap(scalar, exact, congruent).or_else(|| {
            // Wrapping keeps the low bits, so the result has the trailing zeros of the exact value.
            let range = self.type_range(scalar);
            let zeros = self.range_of(exact).map_or(0, |it| {
                it.divisor()
                    .trailing_zeros()
                    .min(8 * scalar.size() as u32 - 1)
            });
            self.variable(id, Interval::multiples(range.low, range.high, 1 << zeros))
        })
    }

    /// Returns the linear form of a `Term::Wrap` with these operands, if wrapping subtracts the same constant from all
    /// values of `exact`, or from all values of `congruent`. Outside `Mode::Exact`, no arithmetic is taken to wrap.
    pub fn linear_wrap(
        &mut self,
        scalar: Scalar,
        exact: TermId,
        congruent: TermId,
    ) -> Option<Linear> {
        let (least, most) = Number::range(scalar);
        if self.mode != Mode::Exact {
            // A value from memory has no lower bound here, and a conversion to an unsigned type is what gives it one.
            let is_loaded = matches!(self.terms[congruent], Term::Data(_) | Term::Element(..));
            let wraps = is_loaded && least == 0 && self.range_of(congruent)?.low < 0;
            return self.form(congruent).filter(|_| !wraps);
        }
        let mut attempt = |id| {
            let form = self.form(id)?;
            if self.is_within(&form, least, most) {
                return Some(form);
            }
            let period = most - least + 1;
            let shift = floor(self.upper_bound_by_intervals(&form, 1)? - least, period) * period;
            form.plus(-shift)
                .filter(|form| shift != 0 && self.is_within(form, least, most))
        };
        attempt(exact).or_else(|| attempt(Some(congruent).filter(|&it| it != exact)?))
    }

    /// Returns the form of a condition: a constant if it is a comparison that the facts decide, and otherwise a
    /// variable that is 0 or 1.
    fn condition(&mut self, id: TermId) -> Option<Linear> {
        let mut decide = || {
            let (Term::Less(a, b) | Term::Equal(a, b)) = self.terms[id] else {
                return None;
            };
            let excess = self.difference(a, b)?;
            let range = self.range(&excess)?;
            match self.terms[id] {
                Term::Less(..) => (range.high < 0 || range.low >= 0).then_some(range.high < 0),
                _ => range
                    .clip(0, 0)
                    .map_or(Some(false), |_| range.value().map(|_| true)),
            }
        };
        let outcome = decide().map_or(Interval::new(0, 1), |holds| Interval::point(holds.into()));
        self.variable(id, outcome)
    }

    /// Returns the form of the `Term::Choice` `id`: that of its only possible value, or else a variable that spans the
    /// values of its arms.
    fn choice(&mut self, id: TermId, scalar: Scalar, arms: &[(TermId, TermId)]) -> Option<Linear> {
        let range = match self.case_depth < MAX_CHOICE_DEPTH {
            true => {
                let possible = self.possible_arms(arms);
                if let Some(only) = possible.only_value {
                    return self.form(only);
                }
                possible.range
            }
            false => self.summary(id),
        };
        self.variable(id, range.unwrap_or(self.type_range(scalar)))
    }

    /// Evaluates each arm of a choice under its condition, and joins the results of the arms that can be taken.
    pub fn possible_arms(&mut self, arms: &[(TermId, TermId)]) -> PossibleArms {
        self.case_depth += 1;
        let arms = arms.iter().filter_map(|&(when, value)| {
            self.scoped(|prover| {
                prover.assume_guard(when).then(|| PossibleArms {
                    range: prover.range_of(value),
                    only_value: Some(value),
                })
            })
        });
        let joined = arms.reduce(|a, b| PossibleArms {
            range: a.range.zip(b.range).map(|(a, b)| a.hull(b)),
            only_value: a.only_value.filter(|_| a.only_value == b.only_value),
        });
        self.case_depth -= 1;
        joined.unwrap_or_default()
    }
}

/// Returns the least number of the form `2^n - 1` that is at least `value`, which must not be negative.
fn low_bits_mask(value: i128) -> i128 {
    (1 << (128 - value.leading_zeros())) - 1
}
