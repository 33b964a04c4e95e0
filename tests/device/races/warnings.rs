//! What a debug build says about a kernel's first launch.

#![forbid(unsafe_code)]

use clbind::{Grid, Queue, Result, kernel};
use clbind_tests::{assert_has, queue, said_by_child};

#[kernel(
    checked,
    src = "
kernel void count(global int *counts) { counts[get_global_id(0) % 2]++; }
kernel void fill(global int *x) { x[get_global_id(0)] = 1; }
kernel void fill_rows(global int *x) { x[4 * get_global_id(1) + get_global_id(0)] = 1; }
kernel void gather_most(global int *most) { int i = get_global_id(0); if (*most < i) atomic_max(most, i); }
kernel void add_last(global int *x) {
    x[2 + get_global_id(0)] = 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    if (atomic_inc(x) == 3) x[1] = x[2] + x[3] + x[4] + x[5];
}
kernel void scatter(global int *x) { x[x[8] + get_global_id(0)] = get_global_id(0); }"
)]
mod unstated {}

#[kernel(
    checked,
    races(allow),
    src = "kernel void count(global int *counts) { counts[get_global_id(0) % 2]++; }"
)]
mod allowing {}

/// Returns the warnings of a process that runs `launches`. A release build must have none.
#[track_caller]
fn warnings_of(launches: impl FnOnce(&Queue) -> Result<()>) -> Option<Vec<String>> {
    let said = said_by_child(&[("CLBIND_DEBUG", &"")], || {
        let queue = queue();
        launches(&queue).and_then(|()| queue.finish()).unwrap();
    })?;
    let warnings = Vec::from_iter(said.split("clbind: warning: ").skip(1).map(str::to_owned));
    assert!(cfg!(debug_assertions) || warnings.is_empty(), "{said}");
    cfg!(debug_assertions).then_some(warnings)
}

#[test]
fn a_race_is_one_warning_and_no_error() {
    let warnings = warnings_of(|queue| {
        let mut counts = queue.zeros(2)?;
        (0..3).try_for_each(|_| unstated::count(queue, 8, &mut counts))?;
        assert!(
            counts
                .to_vec()?
                .iter()
                .all(|count| (3..=12).contains(count))
        );
        Ok(())
    });
    if let Some(warnings) = warnings {
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_has(
            &warnings[0],
            &[
                "kernel `count`: data race on `counts[",
                "counts[get_global_id(0) % 2]++",
                "races(allow)",
            ],
        );
    }
}

#[test]
fn a_launch_that_is_too_large_is_passed_over_for_a_later_one() {
    let warnings = warnings_of(|queue| {
        unstated::count(queue, 8, &mut queue.zeros(10 << 20)?)?;
        unstated::count(queue, 8, &mut queue.zeros(2)?)
    });
    let line_of_small_launch = line!() - 2;
    if let Some(warnings) = warnings {
        assert_eq!(warnings.len(), 1, "{warnings:?}");
        assert_has(
            &warnings[0],
            &[&format!("warnings.rs:{line_of_small_launch}:")],
        );
    }
}

#[test]
fn what_may_be_meant_draws_no_warning() {
    let warnings = warnings_of(|queue| {
        allowing::count(queue, 8, &mut queue.zeros(2)?)?;
        unstated::gather_most(queue, 8, &mut queue.zeros(1)?)?;
        unstated::add_last(queue, 4, &mut queue.zeros(6)?)?;
        unstated::fill(queue, [4, 1], &mut queue.zeros(4)?)?;
        unstated::fill_rows(queue, [4, 1], &mut queue.zeros(4)?)?;
        let mut x = queue.zeros(9)?;
        unstated::scatter(queue, Grid::new(4), &mut x)?;
        assert_eq!(x.to_vec()?, [0, 1, 2, 3, 0, 0, 0, 0, 0]);
        Ok(())
    });
    assert_eq!(warnings.unwrap_or_default(), [""; 0]);
}

#[test]
fn a_grid_of_other_dimensions_than_the_kernel_reads_is_a_warning() {
    let warnings = warnings_of(|queue| {
        let mut x = queue.zeros(8)?;
        (0..2).try_for_each(|_| unstated::fill_rows(queue, 4, &mut x))?;
        unstated::fill(queue, [4, 2], &mut x)
    });
    if let Some(warnings) = warnings {
        assert_eq!(warnings.len(), 2, "{warnings:?}");
        assert_has(
            &warnings[0],
            &[
                "`fill_rows`",
                "ids in dimension 1",
                "has 1 dimension",
                "warnings.rs",
            ],
        );
        assert_has(&warnings[1], &["`fill`", "a size of 2 in dimension 1"]);
    }
}
