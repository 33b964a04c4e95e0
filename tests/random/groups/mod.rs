//! Holds a device to Oclgrind's results, for kernels with hard control flow in grids of many shapes.
//!
//! With enough memory, a checked function must give what the plain kernel gives on Oclgrind. With too little, it must
//! give what the checked function gives there, and write nothing behind its view. A divergent kernel must end, and must
//! have a fault at a barrier just if it has one on Oclgrind, which reports no divergence in it.

mod generator;

use crate::launch::{Arguments, CheckedKernel, PlainKernel};
use clbind::{ErrorKind, Grid, Queue, Result};
use fastrand::Rng;
use generator::{BYTES, Generator, MAX_GROUP_SIZE, ROWS};
use std::ops::Range;
use std::process::Command;

const LOCAL_SIZES: [[usize; 3]; 10] = [
    [1, 1, 1],
    [3, 1, 1],
    [8, 1, 1],
    [19, 1, 1],
    [32, 1, 1],
    [1, 4, 1],
    [4, 3, 1],
    [8, 2, 1],
    [9, 2, 1],
    [2, 2, 2],
];

const SCALARS: [i64; 12] = [
    0,
    1,
    2,
    3,
    5,
    6,
    7,
    11,
    -1,
    0x7fff_fff7,
    0x7fff_ffff,
    -0x8000_0000,
];

/// How many launches of each kernel have enough memory. One more has too little.
const VALID_LAUNCHES: usize = 5;

/// A kernel with its launches.
struct Trial {
    text: String,
    has_groups: bool,
    is_divergent: bool,
    launches: Vec<Arguments>,
}

impl Trial {
    fn new(seed: u64) -> Self {
        let mut generator = Generator::new(seed);
        let text = generator.source();
        let mut rng = Rng::with_seed(seed);
        let launches = (0..=VALID_LAUNCHES).map(|position| {
            let (grid, items) = random_grid(&mut rng, generator.has_groups());
            let len = match position {
                VALID_LAUNCHES => rng.usize(1..ROWS * items),
                _ => ROWS * items,
            };
            let [a, b] = [(); 2].map(|()| SCALARS[rng.usize(..SCALARS.len())]);
            Arguments {
                lengths: [len, BYTES, MAX_GROUP_SIZE],
                scalars: [a, b, items as i64 | rng.i64(-1..=0) << 32],
                grid,
            }
        });
        Self {
            launches: launches.collect(),
            has_groups: generator.has_groups(),
            is_divergent: generator.is_divergent(),
            text,
        }
    }

    fn load_checked(&self, queue: &Queue, options: &str) -> Result<CheckedKernel> {
        let loaded = match self.has_groups {
            true => CheckedKernel::load(queue, &self.text, options),
            false => CheckedKernel::load_without_tile(queue, &self.text, options),
        };
        loaded.inspect_err(|_| eprintln!("{}", self.text))
    }
}

/// Returns a grid, and the number of its work-items.
fn random_grid(rng: &mut Rng, has_groups: bool) -> (Grid, usize) {
    if !has_groups {
        let items = rng.usize(1..300);
        return (Grid::new(items), items);
    }
    let [x, y, z] = LOCAL_SIZES[rng.usize(..LOCAL_SIZES.len())];
    let width = x * rng.usize(1..4);
    let offset = rng.usize(..2) * 5;
    match (y, z) {
        (1, 1) => (Grid::new(width).local(x).offset(offset), width),
        (_, 1) => (
            Grid::new([width, 2 * y]).local([x, y]).offset([offset, 3]),
            width * 2 * y,
        ),
        _ => (
            Grid::new([width, y, 2 * z]).local([x, y, z]),
            width * y * 2 * z,
        ),
    }
}

/// The outcome of a divergent kernel's launch that has a fault. Such a launch stops early, so its memory is not compared.
const STOPPED: &str = "a fault that may end the launch";

