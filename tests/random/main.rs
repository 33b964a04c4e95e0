//! Random kernels as checked functions.
//!
//! `random_kernels strays FIRST COUNT` tests the checks with that many seeds. `proofs` in place of
//! `strays` tests the prover, and `barriers` that the driver keeps the checks beside barriers.

mod barriers;
mod hostile;
mod launch;
mod proofs;
mod provable;
mod strays;

use clbind::Result;
use std::process::Command;

/// Set in the process that launches.
const CHILD: &str = "CLBIND_TEST_CHILD";

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let [test, first, count] = &words[..] else {
        panic!("give `strays`, `proofs` or `barriers`, the first seed and the count");
    };
    let [first, count] = [first, count].map(|it| it.parse::<u64>().unwrap());
    match (&**test, std::env::var_os(CHILD).is_some()) {
        ("barriers", _) => barriers::run(first..first + count)?,
        ("strays", false) => strays::judge(count),
        ("strays", true) => strays::run(first..first + count)?,
        (_, false) => {
            let mut command = Command::new(std::env::current_exe().unwrap());
            command.args(&words).envs([
                (CHILD, "1"),
                ("CLBIND_DEBUG", "bounds"),
                ("CLBIND_CACHE", "off"),
                // Or PoCL would compile again for each local size.
                ("POCL_WORK_GROUP_SPECIALIZATION", "0"),
            ]);
            assert!(command.status().unwrap().success());
        }
        (_, true) => proofs::run(first..first + count)?,
    }
    Ok(())
}
