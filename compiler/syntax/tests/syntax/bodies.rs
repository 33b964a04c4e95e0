//! What some device would build is never refused.

use crate::reading::{checking, generic, unit};
use clbind_model::Scalar;
use clbind_syntax::{FileSystem, Request, parse, print};

#[test]
fn extensions_and_other_devices_branches_pass() {
    for body in [
        "*x = amd_bfe(*x, 0, 1) + __nvvm_read_ptx_sreg_laneid() + __builtin_astype(1.0f, int);",
        "asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(*x) : \"l\"(x), \"f\"(1.0f));",
        "*x = work_group_reduce_add(*x); int *generic_pointer = x;",
        "atomic_int a; atomic_store((global atomic_int *)x, 1); *x = CLK_sRGB + clock_read_device();",
        "#ifdef __NV_CL_C_VERSION | #define LANES 32 | #endif | *x = LANES;",
        "#ifdef __APPLE__ | #define UNROLL | #endif | for (;;) UNROLL {}",
        "#ifndef __APPLE__ | no vendor of mine | #endif",
        "#ifdef __APPLE__ | int y; | #else | float y; | #endif | *x = y % 2;",
        "#ifdef cl_a | #ifdef cl_b | int y; | #endif | #endif | *x = y;",
        "#if __OPENCL_C_VERSION__ >= 200 | int y; | #endif | *x = y;",
        "#ifdef cl_odd | #pragma OPENCL EXTENSION cl_odd : enable | #endif | odd_t *p = (odd_t *)odd(ODD);",
        "#pragma OPENCL EXTENSION cl_qcom_vectors : enable | float32 v = (float32)(0); *x = v.s0;",
        "int (^twice)(int) = ^(int a) { return 2 * a; }; *x = twice(1);",
        "*x = _Generic(*x, int: 1, default: 2) ?: 3; __auto_type y = 1; *x = y;",
        "int y = x; x = y; global float *f = x; *x = x == 3; char4 c = 0; c = c + 1;",
        "float4 v = 0; v = v * 2.0; *x = sqrt(2) + max(v.x, 0) + as_int((short)1);",
        "int a[2] = { 1, 2, 3 }; float4 v = { 0 }; struct { int i; } s = { i: 1 }; *x = (min)(1, 2);",
        "long long big = 1ULL << 40; *x = sizeof big; *x = 1.0l + __FLT_RADIX__;",
        "#ifndef __SPIR__ | #define __SPIR__ 0 | #endif | #if __SPIR__ | int y; | #endif | *x = y;",
        "#ifdef DBL_MAX | #define V double2 | #else | #define V float2 | #endif | V r = (float2)(1);",
        "struct S { int a; }; { struct S; struct S *p; struct S { float b; }; *x = p->b; }",
        "int4 m = 0; float4 v = m ? 1.0 : 0.0; uint2 u = 0; size_t s = 0; u = u > 0 ? s : s;",
        "#if N == 7 | int seven; | #endif | *x = seven;",
        "#if N != 7 | #error only 7 | #endif",
        "typedef char multiple_of_3[N % 3 ? -1 : 1];",
        "T a = 1; *x = upsample(a, a) + sizeof(char[sizeof(T) == 2 ? 1 : -1]);",
        "#define J(a, b) a##b | #define OF(t) J(max_, t) | int max_uchar; *x = OF(T);",
        "#define J(a, b) a##b | #define W(t, n) J(t, n) | W(float, N) v = 0; *x = v.W(s, R) + W(1, N);",
        "#define J(a, b) a##b | #define W(t, n) J(t, n) | int W(y, N); *x = y3;",
    ] {
        let source = format!(
            "kernel void k(global int *x) {{\n{}\n}}",
            body.replace(" | ", "\n")
        );
        let errors = unit(&checking(&source, &Scalar::ALL)).body_errors;
        assert!(errors.is_empty(), "{body}: {}", errors[0]);
    }
}

