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

/// NVIDIA's compiler loses `items[3].first` unless the struct's padding is declared as a field.
#[test]
fn loses_fields_of_padded_structs() {
    let body = "
        global const Padded *in = (global const Padded *)counting;
        Padded items[4];
        if (a > 9) {
            #pragma unroll
            for (int k = 0; k < 4; k++) items[k] = in[32 * k];
        } else {
            #pragma unroll
            for (int k = 0; k < 4; k++) if (k < a) items[k] = in[32 * k + 1];
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        #pragma unroll
        for (int k = 0; k < 4; k++) if (a >> k & 1) ((global Padded *)x)[k] = items[k];";
    let launch =
        Launch::of(body).after("typedef struct { float first, second; uchar third; } Padded;");
    let x = launch.a(15).checked().unwrap();
    let firsts = [x[0], x[3], x[6], x[9]];
    assert_eq!(firsts, [0, 96, 192, 288]);
}

#[test]
fn an_initializer_passes_over_padding() {
    let declarations = "
        typedef struct { uchar tag; int number; short rest; } Padded;
        constant Padded TABLE[2] = {1, 2, 3, 4, 5, 6};";
    let body = "
        Padded own = {7, a, 9};
        x[0] = TABLE[a & 1].number, x[1] = TABLE[a & 1].rest, x[2] = own.number, x[3] = own.rest;";
    Launch::of(body)
        .after(declarations)
        .a(11)
        .assert_gives(&[5, 6, 11, 9]);
}
