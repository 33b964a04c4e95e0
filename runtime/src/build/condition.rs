//! What a launch must meet to run a checked kernel's lean variant, and the verdicts so far.

use super::Checks;
use crate::debug::DEBUG;
use clbind_checker::Proof;
use clbind_model::Location;
use clbind_model::checks::Known;
use rustc_hash::FxHashMap;
use std::io::Write;

/// How many verdicts a queue keeps for one kernel. A program whose lengths keep changing gains nothing from more.
const MAX_VERDICTS: usize = 256;

pub(crate) struct Condition {
    pub(super) proof: Proof,
    /// The place in the user's files of each of the proof's claims. It is empty unless proofs are being debugged.
    pub(super) claim_locations: Vec<Option<Location>>,
    /// How many checks the full variant has.
    pub(super) accesses: usize,
    /// Whether the lean variant counts on `restrict`, so that what it writes must be no other argument.
    pub has_restrict: bool,
}

/// The verdicts of one kernel's proof on one queue.
#[derive(Default)]
pub(crate) struct Verdicts {
    /// Whether the proof holds, by the launch's numbers that it rests on.
    by_numbers: FxHashMap<Box<[i128]>, bool>,
    /// The last launch's numbers. The list is kept so that a warm launch allocates nothing.
    numbers: Vec<i128>,
}

impl Condition {
    /// Whether the proof holds for a launch, of which `value` gives each number.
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
