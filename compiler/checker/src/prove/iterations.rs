//! Loops: how many turns they make, and what the values that they carry can be.

use super::facts::{HUGE, Mode, Prover};
use super::interval::Interval;
use super::linear::Linear;
use crate::symbolic::{Carried, Loop, Term, TermId};

/// Halving or doubling an integer this often leaves 0 or -1.
const MAX_HALVINGS: i128 = 64;

impl Prover<'_> {
    /// An interval that holds wherever a term is computed. It is worked out once, and is unknown to
    /// what it rests on.
    pub fn summary(&mut self, id: TermId) -> Option<Interval> {
        if let Some(summary) = self.entries[id.index()].summary {
            return summary;
        }
        self.entries[id.index()].summary = Some(None);
        let terms = self.terms;
        let summary = self.afresh(|it| match terms[id] {
            Term::Iterations(of) => it
                .most_turns(&terms.loops[of])
                .map(|most| Interval::new(0, most)),
            Term::Carried(carried) => it.invariant(id, carried),
            Term::Sum(of, step) if it.reaches(terms.loops[of].repeats) => it.range_of(step),
            Term::Sum(..) => Some(Interval::point(0)),
            Term::Choice(_, ref arms) => it.hull_of_arms(arms).0,
            _ => None,
        });
        self.entries[id.index()].summary = Some(summary);
        summary
    }

    /// A count of turns after which the loop cannot repeat.
    fn most_turns(&mut self, it: &Loop) -> Option<i128> {
        if !self.reaches(it.entry) {
            return Some(0);
        }
        let mode = self.mode;
        let guess = self.scoped(|prover| {
            prover.mode = if mode == Mode::Exact {
                Mode::Guess
            } else {
                mode
            };
            match prover.assume(it.repeats, true) {
                true => prover.range_of(it.iterations).map(|turns| turns.high + 1),
                false => Some(0),
            }
        });
        self.mode = mode;
        let stops = |&turns: &i128| {
            self.scoped(|prover| {
                prover.suppose(it.iterations, Interval::point(turns));
                !prover.assume(it.repeats, true)
            })
        };
        let halvings = (0..=MAX_HALVINGS).filter(|_| it.is_geometric);
        guess
            .filter(|&guess| guess < HUGE >> 32)
            .into_iter()
            .chain(halvings)
            .find(stops)
    }

    /// An interval that holds the first value, and the next one whenever it holds the present one.
    fn invariant(&mut self, id: TermId, it: Carried) -> Option<Interval> {
        let (of, any) = (&self.terms.loops[it.by], self.any(it.scalar));
        let first = self.reaches(of.entry).then(|| self.range_of(it.first))??;
        let mut present = first;
        for _ in 0..4 {
            let next = self.scoped(|prover| {
                prover.suppose(id, present);
                if prover.reaches(of.repeats) {
                    prover.range_of(it.next)
                } else {
                    Some(first)
                }
            })?;
            let both = present.hull(next);
            if both == present {
                return Some(first.hull(next));
            }
            let low = if both.low == present.low {
                both.low
            } else if both.low >= 0 {
                0
            } else {
                any.low
            };
            let high = if both.high == present.high {
                both.high
            } else {
                any.high
            };
            present = both.in_step(low, high)?;
        }
        None
    }

    pub fn carried(&mut self, id: TermId, it: Carried) -> Option<Linear> {
        let by_formula = it.formula.and_then(|formula| match self.terms[formula] {
            Term::Wrap(scalar, exact, congruent) => self.unwrapped(scalar, exact, congruent),
            _ => self.form(formula),
        });
        by_formula.or_else(|| {
            let all = self.summary(id).unwrap_or(self.any(it.scalar));
            self.opaque(id, all)
        })
    }

    pub fn sum_of_steps(&mut self, id: TermId, of: usize) -> Option<Linear> {
        let (step, turns) = (
            self.summary(id)?,
            self.form(self.terms.loops[of].iterations)?,
        );
        if let Some(step) = step.value() {
            return turns.times(step);
        }
        let all = step.corners(self.range(&turns)?, i128::checked_mul)?;
        let own = self.opaque(id, Interval::multiples(all.low, all.high, step.divisor()))?;
        self.relate(own.combine(1, &turns, -step.high));
        self.relate(turns.combine(step.low, &own, -1));
        Some(own)
    }

    /// Whether a loop has a count of turns, or a value that only rises or only falls.
    pub fn ends(&mut self, it: &Loop) -> bool {
        let moves = |prover: &mut Self, id| {
            let Term::Carried(carried) = prover.terms[id] else {
                return None;
            };
            let step = prover.difference(carried.next, id)?;
            prover
                .range(&step)
                .map(|step| step.low > 0 || step.high < 0)
        };
        self.summary(it.iterations).is_some()
            || self.mode == Mode::Exact
                && self.scoped(|prover| {
                    !prover.assume(it.repeats, true)
                        || it.carried.iter().any(|&id| moves(prover, id) == Some(true))
                })
    }
}
