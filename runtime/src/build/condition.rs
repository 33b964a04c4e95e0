//! Decides whether a launch may run a checked kernel's lean variant, which leaves out the checks that the launch's
//! lengths, integer arguments and grid are expected to prove needless. Recent answers are cached.

use super::Checks;
use crate::debug::DEBUG;
use clbind_checker::Proof;
use clbind_model::Location;
use clbind_model::checks::Known;
use rustc_hash::FxHashMap;
use std::io::Write;

/// For how many different sets of launch numbers a queue remembers whether a kernel's proof holds. A program whose
/// lengths keep changing gains nothing from more.
const MAX_VERDICTS: usize = 256;

/// What a launch must meet to run a kernel's lean variant, the program that leaves out some run-time checks. `proof`
/// must show, from the launch's lengths, integer arguments and grid, that none of those checks could fail.
pub(crate) struct Condition {
    pub(super) proof: Proof,
    /// For each fact that the proof must show, the place in the user's files of the code that needs it. The list is
    /// empty unless `CLBIND_DEBUG=proofs` is set.
    pub(super) claim_locations: Vec<Option<Location>>,
    /// How many run-time checks the kernel has when none is left out.
    pub(super) accesses: usize,
    /// Whether the program with fewer checks keeps `restrict` on a parameter. If so, it may run only if no memory
    /// that it writes overlaps another argument.
    pub has_restrict: bool,
}

/// One queue's cache of whether a kernel's proof held, that is, whether a launch could do without the checks that the
/// kernel's faster program leaves out.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// Whether the proof holds, keyed by the numbers that it depends on: a launch's lengths, integer arguments and
    /// grid.
    by_numbers: FxHashMap<Box<[i128]>, bool>,
    /// The last launch's key for `by_numbers`. The list is reused so that a repeated launch allocates nothing.
    numbers: Vec<i128>,
}

impl Condition {
    /// Whether the proof shows that a launch needs none of the checks that were left out. `value` gives each of the
    /// launch's lengths, integer arguments and grid sizes that the proof asks for.
    pub(crate) fn holds(
        &self,
        checks: &Checks,
        verdicts: &mut Verdicts,
        value: impl Fn(Known) -> i128,
    ) -> bool {
        let Verdicts {
            by_numbers,
            numbers,
        } = verdicts;
        numbers.clear();
        numbers.extend(self.proof.known().map(value));
        if let Some(&verdict) = by_numbers.get(&numbers[..]) {
            return verdict;
        }
        if by_numbers.len() == MAX_VERDICTS {
            by_numbers.clear();
        }
        let verdict = self.proof.holds(numbers);
        by_numbers.insert(numbers[..].into(), verdict);
        if DEBUG.proofs {
            let explanation = self.explain(checks, numbers, verdict);
            let _ = writeln!(
                std::io::stderr(),
                "clbind: kernel `{}`: {explanation}",
                checks.kernel
            );
        }
        verdict
    }

    /// Says which accesses the device checks in a launch with these numbers, and why.
    fn explain(&self, checks: &Checks, numbers: &[i128], verdict: bool) -> String {
        if verdict && checks.sites.is_empty() {
            return "all accesses proved".into();
        }
        let mut reasons = Vec::new();
        if !verdict {
            for (position, reason) in self.proof.failures(numbers) {
                reasons.push((self.claim_locations[position].clone(), reason));
            }
        }
        for (site, place) in &checks.sites {
            reasons.push((
                checks.places.locate(place.clone()).location,
                site.reason.into(),
            ));
        }
        reasons.sort_by_key(|(location, reason)| {
            let place = location
                .as_ref()
                .map(|at| (at.file.clone(), at.line, at.column));
            (place, reason.clone())
        });
        reasons.dedup();

        let all = self.accesses;
        let mut text = if verdict {
            format!(
                "{} of {all} accesses checked on the device",
                checks.sites.len()
            )
        } else {
            format!(
                "{all} of {all} accesses checked on the device, since the proof fails for this launch"
            )
        };
        for (location, reason) in reasons {
            let place = location.map(|at| at.to_string()).unwrap_or_default();
            text += &format!("\n  {place}: {reason}.");
        }
        text
    }
}
