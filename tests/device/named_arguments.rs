//! The structs of `named_arguments`.

use clbind::{ErrorKind, Float, Local, Result, Slice, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(checked, named_arguments, generic(T: Scalar, const STEP: u32), src = "
    struct shift { int by; };
    kernel void ramp(global T *out, int first, int in) {
        out[get_global_id(0)] = first + STEP * get_global_id(0) - in;
    }
    kernel void shift(global int *shift, struct shift queue, int N) { *shift = N << queue.by; }
    kernel void grid(void) {}")]
mod inferred {}

#[kernel(
    named_arguments,
    src = "
    kernel void scale(global T *x, global const T *by, local T *room, uint n, T extra) {
        x[get_global_id(0)] = x[get_global_id(0)] * (by ? *by : 1) + extra + n;
    }"
)]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    fn scale<'x, T>(
        x: &'x mut Slice<T>,
        by: Option<&'_ T>,
        room: Local<T>,
        #[value(x.len())] n: u32,
        extra: T,
    ) where
        T: Float + 'x;

    #[link_name = "scale"]
    unsafe fn scale_some<T: Float>(x: &mut [T], by: Option<&T>, room: Local<T>, n: u32, extra: T);

    #[cfg(any())]
    #[link_name = "scale"]
    fn absent<T: Float>(x: &mut [T], by: &Undeclared, room: Local<T>, n: u32, extra: T);
}

#[test]
fn fields_are_parameters_and_other_generics_go_on_launch() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros::<i16>(3)?;
    inferred::ramp {
        r#in: 1,
        first: 100,
        out: &mut out,
    }
    .launch::<5>(&queue, 3)?;
    assert_eq!(out.to_vec()?, [99, 104, 109]);

    let line = line!() + 1;
    let launch = |arguments: inferred::ramp<'_, i16>| arguments.launch::<5>(&queue, 4);
    let launched = launch(inferred::ramp {
        r#in: 1,
        first: 100,
        out: &mut out,
    });
    assert_error(
        launched.and_then(|()| queue.finish()),
        ErrorKind::Fault,
        &[&format!("named_arguments.rs:{line}")],
    );
    Ok(())
}

#[test]
fn names_of_kernels_structs_and_parameters_may_meet() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    let arguments = inferred::shift {
        shift: &mut x,
        queue: inferred::shift_ { by: 2 },
        N: 3,
    };
    arguments.launch::<u8, 1>(&queue, 1)?;
    inferred::grid {}.launch::<u8, 1>(&queue, 1)?;
    assert_eq!(x.to_vec()?, [12]);
    Ok(())
}

#[test]
fn declared_functions_keep_their_attributes_and_safety() -> Result<()> {
    let queue = queue();
    let mut x = queue.upload(&[1.0f32, 2.0])?;
    scale {
        x: &mut x,
        by: Some(&10.0),
        room: Local::len(1),
        extra: 0.5,
    }
    .launch(&queue)?;
    let mut x = x.to_vec()?;
    let arguments = scale_some {
        x: &mut x,
        by: None,
        room: Local::len(1),
        n: 1,
        extra: 0.0,
    };
    // SAFETY: there is an element for the one work-item.
    unsafe { arguments.launch(&queue, 1) }?;
    assert_eq!(x, [13.5, 22.5]);
    Ok(())
}
