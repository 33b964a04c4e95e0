//! What a driver in the table of `docs/internals/driver-faults.md` gets wrong.

use clbind::{ErrorKind, Grid, Result, kernel};
use clbind_tests::{assert_error, has_fault, queue};

/// Only errors count here, so that the test also passes on a driver that runs nothing.
#[test]
fn refuses_touching_maps() -> Result<()> {
    let mut x = queue().zeros::<u32>(2048)?;
    let (mut left, mut right) = x.split_at_mut(1024)?;
    left.with_mapped_mut(|_| right.with_mapped_mut(|_| ()))??;
    right.with_mapped_mut(|_| left.with_mapped_mut(|_| ()))??;
    right.with_mapped(|_| left.with_mapped_mut(|_| ()))??;

    let mut end_of_left = left.slice_mut(1000..)?;
    let start_of_right = right.cast::<u8>()?;
    start_of_right.with_mapped(|_| end_of_left.with_mapped_mut(|_| ()))?
}

#[kernel(src = "kernel void nothing() {}")]
fn nothing();

/// Only errors count here too.
#[test]
fn a_grid_that_ends_past_32_bits_is_refused_unless_the_driver_can_count_it() -> Result<()> {
    let queue = queue();
    nothing(&queue, Grid::new(1).offset(u32::MAX as usize - 1))?;
    let outcome = nothing(&queue, Grid::new(1).offset(1 << 32));
    if !has_fault(&queue, "truncates_grids_to_32_bits") {
        return outcome;
    }
    assert_error(outcome, ErrorKind::Limit, &["4294967297", "4294967295"]);
    Ok(())
}
