//! Collective functions that name a work-item or that only some work-items reach, and the extensions for sub-groups.
//!
//! A device that lacks a feature must refuse its kernels when they are built.

use super::Launch;
use clbind::{ErrorKind, Grid, kernel};
use clbind_tests::{assert_error, queue};

const MACROS: &str = "#define I ((int)get_global_id(0))
#define S ((int)get_sub_group_local_id())
#define SIZE ((int)get_sub_group_size())";

const ITEMS: usize = 64;

/// One work-group of [`ITEMS`] work-items in two rows, so that it has several sub-groups on a CPU.
fn launch(body: &str) -> Launch {
    let body = format!("x += get_global_id(1) * get_global_size(0); {body}");
    let grid = Grid::new([ITEMS / 2, 2]).local([ITEMS / 2, 2]);
    Launch::of(&body)
        .after(MACROS)
        .options("-cl-std=CL2.0")
        .grid(grid)
        .len(ITEMS)
}

/// Whether the device's compiler accepts a statement.
fn compiles(statement: &str) -> bool {
    // SAFETY: with `a` as 0, the statement does not run.
    unsafe { launch(&format!("if (a) {{ {statement} }}")).plain() }.is_ok()
}

/// Asserts that a body leaves 1 in each work-item's element, if the device has what `statement` needs.
#[track_caller]
fn assert_holds(statement: &str, body: &str) {
    if compiles(statement) {
        launch(body).assert_gives(&[1; ITEMS]);
    } else if let Ok(x) = launch(body).checked() {
        // A CPU needs nothing of its driver for these functions.
        assert_eq!(x, [1; ITEMS], "{body}");
    }
}

const GROUPS: &str = "*x = work_group_broadcast(a, 0);";
const SUB_GROUPS: &str = "*x = sub_group_reduce_add(a);";
const SHUFFLES: &str = "*x = sub_group_shuffle(a, 0) + sub_group_shuffle_up(a, 0);";
const INTEL: &str = "*x = intel_sub_group_shuffle(a, 0);";

#[test]
fn broadcasts_and_shuffles_give_the_named_work_items_value() {
    assert_holds(
        GROUPS,
        "x[I] = work_group_broadcast(I + 100 * (int)get_local_id(1), 3, 1) == 103;",
    );
    assert_holds(SUB_GROUPS, "x[I] = sub_group_broadcast(2 * S, 3) == 6;");
    assert_holds(
        SHUFFLES,
        "x[I] = sub_group_shuffle(S, SIZE - 1 - S) == SIZE - 1 - S;",
    );
    assert_holds(SHUFFLES, "x[I] = sub_group_shuffle_xor(S, 1) == (S ^ 1);");
    assert_holds(
        SHUFFLES,
        "x[I] = sub_group_shuffle_up(S, 2) == (S < 2 ? S : S - 2);",
    );
    assert_holds(
        SHUFFLES,
        "x[I] = sub_group_shuffle_down(S, 2) == (S + 2 < SIZE ? S + 2 : S);",
    );
    assert_holds(
        INTEL,
        "x[I] = intel_sub_group_shuffle_down(S, SIZE + S, 3) == S + 3;",
    );
    assert_holds(
        INTEL,
        "x[I] = intel_sub_group_shuffle_up(S - SIZE, S, 3) == S - 3;",
    );
}

#[test]
fn naming_a_work_item_that_does_not_exist_is_a_fault() {
    let calls = [
        (GROUPS, "work_group_broadcast(I, 0, a)"),
        (SUB_GROUPS, "sub_group_broadcast(I, a)"),
        (SHUFFLES, "sub_group_shuffle(I, counting[a])"),
        (SHUFFLES, "sub_group_shuffle_xor(I, a)"),
    ];
    for (statement, call) in calls {
        let outcome = launch(&format!("x[I] = {call};")).a(512).checked();
        if compiles(statement) {
            assert_error(outcome, ErrorKind::Fault, &["the value of work-item 5"]);
        } else {
            assert!(outcome.is_err());
        }
    }
}

#[test]
fn a_sub_group_may_take_a_branch_of_its_own() {
    let body = "x[I] = 1; if (get_sub_group_id() % 2) x[I] = sub_group_reduce_add(1) == SIZE;";
    assert_holds(SUB_GROUPS, body);
    let body = "int sum = 0;
        for (uint i = 0; i <= get_sub_group_id(); i++) sum += sub_group_reduce_max(S);
        x[I] = sum == (get_sub_group_id() + 1) * (SIZE - 1);";
    assert_holds(SUB_GROUPS, body);
}

