//! Kernels at the documented limits run, and those past them are refused.

use super::Launch;
use clbind::ErrorKind;

/// A kernel whose call is `depth` calls deep. Each helper adds 1 to `a`.
fn nested_calls(depth: usize) -> Launch {
    let mut helpers = String::from("int add_1(int v) { return v + 1; }\n");
    for count in 2..=depth {
        let inner = count - 1;
        helpers += &format!("int add_{count}(int v) {{ return add_{inner}(v) + 1; }}\n");
    }
    Launch::of(&format!("x[0] = add_{depth}(a);")).after(&helpers)
}

#[test]
fn calls_may_be_nested_256_deep() {
    nested_calls(256).a(1).assert_gives(&[257]);
    nested_calls(257).assert_fails(ErrorKind::Unsupported, &["limit of 256"]);
}

/// A kernel whose statement has this many operators: an assignment and additions.
fn long_sum(operators: usize) -> Launch {
    Launch::of(&format!("x[0] = a{};", " + a".repeat(operators - 1)))
}

#[test]
fn an_expression_may_have_10_000_operators_in_a_row() {
    long_sum(10_000).a(3).assert_gives(&[30_000]);
    assert!(long_sum(10_001).checked().is_err_and(|error| {
        let text = error.to_string();
        text.contains("10000") && text.contains("in a row")
    }));
}

#[test]
fn a_chain_of_conditional_operators_is_no_nesting() {
    let chain = String::from_iter((0..300).map(|i| format!("a == {i} ? {} : ", 2 * i)));
    let launch = Launch::of(&format!("x[0] = {chain} -1;"));
    launch.clone().a(299).assert_gives(&[598]);
    launch.a(300).assert_gives(&[-1]);
}

#[test]
fn deep_calls_may_each_be_at_the_end_of_a_long_sum() {
    let sum = " + v".repeat(100);
    let mut helpers = String::from("int level_0(int v) { return v; }\n");
    for level in 1..256 {
        let inner = level - 1;
        helpers += &format!("int level_{level}(int v) {{ return level_{inner}(v){sum}; }}\n");
    }
    Launch::of("x[0] = level_255(a);")
        .after(&helpers)
        .a(1)
        .assert_gives(&[25_501]);
}
