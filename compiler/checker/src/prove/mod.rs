//! The prover: whether a launch's numbers make a kernel's claims hold.
//!
//! A term is evaluated to a linear form over terms that are known by their intervals, under the
//! conditions that lead to its claim.

mod assume;
mod evaluate;
mod facts;
mod interval;
mod iterations;
mod linear;
mod plan;
mod proof;

pub use plan::{Reasons, plan};
pub use proof::Proof;

use crate::symbolic::{Claim, Goal};
use crate::symbolic::{Term, TermId, Terms, ZERO};
use facts::{Mode, Moment, Prover};
use interval::Interval;

/// The work for each claim, and for all of them. Past that, claims fail.
const FUEL_EACH: usize = 1_000;
const FUEL: usize = 100_000;

/// A loop with no more turns is tried a turn at a time.
const MAX_CASES: i128 = 64;

/// Judges claims one after another, and keeps the conditions that they share.
pub struct Judge<'a> {
    prover: Prover<'a>,
    /// The guards that are assumed, each with the moment before it, and whether it can hold.
    guards: Vec<(TermId, Moment, bool)>,
}

impl<'a> Judge<'a> {
    pub fn new(terms: &'a Terms, known: &'a [i128], mode: Mode) -> Self {
        Self {
            prover: Prover::new(terms, known, mode, FUEL),
            guards: Vec::new(),
        }
    }

    /// Assumes a guard in place of the last, and says whether it can hold.
    fn enter(&mut self, guard: TermId) -> bool {
        // A guard is its parent and one more condition.
        let parent = |&guard: &TermId| match self.prover.terms[guard] {
            Term::And(parent, _) => Some(parent),
            _ => None,
        };
        let (mut missing, mut kept) = (Vec::new(), 0);
        for guard in std::iter::successors(Some(guard), parent) {
            // Parents are older, so the assumed guards are in order.
            match self.guards.binary_search_by_key(&guard, |it| it.0) {
                Ok(index) => {
                    kept = index + 1;
                    break;
                }
                Err(_) => missing.push(guard),
            }
        }
        if let Some(&(_, moment, _)) = self.guards.get(kept) {
            self.prover.return_to(moment);
            self.guards.truncate(kept);
        }
        let mut can_hold = self.guards.last().is_none_or(|it| it.2);
        for guard in missing.into_iter().rev() {
            let moment = self.prover.mark();
            can_hold = can_hold && self.prover.reaches(guard);
            self.guards.push((guard, moment, can_hold));
        }
        can_hold
    }

    pub fn holds(&mut self, claim: &Claim) -> bool {
        self.prover.fuel += FUEL_EACH;
        !self.enter(claim.guard) || self.prover.meets(claim.goal) || self.holds_in_each_turn(claim)
    }

    /// For values that are linear in each turn of a short loop, but not in the count of turns.
    fn holds_in_each_turn(&mut self, claim: &Claim) -> bool {
        let (loops, prover) = (&self.prover.terms.loops, &mut self.prover);
        let mut around = std::iter::successors(claim.innermost_loop, |&it| loops[it].outer);
        prover.mode == Mode::Exact
            && around.any(|it| {
                let turns = loops[it].iterations;
                let holds = |prover: &mut Prover<'_>, turn| {
                    prover.afresh(|prover| {
                        prover.suppose(turns, Interval::point(turn));
                        !prover.assume(claim.guard, true) || prover.meets(claim.goal)
                    })
                };
                let all = prover.summary(turns).filter(|all| all.high <= MAX_CASES);
                all.is_some_and(|all| (0..=all.high).all(|turn| holds(prover, turn)))
            })
    }

    /// Whether a goal is met wherever its claim is.
    pub fn always_meets(&mut self, goal: Goal) -> bool {
        self.prover.fuel += FUEL_EACH;
        self.prover.afresh(|prover| prover.meets(goal))
    }

    /// A term's interval where a claim is made.
    pub fn range(&mut self, claim: &Claim, id: TermId) -> Option<Interval> {
        self.enter(claim.guard);
        self.prover.range_of(id)
    }

    /// Whether an access is aligned, if that is what is claimed.
    pub fn is_aligned(&mut self, claim: &Claim) -> bool {
        self.enter(claim.guard);
        self.prover.is_aligned(claim.goal) == Some(true)
    }
}

impl Prover<'_> {
    fn meets(&mut self, goal: Goal) -> bool {
        match goal {
            Goal::Within { value, least, most } => {
                self.is_at_most(least, value) && self.is_at_most(value, most)
            }
            Goal::Inside { offset, most, .. } => {
                self.is_at_most(ZERO, offset)
                    && self.is_at_most(offset, most)
                    && self.is_aligned(goal) == Some(true)
            }
            Goal::Never { condition, .. } => !self.scoped(|it| it.assume(condition, true)),
            Goal::Ends(it) => self.ends(&self.terms.loops[it]),
        }
    }

    fn is_at_most(&mut self, a: TermId, b: TermId) -> bool {
        let most = match a {
            ZERO => self.form(b).and_then(|b| self.most(&b, -1, 0)),
            _ => self
                .difference(a, b)
                .and_then(|excess| self.most(&excess, 1, 0)),
        };
        most.is_some_and(|most| most <= 0)
    }

    fn is_aligned(&mut self, goal: Goal) -> Option<bool> {
        let Goal::Inside {
            offset,
            base,
            align: align @ 2..,
            ..
        } = goal
        else {
            return Some(true);
        };
        let mut is_multiple = |id| {
            let form = self.form(id)?;
            let divides = |n: i128| n & i128::from(align - 1) == 0;
            let plainly = divides(form.constant) && form.parts().all(|part| divides(part.1));
            Some(plainly || divides(self.plain_range(&form)?.divisor().into()))
        };
        Some(is_multiple(offset)? && is_multiple(base)?)
    }
}
