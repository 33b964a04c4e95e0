//! What a launch must prove to run the lean variant of a kernel, which leaves checks out, and why a proof has failed.

use super::Judge;
use super::facts::Mode;
use super::interval::Interval;
use super::local_memory::written_before_read;
use super::plan::reached_from;
use super::races::{Overlap, PossibleRace, possible_races};
use crate::symbolic::{
    Claim, Claims, Goal, LocalAccesses, Precaution, Sharing, Term, TermId, Terms, Topic,
};
use clbind_model::checks::Known;
use clbind_model::{Span, counted};
use rustc_hash::FxHashSet;

/// The properties that a launch must prove from its arguments and sizes, in place of the checks that were left out of a
/// kernel.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct Proof {
    terms: Terms,
    claims: Vec<Claim>,
    local: LocalAccesses,
    sharing: Sharing,
    /// The launch's arguments, lengths and grid sizes that the terms name.
    all_known: Vec<Known>,
    /// The positions among those of the ones that the claims depend on.
    needed: Vec<usize>,
    /// The positions among those of the ones that decide whether there may be a race.
    needed_for_races: Vec<usize>,
}

impl Proof {
    pub(super) fn new(claims: Claims) -> Self {
        let Claims {
            terms,
            list: mut claims,
            known,
            local,
            sharing,
        } = claims;
        // Sorting brings claims with the same path condition together, so that the prover assumes it only once.
        claims.sort_by_key(|claim| claim.guard);
        // Duplicate claims are dropped, except those of checks, since a failure is reported at each check's own place
        // in the source.
        let mut seen = FxHashSet::default();
        claims.retain(|claim| {
            matches!(claim.precaution, Precaution::Check(_))
                || seen.insert((claim.guard, claim.goal))
        });

        let operands = claims.iter().flat_map(|claim| claim.goal.operands(&terms));
        let roots = operands.chain(claims.iter().map(|claim| claim.guard));
        let roots = roots.chain(local.operands(&terms));
        Self {
            needed: known_in(&terms, roots.collect()),
            needed_for_races: known_in(&terms, sharing.operands(&terms)),
            all_known: known,
            terms,
            claims,
            local,
            sharing,
        }
    }

    /// Makes the proof of a program that leaves out no check, and so only asks where there may be races.
    pub(crate) fn of_races_alone(claims: Claims) -> Self {
        Self::new(Claims {
            list: Vec::new(),
            local: LocalAccesses::default(),
            ..claims
        })
    }

    /// The arguments, lengths and grid sizes that decide whether the proof holds, in the order in which
    /// `unproved_classes` takes their values.
    pub fn known(&self) -> impl Iterator<Item = Known> {
        self.needed.iter().map(|&it| self.all_known[it])
    }

    /// The arguments, lengths and grid sizes whose values [`Self::possible_races`] takes, in its order.
    pub fn known_for_races(&self) -> impl Iterator<Item = Known> {
        self.needed_for_races.iter().map(|&it| self.all_known[it])
    }

