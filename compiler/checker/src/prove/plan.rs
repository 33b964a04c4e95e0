//! Decides which precautions the lean variant of a kernel leaves out. A precaution is a check, a protection against
//! overflow, or a safeguard of a loop. Its claims are the properties that make it needless.
//!
//! That is decided before any launch is known, by a trial with made-up numbers. A check goes if the trial proves its
//! claims, or if they are about bounded values that do not come from data. A wrong guess costs only speed, since the
//! claims of all that is left out make up the [`Proof`] that each launch must pass.

use super::facts::Mode;
use super::{Judge, Proof};
use crate::ir::Group;
use crate::symbolic::{Claim, Claims, Goal, Precaution, Term, TermId, Terms, Topic};
use clbind_model::checks::Known;
use rustc_hash::{FxHashMap, FxHashSet};

/// The length that all memory is given in the made-up launch that predicts which checks can be proved. A value that can
/// be as large counts as unbounded.
const ASSUMED_BUFFER_BYTES: i128 = 1 << 56;

/// For each check or other safeguard that even the program with the fewest checks keeps, the reason, with advice for
/// the user.
pub type Reasons = FxHashMap<Precaution, &'static str>;

pub struct Plan {
    /// The checks and other safeguards that are left out of the program, and that `proof` replaces.
    pub spared: FxHashSet<Precaution>,
    pub reasons: Reasons,
    pub proof: Proof,
}

/// The reason for a safeguard of a class that a program is asked to keep.
const PUT_BACK: &str =
    "a launch's numbers have not proved this, or another access to the same memory";

/// `kept` has a bit for each [class](Claim::class) of safeguards that must stay.
pub fn plan(claims: Claims, kept: u64) -> Plan {
    let Claims {
        terms,
        list,
        known,
        mut local,
        sharing,
    } = claims;
    let numbers = Vec::from_iter(known.iter().copied().map(made_up_number));
    let mut planner = Planner {
        terms: &terms,
        exact: Judge::new(&terms, &numbers, Mode::Exact),
        trial: Judge::new(&terms, &numbers, Mode::Trial),
        from_data: depending_on(&terms, &|id| matches!(terms[id], Term::Data(_))),
        from_varying_data: depending_on(&terms, &|id| {
            matches!(terms[id], Term::Data(_) | Term::Element(..))
                && !terms.is_marked_as_uniform(id, Group::SubGroup)
        }),
        from_launch: depending_on(&terms, &|id| matches!(terms[id], Term::Known(..))),
        kept,
        in_spared_check: vec![false; terms.len()],
        reasons: Reasons::default(),
        accepted: Vec::new(),
    };
    // Checks are decided first, since an overflow is worth ruling out only if its value reaches a check that is left
    // out.
    let is_check = |claim: &Claim| matches!(claim.precaution, Precaution::Check(_));
    let (checks, others): (Vec<_>, Vec<_>) = list.into_iter().partition(is_check);
    planner.decide(checks);
    let subjects = planner
        .accepted
        .iter()
        .map(|it| it.claim.goal.subject(&terms));
    planner.in_spared_check = reached_from(&terms, subjects.collect(), for_each_addend);
    planner.decide(others);

    let Planner {
        reasons, accepted, ..
    } = planner;
    let spared = FxHashSet::from_iter(accepted.iter().map(|it| it.claim.precaution));
    for store in &mut local.stores {
        let mut loops = store.loops_left_after_fault.iter();
        if loops.any(|&label| !spared.contains(&Precaution::Bound(label))) {
            store.access.objects.clear();
        }
    }
    let open = accepted.into_iter().filter(|it| !it.holds_for_any_launch);
    let open = open.map(|it| it.claim).collect();
    Plan {
        spared,
        reasons,
        proof: Proof::new(Claims {
            terms,
            list: open,
            known,
            local,
            sharing,
        }),
    }
}

struct Planner<'a> {
    terms: &'a Terms,
    exact: Judge<'a>,
    trial: Judge<'a>,
    /// For each term, whether it depends on a value that is not followed, such as one from memory.
    from_data: Vec<bool>,
    /// For each term, whether it depends on such a value that may differ between work-items.
    from_varying_data: Vec<bool>,
    /// The classes of safeguards that must stay, unless they are needless for any launch.
    kept: u64,
    /// For each term, whether it depends on one of the launch's integer arguments, lengths or grid sizes.
    from_launch: Vec<bool>,
    /// For each term, whether an overflow in it would reach the value that is tested by a check which is left out.
    in_spared_check: Vec<bool>,
    reasons: Reasons,
    /// The properties that must hold in place of the checks and other safeguards that are left out.
    accepted: Vec<Accepted>,
}

struct Accepted {
    claim: Claim,
    holds_for_any_launch: bool,
}

