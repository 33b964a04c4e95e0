//! What follows from a condition. Each function here says whether that can hold at all.

use super::facts::{HUGE, Mode, Prover};
use super::interval::{Interval, floor};
use super::linear::Linear;
use crate::symbolic::{ONE, Term, TermId, ZERO};

/// How many alternatives may be tried inside each other.
pub const MAX_ALTERNATIVES: usize = 2;

impl Prover<'_> {
    pub fn assume(&mut self, id: TermId, holds: bool) -> bool {
        let outcome = Interval::point(holds.into());
        if id == ZERO || id == ONE {
            return holds == (id == ONE);
        } else if let Some(known) = self.interval(id).filter(|it| it.value().is_some()) {
            return known == outcome;
        }
        let can_hold = self.deeper(|it| it.follow(id, holds));
        self.set_interval(id, outcome);
        can_hold.unwrap_or(true)
    }

    /// Whether what is computed under a guard counts, once that is assumed.
    pub fn reaches(&mut self, guard: TermId) -> bool {
        self.assume(guard, true) || self.mode == Mode::Trial && guard != ZERO
    }

    fn follow(&mut self, id: TermId, holds: bool) -> bool {
        match (&self.terms[id], holds) {
            (&Term::Same(a), _) => self.assume(a, holds),
            (&Term::Not(a), _) => self.assume(a, !holds),
            (&Term::And(a, b), true) | (&Term::Or(a, b), false) => {
                let first = self.assume(a, holds);
                // A trial goes on past a guard that fails, so it needs both facts.
                let second = (first || self.mode == Mode::Trial) && self.assume(b, holds);
                first && second
            }
            (&Term::And(a, b) | &Term::Or(a, b), _) => {
                self.one_of(&[a, b], |it, &id| it.assume(id, holds))
            }
            (&Term::Less(a, b), true) => {
                self.difference(a, b).is_none_or(|it| self.at_most(it, -1))
            }
            (&Term::Less(a, b), false) => {
                self.difference(b, a).is_none_or(|it| self.at_most(it, 0))
            }
            (&Term::Equal(a, b), _) => match &self.terms[a] {
                // A flag tells which path has set it.
                Term::Choice(_, arms)
                    if b == ZERO && arms.iter().all(|arm| self.terms.is_condition(arm.1)) =>
                {
                    self.one_of(arms, |it, &(when, flag)| {
                        it.assume(when, true) && it.assume(flag, !holds)
                    })
                }
                _ => self
                    .difference(a, b)
                    .is_none_or(|it| self.is_zero(it, holds)),
            },
            _ => true,
        }
    }

    /// If only one alternative can hold, that one does.
    fn one_of<T>(&mut self, alternatives: &[T], assume: impl Fn(&mut Self, &T) -> bool) -> bool {
        if self.alternatives >= MAX_ALTERNATIVES + 2 {
            return true;
        }
        self.alternatives += 1;
        let mut possible = alternatives
            .iter()
            .filter(|&one| self.scoped(|it| assume(it, one)));
        let found = [possible.next(), possible.next()];
        self.alternatives -= 1;
        match found {
            [Some(only), None] => assume(self, only),
            [first, _] => first.is_some(),
        }
    }

    pub fn difference(&mut self, a: TermId, b: TermId) -> Option<Linear> {
        self.form(a)?.minus(&self.form(b)?)
    }

    fn is_zero(&mut self, form: Linear, holds: bool) -> bool {
        let Some(negative) = form.times(-1) else {
            return true;
        };
        if holds {
            return self.at_most(form, 0) & self.at_most(negative, 0);
        }
        let range = self.range(&form);
        // A count of turns is guessed to stop at the value that it must not have.
        let is_open = |id| {
            matches!(self.terms[id], Term::Iterations(_))
                && self.interval(id).is_some_and(|it| it.high == HUGE)
        };
        let counted = form
            .parts()
            .find(|part| self.mode != Mode::Exact && is_open(part.0));
        match (range.map(|it| (it.low, it.high)), counted) {
            (_, Some((_, 1..))) | (Some((_, 0)), _) => self.at_most(form, -1),
            (_, Some(_)) | (Some((0, _)), _) => self.at_most(negative, -1),
            _ => true,
        }
    }

    fn at_most(&mut self, form: Linear, most: i128) -> bool {
        let Some(form) = form.plus(-most).map(Linear::reduced) else {
            return true;
        };
        if self.plain_most(&form, 1).is_some_and(|most| most <= 0) {
            return true;
        }
        let mut can_hold = self.most(&form, -1, -1).is_none_or(|slack| slack >= 0);
        // Each term can grow by only as much as the others leave when they are least.
        for (id, factor) in form.parts() {
            let Some(old) = self.interval(id) else {
                continue;
            };
            let others = form.combine(1, &Linear::term(id), -factor);
            let Some(room) = others.and_then(|others| self.plain_most(&others, -1)) else {
                continue;
            };
            let bound = floor(room, factor.abs());
            let (low, high) = if factor > 0 {
                (old.low, bound)
            } else {
                (-bound, old.high)
            };
            let new = old.clip(low, high);
            can_hold &= new.is_some();
            let new = new.unwrap_or(Interval::point(if factor > 0 { old.low } else { old.high }));
            if new != old {
                self.suppose(id, new);
                can_hold &= self
                    .deeper(|it| it.unwrap(id, new))
                    .flatten()
                    .unwrap_or(true);
            }
        }
        self.relate(Some(form));
        can_hold
    }

    /// The bounds of a wrapped value are those of the exact one, if it can have wrapped in only one way.
    fn unwrap(&mut self, id: TermId, bounds: Interval) -> Option<bool> {
        let Term::Wrap(scalar, exact, _) = self.terms[id] else {
            return None;
        };
        let (form, period) = (self.form(exact)?, 1 << (8 * scalar.size()));
        let all = self.range(&form)?;
        let (first, last) = (
            -floor(bounds.high - all.low, period),
            floor(all.high - bounds.low, period),
        );
        let (shift, negative) = (first * period, form.times(-1)?);
        (first == last).then(|| {
            self.at_most(form, bounds.high + shift) & self.at_most(negative, -bounds.low - shift)
        })
    }
}
