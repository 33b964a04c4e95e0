//! Decides whether a launch may run a checked kernel's lean variant, which leaves out the checks that the launch's
//! lengths, integer arguments and grid are expected to prove needless. Recent answers are cached.

use super::Checks;
use crate::debug::DEBUG;
use crate::lock::lock;
use clbind_checker::Proof;
use clbind_model::Location;
use clbind_model::checks::{Known, OFFSETS_CLASS, OVERLAP_CLASS, Variant};
use rustc_hash::FxHashMap;
use std::io::Write;
use std::sync::Mutex;

/// For how many different sets of launch numbers a queue remembers whether a kernel's proof holds. A program whose
/// lengths keep changing gains nothing from more.
pub(super) const MAX_VERDICTS: usize = 256;

/// How many programs with some checks put back are built for one kernel. Each costs a build.
const MAX_PARTIAL_VARIANTS: usize = 3;

/// What a launch must meet to run a kernel's lean variant, the program that leaves out some run-time checks. `proof`
/// must show, from the launch's lengths, integer arguments and grid, that none of those checks could fail.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct Condition {
    pub(super) proof: Proof,
    /// For each fact that the proof must show, the place in the user's files of the code that needs it. The list is
    /// empty unless `CLBIND_DEBUG=proofs` is set.
    pub(super) claim_locations: Vec<Option<Location>>,
    /// The place in the user's files of each access that may race. The list is empty unless `CLBIND_DEBUG=proofs` is set.
    pub(super) race_locations: Vec<Option<Location>>,
    /// How many run-time checks the kernel has when none is left out.
    pub(super) accesses: usize,
    /// Whether the program with fewer checks keeps `restrict` on a parameter. If so, it may run only if no memory
    /// that it writes overlaps another argument.
    pub has_restrict: bool,
    /// The names of the objects in local memory that a launch may prove to need no clearing.
    pub(super) cleared: Vec<String>,
    pub(super) fallbacks: Fallbacks,
}

/// How a launch runs a checked kernel.
#[derive(Clone, Copy)]
pub(crate) enum Verdict {
    /// The program is safe for the launch. The mask is its [`Uncleared`](clbind_model::checks::ExtraParameter::Uncleared)
    /// argument.
    Safe { uncleared: u32 },
    /// This variant must run in place of the program.
    Fallback(Variant),
}

/// The programs with more checks that serve the launches which fail a proof.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Fallbacks {
    /// The classes of safeguards that each partial variant so far puts back. It is `None` for a program that puts back some
    /// itself, and gives way only to the full one.
    partial: Option<Mutex<Vec<u64>>>,
    /// The classes that the program itself has.
    own: u64,
}

impl Fallbacks {
    pub(super) fn of(variant: Variant) -> Self {
        let own = variant.kept();
        let partial = (own & !(OFFSETS_CLASS | OVERLAP_CLASS) == 0).then(Mutex::default);
        Self { partial, own }
    }

    /// Chooses a variant that has the safeguards of these classes.
    fn with(&self, classes: u64) -> Variant {
        let Some(mut partial) = self.partial.as_ref().map(lock) else {
            return Variant::Full;
        };
        let classes = classes | self.own;
        if !partial.contains(&classes) && partial.len() < MAX_PARTIAL_VARIANTS {
            partial.push(classes);
        }
        let fitting = partial.iter().filter(|&&kept| kept & classes == classes);
        let best = fitting.min_by_key(|kept| kept.count_ones());
        best.map_or(Variant::Full, |&kept| Variant::Partial(kept))
    }
}

/// One queue's cache of whether a kernel's proof held, that is, whether a launch could do without the checks that the
/// kernel's faster program leaves out.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// The key is the numbers that the proof depends on: a launch's lengths, integer arguments and grid. The verdict is
    /// `None` if the proof holds, but the local memory has not been looked at.
    by_numbers: FxHashMap<Box<[i128]>, Option<Verdict>>,
    /// The last launch's key for `by_numbers`. The list is reused so that a repeated launch allocates nothing.
    numbers: Vec<i128>,
}

