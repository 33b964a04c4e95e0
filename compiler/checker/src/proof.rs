//! Which checks a kernel's lean variant leaves out, and whether a launch may run that variant.
//!
//! That is decided once, by a trial with made-up numbers. A check goes if the trial proves its
//! claims, or if they are about bounded values that do not come from data.

use crate::claims::{Check, Claim, Claims, Goal};
use crate::prove::{Judge, Mode};
use crate::terms::{Id, Term, Terms};
use clbind_model::checks::Known;
use clbind_model::{Span, counted};
use rustc_hash::{FxHashMap, FxHashSet};

/// To a trial, this is the length of all memory, and what is larger has no bounds.
const ROOMY: i128 = 1 << 56;

/// What a launch must prove.
#[derive(Default)]
pub struct Proof {
    terms: Terms,
    claims: Vec<Claim>,
    /// All numbers that the terms name.
    count: usize,
    /// Those that the claims rest on, each with its index among all.
    known: Vec<(usize, Known)>,
}

/// What becomes of the checks in the lean variant.
#[derive(Default)]
pub struct Plan {
    pub left_out: FxHashSet<Check>,
    /// Why each of the others stays.
    pub reasons: FxHashMap<Check, &'static str>,
}

/// The terms that some follow from, by the operands that `operands` visits.
fn closure(
    terms: &Terms,
    mut pending: Vec<Id>,
    operands: fn(&Terms, Id, &mut dyn FnMut(Id)),
) -> Vec<bool> {
    let mut is_found = vec![false; terms.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_found[id as usize], true) {
            operands(terms, id, &mut |operand| pending.push(operand));
        }
    }
    is_found
}

/// For each term, whether it follows from one of a kind.
fn rests_on(terms: &Terms, is_of_kind: fn(&Term) -> bool) -> Vec<bool> {
    let (mut users, ids) = (vec![Vec::new(); terms.len()], 0..terms.len() as Id);
    for id in ids.clone() {
        terms.for_each_operand(id, &mut |operand| users[operand as usize].push(id));
    }
    let (mut rests, mut pending) = (
        vec![false; terms.len()],
        Vec::from_iter(ids.filter(|&id| is_of_kind(&terms[id]))),
    );
    while let Some(id) = pending.pop() {
        rests[id as usize] = true;
        pending.append(&mut users[id as usize]);
    }
    rests
}

/// The operands through which an overflow would reach an address.
fn addends(terms: &Terms, id: Id, visit: &mut dyn FnMut(Id)) {
    use Term::*;
    match terms[id] {
        Add(..) | Subtract(..) | Multiply(..) | Bytes(..) | Min(..) | Max(..) | Same(_) => {
            terms.for_each_operand(id, visit)
        }
        Wrap(_, exact, _) => visit(exact),
        Choice(_, ref arms) => arms.iter().for_each(|arm| visit(arm.1)),
        Carried(it) => [it.first, it.next].into_iter().for_each(visit),
        _ => {}
    }
}

fn made_up(known: Known) -> i128 {
    match known {
        Known::Length(_) | Known::Side(..) => ROOMY,
        Known::GlobalOffset(_) => 0,
        // For a sampler, that is `CLK_ADDRESS_CLAMP_TO_EDGE`.
        Known::LeastLocalSize(_)
        | Known::MostLocalSize(_)
        | Known::Dimensions
        | Known::Flags(_) => 2,
        Known::Integer { .. } | Known::GlobalSize(_) => 64,
    }
}

/// Decides which checks are left out, and keeps the claims that then depend on the launch.
pub fn plan(Claims { terms, list, known }: Claims) -> (Plan, Proof) {
    let numbers = Vec::from_iter(known.iter().copied().map(made_up));
    let (mut exact, mut trial) = (
        Judge::new(&terms, &numbers, Mode::Exact),
        Judge::new(&terms, &numbers, Mode::Trial),
    );
    let from_data = rests_on(&terms, |term| matches!(term, Term::Data(_)));
    let from_launch = rests_on(&terms, |term| matches!(term, Term::Known(..)));
    let (mut plan, mut open) = (Plan::default(), Vec::new());
    let mut needed = vec![false; terms.len()];
    // Arithmetic comes second, since it matters only where it leads to a proved access.
    let (accesses, arithmetic): (Vec<_>, Vec<_>) =
        list.into_iter().partition(|claim| claim.check.has_site());
    for claims in [accesses, arithmetic] {
        let mut subjects = Vec::new();
        for claim in claims {
            let subject = claim.goal.subject(&terms);
            let is_data = from_data[subject as usize];
            let is_fixed = claim
                .goal
                .operands(&terms)
                .iter()
                .all(|&id| !from_launch[id as usize]);
            let is_settled = is_fixed && exact.always_meets(claim.goal);
            let is_bounded = |trial: &mut Judge<'_>| {
                trial
                    .range(&claim, subject)
                    .is_some_and(|it| it.magnitude() < ROOMY)
            };
            let is_provable = is_settled
                || match claim.check {
                    Check::Overflow(_) | Check::Bytes(_) => {
                        needed[subject as usize] && trial.holds(&claim)
                    }
                    Check::End(_) => trial.holds(&claim),
                    _ => {
                        trial.holds(&claim)
                            || !is_data && is_bounded(&mut trial) && trial.is_aligned(&claim)
                    }
                };
            if is_provable {
                plan.left_out.insert(claim.check);
                subjects.push((claim.check, subject));
                open.extend((!is_settled).then_some(claim));
            } else {
                let is_aligned = !is_bounded(&mut trial) || trial.is_aligned(&claim);
                plan.reasons.insert(
                    claim.check,
                    reason_to_stay(claim.check, claim.goal, is_data, is_aligned),
                );
            }
        }
        plan.left_out
            .retain(|check| !plan.reasons.contains_key(check));
        subjects.retain(|it| plan.left_out.contains(&it.0));
        needed = closure(
            &terms,
            subjects.into_iter().map(|it| it.1).collect(),
            addends,
        );
    }
    open.retain(|claim| plan.left_out.contains(&claim.check));
    // Claims under one guard come together, so that it is assumed once.
    open.sort_by_key(|claim| claim.guard);
    let mut seen = FxHashSet::default();
    open.retain(|claim| {
        claim.check.has_site() || seen.insert((claim.guard, claim.goal.operands(&terms)))
    });

    let roots = open
        .iter()
        .flat_map(|claim| claim.goal.operands(&terms).into_iter().chain([claim.guard]));
    let is_used = closure(&terms, roots.collect(), Terms::for_each_operand);
    let used = (0..terms.len() as Id).filter_map(|id| match terms[id] {
        Term::Known(index, _) if is_used[id as usize] => Some((index, known[index])),
        _ => None,
    });
    let (count, known) = (known.len(), used.collect());
    drop((exact, trial));
    (
        plan,
        Proof {
            terms,
            claims: open,
            count,
            known,
        },
    )
}

