//! Which launches are proved to write local memory before they read it, and so need not clear it.

mod common;

use clbind_model::checks::{ExtraParameter, Known, Variant};
use common::check_text;
use std::collections::BTreeSet;

const WIDTH: i32 = 8;
const HEIGHT: i32 = 4;

/// The elements of the array `t`.
const LENGTH: i32 = 64;

/// Whether `t` is left uncleared in a launch of 64 by 4 work-items in groups of 8 by 4, where `n` is 50.
fn is_uncleared(body: &str) -> bool {
    let text = format!(
        "#define BAR barrier(CLK_LOCAL_MEM_FENCE);
        void put(local int *p, int i) {{ p[i] = 1; }}
        void meet(int skips) {{ if (skips) return; BAR }}
        kernel void k(global int *g, int n) {{
            local int t[{LENGTH}];
            int x = get_local_id(0), y = get_local_id(1), l = 8 * y + x;
            {body}
        }}"
    );
    let checked = check_text(text, Variant::Lean);
    assert_eq!(checked.cleared, ["t"], "{body}");
    let proof = checked.proof.unwrap();
    let value = |known| match known {
        Known::Integer { .. } => 50,
        Known::Length(_) => 1 << 20,
        Known::GlobalSize(0) => 64,
        Known::LeastLocalSize(0) | Known::MostLocalSize(0) => WIDTH.into(),
        Known::GlobalSize(1) | Known::LeastLocalSize(1) | Known::MostLocalSize(1) => HEIGHT.into(),
        Known::GlobalOffset(_) => 0,
        _ => 1,
    };
    let numbers = Vec::from_iter(proof.known().map(value));
    let may_skip = checked
        .extra_parameters
        .contains(&ExtraParameter::Uncleared);
    may_skip && proof.uncleared(&numbers) == 1
}

#[test]
fn memory_that_is_written_first_is_not_cleared() {
    for body in [
        "t[l] = 1; BAR g[l] = t[31 - l];",
        "t[l] = 1; g[l] = t[l];",
        "t[l] = 1; if (l == 0) g[0] = t[0];",
        "t[9 * y + x] = 1; BAR g[l] = t[9 * (3 - y) + 7 - x];",
        "t[l + (l >> 3)] = 1; BAR for (int i = 0; i < 32; i++) g[i] = t[i + (i >> 3)];",
        "for (int i = l; i < 64; i += 32) t[i] = 0; BAR atomic_inc(&t[g[l]]);",
        "for (int i = l; i < n; i += 32) t[i] = 0; BAR g[l] = t[49];",
        "if (l == 0) t[5] = 1; BAR g[l] = t[5];",
        "if (g[l]) t[l] = 1; else t[l] = 2; BAR g[l] = t[0];",
        "if (get_global_id(0) < 64) t[l] = 1; BAR g[l] = t[0];",
        "put(t + 32, l); meet(0); g[l] = t[63];",
        "vstore2((int2)(1), l, t); BAR g[l] = vload4(x, t).w;",
        "for (int k = 0; k < n; k++) { t[l] = k; BAR g[l] += t[x]; BAR }",
        "event_t e = async_work_group_copy(t, g, 64, 0); wait_group_events(1, &e); g[l] = t[63];",
    ] {
        assert!(is_uncleared(body), "{body}");
    }
}

#[test]
fn memory_that_a_read_may_find_unwritten_is_cleared() {
    for body in [
        "g[l] = t[l];",
        "t[l] = 1; g[l] = t[31 - l];",
        "t[l] = 1; BAR g[l] = t[l + 1];",
        "t[l] += 1;",
        "t[l] = 1; barrier(CLK_GLOBAL_MEM_FENCE); g[l] = t[0];",
        "t[l] = 1; meet(n); g[l] = t[0];",
        "t[l] = 1; if (n > 60) BAR g[l] = t[0];",
        "t[l] = 1; for (int k = 60; k < n; k++) BAR g[l] = t[0];",
        "BAR t[l] = 1; g[l] = t[0];",
        "t[9 * y + x] = 1; BAR g[l] = t[l];",
        "t[l] = 1; BAR g[l] = t[g[0]];",
        "t[g[l] & 63] = 1; BAR g[l] = t[0];",
        "if (g[l]) t[l] = 1; BAR g[l] = t[0];",
        "if (g[l]) t[l] = 1; else t[l + 1] = 2; BAR g[l] = t[1];",
        "if (get_global_id(0) < n) t[l] = 1; BAR g[l] = t[7];",
        "if (get_group_id(0) > 0) t[l] = 1; BAR g[l] = t[7];",
        "for (int i = l; i < n; i += 32) t[i] = 0; BAR g[l] = t[50];",
        "for (int i = 0; i < 64; i++) { if (i == 9) break; t[i] = 0; } BAR g[l] = t[10];",
        "for (int i = 0; i < 64; i++) { if (i == 9) continue; t[i] = 0; } BAR g[l] = t[9];",
        "for (int i = 0; i < 4; i++) if (i == 2) goto end; t[0] = 1; end: BAR g[l] = t[0];",
        "for (int k = 0; k < 2; k++) { t[32 * k + l] = 1; BAR g[l] = t[32]; BAR }",
        "for (int k = 0; k < 2; k++) { g[l] = t[l]; t[l] = 1; }",
        "for (int k = 0; k < 2; k++) { if (k == 1) t[l] = 1; g[l] = t[l]; }",
        "((local char *)t)[4 * l] = 1; BAR g[l] = t[0];",
        "((local char *)t)[4 * l] = 1; g[l] = t[l];",
        "((local int3 *)t)[x] = 1; BAR g[l] = t[3];",
        "vstore4((int4)(1), 0, t + 62); BAR g[l] = t[62];",
        "atomic_xchg(&t[l], 1); BAR g[l] = t[0];",
        "local int u[64]; local int *p = g[0] ? t : u; p[l] = 1; BAR g[l] = t[0];",
        "if (get_global_id(0) >= n + g[0]) return; t[l] = 1; BAR g[l] = t[0];",
        // A work-item that has a fault leaves this loop before its first iteration.
        "int i = g[g[0]]; do t[l] = 1; while (g[i++]); BAR g[l] = t[0];",
    ] {
        assert!(!is_uncleared(body), "{body}");
    }
}