impl Condition {
    /// Returns the variant that differs from the program only in that its arguments may overlap.
    pub(crate) fn without_restrict(&self) -> Variant {
        Variant::Partial(self.fallbacks.own | OVERLAP_CLASS)
    }

    /// Decides how a launch runs. `value` gives each of the launch's lengths, integer arguments and grid sizes that the proof
    /// asks for.
    ///
    /// To prove that local memory needs no clearing takes longer than to clear it once. So that is tried only when the same
    /// numbers come again.
    pub(crate) fn verdict(
        &self,
        checks: &Checks,
        verdicts: &mut Verdicts,
        value: impl Fn(Known) -> i128,
    ) -> Verdict {
        let Verdicts {
            by_numbers,
            numbers,
        } = verdicts;
        numbers.clear();
        numbers.extend(self.proof.known().map(value));
        if let Some(verdict) = by_numbers.get_mut(&numbers[..]) {
            return *verdict.get_or_insert_with(|| Verdict::Safe {
                uncleared: self.uncleared(numbers),
            });
        }
        if by_numbers.len() == MAX_VERDICTS {
            by_numbers.clear();
        }
        let classes = self.proof.unproved_classes(numbers);
        let fallback = (classes != 0).then(|| self.fallbacks.with(classes));
        let verdict = fallback.map(Verdict::Fallback);
        by_numbers.insert(numbers[..].into(), verdict);
        if DEBUG.proofs {
            let explanation = self.explain(checks, numbers, fallback);
            let _ = writeln!(
                std::io::stderr(),
                "clbind: kernel `{}`: {explanation}",
                checks.kernel
            );
        }
        verdict.unwrap_or(Verdict::Safe { uncleared: 0 })
    }

    fn uncleared(&self, numbers: &[i128]) -> u32 {
        match self.cleared.is_empty() {
            true => 0,
            false => self.proof.uncleared(numbers),
        }
    }

    /// Says which accesses the device checks in a launch with these numbers, and why. A partial variant will list its own.
    fn explain(&self, checks: &Checks, numbers: &[i128], fallback: Option<Variant>) -> String {
        let mut reasons = Vec::new();
        if fallback.is_some() {
            for (position, reason) in self.proof.failures(numbers) {
                reasons.push((self.claim_locations[position].clone(), reason));
            }
        }
        if !matches!(fallback, Some(Variant::Partial(_))) {
            for site in &checks.sites {
                reasons.push((checks.place_of(site).location, site.0.reason.to_string()));
            }
        }
        reasons.sort_by_key(|(location, reason)| {
            let place = location
                .as_ref()
                .map(|at| (at.file.clone(), at.line, at.column));
            (place, reason.clone())
        });
        reasons.dedup();

        let all = self.accesses;
        let checked = checks.sites.iter().filter(|it| !it.0.is_barrier()).count();
        let mut text = match fallback {
            None if checked == 0 => "all accesses proved".to_owned(),
            None => format!("{checked} of {all} accesses checked on the device"),
            Some(Variant::Partial(_)) => {
                "some checks are put back, since the proof fails for this launch".to_owned()
            }
            Some(_) => format!(
                "{all} of {all} accesses checked on the device, since the proof fails for this launch"
            ),
        };
        for (location, reason) in reasons {
            let place = location.map(|at| at.to_string()).unwrap_or_default();
            text += &format!("\n  {place}: {reason}.");
        }
        if fallback.is_none() {
            let uncleared = self.uncleared(numbers);
            for (bit, name) in (0..).zip(&self.cleared) {
                if uncleared >> bit & 1 == 0 {
                    text += &format!(
                        "\n  `{name}` is cleared first, since a read of it may not follow a write and a barrier."
                    );
                }
            }
        }
        text
    }
}