impl Planner<'_> {
    /// Decides which checks and other safeguards to leave out. One is left out if a launch is likely to prove all of
    /// its claims, the properties that make it needless. Those go into `accepted`. Otherwise it gets an entry in
    /// `reasons`.
    fn decide(&mut self, claims: Vec<Claim>) {
        for claim in claims {
            let operands = claim.goal.operands(self.terms);
            let holds_for_any_launch = operands.iter().all(|id| !self.from_launch[id.index()])
                && self.exact.always_meets(claim.goal);
            let is_likely = holds_for_any_launch || self.is_likely_to_hold(&claim);
            if is_likely && !holds_for_any_launch && claim.class() & self.kept != 0 {
                self.reasons.entry(claim.precaution).or_insert(PUT_BACK);
            } else if is_likely {
                self.accepted.push(Accepted {
                    claim,
                    holds_for_any_launch,
                });
            } else {
                let reason = self.reason_to_stay(&claim);
                self.reasons.insert(claim.precaution, reason);
            }
        }
        self.accepted
            .retain(|it| !self.reasons.contains_key(&it.claim.precaution));
    }

    fn is_likely_to_hold(&mut self, claim: &Claim) -> bool {
        let subject = claim.goal.subject(self.terms).index();
        match claim.precaution {
            Precaution::Wrapping(_) => self.in_spared_check[subject] && self.trial.holds(claim),
            Precaution::Bound(_) | Precaution::Alignment(_) => self.trial.holds(claim),
            Precaution::Vote => !self.from_varying_data[subject] || self.trial.holds(claim),
            Precaution::Check(_) => {
                let is_about_range = !matches!(claim.goal, Goal::Aligned { .. });
                self.trial.holds(claim)
                    || is_about_range && !self.from_data[subject] && self.is_bounded(claim)
            }
        }
    }

    fn is_bounded(&mut self, claim: &Claim) -> bool {
        let range = self.trial.range(claim, claim.goal.subject(self.terms));
        range.is_some_and(|range| range.magnitude() < ASSUMED_BUFFER_BYTES)
    }

    fn reason_to_stay(&mut self, claim: &Claim) -> &'static str {
        match claim.topic {
            Topic::Division => {
                "this divisor depends on what memory holds, and may be 0. Test it first, or pass it by value"
            }
            Topic::Sampler => "the sampler may not keep this read inside. Use one that clamps",
            Topic::Overflow => "this may overflow. Compute it in a wider type",
            Topic::LoopEnd => "this loop may not end. See that its counter cannot wrap",
            Topic::Alignment => {
                "it may not be aligned. Declare the memory with the type that is accessed"
            }
            Topic::Barrier => {
                "whether work-items reach this together depends on what memory holds, so they vote on it"
            }
            Topic::Memory | Topic::Index
                if self.from_data[claim.goal.subject(self.terms).index()] =>
            {
                "its index depends on what memory holds, or on a float. Bound it with a test, `clamp` or a mask, or pass sizes by value"
            }
            Topic::Memory | Topic::Index => {
                "its index changes in a loop that gives it no bound. Test the index, or count the iterations"
            }
        }
    }
}

/// The value of an argument, a length or a grid size in the made-up launch that predicts which checks can be proved.
fn made_up_number(known: Known) -> i128 {
    match known {
        Known::Length(_) | Known::Side(..) => ASSUMED_BUFFER_BYTES,
        Known::GlobalOffset(_) => 0,
        Known::Flags(_) => crate::ir::sampler::CLAMP_TO_EDGE.into(),
        Known::LeastLocalSize(_) | Known::MostLocalSize(_) | Known::Dimensions => 2,
        Known::Integer { .. } | Known::GlobalSize(_) => 64,
    }
}

/// For each term, whether it is one of `pending` or is reached from one through the operands that `operands` visits.
pub(super) fn reached_from(
    terms: &Terms,
    mut pending: Vec<TermId>,
    operands: fn(&Terms, TermId, &mut dyn FnMut(TermId)),
) -> Vec<bool> {
    let mut is_reached = vec![false; terms.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id.index()], true) {
            operands(terms, id, &mut |operand| pending.push(operand));
        }
    }
    is_reached
}

/// For each term, whether `is_of_kind` holds for it or for any term that it depends on.
fn depending_on(terms: &Terms, is_of_kind: &dyn Fn(TermId) -> bool) -> Vec<bool> {
    let mut users = vec![Vec::new(); terms.len()];
    for id in terms.ids() {
        terms.for_each_operand(id, &mut |operand| users[operand.index()].push(id));
    }
    let mut depends = vec![false; terms.len()];
    let mut pending = Vec::from_iter(terms.ids().filter(|&id| is_of_kind(id)));
    while let Some(id) = pending.pop() {
        depends[id.index()] = true;
        pending.append(&mut users[id.index()]);
    }
    depends
}

/// Visits those operands of a term whose overflow would carry over into an address that is computed from the term.
fn for_each_addend(terms: &Terms, id: TermId, visit: &mut dyn FnMut(TermId)) {
    use Term::*;
    match terms[id] {
        Add(..) | Subtract(..) | Multiply(..) | Scaled(..) | Min(..) | Max(..) | Same(_) => {
            terms.for_each_operand(id, visit);
        }
        Wrap(_, exact, _) => visit(exact),
        Choice(_, ref arms) => arms.iter().for_each(|&(_, value)| visit(value)),
        Carried(carried) => [carried.first, carried.next].into_iter().for_each(visit),
        _ => {}
    }
}
