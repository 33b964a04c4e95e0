//! Generics and launch-time macros, whose values are not known while reading.

use crate::reading::{body, failure, generic, kernels, outline, problem, records, unit};
use clbind_model::ErrorKind;

/// `|` stands for a line break.
fn lines(text: &str) -> clbind_syntax::Request {
    generic(&text.replace(" | ", "\n"))
}

#[test]
fn a_generic_may_be_a_whole_type_or_length() {
    let unit = unit(&lines(
        "#ifndef T | #define T float | #endif | #define ITEM T | #define COUNT (N) | typedef ITEM item; \
         struct S { item a[COUNT]; Host h; } __attribute__((packed)); struct A { T t; } __attribute__((aligned(8))); \
         kernel void k(global const item (*a)[N], T b, struct S s, struct A c, local struct Host *d, local T e[N * R]) {}",
    ));
    assert_eq!(
        outline(&unit),
        "k(a: Global const [<T>; N] *, b: <T>, s: S, c: A, d: Local host Host *, e: Local <T> *)"
    );
    assert_eq!(
        records(&unit),
        [
            "S Some(1)/None { a: [<T>; N], h: host Host }",
            "A None/Some(8) { t: <T> }"
        ]
    );
}

#[test]
fn what_does_not_cross_may_depend_on_anything() {
    for ahead in [
        "#define C(a, b) a ## b | #define V(t) C(t, 4) | V(T) helper(V(T) v) { return v; } typedef V(T) unused;",
        "#if N > 4 | #define INLINE inline | #else | #define INLINE | #endif | INLINE int helper() { return R; }",
        "#if N > 4 | int helper() { return 1; } | #endif | typedef int unrelated;",
        "#if N == 1 | #error too small | #include \"absent.h\" | #elif 8 / (N - 1) | #error too large | #endif",
        "#if R | __attribute__((reqd_work_group_size(N, 1, 1))) | #endif",
        "#if N > 4 | #define HINT __attribute__((work_group_size_hint(N, 1, 1))) | #endif | HINT",
        "struct Unused { char c[N + 1]; unsigned T t; }; enum { TWICE = 2 * N };",
        "#define C(a, b) a ## b | #define MAKE(t) C(MAKE_, t)(helper) | MAKE(T)",
    ] {
        let text = format!(
            "typedef int word; | {ahead} | kernel void k(word w) {{ | #if N > R | w++; | #endif | }}"
        );
        assert_eq!(kernels(&lines(&text)), "k(w: int)", "{ahead}");
    }
}

#[test]
fn a_condition_that_no_value_changes_is_certain() {
    for condition in [
        "defined(N)",
        "1 || N",
        "N > 2 || 1",
        "!(0 && R)",
        "1 ? 1 : N",
    ] {
        let text =
            format!("#if {condition} | typedef int word; | #endif | kernel void k(word w) {{}}");
        assert_eq!(kernels(&lines(&text)), "k(w: int)", "{condition}");
    }
    assert_eq!(
        body(&lines(
            "#define C(a, b) a ## b | kernel void k() { C(T, 4) T }"
        )),
        "T4 T"
    );
}

