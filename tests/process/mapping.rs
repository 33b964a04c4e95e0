//! Mapping on a device that shares the host's memory, and on one that does not.

use crate::{count, with_shim};
use clbind::{Result, Slice, kernel};
use clbind_shim::state;
use clbind_tests::queue;
use opencl3::device::CL_DEVICE_HOST_UNIFIED_MEMORY;
use std::panic::{AssertUnwindSafe, catch_unwind};

fn assert_a_panic_keeps_the_changes() {
    let mut x = queue().upload(&[1, 2, 3]).unwrap();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        x.slice_mut(1..).unwrap().with_mapped_mut(|x| {
            x[0] = 20;
            panic!("the closure gives up");
        })
    }));
    assert!(outcome.is_err());
    assert_eq!(x.to_vec().unwrap(), [1, 20, 3]);
}

#[test]
fn changes_before_a_panic_are_kept() {
    assert_a_panic_keeps_the_changes();
}

#[test]
fn changes_before_a_panic_are_kept_where_a_copy_is_lent() {
    with_shim(|| {
        state().is_discrete = true;
        assert_a_panic_keeps_the_changes();
        assert_eq!(count("clEnqueueMapBuffer"), 0);
    });
}

#[kernel(src = "kernel void add_one(global int *x) { x[get_global_id(0)] += 1; }")]
#[grid(x.len())]
fn add_one(x: &mut Slice<i32>);

fn maps_in_use() -> usize {
    count("clEnqueueMapBuffer") - count("clEnqueueUnmapMemObject")
}

fn work_on_one_half_while_the_other_is_lent() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(2048)?;
    let (mut left, mut right) = x.split_at_mut(1024)?;
    left.with_mapped_mut(|left| {
        left.fill(7);
        assert_eq!(maps_in_use(), 0);
        right.fill(1)?;
        add_one(&queue, &mut right)
    })??;
    right.slice(1..)?.cast::<u32>()?.with_mapped(|right| {
        assert_eq!(right, [2; 1023]);
        assert_eq!(maps_in_use(), 0);
        add_one(&queue, &mut left)
    })??;
    assert_eq!(x.to_vec()?, [[8; 1024], [2; 1024]].concat());
    Ok(())
}

#[test]
fn no_part_of_a_buffer_is_mapped_while_another_can_be_written() {
    with_shim(|| work_on_one_half_while_the_other_is_lent().unwrap());
}

#[test]
fn a_view_that_borrows_the_whole_buffer_is_mapped() {
    with_shim(|| {
        state().answers = &[(CL_DEVICE_HOST_UNIFIED_MEMORY, &[1, 0, 0, 1])];
        let mut x = queue().zeros::<u32>(8).unwrap();
        drop(x.split_at_mut(4).unwrap());
        let mut part = x.slice_mut(1..).unwrap();
        assert_eq!(part.with_mapped_mut(|_| maps_in_use()).unwrap(), 1);
    });
}
