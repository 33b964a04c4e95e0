//! What a launch must meet to run a checked kernel's lean variant, and the verdicts so far.

use super::Checks;
use crate::debug::DEBUG;
use clbind_checker::Proof;
use clbind_model::Location;
use clbind_model::checks::Known;
use rustc_hash::FxHashMap;
use std::io::Write;

/// A program whose lengths keep changing gains nothing from more.
const MAX_VERDICTS: usize = 256;

pub(crate) struct Condition {
    pub(super) proof: Proof,
    /// Of the proof's claims, if proofs are being debugged.
    pub(super) places: Vec<Option<Location>>,
    /// How many the full variant checks.
    pub(super) accesses: usize,
    pub has_restrict: bool,
}

/// By the numbers that they rest on.
#[derive(Default)]
pub(crate) struct Verdicts {
    known: FxHashMap<Box<[i128]>, bool>,
    /// The last launch's, which is kept for its memory.
    numbers: Vec<i128>,
}

impl Condition {
    pub(crate) fn holds(
        &self,
        checks: &Checks,
        verdicts: &mut Verdicts,
        value: impl Fn(Known) -> i128,
    ) -> bool {
        let Verdicts { known, numbers } = verdicts;
        numbers.clear();
        numbers.extend(self.proof.known().map(value));
        if let Some(&verdict) = known.get(&numbers[..]) {
            return verdict;
        }
        if known.len() == MAX_VERDICTS {
            known.clear();
        }
        let verdict = self.proof.holds(numbers);
        known.insert(numbers[..].into(), verdict);
        if DEBUG.proofs {
            let _ = writeln!(
                std::io::stderr(),
                "clbind: kernel `{}`: {}",
                checks.kernel,
                self.explain(checks, numbers, verdict)
            );
        }
        verdict
    }

    fn explain(&self, checks: &Checks, numbers: &[i128], verdict: bool) -> String {
        if verdict && checks.sites.is_empty() {
            return "all accesses proved".into();
        }
        let failures = if verdict {
            Vec::new()
        } else {
            self.proof.failures(numbers)
        };
        let failures = failures
            .into_iter()
            .map(|(index, reason)| (self.places[index].clone(), reason));
        let sites = checks.sites.iter().map(|(site, place)| {
            (
                checks.places.locate(place.clone()).location,
                site.reason.into(),
            )
        });
        let mut lines = Vec::from_iter(failures.chain(sites).map(|(place, reason)| {
            let order = place
                .as_ref()
                .map(|place| (place.file.clone(), place.line, place.column));
            (
                order,
                format!(
                    "\n  {}: {reason}.",
                    place.map(|place| place.to_string()).unwrap_or_default()
                ),
            )
        }));
        lines.sort();
        lines.dedup();
        let (all, lines) = (
            self.accesses,
            String::from_iter(lines.into_iter().map(|line| line.1)),
        );
        match verdict {
            true => format!(
                "{} of {all} accesses checked on the device{lines}",
                checks.sites.len()
            ),
            false => format!(
                "{all} of {all} accesses checked on the device, since the proof fails for this launch{lines}"
            ),
        }
    }
}
