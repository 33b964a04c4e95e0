//! Kernels and their parameters, in the many ways that C can spell them.

use crate::reading::{in_version, kernels, request, unit};
use clbind_model::Scalar;
use clbind_syntax::Standard;

#[track_caller]
fn assert_reads(text: &str, expected: &str) {
    assert_eq!(kernels(&request(text)), expected);
}

#[test]
fn scalars_have_many_spellings() {
    assert_reads(
        "kernel void k(unsigned a, long unsigned int b, int short c, char unsigned d, signed e, \
         signed char f, const g, half h, double16 i) {}",
        "k(a: uint, b: ulong, c: short, d: uchar, e: int, f: signed char as char, g: int, h: half, i: double16)",
    );
}

#[test]
fn specifiers_come_in_any_order() {
    assert_reads(
        "void __attribute__((vec_type_hint(int))) __kernel k(float const __global *restrict const a, \
         volatile int local *b, constant void *c, private int d) __attribute__((unused)) {}",
        "k(a: Global const float *, b: Local volatile int *, c: Constant void *, d: int)",
    );
}

#[test]
fn arrays_decay_once() {
    assert_reads(
        "typedef float row[4];\n\
         kernel void k(global int a[], local char b[static 2][3], global const row *c, global row d, \
         global short (*const (e))[3][8]) {}",
        "k(a: Global int *, b: Local [char; 3] *, c: Global const [float; 4] *, d: Global float *, \
         e: Global [[short; 8]; 3] *)",
    );
}

#[test]
fn typedefs_carry_qualifiers() {
    assert_reads(
        "typedef const float in; typedef global in *input, item; typedef write_only image3d_t out;\n\
         typedef uchar pixel __attribute__((ext_vector_type(4))); typedef unsigned int uint;\n\
         kernel void k(input a, item *b, out c, pixel pixel, image1d_array_t d, const sampler_t e) {}",
        "k(a: Global const float *, b: Global const float *, c: WriteOnly image3d_t, pixel: uchar4, \
         d: ReadOnly image1d_array_t, e: sampler)",
    );
}

#[test]
fn only_defined_kernels_are_bound() {
    assert_reads(
        "kernel void declared(int); kernel void later(int); void helper(void) {}\n\
         void later(int n) {} kernel void none(void) {} kernel void (bare)() {}; kernel void nameless(int) {}",
        "later(n: int); none(); bare(); nameless(: int)",
    );
}

#[test]
fn later_versions_have_more_types() {
    let text = "kernel void k(global atomic_uint *a, read_write image2d_t b, global size_t *c) {}";
    let expected =
        "k(a: Global atomic_uint as uint *, b: ReadWrite image2d_t, c: Global size_t as ulong *)";
    assert_eq!(kernels(&in_version(Standard::Cl20, text)), expected);
    assert_reads(
        "typedef float queue_t; kernel void k(queue_t pipe) {}",
        "k(pipe: float)",
    );
}

#[test]
fn what_cannot_be_read_is_passed_over() {
    assert_reads(
        "int (^block)(int) = ^(int x) { return x; }; typedef int (^Block)(void);\n\
         template <class X> X twice(X x) { return x + x; } typedef float real;\n\
         _Static_assert(1, \"\"); constant sampler_t s = CLK_ADDRESS_NONE | 1; constant float2 v[] = { (float2)(1, 2) };\n\
         VENDOR_MACRO(1, 2)\n\
         kernel void k(real r) {} kernel void j(Block b) {}",
        "k(r: float); j(b: Unsupported)",
    );
}

#[test]
fn spellings_keep_typedef_names() {
    let unit = unit(&request(
        "typedef float real;\n#define IN global const\n\
         kernel   void f( IN real*restrict x,uint n __attribute__((unused)), local int(*p)[2] ) { x[n]; }",
    ));
    let kernel = &unit.kernels[0];
    let spellings: Vec<_> = kernel.parameters.iter().map(|p| &*p.spelling).collect();
    assert_eq!(
        spellings,
        ["global const real *restrict", "uint", "local int (*)[2]"]
    );
    assert_eq!(
        kernel.signature,
        "kernel void f(global const real *restrict x, uint n __attribute__((unused)), local int (*p)[2])"
    );
    assert_eq!(kernel.body.spellings().collect::<String>(), "x[n];");
    assert_eq!(kernel.location.to_string(), "test.cl:3:15");
}

#[test]
fn enums_get_the_integer_that_holds_them() {
    let unit = unit(&request(
        "enum a { A0, A5 = 5, A6 }; enum b { B = -1 }; enum c { C = 1L << 40 };\n\
         enum __attribute__((packed)) d { D = A6 * 50 }; enum e : char { E = 'e' };\n\
         kernel void k(enum a a, enum b b, enum c c, enum d d, enum e e) {}",
    ));
    let integers: Vec<_> = unit.types.enums.iter().map(|e| e.integer).collect();
    assert_eq!(
        integers,
        [
            Scalar::Uint,
            Scalar::Int,
            Scalar::Ulong,
            Scalar::Ushort,
            Scalar::Char
        ]
    );
    let constants = unit.types.enums.iter().flat_map(|e| &e.constants);
    assert_eq!(
        constants.map(|c| c.1).collect::<Vec<_>>(),
        [0, 5, 6, -1, 1 << 40, 300, 101]
    );
}

#[test]
fn every_name_at_file_scope_is_listed() {
    let text = "typedef struct s { enum { E } f; } t; constant int v = 1; void h(int p) { int l; } kernel void k() {}";
    assert_eq!(
        unit(&request(text)).declared_names,
        ["E", "h", "k", "s", "t", "v"]
    );
}
