//! `CLBIND_DEBUG=sanitize`.

use super::{assert_outcome, assert_outcomes};
use clbind::{Grid, kernel};
use clbind_tests::{in_child, queue};

#[test]
fn the_use_of_unwritten_memory_is_a_fault_but_a_copy_is_not() {
    let prelude = "typedef struct { int used, spare; } Slot;
        int same(int value) { return value; }
        void set(int *to, int value) { if (value) *to = value; }";
    in_child(&[("CLBIND_DEBUG", &"sanitize")], || {
        assert_outcomes(
            &queue(),
            "",
            prelude,
            "local int t[8], count;",
            &[
                (
                    "int sum; sum += i; x[i] = sum;",
                    &[
                        "used a value from `sum` that nothing had written",
                        "help: write it first",
                    ],
                ),
                ("int sum; sum = 0; sum += i; x[i] = sum;", &[]),
                (
                    "int v; if (i != 9) v = i; x[i] = v;",
                    &["work-item 9 used", "`v`"],
                ),
                (
                    "int v; if (i != 9) v = i; x[i] = i != 9 && v > 3 ? v : 0;",
                    &[],
                ),
                (
                    "int v; if (i != 9) v = i; if (i == 9) x[i] = 1; else if (v > 3) x[i] = 2;",
                    &[],
                ),
                (
                    "for (int j = 0; j < 2; j++) { int v; if (j == 0) v = 1; x[i] += v; }",
                    &["`v`"],
                ),
                ("int v, copy = same(v); x[i] = 1;", &[]),
                ("int v, copy = same(v); x[i] = copy * 2;", &["`v`"]),
                ("int v; set(&v, i + 1); x[i] = v;", &[]),
                ("int v; set(&v, i); x[i] = v;", &["work-item 0 used", "`v`"]),
                ("int a[8]; a[l] = 1; x[i] = a[l];", &[]),
                ("int a[8]; a[l] = 1; x[i] = a[7 - l];", &["`a`"]),
                ("Slot s; s.used = i; Slot copy = s; x[i] = copy.used;", &[]),
                (
                    "Slot s; s.used = i; Slot copy = s; x[i] = copy.spare;",
                    &["`s`"],
                ),
                ("Slot s; s.used = i; ((global Slot *)x)[i] = s;", &[]),
                ("int4 v; v.xz = i; x[i] = (v * 2).z + v.x;", &[]),
                ("int4 v; v.xz = i; x[i] = v.y;", &["`v`"]),
                (
                    "float whole; x[i] = fract(i / 2.0f, &whole); x[i] += whole;",
                    &[],
                ),
                ("atomic_inc(&count);", &["`count`"]),
                ("if (l == 0) count = 0; LOCAL atomic_inc(&count);", &[]),
                (
                    "if (i < 15) t[l] = 1; LOCAL x[i] = t[7 - l];",
                    &["work-item 8 used", "`t`"],
                ),
                ("t[l] = 1; LOCAL x[i] = vload4(l / 4, t).w;", &[]),
                ("int v; t[l] = v; LOCAL x[i] = t[7 - l];", &["`v`"]),
                // The missing barrier is the cause, and is reported ahead of its effect.
                ("t[l] = 1; x[i] = t[7 - l];", &["data race"]),
            ],
        );
    });
}

#[test]
fn an_index_past_an_inner_array_is_a_fault() {
    let stack = "typedef struct { int stack[4], top; } Stack;";
    in_child(&[("CLBIND_DEBUG", &"sanitize")], || {
        assert_outcomes(
            &queue(),
            "",
            stack,
            "Stack s = {{0}}; int rows[3][4] = {{0}};",
            &[
                ("s.stack[l / 2] = 1; x[i] = s.top;", &[]),
                (
                    "s.stack[(l + 1) / 2] = 1; x[i] = s.top;",
                    &["used index 4 of `stack`, which has 4 elements"],
                ),
                ("x[i] = &s.stack[4] - s.stack;", &[]),
                ("x[i] = rows[1][l - 1];", &["of a row of `rows`"]),
                ("int *all = &rows[0][0]; x[i] = all[l];", &[]),
                (
                    "x[i] = ((global Stack *)input)->stack[i / 15 + 3];",
                    &["work-item 15 used index 4"],
                ),
            ],
        );
    });
}

#[kernel(src = "kernel void first(global int *x) { x[0] = get_global_id(0); }")]
unsafe extern "OpenCL" {
    unsafe fn first(x: &mut i32);

    #[races(allow)]
    #[link_name = "first"]
    unsafe fn any(x: &mut i32);
}

#[test]
fn an_unsafe_function_is_watched_unless_it_allows_races() {
    in_child(&[("CLBIND_DEBUG", &"sanitize")], || {
        let queue = queue();
        let grid = Grid::new(4);
        // SAFETY: the sanitizer runs both as checked functions, in which a race gives only a wrong number.
        unsafe {
            assert_outcome(
                first(&queue, grid, &mut 0),
                &["data race on `x[0]`"],
                "unstated",
            );
            assert_outcome(any(&queue, grid, &mut 0), &[], "allowed");
        }
    });
}
