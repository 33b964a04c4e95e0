//! How much memory the prover asks for. `random_kernels` tests that this is enough.

use clbind_checker::{Checked, check};
use clbind_model::checks::{Known, Variant};
use clbind_syntax::{Input, NoFiles, Request, parse};

fn checked(body: &str, variant: Variant) -> Checked {
    let text = format!(
        "int twice(int i) {{ return 2 * i; }}
        kernel void k(global int *x, int n) {{ int i = get_global_id(0), l = get_local_id(0); {body} }}"
    );
    let input = Input::Text {
        name: "k.cl".into(),
        text,
        folder: ".".into(),
    };
    let request = Request {
        inputs: vec![input],
        ..Request::under("")
    };
    let tree = parse(&request, &NoFiles).unwrap().tree;
    check(&tree, tree.kernel("k").unwrap(), variant, None).unwrap()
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
        proof.holds(&Vec::from_iter(proof.known().map(value)))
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
        ("x[i % n] = 0;", 50),
        ("x[mad24(i / 16, n, l)] = 0;", 166),
        ("vstore4((int4)(0), i, x);", 256),
        ("x[(uchar)(i + 250)] = 0;", 256),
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
        "*(global int *)((global char *)x + i) = 0;",
        "x[0] = n / i;",
    ] {
        assert_eq!(least_length(body), None, "{body}");
    }
}

#[test]
fn a_fixed_element_of_a_private_array_needs_no_pointer() {
    let checked = checked("int v[2][3]; v[1][2] = v[0][0] + n;", Variant::Full);
    assert_eq!(checked.accesses, 0);
}
