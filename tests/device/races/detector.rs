//! What `races(deny)` finds on the device. Each race has a near twin that has none.

#![forbid(unsafe_code)]

use super::{assert_outcome, assert_outcomes};
use clbind::{ChannelOrder, ChannelType, ErrorKind, Grid, Image2d, Local, kernel};
use clbind_tests::{assert_error, is_simulated, queue};

#[test]
fn work_items_race_in_local_memory_unless_a_barrier_fences_it() {
    let helper = "void put(local int *to, int at) { to[at] = at; }";
    assert_outcomes(
        &queue(),
        "",
        helper,
        "local int t[8], u[8], one;",
        &[
            (
                "t[l] = i; x[i] = t[7 - l];",
                &[
                    "data race on `t[",
                    "read it",
                    "wrote it",
                    "CLK_LOCAL_MEM_FENCE",
                ],
            ),
            ("t[l] = i; LOCAL x[i] = t[7 - l];", &[]),
            ("t[l] = i; GLOBAL x[i] = t[7 - l];", &["data race on `t["]),
            (
                "t[l] = i; barrier(input[1] ? CLK_LOCAL_MEM_FENCE : 0); x[i] = t[7 - l];",
                &[],
            ),
            (
                "t[l] = i; barrier(input[0] ? CLK_LOCAL_MEM_FENCE : 0); x[i] = t[7 - l];",
                &["data race"],
            ),
            // Only the second work-group races.
            (
                "t[i == 13 ? 2 : l] = i;",
                &[
                    "`t[2]`",
                    "work-item 10 wrote it",
                    "work-item 13 wrote it",
                    "values differ",
                ],
            ),
            // The writer is one of many readers, so the report needs another of those.
            ("x[i] = t[0]; if (l == 0) t[0] = 1;", &["`t[0]`"]),
            ("x[i] = t[0]; if (l == 7) t[0] = 1;", &["`t[0]`"]),
            ("x[i] = t[0]; LOCAL if (l == 7) t[0] = 1;", &[]),
            (
                "for (int j = 0; j < 3; j++) { t[l] = j; LOCAL x[i] += t[7 - l]; }",
                &["data race"],
            ),
            (
                "for (int j = 0; j < 3; j++) { t[l] = j; LOCAL x[i] += t[7 - l]; LOCAL }",
                &[],
            ),
            ("one = l;", &["data race on `one`:"]),
            ("if (l < 4) one = 1; LOCAL if (l >= 4) one = 2;", &[]),
            ("put(l % 2 ? t : u, l / 2); LOCAL x[i] = t[l] + u[l];", &[]),
            (
                "put(t, l); x[i] = u[7 - l] + (l == 3 ? t[2] : 0);",
                &["`t[2]`"],
            ),
            ("t[l] = i; if (l > 5) return; LOCAL x[i] = t[7 - l];", &[]),
        ],
    );
}

#[test]
fn work_groups_race_in_global_memory_whatever_their_barriers() {
    assert_outcomes(
        &queue(),
        "",
        "",
        "",
        &[
            ("x[i % 4]++;", &["data race on `x["]),
            ("x[i]++; x[i]++;", &[]),
            ("x[i] = i; GLOBAL x[16 + i] = x[i ^ 7];", &[]),
            (
                "x[i] = i; LOCAL x[16 + i] = x[i ^ 7];",
                &["with no barrier between", "CLK_GLOBAL_MEM_FENCE"],
            ),
            (
                "x[i] = i; GLOBAL x[16 + i] = x[i ^ 8];",
                &["in another work-group", "separate launches"],
            ),
            // The read of the other work-group must outlast this one's later reads.
            (
                "if (i == 9) x[9] = x[0]; GLOBAL if (i == 1) x[1] = x[0]; GLOBAL if (i == 1) x[0] = 1;",
                &["work-item 9 read it", "work-item 1 wrote it"],
            ),
            ("x[input[0]] = 5;", &[]),
            (
                "x[input[0]] = i == 11 ? 5 + (1 << 31) : 5;",
                &["values differ"],
            ),
            ("x[input[0]] = i / 8;", &["values differ"]),
            (
                "x[input[0]] = 5; if (i == 3) x[1] = x[0];",
                &["work-item 3 read it"],
            ),
            ("atomic_inc(x + i % 4);", &[]),
            (
                "atomic_inc(x); if (i == 3) x[0] = 0;",
                &["changed it atomically", "work-item 3 wrote it"],
            ),
            (
                "atomic_inc(x); x[1 + i] = x[0];",
                &["changed it atomically", "read it"],
            ),
            ("atomic_inc(x); x[1 + i] = *(volatile global int *)x;", &[]),
            ("x[1 + atomic_inc(x)] = i;", &[]),
            // A stray access may be the cause of a race, so it is reported first.
            ("x[input[i + 1000]] = i;", &["`input` has 256 elements"]),
        ],
    );
}

