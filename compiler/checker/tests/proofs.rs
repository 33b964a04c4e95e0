//! How much memory the prover asks for. `random_kernels` tests that this is enough.

mod common;

use clbind_checker::Checked;
use clbind_model::checks::{Known, Variant};
use common::check_text;

fn checked(body: &str, variant: Variant) -> Checked {
    let text = format!(
        "int twice(int i) {{ return 2 * i; }}
        typedef struct {{ int size[2]; }} Shape;
        int cells(const Shape *s) {{ return s->size[0] * s->size[1]; }}
        kernel void k(global int *x, int n) {{ int i = get_global_id(0), l = get_local_id(0); {body} }}"
    );
    check_text(text, variant)
}

/// The least length of `x` that proves a launch of 64 work-items in groups of 16, where `n` is 50.
fn least_length(body: &str) -> Option<i128> {
    let checked = checked(body, Variant::Lean);
    let proof = checked.proof.filter(|_| checked.sites.is_empty())?;
    (0..300).find(|length| {
        let value = |known| match known {
            Known::Integer { .. } => 50,
            Known::Length(_) => 4 * length,
            Known::GlobalSize(0) => 64,
            Known::LeastLocalSize(0) | Known::MostLocalSize(0) => 16,
            Known::GlobalOffset(_) => 0,
            _ => 1,
        };
        proof.unproved_classes(&Vec::from_iter(proof.known().map(value))) == 0
    })
}

#[test]
fn usual_indices_need_just_the_memory_that_they_reach() {
    for (body, length) in [
        ("x[i] = 0;", 64),
        ("if (i < n) x[i] = 0;", 50),
        ("if (i >= n || i == 0) return; x[i - 1] = 0;", 49),
        ("if (n > 50) x[i] = 0;", 0),
        ("x[twice(i)] = 0;", 127),
        ("x[get_group_id(0) * n + l] = 0;", 166),
        (
            "for (int k = i; k < n; k += get_global_size(0)) x[k] = 0;",
            50,
        ),
        ("for (int k = 0; k < n; k += 4) x[k] = 0;", 49),
        ("for (int k = n - 1; k > i; k--) x[k - i] = 0;", 50),
        (
            "for (int s = 8; s > 0; s >>= 1) if (l < s) x[l + s] = 0;",
            16,
        ),
        ("for (int k = 0; k < 3; k++, x += n) *x = 0;", 101),
        ("int2 at = (int2)(i, l) + 1; x[at.y] = 0;", 17),
        ("x[max(min(i + 1, n), 3) - 3] = 0;", 48),
        ("x[clamp(x[0], 0, n - 1)] = 0;", 50),
        ("x[x[0] & 31] = 0;", 32),
        ("int at = x[0]; if (at >= 0 && at < n) x[at] = 0;", 50),
        ("uint at = x[0]; if (at < 16) x[at] = 0;", 16),
        ("x[(uint)x[0] % 16] = 0;", 16),
        ("x[min((uint)x[0], 9u)] = 0;", 10),
        ("x[i % n] = 0;", 50),
        ("x[mad24(i / 16, n, l)] = 0;", 166),
        ("vstore4((int4)(0), i, x);", 256),
        ("x[(uchar)(i + 250)] = 0;", 256),
        ("int at[3] = { 1, n, 9 }; x[at[1]] = 0;", 51),
        ("int at[3] = { 1, n, 9 }; x[at[i % 3]] = 0;", 51),
        (
            "int at[4]; for (int k = 0; k < 4; k++) at[k] = n + k; x[at[l & 3]] = 0;",
            54,
        ),
        (
            "Shape s = { { 2, n } }; for (int k = 0; k < s.size[1]; k++) x[k] = 0;",
            50,
        ),
        ("Shape s = { { 2, n } }; x[cells(&s)] = 0;", 101),
        ("if (i >= n) goto end; x[i] = 0; end:;", 50),
        ("x[get_sub_group_id() + get_sub_group_local_id()] = 0;", 31),
        ("*(global int *)((global char *)x + i) = 0;", 17),
    ] {
        assert_eq!(least_length(body), Some(length), "{body}");
    }
}

