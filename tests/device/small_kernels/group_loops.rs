//! What must hold where clbind runs a kernel's work-groups as loops of its own, as it does on a CPU. The other drivers
//! must give the same results.

use super::Launch;
use clbind::{DeviceKind, ErrorKind, Grid};
use clbind_tests::{is_simulated, queue};

const BARRIER: &str = "#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";

/// Whether checked kernels run their work-groups as loops on the device under test.
fn has_loops() -> bool {
    let queue = queue();
    let device = queue.device();
    device.kind() == DeviceKind::Cpu && !is_simulated(&queue) && device.platform() != "rusticl"
}

#[test]
fn ids_sizes_and_offsets_are_those_of_the_users_grid() {
    let body = "
        size_t at = 0;
        for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
        uint hash = get_work_dim();
        for (int d = 0; d < 3 + a; d++) {
            size_t numbers[] = {
                get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d),
                get_global_size(d), get_local_size(d), get_num_groups(d)
            };
            for (int i = 0; i < 7; i++) hash = hash * 31 + numbers[i];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        x[at] = hash;";
    for (dimensions, global, local, offset) in [
        (1, [12, 1, 1], [4, 1, 1], [7, 0, 0]),
        (2, [3, 8, 1], [1, 4, 1], [0, 5, 0]),
        (3, [4, 6, 6], [2, 3, 2], [1, 2, 3]),
    ] {
        let extent = |[x, y, z]: [usize; 3]| match dimensions {
            1 => Grid::new(x),
            2 => Grid::new([x, y]),
            _ => Grid::new([x, y, z]),
        };
        let hash = |at: usize| {
            let position = [
                at % global[0],
                at / global[0] % global[1],
                at / global[0] / global[1],
            ];
            let numbers = (0..3).flat_map(|d| {
                let (id, size) = (position[d], local[d]);
                [
                    id + offset[d],
                    id % size,
                    id / size,
                    offset[d],
                    global[d],
                    size,
                    global[d] / size,
                ]
            });
            numbers.fold(dimensions, |hash: i32, it| {
                hash.wrapping_mul(31).wrapping_add(it as i32)
            })
        };
        let expected = Vec::from_iter((0..global.iter().product()).map(hash));
        let grid = extent(global).local(extent(local)).offset(extent(offset));
        Launch::of(body)
            .grid(grid)
            .len(expected.len())
            .assert_gives(&expected);
    }
}

#[test]
fn a_grid_that_no_local_size_divides_runs_each_work_item_once() {
    let body = "x[(get_global_id(1) - 2) * get_global_size(0) + get_global_id(0) - get_global_offset(0)] += 1;";
    for [width, height] in [[1009, 3], [7, 431], [1, 1]] {
        let launch = Launch::of(body).grid(Grid::new([width, height]).offset([1, 2]));
        launch
            .len(width * height)
            .assert_gives(&vec![1; width * height]);
    }
}

/// PoCL 7 adds barriers to the helper's loop, and then treats the code after it as that of a barrier under a condition.
#[test]
fn adds_barriers_to_loops() {
    let helper = "int sum(global const int *from, int n) {
        int s = 0;
        for (int j = 0; j < n; j++) s += from[j];
        return s;
    }";
    let expected = Vec::from_iter((0..1000).map(|i| if i < 10 { 2 } else { 1 }));
    // PoCL treats the functions that call `printf` in a way of their own.
    for printing in ["", r#"if (a < 0) printf("%d", a);"#] {
        let body = format!(
            "int i = get_global_id(0), v = 1;
            {printing}
            if (a && sum(counting, a) > counting[i]) v = 2;
            if (i < 1000) x[i] += v;"
        );
        let launch = Launch::of(&body).after(helper).len(1000);
        launch.clone().grid(1024).a(5).assert_gives(&expected);
        launch
            .grid(Grid::new(1024).local(1))
            .assert_gives(&[1; 1000]);
    }
}