#[test]
fn any_other_say_in_a_signature_is_decided_later() {
    for (ahead, parameters) in [
        (
            "#define C(a, b) a ## b | #define V(t) C(t, 4)",
            "global V(T) *x",
        ),
        ("", "unsigned T x"),
        ("", "T long x"),
        ("", "N x"),
        ("", "int N"),
        ("", "global int (*x)[N + 1]"),
        ("", "global int (*x)[R]"),
        ("typedef T V __attribute__((ext_vector_type(4)));", "V x"),
        ("struct S { char c[sizeof(T)]; };", "struct S x"),
        (
            "struct S { int i __attribute__((aligned(N))); };",
            "struct S x",
        ),
        ("enum E { A = N };", "enum E x"),
        ("constant int W = N; struct S { char c[W]; };", "struct S x"),
        (
            "#if N > 4 | typedef long W; | #else | typedef int W; | #endif",
            "W x",
        ),
        ("#if N > 4 | typedef long W; | #endif", "W x"),
        (
            "#if N > 4 | struct S { int i; }; | #endif",
            "global struct S *x",
        ),
        (
            "#define W int | #if N > 4 | #undef W | #define W long | #endif",
            "W x",
        ),
        (
            "#if N > 4 | #define BIG | #endif | #ifndef BIG | typedef int W; | #endif",
            "W x",
        ),
        (
            "#define MORE | #if N > 4 | #undef MORE | #define MORE , int y | #endif",
            "int x MORE",
        ),
        (
            "#define SAME(...) __VA_ARGS__",
            "SAME(int x | #if N > 4 | , int y | #endif | )",
        ),
        ("", "int x | #if N > 4 | , int y | #endif | "),
        ("", " | #if R > 4 | int y, | #endif | int x"),
        ("", " | #if R > 4 | int y | #endif | "),
        ("", "global | #if R > 4 | const | #endif | int *x"),
        (
            "struct S { int a; | #if N > 4 | int b; | #endif | };",
            "struct S x",
        ),
        (
            "struct S { char c; int a; } | #if N > 4 | __attribute__((packed)) | #endif | ;",
            "struct S x",
        ),
        (
            "enum E { A, | #if N > 4 | B, | #endif | C }; struct S { int a[C]; };",
            "struct S x",
        ),
        (
            "#if N > 4 | #pragma pack(1) | #endif | struct S { char c; int a; };",
            "struct S x",
        ),
        (
            "#pragma pack(N) | struct S { char c; int a; };",
            "struct S x",
        ),
        (
            "#if N > 4 | #undef N | #define N 4 | #endif",
            "global int (*x)[N]",
        ),
    ] {
        let request = lines(&format!("{ahead} | kernel void k({parameters}) {{}}"));
        assert_eq!(
            kernels(&request).matches("DecidedLater").count(),
            1,
            "{ahead}, {parameters}"
        );
        assert!(problem(&request).help.unwrap().contains("`define("));
    }
}

#[test]
fn a_kernel_that_may_be_absent_or_renamed_is_decided_later() {
    let text = "#if N > 4 | kernel __attribute__((x(1))) void big(int n) {} | #else | kernel void small(int n) {} | #endif | \
        #define C(a, b) a ## b | #define NAME(t) C(sum_, t) | kernel void NAME(T)() {} kernel void plain() {}";
    assert_eq!(
        kernels(&lines(text)),
        "big() DecidedLater; small() DecidedLater; sum_T() DecidedLater; plain()"
    );
}

#[test]
fn the_deciding_line_is_pointed_out() {
    let text = problem(&lines(
        "#if R | typedef int W; | #endif | kernel void k(W w) {}",
    ))
    .to_string();
    assert!(
        text.contains("`R` decides it through `#if`")
            && text.contains("`R` reaches `#if` at test.cl:1:1"),
        "{text}"
    );
}

#[test]
fn an_open_layout_must_be_plain() {
    for fields in [
        "T t; int i __attribute__((aligned(16)));",
        "char c[sizeof(Host)];",
    ] {
        let text = format!("struct S {{ {fields} }}; kernel void k(struct S s) {{}}");
        assert_eq!(problem(&lines(&text)).kind, ErrorKind::Unsupported);
    }
}

#[test]
fn the_source_may_not_take_a_name_that_rust_gives() {
    for (text, fix) in [
        ("#define T float", "#ifndef T"),
        ("#undef N", "#ifndef N"),
        ("typedef struct { int i; } Host;", "out of `types(...)`"),
        ("struct Host { int i; };", "out of `types(...)`"),
        (
            "#define S(x) #x | #define F(x) S(x.h) | #include F(T)",
            "define(T = ...)",
        ),
    ] {
        let help = failure(&lines(text)).help.unwrap();
        assert!(help.contains(fix), "{help}");
    }
}
