//! Kernels that are read, but cannot be bound.

use crate::reading::{in_version, kernels, problem, request};
use clbind_model::ErrorKind;
use clbind_syntax::Standard;

/// Each case is the declarations ahead, the parameter `x`, and words of the message or the help.
#[track_caller]
fn assert_problems(standard: Standard, kind: &ErrorKind, cases: &[(&str, &str, &str)]) {
    for (ahead, parameter, words) in cases {
        let request = in_version(
            standard,
            &format!("{ahead}\nkernel void k({parameter}) {{}} kernel void j(int n) {{}}"),
        );
        let problem = problem(&request);
        let text = problem.to_string();
        assert_eq!(problem.kind, *kind, "{text}");
        assert!(
            text.starts_with("parameter `x` of kernel `k`") && text.contains(words),
            "{text}"
        );
        assert!(kernels(&request).ends_with("; j(n: int)"));
    }
}

#[test]
fn some_parameters_build_on_no_device() {
    assert_problems(
        Standard::Cl12,
        &ErrorKind::Invalid,
        &[
            ("", "size_t x", "use `ulong`"),
            ("typedef ptrdiff_t step;", "step x", "use `long`"),
            ("", "bool x", "use `uchar`"),
            (
                "struct A { bool b[2]; }; struct B { struct A a; };",
                "struct B x",
                "holds `bool`",
            ),
            (
                "struct A { global int *p; };",
                "struct A x",
                "holds a pointer",
            ),
            ("", "float *x", "no address space"),
            ("", "private float x[4]", "no address space"),
            ("", "global float x", "global float *x"),
            ("", "int x, int x", "same name"),
            ("", "event_t x", "`event_t`"),
            ("", "read_write image2d_t x", "-cl-std=CL2.0"),
            (
                "struct A { int a[SIZE]; };",
                "struct A x",
                "define(SIZE = 16)",
            ),
            ("struct A { int a[1 - 2]; };", "struct A x", "-1 elements"),
            (
                "struct A { int a; }; struct A { int a; };",
                "struct A x",
                "defined twice",
            ),
            ("typedef int t; typedef float t;", "t x", "defined twice"),
        ],
    );
}

#[test]
fn some_parameters_have_no_host_type() {
    assert_problems(
        Standard::Cl20,
        &ErrorKind::Unsupported,
        &[
            ("", "read_only pipe int x", "a pipe"),
            ("", "queue_t x", "`queue_t`"),
            ("", "clk_event_t x", "`clk_event_t`"),
            ("", "image2d_depth_t x", "`image2d_depth_t`"),
            (
                "struct A;",
                "global struct A *x",
                "`struct A` is incomplete",
            ),
            (
                "struct A { struct A a; };",
                "global struct A *x",
                "`struct A` is incomplete",
            ),
            ("struct A {};", "global struct A *x", "empty"),
            ("struct A { int a : 3, : 0; };", "struct A x", "bit-field"),
            (
                "constant int t[] = { [2 ... 4] = 1 }; struct A { char c[sizeof t]; };",
                "struct A x",
                "length of `t`",
            ),
            ("", "unsigned long long x", "`long long`"),
            ("", "global int *global *x", "points to pointers"),
            ("typedef global struct { int a; } *P;", "P x", "no name"),
            ("", "struct A { int a; } x", "inside the parameter list"),
            ("", "global int (*x)[]", "no length"),
            (
                "",
                "float __attribute__((vector_size(16))) x",
                "`vector_size`",
            ),
        ],
    );
}

#[test]
fn an_unknown_type_is_named_however_it_is_reached() {
    assert_problems(
        Standard::Cl12,
        &ErrorKind::UnknownType("flaot".into()),
        &[
            ("", "global flaot *x", "did you mean `float`?"),
            (
                "",
                "flaot const x",
                "`generic(flaot: Scalar)` on a module, or `<flaot: Scalar>` on each declared function",
            ),
            ("typedef flaot real;", "global real (*x)[2]", "test.cl:1:9"),
            ("struct A { flaot f; };", "struct A x", "test.cl:1:12"),
            (
                "struct A { global flaot *f; };",
                "global struct A *x",
                "`flaot`",
            ),
            ("", "flaot uint x", "`flaot`"),
            (
                "struct flaot { int i; };",
                "flaot x",
                "write `struct flaot`",
            ),
        ],
    );
    let help = |text| problem(&request(text)).help.unwrap();
    assert!(help("kernel void k(uint32_t x) {}").starts_with("did you mean `uint`?"));
    assert!(help("kernel void k(global atomic_int *x) {}").contains("-cl-std=CL2.0"));
}

#[test]
fn some_problems_belong_to_the_whole_kernel() {
    for (text, words) in [
        ("kernel int k(int n) {}", "does not return `void`"),
        ("kernel k(int n) {}", "does not return `void`"),
        ("static kernel void k(int n) {}", "`static`"),
        ("kernel void k(int n, ...) {}", "variadic"),
        (
            "kernel void k(int n) {}\nkernel void k(float f) {}",
            "defined twice, first at test.cl:1:13",
        ),
    ] {
        assert_eq!(kernels(&request(text)), "k(n: int) Invalid");
        let message = problem(&request(text)).message;
        assert!(
            message.starts_with("kernel `k`") && message.contains(words),
            "{message}"
        );
    }
}
