//! Adds the facts that follow from a condition.
//!
//! An assumption returns false if it contradicts the facts, and true if it can hold as far as the prover can tell.

use super::facts::{Mode, Prover, UNBOUNDED};
use super::interval::{Interval, floor};
use super::linear::Linear;
use crate::symbolic::{ONE, Term, TermId, ZERO};

/// The depth of nested case analyses at which the arms of a `Term::Choice` are no longer evaluated one by one.
pub const MAX_CHOICE_DEPTH: usize = 2;

/// The depth of nested case analyses at which the alternatives of a condition are no longer tried one by one.
const MAX_CASE_DEPTH: usize = MAX_CHOICE_DEPTH + 2;

impl Prover<'_> {
    /// Assumes that the condition `id` has the truth value `holds`, and returns whether that is possible.
    pub fn assume(&mut self, id: TermId, holds: bool) -> bool {
        let outcome = Interval::point(holds.into());
        if id == ZERO || id == ONE {
            return holds == (id == ONE);
        } else if let Some(known) = self.interval(id).filter(|it| it.value().is_some()) {
            return known == outcome;
        }
        let can_hold = self.recurse(|it| it.assume_operands(id, holds));
        self.set_interval(id, outcome);
        can_hold.unwrap_or(true)
    }

    /// Assumes a guard, which is the condition under which some code runs, and returns whether that code may be
    /// reached. `Mode::Trial` takes every guard but the constant 0 to be reachable, since its launch is made up.
    pub fn assume_guard(&mut self, guard: TermId) -> bool {
        self.assume(guard, true) || self.mode == Mode::Trial && guard != ZERO
    }

    /// Assumes what follows for a condition's operands if it has the truth value `holds`, and returns whether that
    /// is possible.
    fn assume_operands(&mut self, id: TermId, holds: bool) -> bool {
        match (&self.terms[id], holds) {
            (&Term::Same(a), _) => self.assume(a, holds),
            (&Term::Not(a), _) => self.assume(a, !holds),
            (&Term::And(a, b), true) | (&Term::Or(a, b), false) => {
                let first = self.assume(a, holds);
                // `Mode::Trial` goes on even if the first operand cannot hold, so it needs the facts of both.
                let second = (first || self.mode == Mode::Trial) && self.assume(b, holds);
                first && second
            }
            (&Term::And(a, b) | &Term::Or(a, b), _) => {
                self.assume_one_of(&[a, b], |it, &id| it.assume(id, holds))
            }
            (&Term::Less(a, b), true) => self
                .difference(a, b)
                .is_none_or(|it| self.assume_at_most(it, -1)),
            (&Term::Less(a, b), false) => self
                .difference(b, a)
                .is_none_or(|it| self.assume_at_most(it, 0)),
            (&Term::Equal(a, b), _) => match &self.terms[a] {
                // A `Term::Choice` whose values are all conditions is a boolean flag. Testing the flag tells which of
                // its arms can have been taken.
                Term::Choice(_, arms)
                    if b == ZERO
                        && arms
                            .iter()
                            .all(|&(_, value)| self.terms.is_condition(value)) =>
                {
                    self.assume_one_of(arms, |prover, &(when, flag)| {
                        prover.assume(when, true) && prover.assume(flag, !holds)
                    })
                }
                _ => self
                    .difference(a, b)
                    .is_none_or(|it| self.assume_zero(it, holds)),
            },
            _ => true,
        }
    }

    /// Assumes that at least one of the alternatives holds, and returns whether that is possible. Facts are added
    /// only if all alternatives but one are ruled out.
    fn assume_one_of<T>(
        &mut self,
        alternatives: &[T],
        assume: impl Fn(&mut Self, &T) -> bool,
    ) -> bool {
        if self.case_depth >= MAX_CASE_DEPTH {
            return true;
        }
        self.case_depth += 1;
        let mut possible = alternatives
            .iter()
            .filter(|&alternative| self.scoped(|it| assume(it, alternative)));
        let found = [possible.next(), possible.next()];
        self.case_depth -= 1;
        match found {
            [Some(only), None] => assume(self, only),
            [first, _] => first.is_some(),
        }
    }

    /// Returns the linear form of `a - b`.
    pub fn difference(&mut self, a: TermId, b: TermId) -> Option<Linear> {
        self.form(a)?.minus(&self.form(b)?)
    }

    /// Assumes that a linear form is 0 if `holds` is true, and that it is not 0 otherwise. Returns whether that is
    /// possible.
    fn assume_zero(&mut self, form: Linear, holds: bool) -> bool {
        let Some(negative) = form.times(-1) else {
            return true;
        };
        if holds {
            return self.assume_at_most(form, 0) & self.assume_at_most(negative, 0);
        }
        let range = self.range(&form);
        // In the modes that only guess, a loop whose count of iterations has no bound is taken to stop before the form
        // reaches 0, as `i != n` usually does.
        let is_unbounded_count = |id| {
            matches!(self.terms[id], Term::Iterations(_))
                && self.interval(id).is_some_and(|it| it.high == UNBOUNDED)
        };
        let factor_of_count = form
            .variables()
            .find(|&(id, _)| self.mode != Mode::Exact && is_unbounded_count(id))
            .map(|(_, factor)| factor);
        // An interval has no holes, so it can lose the value 0 only at one of its ends.
        if factor_of_count.is_some_and(|it| it > 0) || range.is_some_and(|it| it.high == 0) {
            self.assume_at_most(form, -1)
        } else if factor_of_count.is_some() || range.is_some_and(|it| it.low == 0) {
            self.assume_at_most(negative, -1)
        } else {
            true
        }
    }

    /// Assumes that `form <= most`, narrows the intervals of the form's variables to match, and returns whether that
    /// is possible.
    fn assume_at_most(&mut self, form: Linear, most: i128) -> bool {
        let Some(form) = form.plus(-most).map(Linear::reduced) else {
            return true;
        };
        if self
            .upper_bound_by_intervals(&form, 1)
            .is_some_and(|most| most <= 0)
        {
            return true;
        }
        let mut can_hold = self
            .upper_bound(&form, -1, -1)
            .is_none_or(|slack| slack >= 0);
        // Each summand can be at most the negation of the least value that the rest of the form can have.
        for (id, factor) in form.variables() {
            let Some(old) = self.interval(id) else {
                continue;
            };
            let others = form.combine(1, &Linear::term(id), -factor);
            let Some(room) = others.and_then(|others| self.upper_bound_by_intervals(&others, -1))
            else {
                continue;
            };
            let bound = floor(room, factor.abs());
            let new = if factor > 0 {
                old.clip(old.low, bound)
            } else {
                old.clip(-bound, old.high)
            };
            can_hold &= new.is_some();
            let new = new.unwrap_or(Interval::point(if factor > 0 { old.low } else { old.high }));
            if new != old {
                self.assume_interval(id, new);
                can_hold &= self
                    .recurse(|it| it.assume_before_wrapping(id, new))
                    .flatten()
                    .unwrap_or(true);
            }
        }
        self.add_inequality(Some(form));
        can_hold
    }

    /// Given that the `Term::Wrap` `id` lies within `bounds`, assumes the matching bounds for its value before
    /// wrapping, and returns whether they can hold. Returns `None` for any other term, or if the facts do not settle
    /// which multiple of the type's range the wrapping has subtracted.
    fn assume_before_wrapping(&mut self, id: TermId, bounds: Interval) -> Option<bool> {
        let Term::Wrap(scalar, exact, _) = self.terms[id] else {
            return None;
        };
        let form = self.form(exact)?;
        let period = 1 << (8 * scalar.size());
        let range = self.range(&form)?;
        let least_periods = -floor(bounds.high - range.low, period);
        let most_periods = floor(range.high - bounds.low, period);
        let shift = least_periods * period;
        let negative = form.times(-1)?;
        (least_periods == most_periods).then(|| {
            self.assume_at_most(form, bounds.high + shift)
                & self.assume_at_most(negative, -bounds.low - shift)
        })
    }
}
