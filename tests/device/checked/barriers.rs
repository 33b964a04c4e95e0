//! Checks beside a barrier that a launch may pass by. `random_kernels groups` tries many more.

use super::assert_fault;
use clbind::{Queue, Result, Slice, kernel};
use clbind_tests::queue;

#[kernel(src = "
#define I get_local_id(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)

kernel void in_an_if(global int *x, int on) {
    if (on) {
        BARRIER;
        x[I] += 1;
    }
    x[I] += 10;
}

kernel void after_a_return(global int *x, int on) {
    if (!on) return;
    BARRIER;
    if (I == 1) return;
    x[I] += 1;
}

kernel void with_a_continue(global int *x, int on) {
    for (int turn = 0; turn < 3; turn++) {
        if (on) {
            BARRIER;
            if (I == turn) continue;
            x[I] += 1;
        }
        x[I] += 10;
    }
}

int load(global int *x, int on) {
    if (on) {
        BARRIER;
        if (I == 1) return 5;
        x[I] += 1;
    }
    return x[I];
}

kernel void with_a_result(global int *x, int on) {
    int loaded = load(x, on);
    x[I] += 10 * loaded;
}

kernel void in_an_operand(global int *x, int on) {
    int loaded = on ? load(x, on) + x[I] : 0;
    x[I] = loaded;
}

kernel void out_of_a_switch(global int *x, int on) {
    switch (on) {
    case 1:
        BARRIER;
        if (I == 1) break;
        x[I] += 1;
    }
    x[I] += 10;
}

kernel void out_of_an_expression(global int *x, int on) {
    BARRIER;
    int added = ({ if (I == 1) return; on; });
    x[I] += added;
}")]
extern "OpenCL" {
    #[grid(8, local(8))]
    fn in_an_if(x: &mut Slice<i32>, on: i32);
    #[grid(8, local(8))]
    fn after_a_return(x: &mut Slice<i32>, on: i32);
    #[grid(8, local(8))]
    fn with_a_continue(x: &mut Slice<i32>, on: i32);
    #[grid(8, local(8))]
    fn with_a_result(x: &mut Slice<i32>, on: i32);
    #[grid(8, local(8))]
    fn in_an_operand(x: &mut Slice<i32>, on: i32);
    #[grid(8, local(8))]
    fn out_of_a_switch(x: &mut Slice<i32>, on: i32);
    #[grid(8, local(8))]
    fn out_of_an_expression(x: &mut Slice<i32>, on: i32);
}

type Launch = fn(&Queue, &mut Slice<i32>, i32) -> Result<()>;

/// Lends four elements to eight work-items.
#[track_caller]
fn assert_writes(launch: Launch, expected: [i32; 4]) -> Result<()> {
    let queue = queue();
    let mut all = queue.zeros(8)?;
    let launched = launch(&queue, &mut all.slice_mut(..4)?, 1);
    assert_fault(&queue, launched, &["`x` has 4 elements"]);
    assert_eq!(all.to_vec()?, [expected, [0; 4]].concat());
    Ok(())
}

/// Each work-item makes its own checks.
#[test]
fn follows_the_first_work_item() -> Result<()> {
    assert_writes(in_an_if, [11; 4])?;
    assert_writes(after_a_return, [1, 0, 1, 1])
}

#[test]
fn a_jump_that_some_work_items_take_skips_what_it_should() -> Result<()> {
    assert_writes(with_a_continue, [22, 22, 22, 33])?;
    assert_writes(with_a_result, [11, 50, 11, 11])
}

#[test]
fn a_barrier_may_stand_in_a_conditional_operand() -> Result<()> {
    assert_writes(in_an_operand, [2, 5, 2, 2])
}

#[test]
fn a_work_item_may_jump_out_of_an_expression_beside_a_barrier() -> Result<()> {
    assert_writes(out_of_an_expression, [1, 0, 1, 1])
}

/// Some work-items also jump out of the `switch`.
#[test]
fn aborts_on_barriers_in_switches() -> Result<()> {
    assert_writes(out_of_a_switch, [11, 10, 11, 11])
}
