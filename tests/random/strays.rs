//! Launches hostile kernels on Oclgrind, plain and checked.
//!
//! Oclgrind must find no invalid access in a checked launch, and where it finds one in the plain
//! launch, the checked one must have a fault.

use crate::hostile::Generator;
use crate::launch::{Arguments, launch};
use clbind::{ErrorKind, Queue, Result};
use std::ops::Range;
use std::process::Command;

/// Marks each launch on stderr, between what Oclgrind writes there.
pub fn run(seeds: Range<u64>) -> Result<()> {
    const HOSTILE: [i64; 10] = [
        0,
        1,
        2,
        -1,
        5,
        65536,
        0x7fff_ffff,
        -0x8000_0000,
        1 << 62,
        i64::MIN,
    ];
    let queue = Queue::new()?;
    assert!(clbind_tests::is_simulated(&queue));
    for seed in seeds {
        let mut generator = Generator(fastrand::Rng::with_seed(seed));
        let text = generator.source() + "\n";
        for reach in [3, 5, 10, 10] {
            let [a, b, c] = [(); 3].map(|()| HOSTILE[generator.0.usize(..reach)]);
            let arguments = Arguments {
                lengths: [16, 42, 4],
                scalars: [a, b, c],
                grid: 1.into(),
            };
            eprintln!("@launch seed {seed}, arguments {a}, {b}, {c}:\n{text}");
            let plain = launch(&queue, seed, &text, false, arguments)?;
            eprintln!("@checked");
            match launch(&queue, seed, &text, true, arguments) {
                Ok(checked) => eprintln!("@{}", if checked == plain { "same" } else { "differs" }),
                Err(error) if error.kind() == ErrorKind::Fault => eprintln!("@fault"),
                Err(error) => return Err(error),
            }
        }
    }
    Ok(())
}

pub fn judge(count: u64) {
    let mut command = Command::new("oclgrind");
    command
        .args(["--max-errors", "1000000000"])
        .arg(std::env::current_exe().unwrap());
    command.args(std::env::args().skip(1)).envs([
        (crate::CHILD, "1"),
        ("CLBIND_DEVICE", "oclgrind"),
        ("CLBIND_CACHE", "off"),
    ]);
    let output = command.output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{}",
        report.rsplit("@launch").next().unwrap()
    );
    let (mut strays, mut same) = (0, 0);
    for launch in report.split("@launch").skip(1) {
        let (plain, checked) = launch.split_once("@checked").unwrap();
        let is_invalid = |text: &str| text.contains("\nInvalid ");
        assert!(!is_invalid(checked), "a stray access: {launch}");
        assert!(
            !is_invalid(plain) || checked.contains("@fault"),
            "no fault: {launch}"
        );
        assert!(!checked.contains("@differs"), "another result: {launch}");
        strays += usize::from(is_invalid(plain));
        same += usize::from(checked.contains("@same"));
    }
    println!(
        "{count} kernels: {strays} plain launches strayed, and {same} gave the checked result"
    );
    assert!(strays > 0 && same > 0);
}
