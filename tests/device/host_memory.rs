//! Single values, and host memory as a parameter.

use clbind::{ErrorKind, Result, Var, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(src = "
    kernel void increment(global int *counter) { *counter += 1; }
    kernel void weigh(global float *to, global const float *from, constant float *weight) {
        to[get_global_id(0)] += *weight * from[get_global_id(0)];
    }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn increment(#[len(1)] counter: &mut i32);
    #[grid(1)]
    #[link_name = "increment"]
    safe fn increment_on_device(#[len(1)] counter: &mut Var<i32>);
    #[grid(from.len())]
    safe fn weigh(#[len(from.len())] to: &mut [f32], from: &[f32], #[len(1)] weight: &f32);
}

#[test]
fn a_plain_integer_comes_back_changed() -> Result<()> {
    let mut count = 41;
    increment(&queue(), &mut count)?;
    assert_eq!(count, 42);
    Ok(())
}

#[test]
fn a_var_stays_on_the_device() -> Result<()> {
    let queue = queue();
    let mut flag = queue.var(0)?;
    for expected in 1..=3 {
        increment_on_device(&queue, &mut flag)?;
        assert_eq!(flag.get()?, expected);
    }
    flag.set(-5)?;
    increment_on_device(&queue, &mut flag)?;
    assert_eq!((flag.get()?, flag.len()), (-4, 1));
    Ok(())
}

#[test]
fn host_slices_are_copied_in_and_back() -> Result<()> {
    let queue = queue();
    let mut to = vec![1.0, 1.0, 1.0];
    weigh(&queue, &mut to, &[2.0, 3.0], &0.5)?;
    weigh(&queue, &mut [], &[], &0.5)?;
    let short = weigh(&queue, &mut to, &[1.0; 4], &1.0);
    assert_error(
        short,
        ErrorKind::InvalidArgument,
        &["`to` has 3 elements", "needs 4"],
    );
    assert_eq!(to, [2.0, 2.5, 1.0]);
    Ok(())
}
