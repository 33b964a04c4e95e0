//! Sources that a device reads differently than the macro does. Every compiler that is built on
//! clang defines `__FLT_RADIX__`, and the macro does not.

use clbind::ErrorKind::{Mismatch, Unsupported};
use clbind::{Result, kernel};
use clbind_tests::{assert_error, queue};

macro_rules! refused {
    ($($test:ident: $source:literal => $parts:expr;)+) => {$(
        #[test]
        fn $test() {
            #[kernel(src = $source, define(ON_DEVICE = "__FLT_RADIX__"))]
            mod source {}
            assert_error(source::program(&queue()), Mismatch, &$parts);
        }
    )+};
}

refused! {
    a_field_of_another_type: "typedef struct { int id;
        #if ON_DEVICE
        int weight;
        #else
        float weight;
        #endif
        } Item;
        kernel void k(global Item *items) {}" => ["kernel `k`, parameter `items`", "`Item.weight`", "`float`"];
    a_nested_field_of_another_type: "
        #if ON_DEVICE
        #define REAL int
        #else
        #define REAL float
        #endif
        typedef struct { struct { REAL v[2]; } inner[3]; } Item;
        kernel void k(Item item) {}" => ["`Item.inner[0].v`", "`float [2]`"];
    a_field_at_another_offset: "typedef struct { int a;
        #if ON_DEVICE
        int extra;
        #endif
        int b; } Item;
        kernel void k(global Item *items) {}" => ["`Item.b`", "offset 4"];
    a_struct_of_another_size: "struct Item { int a;
        #if ON_DEVICE
        int extra;
        #endif
        };
        kernel void k(global struct Item *items) {}" => ["`Item`", "4 bytes"];
    a_parameter_of_another_type: "
        #if ON_DEVICE
        typedef int real;
        #else
        typedef float real;
        #endif
        kernel void fine(global float *x) {}
        kernel void k(global float *x, global const real *y, real z) {}"
        => ["kernel `k`, parameter `y`", "`global const float *`", "real"];
    a_value_of_another_type: "
        #if ON_DEVICE
        #define REAL int
        #else
        #define REAL float
        #endif
        kernel void k(global float *x, REAL scale) {}" => ["parameter `scale`", "`float`"];
    a_pointer_that_the_device_may_write: "
        #if ON_DEVICE
        #define INPUT global
        #else
        #define INPUT global const
        #endif
        kernel void k(INPUT float *x) {}" => ["parameter `x`", "`global float*`"];
    another_number_of_parameters: "kernel void k(int a
        #if ON_DEVICE
        , int b
        #endif
        ) {}" => ["kernel `k`", "1 parameter", "has 2"];
    a_redefined_type_name: "
        #if ON_DEVICE
        #define uint float
        #endif
        kernel void k(global uint *x) {}" => ["parameter `x`"];
}

#[kernel(
    src = "
    #if !__FLT_RADIX__
    typedef struct { int a; } Rare;
    kernel void rare(global Rare *x) {}
    kernel void plain(global int *x) {}
    #endif
    kernel void common(global int *x) { *x = 1; }",
    options = "-Werror"
)]
mod partial {}

#[test]
fn a_kernel_that_the_device_leaves_out_fails_alone() -> Result<()> {
    let queue = queue();
    let mut x = queue.var(0)?;
    // SAFETY: one work-item, one element.
    unsafe {
        partial::common(&queue, 1, &mut x)?;
        assert_error(
            partial::plain(&queue, 1, &mut x),
            Unsupported,
            &["kernel `plain`", "#if"],
        );
        assert_error(
            partial::rare(&queue, 1, &mut queue.zeros(1)?),
            Unsupported,
            &["kernel `rare`"],
        );
    }
    assert_eq!(x.get()?, 1);
    Ok(())
}
