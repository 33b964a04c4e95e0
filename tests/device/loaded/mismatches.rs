//! Each mistake that is a compile error for a declared signature.

use clbind::{DeviceType, ErrorKind, Image2d, Local, Result, Slice, Source, kernel};
use clbind_tests::{assert_error, queue};

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Size {
    width: u32,
    height: u32,
}

#[kernel(program = Blur)]
unsafe extern "OpenCL" {
    unsafe fn blur(
        out: &mut Slice<i32>,
        input: &Slice<i32>,
        size: Size,
        low: i32,
        high: i32,
        tile: Local<f32>,
        image: &Image2d,
    );
}

const RIGHT: &str = "typedef struct { uint width; uint height; } Size;
kernel void blur(global int *out, global const int *input, Size size, int low, int high, local float *tile, read_only image2d_t image) {}";

#[track_caller]
fn refused(from: &str, to: &str, parts: &[&str]) {
    assert!(RIGHT.contains(from));
    assert_error(
        Blur::load(&queue(), Source::text(RIGHT.replace(from, to))),
        ErrorKind::Mismatch,
        parts,
    );
}

#[test]
fn the_right_text_loads() -> Result<()> {
    Blur::load(&queue(), Source::text(RIGHT)).map(drop)
}

#[test]
fn name() {
    refused(
        "blur",
        "blurs",
        &["the source has no kernel `blur`. Did you mean `blurs`?"],
    );
    refused(RIGHT, "", &["It defines no kernels"]);
}

#[test]
fn count() {
    refused(
        "int high, ",
        "",
        &["takes 6 parameters, but this function declares 7. Remove `high`."],
    );
    refused(
        "image)",
        "image, uint n)",
        &["takes 8 parameters", "Add `n: u32`."],
    );
}

#[test]
fn order() {
    refused(
        "int low, int high",
        "int high, int low",
        &["Parameters match by position: order them as `out, input, size, high, low, tile, image`"],
    );
}

#[test]
fn size() {
    refused(
        "global int *out",
        "global long *out",
        &[
            "kernel `blur`: `out` is `global long *` on the device, with 8-byte elements, but `i32` is 4 bytes. Use `i64` here, or `int` in the kernel.",
        ],
    );
    refused(
        "int low",
        "float low",
        &["`i32` is another type of that size"],
    );
    refused(
        "local float *",
        "local float4 *",
        &["`tile`", "16-byte elements"],
    );
    refused(
        "Size size",
        "ulong size",
        &["`size` is `ulong` on the device", "`Size`"],
    );
}

#[test]
fn kind() {
    refused(
        "int low",
        "global int *low",
        &["a pointer, which `i32` cannot stand for"],
    );
    refused(
        "Size size",
        "global const Size *size",
        &["a pointer, which `Size` cannot stand for"],
    );
    refused(
        "Size size",
        "sampler_t size",
        &["a sampler, which `Size` cannot stand for"],
    );
    refused(
        "global const int *input",
        "int input",
        &["a value, which `&Slice<i32>` cannot stand for"],
    );
    refused(
        "local float *",
        "global float *",
        &["which `Local<f32>` cannot stand for"],
    );
    refused(
        "global int *out",
        "local int *out",
        &["Use `Local<i32>` here."],
    );
    refused("image2d_t", "image3d_t", &["Use `&Image3d` here."]);
}

#[test]
fn mutability() {
    refused(
        "global const int *input",
        "global int *input",
        &["may be written, but `&Slice<i32>` is shared"],
    );
    refused(
        "global int *out",
        "global const int *out",
        &["is only read, but `&mut Slice<i32>` is `&mut`"],
    );
    refused(
        "read_only",
        "write_only",
        &["is written, but `&Image2d` is shared"],
    );
}

