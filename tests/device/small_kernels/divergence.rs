//! Barriers and copies that the source alone does not show all work-items to reach.

use super::Launch;
use clbind::{ErrorKind, Grid};

const MACROS: &str = "#define I ((int)get_global_id(0))
#define L ((int)get_local_id(0))
#define WAIT barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";

/// Two work-groups of four work-items. The body starts at line 5.
fn launch(body: &str) -> Launch {
    Launch::of(body).after(MACROS).grid(Grid::new(8).local(4))
}

#[test]
fn a_work_item_that_has_returned_does_not_count() {
    let swap = launch("local int t[4]; if (I >= a) return; t[L] = I + 10; WAIT; x[I] = t[L ^ 1];");
    swap.clone()
        .a(6)
        .assert_gives(&[11, 10, 13, 12, 15, 14, 0, 0]);
    swap.clone()
        .a(4)
        .assert_gives(&[11, 10, 13, 12, 0, 0, 0, 0]);
    swap.a(0).assert_gives(&[0; 8]);
}

#[test]
fn a_loop_with_barriers_goes_on_until_its_last_work_item_has_left() {
    let body = "local int t[4];
        if (I == 7) return;
        for (int i = 0; i <= L; i++) { t[L] = i + 1; WAIT; x[I] += t[max(L, 2)]; WAIT; }";
    launch(body).assert_gives(&[1, 3, 6, 10, 1, 3, 6, 0]);
}

#[test]
fn a_flag_in_memory_may_end_a_loop() {
    let body = "local int changed;
        do {
            WAIT; if (L == 0) changed = 0; WAIT;
            if (x[I] < I) { x[I]++; changed = 1; }
            WAIT;
        } while (changed);";
    launch(body).assert_gives(&[0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn a_test_is_uniform_or_not_by_the_numbers_of_a_launch() {
    let tiles = launch("if (I < a) {\nWAIT; x[I] = 1; }\nWAIT; x[I] += 2;");
    tiles.clone().a(4).assert_gives(&[3, 3, 3, 3, 2, 2, 2, 2]);
    let parts = [
        "reached this `barrier`, but had passed by",
        "work-group",
        ":7:1",
        "passed by the one",
        ":6:1",
    ];
    for a in [1, 5, 7] {
        tiles.clone().a(a).assert_fails(ErrorKind::Fault, &parts);
    }
}

#[test]
fn each_way_to_pass_a_barrier_by_is_a_fault() {
    let bodies = [
        "if (counting[L] & 1) WAIT; else WAIT;",
        "for (int i = 0; i < L; i++) WAIT; WAIT;",
        "for (int i = 0; i < 2; i++) { if (i == L) continue; WAIT; }",
        "switch (counting[L]) { case 0: WAIT; } WAIT;",
        "if (counting[L]) goto end; WAIT; end: WAIT;",
        "int n = 0; if (n += ({ n = L; 0; })) WAIT; WAIT;",
        "leave_early(counting[L]); WAIT;",
        "if (search(L) < 2) WAIT; WAIT;",
    ];
    let helper = format!(
        "{MACROS}\nvoid leave_early(int is_done) {{ if (is_done) return; WAIT; }}
        int search(int n) {{ int i = 0; for (; i < 8; i++) if (i >= n) return i; return i; }}"
    );
    for body in bodies {
        launch(body)
            .after(&helper)
            .assert_fails(ErrorKind::Fault, &["passed by a barrier"]);
    }
}

#[test]
fn a_work_group_that_is_out_of_step_ends() {
    // The first work-item would wait for ever for the others, which stop at the second barrier.
    let body = "local int is_done;
        if (L == 0) is_done = 0;
        if (counting[L] == 0) WAIT;
        WAIT;
        if (L == 1) is_done = 1;
        for (;;) { WAIT; if (is_done) break; }
        x[I] = 1;";
    let (x, outcome) = launch(body).checked_and_read().unwrap();
    clbind_tests::assert_error(outcome, ErrorKind::Fault, &["passed by a barrier"]);
    assert_eq!(x, [0; 16]);
}

#[test]
fn a_work_item_that_has_a_fault_leaves_a_loop_that_has_a_vote() {
    launch("for (int i = L; counting[i] != -1; i += 100) WAIT;")
        .assert_fails(ErrorKind::Fault, &["`counting` has 1024 elements"]);
}

#[test]
fn a_mistake_that_the_source_shows_is_refused() {
    for test in ["L == 0", "own % 2", "!own", "get_global_id(0) > 0"] {
        launch(&format!("const int own = L; if ({test}) WAIT;")).assert_fails(
            ErrorKind::Unsupported,
            &["only some work-items", "they may part"],
        );
    }
}

#[test]
fn variables_keep_their_values_across_a_vote() {
    let body = "typedef struct { int first, second; } Pair;
        if (counting[I] == 6) return;
        int table[3] = { I, 100 / (6 - I), 2 };
        Pair pair = { I, 5 };
        int *own = &pair.second;
        global int *out = x + I;
        for (int i = 0; i < counting[2]; i++) { WAIT; *own += table[i]; }
        *out = pair.second;";
    launch(body).assert_gives(&[21, 26, 32, 41, 59, 110, 0, -88]);
}

#[test]
fn a_copy_needs_the_whole_work_group() {
    let copies = [
        "async_work_group_copy(tile, counting + 1, 4, 0)",
        "async_work_group_strided_copy(tile, counting + 1, 4, 1, 0)",
    ];
    for copy in copies {
        let body = format!(
            "local int tile[4];
            if (I >= a) return;
            event_t copied = {copy};
            wait_group_events(1, &copied);
            x[I] = tile[3 - L];"
        );
        launch(&body).a(4).assert_gives(&[4, 3, 2, 1, 0]);
        launch(&body)
            .a(6)
            .assert_fails(ErrorKind::Fault, &["this copy", "all must take part"]);
    }
}
