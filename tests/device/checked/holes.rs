//! Kernels that get past a plain test of each index. Those that are refused are in `tests/ui`.

use super::assert_fault;
use clbind::{ErrorKind, Float4, Grid, Local, Result, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(file = "kernels/holes.cl", checked)]
mod kernels {}

/// Launches with a view of `len` ints, and makes sure that the ints behind it stay zero.
#[track_caller]
fn run(
    len: usize,
    fault: Option<&str>,
    launch: impl Fn(&clbind::Queue, &mut clbind::Slice<i32>) -> Result<()>,
) -> Result<Vec<i32>> {
    let queue = queue();
    let mut all = queue.zeros(2048)?;
    let launched = launch(&queue, &mut all.slice_mut(..len)?);
    match fault {
        Some(part) => assert_fault(&queue, launched, &[part]),
        None => launched?,
    }
    let mut values = all.to_vec()?;
    assert!(values.drain(len..).all(|value| value == 0));
    Ok(values)
}

#[test]
fn signed_overflow_wraps() -> Result<()> {
    run(10, Some("`x[-2147483648]`"), |queue, x| {
        kernels::square(queue, 1, x, 10, 65536)
    })?;
    assert_eq!(
        run(10, None, |queue, x| kernels::square(queue, 1, x, 10, 3))?[3],
        1
    );
    Ok(())
}

#[test]
fn undefined_values_get_one_value() -> Result<()> {
    let x = run(20, None, |queue, x| {
        // Oclgrind's saturating conversion does not make 0 of NaN.
        let real = if clbind_tests::is_simulated(queue) {
            0.5
        } else {
            f32::NAN
        };
        kernels::unset(queue, 1, x, 0, 40, real)
    })?;
    assert_eq!((x[0], x[16]), (1 + 2 + 8, 4));
    run(20, Some("`x[2147483647]`"), |queue, x| {
        kernels::unset(queue, 1, x, 0, 0, 1e30)
    })
    .map(drop)
}

#[test]
fn an_index_is_read_once() -> Result<()> {
    let mut at = queue().upload(&[0, 1])?;
    let launch =
        |queue: &_, x: &mut _| kernels::changing(queue, 1, x, &mut queue.upload(&[0, 1])?, 2);
    assert_eq!(run(2, Some("`x[1000]`"), launch)?, [0, 5]);
    let queue = queue();
    assert_fault(
        &queue,
        kernels::changing(&queue, 1, &mut queue.zeros(2)?, &mut at, 2),
        &[],
    );
    assert_eq!(at.to_vec()?, [1000, 2]);
    Ok(())
}

#[test]
fn a_pointer_keeps_its_origin_through_swaps_and_helpers() -> Result<()> {
    run(1, Some("`few[500]`"), |queue, x| {
        kernels::alternate(queue, 1, x, &mut queue.zeros(1000)?, 3)
    })
    .map(drop)
}

#[test]
fn the_width_of_an_access_and_a_wrapping_offset_count() -> Result<()> {
    let queue = queue();
    let launch = |offset, index| kernels::wide(&queue, 1, &mut queue.zeros(40)?, offset, index);
    launch(16, 0).and_then(|()| queue.finish())?;
    launch(5, 0).and_then(|()| queue.finish())?;
    assert_fault(&queue, launch(32, 0), &["16 bytes from `bytes[32]` on"]);
    assert_fault(&queue, launch(0, 1 << 60), &["past any memory"]);
    let short = kernels::wide(&queue, 1, &mut queue.zeros(35)?, 0, 0);
    assert_fault(&queue, short, &["12 bytes from `bytes[24]` on"]);
    Ok(())
}

#[test]
fn empty_memory_faults_only_where_it_is_touched() -> Result<()> {
    let queue = queue();
    let (mut one, nothing) = (queue.zeros::<Float4>(1)?, queue.zeros(0)?);
    kernels::guarded(&queue, 1, &mut one, &nothing, 0)?;
    assert_eq!(one.to_vec()?, [Float4::splat(16.0)]);
    assert_fault(
        &queue,
        kernels::guarded(&queue, 1, &mut one.slice_mut(..0)?, &nothing, 0),
        &["has 0 elements"],
    );
    Ok(())
}

#[test]
fn a_cast_that_only_reads_may_drop_const() -> Result<()> {
    assert_eq!(
        run(1, None, |queue, x| kernels::peek(
            queue,
            1,
            x,
            &queue.upload(&[9])?
        ))?,
        [9]
    );
    Ok(())
}

