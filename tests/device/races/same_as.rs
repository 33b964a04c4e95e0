//! Races between two parameters that `#[same_as]` gives one memory.

use clbind::{ErrorKind, Result, Slice, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(
    races(deny),
    src = "
kernel void shift(global const int *a, global int *out, int distance) { out[get_global_id(0)] = a[get_global_id(0) + distance] + 1; }"
)]
extern "OpenCL" {
    fn shift(#[same_as(out)] a: &Slice<i32>, out: &mut Slice<i32>, distance: i32);

    #[link_name = "shift"]
    fn shift_on_host(#[same_as(out)] a: &[i32], out: &mut [i32], distance: i32);
}

#[test]
fn both_parameters_are_checked_and_watched() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1, 2, 3])?;
    let mut on_device =
        |items, distance| shift(&queue, items, &mut x, distance).and_then(|()| queue.finish());
    on_device(3, 0)?;
    assert_error(on_device(2, 1), ErrorKind::Fault, &["data race"]);
    assert_error(on_device(1, 3), ErrorKind::Fault, &["`a[3]`"]);
    shift_on_host(&queue, 3, &mut [1, 2, 3], 0)?;
    assert_error(
        shift_on_host(&queue, 2, &mut [1, 2, 3], 1),
        ErrorKind::Fault,
        &["data race"],
    );
    Ok(())
}
