//! Each way to declare a checked function, and each kind of argument.

use super::assert_fault;
use clbind::*;
use clbind_tests::{assert_error, queue};

#[kernel(src = "
    kernel void sums(global T *out, global const T *x, local T *tile) {
        size_t i = get_local_id(0);
        tile[i] = x[get_global_id(0)];
        for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            if (i < step) tile[i] += tile[i + step];
        }
        if (i == 0) out[get_group_id(0)] = tile[0] * SCALE;
    }
    kernel void refused(global ulong *x) { *(global int *)x[0] = 1; }",
    generic(T: Scalar, const SCALE: u32), checked)]
mod reduce {}

#[test]
fn a_generic_module_is_checked_beside_a_kernel_that_is_refused() -> Result<()> {
    let queue = queue();
    assert!(reduce::program::<f32, 3>(&queue)?.max_group_size("sums")? >= 4);
    let (mut out, x) = (
        queue.zeros(2)?,
        queue.upload(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0])?,
    );
    let grid = Grid::new(8).local(4);
    reduce::sums::<f32, 3>(&queue, grid, &mut out, &x, Local::len(4))?;
    assert_eq!(out.to_vec()?, [30.0, 78.0]);
    let launch = reduce::sums::<f32, 3>(&queue, grid, &mut out, &x, Local::len(3));
    assert_fault(&queue, launch, &["`tile[3]`", "has 3 elements"]);
    Ok(())
}

#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
struct Body {
    tag: u8,
    at: Float2,
}

#[kernel(
    src = "
    kernel void shift(global Body *bodies, global const float *extra, Body by, uint n) {
        size_t i = get_global_id(0);
        if (i < n) bodies[i].at += by.at * STEPS + (extra ? extra[i] : 0);
    }",
    types(Body)
)]
extern "OpenCL" {
    #[grid(n, round_up)]
    fn shift(
        bodies: &mut [Body],
        extra: Option<&[f32]>,
        by: Body,
        #[value(bodies.len())] n: u32,
        #[define(STEPS)] steps: i32,
    );
}

#[test]
fn a_block_takes_attributes_rust_types_host_memory_and_none() -> Result<()> {
    let (queue, by) = (
        queue(),
        Body {
            tag: 7,
            at: Float2::new(1.0, 2.0),
        },
    );
    let mut bodies = [by; 3];
    shift(&queue, &mut bodies, None, by, 2)?;
    shift(&queue, &mut bodies, Some(&[0.0, 0.0, 1.0]), by, 1)?;
    assert_eq!(
        bodies[2],
        Body {
            tag: 7,
            at: Float2::new(5.0, 9.0)
        }
    );
    let before = bodies;
    assert_error(
        shift(&queue, &mut bodies, Some(&[0.0]), by, 1),
        ErrorKind::Fault,
        &["read `extra["],
    );
    assert_eq!(bodies, before);
    Ok(())
}

#[kernel(
    src = "
    kernel void copy(read_only image2d_t from, write_only image2d_t to, sampler_t how, int dx) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, how, at + (int2)(dx, 0)));
    }",
    checked
)]
mod pictures {}

#[kernel(
    src = "
    kernel void sample(global float *out, read_only image2d_t from, sampler_t how, float x) {
        out[0] = read_imagef(from, how, (float2)(x, 0.5f)).x;
    }",
    checked
)]
mod sampling {}

#[test]
fn a_sampler_argument_keeps_its_filter_and_coordinates_with_each_addressing() -> Result<()> {
    let queue = queue();
    let mut from = Image2d::new(&queue, 2, 1, ChannelOrder::Rgba, ChannelType::Float)?;
    from.write(&[[4f32; 4], [8.0; 4]])?;
    let mut out = queue.zeros(1)?;
    for (coordinates, width) in [(Coordinates::Pixels, 2.0), (Coordinates::Normalized, 1.0)] {
        for (filter, expected) in [(Filter::Nearest, 4.0), (Filter::Linear, 5.0)] {
            for addressing in [Addressing::ClampToEdge, Addressing::None] {
                let how = Sampler::new(&queue, coordinates, addressing, filter)?;
                sampling::sample(&queue, 1, &mut out, &from, &how, 0.375 * width)?;
                assert_eq!(out.to_vec()?, [expected]);
            }
            let how = Sampler::new(&queue, coordinates, Addressing::None, filter)?;
            let outside = sampling::sample(&queue, 1, &mut out, &from, &how, 2.0 * width);
            assert_fault(&queue, outside, &["read `from`"]);
        }
    }
    Ok(())
}

