//! `Queue::set_loop_limit`.

#![forbid(unsafe_code)]

use super::{Denying, assert_outcome};
use clbind::{Grid, Result, Source, kernel};
use clbind_tests::queue;

#[kernel(
    checked,
    src = "
// Without the remainder, LLVM computes the sum in 33 bits, which Oclgrind cannot run.
int triangle(int n) { int sum = 0; do sum += n % 5; while (--n > 0); return sum; }
kernel void nested(global int *x, int n) {
    for (int i = 0; i < 3; i++)
        x[get_global_id(0)] += triangle(n);
}
kernel void waits(global int *x) {
    local int flag;
    while (flag == 0) barrier(CLK_LOCAL_MEM_FENCE);
    x[get_global_id(0)] = 1;
}
kernel void jumps(global int *x) { again: if (*x == 0) goto again; }"
)]
mod loops {}

#[test]
fn the_limit_counts_the_iterations_of_all_loops_of_a_work_item() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(4)?;
    let mut launch = |limit| {
        queue.set_loop_limit(limit);
        x.fill(0)?;
        loops::nested(&queue, 4, &mut x, 4)?;
        x.to_vec().map(|sums| assert_eq!(sums, [30; 4]))
    };
    assert_outcome(launch(Some(15)), &[], "enough");
    assert_outcome(
        launch(Some(14)),
        &["after 14 iterations in all", "do sum += n", "called at"],
        "too few",
    );
    assert_outcome(
        launch(Some(0)),
        &["after 0 iterations", "for (int i = 0"],
        "none",
    );
    assert_outcome(launch(None), &[], "no limit");
    Ok(())
}

#[test]
fn a_loop_that_never_ends_becomes_a_fault() -> Result<()> {
    let queue = queue();
    queue.set_loop_limit(Some(100));
    let mut x = queue.zeros(8)?;
    let launch = loops::waits(&queue, Grid::new(8).local(4), &mut x);
    assert_outcome(
        launch.and_then(|()| queue.finish()),
        &["while (flag == 0)"],
        "a barrier",
    );
    let launch = loops::jumps(&queue, 1, &mut queue.zeros(1)?);
    assert_outcome(
        launch.and_then(|()| queue.finish()),
        &["after 100 iterations"],
        "a goto",
    );

    let text = "kernel void k(global int *x, global const int *input, int step) { for (int i = 0; i < 5; i += step) x[0]++; }";
    let program = Denying::load(&queue, Source::text(text))?;
    let launch = program.k(&queue, 1, &mut x, &queue.zeros(1)?, 0);
    assert_outcome(
        launch.and_then(|()| queue.finish()),
        &["after 100 iterations"],
        "a loaded program",
    );
    Ok(())
}