#[test]
fn only_the_bytes_that_an_access_needs_can_race() {
    let types = "typedef struct { char tag; int value; } Padded;";
    let views = "global uchar *bytes = (global uchar *)x; global int4 *vectors = (global int4 *)x; global Padded *structs = (global Padded *)x;";
    assert_outcomes(
        &queue(),
        "",
        types,
        views,
        &[
            ("bytes[i] = i;", &[]),
            ("bytes[i] = i; if (i == 0) x[9] = x[0];", &["`x[0]`"]),
            ("*(global int *)(bytes + 4 * i + 1) = i;", &[]),
            ("*(global int *)(bytes + 3 * i) = -i;", &["values differ"]),
            ("vectors[i].x = vectors[i + 1].y;", &[]),
            ("vectors[i].y = vectors[i + 1].y;", &["data race"]),
            ("x[2 * i] = vload2(i + 1, x).y;", &[]),
            ("x[2 * i] = vload2(i + 1, x).x;", &["data race"]),
            ("x[2 * i] = vload_half4(i + 1, (global half *)x).z;", &[]),
            (
                "x[2 * i] = vload_half4(i + 1, (global half *)x).y;",
                &["data race"],
            ),
            ("vstore3((int3)(i), i, x);", &[]),
            ("vstore4((int4)(i), 0, x + 3 * i);", &["values differ"]),
            ("vstore2((int2)(1, 2), input[0], x);", &[]),
            ("x[4 * i] = vload4(0, x + 4 * i + 1).w;", &["data race"]),
            (
                "Padded next = structs[i + 1]; structs[i].value = next.tag;",
                &[],
            ),
            (
                "Padded next = structs[i + 1]; structs[i].value = next.value;",
                &["data race"],
            ),
            (
                "Padded own = {1, i}; structs[i] = own; bytes[8 * (i + 1) + 1] = 7;",
                &[],
            ),
            (
                "Padded own = {1, i}; structs[i / 2] = own;",
                &["values differ"],
            ),
        ],
    );
}

#[test]
fn a_copy_races_with_every_work_item_until_it_is_waited_for() {
    let macros = "#define FETCH event_t e = async_work_group_copy(t, input, 8, 0);
        #define SEND event_t e = async_work_group_copy(x + 8 * get_group_id(0), t, 8, 0);
        #define WAIT wait_group_events(1, &e);";
    assert_outcomes(
        &queue(),
        "",
        macros,
        "local int t[8];",
        &[
            ("FETCH WAIT x[i] = t[7 - l];", &[]),
            (
                "FETCH x[i] = t[l]; WAIT",
                &["wrote it in an asynchronous copy"],
            ),
            ("t[l] = i; LOCAL SEND WAIT", &[]),
            ("t[l] = i; SEND WAIT", &["read it in an asynchronous copy"]),
        ],
    );
}

#[test]
fn a_barrier_of_a_sub_group_orders_only_its_own_work_items() {
    let queue = queue();
    let device = queue.device();
    if !device.has_extension("cl_khr_subgroups") && !device.has_extension("cl_intel_subgroups") {
        return println!("`{device}` has no sub-groups");
    }
    // A row of 4 is a sub-group on PoCL, and other drivers have at most 32 work-items in one.
    #[kernel(
        options = "-cl-std=CL3.0",
        src = "
    kernel void k(global int *x, int is_own, int waits) {
        local int t[64];
        int l = get_local_linear_id();
        t[l] = l;
        if (waits) sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        x[l] = t[is_own ? l ^ 1 : l ^ 32];
        barrier(CLK_LOCAL_MEM_FENCE);
        t[63 - l] = 0;
    }"
    )]
    #[races(deny)]
    fn k(x: &mut [i32], is_own: i32, waits: i32);

    let grid = Grid::new([4, 16]).local([4, 16]);
    let launch = |is_own, waits| k(&queue, grid, &mut [0; 64], is_own, waits);
    assert_outcome(launch(1, 1), &[], "one sub-group");
    assert_outcome(launch(1, 0), &["data race on `t["], "no barrier");
    assert_outcome(launch(0, 1), &["data race on `t["], "two sub-groups");
}

#[kernel(
    checked,
    races(deny),
    src = "
void put(global int *x, int at, int value) {
    x[at] = value;
}
kernel void pair(global int *x, global const int *at, int4 first, int4 second) {
    int4 id = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    if (all(id == first)) x[1] = x[*at];
    if (all(id == second)) put(x, *at, 1);
}
kernel void pair_in_groups(local int *x, global const int *at, int4 first, int4 second) {
    int4 id = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    if (all(id == first)) x[1] = x[*at];
    if (all(id == second)) x[*at] = 1;
}
void paint(write_only image2d_t image, int2 at, int value) { write_imagei(image, at, value); }
kernel void pixels(write_only image2d_t first, write_only image2d_t second, global const int *rows) {
    int i = get_global_id(0);
    paint(first, (int2)(2, i), i);
    paint(second, (int2)(2, rows[i]), i);
}
kernel void huge(global int *x, local int *tile) { tile[x[0]] = get_local_id(0); }"
)]
mod denying {}

