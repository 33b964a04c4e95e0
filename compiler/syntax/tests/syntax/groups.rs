//! Which kernels may be launched in parts.

use crate::reading::{checking, unit};
use clbind_model::Scalar;

/// The kernels that ignore their work-groups. `|` stands for a line break, and `X` is a device's macro.
fn ignoring(text: &str) -> String {
    let text = text.replace(" | ", "\n").replace("def X", "def cl_x");
    let unit = unit(&checking(&text, &Scalar::ALL));
    let kernels = unit.kernels.iter().filter(|kernel| kernel.ignores_groups);
    Vec::from_iter(kernels.map(|kernel| &*kernel.name)).join(" ")
}

const PLAIN: &str = "__kernel void plain(__global T *x) { x[get_global_id(0)] += get_work_dim(); }";

#[test]
fn each_query_counts_for_its_own_kernel_only() {
    for statement in [
        "get_global_size(0)",
        "get_global_offset(0)",
        "get_global_linear_id()",
        "get_local_id(0)",
        "get_local_size(0)",
        "get_enqueued_local_size(0)",
        "get_local_linear_id()",
        "get_group_id(0)",
        "get_num_groups(0)",
        "get_sub_group_id()",
        "get_max_sub_group_size()",
        "sub_group_any(1)",
        "work_group_all(1)",
        "async_work_group_copy()",
        "barrier(0)",
        "local int shared",
        "__local int shared",
        "asm(\"\")",
        "__asm__ volatile(\"\")",
        "__builtin_amdgcn_workitem_id_x()",
        "__nvvm_read_ptx_sreg_tid_x()",
        "_Z12get_local_idj(0)",
        "get_local\\\n_id(0)",
    ] {
        assert_eq!(
            ignoring(&format!("kernel void k(void) {{ {statement}; }} {PLAIN}")),
            "plain",
            "{statement}"
        );
    }
}