fn reason_to_stay(check: Check, goal: Goal, is_data: bool, is_aligned: bool) -> &'static str {
    match goal {
        _ if matches!(check, Check::Division(_)) => {
            "this divisor depends on what memory holds, and may be 0. Test it first, or pass it by value"
        }
        Goal::Never { .. } => {
            "it depends on a value that comes from data. Test that value first, or pass it as an argument"
        }
        _ if !is_aligned => {
            "it may not be aligned. Declare the memory with the type that is accessed"
        }
        _ if is_data => {
            "its index depends on what memory holds, or on a float. Bound it with a test, `clamp` or a mask, or pass sizes by value"
        }
        _ => {
            "its index changes in a loop that gives it no bound. Test the index, or count the turns"
        }
    }
}

impl Proof {
    /// The numbers that a verdict rests on.
    pub fn known(&self) -> impl Iterator<Item = Known> {
        self.known.iter().map(|it| it.1)
    }

    /// The places that [`Self::failures`] may name.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.claims.iter().map(|claim| claim.span)
    }

    fn judge<T>(&self, numbers: &[i128], work: impl FnOnce(Judge<'_>) -> T) -> T {
        let mut all = vec![0; self.count];
        self.known
            .iter()
            .zip(numbers)
            .for_each(|(it, &number)| all[it.0] = number);
        work(Judge::new(&self.terms, &all, Mode::Exact))
    }

    /// Whether the lean variant is safe for a launch whose [`Self::known`] are these numbers.
    pub fn holds(&self, numbers: &[i128]) -> bool {
        self.judge(numbers, |mut judge| {
            self.claims.iter().all(|claim| judge.holds(claim))
        })
    }

    /// For each claim that fails, its index among the [`Self::spans`], and the reason.
    pub fn failures(&self, numbers: &[i128]) -> Vec<(usize, String)> {
        self.judge(numbers, |mut judge| {
            let failure = |(index, claim)| {
                (!judge.holds(claim)).then(|| (index, reason_to_fail(&mut judge, claim)))
            };
            self.claims.iter().enumerate().filter_map(failure).collect()
        })
    }
}

fn reason_to_fail(judge: &mut Judge<'_>, claim: &Claim) -> String {
    let (name, size) = (&claim.object.0, i128::from(claim.object.1));
    let is_aligned = judge.is_aligned(claim);
    let mut ends = |id| {
        judge
            .range(claim, id)
            .map_or((i64::MIN.into(), i64::MAX.into()), |it| (it.low, it.high))
    };
    match (claim.check, claim.goal) {
        (_, Goal::Inside { offset, most, .. }) => match (ends(offset), ends(most).0) {
            ((low @ ..0, _), _) => format!(
                "`{name}` may be indexed with {}. Test that the index is not negative",
                low.div_euclid(size)
            ),
            ((_, high), most) if high <= most && !is_aligned => format!(
                "it may not be aligned in `{name}`. Make the offset a multiple of the type's size"
            ),
            ((_, high), most) => format!(
                "`{name}` may be indexed with {}, which is {} too far. Test the index, pass more memory, or launch fewer work-items",
                high / size,
                counted((high - most + size - 1) / size, "element")
            ),
        },
        (Check::Access(_) | Check::Lane(_), Goal::Within { value, most, .. }) => {
            let ((low, high), most) = (ends(value), ends(most).0);
            format!(
                "an index or a coordinate may be from {low} to {high}, but the last is {most}. Test it first"
            )
        }
        (Check::Division(_), _) => {
            "the divisor may be 0, or the quotient overflow. Test the divisor first".into()
        }
        (Check::Access(_), _) => {
            format!("the sampler does not keep a read inside `{name}`. Use one that clamps")
        }
        (Check::End(_), _) => "this loop may not end. See that its counter cannot wrap".into(),
        _ => "this may overflow. Compute it in a wider type".into(),
    }
}