#[test]
fn a_report_names_both_work_items_and_both_lines() {
    let queue = queue();
    let at = queue.upload(&[0]).unwrap();
    let mut x = queue.zeros(2).unwrap();
    let first = clbind::Int4::from([105, 22, 4, 0]);
    let second = clbind::Int4::from([104, 23, 5, 0]);
    let grid = Grid::new([6, 4, 4]).offset([100, 20, 2]);
    let ids = [
        "work-item (105, 22, 4) read it",
        "work-item (104, 23, 5) wrote it",
    ];
    let lines = [
        "if (all(id == first)) x[1] = x[*at];",
        "x[at] = value;",
        "launched at",
    ];
    let launch = denying::pair(&queue, grid, &mut x, &at, first, second);
    assert_outcome(
        launch.and_then(|()| queue.finish()),
        &[&ids[..], &lines].concat(),
        "rows",
    );
    let launch = denying::pair_in_groups(
        &queue,
        grid.local([2, 2, 2]),
        Local::len(2),
        &at,
        first,
        second,
    );
    assert_outcome(launch.and_then(|()| queue.finish()), &ids, "groups");
}

#[test]
fn pixels_race_too() -> clbind::Result<()> {
    let queue = queue();
    let image = || Image2d::new(&queue, 4, 4, ChannelOrder::Rgba, ChannelType::SignedInt32);
    let [mut first, mut second] = [image()?, image()?];
    let mut launch = |rows: [i32; 4]| {
        denying::pixels(&queue, 4, &mut first, &mut second, &queue.upload(&rows)?)?;
        queue.finish()
    };
    assert_outcome(launch([3, 2, 1, 0]), &[], "a permutation");
    assert_outcome(
        launch([3, 2, 3, 0]),
        &["data race on `second` at (2, 3)"],
        "one row twice",
    );
    Ok(())
}

#[test]
fn what_cannot_be_watched_is_an_error() -> clbind::Result<()> {
    let queue = queue();
    let mut x = queue.zeros(2)?;
    let grid = Grid::new(1 << 30).local(2);
    let launch = denying::huge(&queue, grid, &mut x, Local::len(4096));
    assert_error(
        launch,
        ErrorKind::Limit,
        &["watching it takes", "allow races"],
    );
    Ok(())
}

#[test]
fn more_barriers_than_can_be_counted_are_a_fault() -> clbind::Result<()> {
    #[kernel(src = "
    kernel void k(global int *x, int barriers) {
        for (int i = 0; i < barriers; i++) barrier(CLK_GLOBAL_MEM_FENCE);
        x[x[2] + get_global_id(0)] = 1;
    }")]
    #[races(deny)]
    fn k(x: &mut [i32], barriers: i32);

    let queue = queue();
    let grid = Grid::new(2).local(2);
    k(&queue, grid, &mut [0; 3], 1000)?;
    // The simulator would take hours.
    if !is_simulated(&queue) {
        let launch = k(&queue, grid, &mut [0; 3], 1 << 28);
        assert_error(
            launch,
            ErrorKind::Fault,
            &["more than the race detector can count"],
        );
    }
    Ok(())
}

#[kernel(
    checked,
    races(deny),
    src = "
typedef struct { int a, b; } Pair;
int first(Pair p) { return p.a; }
int second(Pair p) { return p.b; }
kernel void through_helper(global Pair *s, int reads_second) {
    int i = get_global_id(0);
    s[i].b = first(s[1 - i]);
    if (reads_second) s[i].b = second(s[1 - i]);
}
kernel void distances(global float4 *p) {
    int i = get_global_id(0);
    float4 d = p[1 - i] - p[i];
    p[i].w = d.x * d.x + d.y * d.y + 1;
}
kernel void all_distances(global float4 *p) {
    int i = get_global_id(0);
    float4 d = p[1 - i] - p[i];
    p[i].w = d.x * d.x + d.w + 1;
}"
)]
mod unused {}

#[test]
fn unused_parts_stay_unused_through_arithmetic_and_calls() -> clbind::Result<()> {
    let queue = queue();
    let finished = |launch: clbind::Result<()>| launch.and_then(|()| queue.finish());
    let mut pairs = queue.zeros(2)?;
    finished(unused::through_helper(&queue, 2, &mut pairs, 0))?;
    assert_outcome(
        finished(unused::through_helper(&queue, 2, &mut pairs, 1)),
        &["data race on `s["],
        "a helper",
    );
    let mut points = queue.zeros(2)?;
    finished(unused::distances(&queue, 2, &mut points))?;
    assert_outcome(
        finished(unused::all_distances(&queue, 2, &mut points)),
        &["data race on `p["],
        "a difference",
    );
    Ok(())
}