#[test]
fn it_is_followed_through_helpers_macros_and_every_branch() {
    for source in [
        "int a(void) { return get_local_id(0); } int b(void) { return a(); } kernel void k(void) { b(); }",
        "int a(void); kernel void k(void) { a(); } int a(void) { return get_local_id(0); }",
        "kernel void inner(void) { barrier(0); } kernel void k(void) { inner(); }",
        "#define A get_local_id(0) | #define B A | kernel void k(void) { B; }",
        "kernel void k(void) { | #ifdef __NV_CL_C_VERSION | barrier(0); | #endif | }",
        "kernel void k(void) { | #if N > 4 | #else | barrier(0); | #endif | }",
        "#ifdef X | #define SYNC barrier(0) | #else | #define SYNC | #endif | kernel void k(void) { SYNC; }",
        "#ifdef X | void f(void) { barrier(0); } | #else | void f(void) {} | #endif | kernel void k(void) { f(); }",
        "#ifdef X | void f(int a) { barrier(0); | #else | void f(long a) { | #endif | } kernel void k(void) { f(0); }",
        "#ifdef X | kernel void k(int a, local int *b, | #else | kernel void k(int a, | #endif | int c) {}",
        "#define LIST (void) | void f LIST { barrier(0); } kernel void k(void) { f(); }",
        "#define NONE | void f NONE (void) { barrier(0); } kernel void k(void) { f(); }",
        "#define AS(list) list | void f AS((void)) { barrier(0); } kernel void k(void) { f(); }",
        "typedef int real; real (f)(void) { barrier(0); } kernel void k(void) { f(); }",
        "typedef int real; real (f(void)) { barrier(0); } kernel void k(void) { f(); }",
        "#define BEGIN { | #define END } | void f(void) BEGIN barrier(0); END kernel void k(void) { f(); }",
        "#define MAKE(t) void f_##t(void) { barrier(0); } | MAKE(int) kernel void k(void) { f_int(); }",
        "#ifndef __AMDGCN__ | #define __AMDGCN__ 0 | #endif | kernel void k(void) { | #if __AMDGCN__ | barrier(0); | #endif | }",
        "kernel void k(void) { | #ifndef M_PI | barrier(0); | #endif | }",
        "kernel void k(void) { | #ifdef CLK_sRGB | barrier(0); | #endif | }",
        "kernel void k(void) { | #ifdef min | barrier(0); | #endif | }",
        "kernel void k(ulong n) { *(local int *)n = 1; }",
        "extern constant size_t group; kernel void k(global int *x) { *x = group; }",
        "#define O __attribute__((overloadable)) | O void g(uint i) { barrier(0); } O void g(ulong i) {} kernel void k(void) { g(get_global_id(0)); }",
        "typedef local int shared; kernel void k(void) { shared s; }",
        "#ifdef X | void f | #else | void f(void) {} void g | #endif | (void) { barrier(0); } kernel void k(void) { f(); }",
        "#define NAME f | void NAME(void) { barrier(0); } kernel void k(void) { f(); }",
        "#define HEAD void f(void) | HEAD { barrier(0); } kernel void k(void) { f(); }",
        "#define MAKE(n) void n(void) { barrier(0); } | MAKE(f) kernel void k(void) { f(); }",
        "#define real float | real f(real x) { return get_local_id(0); } kernel void k(real y) { f(y); }",
        "__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k(void) {}",
        "#define GET(what) get_##what##_id(0) | kernel void k(void) { | #ifdef X | GET(local); | #endif | }",
        "#define GET(what) get_##what##_id(0) | kernel void k(void) { | #ifdef X | GET(group); | #endif | }",
        "#define J(a, b) a##b | kernel void k(void) { | #ifdef X | J(sub_, group_any)(1); | #endif | }",
        "#define J(a, b) a##b | #define OF(t) J(f_, t) | void f_int(void) { barrier(0); } kernel void k(void) { OF(T)(); }",
    ] {
        assert_eq!(
            ignoring(&format!("{source} | {PLAIN}")),
            "plain",
            "{source}"
        );
    }
}

#[test]
fn what_is_not_understood_counts() {
    for source in [
        "void f(void); kernel void k(void) { f(); }",
        "kernel void k(void) { (barrier)(0); }",
        "kernel void k(void) { void (^b)(void) = ^{ barrier(0); }; }",
        "#define J(a, b) a##b | #define OF(n) J(f, n) | void fN(void) {} kernel void k(void) { OF(N)(); }",
    ] {
        assert_eq!(
            ignoring(&format!("{source} | {PLAIN}")),
            "plain",
            "{source}"
        );
    }
    let many: String = (0..30)
        .map(|i| format!("#ifdef cl_{i} | typedef int t{i}; | #endif | "))
        .collect();
    assert_eq!(ignoring(&(many + PLAIN)), "");
}

#[test]
fn harmless_text_does_not_count() {
    for source in [
        "/* barrier */ kernel void k(int local_sum, int groups) { printf(\"get_local_id\"); }",
        "#ifdef cl_khr_fp64 | #define real double | #else | #define real float | #endif | kernel void k(void) { real x = N; }",
        "kernel void k(void) { | #ifdef NOT_DEFINED | barrier(0); | #endif | }",
        "#define UNUSED barrier(0) | int unused(void) { return get_local_id(0); } kernel void k(void) {}",
        "#ifndef GUARD | #define GUARD | #if __OPENCL_VERSION__ | struct __attribute__((packed)) S { int a; }; | #endif | #endif | kernel void k(void) {}",
        "#define J(a, b) a##b | kernel void other(void) { barrier(0); } kernel void k(void) { J(convert_, int)(1); }",
        "#define MAKE(t) kernel void t##_(void) {} | #define k_ k | MAKE(k)",
    ] {
        assert_eq!(
            ignoring(&format!("{source} | {PLAIN}")),
            "k plain",
            "{source}"
        );
    }
}
