//! The three ways to write `#[kernel]`, and its options.

use clbind::{Buffer, Queue, Result, Slice, kernel};
use clbind_tests::queue;

#[kernel(file = "kernels/blas.cl", generic(TYPE: Float))]
mod blas {}

#[test]
fn a_module_infers_its_functions() -> Result<()> {
    let queue = queue();
    let x = queue.upload(&[1.0f32, 2.0, 3.0])?;
    let mut y = queue.zeros::<f32>(3)?;
    // SAFETY: both have `n` elements.
    unsafe { blas::axpy(&queue, 3, &mut y, &x, 2.0, 3) }?;
    assert_eq!(y.to_vec()?, [2.0, 4.0, 6.0]);
    Ok(())
}

#[kernel(src = "kernel void paint(global int *image) { image[get_global_id(0)] = 255; }")]
unsafe fn paint(image: &mut Buffer<i32>);

struct Painter;

impl Painter {
    #[kernel(src = "kernel void paint(global int *image) { image[get_global_id(0)] = 7; }")]
    unsafe fn paint(image: &mut Slice<i32>);
}

#[test]
fn a_function_is_checked_and_may_stand_in_an_impl() -> Result<()> {
    let queue = queue();
    let mut image = queue.zeros(3)?;
    // SAFETY: the grids are no longer than the image.
    unsafe {
        paint(&queue, 2, &mut image)?;
        Painter::paint(&queue, 1, &mut image)?;
    }
    assert_eq!(image.to_vec()?, [7, 255, 0]);
    Ok(())
}

#[test]
fn a_block_shares_a_source_and_may_rename_kernels() -> Result<()> {
    type Numbers = Slice<i32>;
    type Amount = i32;
    #[kernel(src = "kernel void addTo(global int *x, int n) { *x += n; }
                    kernel void negate(global int *x) { *x = -*x; }")]
    unsafe extern "OpenCL" {
        #[link_name = "addTo"]
        unsafe fn add_to(x: &mut Numbers, n: Amount);
        unsafe fn negate<'a>(x: &'a mut Slice<i32>);
        #[cfg(any())]
        unsafe fn negate(x: &mut Slice<u8>);
    }
    let queue = queue();
    let mut x = queue.upload(&[1])?;
    // SAFETY: one work-item, one element.
    unsafe {
        add_to(&queue, 1, &mut x, 4)?;
        negate(&queue, 1, &mut x)?;
    }
    assert_eq!(x.to_vec()?, [-5]);
    Ok(())
}

#[kernel(file = "kernels/blas.cl", generic(TYPE: Scalar))]
mod mixed {
    unsafe extern "OpenCL" {
        #[grid(y.len())]
        pub safe fn axpy<TYPE: Scalar>(
            y: &mut Slice<TYPE>,
            #[len(y.len())] x: &Slice<TYPE>,
            a: TYPE,
            #[value(y.len())] n: u32,
        );
    }

    pub fn add(queue: &Queue, y: &mut Slice<i32>, x: &Slice<i32>) -> Result<()> {
        axpy(queue, y, x, 1)
    }
}

#[test]
fn a_module_keeps_its_items_and_prefers_declared_functions() -> Result<()> {
    let queue = queue();
    let mut y = queue.upload(&[1, 2])?;
    mixed::add(&queue, &mut y, &queue.upload(&[10, 20])?)?;
    assert_eq!(y.to_vec()?, [11, 22]);
    Ok(())
}

#[kernel(
    file = ["kernels/prelude.cl", "kernels/scale.cl"],
    include = ["kernels/include"],
    read_only(scale.from),
    options = "  -Werror   -cl-mad-enable"
)]
mod joined {}

#[test]
fn files_are_joined_and_includes_embedded() -> Result<()> {
    let queue = queue();
    let mut to = queue.zeros(1)?;
    // SAFETY: one work-item, one element each.
    unsafe { joined::scale(&queue, 1, &mut to, &queue.upload(&[2.0])?) }?;
    assert_eq!(to.to_vec()?, [6.0]);
    let program = joined::program(&queue)?;
    assert_eq!(program.options(), "-Werror -cl-mad-enable");
    assert!(program.source().contains("#define SCALE 3"));
    assert!(!program.source().contains("#include"));
    Ok(())
}

