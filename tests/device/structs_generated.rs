//! Structs, unions and enums that only the OpenCL C declares.

use clbind::{Float2, Float3, Result, kernel};
use clbind_tests::{queue, with_doubles};
use std::mem::offset_of;

#[kernel(
    src = "
    typedef struct Point { float3 at; bool seen; } Printer;
    typedef struct { long a; int b; } Wide;
    typedef enum { LOW = -1, HIGH = 1 << 4 } Level;
    typedef enum mode { OFF, ON } Mode;
    typedef union { uint bits; float value; } Pun;
    typedef struct {
        uchar tag;
        struct { short x, y; } corners[2];
        union { int whole; uchar bytes[4]; };
        int far __attribute__((aligned(32)));
        Pun pun;
        Mode mode;
        const signed char sign;
    } Mixed;
    typedef struct __attribute__((packed)) { uchar tag; float2 pair; Mixed inner; } Tight;
    typedef struct __attribute__((packed, aligned(4))) { uchar tag; int odd; } Odd;
    typedef struct Node { global struct Node *next; int value; } Node;

    kernel void see(global Printer *p) { p->at *= 2; p->seen = true; }
    kernel void wide(global long *out, char before, Wide w, Level level, Mode mode, char after) {
        *out = w.a + w.b + level + mode + before + after;
    }
    kernel void fill(global Tight *t, global Odd *odd, global Node *node, global Mode *mode) {
        t->pair = (float2)(1, 2);
        t->inner.corners[1].y = 3; t->inner.whole = 4; t->inner.far = 5; t->inner.pun.value = 1;
        t->inner.mode = *mode = ON;
        odd->odd = 6; node->value = 7;
    }",
    options = "-Werror"
)]
mod shapes {}

#[test]
fn a_struct_is_known_by_its_typedef_and_its_tag() -> Result<()> {
    let queue = queue();
    let mut point = queue.var(shapes::Point {
        at: Float3::new(1.0, 2.0, 3.0),
        seen: 0,
    })?;
    // SAFETY: one work-item, one element.
    unsafe { shapes::see(&queue, 1, &mut point) }?;
    assert_eq!(
        point.get()?,
        shapes::Printer {
            at: Float3::new(2.0, 4.0, 6.0),
            seen: 1
        }
    );
    assert_eq!(
        format!("{:?}", point.get()?),
        "Printer { at: [2.0, 4.0, 6.0], seen: 1 }"
    );
    Ok(())
}

#[test]
fn structs_and_enums_go_by_value() -> Result<()> {
    let queue = queue();
    let (mut out, wide) = (queue.var(0)?, shapes::Wide { a: 1 << 40, b: 100 });
    // SAFETY: one work-item, one element.
    unsafe {
        shapes::wide(
            &queue,
            1,
            &mut out,
            10,
            wide,
            shapes::Level::LOW,
            shapes::mode::ON,
            20,
        )
    }?;
    assert_eq!(
        (out.get()?, size_of_val(&wide), shapes::Level::HIGH.0),
        ((1 << 40) + 130, 16, 16i32)
    );
    Ok(())
}

#[test]
fn nested_packed_and_aligned_layouts_match() -> Result<()> {
    let queue = queue();
    let (mut tight, mut odd) = (
        queue.var(shapes::Tight::default())?,
        queue.var(shapes::Odd::default())?,
    );
    let (mut node, mut mode) = (
        queue.var(shapes::Node::default())?,
        queue.var(shapes::Mode::OFF)?,
    );
    // SAFETY: one work-item, one element each.
    unsafe { shapes::fill(&queue, 1, &mut tight, &mut odd, &mut node, &mut mode) }?;
    let shapes::Tight { pair, inner, .. } = tight.get()?;
    // SAFETY: both unions were written whole.
    let (whole, bits) = unsafe { (inner.anonymous0.whole, inner.pun.bits) };
    assert_eq!(
        (pair, inner.corners[1].y, whole, inner.far),
        (Float2::new(1.0, 2.0), 3, 4, 5)
    );
    assert_eq!(
        (bits, inner.mode, mode.get()?),
        (1f32.to_bits(), shapes::Mode::ON, shapes::Mode::ON)
    );
    assert_eq!(
        (i32::from_ne_bytes(odd.get()?.odd), node.get()?.value),
        (6, 7)
    );
    assert_eq!(
        (
            offset_of!(shapes::Tight, inner),
            offset_of!(shapes::Mixed, far)
        ),
        (9, 32)
    );
    Ok(())
}

#[kernel(
    src = "
    typedef struct { TYPE re, im; } Complex;
    typedef struct { uchar count; Complex v[N]; } Signal;
    kernel void conjugate(global Signal *s, Complex shift) {
        for (int i = 0; i < N; i++) s->v[i].im = shift.im - s->v[i].im;
        s->count = N;
    }",
    generic(TYPE: Scalar, const N: usize),
    options = "-Werror"
)]
mod signals {}

#[test]
fn structs_that_hold_generics_are_generic() -> Result<()> {
    fn check<T: clbind::Scalar, const N: usize>(re: T, im: T) -> Result<()> {
        let (queue, z) = (queue(), signals::Complex { re, im });
        let mut signal = queue.var(signals::Signal {
            count: 0,
            v: [z; N],
        })?;
        // SAFETY: one work-item, one element.
        unsafe { signals::conjugate(&queue, 1, &mut signal, Default::default()) }?;
        let v = [signals::Complex {
            re,
            im: T::default() - im,
        }; N];
        assert_eq!(signal.get()?, signals::Signal { count: N as u8, v });
        Ok(())
    }
    with_doubles(&queue(), check::<f64, 3>(1.0, 2.0))?;
    check::<i16, 1>(3, 4)
}

#[kernel(src = "typedef struct { float a, b; } Pair; kernel void unused(global Pair *p) {}")]
mod dense {}

#[test]
fn a_struct_without_padding_casts() -> Result<()> {
    let pairs = queue().upload(&[dense::Pair { a: 1.0, b: 2.0 }])?;
    assert_eq!(pairs.cast::<f32>()?.to_vec()?, [1.0, 2.0]);
    Ok(())
}

#[kernel(src = "kernel void same(global T *to, T from) { to[get_global_id(0)] = from; }")]
unsafe fn same<T: clbind::DeviceType>(to: &mut clbind::Slice<T>, from: T);

#[test]
fn a_struct_with_nameless_parts_is_a_generic_elsewhere() -> Result<()> {
    let (queue, mut from) = (queue(), shapes::Mixed::default());
    let mut to = queue.var(from)?;
    from.far = 5;
    // SAFETY: one work-item, one element.
    unsafe { same(&queue, 1, &mut to, from) }?;
    assert_eq!(to.get()?.far, 5);
    Ok(())
}

#[kernel(src = "kernel void first(global T *to, T from) { *to = from; }")]
fn first<T: clbind::DeviceType>(to: &mut clbind::Slice<T>, from: T);

/// A checked kernel that asks for no id takes an aligned struct.
#[test]
fn misaligns_struct_arguments() -> Result<()> {
    let (queue, mut from) = (queue(), shapes::Mixed::default());
    let mut to = queue.var(from)?;
    from.far = 5;
    first(&queue, 1, &mut to, from)?;
    assert_eq!(to.get()?.far, 5);
    Ok(())
}
