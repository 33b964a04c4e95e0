//! Which launches are proved free of races. Each kernel that is proved has a near twin that races.

mod common;

use clbind_checker::Overlap;
use clbind_model::checks::{Known, Variant};
use common::check_text;

/// The names of the objects that may race in a launch of 640 by 8 work-items in groups of 64 by 2, where `n` is 600.
fn unproved(body: &str, overlaps: &[Overlap]) -> Vec<String> {
    let text = format!(
        "#define BAR barrier(CLK_LOCAL_MEM_FENCE);
        #define GLOBAL_BAR barrier(CLK_GLOBAL_MEM_FENCE);
        void put(local int *p, int i) {{ p[i] = i; }}
        void meet(int skips) {{ if (skips) return; BAR }}
        kernel void k(global int *g, global const int *in, write_only image2d_t image, int n) {{
            local int t[1024], u[1024];
            int x = get_global_id(0), y = get_global_id(1), i = 640 * y + x, v = in[i];
            int l = 64 * get_local_id(1) + get_local_id(0), group = 10 * get_group_id(1) + get_group_id(0);
            {body}
        }}"
    );
    let checked = check_text(text, Variant::Lean);
    let proof = checked.proof.unwrap();
    let value = |known| match known {
        Known::Integer { .. } => 600,
        Known::Length(_) => 1 << 30,
        Known::Side(..) => 1000,
        Known::GlobalSize(d) => [640, 8, 1][d],
        Known::LeastLocalSize(d) | Known::MostLocalSize(d) => [64, 2, 1][d],
        Known::GlobalOffset(_) => 0,
        Known::Flags(_) | Known::Dimensions => 2,
    };
    let numbers = Vec::from_iter(proof.known_for_races().map(value));
    let races = proof.possible_races(&numbers, overlaps);
    races
        .iter()
        .map(|it| checked.origins[it.object].name.clone())
        .collect()
}

/// Each case is a kernel that must be proved, a part of it, and what takes that part's place in the twin.
#[track_caller]
fn assert_twins(cases: &[(&str, &str, &str)]) {
    for (body, part, mistake) in cases {
        assert_eq!(unproved(body, &[]), [""; 0], "{body}");
        assert!(body.contains(part), "{body}");
        let twin = body.replacen(part, mistake, 1);
        assert_eq!(unproved(&twin, &[]).len(), 1, "{twin}");
    }
}

#[test]
fn indices_that_follow_from_the_ids_are_proved() {
    assert_twins(&[
        ("g[i] += v;", "i", "x"),
        ("g[2 * i] = g[2 * i + 1];", "+ 1", "+ 2"),
        ("if (x < n) g[y * n + x] = v;", "<", "<="),
        (
            "int c = 64 * get_group_id(0) + get_local_id(0); if (c < n) g[y * n + c] = v;",
            "<",
            "<=",
        ),
        (
            "for (int j = i; j < 99999; j += 5120) g[j] = v;",
            "5120",
            "5119",
        ),
        (
            "for (int j = l; j < n; j += 128) g[group * n + j] = v;",
            "< n",
            "<= n",
        ),
        ("g[i % n * 9 + i / n] = v;", "9", "8"),
        ("int row = i / n; g[(i - row * n) * 9 + row] = v;", "9", "8"),
        (
            "int low = i & 15; g[2 * (i - low) + low] = g[2 * (i - low) + low + 16];",
            "16",
            "15",
        ),
        ("g[(i & ~7) * 2 + (i & 7)] = v;", "i & 7", "i & 3"),
        ("g[i + (i >> 5)] = v;", "+", "-"),
        ("vstore4((int4)(v), i, g);", "i, g", "0, g + 3 * i"),
        ("((global uchar *)g)[i] = v;", "[i]", "[(uchar)i]"),
        ("if (l == 0) g[group] = v;", "l == 0", "l <= 1"),
        ("if (i == 0) g[0] = v;", "i ==", "l =="),
        ("write_imagei(image, (int2)(x, y), v);", "y)", "y / 2)"),
        ("if (v > 3) g[0] = 1;", "= 1", "= v"),
        ("atomic_inc(&g[v]);", "atomic_inc(&g[v])", "g[v]++"),
        ("atomic_add(g, *(volatile global int *)g);", "volatile", ""),
    ]);
}

#[test]
fn a_barrier_separates_the_accesses_of_one_work_group() {
    assert_twins(&[
        ("t[l] = v; BAR g[i] = t[127 - l];", "BAR", "GLOBAL_BAR"),
        ("t[l] = v; BAR g[i] = t[127 - l];", "BAR", "if (n < 5) BAR"),
        ("put(t, l); meet(0); g[i] = t[v];", "meet(0)", "meet(1)"),
        (
            "g[128 * group + l] = v; GLOBAL_BAR t[l] = g[128 * group + 127 - l];",
            "127",
            "128",
        ),
        (
            "t[l] = v; if (x >= n) return; BAR g[i] = t[127 - l];",
            "BAR",
            "",
        ),
        (
            "for (int j = 0; j < v % 1 + n; j++) { t[l] = j; BAR g[i] += t[v]; BAR }",
            "t[v]; BAR",
            "t[v];",
        ),
        (
            "t[l] = v; for (int s = 64; s > 0; s /= 2) { BAR if (l < s) t[l] += t[l + s]; } if (l == 0) g[group] = t[0];",
            "l < s",
            "l <= s",
        ),
        (
            "t[l] = v; BAR for (int s = 64; s > 0; s /= 2) { if (l < s) t[l] += t[l + s]; BAR } g[i] = t[0];",
            "s]; BAR",
            "s];",
        ),
        (
            "for (int s = 1; s < 128; s *= 2) { if (l % (2 * s) == 0) t[l] += t[l + s]; BAR }",
            "2 * s)",
            "s)",
        ),
        (
            "for (int s = 1; s < 128; s *= 2) { int w = l >= s ? t[l - s] : 0; BAR t[l] += w; BAR }",
            "w; BAR",
            "w;",
        ),
        (
            "for (int j = 0; j < n; j++) { BAR if (l == j) t[0] = v; }",
            "BAR",
            "",
        ),
        (
            "for (int k = 2; k <= 128; k *= 2) for (int j = k / 2; j > 0; j /= 2) { if ((l ^ j) > l) t[l] += t[l ^ j]; BAR }",
            ") > l",
            ") != l",
        ),
        (
            "event_t e = async_work_group_copy(t, in, 128, 0); wait_group_events(1, &e); g[i] = t[l];",
            "wait_group_events(1, &e);",
            "",
        ),
    ]);
}

#[test]
fn only_the_object_that_may_race_is_named() {
    assert_eq!(
        unproved("t[v] = l; u[l] = v; BAR g[i] = t[l] + u[v];", &[]),
        ["t"]
    );
}

#[test]
fn arguments_that_overlap_race_with_each_other() {
    let overlap = |has_same_start| Overlap {
        parameters: [0, 1],
        has_same_start,
    };
    assert_eq!(unproved("g[i] = v;", &[overlap(true)]), [""; 0]);
    assert_eq!(unproved("g[i] = v;", &[overlap(false)]), ["g", "in"]);
    assert_eq!(unproved("g[i] = in[i + 1];", &[overlap(true)]), ["g", "in"]);
}

#[test]
fn a_kernel_that_is_too_large_to_follow_is_not_proved() {
    assert_eq!(unproved(&"g[i] += v;".repeat(2000), &[]), ["g"]);
}
