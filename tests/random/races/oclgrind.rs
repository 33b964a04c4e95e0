//! Asks Oclgrind which objects of each plain kernel race.

use super::memory::OBJECTS;
use super::trial::Trial;
use clbind::{Queue, Result};
use std::collections::BTreeSet;
use std::ops::Range;
use std::process::Command;

/// Launches the plain kernels, and marks each launch on stderr, around what Oclgrind writes there.
pub fn launch(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    for seed in seeds {
        eprintln!("@seed {seed}");
        let trial = Trial::new(seed);
        let numbers = trial
            .launch_plain(&queue)
            .inspect_err(|_| eprintln!("{trial}"))?;
        for (object, number) in OBJECTS.iter().zip(numbers) {
            eprintln!(
                "@object {} {number} is {}",
                object.space.name(),
                object.name
            );
        }
        if trial.leaves_barriers {
            eprintln!("@leaves barriers");
        }
    }
    Ok(())
}

/// Returns a line for each seed, which has the seed and then the names of the objects that race.
///
/// For a machine without Oclgrind, `CLBIND_TEST_EXPECTED` names a file with those lines. A file that is missing is written.
pub fn racing_objects() -> String {
    let Some(path) = std::env::var_os("CLBIND_TEST_EXPECTED") else {
        return ask();
    };
    std::fs::read_to_string(&path).unwrap_or_else(|_| {
        let lines = ask();
        std::fs::write(&path, &lines).unwrap();
        lines
    })
}

fn ask() -> String {
    let mut command = Command::new("oclgrind");
    command.args([
        "--data-races",
        "--num-threads",
        "1",
        "--max-errors",
        "1000000000",
    ]);
    command.arg(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1));
    command.envs([
        (crate::CHILD, super::PLAIN),
        ("CLBIND_DEVICE", "oclgrind"),
        ("CLBIND_CACHE", "off"),
    ]);
    command
        .env_remove("LD_LIBRARY_PATH")
        .env_remove("CLBIND_DEBUG");
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "seed {}",
        report.rsplit("@seed ").next().unwrap()
    );
    report.split("@seed ").skip(1).map(summarise).collect()
}

/// Turns what one launch wrote to stderr into its line. Oclgrind must have found no mistake but races.
fn summarise(report: &str) -> String {
    let (seed, messages) = report.split_once('\n').unwrap();
    let may_diverge = messages.contains("@leaves barriers");
    let mut racing = BTreeSet::new();
    // The details of a message are indented.
    for line in messages
        .lines()
        .filter(|it| it.starts_with(|first: char| first.is_alphabetic()))
    {
        if may_diverge && line.starts_with("Work-group divergence detected") {
            continue;
        }
        let Some((_, place)) = line.split_once(" data race at ") else {
            panic!("seed {report}\n{}", Trial::new(seed.parse().unwrap()));
        };
        let (space, address) = place.split_once(" memory address 0x").unwrap();
        let number = u64::from_str_radix(address, 16).unwrap() >> 48;
        racing.insert(format!("@object {space} {number} is "));
    }
    let mut summary = seed.to_owned();
    for key in racing {
        let name = messages.lines().find_map(|line| line.strip_prefix(&key));
        summary = format!(
            "{summary} {}",
            name.unwrap_or_else(|| panic!("an unknown object races in seed {report}"))
        );
    }
    summary + "\n"
}
