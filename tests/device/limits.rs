//! Local and constant memory against the device's limits.

use clbind::ErrorKind::Limit;
use clbind::{Grid, Local, Result, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(src = "
    kernel void tiles(global uint *out, local volatile uchar *tile) {
        local volatile uchar own[1024];
        if (get_local_id(0)) return;
        own[*out % 1024] = 1;
        tile[0] = 2;
        if (get_global_id(0) == 0) out[1] = own[*out % 1024] + tile[0] + 10 * get_local_size(0);
    }
    kernel void table(global uint *out, constant uchar *values) { *out = values[0]; }")]
mod limited {}

#[test]
fn local_memory_counts_with_the_kernels_own() -> Result<()> {
    let queue = queue();
    let limit = queue.device().limits().local_memory as usize;
    let mut out = queue.zeros(2)?;
    // SAFETY: the tile is never empty.
    let mut run = |grid: Grid, tile| unsafe { limited::tiles(&queue, grid, &mut out, tile) };
    let has = format!("has {limit}");
    assert_error(
        run(1.into(), Local::len(256 << 20)),
        Limit,
        &["268435456 for `tile`", &has],
    );
    assert_error(run(1.into(), Local::len(usize::MAX)), Limit, &[&has]);
    assert_error(
        run(1.into(), Local::len(limit - 512)),
        Limit,
        &["of the kernel's own", &has],
    );
    assert_error(
        run(Grid::new(4).local(4), Local::per_item(limit / 4)),
        Limit,
        &[&has],
    );
    run(1.into(), Local::len(limit - 2048))?;
    // Only groups of two fit.
    run(64.into(), Local::per_item(limit / 3))?;
    assert_eq!(out.to_vec()?[1], 23);
    Ok(())
}

#[test]
fn a_constant_argument_is_held_to_the_limit() -> Result<()> {
    let queue = queue();
    let limit = queue.device().limits().constant_memory as usize;
    let (mut out, values) = (queue.var(0)?, queue.upload(&vec![7u8; limit + 1])?);
    // SAFETY: it reads one value.
    let mut run =
        |values: &clbind::Slice<u8>| unsafe { limited::table(&queue, 1, &mut out, values) };
    let parts = [
        format!("`values` has {} bytes", limit + 1),
        format!("allows {limit}"),
    ];
    assert_error(run(&values), Limit, &[&parts[0], &parts[1]]);
    run(&values.slice(..16)?)?;
    assert_eq!(out.get()?, 7);
    Ok(())
}

#[kernel(src = "typedef struct __attribute__((aligned(8192))) { int a; } Page;
    kernel void paged(global Page *pages) {}")]
mod aligned {}

#[test]
fn a_type_is_aligned_no_more_than_the_devices_memory() -> Result<()> {
    let queue = queue();
    // SAFETY: the kernel touches nothing.
    let outcome = unsafe { aligned::paged(&queue, 1, &mut queue.zeros(1)?) };
    assert_error(
        outcome,
        clbind::ErrorKind::Limit,
        &["`paged`", "`pages`", "8192 bytes"],
    );
    Ok(())
}
