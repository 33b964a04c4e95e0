//! `#[host]` parameters and fields of parameters, in attributes.

use clbind::ErrorKind::InvalidArgument;
use clbind::{DeviceType, Int2, Integer, Result, Slice, kernel};
use clbind_tests::{assert_error, queue};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Size {
    w: u16,
    h: i8,
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Frame {
    origin: Int2,
    size: Size,
    gain: f32,
}

#[kernel(
    types(Size, Frame),
    src = "
    #ifndef STEP
    #define STEP 1
    #endif
    kernel void count(global int *total) { atomic_add(total, STEP); }
    kernel void fill(global int *x, Size size) { x[get_global_id(1) * size.w + get_global_id(0)] = 1; }
    kernel void echo(global long *out, global const Frame *frame, long result) { *out = result; }"
)]
unsafe extern "OpenCL" {
    #[grid(threads)]
    #[requires(threads <= 100)]
    safe fn count(#[host] threads: usize, #[len(1)] total: &mut i32);

    #[link_name = "count"]
    #[grid(doubled)]
    fn count_by(
        #[host]
        #[value(2 * threads)]
        doubled: u8,
        #[host] threads: i64,
        total: &mut i32,
        #[define(STEP)] step: i32,
    );

    #[grid(size.w, size.h)]
    safe fn fill(#[len(size.w * size.h)] x: &mut Slice<i32>, size: Size);

    #[grid(1)]
    fn echo(out: &mut i64, frame: &Frame, #[value(frame.origin.y * frame.size.h)] result: i64);
}

#[test]
fn only_attributes_see_a_host_parameter() -> Result<()> {
    let (queue, mut total) = (queue(), 0);
    count(&queue, 7, &mut total)?;
    assert_eq!(total, 7);
    assert_error(
        count(&queue, 101, &mut total),
        InvalidArgument,
        &["`threads` is 101"],
    );
    Ok(())
}

#[test]
fn host_parameters_mix_with_defines_and_values() -> Result<()> {
    let (queue, mut total) = (queue(), 0);
    count_by(&queue, 3, &mut total, 100)?;
    count_by(&queue, 100, &mut total, 3)?;
    assert_eq!(total, 1200);
    assert_error(
        count_by(&queue, 128, &mut total, 1),
        InvalidArgument,
        &["`u8` holds 0 to 255"],
    );
    Ok(())
}

#[test]
fn attributes_read_the_fields_of_a_value() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(7)?;
    fill(&queue, &mut x, Size { w: 3, h: 2 })?;
    assert_eq!(x.to_vec()?, [1, 1, 1, 1, 1, 1, 0]);
    let outcome = fill(&queue, &mut x, Size { w: 4, h: 2 });
    assert_error(
        outcome,
        InvalidArgument,
        &["needs 8, where `size.w` is 4 and `size.h` is 2"],
    );
    assert_error(
        fill(&queue, &mut x, Size { w: 4, h: -1 }),
        InvalidArgument,
        &["meets -1"],
    );
    Ok(())
}

#[test]
fn attributes_read_nested_fields_and_lanes_of_host_memory() -> Result<()> {
    let (origin, size, mut out) = (Int2::new(5, 7), Size { w: 1, h: -3 }, 0);
    echo(
        &queue(),
        &mut out,
        &Frame {
            origin,
            size,
            gain: 0.0,
        },
    )?;
    assert_eq!(out, -21);
    Ok(())
}

#[test]
fn a_field_may_be_of_a_generic_integer() -> Result<()> {
    #[derive(Clone, Copy, DeviceType)]
    #[repr(C)]
    struct Span<T> {
        start: T,
        end: T,
    }

    #[kernel(src = "typedef struct { T start, end; } Span;
        kernel void count(global int *total, Span span) { atomic_inc(total); }")]
    #[grid(span.end - span.start)]
    fn count<T: Integer>(total: &mut i32, span: Span<T>);

    let mut total = 0;
    count(
        &queue(),
        &mut total,
        Span {
            start: 2i8,
            end: 127,
        },
    )?;
    assert_eq!(total, 125);
    Ok(())
}
