//! Constants in `export(...)`.

use clbind::{ErrorKind, Function, Result, Slice, Source, function, kernel};
use clbind_tests::{assert_error, queue};

#[kernel(
    checked,
    export(GROUP, GAIN, TINY, LEAST, ALL, LETTER, width, BLUE, BYTES, Mode),
    src = "
#define GROUP (2 * 2)
#define GAIN (1.0f / 3)
#define TINY 1e-300
#define LEAST (-2147483647 - 1)
#define ALL (~0UL)
#define LETTER ((uchar)'a')
constant short width = GROUP + 1;
typedef enum { RED, BLUE = 7 } Mode;
#define BYTES (uint)sizeof(float3)
kernel void sizes(global int *x, int n) { x[get_global_id(0)] = get_local_size(0) + n; }
kernel void shadow(global int *x, int width) { *x = width; }"
)]
mod header {
    unsafe extern "OpenCL" {
        #[grid(groups(2), local(GROUP))]
        pub fn sizes(x: &mut Slice<i32>, #[value(width * 10)] n: i32);

        #[link_name = "sizes"]
        #[grid(GROUP, local(GROUP))]
        pub safe fn plain_sizes(#[len(GROUP)] x: &mut Slice<i32>, n: i32);
    }
}

#[test]
fn a_constant_has_its_value_and_its_type() -> Result<()> {
    use header::{ALL, BLUE, BYTES, GAIN, GROUP, LEAST, LETTER, TINY, width};
    let integers: (i32, i32, u64, u8, i16, i32, u32) =
        (GROUP, LEAST, ALL, LETTER, width, BLUE, BYTES);
    assert_eq!(integers, (4, i32::MIN, u64::MAX, b'a', 5, 7, 16));
    assert_eq!((GAIN, TINY), (1.0f32 / 3.0, 1e-300f64));
    assert_eq!(header::Mode::BLUE.0, 7);

    let queue = queue();
    let mut x = queue.zeros(8)?;
    header::sizes(&queue, &mut x)?;
    header::plain_sizes(&queue, &mut x, 0)?;
    header::shadow(&queue, 1, &mut x, 9)?;
    assert_eq!(x.to_vec()?, [9, 4, 4, 4, 54, 54, 54, 54]);
    Ok(())
}

#[function(expr = "x + 1")]
fn next(x: i32) -> i32;

/// Declares a module whose constant `N` has the first definition on every device, and the second while Rust compiles.
macro_rules! changed_by_the_device {
    ($($name:ident: $source:literal;)+) => {$(
        mod $name {
            use super::*;

            #[kernel(export(N), src = $source)]
            unsafe extern "OpenCL" {
                fn k(x: &mut i32);
                #[link_name = "k"]
                unsafe fn plain(x: &mut i32);
            }

            #[test]
            fn is_a_mismatch() {
                let queue = queue();
                let parts = [&*format!("the constant `N` is {N:?} in Rust")];
                assert_error(k(&queue, 1, &mut 0), ErrorKind::Mismatch, &parts);
                // SAFETY: the kernel writes one element.
                assert_error(unsafe { plain(&queue, 1, &mut 0) }, ErrorKind::Mismatch, &parts);
            }
        }
    )+};
}

changed_by_the_device! {
    a_macro: "#if __FLT_RADIX__\n#define N 2\n#else\n#define N 1\n#endif\nkernel void k(global int *x) { *x = N; }";
    a_float: "#if __FLT_RADIX__\n#define N 0.50001f\n#else\n#define N 0.5f\n#endif\nkernel void k(global int *x) { *x = N; }";
    a_sign: "#if __FLT_RADIX__\n#define N 0xffffffffu\n#else\n#define N -1\n#endif\nkernel void k(global int *x) { *x = N; }";
    a_variable: "constant int N =\n#if __FLT_RADIX__\n1 +\n#endif\n1;\nkernel void k(global int *x) { *x = N; }";
    a_missing_one: "#if !__FLT_RADIX__\nenum { N };\n#endif\nkernel void k(global int *x) { *x = 0; }";
}

#[kernel(
    export(STEP),
    src = "
#if __FLT_RADIX__
#define STEP 2
#else
#define STEP 1
#endif
kernel void apply(global int *x) { *x = F(STEP); }"
)]
fn apply<F: Function<(i32,), Output = i32>>(x: &mut i32);

#[test]
fn a_kernel_with_a_device_function_confirms_it_too() {
    assert_eq!(STEP, 1);
    assert_error(
        apply::<next>(&queue(), 1, &mut 0),
        ErrorKind::Mismatch,
        &["`STEP` is 1 in Rust"],
    );
}

#[kernel(program = Loaded, export(SIDE), src = "#define SIDE 3\nkernel void side(global int *x) { *x = SIDE; }")]
extern "OpenCL" {
    fn side(x: &mut i32);
}

#[test]
fn a_loaded_source_must_agree() -> Result<()> {
    let queue = queue();
    let load = |head| {
        Loaded::load(
            &queue,
            Source::text(format!(
                "{head}\nkernel void side(global int *x) {{ *x = 3; }}"
            )),
        )
    };
    for program in [Loaded::built_in(&queue)?, load("enum { SIDE = 3 };")?] {
        let mut x = 0;
        program.side(&queue, 1, &mut x)?;
        assert_eq!(x, SIDE);
    }
    for head in ["#define SIDE 4", ""] {
        assert_error(
            load(head),
            ErrorKind::Mismatch,
            &["`SIDE` is 3 in Rust", "the loaded source"],
        );
    }
    Ok(())
}

#[kernel(
    checked,
    src = "
typedef enum {
#if __FLT_RADIX__
    EXTRA,
#endif
    ON
} Switch;
kernel void checked(global int *x, Switch state) { *x = state == ON; }
kernel void plain(global int *x, Switch state) { *x = state == ON; }"
)]
mod switches {
    unsafe extern "OpenCL" {
        pub unsafe fn plain(x: &mut Slice<i32>, state: Switch);
    }
}

#[test]
fn the_constants_of_a_generated_enum_are_confirmed() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    let parts = ["the constant `ON` is 0 in Rust"];
    assert_error(
        switches::checked(&queue, 1, &mut x, switches::Switch::ON),
        ErrorKind::Mismatch,
        &parts,
    );
    // SAFETY: the kernel writes one element.
    let plain = unsafe { switches::plain(&queue, 1, &mut x, switches::Switch::ON) };
    assert_error(plain, ErrorKind::Mismatch, &parts);
    Ok(())
}

#[kernel(checked, export(Same, Changed), generic(F: Function<(i32,), Output = i32>), src = "
typedef struct { int a; } Same;
typedef struct {
#if __FLT_RADIX__
    float a;
#else
    int a;
#endif
} Changed;
kernel void apply(global int *x) { *x = F(*x); }")]
mod with_function {}

#[kernel(checked, export(Same, Mode), generic(F: Function<(i32,), Output = i32>), src = "
typedef struct { int a; } Same;
enum Mode { FAST };
kernel void apply(global int *x) { *x = F(*x); }")]
mod unchanged {}

#[test]
fn a_kernel_with_a_device_function_confirms_exported_types() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros(1)?;
    unchanged::apply::<next>(&queue, 1, &mut x)?;
    assert_error(
        with_function::apply::<next>(&queue, 1, &mut x),
        ErrorKind::Mismatch,
        &["`Changed` is missing or has another layout"],
    );
    Ok(())
}
