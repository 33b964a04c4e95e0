//! `Opaque`, with which other crates' types cross.

#![forbid(unsafe_code)]

use clbind::bytemuck::{Pod, cast_slice, cast_slice_mut};
use clbind::{DeviceType, ErrorKind, Local, Opaque, Queue, Result, Slice, Source, kernel};
use clbind_tests::{assert_error, queue};

/// A library knows this much of a field's elements. Each type brings its own source.
trait Field: Pod {
    const SOURCE: &str;
}

impl Field for u128 {
    const SOURCE: &str = "typedef struct { ulong low, high; } F;
        F add(F a, F b) { F sum = { a.low + b.low, a.high + b.high }; sum.high += sum.low < a.low; return sum; }";
}

impl Field for [u8; 4] {
    const SOURCE: &str = "typedef union { uint word; uchar bytes[4]; } F;
        F add(F a, F b) { a.word ^= b.word; return a; }";
}

#[kernel(program = Vectors)]
extern "OpenCL" {
    #[grid(x.len())]
    fn shift<F: Field>(x: &mut Slice<Opaque<F>>, by: Opaque<F>);
}

const SHIFT: &str =
    "kernel void shift(global F *x, F by) { x[get_global_id(0)] = add(x[get_global_id(0)], by); }";

fn shift_with<F: Field>(queue: &Queue, field: &str, values: &mut [F], by: F) -> Result<()> {
    let program = Vectors::load(queue, Source::text(format!("{field}\n{SHIFT}")))?;
    let mut x = queue.upload::<Opaque<F>>(cast_slice(values))?;
    program.shift(queue, &mut x, Opaque(by))?;
    x.read(cast_slice_mut(values))
}

#[test]
fn a_generic_library_launches_a_loaded_kernel() -> Result<()> {
    let queue = queue();
    let mut wide = [u64::MAX.into(), 5u128];
    shift_with(&queue, u128::SOURCE, &mut wide, 1)?;
    assert_eq!(wide, [1 << 64, 6]);
    let mut narrow = [[1u8, 2, 3, 4]];
    shift_with(&queue, <[u8; 4]>::SOURCE, &mut narrow, [1; 4])?;
    assert_eq!(narrow, [[0, 3, 2, 5]]);
    Ok(())
}

#[test]
fn each_type_is_compared_by_itself() -> Result<()> {
    let queue = queue();
    let program = Vectors::load(&queue, Source::text(format!("{}\n{SHIFT}", u128::SOURCE)))?;
    program.shift(&queue, &mut queue.zeros(1)?, Opaque(1u128))?;
    let outcome = program.shift(&queue, &mut queue.zeros(1)?, Opaque([1u8; 4]));
    assert_error(
        outcome,
        ErrorKind::Mismatch,
        &["of its own size", "a type of 16 bytes"],
    );

    let number = "typedef uint F; F add(F a, F b) { return a + b; }";
    assert_error(
        shift_with(&queue, number, &mut [[0u8; 4]], [0; 4]),
        ErrorKind::Mismatch,
        &["only for a struct or a union", "`u32`"],
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Tagged {
    tag: u32,
    pair: Opaque<[u32; 2]>,
}

#[kernel(src = "
typedef struct { float4 v; } Wide;
typedef struct { uint tag; struct { uint a, b; } pair; } Tagged;
kernel void reverse(global Wide *x, local Wide *t) {
    t[get_local_id(0)] = x[get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    x[get_local_id(0)].v = t[1 - get_local_id(0)].v;
}
kernel void tag(global Tagged *x) { x->tag = x->pair.b; }")]
extern "OpenCL" {
    #[grid(groups(1), local(2))]
    fn reverse(x: &mut Slice<Opaque<[u8; 16]>>, #[value(2)] t: Local<Opaque<[u8; 16]>>);
    #[grid(1)]
    fn tag(x: &mut Tagged);
}

#[kernel(src = "kernel void swap(global T *x) { T first = x[0]; x[0] = x[1]; x[1] = first; }")]
#[grid(1)]
fn swap<T: DeviceType>(x: &mut [T]);

#[test]
fn it_crosses_wherever_a_struct_does() -> Result<()> {
    let queue = queue();
    // The view starts at an odd byte, though the kernel's struct is aligned to 16.
    let mut bytes = queue.upload(&[[0].as_slice(), &[1u8; 16], &[2; 16]].concat())?;
    reverse(&queue, &mut bytes.slice_mut(1..)?.cast_mut()?)?;
    assert_eq!(bytes.to_vec()?[1..], [[2; 16], [1; 16]].concat());

    let mut tagged = Tagged {
        tag: 0,
        pair: Opaque([3, 4]),
    };
    tag(&queue, &mut tagged)?;
    assert_eq!(tagged.tag, 4);

    let mut numbers = [Opaque(1u128), Opaque(2)];
    swap(&queue, &mut numbers)?;
    assert_eq!(numbers, [Opaque(2), Opaque(1)]);
    Ok(())
}