#[test]
fn rusts_structs_are_unknown_and_the_rest_is_checked() {
    let source = "kernel void k(global T *a, global Host *b) { Part part = a->part; b->x.y[2] += part.z; typo; }";
    let errors = unit(&Request {
        checks_bodies: true,
        ..generic(source)
    })
    .body_errors;
    assert!(
        matches!(&errors[..], [only] if only.message.contains("`typo`")),
        "{errors:#?}"
    );
}

#[test]
fn constants_come_from_floats_fields_and_offsets() {
    let source = "typedef struct { char a; float4 b[3]; union { short c; }; } S;
        constant float RATE = 2.5f; constant char TEXT[] = \"a\\n\" \"b\"; constant int TABLE[][2] = { 1, 2, [3][1] = 4 };
        typedef struct {
            char a[(int)(RATE * 4 + 0x1.8p1f)], b[__builtin_offsetof(S, b[1])], c[(size_t)&((S *)0)->c];
            char d[sizeof ((S *)0)->b], e[sizeof TEXT], f[sizeof TABLE / sizeof *TABLE], g[(int)(M_PI * 10)];
        } Sizes;
        kernel void k(global Sizes *s) {}";
    let unit = unit(&checking(source, &[]));
    let sizes = unit.types.records[0]
        .fields
        .iter()
        .map(|f| unit.types.size_and_align(&f.ty).unwrap().0);
    assert_eq!(Vec::from_iter(sizes), [13, 32, 64, 48, 4, 4, 31]);
}

#[test]
fn deep_and_long_bodies_fit_an_ordinary_stack() {
    let nest = |open: &str, core: &str, close: &str, n| {
        format!("{}{core}{}", open.repeat(n), close.repeat(n))
    };
    for n in [40, 120, 250, 20_000] {
        let brackets = n.min(250);
        for (body, is_flat) in [
            (nest("(", "a", ")", brackets) + ";", false),
            (
                nest(
                    "a || a && a | a ^ a & a == a < a << a + a * (",
                    "a",
                    ")",
                    brackets,
                ) + ";",
                false,
            ),
            (nest("min(a, ", "a", ")", brackets) + ";", false),
            (
                nest("({ if (a) ", "a", "; a; })", brackets / 2) + ";",
                false,
            ),
            (nest("for (;;) {", "a;", "}", brackets), false),
            (nest("if (a) ", "a;", "", n), false),
            (nest("do ", "a;", " while (a);", n), false),
            (nest("a = ", "a;", "", n), false),
            (nest("a ? a : ", "a;", "", n), false),
            (nest("(int)-", "a;", "", n), false),
            (nest("sizeof ", "a;", "", n), false),
            (nest("", "v", ".yx", n) + ";", false),
            (nest("", "a", " < 1.0f", n) + ";", false),
            (nest("a + ", "a;", "", n), true),
            (nest("a, ", "a;", "", n), true),
            (nest("if (a) a; else ", "a;", "", n), true),
            (
                format!(
                    "switch (a) {{ {} }}",
                    (0..n)
                        .map(|value| format!("case {value}: "))
                        .collect::<String>()
                        + "a;"
                ),
                true,
            ),
        ] {
            let run = move || {
                let request = checking(&format!("kernel void k(int a, int2 v) {{ {body} }}"), &[]);
                let (unit, files) = (unit(&request), FileSystem::default());
                assert_eq!(unit.body_errors, []);
                let printed = print(&parse(&request, &files).unwrap().tree);
                assert_eq!(printed.is_ok(), unit.kernels[0].ignores_groups);
                if let Err(error) = printed {
                    assert!(
                        !is_flat && error.message.contains("limit of 256"),
                        "{}",
                        error.message
                    );
                }
            };
            std::thread::Builder::new()
                .stack_size(2 << 20)
                .spawn(run)
                .unwrap()
                .join()
                .unwrap();
        }
    }
}

#[test]
fn what_a_typedef_alone_can_say_is_not_printed_wrongly() {
    for attribute in ["aligned(4)", "may_alias"] {
        let source = format!(
            "typedef float4 __attribute__(({attribute})) U; kernel void k(global float *f) {{ *(global U *)f = 0; }}"
        );
        let (request, files) = (checking(&source, &[]), FileSystem::default());
        assert!(print(&parse(&request, &files).unwrap().tree).is_err());
    }
}
