//! What a driver in the table of `docs/drivers.md` gets wrong. Each test has the name of its row.

use clbind::Result;
use clbind_tests::queue;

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
