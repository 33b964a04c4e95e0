//! Valid kernels must give the plain kernel's results, also where C leaves the compiler a choice.

use super::Launch;
use clbind::ErrorKind;

const COUNTER: &str = "int next(int *count) { return ++*count; }";

#[test]
fn an_assignment_evaluates_its_value_before_its_target() {
    Launch::of("int count = 0; x[next(&count)] = next(&count);")
        .after(COUNTER)
        .assert_gives(&[0, 0, 1]);
}

#[test]
fn operands_with_side_effects_are_evaluated_in_the_plain_kernels_order() {
    let statements = [
        "x[next(&count)] += next(&count);",
        "*(x + next(&count)) = next(&count) * 10 - next(&count);",
        "own[next(&count)] = next(&count); x[0] = own[1]; x[1] = own[2];",
        "x[0] = counting[next(&count)] * 10 + counting[next(&count)];",
        "x[0] = next(&count) * 100 / next(&count);",
        "vstore2((int2)(next(&count), next(&count)), next(&count), x);",
    ];
    for statement in statements {
        let launch =
            Launch::of(&format!("int count = 0, own[4] = {{ 0 }}; {statement}")).after(COUNTER);
        // SAFETY: no index is above 7.
        unsafe { launch.assert_matches_plain() };
    }
}

#[test]
fn a_struct_argument_is_read_after_the_other_arguments() {
    let helpers = "
        typedef struct { int count, other; } Pair;
        int digits(Pair pair, int last) { return pair.count * 10 + last; }";
    let statements = [
        "x[0] = digits(pair, next(&pair.count));",
        "x[0] = digits(pairs[a], next(&pairs[a].count));",
        "x[0] = digits(pairs[a], next(&a));",
    ];
    for statement in statements {
        let body = format!("Pair pair = {{ 1 }}, pairs[2] = {{ {{ 3 }}, {{ 5 }} }}; {statement}");
        let launch = Launch::of(&body).after(&format!("{COUNTER} {helpers}"));
        // SAFETY: no index is above 1.
        unsafe { launch.assert_matches_plain() };
    }
}

#[test]
fn a_product_beside_a_call_is_contracted_as_in_the_plain_kernel() {
    let statements = [
        "sum += twice(v) * v;",
        "sum -= v * twice(v);",
        "sum = twice(v) * v + sum;",
    ];
    for statement in statements {
        let body = format!(
            "float v = counting[get_global_id(0)] * 0.73f + 0.3f;
            float sum = -(v + v) * v;
            {statement}
            x[get_global_id(0)] = as_int(sum);"
        );
        let launch = Launch::of(&body)
            .after("float twice(float v) { return v + v; }")
            .grid(16);
        // SAFETY: each work-item has its own element.
        unsafe { launch.assert_matches_plain() };
    }
}

#[test]
fn volatile_variables_keep_a_rounding_error_from_the_optimiser() {
    let sources = [
        (
            "",
            "volatile float sum = large + small; float lost = sum - large;",
        ),
        (
            "float less(volatile float sum, float part) { return sum - part; }",
            "float lost = less(large + small, large);",
        ),
    ];
    for (helper, statements) in sources {
        let body = format!(
            "float large = counting[512] * 1e6f, small = counting[3]; {statements} x[0] = lost;"
        );
        // The sum has too few digits for the 3, but algebra would keep it. The plain kernel is no judge, since PoCL 7
        // can keep the 3 there.
        let launch = Launch::of(&body)
            .after(helper)
            .options("-cl-fast-relaxed-math");
        launch.assert_gives(&[0]);
    }
}

#[test]
fn vectors_of_narrow_integers_are_divided_lane_by_lane() {
    for lane in ["char", "uchar", "short", "ushort"] {
        let body = format!(
            "{lane}4 divisors = convert_{lane}4(vload4(1, counting));
            {lane}4 dividends = ({lane}4)(({lane})a);
            vstore4(convert_int4(dividends / divisors), 0, x);
            vstore4(convert_int4(dividends % divisors), 1, x);"
        );
        Launch::of(&body)
            .a(101)
            .assert_gives(&[25, 20, 16, 14, 1, 1, 5, 3]);
    }
}

#[test]
fn a_division_in_a_lane_that_is_dropped_is_no_fault() {
    let choices = [
        ("d != 0 ? 12 / d : 7", [7, 12, 6, 4]),
        ("d == 0 ? 7 : 13 % d + 1", [7, 1, 2, 2]),
        ("select((int4)(7), 12 / d, d != 0)", [7, 12, 6, 4]),
        ("d != 0 && 12 / d > 5", [0, -1, -1, 0]),
        ("d == 0 || 12 / d < 5", [-1, 0, 0, -1]),
    ];
    // Oclgrind runs some optimised code on vectors wrongly.
    let is_simulated = clbind_tests::is_simulated(&clbind_tests::queue());
    let options = if is_simulated { "-cl-opt-disable" } else { "" };
    for (choice, expected) in choices {
        let body = format!("int4 d = vload4(0, counting); vstore4({choice}, 0, x);");
        Launch::of(&body).options(options).assert_gives(&expected);
    }
}

#[test]
fn a_division_in_a_lane_that_is_chosen_is_a_fault() {
    Launch::of("int4 d = vload4(0, counting); vstore4(d != 1 ? 12 / d : 7, 0, x);")
        .assert_fails(ErrorKind::Fault, &["by zero"]);
}

#[test]
fn a_loop_with_a_pragma_evaluates_its_condition_before_each_iteration() {
    let conditions = [
        "i < 5",
        "counting[i] < a + 5",
        "counting[counting[i]] < counting[a + 6] / (a + 1)",
        "i < 9 && counting[i] != 7",
        "next(&a) < 6",
    ];
    for condition in conditions {
        let body = format!(
            "\n#pragma unroll 2\nfor (int i = 0; {condition}; i++) {{ if (i == 1) continue; x[0] += i; }}"
        );
        // SAFETY: no index is above 9.
        unsafe { Launch::of(&body).after(COUNTER).assert_matches_plain() };
    }
    let endless = "\n#pragma unroll 2\nfor (int i = 0; counting[i] >= 0; i++) x[0] += i;";
    Launch::of(endless).assert_fails(ErrorKind::Fault, &["read `counting["]);
}