#[test]
fn a_work_item_that_has_returned_adds_nothing() {
    let after_return =
        |test: &str, call: &str| format!("x[I] = 1; if ({test}) return; x[I] = {call};");
    assert_holds(
        GROUPS,
        &after_return("I >= 5", "work_group_reduce_add(1) == 10"),
    );
    assert_holds(
        GROUPS,
        &after_return(
            "I < 5",
            "work_group_reduce_min(I) == 5 && work_group_all(I >= 5)",
        ),
    );
    assert_holds(
        GROUPS,
        &after_return("I != 7", "work_group_broadcast(I, 7, 0) == 7"),
    );
    assert_holds(
        SUB_GROUPS,
        &after_return("S & 1", "sub_group_scan_inclusive_add(1) == S / 2 + 1"),
    );
    assert_holds(
        SUB_GROUPS,
        &after_return("S == 0", "!sub_group_any(S == 0)"),
    );
}

#[test]
fn passing_a_function_of_the_sub_group_by_is_a_fault() {
    let body =
        "if (counting[S] < 2) x[I] = sub_group_reduce_add(1); x[I] += sub_group_reduce_add(1);";
    let outcome = launch(body).checked();
    if compiles(SUB_GROUPS) {
        assert_error(
            outcome,
            ErrorKind::Fault,
            &["`sub_group_reduce_add`", "of its sub-group"],
        );
    } else {
        assert!(outcome.is_err());
    }
}

#[test]
fn blocks_are_read_and_written_inside_their_memory() {
    let body = "uint2 pair = intel_sub_group_block_read2((global const uint *)counting + 8);
        x[I] = pair.x == 8 + S && pair.y == 8 + SIZE + S;";
    assert_holds(INTEL, body);
    let first = "x + get_sub_group_id() * SIZE - get_global_id(1) * get_global_size(0)";
    let write = format!("intel_sub_group_block_write((global uint *)({first} + a), 1);");
    assert_holds(INTEL, &write);
    let past_the_end = launch(&write).a(1).checked();
    if compiles(INTEL) {
        assert_error(past_the_end, ErrorKind::Fault, &["`x[64]`"]);
    }
}

#[test]
fn integer_dot_products_are_the_drivers() {
    let body = "x[I] = dot_acc_sat_4x8packed_ss_int(0xff020304, 0x02010101 + a, 5) == 12
        && dot((uchar4)(1, 2, 3, 4), (uchar4)(200 + a)) == 2000;";
    assert_holds(
        "*x = dot_4x8packed_ss_int(a, a) + dot((uchar4)(a), (uchar4)(a));",
        body,
    );
}

#[kernel(
    checked,
    src = "__attribute__((qcom_reqd_sub_group_size(\"half\"))) kernel void one(global int *x) { *x = 1; }"
)]
mod for_adreno {}

#[test]
fn another_vendors_attribute_changes_nothing() -> clbind::Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    for_adreno::one(&queue, 1, &mut x)?;
    assert_eq!(x.to_vec()?, [1]);
    Ok(())
}

#[kernel(
    checked,
    options = "-cl-std=CL3.0",
    src = "kernel void size(global int *x) {
#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups)
        if (get_local_linear_id() == 0) *x = get_sub_group_size();
#endif
    }"
)]
mod asking {}

#[test]
fn a_program_gives_the_size_of_sub_groups_that_its_kernel_sees() -> clbind::Result<()> {
    let queue = queue();
    // Oclgrind has no sub-groups, and builds nothing as OpenCL C 3.0.
    if clbind_tests::is_simulated(&queue) {
        return Ok(());
    }
    let program = asking::program(&queue)?;
    let mut seen = queue.zeros(1)?;
    asking::size(&queue, Grid::new([32, 2]).local([32, 2]), &mut seen)?;
    let seen = seen.to_vec()?[0];
    let size = program.sub_group_size("size", &[32, 2])?;
    assert!(
        seen == 0 || size == Some(seen as usize),
        "{size:?} is not {seen}"
    );
    assert_error(
        program.sub_group_size("size", &[]),
        ErrorKind::InvalidArgument,
        &["no local size"],
    );
    assert_error(
        program.sub_group_size("sise", &[1]),
        ErrorKind::InvalidArgument,
        &["`size`"],
    );
    Ok(())
}

#[test]
fn a_source_may_define_an_extensions_function_for_devices_that_lack_it() {
    let own = "#ifndef cl_khr_integer_dot_product
        int dot_4x8packed_ss_int(uint a, uint b) { return (char)a * (char)b; }
        #endif";
    let launch = Launch::of("*x = dot_4x8packed_ss_int(a, 3);")
        .after(own)
        .a(2);
    // SAFETY: one work-item writes one element.
    if let Ok(plain) = unsafe { launch.plain() } {
        assert_eq!(plain[0], 6);
        launch.assert_gives(&[6]);
    }
}
