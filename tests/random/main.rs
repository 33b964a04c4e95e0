//! Random kernels as checked functions. `random_kernels JUDGE FIRST COUNT` tries that many seeds.
//!
//! | judge | what it holds checked functions to |
//! | --- | --- |
//! | `strays` | Oclgrind finds no invalid access in them. |
//! | `results` | Valid ones give the plain kernel's results. |
//! | `proofs` | A launch that is proved never faults in the full variant. |
//! | `groups` | With barriers and jumps in many places, they give Oclgrind's results on the device. |
//! | `loops` | On Oclgrind, the lean variant of a loop gives the full variant's result or fault. |
//! | `races` | They have a race just if Oclgrind finds one, and none in memory that is proved. |

mod dialect;
mod generator;
mod groups;
mod launch;
mod loop_shapes;
mod loops;
mod proofs;
mod provable;
mod races;
mod results;
mod strays;

use clbind::Result;
use std::process::Command;

/// Set in the process that launches.
const CHILD: &str = "CLBIND_TEST_CHILD";

fn main() -> Result<()> {
    let words = Vec::from_iter(std::env::args().skip(1));
    let [test, first, count] = &words[..] else {
        panic!("give a judge, the first seed and the count");
    };
    let [first, count] = [first, count].map(|it| it.parse::<u64>().unwrap());
    match (&**test, std::env::var_os(CHILD).is_some()) {
        ("groups", false) => groups::run(first..first + count)?,
        ("groups", true) => groups::print_expected(first..first + count)?,
        ("loops", false) => loops::judge(first..first + count),
        ("loops", true) => loops::run(first..first + count)?,
        ("races", false) => races::judge(first..first + count),
        ("races", true) => races::launch(first..first + count)?,
        ("results", _) => results::run(first..first + count)?,
        ("strays", false) => strays::judge(count),
        ("strays", true) => strays::run(first..first + count)?,
        ("proofs", false) => {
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
        ("proofs", true) => proofs::run(first..first + count)?,
        _ => panic!("the judges are `strays`, `results`, `proofs`, `groups`, `loops` and `races`"),
    }
    Ok(())
}