#[test]
fn images_are_held_to_their_size_and_their_channels() -> Result<()> {
    let queue = queue();
    let image = |ty| Image2d::new(&queue, 2, 1, ChannelOrder::Rgba, ty);
    let sampler =
        |addressing| Sampler::new(&queue, Coordinates::Pixels, addressing, Filter::Nearest);
    let (mut from, mut to) = (image(ChannelType::Float)?, image(ChannelType::Float)?);
    let (edge, none) = (
        sampler(Addressing::ClampToEdge)?,
        sampler(Addressing::None)?,
    );
    from.write(&[[1f32; 4], [2.0; 4]])?;
    pictures::copy(&queue, [2, 1], &from, &mut to, &edge, 1)?;
    assert_eq!(to.to_vec::<[f32; 4]>()?, [[2.0; 4]; 2]);
    assert_fault(
        &queue,
        pictures::copy(&queue, [2, 1], &from, &mut to, &none, 1),
        &["work-item (1, 0) read `from` at (2, 0)"],
    );
    assert_fault(
        &queue,
        pictures::copy(&queue, [3, 1], &from, &mut to, &edge, 0),
        &["wrote `to` at (2, 0)"],
    );
    let launch = pictures::copy(
        &queue,
        [2, 1],
        &image(ChannelType::SignedInt32)?,
        &mut to,
        &edge,
        0,
    );
    assert_error(
        launch,
        ErrorKind::InvalidArgument,
        &["`read_imagef` on `from`", "signed integers"],
    );
    Ok(())
}

#[kernel(src = "
    kernel void builtins(global float *x, global int *count, local float *tile, int which, int at) {
        switch (which) {
        case 0: vstore4((float4)(1), 0, x + at); break;
        case 1: x[0] = vload_half(2 * at + 6, (global half *)x); break;
        case 2: atomic_add(count + at + 3, 1); break;
        case 3: x[0] = fract(1.5f, x + at + 3); break;
        case 4: { float4 lanes = 1; x[0] = lanes[at + 3]; } break;
        }
        event_t done = async_work_group_copy(tile, x, which == 5 ? 4 + at : 0, 0);
        wait_group_events(1, &done);
    }")]
fn builtins(x: &mut [f32], count: &mut [i32], tile: Local<f32>, which: i32, at: i32);

#[test]
fn built_in_functions_reach_the_last_element_and_no_further() -> Result<()> {
    let queue = queue();
    for which in 0..6 {
        let launch = |at| {
            builtins(
                &queue,
                1,
                &mut [0.0; 4],
                &mut [0; 4],
                Local::len(8),
                which,
                at,
            )
        };
        launch(0)?;
        assert_error(launch(1), ErrorKind::Fault, &["kernel `builtins`"]);
    }
    Ok(())
}

#[kernel(src = "
    #define G F
    #define F E
    #define E D
    #define D C
    #define C B
    #define B A
    #define A __clang_major__
    kernel void aliases(global int *x) {
    #if G == 14
        x[0] = 1;
    #endif
    #if __clang_major__ == 14
        x[1] = 1;
    #endif
    }")]
#[grid(1)]
fn aliases(x: &mut [i32]);

/// The macro assumes clang 14, which few devices have.
#[test]
fn a_devices_macro_decides_through_any_number_of_aliases() -> Result<()> {
    let mut x = [0; 2];
    aliases(&queue(), &mut x)?;
    assert_eq!(x[0], x[1]);
    Ok(())
}
