//! Arguments that are dropped while their launch is queued, and variables that outlive a launch.

use clbind::ChannelOrder::Rgba;
use clbind::ChannelType::Float;
use clbind::*;
use clbind_tests::{assert_error, in_child, is_simulated, queue};

#[kernel(src = "
    constant sampler_t EXACT = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    kernel void spin(global uint *x, uint n) { for (uint i = 0; i < n; i++) *x = *x * *x + i; }
    kernel void outside(global float *out, image2d_t from, sampler_t how) {
        *out = read_imagef(from, how, (float2)(-5, 0)).x;
    }
    kernel void row(global float *out, image1d_buffer_t from) { *out = read_imagef(from, 0).x; }
    kernel void line(global float *out, image1d_t from) { *out = read_imagef(from, EXACT, 0).x; }
    kernel void volume(global float *out, image3d_t from) { *out = read_imagef(from, EXACT, (int4)0).x; }
    kernel void copy(global float *out, global const float *from) { *out = *from; }
    kernel void table(global float *out, constant float *from) { *out = *from; }")]
mod late {}

/// Every kind of argument lives until its work is done.
#[test]
fn frees_queued_arguments() {
    let overwritten: [(_, &dyn AsRef<_>); 2] = [
        ("MALLOC_PERTURB_", &"165"),
        ("GLIBC_TUNABLES", &"glibc.malloc.tcache_count=0"),
    ];
    in_child(&overwritten, || drop_each_kind(&queue()).unwrap());
}

fn drop_each_kind(queue: &Queue) -> Result<()> {
    let turns = if is_simulated(queue) { 1 } else { 30_000_000 };
    let (mut busy, mut out) = (queue.var(3)?, queue.var(0.0)?);
    let sampler =
        |addressing| Sampler::new(queue, Coordinates::Pixels, addressing, Filter::Nearest);
    /// Makes the argument, keeps the device busy, launches, and drops the argument at once.
    macro_rules! check {
        ($kernel:ident, $made:expr, |$held:ident| $($argument:expr),+ => $expected:expr) => {
            // The first round compiles.
            for _ in 0..2 {
                let $held = $made;
                out.set(-1.0)?;
                // SAFETY: each kernel reads the first element or pixel, or through a clamp.
                unsafe {
                    late::spin(queue, 1, &mut busy, turns)?;
                    late::$kernel(queue, 1, &mut out, $($argument),+)?;
                }
                drop($held);
                queue.free_scratch();
                assert_eq!(out.get()?, $expected, "{}", stringify!($made));
            }
        };
    }
    macro_rules! ones {
        ($kind:ident, $($side:literal),+) => {{
            let mut image = $kind::new(queue, $($side,)+ Rgba, Float)?;
            image.write(&[[1f32; 4]; 1 $(* $side)+])?;
            image
        }};
    }
    check!(outside, ones!(Image2d, 1, 1), |image| &image, &sampler(Addressing::ClampToEdge)? => 1.0);
    check!(outside, ones!(Image2d, 1, 1), |image| &image, &sampler(Addressing::Clamp)? => 0.0);
    check!(row, ones!(Image1dBuffer, 64), |image| &image => 1.0);
    check!(line, ones!(Image1d, 64), |image| &image => 1.0);
    check!(volume, ones!(Image3d, 2, 2, 2), |image| &image => 1.0);
    check!(table, queue.var(1.0)?, |x| &x => 1.0);
    check!(copy, queue.upload(&[1.0; 1024])?, |x| &x.slice(512..)? => 1.0);
    check!(copy, queue.upload(&[1.0; 1024])?, |x| &x.slice(1..)? => 1.0);
    check!(copy, { let mut x = queue.scratch(9)?; x.fill(1.0)?; x }, |x| &x => 1.0);
    check!(copy, Queue::on(queue.device())?.var(1.0)?, |x| &x => 1.0);
    Ok(())
}

#[kernel(
    src = "global int count = 100; kernel void tick(global int *out) { *out = count += STEP; }",
    options = "-cl-std=CL3.0"
)]
unsafe fn tick(out: &mut i32, #[define(STEP)] step: i32);

#[kernel(
    src = "kernel void tick(global int *out) { static global int count = 100; *out = count += STEP; }",
    options = "-cl-std=CL3.0"
)]
#[link_name = "tick"]
unsafe fn tick_static(out: &mut i32, #[define(STEP)] step: i32);

#[kernel(src = "kernel void other(global int *out) { *out = N; }")]
unsafe fn other(out: &mut i32, #[define(N)] n: i32);

/// Such variables are optional in OpenCL 3.0, so a device may refuse them.
#[test]
fn a_programs_variables_start_right_and_outlive_other_builds() {
    let cache = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("cold-cache");
    if !clbind_tests::is_child() {
        let _ = std::fs::remove_dir_all(&cache);
    }
    in_child(&[("CLBIND_CACHE", &cache)], || {
        let (queue, mut counts) = (queue(), [0; 2]);
        // SAFETY: one work-item and one element, or no work-item.
        unsafe {
            if let Err(error) = tick(&queue, 0, &mut 0, 1) {
                println!("`{}` has no variables at program scope", queue.device());
                return assert_error(Err::<(), _>(error), ErrorKind::Build, &[]);
            }
            for expected in [101, 102] {
                tick(&queue, 1, &mut counts[0], 1).unwrap();
                tick_static(&queue, 1, &mut counts[1], 1).unwrap();
                assert_eq!(counts, [expected; 2]);
                (0..66).for_each(|n| other(&queue, 0, &mut 0, n).unwrap());
            }
        }
    });
}