/// Intel's CPU runtime turns such a guard into the bounds of its own loop, as if nothing wrapped.
#[test]
fn drops_guards() {
    let below = "if (get_global_id(0) < a) return; x[get_global_id(0)] = 1;";
    Launch::of(below).grid(64).a(-1).assert_gives(&[0; 16]);
    let wrapping = "int i = get_global_id(0); if ((int)((uint)i + a) < 0) return; x[i] = 1;";
    let mut expected = [0; 16];
    expected[..9].fill(1);
    Launch::of(wrapping)
        .grid(64)
        .a(i32::MAX - 8)
        .assert_gives(&expected);
}

#[test]
fn a_guard_lets_through_just_the_work_items_that_pass_it() {
    type Holds = fn(i32, i32) -> bool;
    let guards: [(&str, Holds); 7] = [
        ("i >= 3 && i < a", |i, a| i >= 3 && i < a),
        ("i < 3 || i >= a", |i, a| i < 3 || i >= a),
        ("i != a", |i, a| i != a),
        ("50 - 2 * i > a", |i, a| 50 - 2 * i > a),
        ("(i - 20) * (i - 20) > a", |i, a| (i - 20) * (i - 20) > a),
        ("(uint)(i - a) > 5", |i, a| (i - a) as u32 > 5),
        ("(char)(i * 16) > a", |i, a| i32::from((i * 16) as i8) > a),
    ];
    for (guard, holds) in guards {
        let body = format!("int i = get_global_id(0); if ({guard}) x[i] = 1;");
        let expected = Vec::from_iter((0..64).map(|i| i32::from(holds(i, 17))));
        let launch = Launch::of(&body).grid(Grid::new(64).local(64));
        launch.len(64).a(17).assert_gives(&expected);
    }
}

/// PoCL shares a `local` variable between its threads if a function that is not inlined names it.
#[test]
fn shares_local_variables() {
    let body = "
        local int tile[8];
        int sum = 0;
        for (int round = 0; round < a; round++) {
            tile[get_local_id(0)] = get_group_id(0);
            BARRIER;
            sum += tile[7 - get_local_id(0)];
            BARRIER;
        }
        x[get_global_id(0)] = sum;";
    let (groups, rounds) = if is_simulated(&queue()) {
        (2, 2)
    } else {
        (512, 2000)
    };
    let expected = Vec::from_iter((0..8 * groups).map(|i| i / 8 * rounds));
    let launch = Launch::of(body)
        .after(BARRIER)
        .grid(Grid::new(expected.len()).local(8));
    launch.len(expected.len()).a(rounds).assert_gives(&expected);
}

/// The division is proved only for a work-item that has passed the guard, so it must not run if none has.
#[test]
fn a_uniform_statement_does_not_run_once_all_work_items_have_left() {
    let body = "
        int i = get_global_id(0);
        BARRIER;
        if (i >= a) return;
        int count = 12 / a, sum = 0;
        for (int k = 0; k < count; k++) sum += counting[k + i];
        x[i] = sum + count;";
    let launch = Launch::of(body).after(BARRIER).grid(Grid::new(16).local(8));
    launch.assert_gives(&[0; 16]);
    launch.a(4).assert_gives(&[6, 9, 12, 15, 0]);
}

#[test]
fn a_value_keeps_what_it_was_computed_from_across_a_barrier() {
    let body = "
        int step = a, own[2] = { 0 }, *p = own + 1;
        int first = get_local_id(0) + step;
        for (int round = 0; round < 3; round++) {
            BARRIER;
            *p += first;
            step += 10;
        }
        x[get_local_id(0)] = 100 * step + own[1];";
    let launch = Launch::of(body).after(BARRIER).grid(Grid::new(4).local(4));
    launch.a(2).assert_gives(&[3206, 3209, 3212, 3215]);
}

