//! The macro knows neither a Rust struct's size nor a generic's, and must refuse nothing for that.

use super::assert_fault;
use clbind::*;
use clbind_tests::queue;

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Pair {
    a: u32,
    b: u32,
}

#[kernel(
    src = "
    typedef struct { Pair first; uint tag; } Holder;
    typedef union { Pair pair; ulong bits; } Either;
    Pair second(global const Pair *p) { return *(p + 1); }

    kernel void copies(global Pair *x) { Pair kept = x[0]; x[0] = x[1]; x[1] = kept; }
    kernel void through_a_helper(global Pair *x) { x[0] = second(x); }
    kernel void in_arrays(global Pair *x) {
        local Pair shared[2];
        Pair own[2];
        own[1] = x[1];
        shared[0] = own[1];
        x[0] = shared[0];
    }
    kernel void in_a_struct(global Pair *x) { Holder it = {x[1], 1}; x[0] = it.first; }
    kernel void in_a_union(global Pair *x) { Either it; it.bits = ~0UL; x[0] = it.pair; }
    kernel void by_pointers(global Pair *x) { global Pair *p = x; p++; x[p - x - 1] = *p; }
    kernel void by_size(global Pair *x) { uchar room[sizeof(Pair)]; ((global uint *)x)[0] = sizeof room; }
    kernel void at_once(global Pair *x) { x[0] = (Pair){5, 6}; }
    kernel void as_words(global Pair *x) { vstore2((uint2)(7, 8), 0, (global uint *)x); }",
    types(Pair),
    checked
)]
mod whole {}

#[test]
fn a_rust_struct_may_be_used_whole() -> Result<()> {
    type Launch = fn(&Queue, usize, &mut Slice<Pair>) -> Result<()>;
    let cases: [(Launch, [u32; 2]); 9] = [
        (whole::copies, [3, 4]),
        (whole::through_a_helper, [3, 4]),
        (whole::in_arrays, [3, 4]),
        (whole::in_a_struct, [3, 4]),
        (whole::in_a_union, [u32::MAX; 2]),
        (whole::by_pointers, [3, 4]),
        (whole::by_size, [8, 2]),
        (whole::at_once, [5, 6]),
        (whole::as_words, [7, 8]),
    ];
    let queue = queue();
    for (launch, [a, b]) in cases {
        let mut x = queue.upload(&[Pair { a: 1, b: 2 }, Pair { a: 3, b: 4 }])?;
        launch(&queue, 1, &mut x)?;
        assert_eq!(x.get(0)?, Pair { a, b });
    }
    let launch = whole::copies(&queue, 1, &mut queue.zeros(1)?);
    assert_fault(&queue, launch, &["`x[1]`"]);
    Ok(())
}

#[kernel(src = "kernel void bits(global uint *out, T x) {
    union { T value; uint bits; } it = {x};
    *out = it.bits;
}")]
extern "OpenCL" {
    #[grid(1)]
    fn bits<T: Scalar>(out: &mut u32, x: T);
}

#[kernel(src = "kernel void halves(global ushort *out, T x) {
    union { T value; ushort bits; } it = {x};
    *out = it.bits;
}")]
extern "OpenCL" {
    #[grid(1)]
    fn halves<T: DeviceType>(out: &mut u16, x: T);
}

#[test]
fn a_union_may_hold_a_generic_type_of_any_size() -> Result<()> {
    let (queue, mut word, mut half) = (queue(), 0, 0);
    bits(&queue, &mut word, 1.0f32)?;
    halves(&queue, &mut half, -1i16)?;
    assert_eq!((word, half), (1.0f32.to_bits(), u16::MAX));
    bits(&queue, &mut word, 7u8)?;
    assert_eq!(word as u8, 7);
    Ok(())
}

#[function(
    src = "Pair swapped(Pair x) { Pair both[2] = {x, {x.b, x.a}}; return both[1]; }",
    types(Pair)
)]
fn swapped(x: Pair) -> Pair;

#[function(
    src = "Pair second(Pair x, Pair y) { Pair both[2] = {x, y}; return both[1]; }",
    types(Pair)
)]
fn second(x: Pair, y: Pair) -> Pair;

#[test]
fn a_device_function_may_use_one_whole() -> Result<()> {
    use clbind_kernels::algorithms::{collect, map};
    let queue = queue();
    let x = queue.upload(&[Pair { a: 1, b: 2 }])?;
    let y = collect(&queue, map((&x, map(&x, swapped)), second))?;
    assert_eq!(y.get(0)?, Pair { a: 2, b: 1 });
    Ok(())
}