#[test]
fn a_structs_field() {
    refused(
        "uint height",
        "float height",
        &[
            "`Size` differs at `Size.height`: it is `float` (4 bytes) on the device, but `u32` (4 bytes) in Rust",
        ],
    );
    refused(
        "uint width; uint height",
        "uint height; uint width",
        &["Put the fields in the same order."],
    );
    refused(
        "uint height;",
        "uint height; uint depth;",
        &["`Size.depth`", "Rust has none"],
    );
}

#[test]
fn a_write_through_a_shared_borrow() {
    #[kernel(program = Peek)]
    extern "OpenCL" {
        fn peek(x: &Slice<i32>);
    }
    let source = Source::text("kernel void peek(global const int *x) { *(global int *)x = 1; }");
    assert_error(
        Peek::load(&queue(), source),
        ErrorKind::Unsupported,
        &["this may write `x`, which Rust lends only for reading"],
    );
}

#[test]
fn a_devices_branch_cannot_give_a_generic_another_type() -> clbind::Result<()> {
    #[kernel(program = Generic)]
    extern "OpenCL" {
        #[grid(1)]
        fn set<T: clbind::Scalar>(x: &mut T);
    }
    let text = "#if __OPENCL_VERSION__ > 120\n#undef T\n#define T float\n#endif\nkernel void set(global T *x) { *x = 1; }";
    let program = Generic::load(&queue(), Source::text(text))?;
    program.set(&queue(), &mut 0.0f32)?;
    // The simulator has version 1.2.
    if !clbind_tests::is_simulated(&queue()) {
        assert_error(
            program.set(&queue(), &mut 0i32),
            ErrorKind::Mismatch,
            &["not as read"],
        );
    }
    Ok(())
}

#[test]
fn a_devices_branch_may_rename_a_field_but_not_move_or_retype_it() -> Result<()> {
    #[derive(Clone, Copy, Default, clbind::DeviceType)]
    #[repr(C)]
    struct Pair {
        a: i16,
        b: u32,
    }
    #[kernel(program = Pairs)]
    extern "OpenCL" {
        #[grid(1)]
        fn set(pair: &mut Pair);
    }
    let launch = |fields_on_device: &str| {
        let text = format!(
            "enum Mode {{ ON = 1 }};
            struct Pair {{
            #if __OPENCL_VERSION__ > 120
                {fields_on_device}
            #else
                short a; uint b;
            #endif
            }};
            kernel void set(global struct Pair *pair) {{ pair->b = 1; }}"
        );
        let mut pair = Pair::default();
        Pairs::load(&queue(), Source::text(&text))?.set(&queue(), &mut pair)?;
        Ok(pair.b)
    };
    assert_eq!(launch("short renamed; uint b;")?, 1);
    assert_eq!(launch("short a; enum Mode b;")?, 1);
    // The simulator has version 1.2, so it takes the branch that was read.
    if clbind_tests::is_simulated(&queue()) {
        return Ok(());
    }
    for fields in [
        "short a; float b;",
        "short a, c; uint b;",
        "short a; uint b __attribute__((aligned(8)));",
    ] {
        assert_error(launch(fields), ErrorKind::Mismatch, &["not as read"]);
    }
    Ok(())
}

#[test]
fn one_programs_kernel_does_not_serve_anothers_function() -> Result<()> {
    #[kernel(program = Ints)]
    extern "OpenCL" {
        #[grid(1)]
        fn set(x: &mut i32);
    }
    #[kernel(program = Floats)]
    extern "OpenCL" {
        #[grid(1)]
        fn set(x: &mut f32);
    }
    let (queue, text) = (queue(), "kernel void set(global int *x) { *x = 1; }");
    let ints = Ints::load(&queue, Source::text(text))?;
    ints.set(&queue, &mut 0)?;
    // The module that declares a program can reach its private field.
    let floats = Floats(ints.0);
    assert_error(
        floats.set(&queue, &mut 0.0),
        ErrorKind::Mismatch,
        &["`f32`"],
    );
    Ok(())
}
