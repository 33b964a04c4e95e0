//! Bounds for loops: how many iterations they make, and what the values that they carry can be.

use super::facts::{Mode, Prover, UNBOUNDED};
use super::interval::Interval;
use super::linear::Linear;
use crate::symbolic::{Carried, Loop, Term, TermId};

/// Halving or doubling an integer this often leaves 0 or -1.
const MAX_HALVINGS: i128 = 64;

/// A guessed count of iterations is tried only if it is less than this. A greater one stems from [`UNBOUNDED`].
const GUESS_LIMIT: i128 = UNBOUNDED >> 32;

/// How many intervals are tried in the search for one that contains a loop variable's value in every iteration.
const MAX_WIDENINGS: usize = 4;

impl Prover<'_> {
    /// Returns an interval that holds on every path for a count of iterations, a loop-carried value or a
    /// `Term::Choice`. For a `Term::Sum`, the interval is that of what one iteration adds.
    ///
    /// The result is computed only once. While that is in progress, a recursive call for the same term returns `None`.
    pub fn summary(&mut self, id: TermId) -> Option<Interval> {
        if let Some(summary) = self.entries[id.index()].summary {
            return summary;
        }
        self.entries[id.index()].summary = Some(None);
        let terms = self.terms;
        let summary = self.without_assumptions(|prover| match terms[id] {
            Term::Iterations(of) => prover
                .most_iterations(&terms.loops[of])
                .map(|most| Interval::new(0, most)),
            Term::Carried(carried) => prover.invariant(id, carried),
            Term::Sum(of, step) if prover.assume_guard(terms.loops[of].repeats) => {
                prover.range_of(step)
            }
            Term::Sum(..) => Some(Interval::point(0)),
            Term::Choice(_, ref arms) => prover.possible_arms(arms).range,
            _ => None,
        });
        self.entries[id.index()].summary = Some(summary);
        summary
    }

    /// Returns a count of iterations after which the loop cannot repeat. The candidates are a guess that ignores
    /// wrapping and, if the loop multiplies or divides a variable by a power of two, each count up to [`MAX_HALVINGS`].
    /// The first that is verified is returned.
    fn most_iterations(&mut self, repeated: &Loop) -> Option<i128> {
        if !self.assume_guard(repeated.entry) {
            return Some(0);
        }
        let mode = self.mode;
        let guess = self.scoped(|prover| {
            prover.mode = if mode == Mode::Exact {
                Mode::Guess
            } else {
                mode
            };
            match prover.assume(repeated.repeats, true) {
                true => prover
                    .range_of(repeated.iterations)
                    .map(|count| count.high + 1),
                false => Some(0),
            }
        });
        self.mode = mode;
        let stops = |&count: &i128| {
            self.scoped(|prover| {
                prover.assume_interval(repeated.iterations, Interval::point(count));
                !prover.assume(repeated.repeats, true)
            })
        };
        let halvings = (0..=MAX_HALVINGS).filter(|_| repeated.is_geometric);
        guess
            .filter(|&guess| guess < GUESS_LIMIT)
            .into_iter()
            .chain(halvings)
            .find(stops)
    }

    /// Returns an inductive invariant of a carried value: an interval that contains the first value, and contains the
    /// next value whenever it contains the present one. An end that moves is widened to 0 or to the type's limit.
    fn invariant(&mut self, id: TermId, carried: Carried) -> Option<Interval> {
        let repeated = &self.terms.loops[carried.by];
        let limits = self.type_range(carried.scalar);
        let first = self
            .assume_guard(repeated.entry)
            .then(|| self.range_of(carried.first))??;
        let mut present = first;
        for _ in 0..MAX_WIDENINGS {
            let next = self.scoped(|prover| {
                prover.assume_interval(id, present);
                if prover.assume_guard(repeated.repeats) {
                    prover.range_of(carried.next)
                } else {
                    Some(first)
                }
            })?;
            let hull = present.hull(next);
            if hull == present {
                return Some(first.hull(next));
            }
            let low = if hull.low == present.low {
                hull.low
            } else if hull.low >= 0 {
                0
            } else {
                limits.low
            };
            let high = if hull.high == present.high {
                hull.high
            } else {
                limits.high
            };
            present = hull.with_bounds(low, high)?;
        }
        None
    }

    /// Returns the linear form of a loop-carried value. It comes from the value's formula in the count of iterations if
    /// possible. Otherwise it is a variable whose interval holds in every iteration.
    pub fn carried(&mut self, id: TermId, carried: Carried) -> Option<Linear> {
        let by_formula = carried
            .formula
            .and_then(|formula| match self.terms[formula] {
                Term::Wrap(scalar, exact, congruent) => self.linear_wrap(scalar, exact, congruent),
                _ => self.form(formula),
            });
        by_formula.or_else(|| {
            let range = self.summary(id).unwrap_or(self.type_range(carried.scalar));
            self.variable(id, range)
        })
    }

    /// Returns the form of the `Term::Sum` `id`, which adds up a step for each earlier iteration of the loop at the
    /// position `of`.
    pub fn sum_of_steps(&mut self, id: TermId, of: usize) -> Option<Linear> {
        let step = self.summary(id)?;
        let count = self.form(self.terms.loops[of].iterations)?;
        if let Some(step) = step.value() {
            return count.times(step);
        }
        let range = step.corners(self.range(&count)?, i128::checked_mul)?;
        let sum = self.variable(
            id,
            Interval::multiples(range.low, range.high, step.divisor()),
        )?;
        self.add_inequality(sum.combine(1, &count, -step.high));
        self.add_inequality(count.combine(step.low, &sum, -1));
        Some(sum)
    }

    /// Whether a loop is proved to end, because its count of iterations has a bound, or because it carries a value
    /// that rises in every iteration or falls in every iteration.
    pub fn ends(&mut self, repeated: &Loop) -> bool {
        let is_monotonic = |prover: &mut Self, id| {
            let Term::Carried(carried) = prover.terms[id] else {
                return None;
            };
            let step = prover.difference(carried.next, id)?;
            prover
                .range(&step)
                .map(|step| step.low > 0 || step.high < 0)
        };
        self.summary(repeated.iterations).is_some()
            || self.mode == Mode::Exact
                && self.scoped(|prover| {
                    !prover.assume(repeated.repeats, true)
                        || repeated
                            .carried
                            .iter()
                            .any(|&id| is_monotonic(prover, id) == Some(true))
                })
    }
}
