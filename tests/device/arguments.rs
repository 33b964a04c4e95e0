//! Each kind of parameter arrives as it was sent.

use clbind::{Float2, Grid, Local, Result, Slice, kernel};
use clbind_tests::queue;

#[kernel(
    src = "
    kernel void narrow(global long *out, long a, uchar b, float c, char d, int e, short f,
                       unsigned short int g, signed char h, long unsigned i) {
        out[0] = a; out[1] = b; out[2] = c; out[3] = d; out[4] = e;
        out[5] = f; out[6] = g; out[7] = h; out[8] = i;
    }
    kernel void spaces(global volatile float *out, constant float *table, local float *tile) {
        tile[get_local_id(0)] = table[get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
        out[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
    }
    kernel void sizes(global size_t *out, global const bool *flags) { *out = flags[1] ? 1UL << 40 : 0; }
    kernel void nothing(void) {}",
    options = "-Werror"
)]
mod kinds {}

#[test]
fn narrow_values_between_wide_ones_arrive_intact() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(9)?;
    let (big, wide) = (i64::MIN + 1, 1 << 62);
    // SAFETY: it writes nine elements.
    unsafe {
        kinds::narrow(
            &queue, 1, &mut out, big, 200, 1e10, -100, -7, -30000, 65535, -128, wide,
        )
    }?;
    let expected = [
        big,
        200,
        10_000_000_000,
        -100,
        -7,
        -30000,
        65535,
        -128,
        1 << 62,
    ];
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[test]
fn constant_and_local_memory_work() -> Result<()> {
    let queue = queue();
    let table = queue.upload(&[1.0, 2.0])?;
    for tile in [Local::len(2), Local::per_item(1)] {
        let mut out = queue.zeros(4)?;
        // SAFETY: the table and the tile are as long as a work-group.
        unsafe { kinds::spaces(&queue, Grid::new(4).local(2), &mut out, &table, tile) }?;
        assert_eq!(out.to_vec()?, [2.0, 1.0, 2.0, 1.0]);
    }
    Ok(())
}

#[test]
fn size_t_and_bool_cross_behind_pointers() -> Result<()> {
    let queue = queue();
    let mut out = queue.var(0u64)?;
    // SAFETY: it reads the second flag and writes one element.
    unsafe {
        kinds::nothing(&queue, 1)?;
        kinds::sizes(&queue, 1, &mut out, &queue.upload(&[0u8, 1])?)?;
    }
    assert_eq!(out.get()?, 1 << 40);
    Ok(())
}

#[kernel(src = "kernel void first(global float *out, global void *raw) {
    *out = raw ? *(global float *)raw : -1.0f;
}")]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn first(
        #[len(1)] out: &mut f32,
        #[read_only]
        #[len(0, or_null)]
        raw: Option<&Slice<Float2>>,
    );
}

#[test]
fn void_takes_any_element_and_none_or_empty_memory_is_null() -> Result<()> {
    let queue = queue();
    let pairs = queue.upload(&[Float2::new(3.0, 4.0)])?;
    let (empty, end) = (queue.zeros(0)?, pairs.slice(1..)?);
    for (raw, expected) in [
        (Some(&*pairs), 3.0),
        (None, -1.0),
        (Some(&*empty), -1.0),
        (Some(&*end), -1.0),
    ] {
        let mut out = 0.0;
        first(&queue, &mut out, raw)?;
        assert_eq!(out, expected);
    }
    Ok(())
}

#[kernel(src = "
    kernel void twice(global int *restrict to, global const int *restrict from) {
        to[0] = from[0] + 1;
        to[1] = from[0] + 1;
    }")]
fn twice(to: &mut clbind::Slice<i32>, from: &clbind::Slice<i32>);

#[test]
fn a_checked_function_does_not_believe_restrict_of_an_alias() -> Result<()> {
    let queue = queue();
    let (mut x, y) = (queue.zeros(2)?, queue.upload(&[5])?);
    twice(&queue, 1, &mut x, &y)?;
    assert_eq!(x.to_vec()?, [6, 6]);
    // SAFETY: the function is checked, and only this thread uses `x`.
    let from = unsafe { x.alias() };
    twice(&queue, 1, &mut x, &from)?;
    assert_eq!(x.to_vec()?, [7, 8]);
    Ok(())
}
