//! Structs that Rust declares, alone or beside the OpenCL C.

use clbind::{DeviceType, Float3, Result, Slice, kernel};
use clbind_tests::queue;
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C)]
pub struct Span<T> {
    low: T,
    high: T,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(transparent)]
pub struct Id<Of>(u32, PhantomData<Of>);

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceType)]
#[repr(C)]
pub struct Body {
    #[clbind(rename = "is_local")]
    local: u8,
    at: Float3,
    id: Id<String2>,
    x: Span<f32>,
    y: [Span<f32>; 2],
    life: Span<u16>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct String2;

#[kernel(
    src = "kernel void age(global TYPE *b, TYPE other) {
        Span first = b->x;
        b->y[1] = first; b->life.high += other.life.low; b->is_local = 1; b->id += 1; b->at = other.at;
    }",
    generic(TYPE: DeviceType),
    options = "-Werror"
)]
mod any {}

#[test]
fn a_derived_struct_is_declared_once_after_what_it_holds() -> Result<()> {
    let queue = queue();
    let (x, life) = (
        Span {
            low: 1.0,
            high: 2.0,
        },
        Span { low: 3, high: 4 },
    );
    let before = Body {
        x,
        life,
        at: Float3::splat(5.0),
        ..Body::default()
    };
    let mut body = queue.var(before)?;
    // SAFETY: one work-item, one element.
    unsafe { any::age(&queue, 1, &mut body, before) }?;
    let (id, life) = (Id(1, PhantomData), Span { low: 3, high: 7 });
    assert_eq!(
        body.get()?,
        Body {
            local: 1,
            id,
            y: [Span::default(), x],
            life,
            ..before
        }
    );

    let program = any::program::<Body>(&queue)?;
    let lines = program.source().lines();
    let declared: Vec<_> = lines
        .filter_map(|line| line.strip_prefix("typedef struct "))
        .collect();
    assert_eq!(declared, ["Span {", "Span_2 {", "Body {"]);
    assert_eq!(program.options(), "-D TYPE=Body -Werror");
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C, packed)]
pub struct Packed(u8, Float3);

#[derive(Clone, Copy, DeviceType)]
#[repr(C, packed(2))]
pub struct Halfway(u8, u64, u8);

#[derive(Clone, Copy, DeviceType)]
#[repr(C, align(64))]
pub struct Line(u8, Packed, Halfway);

type Range = Span<i64>;

#[kernel(
    src = "typedef struct { uchar tag; struct Line line; } Outer;
    kernel void poke(global Outer *outer, Range range) {
        outer[1].line.field1.field1.z = 1;
        outer[1].line.field2.field1 = range.high;
    }",
    types(Line, Range),
    options = "-Werror"
)]
mod listed {}

#[test]
fn listed_types_keep_their_packing_and_alignment() -> Result<()> {
    let queue = queue();
    let mut outer = queue.zeros::<listed::Outer>(2)?;
    // SAFETY: it writes the second element.
    unsafe { listed::poke(&queue, 1, &mut outer, Span { low: 0, high: 9 }) }?;
    let Line(_, Packed(_, vector), Halfway(_, number, _)) = outer.to_vec()?[1].line;
    assert_eq!(
        (vector.z, number, size_of::<listed::Outer>()),
        (1.0, 9, 128)
    );
    Ok(())
}

#[kernel(
    src = "typedef struct { char other; } Span;
    kernel void second(global T *out, global const T *x) { Span unused; *out = x[1]; }",
    generic(T: DeviceType)
)]
mod clashing {}

#[test]
fn a_rust_type_steps_aside_for_the_sources_own_name() -> Result<()> {
    let queue = queue();
    let spans = [Span { low: 1u8, high: 2 }, Span { low: 3, high: 4 }];
    let mut out = queue.var(spans[0])?;
    // SAFETY: it reads the second element and writes one.
    unsafe { clashing::second(&queue, 1, &mut out, &queue.upload(&spans)?) }?;
    assert_eq!(out.get()?, spans[1]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
pub struct Cell {
    flag: u8,
    _gap: [u8; 3],
    value: f32,
    kind: u16,
}

#[kernel(src = "
    typedef struct { bool flag; float value; ushort kind; ushort pad0; } Cell;
    typedef struct { Cell cells[2]; } Row;
    typedef struct { T low, high; } Span;
    kernel void sum(global Row *row) { row->cells[0].value += row->cells[1].value; }
    kernel void flip(global Span *s) { T low = s->low; s->low = s->high; s->high = low; }",
    generic(T: Scalar))]
mod both {
    use super::{Cell, Span};
}

#[test]
fn structs_of_both_sides_agree_despite_explicit_padding() -> Result<()> {
    let queue = queue();
    let cell = Cell {
        flag: 1,
        _gap: [0; 3],
        value: 2.0,
        kind: 3,
    };
    let (mut row, mut span) = (
        queue.var(both::Row { cells: [cell; 2] })?,
        queue.var(Span { low: 1, high: 2 })?,
    );
    // SAFETY: one work-item, one element.
    unsafe {
        both::sum::<i32>(&queue, 1, &mut row)?;
        both::flip(&queue, 1, &mut span)?;
    }
    assert_eq!(
        (row.get()?.cells[0].value, span.get()?),
        (4.0, Span { low: 2, high: 1 })
    );
    Ok(())
}

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Gappy {
    small: u8,
    large: [Span<u32>; 1],
    last: u16,
}

#[kernel(src = "
    typedef struct { uchar small; struct { uint low, high; } large[1]; ushort last; } Gappy;
    kernel void bytes(global uchar *out, global const void *raw) {
        out[get_global_id(0)] = ((global const uchar *)raw)[get_global_id(0)];
    }
    kernel void value_bytes(global uchar *out, Gappy value) {
        for (int i = 0; i < sizeof value; i++) out[i] = ((uchar *)&value)[i];
    }")]
unsafe extern "OpenCL" {
    #[grid(16)]
    safe fn bytes(#[len(16)] out: &mut [u8], #[len(1)] raw: &Slice<Gappy>);
    #[grid(16)]
    #[link_name = "bytes"]
    safe fn host_bytes(#[len(16)] out: &mut [u8], #[len(1)] raw: &[Gappy]);
    #[grid(1)]
    safe fn value_bytes(#[len(16)] out: &mut [u8], value: Gappy);
}

#[test]
fn the_hosts_padding_never_reaches_the_device() -> Result<()> {
    let queue = queue();
    let dirty = [u32::MAX; 4];
    // SAFETY: the sizes and alignments agree, and every bit pattern is a `Gappy`.
    let dirty = unsafe { std::slice::from_raw_parts(dirty.as_ptr().cast::<Gappy>(), 1) };
    let mut filled = queue.zeros(1)?;
    filled.fill(dirty[0])?;
    let mut seen = [[1; 16]; 4];
    bytes(&queue, &mut seen[0], &queue.upload(dirty)?)?;
    bytes(&queue, &mut seen[1], &filled)?;
    host_bytes(&queue, &mut seen[2], dirty)?;
    value_bytes(&queue, &mut seen[3], dirty[0])?;
    let expected = std::array::from_fn(|i| if matches!(i, 1..4 | 14..) { 0 } else { 255 });
    assert_eq!(seen[..3], [expected; 3]);
    // A device may copy a value field by field, and leave bytes of its own between them.
    assert!(
        seen[3][0] == 255 && seen[3][1..4] != [255; 3],
        "{:?}",
        seen[3]
    );
    Ok(())
}