#[test]
fn one_work_items_fault_does_not_end_anothers_loop() -> clbind::Result<()> {
    let body = "
        int i = get_local_id(0), steps = 0;
        int start = counting[i == 1 ? a : i + 4];
        BARRIER;
        for (int at = start; at != 9; at += start ? 1 : 0) steps++;
        x[i] = steps;";
    let launch = Launch::of(body)
        .after(BARRIER)
        .grid(Grid::new(4).local(4))
        .a(5000);
    let (x, outcome) = launch.checked_and_read()?;
    clbind_tests::assert_error(
        outcome,
        ErrorKind::Fault,
        &["work-item 1 read `counting[5000]`"],
    );
    assert_eq!(x[..4], [5, 0, 3, 2]);
    Ok(())
}

/// Returns `x` after a checked launch. Where the device lacks the kernel's functions, the build must fail instead. Oclgrind
/// builds them but cannot run them.
fn where_the_device_has_the_functions(launch: &Launch) -> Option<Vec<i32>> {
    if is_simulated(&queue()) {
        return None;
    }
    let outcome = launch.checked();
    outcome
        .inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Build, "{error}"))
        .ok()
}

#[test]
fn collective_functions_combine_a_work_group_in_order() {
    let body = "
        int i = get_local_linear_id(), v = counting[(i * 7 + get_group_id(0)) % 11];
        global int *row = x + 6 * (12 * get_group_id(0) + i);
        int rounds = 0;
        while (work_group_any(v + rounds < 3)) rounds++;
        row[0] = rounds + 10 * (work_group_all(v < 10) != 0);
        row[1] = work_group_reduce_add(v);
        row[2] = work_group_scan_inclusive_max(v);
        row[3] = work_group_scan_exclusive_add(v);
        row[4] = work_group_scan_exclusive_min(v);
        row[5] = work_group_scan_exclusive_max((float)v) == -INFINITY || (a && i == 0);";
    let expected = (0..2).flat_map(|group| {
        let values = Vec::from_iter((0..12).map(|i| (i * 7 + group) % 11));
        (0..12).flat_map(move |i| {
            let before = || values[..i].iter().copied();
            let most = before().fold(values[i], i32::max);
            let least = before().fold(i32::MAX, i32::min);
            [
                3,
                values.iter().sum(),
                most,
                before().sum(),
                least,
                i32::from(i == 0),
            ]
        })
    });
    let expected = Vec::from_iter(expected);
    let launch = Launch::of(body)
        .options("-cl-std=CL3.0")
        .len(expected.len());
    // NVIDIA's own function does not start from minus infinity, so only clbind's is held to that.
    let launch = launch.a(i32::from(!has_loops()));
    let launch = launch.grid(Grid::new([8, 3]).local([4, 3]));
    if let Some(x) = where_the_device_has_the_functions(&launch) {
        assert_eq!(x, expected);
    }
}

#[test]
fn collective_functions_combine_each_sub_group() {
    let body = "
        int i = get_local_id(0);
        x[i] = sub_group_reduce_add(i) - sub_group_scan_exclusive_add(1) + 1000 * get_sub_group_id();
        x[40 + i] = get_sub_group_size() + 100 * get_num_sub_groups() + 10000 * get_sub_group_local_id();
        x[80] = get_max_sub_group_size();";
    let launch = Launch::of(body)
        .options("-cl-std=CL3.0")
        .grid(Grid::new(20).local(20))
        .len(81);
    let Some(x) = where_the_device_has_the_functions(&launch) else {
        return;
    };
    let size = x[80];
    for i in 0..20 {
        let members = i / size * size..(i / size * size + size).min(20);
        assert_eq!(
            x[i as usize],
            members.clone().sum::<i32>() - i % size + 1000 * (i / size)
        );
        let count = 19 / size + 1;
        assert_eq!(
            x[40 + i as usize],
            members.len() as i32 + 100 * count + 10000 * (i % size)
        );
    }
}

