//! Drivers that lack what PoCL has, as the shim plays them.

use crate::with_shim;
use clbind::ChannelOrder::Rgba;
use clbind::ChannelType::{Float, SignedInt32, UnormInt8, UnsignedInt32};
use clbind::ErrorKind::{Build, Mismatch, Unsupported};
use clbind::{Image2d, kernel};
use clbind_shim::state;
use clbind_tests::{assert_error, queue};

#[kernel(
    src = "kernel void k(global int *x) { *x = 1; }",
    options = "-cl-mad-enable"
)]
mod with_options {}

#[test]
fn a_refusal_with_no_place_shows_the_options() {
    with_shim(|| {
        state().unknown_option = Some("-cl-mad-enable");
        // CL_PROGRAM_BUILD_LOG
        state().answers = &[(0x1183, b"error: unknown argument\0")];
        let parts = ["options, which were `-cl-mad-enable`", "unknown argument"];
        assert_error(with_options::program(&queue()), Build, &parts);
    });
}

#[kernel(
    src = "typedef struct { char tag; float value[2]; struct { int a; } inner; } Item;
    kernel void k(global Item *item) { item->value[1] = 2; }"
)]
mod same {}

#[kernel(src = "typedef struct {
    #ifdef __FLT_RADIX__
        short a, b;
    #else
        char a; short b;
    #endif
    } Item;
    kernel void k(global Item *item) {}")]
mod differing {}

#[test]
fn a_compiler_without_gnu_extensions_builds_programs_and_still_finds_a_mismatch() {
    for word in ["__typeof__", "__builtin_offsetof"] {
        let library = clbind_shim::path();
        clbind_tests::in_child(
            &[("OPENCL_DYLIB_PATH", &library), ("CLBIND_TEST_WORD", &word)],
            || {
                state().unknown_word = Some(word);
                let queue = queue();
                let mut item = queue.var(same::Item::default()).unwrap();
                // SAFETY: one work-item, one element.
                unsafe { same::k(&queue, 1, &mut item) }.unwrap();
                assert_eq!(item.get().unwrap().value, [0.0, 2.0]);
                assert_error(differing::program(&queue), Mismatch, &["`Item.a`"]);
            },
        );
    }
}

#[kernel(
    src = "kernel void reads(read_only image2d_t image) {}
    kernel void writes(write_only image2d_t image) {}
    kernel void both(read_write image2d_t image) {}",
    options = "-cl-std=CL3.0"
)]
mod images {}

#[test]
fn each_use_of_an_image_has_its_own_list_of_formats() {
    with_shim(|| {
        const RGBA: u32 = 0x10b5;
        const FLOAT: [u32; 2] = [RGBA, 0x10de];
        const UNORM: [u32; 2] = [RGBA, 0x10d2];
        // The flags are READ_WRITE, WRITE_ONLY, READ_ONLY and KERNEL_READ_AND_WRITE.
        state().image_formats = &[
            (1, &[FLOAT, UNORM]),
            (2, &[FLOAT, UNORM, [RGBA, 0x10d9]]),
            (4, &[FLOAT, UNORM, [RGBA, 0x10dc]]),
            (1 << 12, &[FLOAT]),
        ];
        let queue = queue();
        for (ty, allowed) in [
            (Float, [true, true, true]),
            (UnormInt8, [true, true, false]),
            (UnsignedInt32, [true, false, false]),
            (SignedInt32, [false, true, false]),
        ] {
            let mut image = Image2d::new(&queue, 1, 1, Rgba, ty).unwrap();
            // SAFETY: the kernels touch nothing.
            let outcomes = unsafe {
                [
                    ("`read_only`", images::reads(&queue, 1, &image)),
                    ("`write_only`", images::writes(&queue, 1, &mut image)),
                    ("`read_write`", images::both(&queue, 1, &mut image)),
                ]
            };
            for ((access, outcome), is_allowed) in outcomes.into_iter().zip(allowed) {
                match is_allowed {
                    true => outcome.unwrap(),
                    false => assert_error(outcome, Unsupported, &["`image`", access]),
                }
            }
        }
    });
}

#[test]
fn without_64_bit_integers_the_primitives_name_the_extension() {
    with_shim(|| {
        // CL_DEVICE_PROFILE
        state().answers = &[(0x102e, b"EMBEDDED_PROFILE\0")];
        let queue = queue();
        let (mut x, mut out) = (queue.upload(&[2, 1]).unwrap(), queue.zeros(2).unwrap());
        for outcome in [
            clbind_kernels::sum(&queue, &x).map(drop),
            clbind_kernels::argmin(&queue, &x).map(drop),
            clbind_kernels::inclusive_scan(&queue, &mut out, &x),
            clbind_kernels::histogram(&queue, &x.cast().unwrap()).map(drop),
            clbind_kernels::sort(&queue, &mut x),
        ] {
            assert_error(outcome, Unsupported, &["`ulong`", "cles_khr_int64"]);
        }
        // SAFETY: one work-item, one element.
        unsafe { with_options::k(&queue, 1, &mut out) }.unwrap();
    });
}

#[kernel(
    checked,
    src = "kernel void sizes(global ulong *x, global const ulong *last) {
        size_t before = get_global_id(0) - 1;
        x[0] = before;
        x[1] = sizeof(size_t) + sizeof(x - last);
        (x + 3)[before] = 5;
        x[*last] = 6;
    }"
)]
mod narrow {}

#[test]
fn a_device_with_32_bit_addresses_runs_checked_functions_with_its_own_size_t() {
    with_shim(|| {
        const BITS: [u8; 4] = 32u32.to_ne_bytes();
        // CL_DEVICE_ADDRESS_BITS
        state().answers = &[(0x100d, &BITS)];
        let queue = queue();
        let mut x = queue.zeros(4).unwrap();
        let last = |index| queue.upload(&[index]).unwrap();
        narrow::sizes(&queue, 1, &mut x, &last(3)).unwrap();
        assert_eq!(x.to_vec().unwrap(), [u32::MAX.into(), 8, 5, 6]);
        let past_32_bits = narrow::sizes(&queue, 1, &mut x, &last(1 << 32)).and(queue.finish());
        assert_error(past_32_bits, clbind::ErrorKind::Fault, &["`x[4294967296]`"]);
    });
}
