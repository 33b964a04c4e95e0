//! What a kernel sees of its grid, and the grids that are refused.

use clbind::ErrorKind::{InvalidArgument, Limit};
use clbind::{Grid, Queue, Result, kernel};
use clbind_tests::{assert_error, queue};

// `any` is also a built-in function, which PoCL renames.
#[kernel(src = "
    #define IS_FIRST(d) (get_global_id(d) == get_global_offset(d))
    #define SIDE(d) out[d] = get_global_size(d); out[3 + d] = get_local_size(d); out[6 + d] = get_global_id(d);
    #define REPORT(name) void name(global uint *out) { \\
        if (IS_FIRST(0) && IS_FIRST(1) && IS_FIRST(2)) { SIDE(0) SIDE(1) SIDE(2) } \\
    }
    kernel REPORT(any)
    kernel __attribute__((reqd_work_group_size(4, 2, 1))) REPORT(fixed)
")]
mod report {}

/// The global size, the local size and the offset.
fn seen(queue: &Queue, grid: impl Into<Grid>, is_fixed: bool) -> Result<[[u32; 3]; 3]> {
    let mut out = queue.var([[0u32; 3]; 3])?;
    let launch = if is_fixed { report::fixed } else { report::any };
    // SAFETY: one work-item writes nine elements.
    unsafe { launch(queue, grid.into(), &mut out.cast_mut()?) }?;
    out.get()
}

#[test]
fn sizes_and_offsets_reach_the_kernel() -> Result<()> {
    let grid = Grid::new([4, 6, 2]).local([2, 3, 1]).offset([1, 0, 9]);
    assert_eq!(
        seen(&queue(), grid, false)?,
        [[4, 6, 2], [2, 3, 1], [1, 0, 9]]
    );
    assert_eq!(seen(&queue(), [5, 3], false)?[0], [5, 3, 1]);
    Ok(())
}

#[test]
fn a_ragged_grid_suggests_round_up() -> Result<()> {
    let grid = Grid::new(1000).local(64);
    let parts = ["`any`", "1000", "64", "round_up", "1024"];
    assert_error(seen(&queue(), grid, false), InvalidArgument, &parts);
    assert_eq!(
        seen(&queue(), grid.round_up(), false)?[..2],
        [[1024, 1, 1], [64, 1, 1]]
    );
    Ok(())
}

#[test]
fn round_up_alone_chooses_a_local_size() -> Result<()> {
    let [global, local, _] = seen(&queue(), Grid::new([37, 3]).round_up(), false)?;
    assert!(local[0] * local[1] >= 32, "{local:?}");
    assert_eq!(
        global[..2],
        [
            37u32.next_multiple_of(local[0]),
            3u32.next_multiple_of(local[1])
        ]
    );
    Ok(())
}

#[test]
fn a_required_local_size_is_used_and_enforced() -> Result<()> {
    let queue = queue();
    assert_eq!(seen(&queue, [8, 2], true)?[1], [4, 2, 1]);
    assert_eq!(
        seen(&queue, Grid::new([5, 1]).round_up(), true)?[0],
        [8, 2, 1]
    );
    let other = Grid::new([8, 2]).local([8, 1]);
    assert_error(
        seen(&queue, other, true),
        InvalidArgument,
        &["[8, 1]", "reqd_work_group_size(4, 2, 1)"],
    );
    assert_error(seen(&queue, 8, true), InvalidArgument, &["more dimensions"]);
    assert_error(
        seen(&queue, [6, 2], true),
        InvalidArgument,
        &["[6, 2]", "[4, 2]", "round_up"],
    );
    Ok(())
}

#[test]
fn a_local_size_is_held_to_the_limit() -> Result<()> {
    let queue = queue();
    let program = report::program(&queue)?;
    let most = program.max_group_size("any")?;
    assert_eq!(
        seen(&queue, Grid::new(most).local(most), false)?[1][0] as usize,
        most
    );
    let parts = [format!("{} work-items", 2 * most), format!("allows {most}")];
    let grid = Grid::new([most, 2]).local([most, 2]);
    assert_error(seen(&queue, grid, false), Limit, &[&parts[0], &parts[1]]);
    assert_error(
        program.max_group_size("amy"),
        InvalidArgument,
        &["Did you mean `any`?"],
    );

    let deepest = queue.device().limits().max_local_size[2];
    let deep = [1, 1, deepest + 1];
    assert_error(
        seen(&queue, Grid::new(deep).local(deep), false),
        Limit,
        &["allows"],
    );
    Ok(())
}

#[test]
fn an_empty_grid_launches_nothing() -> Result<()> {
    for grid in [
        Grid::new(0),
        Grid::new([5, 0]).local([2, 2]),
        Grid::new(0).round_up(),
    ] {
        assert_eq!(seen(&queue(), grid, false)?, [[0; 3]; 3]);
    }
    Ok(())
}

#[test]
fn malformed_grids_are_refused() {
    let refused = |grid: Grid, kind, part| assert_error(seen(&queue(), grid, false), kind, &[part]);
    refused(
        Grid::new([4, 4]).local(2),
        InvalidArgument,
        "has 1 dimension",
    );
    refused(
        Grid::new(4).offset([1, 1]),
        InvalidArgument,
        "has 2 dimensions",
    );
    refused(
        Grid::new(4).local(0),
        InvalidArgument,
        "at least one work-item",
    );
    refused(
        Grid::new(usize::MAX).local(2).round_up(),
        Limit,
        "overflows",
    );
    refused(Grid::new(2).offset(usize::MAX), Limit, "size_t");
    refused(Grid::new([usize::MAX; 3]), Limit, "size_t");
}

#[kernel(src = "
void note(global uint *x) {
    if (get_global_id(0) == 0 && get_global_id(1) == 0)
        vstore4((uint4)(get_num_groups(0), get_num_groups(1), get_local_size(0), get_local_size(1)), 0, x);
}
kernel void any_size(global uint *x) { note(x); }
__attribute__((reqd_work_group_size(4, 2, 1))) kernel void fixed_size(global uint *x) { note(x); }")]
extern "OpenCL" {
    fn any_size(x: &mut [u32]);
    fn fixed_size(x: &mut [u32]);

    #[link_name = "fixed_size"]
    #[grid(groups(n, 1))]
    fn groups_in_a_row(#[len(grid.global(0) / n)] x: &mut [u32], #[host] n: usize);
}

#[test]
fn a_grid_may_count_work_groups() -> Result<()> {
    let queue = queue();
    let mut x = [0; 4];
    any_size(&queue, Grid::groups([3, 2]).local([5, 1]), &mut x)?;
    assert_eq!(x, [3, 2, 5, 1]);
    fixed_size(&queue, Grid::groups([3, 5]), &mut x)?;
    assert_eq!(x, [3, 5, 4, 2]);
    groups_in_a_row(&queue, &mut x, 7)?;
    any_size(&queue, Grid::groups(0).local(5), &mut x)?;
    assert_eq!(x, [7, 1, 4, 2]);

    assert_error(
        any_size(&queue, Grid::groups(3), &mut x),
        InvalidArgument,
        &["nothing gives their size"],
    );
    let too_many = Grid::groups(usize::MAX / 2).local(4);
    assert_error(
        any_size(&queue, too_many, &mut x),
        Limit,
        &["work-groups have more work-items"],
    );
    Ok(())
}
