//! The mistakes that people make most.

use super::assert_fault;
use clbind::{ErrorKind, Grid, Result, kernel};
use clbind_tests::{assert_error, queue};

const FIRST_LINE: u32 = line!();
#[kernel(
    src = "kernel void median(global float *scratch, int size) {
        for (int k = 0; k < size; k++)
            scratch[get_global_id(0) * size + k] = k;
    }
    kernel void paint(global uchar *image) { ((global int *)image)[get_global_id(0)] = -1; }
    kernel void number(global int *x) { x[get_global_id(0)] = 1; }
    kernel void gather(global int *y, global const int *x, global const int *column) {
        y[get_global_id(0)] = x[column[get_global_id(0)]];
    }
    kernel void mark(global int *seen, global const bool *flag) { seen[*flag ? 1 : 0] = 1; }",
    checked
)]
mod usual {}

#[test]
fn too_little_scratch_is_named_with_its_index_length_and_lines() -> Result<()> {
    let queue = queue();
    let (launch, line) = (usual::median(&queue, 2, &mut queue.zeros(5)?, 5), line!());
    let (place, caller) = (
        format!("mistakes.rs:{}:", FIRST_LINE + 4),
        format!("mistakes.rs:{line}:"),
    );
    let first = "kernel `median`: work-item 1 wrote `scratch[5]`, but `scratch` has 5 elements";
    assert_fault(
        &queue,
        launch,
        &[
            first,
            &place,
            "scratch[get_global_id(0) * size",
            "launched at",
            &caller,
        ],
    );
    Ok(())
}

#[test]
fn bytes_that_are_written_as_ints_fault() -> Result<()> {
    let queue = queue();
    assert_fault(
        &queue,
        usual::paint(&queue, 16, &mut queue.zeros(16)?),
        &["wrote 4 bytes", "has 16 elements"],
    );
    Ok(())
}

#[test]
fn extra_work_items_leave_the_rest_of_a_buffer_alone() -> Result<()> {
    let queue = queue();
    for start in [0, 3, 256] {
        let mut all = queue.zeros(512)?;
        let launch = usual::number(
            &queue,
            Grid::new(10).local(16).round_up(),
            &mut all.slice_mut(start..start + 10)?,
        );
        assert_fault(&queue, launch, &["has 10 elements"]);
        let expected = (0..512).map(|i| i32::from((start..start + 10).contains(&i)));
        assert_eq!(all.to_vec()?, Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn a_bad_index_in_the_data_faults_and_the_next_launch_is_right() -> Result<()> {
    let queue = queue();
    let (mut y, x) = (queue.zeros(3)?, queue.upload(&[10, 20, 30])?);
    let mut product = |columns: &[i32]| {
        usual::gather(&queue, 3, &mut y, &x, &queue.upload(columns)?)?;
        y.to_vec()
    };
    assert_error(
        product(&[0, -7, 2]),
        ErrorKind::Fault,
        &["work-item 1 read `x[-7]`"],
    );
    assert_eq!(product(&[2, 1, 0])?, [30, 20, 10]);
    queue.finish()
}

#[test]
fn any_byte_is_a_bool() -> Result<()> {
    let queue = queue();
    let mut seen = queue.zeros(256)?;
    usual::mark(&queue, 1, &mut seen, &queue.upload(&[200])?)?;
    assert_eq!(seen.to_vec()?.iter().position(|&it| it == 1), Some(1));
    Ok(())
}

#[test]
fn a_constant_index_is_judged_as_any_other() -> Result<()> {
    #[kernel(src = "kernel void pick(global int *x, int which) {
        int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, *last = &grid[1][2];
        int2 pairs[2];
        grid[1][0] += *last, pairs[1].y = 7;
        *x = which == 0 ? grid[0][3] * last[-2] + pairs[1][which + 1] : which == 1 ? grid[2][0] : grid[0][-1];
    }")]
    fn pick(x: &mut i32, which: i32);

    let (queue, mut x) = (queue(), 0);
    pick(&queue, 1, &mut x, 0)?;
    assert_eq!(x, 107);
    assert_fault(
        &queue,
        pick(&queue, 1, &mut x, 1),
        &[
            "read `grid` at index 6 when its rows",
            "has 6 elements in all",
        ],
    );
    assert_fault(&queue, pick(&queue, 1, &mut x, 2), &["`grid`"]);
    Ok(())
}
