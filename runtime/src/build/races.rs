//! Decides which objects a launch must watch for data races, because its numbers do not prove that they have none. Recent answers
//! are cached.

use super::Checks;
use super::condition::{Condition, MAX_VERDICTS};
use crate::debug::DEBUG;
use clbind_checker::{Overlap, PossibleRace};
use clbind_model::checks::Known;
use rustc_hash::FxHashMap;
use std::io::Write;

/// One queue's cache of where a kernel may race.
#[derive(Default)]
pub(crate) struct RaceVerdicts {
    /// The key is the numbers that the proof depends on, and then the arguments that overlap.
    by_numbers: FxHashMap<Box<[i128]>, Vec<PossibleRace>>,
    /// The last launch's key. The list is reused so that a repeated launch allocates nothing.
    numbers: Vec<i128>,
}

impl Condition {
    /// Returns the objects that may have a race in a launch. `value` gives each of the launch's numbers that the proof asks for.
    pub(crate) fn possible_races<'v>(
        &self,
        checks: &Checks,
        verdicts: &'v mut RaceVerdicts,
        value: impl Fn(Known) -> i128,
        overlaps: &[Overlap],
    ) -> &'v [PossibleRace] {
        let RaceVerdicts {
            by_numbers,
            numbers,
        } = verdicts;
        numbers.clear();
        numbers.extend(self.proof.known_for_races().map(value));
        let count = numbers.len();
        for overlap in overlaps {
            numbers.extend(overlap.parameters.map(|it| it as i128));
            numbers.push(overlap.has_same_start.into());
        }
        if !by_numbers.contains_key(&numbers[..]) {
            if by_numbers.len() == MAX_VERDICTS {
                by_numbers.clear();
            }
            let races = self.proof.possible_races(&numbers[..count], overlaps);
            // If a lean program's proof fails, the instrumented one will give the reasons.
            if DEBUG.proofs && (races.is_empty() || checks.instrumentation.is_some()) {
                let explanation = self.explain_races(checks, &races);
                let _ = writeln!(
                    std::io::stderr(),
                    "clbind: kernel `{}`: {explanation}",
                    checks.kernel
                );
            }
            by_numbers.insert(numbers[..].into(), races);
        }
        &by_numbers[&numbers[..]]
    }

    fn explain_races(&self, checks: &Checks, races: &[PossibleRace]) -> String {
        if races.is_empty() {
            return "proved free of races".to_owned();
        }
        let place = |access: usize| {
            let location = self.race_locations.get(access).and_then(Option::as_ref);
            location.map(ToString::to_string).unwrap_or_default()
        };
        let mut text = "watched for races on the device".to_owned();
        for race in races {
            let name = &checks.origins[race.object].name;
            text += &match race.accesses {
                None => format!("\n  `{name}` may race, since the kernel is too large to follow."),
                Some([a, b]) if a == b => format!(
                    "\n  {}: `{name}` may race, since the launch's numbers do not show that each work-item has elements of its own here.",
                    place(a)
                ),
                Some([a, b]) => format!(
                    "\n  {}: `{name}` may race, since neither a barrier nor the launch's numbers keep this apart from the access at {}.",
                    place(a),
                    place(b)
                ),
            };
        }
        text
    }
}