#[test]
fn no_length_proves_what_may_stray() {
    for body in [
        "x[i - 1] = 0;",
        "x[x[0]] = 0;",
        "if (x[0] >= 0 && x[0] < n) x[x[0]] = 0;",
        "x[x[0] % n] = 0;",
        "x[abs(x[0]) < n ? x[0] : 0] = 0;",
        "int at = i * 0x7fffffff; if (at < n) x[at] = 0;",
        "x[(char)(i + 100)] = 0;",
        "atomic_inc((global int *)((global char *)x + i));",
        "x[0] = n / i;",
        "int at[2] = { 1, 2 }; at[l & 1] = x[0]; x[at[0]] = 0;",
        "int at[2] = { 1, 2 }; for (int k = 0; k < n; k++) at[k & 1] *= 2; x[at[0]] = 0;",
        "int at[2] = { 1, 2 }; ((char *)at)[3] = n; x[at[0]] = 0;",
        "Shape s = { { 2, 3 } }; int *p = s.size; *p = x[0]; x[cells(&s)] = 0;",
    ] {
        assert_eq!(least_length(body), None, "{body}");
    }
}

#[test]
fn a_fixed_element_of_a_private_array_needs_no_pointer() {
    let checked = checked("int v[2][3]; v[1][2] = v[0][0] + n;", Variant::Full);
    assert_eq!(checked.accesses, 0);
}

/// Whether a launch with these numbers needs the work-items to keep each other in step.
fn needs_vote(body: &str, n: i128, local_size: i128) -> bool {
    let checked = checked(body, Variant::Lean);
    let proof = checked.proof.unwrap();
    let value = |known| match known {
        Known::Integer { .. } => n,
        Known::GlobalSize(0) => 64,
        Known::LeastLocalSize(0) | Known::MostLocalSize(0) => local_size,
        Known::GlobalOffset(_) => 0,
        _ => 1,
    };
    checked
        .text
        .with_lines(&mut |_| None)
        .contains("local ulong")
        || proof.unproved_classes(&Vec::from_iter(proof.known().map(value))) != 0
}

#[test]
fn a_launch_proves_the_tests_uniform_that_divide_its_grid_between_work_groups() {
    for (head, uniform, divergent) in [
        ("if (i < n)", 48, 50),
        ("if (i < n)", -3, 1),
        ("if (l < n)", 16, 15),
        ("if (i == n)", 64, 63),
        ("if (i / n == 1)", 32, 24),
        ("if (i >= 16 && i < n)", 32, 33),
        ("if (get_group_id(0) * 64 + 4 * l < n / 32 * 32)", 70, 100),
        ("for (int k = i; k < n; k += get_global_size(0))", 144, 145),
        ("for (int k = l; k < n; k += 16)", 32, 40),
        ("switch (i >> n) case 1:", 4, 3),
    ] {
        let body = format!("{head} barrier(CLK_LOCAL_MEM_FENCE); barrier(CLK_LOCAL_MEM_FENCE);");
        assert!(!needs_vote(&body, uniform, 16), "{head} for {uniform}");
        assert!(needs_vote(&body, divergent, 16), "{head} for {divergent}");
        assert!(!needs_vote(&body, divergent, 1), "{head} for one work-item");
    }
    let by_row = "if (get_global_id(1) >= n) return; barrier(CLK_LOCAL_MEM_FENCE);";
    assert!(!needs_vote(by_row, 1, 16));
    let by_data = "if (x[l]) barrier(CLK_LOCAL_MEM_FENCE);";
    assert!(needs_vote(by_data, 1, 16));
}

#[test]
fn a_kernel_that_is_too_large_to_follow_keeps_its_first_proofs_and_checks_no_constant_index() {
    let long = "sum = sum * 3 + (sum >> n);".repeat(40_000);
    let body = format!("local int t[4]; int sum = n; x[i] = 0; {long} t[3] = sum; x[l] = t[l];");
    let checked = checked(&body, Variant::Lean);
    assert_eq!((checked.accesses, checked.sites.len()), (4, 2));
    let reason = &checked.sites[0].reason;
    assert_eq!(reason, "the kernel is too large to follow");
}
