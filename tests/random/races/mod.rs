//! Holds the race detector and the race prover to Oclgrind.
//!
//! The kernel of an even seed has no race, and that of an odd seed is one small mistake away from such a kernel. The
//! detector must find a race just if Oclgrind does, and in an object where Oclgrind does. Memory that was proved free of
//! races must race for neither.
//!
//! Oclgrind's rules are not quite clbind's, so these cases are kept from it:
//!
//! | Oclgrind | the remedy |
//! | --- | --- |
//! | It can miss a race between work-groups in a grid with several dimensions or an offset. | It gets a flat grid, and macros for the ids. |
//! | It takes an access to a lane for one to the whole vector. | It gets a pointer to the lane. |
//! | It lets a `volatile` read race with an atomic. | It gets an atomic that only reads. |
//! | It compares only the first value that a work-item stores in a byte. | Work-items store different stamps, and a kernel is dropped if only a later value shows its race. |
//! | It takes an `atomic_cmpxchg` that fails for a read. | A kernel is dropped if its only race is between one and a plain read. |
//! | It names one object for each pair of instructions. | An access through a pointer is printed once for each object. |
//! | It runs a copy at the wait. | No barrier lies between a copy and its wait. |

mod conflicts;
mod contended;
mod cooperative;
mod copies;
mod expression;
mod generator;
mod independent;
mod indices;
mod kernel;
mod memory;
mod mistakes;
mod model;
mod oclgrind;
mod parse;
mod print;
mod print_access;
mod sweeps;
mod trial;

use clbind::{ErrorKind, Queue, Result};
use std::collections::HashMap;
use std::ops::Range;
use std::process::Command;
use trial::Trial;

/// The value of [`crate::CHILD`] in the process that launches the plain kernels on Oclgrind.
const PLAIN: &str = "plain";

/// Does the work of a child process, which launches the plain kernels or the checked functions.
pub fn launch(seeds: Range<u64>) -> Result<()> {
    if std::env::var_os(crate::CHILD).is_some_and(|role| role == PLAIN) {
        return oclgrind::launch(seeds);
    }
    let queue = Queue::new()?;
    for seed in seeds {
        eprintln!("@seed {seed}");
        match Trial::new(seed).launch_watched(&queue) {
            Ok(()) => eprintln!("@clean"),
            Err(error) if error.kind() == ErrorKind::Fault => eprintln!("@fault {error}"),
            Err(error) => eprintln!("@error {error}"),
        }
    }
    Ok(())
}

/// What clbind made of one launch.
struct Findings<'a> {
    /// Whether the launch ended with no error, or with a race.
    has_run: bool,
    /// The object in which the detector found a race.
    racing: Option<&'a str>,
    /// The prover's lines for the objects that it did not prove, or `None` if it gave no verdict.
    doubts: Option<Vec<&'a str>>,
}

impl<'a> Findings<'a> {
    /// Reads what the launch wrote to stderr.
    fn new(report: &'a str) -> Self {
        let fault = report.split_once("@fault ").map(|it| it.1);
        let race = fault.and_then(|text| text.split_once("data race on `"));
        let racing = race.and_then(|it| {
            it.1.split(|it: char| !it.is_alphanumeric())
                .find(|it| !it.is_empty())
        });
        let doubts = match report.split_once("clbind: kernel `k`: watched for races") {
            Some((_, rest)) => Some(
                rest.lines()
                    .skip(1)
                    .take_while(|it| it.starts_with(' '))
                    .collect(),
            ),
            None => report
                .contains("clbind: kernel `k`: proved free of races")
                .then(Vec::new),
        };
        Self {
            has_run: racing.is_some() || report.contains("@clean"),
            racing,
            doubts,
        }
    }

    fn has_proved(&self, object: &str) -> bool {
        let doubt = format!("`{object}` may race");
        self.doubts
            .as_ref()
            .is_some_and(|lines| !lines.iter().any(|it| it.contains(&doubt)))
    }

    /// Says what is wrong, given the objects that race on Oclgrind.
    fn flaw(&self, expected: &[&str]) -> Option<String> {
        let mut all_racing = expected.iter().chain(&self.racing);
        if !self.has_run {
            Some("the launch failed".to_owned())
        } else if let Some(object) = all_racing.find(|it| self.has_proved(it)) {
            Some(format!("`{object}` was proved, but races"))
        } else if self
            .racing
            .map_or(!expected.is_empty(), |it| !expected.contains(&it))
        {
            Some("the detector disagrees with Oclgrind".to_owned())
        } else {
            self.doubts
                .is_none()
                .then(|| "the prover gave no verdict".to_owned())
        }
    }
}

/// Launches the checked functions on the default device, and returns what that wrote to stderr.
fn watch() -> String {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1)).envs([
        (crate::CHILD, "watched"),
        ("CLBIND_DEBUG", "bounds,proofs"),
        ("CLBIND_CACHE", "off"),
        // Or PoCL would compile again for each local size.
        ("POCL_WORK_GROUP_SPECIALIZATION", "0"),
    ]);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        let last = report.rsplit("@seed ").next().unwrap();
        let seed = last.lines().next().and_then(|it| it.parse().ok());
        let trial = seed
            .map(|it| Trial::new(it).to_string())
            .unwrap_or_default();
        panic!(
            "the process ended with {} at seed {last}\n{trial}",
            output.status
        );
    }
    report
}

/// Compares clbind's findings with Oclgrind's, and panics if any seed fails.
pub fn judge(seeds: Range<u64>) {
    let lines = oclgrind::racing_objects();
    let mut expectations = HashMap::new();
    for mut words in lines.lines().map(str::split_whitespace) {
        let seed: u64 = words.next().unwrap().parse().unwrap();
        expectations.insert(seed, Vec::from_iter(words));
    }
    let is_complete = seeds.clone().all(|seed| expectations.contains_key(&seed));
    assert!(
        is_complete,
        "the file of expected races lacks some of the seeds"
    );
    let reports = watch();
    let mut failures = Vec::new();
    let mut racy = 0;
    let mut clean = 0;
    let mut proved = 0;
    for (seed, report) in seeds.zip(reports.split("@seed ").skip(1)) {
        let expected = &expectations[&seed];
        let findings = Findings::new(report);
        let flaw = match expected.is_empty() == seed.is_multiple_of(2) {
            true => findings.flaw(expected),
            false => Some("the generator disagrees with Oclgrind".to_owned()),
        };
        if let Some(flaw) = flaw {
            let said = report.split_once('\n').unwrap().1;
            println!(
                "seed {seed}: {flaw}\nOclgrind finds races in {expected:?}\n{said}{}",
                Trial::new(seed)
            );
            failures.push(seed);
        }
        racy += usize::from(!expected.is_empty());
        clean += usize::from(expected.is_empty());
        proved += usize::from(findings.doubts.is_some_and(|it| it.is_empty()));
    }
    println!("{racy} launches were racy, {clean} were clean, and {proved} were proved");
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
}
