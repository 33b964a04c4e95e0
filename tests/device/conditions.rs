//! The attributes of declared functions, at launch.

use clbind::ErrorKind::{InvalidArgument, Limit};
use clbind::{Grid, Local, Result, Slice, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(src = "
    kernel void mark(global int *x, int n) { x[get_global_id(0)] = 1; }
    kernel void scratch(global float *room, uint size) {
        for (uint i = 0; i < size; i++) room[get_global_id(0) * size + i] = i;
    }
    kernel void echo(global long *out, long a, long b, long result) { *out = result; }
    kernel void narrow(global const uchar *x, uchar n) {}
    kernel void groups(global uint *out, local uint *tile, uint items, uint size, uint count) {
        if (get_global_id(0) + get_global_id(1)) return;
        out[0] = items == get_global_size(0) * get_global_size(1);
        out[1] = size == get_local_size(0);
        out[2] = count == get_num_groups(1);
    }")]
unsafe extern "OpenCL" {
    #[grid(n)]
    safe fn mark(#[len(n)] x: &mut Slice<i32>, n: i32);
    #[link_name = "mark"]
    unsafe fn mark_some(#[len(n)] x: &mut Slice<i32>, n: i32);
    #[link_name = "mark"]
    #[grid(n)]
    unsafe fn mark_one_less(#[len(n - 1)] x: &mut Slice<i32>, n: i32);
    #[link_name = "mark"]
    #[grid(n / 4)]
    #[requires(n % 4 == 0 && !(n > 8))]
    safe fn mark_quarter(#[len(n / 4)] x: Option<&mut Slice<i32>>, n: i32);
    #[link_name = "mark"]
    #[grid(n, n, local(4, 2), round_up)]
    safe fn mark_square(#[len(grid.items())] x: &mut Slice<i32>, n: i32);

    unsafe fn scratch(#[len(grid.items() * size)] room: &mut Slice<f32>, size: u32);

    #[grid(1)]
    safe fn echo(
        #[len(1)] out: &mut i64,
        a: i64,
        b: i64,
        #[value((a * b / (b - 1) % 1000).max(-a) + a.div_ceil(4) + (1 << 3 | 1) + (a ^ b & 6).min(b >> 1))]
        result: i64,
    );

    #[grid(1)]
    safe fn narrow(x: &Slice<u8>, #[value(x.len())] n: u8);

    unsafe fn groups(
        out: &mut [u32],
        #[value(size * grid.local(1))] tile: Local<u32>,
        #[value(grid.items())] items: u32,
        #[value(grid.local(0))] size: u32,
        #[value(grid.groups(1))] count: u32,
    );
    #[link_name = "groups"]
    unsafe fn tiled(
        out: &mut [u32],
        #[len(2 * grid.local(0))] tile: Local<u32>,
        items: u32,
        size: u32,
        count: u32,
    );
}

#[test]
fn memory_shorter_than_the_grid_is_refused_untouched() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(3)?;
    let parts = ["kernel `mark`", "`x` has 3 elements", "`#[len(n)]` needs 4"];
    assert_error(mark(&queue, &mut x, 4), InvalidArgument, &parts);
    assert_eq!(x.to_vec()?, [0, 0, 0]);
    mark(&queue, &mut x, 2)?;
    assert_eq!(x.to_vec()?, [1, 1, 0]);
    Ok(())
}

#[test]
fn scratch_for_each_item_is_counted() -> Result<()> {
    let queue = queue();
    // SAFETY: the stated length is what the kernel needs.
    let run = |room: &mut Slice<f32>| unsafe { scratch(&queue, 4, room, 2) };
    let parts = [
        "`room` has 2 elements",
        "needs 8",
        "`grid.items()` is 4",
        "`size` is 2",
    ];
    assert_error(run(&mut queue.zeros(2)?), InvalidArgument, &parts);
    let mut room = queue.zeros(8)?;
    run(&mut room)?;
    assert_eq!(room.to_vec()?, [0.0, 1.0].repeat(4));
    Ok(())
}

#[test]
fn a_negative_size_is_refused() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(3)?;
    // SAFETY: neither is launched.
    unsafe {
        assert_error(
            mark_some(&queue, 1, &mut x, -1),
            InvalidArgument,
            &["`x`", "`n` is -1"],
        );
        assert_error(
            mark_one_less(&queue, &mut x, 0),
            InvalidArgument,
            &["n - 1", "meets -1"],
        );
    }
    Ok(())
}

#[test]
fn requirements_and_null_are_checked() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(3)?;
    for n in [6, 12] {
        let parts = [
            "`#[requires(n % 4 == 0 && !(n > 8))]` does not hold",
            &format!("`n` is {n}"),
        ];
        assert_error(
            mark_quarter(&queue, Some(&mut x), n),
            InvalidArgument,
            &parts,
        );
    }
    assert_error(
        mark_quarter(&queue, None, 4),
        InvalidArgument,
        &["`None`", "or_null"],
    );
    mark_quarter(&queue, None, 0)?;
    mark_quarter(&queue, Some(&mut x), 8)?;
    assert_eq!(x.to_vec()?, [1, 1, 0]);
    Ok(())
}

#[test]
fn conditions_see_the_rounded_grid_and_a_safe_grid_is_bounded() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(25)?;
    assert_error(
        mark_square(&queue, &mut x, 5),
        InvalidArgument,
        &["needs 48"],
    );
    assert_error(
        mark_square(&queue, &mut x, 46341),
        Limit,
        &["2147673648", "2147483647"],
    );
    Ok(())
}

#[test]
fn arithmetic_is_exact() -> Result<()> {
    let (queue, mut out) = (queue(), 0);
    for (a, b) in [(7, 3), (-9, 5), (123_456, -77), (-8, 2)] {
        echo(&queue, &mut out, a, b)?;
        let rounded_up = (a as f64 / 4.0).ceil() as i64;
        let expected = (a * b / (b - 1) % 1000).max(-a) + rounded_up + 9 + (a ^ b & 6).min(b >> 1);
        assert_eq!(out, expected);
    }
    assert_error(
        echo(&queue, &mut out, 5, 1),
        InvalidArgument,
        &["`result`", "divides by zero"],
    );
    assert_error(
        echo(&queue, &mut out, 1 << 40, 1 << 40),
        InvalidArgument,
        &["overflows"],
    );
    Ok(())
}

#[test]
fn a_value_must_fit_its_parameter() -> Result<()> {
    let queue = queue();
    narrow(&queue, &queue.zeros(255)?)?;
    let parts = ["`n`", "is 256", "`u8` holds 0 to 255"];
    assert_error(narrow(&queue, &queue.zeros(256)?), InvalidArgument, &parts);
    Ok(())
}

#[test]
fn attributes_see_the_grid_that_the_kernel_sees() -> Result<()> {
    let queue = queue();
    for grid in [
        Grid::new([30, 77]),
        Grid::new([30, 7]).round_up(),
        Grid::new([6, 4]).local([3, 2]),
    ] {
        let mut out = [0; 3];
        // SAFETY: one work-item writes three elements.
        unsafe { groups(&queue, grid, &mut out) }?;
        assert_eq!(out, [1; 3], "{grid:?}");
    }
    // SAFETY: as above.
    let run = |tile| unsafe { tiled(&queue, Grid::new(8).local(4), &mut [0; 3], tile, 0, 0, 0) };
    assert_error(
        run(Local::per_item(1)),
        InvalidArgument,
        &["`tile` has 4 elements", "needs 8"],
    );
    run(Local::per_item(2))
}

#[kernel(
    src = "kernel void tile(global uint *x) { x[TILE - 1] = TILE; }",
    define(TILE = 4u32)
)]
unsafe extern "OpenCL" {
    #[grid(1)]
    safe fn tile(#[len(TILE)] x: &mut [u32]);
}

#[test]
fn an_attribute_sees_the_integers_of_define() -> Result<()> {
    let (queue, mut x) = (queue(), [0; 4]);
    tile(&queue, &mut x)?;
    assert_eq!(x, [0, 0, 0, 4]);
    assert_error(
        tile(&queue, &mut x[1..]),
        clbind::ErrorKind::InvalidArgument,
        &["`#[len(TILE)]` needs 4"],
    );
    Ok(())
}

#[kernel(src = "kernel void set(global int *x, int value, uint n) { while (n--) x[n] = value; }")]
unsafe extern "OpenCL" {
    #[link_name = "set"]
    #[grid(1)]
    safe fn set_all(x: &mut Slice<i32>, value: i32, #[value(x.len())] n: u32);
    #[link_name = "set"]
    #[grid(1)]
    safe fn set_first(#[len(n)] x: &mut Slice<i32>, value: i32, n: u32);
}

#[test]
fn two_functions_of_one_kernel_leave_each_other_no_arguments() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(4)?;
    set_all(&queue, &mut x.slice_mut(..2)?, 1)?;
    set_first(&queue, &mut x, 5, 4)?;
    set_all(&queue, &mut x.slice_mut(..2)?, 2)?;
    assert_eq!(x.to_vec()?, [2, 2, 5, 5]);
    Ok(())
}

const GROUP: usize = 4;

#[kernel(src = "kernel void sizes(global uint *out, uchar most) {
    if (get_local_id(0) == 0) out[get_group_id(0)] = SIZE * get_local_size(0) + most;
}")]
unsafe extern "OpenCL" {
    #[grid(2 * GROUP, local(GROUP))]
    unsafe fn sizes(
        #[len(self::GROUP / 2)] out: &mut Slice<u32>,
        #[value(u8::MAX)] most: u8,
        #[define(SIZE)]
        #[value(GROUP)]
        size: u32,
    );
}

#[test]
fn rust_constants_stand_in_attributes() -> Result<()> {
    let queue = queue();
    let mut out = queue.zeros(2)?;
    // SAFETY: each work-group has an element.
    let launch = |out: &mut Slice<u32>| unsafe { sizes(&queue, out) };
    launch(&mut out)?;
    assert_eq!(out.to_vec()?, [271; 2]);
    assert_error(
        launch(&mut out.slice_mut(1..)?),
        clbind::ErrorKind::InvalidArgument,
        &["`self::GROUP` is 4"],
    );
    Ok(())
}
