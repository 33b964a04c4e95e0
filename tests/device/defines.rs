//! `#[define]` parameters.

use clbind::{ErrorKind, Result, Slice, kernel};
use clbind_tests::{assert_error, queue, with_doubles};

#[kernel(
    src = "kernel void window_sum(global float *out, global const float *x) {
    float window[SIZE];
    for (int i = 0; i < SIZE; i++) window[i] = x[i];
    for (int i = 0; i < SIZE; i++) *out += window[i];
}"
)]
unsafe extern "OpenCL" {
    #[grid(1)]
    #[requires(size > 0 && size <= 256)]
    safe fn window_sum(
        #[len(1)] out: &mut f32,
        #[define(SIZE)] size: i32,
        #[len(size)] x: &Slice<f32>,
    );
    #[grid(1)]
    #[requires(size > 0 && size <= 256)]
    #[link_name = "window_sum"]
    safe fn whole_sum(
        #[len(1)] out: &mut f32,
        x: &Slice<f32>,
        #[define(SIZE)]
        #[value(x.len())]
        size: usize,
    );
}

#[test]
fn an_array_is_sized_at_run_time() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1.0, 2.0, 3.0, 4.0, 5.0])?;
    for (size, expected) in [("3", 6.0), ("5", 15.0), ("3", 6.0)] {
        let mut out = 0.0;
        window_sum(&queue, &mut out, size.parse().unwrap(), &x)?;
        assert_eq!(out, expected);
    }
    let mut out = 0.0;
    whole_sum(&queue, &mut out, &x.slice(3..)?)?;
    assert_eq!(out, 9.0);
    Ok(())
}

#[test]
fn conditions_come_before_the_build() -> Result<()> {
    let queue = queue();
    let refused = window_sum(&queue, &mut 0.0, -1, &queue.zeros(1)?);
    assert_error(refused, ErrorKind::InvalidArgument, &["size > 0"]);
    Ok(())
}

#[kernel(src = "kernel void bits(global ulong *out) {
    out[0] = as_uint(F); out[1] = as_ulong(D); out[2] = as_ulong(L); out[3] = as_uint(I);
    out[4] = U; out[5] = B;
}")]
unsafe fn bits(
    out: &mut [u64],
    #[define(F)] f: f32,
    #[define(D)] d: f64,
    #[define(L)] l: i64,
    #[define(I)] i: i32,
    #[define(U)] u: u64,
    #[define(B)] b: bool,
);

#[test]
fn the_kernel_sees_the_same_bits() -> Result<()> {
    let queue = queue();
    with_doubles(&queue, check_bits(&queue))
}

fn check_bits(queue: &clbind::Queue) -> Result<()> {
    let nans = (
        f32::from_bits(0xffc0_1234),
        f64::from_bits(0x7ff8_0000_dead_beef),
    );
    for (f, d, l, i, u, b) in [
        (0.1f32, 0.1f64, i64::MIN, i32::MIN, u64::MAX, true),
        (-0.0, -0.0, i64::MAX, -1, 0, false),
        (f32::INFINITY, f64::NEG_INFINITY, -1, i32::MAX, 1, true),
        (f32::from_bits(1), f64::from_bits(1), 0, 0, 1 << 63, true),
        (nans.0, nans.1, 0, 0, 0, false),
    ] {
        let mut out = [0; 6];
        // SAFETY: it writes six elements.
        unsafe { bits(queue, 1, &mut out, f, d, l, i, u, b) }?;
        assert_eq!(
            out,
            [
                f.to_bits().into(),
                d.to_bits(),
                l as u64,
                (i as u32).into(),
                u,
                b.into()
            ]
        );
    }
    Ok(())
}
