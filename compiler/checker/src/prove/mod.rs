//! The prover, which decides whether a kernel's claims hold for one launch's arguments and sizes. A claim says that a
//! goal, such as an index being in bounds, is met wherever a path condition, its guard, holds.
//!
//! The prover assumes a claim's guard, evaluates the terms of its goal to linear forms, and bounds those forms. The
//! variables of a form are the terms that are not linear in others. Each has an interval, and linear inequalities
//! relate them to each other.

mod assume;
mod evaluate;
mod facts;
mod interval;
mod iterations;
mod linear;
mod local_memory;
mod plan;
mod proof;
mod races;
mod uniform;

pub use interval::gcd;
pub use plan::{Reasons, plan};
pub use proof::Proof;
pub use races::{Overlap, PossibleRace};

use crate::symbolic::{Claim, Goal, Term, TermId, Terms, ZERO};
use facts::{Checkpoint, Mode, Prover};
use interval::Interval;

/// The steps of work that the prover may take for each claim, or property to prove, besides those that are left over.
const FUEL_PER_CLAIM: usize = 1_000;

/// The steps of work that the prover starts with, for all the properties that it must prove. A proof that needs more
/// steps than are left fails.
const SHARED_FUEL: usize = 100_000;

/// The most iterations that a loop may have for the prover to try a proof in each of them separately.
const MAX_UNROLLED_ITERATIONS: i128 = 64;

/// Decides claims one after another. A claim says that a goal is met wherever a path condition, its guard, holds. The
/// conditions that consecutive guards share are assumed only once.
pub struct Judge<'a> {
    prover: Prover<'a>,
    /// The guards that are assumed at present. Each is the one before it with one more condition.
    guards: Vec<AssumedGuard>,
}

/// A guard, or path condition, that the prover assumes at present.
struct AssumedGuard {
    guard: TermId,
    /// The facts as they were before the guard was assumed.
    before: Checkpoint,
    /// False if the guard is known never to hold.
    can_hold: bool,
}

impl<'a> Judge<'a> {
    /// Makes a judge for a launch whose integer arguments, lengths and grid sizes are `known`.
    pub fn new(terms: &'a Terms, known: &'a [i128], mode: Mode) -> Self {
        Self {
            prover: Prover::new(terms, known, mode, SHARED_FUEL),
            guards: Vec::new(),
        }
    }

    /// Assumes the path condition `guard` in place of the previous one, and returns whether it can hold.
    fn switch_to_guard(&mut self, guard: TermId) -> bool {
        // A guard is the conjunction of its parent, which is the guard around it, and one more condition.
        let parent = |&guard: &TermId| match self.prover.terms[guard] {
            Term::And(parent, _) => Some(parent),
            _ => None,
        };
        let mut missing = Vec::new();
        let mut kept = 0;
        for guard in std::iter::successors(Some(guard), parent) {
            // A parent has a lower id than its child, so the assumed guards are sorted.
            match self.guards.binary_search_by_key(&guard, |it| it.guard) {
                Ok(index) => {
                    kept = index + 1;
                    break;
                }
                Err(_) => missing.push(guard),
            }
        }
        if let Some(first_withdrawn) = self.guards.get(kept) {
            self.prover.backtrack(first_withdrawn.before);
            self.guards.truncate(kept);
        }
        let mut can_hold = self.guards.last().is_none_or(|it| it.can_hold);
        for guard in missing.into_iter().rev() {
            let before = self.prover.checkpoint();
            can_hold = can_hold && self.prover.assume_guard(guard);
            self.guards.push(AssumedGuard {
                guard,
                before,
                can_hold,
            });
        }
        can_hold
    }

    /// Whether the claim's goal is proved to be met wherever its guard holds.
    pub fn holds(&mut self, claim: &Claim) -> bool {
        self.prover.fuel += FUEL_PER_CLAIM;
        !self.switch_to_guard(claim.guard)
            || self.prover.meets(claim.goal)
            || self.holds_in_each_iteration(claim)
    }

    /// Whether a claim is proved separately for each iteration of a short loop around it. This proves claims about
    /// values that are linear within each iteration, but are not linear in the count of iterations.
    fn holds_in_each_iteration(&mut self, claim: &Claim) -> bool {
        let loops = &self.prover.terms.loops;
        let prover = &mut self.prover;
        let mut around = std::iter::successors(claim.innermost_loop, |&it| loops[it].outer);
        prover.mode == Mode::Exact
            && around.any(|position| {
                let iterations = loops[position].iterations;
                let holds = |prover: &mut Prover<'_>, iteration| {
                    prover.without_assumptions(|prover| {
                        prover.assume_interval(iterations, Interval::point(iteration));
                        !prover.assume(claim.guard, true) || prover.meets(claim.goal)
                    })
                };
                let range = prover
                    .summary(iterations)
                    .filter(|it| it.high <= MAX_UNROLLED_ITERATIONS);
                range
                    .is_some_and(|range| (0..=range.high).all(|iteration| holds(prover, iteration)))
            })
    }

    /// Whether a goal is proved to be met everywhere, without assuming any path condition.
    pub fn always_meets(&mut self, goal: Goal) -> bool {
        self.prover.fuel += FUEL_PER_CLAIM;
        self.prover.without_assumptions(|prover| prover.meets(goal))
    }

    /// Returns the interval of the term `id` under a claim's guard.
    pub fn range(&mut self, claim: &Claim, id: TermId) -> Option<Interval> {
        self.switch_to_guard(claim.guard);
        self.prover.range_of(id)
    }
}

impl Prover<'_> {
    /// Whether the present facts prove that a goal is met.
    fn meets(&mut self, goal: Goal) -> bool {
        match goal {
            Goal::Within { value, least, most } => {
                self.is_at_most(least, value) && self.is_at_most(value, most)
            }
            Goal::Inside { offset, most } => {
                self.is_at_most(ZERO, offset) && self.is_at_most(offset, most)
            }
            Goal::Aligned {
                offset,
                base,
                align,
            } => [offset, base]
                .into_iter()
                .all(|id| self.is_multiple(id, align) == Some(true)),
            Goal::Uniform { value, group } => self.is_uniform(value, group),
            Goal::Never { condition, .. } => !self.scoped(|it| it.assume(condition, true)),
            Goal::Ends(position) => self.ends(&self.terms.loops[position]),
        }
    }

    /// Whether the present facts prove that `a <= b`.
    fn is_at_most(&mut self, a: TermId, b: TermId) -> bool {
        let most_excess = match a {
            ZERO => self.form(b).and_then(|b| self.upper_bound(&b, -1, 0)),
            _ => self
                .difference(a, b)
                .and_then(|excess| self.upper_bound(&excess, 1, 0)),
        };
        most_excess.is_some_and(|excess| excess <= 0)
    }

    /// Whether the present facts prove that a term is a multiple of `align`, which is a power of two. Returns `None` if
    /// the term cannot be evaluated.
    fn is_multiple(&mut self, id: TermId, align: u64) -> Option<bool> {
        let form = self.form(id)?;
        let is_aligned = |n: i128| n & i128::from(align - 1) == 0;
        let by_factors =
            is_aligned(form.constant) && form.variables().all(|(_, factor)| is_aligned(factor));
        Some(by_factors || is_aligned(self.range_by_intervals(&form)?.divisor().into()))
    }
}
