//! The types of `export(...)`, which no signature reaches.

use clbind::ErrorKind::Mismatch;
use clbind::{Result, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(
    checked,
    export(Header, Mode, Wide),
    src = "
    enum Mode { SLOW, FAST = 7 };
    void helper(void) { struct Header { char other; } inner; }
    typedef struct { short id; float2 at; } Point;
    struct Header { uint count; Point first; };
    typedef union { long whole; int halves[2]; } Wide;
    kernel void parse(global float *out, global const uint *words) {
        global const struct Header *header = (global const struct Header *)words;
        *out = header->count == FAST ? header->first.at.y : 0;
    }"
)]
mod packets {}

#[test]
fn exported_types_are_generated_with_those_that_they_hold() -> Result<()> {
    use packets::{Header, Mode, Point, Wide};
    let first = Point {
        id: 1,
        at: [2.0, 3.0].into(),
    };
    let header = Header {
        count: Mode::FAST.0,
        first,
    };
    let mut words = [0; size_of::<Header>() / 4];
    words[0] = header.count;
    words[std::mem::offset_of!(Header, first.at.y) / 4] = header.first.at.y.to_bits();
    let queue = queue();
    let mut out = queue.zeros(1)?;
    packets::parse(&queue, 1, &mut out, &queue.upload(&words)?)?;
    assert_eq!((out.to_vec()?[0], size_of::<Wide>()), (3.0, 8));
    Ok(())
}

#[test]
fn the_device_confirms_them_for_checked_functions_too() {
    // Compilers that are built on clang define this, and the macro does not.
    #[kernel(
        checked,
        export(Item),
        src = "
        typedef struct {
        #ifdef __FLT_RADIX__
            int extra;
        #endif
            int id;
        } Item;
        kernel void k(void) {}"
    )]
    mod source {}
    let parts = ["`export(...)`", "`Item.id`", "offset 0"];
    assert_error(source::k(&queue(), 1), Mismatch, &parts);
    assert_error(source::program(&queue()), Mismatch, &parts);
}

#[test]
fn a_header_without_kernels_can_be_exported_with_generics() -> Result<()> {
    #[kernel(export(Pair), generic(T: Scalar), src = "typedef struct { uchar key; T value; } Pair;")]
    mod header {}
    assert_eq!(size_of::<header::Pair<u16>>(), 4);
    header::program::<u16>(&queue()).map(drop)
}
