//! A work-group's private memory must fit the stack of a CPU driver's thread.

use super::Launch;

const CALLS: i32 = 7;

/// PoCL keeps a copy of a helper's array for each call that it inlines, and for each work-item.
#[test]
fn a_helpers_array_counts_once_for_each_call() {
    let helper = "
        int look_up(global const int *counting, int at) {
            int table[1900];
            for (int i = 0; i < 1900; i++) table[i] = counting[(i + at) & 511];
            return table[counting[at & 511]];
        }";
    let calls = Vec::from_iter((0..CALLS).map(|n| format!("look_up(counting, i + {n})")));
    let body = format!("int i = get_global_id(0); x[i] = {};", calls.join(" + "));

    let is_simulated = clbind_tests::is_simulated(&clbind_tests::queue());
    let items = if is_simulated { 2 } else { 4096 };
    let look_up = |at: i32| (2 * at) & 511;
    let expected = Vec::from_iter((0..items).map(|i| (i..i + CALLS).map(look_up).sum::<i32>()));
    Launch::of(&body)
        .after(helper)
        .grid(expected.len())
        .len(expected.len())
        .assert_gives(&expected);
}