#[kernel(
    src = "kernel void fixed(global real *x) {
        x[0] = SQ(1 + SIZE); x[1] = FAST; x[2] = -1 < UNSIGNED; x[3] = 1-LOW; x[4] = TENTH; x[5] = OFF;
    }",
    define(SIZE = 2, FAST, real = "float", "SQ(x)" = "((x)*(x))", UNSIGNED = 4u32, LOW = -3,
           TENTH = 0.1f32, OFF = false)
)]
mod fixed {}

#[test]
fn fixed_macros_reach_the_kernel() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(6)?;
    // SAFETY: it writes six elements.
    unsafe { fixed::fixed(&queue, 1, &mut x) }?;
    assert_eq!(x.to_vec()?, [9.0, 1.0, 0.0, 4.0, 0.1, 0.0]);
    Ok(())
}

mod facade {
    pub use clbind as gpu;
}

#[kernel(src = "kernel void one(global int *x) { *x = 1; }", crate = crate::forms::facade::gpu)]
mod through_facade {}

macro_rules! stamped {
    ($name:ident, $ty:ty, $source:literal, $least:expr) => {
        #[kernel(src = $source)]
        unsafe extern "OpenCL" {
            #[grid(1)]
            safe fn $name(#[len($least)] x: &mut Slice<$ty>);
        }
    };
}
stamped!(two, u16, "kernel void two(global ushort *x) { *x = 2; }", 1);

#[test]
fn it_works_through_re_exports_and_other_macros() -> Result<()> {
    let queue: Queue = queue();
    let (mut one, mut short) = (queue.var(0)?, queue.var(0)?);
    // SAFETY: one work-item, one element.
    unsafe { through_facade::one(&queue, 1, &mut one) }?;
    two(&queue, &mut short)?;
    assert_eq!((one.get()?, short.get()?), (1, 2));
    Ok(())
}

#[kernel(
    src = "\u{200b}kernel\u{a0}void pasted(global\u{2003}int *x,\u{3000}int a) {
\u{a0}\u{a0}x[get_glo\u{ad}bal_id(0)] = a + sizeof \"\u{a0}\";\u{200e}
}"
)]
unsafe fn pasted(x: &mut i32, a: i32);

#[kernel(src = "
#ifndef __FLT_RADIX__
#error this needs a macro that devices have, and that clbind does not assume
#endif
#ifdef __FLT_MANT_DIG__
typedef int number;
#else
#error so does this
#endif
kernel void demanding(global number *x) { *x = 5; }")]
unsafe fn demanding(x: &mut i32);

#[test]
fn pasted_spaces_and_errors_for_other_devices_are_no_obstacle() -> clbind::Result<()> {
    let (queue, mut x) = (queue(), 0);
    // SAFETY: one work-item, one element.
    unsafe { pasted(&queue, 1, &mut x, 10) }?;
    assert_eq!(x, 13, "a literal keeps its two bytes");
    // SAFETY: likewise.
    unsafe { demanding(&queue, 1, &mut x) }?;
    assert_eq!(x, 5);
    Ok(())
}

#[test]
fn a_checked_function_has_the_devices_version_macros() -> Result<()> {
    #[kernel(
        src = "kernel void versions(global int *x) { x[0] = __OPENCL_VERSION__, x[1] = __OPENCL_C_VERSION__; }"
    )]
    unsafe extern "OpenCL" {
        #[grid(1)]
        fn versions(x: &mut [i32]);
        #[link_name = "versions"]
        #[grid(1)]
        safe fn plain(#[len(2)] x: &mut [i32]);
    }
    let (mut checked, mut real) = ([0; 2], [0; 2]);
    versions(&queue(), &mut checked)?;
    plain(&queue(), &mut real)?;
    assert_eq!(checked, real);
    Ok(())
}
