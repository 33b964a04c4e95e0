//! Rust generics as macros.

use clbind::half::f16;
use clbind::{ErrorKind, Float4, Queue, Result, Scalar, Slice, kernel};
use clbind_tests::{assert_error, queue, with_doubles};

#[kernel(file = "kernels/blas.cl", generic(TYPE: Scalar))]
mod blas {}

fn check_axpy<T: Scalar>(queue: &Queue, x: [T; 3], y: [T; 3], a: T) -> Result<()> {
    let mut result = queue.upload(&y)?;
    // SAFETY: both have `n` elements.
    unsafe { blas::axpy(queue, 3, &mut result, &queue.upload(&x)?, a, 3) }?;
    assert_eq!(result.to_vec()?, [0, 1, 2].map(|i| y[i] + a * x[i]));
    Ok(())
}

#[test]
fn one_kernel_serves_every_scalar() -> Result<()> {
    let queue = queue();
    macro_rules! integers {
        ($($ty:ty)+) => {$(
            check_axpy::<$ty>(&queue, [1, <$ty>::MAX / 4, <$ty>::MIN / 4], [5, 6, 7], 3)?;
        )+};
    }
    integers!(i8 u8 i16 u16 i32 u32 i64 u64);
    check_axpy::<f32>(&queue, [0.5, -2.0, 1e6], [1.0, 2.0, 3.0], 0.25)?;
    let doubles = check_axpy::<f64>(&queue, [0.5, -2.0, 1e14], [1e-3, 2.0, 3.0], 0.25);
    with_doubles(&queue, doubles)
}

#[test]
fn half_computes_or_names_its_extension() {
    let queue = queue();
    let [x, y] = [[0.5, -2.0, 64.0], [1.0, 2.0, 3.0]].map(|lanes| lanes.map(f16::from_f32));
    let outcome = check_axpy(&queue, x, y, f16::from_f32(0.25));
    if queue.device().has_extension("cl_khr_fp16") {
        outcome.unwrap();
    } else {
        assert_error(outcome, ErrorKind::Unsupported, &["`axpy`", "cl_khr_fp16"]);
    }
}

#[kernel(src = "kernel void widen(global float *to, global const half *from) {
    to[get_global_id(0)] = vload_half(get_global_id(0), from);
}")]
mod storage {}

#[test]
fn half_is_stored_on_any_device() -> Result<()> {
    let queue = queue();
    let mut to = queue.zeros(1)?;
    // SAFETY: one work-item, one element each.
    unsafe { storage::widen(&queue, 1, &mut to, &queue.upload(&[f16::from_f32(1.5)])?) }?;
    assert_eq!(to.to_vec()?, [1.5]);
    Ok(())
}

#[kernel(
    src = "kernel void rows(global TYPE (*x)[N]) {
        for (int i = 0; i < N; i++) x[get_global_id(0)][i] = ON ? (TYPE)(i + SHIFT) : (TYPE)0;
    }",
    generic(TYPE: DeviceType, const N: usize, const SHIFT: i32, const ON: bool)
)]
mod tiled {}

#[test]
fn generics_travel_as_build_options() -> Result<()> {
    let queue = queue();
    let program = tiled::program::<f32, 16, -2, true>(&queue)?;
    assert_eq!(
        program.options(),
        "-D TYPE=float -D N=16UL -D SHIFT=(-2) -D ON=1"
    );
    let mut x = queue.zeros::<[Float4; 2]>(1)?;
    // SAFETY: one work-item, one row.
    unsafe { tiled::rows::<_, 2, -2, true>(&queue, 1, &mut x) }?;
    assert_eq!(x.to_vec()?, [[Float4::splat(-2.0), Float4::splat(-1.0)]]);
    Ok(())
}

#[test]
fn an_instantiation_is_built_once_for_a_device() -> Result<()> {
    let first = blas::program::<u16>(&queue())?;
    let second = blas::program::<u16>(&queue())?;
    let other = blas::program::<i16>(&queue())?;
    assert!(
        std::ptr::eq(first.log(), second.log()) && std::ptr::eq(first.source(), second.source())
    );
    assert!(!std::ptr::eq(first.source(), other.source()));
    Ok(())
}

trait Index: clbind::Integer {}
impl Index for u32 {}

#[kernel(src = "kernel void iota(global I *x, I n) { for (I i = 0; i < n; i++) x[i] = i; }")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn iota<I>(x: &mut Slice<I>, #[value(x.len())] n: I)
    where
        I: Index;
}

#[test]
fn a_subtrait_is_a_bound() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros::<u32>(3)?;
    iota(&queue, &mut x)?;
    assert_eq!(x.to_vec()?, [0, 1, 2]);
    Ok(())
}
