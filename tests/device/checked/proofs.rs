//! A launch that is proved says nothing about the next one.

use super::assert_fault;
use clbind::{Grid, Local, Result, kernel};
use clbind_tests::queue;

#[kernel(
    checked,
    src = "
    typedef struct { int from, step; } Walk;
    kernel void mark(global int *x, int by) { x[get_global_id(0) + by] = 1; }
    kernel void walk(global int *x, Walk how) { x[how.from + how.step * get_global_id(0)] = 1; }
    kernel void stage(global int *x, local int *tile) {
        tile[get_local_id(0)] = 1;
        atomic_max(&x[get_group_id(0)], tile[get_local_id(0)]);
    }
    kernel void offset(global int *x) {
    #if defined(__OPENCL_VERSION__) && defined(min)
        x[get_global_id(0)] = get_global_offset(0);
    #endif
    }
    kernel void far(global int *x, ulong start) { x[get_global_id(0) - start] = 1; }
    kernel void null(global int *x, local int *some, constant int *none) {
        local int *null = 0;
        int own = 0, *mine = &own;
        x[some ? 0 : 100] = x[null ? 100 : 1] = x[mine ? 2 : 100] = x[none ? 100 : 3] = 1;
    }"
)]
mod k {}

#[test]
fn each_launch_is_judged_anew() -> Result<()> {
    let queue = queue();
    let mut all = queue.zeros(4096)?;
    let changes = [
        (63, Grid::new(64), 0),
        (64, Grid::new(65), 0),
        (64, Grid::new(64).offset(1), 0),
        (64, Grid::new(64), 1),
    ];
    // The second round meets each verdict in the cache.
    for (len, grid, by) in changes.repeat(2) {
        k::mark(&queue, 64, &mut all.slice_mut(..64)?, 0)?;
        queue.finish()?;
        let launch = k::mark(&queue, grid, &mut all.slice_mut(..len)?, by);
        assert_fault(&queue, launch, &[&format!("wrote `x[{len}]`")]);
    }
    assert!(all.to_vec()?[64..].iter().all(|&it| it == 0));
    Ok(())
}

#[test]
fn fields_local_sizes_and_local_memory_count_too() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(8)?;
    let mut walk = |from, step| k::walk(&queue, 4, &mut x, k::Walk { from, step });
    walk(7, -2).and_then(|()| queue.finish())?;
    assert_fault(&queue, walk(5, -2), &["`x[-1]`"]);
    assert_fault(&queue, walk(2, 2), &["`x[8]`"]);
    let mut stage =
        |local, len| k::stage(&queue, Grid::new(36).local(local), &mut x, Local::len(len));
    stage(6, 6).and_then(|()| queue.finish())?;
    assert_fault(&queue, stage(6, 5), &["`tile[5]`"]);
    assert_fault(&queue, stage(4, 6), &["`x[8]`"]);
    Ok(())
}

#[test]
fn the_grid_and_null_are_what_the_proof_takes_them_for() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(10_007)?;
    k::offset(&queue, x.len(), &mut x)?;
    assert!(x.to_vec()?.iter().all(|&it| it == 0));

    let mut x = queue.zeros(4)?;
    k::null(&queue, 1, &mut x, Local::len(1), &queue.zeros(0)?)?;
    assert_eq!(x.to_vec()?, [1; 4]);

    for start in [1 << 31, 1 << 32, 1 << 40] {
        let mut x = queue.zeros(4)?;
        let launched = k::far(&queue, Grid::new(4).offset(start), &mut x, start as u64);
        if start > u32::MAX as usize
            && clbind_tests::has_fault(&queue, "truncates_grids_to_32_bits")
        {
            clbind_tests::assert_error(launched, clbind::ErrorKind::Limit, &["4294967295"]);
            continue;
        }
        launched?;
        match x.to_vec() {
            Ok(x) => assert_eq!(x, [1; 4]),
            Err(error) => assert_eq!(error.kind(), clbind::ErrorKind::Fault, "{error}"),
        }
    }
    Ok(())
}