    /// The places that [`Self::failures`] may name.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        self.claims.iter().map(|claim| claim.span)
    }

    /// The places that a [`PossibleRace`] may name.
    pub fn race_spans(&self) -> impl Iterator<Item = Span> {
        self.sharing.accesses.iter().flatten().map(|it| it.span)
    }

    /// Returns the values that the terms count as known, given the `numbers` of those at these `positions`.
    fn values_of_known(&self, positions: &[usize], numbers: &[i128]) -> Vec<i128> {
        let mut all = vec![0; self.all_known.len()];
        for (&position, &number) in positions.iter().zip(numbers) {
            all[position] = number;
        }
        all
    }

    /// Runs `work` with a prover for one launch. `numbers` has the launch's value for each item of [`Self::known`].
    fn with_judge<T>(&self, numbers: &[i128], work: impl FnOnce(Judge<'_>) -> T) -> T {
        let known = self.values_of_known(&self.needed, numbers);
        work(Judge::new(&self.terms, &known, Mode::Exact))
    }

    /// The objects for which a launch cannot rule out a data race. `numbers` has the launch's value for each item of
    /// [`Self::known_for_races`]. The answer holds whether or not the launch proves the claims.
    pub fn possible_races(&self, numbers: &[i128], overlaps: &[Overlap]) -> Vec<PossibleRace> {
        let known = self.values_of_known(&self.needed_for_races, numbers);
        possible_races(&self.terms, &known, &self.sharing, overlaps)
    }

    /// Whether [`Self::uncleared`] can be other than 0.
    pub(crate) fn knows_local_accesses(&self) -> bool {
        (1..u32::BITS as usize).contains(&self.local.cleared.len())
    }

    /// The value for [`ExtraParameter::Uncleared`](clbind_model::checks::ExtraParameter::Uncleared), in a launch for which
    /// the proof holds. `numbers` has the launch's value for each item of [`Self::known`].
    pub fn uncleared(&self, numbers: &[i128]) -> u32 {
        let known = self.values_of_known(&self.needed, numbers);
        written_before_read(&self.terms, &known, &self.local)
    }

    /// The classes of the safeguards that were left out, but that a launch needs. It is 0 if the launch is safe without
    /// any. `numbers` has the launch's value for each item of [`Self::known`].
    pub fn unproved_classes(&self, numbers: &[i128]) -> u64 {
        self.with_judge(numbers, |mut judge| {
            let mut classes = 0;
            for claim in &self.claims {
                if classes & claim.class() == 0 && !judge.holds(claim) {
                    classes |= claim.class();
                }
            }
            classes
        })
    }

    /// For each property that cannot be proved from `numbers`, its position among the [`Self::spans`], and the reason.
    pub fn failures(&self, numbers: &[i128]) -> Vec<(usize, String)> {
        self.with_judge(numbers, |mut judge| {
            let failure = |(position, claim)| {
                (!judge.holds(claim)).then(|| (position, reason_to_fail(&mut judge, claim)))
            };
            self.claims.iter().enumerate().filter_map(failure).collect()
        })
    }
}

/// Returns the positions of the launch's numbers that some terms depend on.
fn known_in(terms: &Terms, roots: Vec<TermId>) -> Vec<usize> {
    let is_used = reached_from(terms, roots, Terms::for_each_operand);
    let position_of = |id: TermId| match terms[id] {
        Term::Known(position, _) if is_used[id.index()] => Some(position),
        _ => None,
    };
    terms.ids().filter_map(position_of).collect()
}

fn reason_to_fail(judge: &mut Judge<'_>, claim: &Claim) -> String {
    let name = &claim.object_names;
    let any_long = Interval::new(i64::MIN.into(), i64::MAX.into());
    let mut range = |id: TermId| judge.range(claim, id).unwrap_or(any_long);
    match (claim.topic, claim.goal) {
        (_, Goal::Inside { offset, most }) => {
            let size = i128::from(claim.element_bytes);
            let Interval { low, high, .. } = range(offset);
            let excess = high - range(most).low;
            if low < 0 {
                let index = low.div_euclid(size);
                format!("`{name}` may be indexed with {index}. Test that the index is not negative")
            } else {
                format!(
                    "`{name}` may be indexed with {}, which is {} too far. Test the index, pass more memory, or launch fewer work-items",
                    high / size,
                    counted((excess + size - 1) / size, "element")
                )
            }
        }
        (Topic::Index, Goal::Within { value, most, .. }) => {
            let Interval { low, high, .. } = range(value);
            let last = range(most).low;
            format!(
                "an index or a coordinate may be from {low} to {high}, but the last is {last}. Test it first"
            )
        }
        (Topic::Division, _) => {
            "the divisor may be 0, or the quotient overflow. Test the divisor first".into()
        }
        (Topic::Sampler, _) => {
            format!("the sampler does not keep a read inside `{name}`. Use one that clamps")
        }
        (Topic::Alignment, _) => {
            format!("it may not be aligned in `{name}`. Make the offset a multiple of the type's size")
        }
        (Topic::Barrier, _) => {
            "work-items may part here on their way to a barrier, so they keep each other in step. Let all of them reach the barrier, and put the test around the accesses alone".into()
        }
        (Topic::LoopEnd, _) => "this loop may not end. See that its counter cannot wrap".into(),
        (Topic::Overflow | Topic::Memory | Topic::Index, _) => {
            "this may overflow. Compute it in a wider type".into()
        }
    }
}
