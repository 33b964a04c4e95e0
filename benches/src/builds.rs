//! A process that builds 20 programs, run twice, with and without clbind's cache.

use crate::Outcome;
use crate::measure::{median, medians, print};
use clbind::{Queue, Slice, kernel};

use std::time::Instant;

/// The argument that makes this program the process under test.
pub const CHILD: &str = "--build-programs";
const ROUNDS: usize = 3;

#[kernel(src = "kernel void power(global float *x) {
    float value = x[get_global_id(0)], result = 1;
    for (int i = 0; i < EXPONENT; i++) result = result * value + 1;
    x[get_global_id(0)] = result;
}")]
unsafe fn power(x: &mut Slice<f32>, #[define(EXPONENT)] exponent: i32);

/// Prints the seconds for building, for building and a first launch, and for a warm launch.
pub fn child(queue: &Queue) -> Outcome {
    let mut x = queue.upload(&vec![0.0; 1 << 24])?;
    let mut launch = |items, exponent| -> Outcome {
        // SAFETY: there are no more work-items than elements.
        unsafe { power(queue, items, &mut x, exponent) }?;
        Ok(queue.finish()?)
    };
    let start = Instant::now();
    // An empty grid builds, and launches nothing.
    (1..=20).try_for_each(|exponent| launch(0, exponent))?;
    let built = start.elapsed().as_secs_f64();
    (1..=20).try_for_each(|exponent| launch(4096, exponent))?;
    let launched = start.elapsed().as_secs_f64();
    let warm = medians(15, &mut [("", &mut || launch(1 << 24, 3))])?[0];
    println!("{built} {launched} {warm}");
    Ok(())
}

/// The child's figures, in a first and a second run from empty caches.
fn two_runs(has_cache: bool) -> Outcome<[Vec<f64>; 2]> {
    let (mut command, folder) = crate::child::with_empty_caches(std::env::current_exe()?);
    command.arg(CHILD);
    if !has_cache {
        command.env("CLBIND_CACHE", "off");
    }
    let mut run = || -> Outcome<Vec<f64>> {
        let printed = String::from_utf8(command.output()?.stdout)?;
        let figures = printed.trim_end().split(' ').map(str::parse);
        Ok(figures.collect::<Result<_, _>>()?)
    };
    let runs = [run()?, run()?];
    let _ = std::fs::remove_dir_all(folder);
    Ok(runs)
}

pub fn run(_: &Queue) -> Outcome {
    let rounds = (0..ROUNDS).map(|_| Ok([two_runs(false)?, two_runs(true)?]));
    let rounds = rounds.collect::<Outcome<Vec<_>>>()?;
    for (title, run, figure) in [
        ("first run: building and launching 20 programs", 0, 1),
        ("second run: building 20 programs", 1, 0),
        ("second run: one of their kernels, warm", 1, 2),
    ] {
        let time = |way: usize| median(rounds.iter().map(|r| r[way][run][figure]).collect());
        print(
            title,
            [
                ("the driver's cache alone", time(0)),
                ("with clbind's cache", time(1)),
            ],
        );
    }
    Ok(())
}