#[test]
fn only_what_lives_across_a_barrier_counts_for_each_work_item() {
    let with_barrier_before = |use_of_table: &str| {
        let body = format!(
            "int i = get_global_id(0), table[4096];
            for (int k = 0; k < 4096; k++) table[k] = k + i;
            int early = table[counting[i]];
            BARRIER;
            x[i] = {use_of_table};"
        );
        Launch::of(&body).after(BARRIER).len(256)
    };
    let expected = Vec::from_iter((0..256).map(|i| 2 * i));
    let late = with_barrier_before("table[counting[i]]");
    late.clone()
        .grid(Grid::new(8).local(4))
        .assert_gives(&expected[..8]);
    if has_loops() {
        let grid = Grid::new(256).local(256);
        with_barrier_before("early")
            .grid(grid)
            .assert_gives(&expected);
        late.clone()
            .grid(grid)
            .assert_fails(ErrorKind::Limit, &["256 work-items"]);
        late.grid(256).assert_gives(&expected);
    }
}

#[test]
fn calls_that_would_multiply_their_barriers_without_end_are_refused() {
    let mut helpers = "void f0(void) { barrier(CLK_LOCAL_MEM_FENCE); }\n".to_owned();
    let depth = if has_loops() { 40 } else { 3 };
    for level in 1..=depth {
        helpers += &format!("void f{level}(void) {{ f{0}(); f{0}(); }}\n", level - 1);
    }
    let launch = Launch::of(&format!("f{depth}(); x[0] = 1;")).after(&helpers);
    if has_loops() {
        launch.assert_fails(
            ErrorKind::Unsupported,
            &["more than 200000 statements", "call them in loops"],
        );
    } else {
        launch.assert_gives(&[1]);
    }
}

/// Where LLVM may take work-items to be independent, it merges the two fixed accesses, past the one between them.
#[test]
fn one_work_items_accesses_keep_their_order() {
    let stores =
        "int i = get_global_id(0); x[2 * i] = 1; x[2 * i + (a & 1)] += 10; x[2 * i + 1] = 2;";
    let loads = "
        local int pairs[128];
        int i = get_local_id(0);
        pairs[2 * i] = 1;
        pairs[2 * i + 1] = 2;
        BARRIER;
        int first = pairs[2 * i];
        pairs[2 * i + 1 - (a & 1)] = 10;
        x[i] = first + pairs[2 * i + 1];";
    let launch = |body| {
        Launch::of(body)
            .after(BARRIER)
            .grid(Grid::new(64).local(64))
            .len(128)
    };
    launch(stores).assert_gives(&[11, 2].repeat(64));
    launch(loads).assert_gives(&[11; 64]);
}

#[test]
fn reorders_sums() {
    let body = "
        float sum = 0;
        for (int k = 0; k < a; k++) {
            float term = counting[k] * 0.37f;
            sum += term;
        }
        x[0] = as_int(sum);";
    let sum = (0..1000).fold(0.0, |sum, k| sum + k as f32 * 0.37);
    Launch::of(body)
        .a(1000)
        .assert_gives(&[sum.to_bits() as i32]);
}

#[test]
fn crashes_on_last_values() {
    let by_all = "float sum = 0; for (int i = 0; i < a; i++) sum += counting[i]; x[0] = sum;";
    Launch::of(by_all).a(5).assert_gives(&[10]);
    let by_loop =
        "int last = 0; for (int i = 0; i < a; i++) last = min(counting[i], 3); x[0] = last;";
    Launch::of(by_loop).a(5).assert_gives(&[3]);
    let in_helper = Launch::of("*x = sub_group_reduce_max(a);").options("-cl-std=CL2.0");
    // A device without sub-groups may refuse this kernel.
    assert!(
        in_helper
            .a(5)
            .checked()
            .map_or_else(|error| error.kind() != ErrorKind::Fault, |x| x[0] == 5)
    );
}

/// PoCL 3.1 crashes on such a helper if it is not inlined.
#[test]
fn crashes_on_printing_helpers() {
    let lines =
        String::from_iter((0..20).map(|it| format!(r#"if (a == {it}) printf("%d", x[{it}]);"#)));
    let helper = format!("void add(global int *x, int a) {{ {lines} x[0] += a; }}");
    let launch = Launch::of("add(x, a); add(x, a + 1); add(x, a + 2);").after(&helper);
    launch.len(20).a(100).assert_gives(&[303]);
}