/// The values of `x`, `y` and `k` at one access.
type Point = [i32; 3];

/// An expression as text, and as a function for the host.
struct Expression(String, Box<dyn Fn(Point) -> i32>);

fn index(random: &mut fastrand::Rng) -> Expression {
    let [a, b, c] = [&[1, 1, 2, -1, 0][..], &[8, 8, 9, 16, 1, 0], &[32, 1, 8, 0]]
        .map(|factors| factors[random.usize(..factors.len())]);
    let d = [0, 0, 7, 1][random.usize(..4)];
    let text = format!("({a} * x + {b} * y + {c} * k + {d})");
    let sum = move |[x, y, k]: Point| a * x + b * y + c * k + d;
    match random.u8(..8) {
        0 => Expression(format!("({text} & 31)"), Box::new(move |it| sum(it) & 31)),
        1 => Expression(format!("({text} / 2)"), Box::new(move |it| sum(it) / 2)),
        2 => Expression(format!("({text} ^ 5)"), Box::new(move |it| sum(it) ^ 5)),
        3 => Expression(format!("({text} % 24)"), Box::new(move |it| sum(it) % 24)),
        _ => Expression(text, Box::new(sum)),
    }
}

fn test(random: &mut fastrand::Rng) -> Expression {
    let Expression(text, value) = index(random);
    let limit = random.i32(0..40);
    match random.u8(..6) {
        0 => Expression(
            format!("{text} < {limit}"),
            Box::new(move |it| (value(it) < limit).into()),
        ),
        1 => Expression(
            format!("{text} != {limit}"),
            Box::new(move |it| (value(it) != limit).into()),
        ),
        _ => Expression("1".into(), Box::new(|_| 1)),
    }
}

/// Returns a loop that accesses `t` by `statement`, in which `@` stands for the element, and the elements that it reaches.
fn accesses(random: &mut fastrand::Rng, statement: &str) -> (String, BTreeSet<i32>) {
    let count = random.i32(1..4);
    let [goes_on, is_chosen] = [(); 2].map(|()| test(random));
    let index = index(random);
    let mut reached = BTreeSet::new();
    for (x, y) in (0..WIDTH).flat_map(|x| (0..HEIGHT).map(move |y| (x, y))) {
        let points = (0..count).map(|k| [x, y, k]);
        let points = points.take_while(|&it| goes_on.1(it) != 0);
        reached.extend(points.filter(|&it| is_chosen.1(it) != 0).map(&index.1));
    }
    reached.retain(|it| (0..LENGTH).contains(it));
    let statement = statement.replace('@', &format!("t[{}]", index.0));
    let text = format!(
        "for (int k = 0; k < {count} && {}; k++) if ({}) {statement}",
        goes_on.0, is_chosen.0
    );
    (text, reached)
}

#[test]
fn random_reads_are_proved_only_if_the_host_finds_them_written() {
    let mut safe = 0;
    let mut proved = 0;
    for seed in 0..1500 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (first, mut written) = accesses(random, "@ = 1;");
        let (second, more) = accesses(random, "@ = 2;");
        written.extend(more);
        let (last, read) = accesses(random, "g[l] += @;");
        let body = format!("{first} {second} BAR {last}");
        let is_safe = read.is_subset(&written);
        let is_proved = is_uncleared(&body);
        assert!(is_safe || !is_proved, "{body}");
        safe += usize::from(is_safe);
        proved += usize::from(is_proved);
    }
    assert!(safe > 200 && 2 * proved > safe, "{proved} of {safe}");
    println!("{proved} of {safe} safe kernels are proved");
}