/// Describes whether a checked launch has a fault, and what it leaves in `x`.
fn checked_outcome(
    queue: &Queue,
    trial: &Trial,
    kernel: &CheckedKernel,
    arguments: Arguments,
) -> Result<String> {
    let (output, outcome) = kernel.launch_and_read(queue, arguments)?;
    match outcome {
        Ok(()) => Ok(format!("{:?}", output.x)),
        Err(error) if error.kind() != ErrorKind::Fault => Err(error),
        Err(_) if trial.is_divergent => Ok(STOPPED.to_owned()),
        Err(_) => Ok(format!("a fault and {:?}", output.x)),
    }
}

/// Prints a line with the outcome of each checked launch on Oclgrind, after holding it to the plain kernel's.
pub fn print_expected(seeds: Range<u64>) -> Result<()> {
    let queue = Queue::new()?;
    assert!(clbind_tests::is_simulated(&queue));
    // Oclgrind lacks some of the integer types and intrinsics that LLVM's optimiser makes.
    let options = "-cl-opt-disable -w";
    for trial in seeds.map(Trial::new) {
        let plain = PlainKernel::load(&queue, &trial.text, options)?;
        let checked = trial.load_checked(&queue, options)?;
        for (position, &arguments) in trial.launches.iter().enumerate() {
            let outcome = checked_outcome(&queue, &trial, &checked, arguments)?;
            if position < VALID_LAUNCHES && outcome != STOPPED {
                // SAFETY: the device is Oclgrind.
                let expected = unsafe { plain.launch(&queue, arguments) }?;
                let text = &trial.text;
                assert_eq!(
                    outcome,
                    format!("{:?}", expected.x),
                    "with {arguments:?}\n{text}"
                );
            }
            println!("{outcome}");
        }
    }
    Ok(())
}

/// Returns what [`print_expected`] prints. Oclgrind must find no race and no other mistake in the kernels.
///
/// For a machine without Oclgrind, `CLBIND_TEST_EXPECTED` names a file with those lines. A file that is missing is written.
fn expected_outcomes() -> String {
    let Some(path) = std::env::var_os("CLBIND_TEST_EXPECTED") else {
        return outcomes_on_oclgrind();
    };
    std::fs::read_to_string(&path).unwrap_or_else(|_| {
        let outcomes = outcomes_on_oclgrind();
        std::fs::write(&path, &outcomes).unwrap();
        outcomes
    })
}

fn outcomes_on_oclgrind() -> String {
    let mut command = Command::new("oclgrind");
    command
        .arg("--data-races")
        .arg(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1));
    command.envs([
        (crate::CHILD, "1"),
        ("CLBIND_DEVICE", "oclgrind"),
        ("CLBIND_CACHE", "off"),
    ]);
    let output = command.env_remove("LD_LIBRARY_PATH").output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    let is_clean = report.lines().all(|line| line.ends_with(" generated."));
    assert!(output.status.success() && is_clean, "{report}");
    String::from_utf8(output.stdout).unwrap()
}

pub fn run(seeds: Range<u64>) -> Result<()> {
    let expected = expected_outcomes();
    let mut expected = expected.lines();
    let queue = Queue::new()?;
    let mut failures = Vec::new();
    let mut faults = 0;
    for seed in seeds.clone() {
        // A driver that crashes leaves this line as the only hint.
        eprintln!("seed {seed}");
        let trial = Trial::new(seed);
        let text = &trial.text;
        let kernel = trial.load_checked(&queue, "")?;
        for &arguments in &trial.launches {
            let expected = expected.next().unwrap();
            let outcome = checked_outcome(&queue, &trial, &kernel, arguments)?;
            faults += usize::from(outcome.starts_with("a fault"));
            if outcome != expected && failures.last() != Some(&seed) {
                println!(
                    "seed {seed}, with {arguments:?}, gave\n{outcome}\nand not\n{expected}\n{text}"
                );
                failures.push(seed);
            }
        }
    }
    assert!(failures.is_empty(), "these seeds failed: {failures:?}");
    println!(
        "{} kernels gave Oclgrind's results, and {faults} of their launches had a fault",
        seeds.count()
    );
    Ok(())
}
