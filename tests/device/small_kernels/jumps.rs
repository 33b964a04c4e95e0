//! `goto`.

use super::Launch;
use clbind::ErrorKind;

#[test]
fn goto_gives_the_plain_kernels_results() {
    let bodies = [
        "for (int i = 0; i < 4; i++) for (int j = 0; j < 4; j++) { if (i * j > a) goto done; x[4 * i + j] = 1; } done: x[15] = 9;",
        "int i = 0; again: x[i] = i + a; if (++i < 5) goto again; x[i] = -1;",
        "if (a == 1) goto first; if (a == 2) goto second; x[0] = 1; first: x[1] = 2; second: x[2] = 3;",
        "if (a == 2) goto inside; if (x[0]++) x[1] = 1; else if (a) { x[2] = 2; inside: x[3] = 3; } else x[4] = 4;",
        "if (a) { x[0] = 1; if (a == 2) goto other; } else { x[1] = 1; other: x[2] = 1; }",
        "switch (a) { case 0: x[0] = 1; goto shared; case 1: x[1] = 1; break; default: x[2] = 1; shared: x[3] = 1; }",
        "if (a == 1) goto inner; switch (x[5]++) { case 0: x[0] = 1; case 1: x[1] = 1; inner: x[2] = 1; break; default: x[3] = 1; }",
        "int n = 0; top: { int table[2] = { n, a }; x[n] = table[n & 1]; } if (++n < 3) goto top;",
        "int n = 0; even: x[n++] = 2; if (n > 6) goto end; odd: x[n++] = 1; if (n == a) goto odd; goto even; end:;",
        "for (int i = 0; i < 3; i++) { if (i == a) goto next; x[i] = 1; if (i == 1) continue; next: x[4 + i] = 2; }",
        "x[0] = ({ if (a) goto out; 7; }); x[1] = 1; out: x[2] = 2;",
    ];
    for body in bodies {
        for a in 0..3 {
            // SAFETY: each index is below 16 for these values of `a`.
            unsafe { Launch::of(body).a(a).assert_matches_plain() };
        }
    }
}

#[test]
fn a_variable_whose_declaration_is_passed_is_zero() {
    let body = "if (a) goto late; int at = 3; global int *p = x; late: x[at] = 5; *p = 1;";
    Launch::of(body).assert_gives(&[1, 0, 0, 5]);
    let (x, outcome) = Launch::of(body).a(1).checked_and_read().unwrap();
    clbind_tests::assert_error(outcome, ErrorKind::Fault, &["null pointer"]);
    assert_eq!(x[..4], [5, 0, 0, 0]);
}

#[test]
fn a_loop_that_is_made_of_goto_is_checked() {
    Launch::of("int i = 0; again: x[i] = 1; if (++i < a) goto again;")
        .a(17)
        .assert_fails(ErrorKind::Fault, &["`x[16]`"]);
}

#[test]
fn a_jump_into_a_loop_is_refused() {
    Launch::of("int i = 0; if (a) goto inside; for (; i < 4; i++) { inside: x[i] = 1; }")
        .assert_fails(ErrorKind::Unsupported, &["enters a loop"]);
}

#[test]
fn a_function_may_jump_to_256_labels() {
    let with_labels = |count: i32| {
        let step = |n| format!("if (a == {n}) goto l{n}; sum += {n}; l{n}:;");
        let steps = String::from_iter((0..count).map(step));
        Launch::of(&format!("int sum = 0; {steps} x[0] = sum;")).a(7)
    };
    with_labels(256).assert_gives(&[(0..256).sum::<i32>() - 7]);
    with_labels(257).assert_fails(ErrorKind::Unsupported, &["limit of 256 labels"]);
}
