//! Names that are fine in OpenCL C and awkward in Rust.

use clbind::{Result, kernel};
use clbind_tests::queue;

/// In scope in the module, where a parameter has the same name.
const N: i32 = 100;

#[kernel(src = "
    enum blend { KEEP, REPLACE };
    typedef struct Result { int type, self, None; } Queue;
    kernel void match(global int *in, int self, int self_, int queue, int grid, int N, int None) {
        *in = self + 2 * self_ + 4 * queue + 8 * grid + 16 * N + 32 * None;
    }
    kernel void program(global int *x) { *x += 1; }
    kernel void blend(global Queue *fn, enum blend blend) { if (blend == REPLACE) fn->self = fn->type; }
")]
mod awkward {}

#[test]
fn keywords_and_taken_names_get_usable_identifiers() -> Result<()> {
    let queue = queue();
    let mut x = queue.var(0)?;
    let mut pair = queue.var(awkward::Result {
        r#type: 7,
        self_: 0,
        None: 0,
    })?;
    // SAFETY: one work-item, one element.
    unsafe {
        awkward::r#match(&queue, 1, &mut x, 1, 1, 1, 1, N, 1)?;
        awkward::program_(&queue, 1, &mut x)?;
        awkward::blend(&queue, 1, &mut pair, awkward::blend::REPLACE)?;
    }
    let pair: awkward::Queue = pair.get()?;
    assert_eq!((x.get()?, pair.self_), (1648, 7));
    Ok(())
}

#[kernel(src = "
    #ifndef min
    #define min(a, b) ((a) < (b) ? (a) : (b))
    #endif
    typedef struct { float min, max, length; int count; } Box;
    kernel void measure(global Box *box) { box->length = box->max - box->min; }
    #define count (never used)
    #define Box int
    #define measure 1")]
mod shadowed {}

#[test]
fn fields_may_share_names_with_macros_and_built_in_functions() -> Result<()> {
    let queue = queue();
    let mut it = queue.var(shadowed::Box {
        min: 1.0,
        max: 4.0,
        ..Default::default()
    })?;
    // SAFETY: one work-item, one element.
    unsafe { shadowed::measure(&queue, 1, &mut it) }?;
    assert_eq!(it.get()?.length, 3.0);
    Ok(())
}