#[test]
fn a_work_item_with_a_fault_still_reaches_the_barrier() -> Result<()> {
    let launch = |queue: &clbind::Queue, x: &mut _| {
        kernels::meet(
            queue,
            Grid::new(4).local(4),
            x,
            &queue.upload(&[0, 1, 99, 3])?,
            Local::len(4),
        )
    };
    assert_eq!(
        run(4, Some("work-item 2 wrote `tile[99]`"), launch)?,
        [7; 4]
    );
    Ok(())
}

#[test]
fn a_loop_that_only_a_stray_read_would_end_ends() -> Result<()> {
    run(4, Some("`text[3]`"), |queue, x| {
        kernels::search(queue, 1, x, &queue.upload(&[1, 2, 3])?, 4, 0)
    })
    .map(drop)
}

#[test]
fn a_division_with_no_result_faults() -> Result<()> {
    for (a, b, fault) in [
        (1, 0, "by zero"),
        (i32::MIN, -1, "overflows"),
        (-3, 1, "`x[-3]`"),
    ] {
        run(8, Some(fault), |queue, x| {
            kernels::quotient(queue, 1, x, a, b)
        })?;
    }
    Ok(())
}

#[test]
fn private_objects_have_bounds_as_a_whole() -> Result<()> {
    for (at, fault) in [(2, "`x[1000]`"), (3, "`pair"), (1, "lane 4")] {
        run(8, Some(fault), |queue, x| kernels::own(queue, 1, x, at))?;
    }
    run(8, None, |queue, x| kernels::own(queue, 1, x, 0)).map(drop)
}

/// A work-group that is too large for the driver's stack is refused.
#[test]
fn keeps_work_groups_on_the_stack() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    // rusticl takes over a minute to build it.
    if !clbind_tests::has_fault(&queue, "fails_on_extreme_kernels") {
        kernels::heavy(&queue, 1, &mut x, 5)?;
        assert_eq!(x.to_vec()?, [5]);
    }
    if clbind_tests::has_fault(&queue, "keeps_work_groups_on_the_stack") {
        assert_error(
            kernels::heavy(&queue, Grid::new(256).local(256), &mut x, 5),
            ErrorKind::Limit,
            &["256 work-items"],
        );
    }
    Ok(())
}

#[test]
fn the_devices_branches_and_the_sources_own_names_are_what_is_checked() -> Result<()> {
    run(4, Some("`x[9]`"), |queue, x| {
        kernels::disguised(queue, 1, x, 9)
    })?;
    let (queue, mut x) = (queue(), [0; 4]);
    plain_reading(&queue, 1, &mut x)?;
    assert_eq!(
        x[0] == 1,
        queue
            .device()
            .has_extension("cl_khr_global_int32_base_atomics")
    );
    assert_eq!(x[1], 0);
    Ok(())
}

#[kernel(src = "kernel void plain_reading(global int *x) {
    #ifdef cl_khr_global_int32_base_atomics
        x[0] = 1;
    #endif
    #if !defined(__OPENCL_VERSION__) || defined(cl_no_such_extension)
        x[1] = 1;
    #endif
    }")]
fn plain_reading(x: &mut [i32]);

#[test]
fn a_spliced_trigraph_is_not_decoded_again() -> Result<()> {
    assert_eq!(
        run(1, None, |queue, x| kernels::trigraph(queue, 1, x, 5))?,
        [i32::from(b'=')]
    );
    Ok(())
}

#[test]
fn padding_gives_an_index_one_value() -> Result<()> {
    run(1, Some("`x"), |queue, x| kernels::padding(queue, 1, x, 5)).map(drop)
}

#[test]
fn a_struct_with_a_const_field_is_copied() -> Result<()> {
    assert_eq!(
        run(2, None, |queue, x| kernels::fixed_field(queue, 1, x, 1))?,
        [1, 0]
    );
    Ok(())
}

#[test]
fn bytes_that_are_written_as_one_type_are_read_as_another() -> Result<()> {
    let x = run(6, None, |queue, x| kernels::punned(queue, 1, x, 0))?;
    assert_eq!(x, [3, 0, 1 << 30, 1 << 30, 5, 6]);
    let queue = queue();
    let (mut bits, mut whole) = (queue.zeros(1)?, queue.var(0)?);
    kernels::punned_union(&queue, 1, &mut bits, &mut whole, 0)?;
    assert_eq!(whole.get()?, 1 << 30);
    Ok(())
}
