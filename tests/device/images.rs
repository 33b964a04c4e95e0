//! Images and samplers.

use clbind::ChannelOrder::{Bgra, Rgba};
use clbind::ChannelType::{Float, UnormInt8, UnsignedInt32};
use clbind::ErrorKind::{InvalidArgument, Limit, Unsupported};
use clbind::*;
use clbind_tests::{assert_error, queue};

#[kernel(
    src = "
    constant sampler_t EXACT = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

    kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t edges) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        float4 sum = 0;
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) sum += read_imagef(from, edges, at + (int2)(x, y));
        write_imagef(to, at, sum / 9);
    }
    kernel void sample(global float *out, image2d_t from, sampler_t how, float2 at) {
        *out = read_imagef(from, how, at).x;
    }
    kernel void pick(global uint *out, image1d_t a, image1d_array_t b, image2d_array_t c, image3d_t d,
                     image1d_buffer_t e) {
        out[0] = read_imageui(a, EXACT, 3).x;
        out[1] = read_imageui(b, EXACT, (int2)(1, 2)).x;
        out[2] = read_imageui(c, EXACT, (int4)(1, 2, 3, 0)).x;
        out[3] = read_imageui(d, EXACT, (int4)(0, 1, 2, 0)).x;
        out[4] = read_imageui(e, 5).x;
    }",
    options = "-Werror"
)]
mod pictures {}

#[test]
fn a_blur_matches_the_host() -> Result<()> {
    let (queue, width, height) = (queue(), 19, 11);
    let mut random = fastrand::Rng::with_seed(1);
    let pixels: Vec<[u8; 4]> = (0..width * height)
        .map(|_| random.u32(..).to_le_bytes())
        .collect();
    let mut from = Image2d::new(&queue, width, height, Rgba, UnormInt8)?;
    let mut to = Image2d::new(&queue, width, height, Rgba, Float)?;
    from.write(&pixels)?;
    let edges = Sampler::new(
        &queue,
        Coordinates::Pixels,
        Addressing::ClampToEdge,
        Filter::Nearest,
    )?;
    // SAFETY: one work-item for each pixel.
    unsafe { pictures::blur(&queue, [width, height], &from, &mut to, &edges) }?;
    for (i, blurred) in to.to_vec::<Float4>()?.into_iter().enumerate() {
        let near = |at: usize, len: usize| [at.saturating_sub(1), at, (at + 1).min(len - 1)];
        let around =
            near(i / width, height).map(|y| near(i % width, width).map(|x| pixels[y * width + x]));
        for channel in 0..4 {
            let sum: f32 = around
                .as_flattened()
                .iter()
                .map(|pixel| f32::from(pixel[channel]))
                .sum();
            assert!(
                (blurred[channel] - sum / 9.0 / 255.0).abs() < 1e-5,
                "pixel {i}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_sampler_filters_and_wraps() -> Result<()> {
    let queue = queue();
    let mut image = Image2d::new(&queue, 2, 1, Rgba, Float)?;
    image.write(&[Float4::splat(2.0), Float4::splat(4.0)])?;
    for (coordinates, addressing, filter, x, expected) in [
        (
            Coordinates::Pixels,
            Addressing::ClampToEdge,
            Filter::Linear,
            1.0,
            3.0,
        ),
        (
            Coordinates::Pixels,
            Addressing::Clamp,
            Filter::Nearest,
            5.0,
            0.0,
        ),
        (
            Coordinates::Normalized,
            Addressing::Repeat,
            Filter::Nearest,
            1.25,
            2.0,
        ),
        (
            Coordinates::Normalized,
            Addressing::MirroredRepeat,
            Filter::Nearest,
            1.25,
            4.0,
        ),
    ] {
        let (mut out, how) = (
            queue.var(-1.0)?,
            Sampler::new(&queue, coordinates, addressing, filter)?,
        );
        // SAFETY: one work-item, one element.
        unsafe { pictures::sample(&queue, 1, &mut out, &image, &how, Float2::new(x, 0.5)) }?;
        assert_eq!(out.get()?, expected, "{addressing:?}");
    }
    let undefined = Sampler::new(
        &queue,
        Coordinates::Pixels,
        Addressing::Repeat,
        Filter::Nearest,
    );
    assert_error(undefined, InvalidArgument, &["Coordinates::Normalized"]);
    Ok(())
}

#[test]
fn every_kind_of_image_starts_black_and_keeps_its_layout() -> Result<()> {
    let queue = queue();
    macro_rules! counting {
        ($kind:ident, $($side:literal),+) => {{
            let mut image = $kind::new(&queue, $($side,)+ Rgba, UnsignedInt32)?;
            let pixels: Vec<_> = (0..1 $(* $side)+).map(Uint4::splat).collect();
            assert_eq!(image.to_vec::<Uint4>()?, vec![Uint4::splat(0); pixels.len()]);
            image.write(&pixels)?;
            assert_eq!(image.to_vec::<Uint4>()?, pixels);
            image
        }};
    }
    let (a, b, e) = (
        counting!(Image1d, 4),
        counting!(Image1dArray, 2, 3),
        counting!(Image1dBuffer, 8),
    );
    let (c, d) = (
        counting!(Image2dArray, 2, 3, 4),
        counting!(Image3d, 2, 3, 4),
    );
    let mut out = queue.zeros(5)?;
    // SAFETY: it writes five elements, and reads inside each image.
    unsafe { pictures::pick(&queue, 1, &mut out, &a, &b, &c, &d, &e) }?;
    assert_eq!(out.to_vec()?, [3, 5, 23, 14, 5]);
    assert_eq!((c.width(), c.height(), c.layers(), d.depth()), (2, 3, 4, 4));
    Ok(())
}

#[test]
fn the_hosts_pixels_must_fit_the_format() -> Result<()> {
    let mut image = Image2d::new(&queue(), 2, 2, Rgba, Float)?;
    assert_error(
        image.write(&[0u8; 64]),
        InvalidArgument,
        &["16 bytes", "`u8` has 1"],
    );
    assert_error(
        image.to_vec::<[u8; 4]>(),
        InvalidArgument,
        &["16 bytes", "has 4"],
    );
    assert_error(
        image.read(&mut [[0f32; 4]; 3]),
        InvalidArgument,
        &["4 pixels", "has 3"],
    );
    Ok(())
}

#[test]
fn a_missing_format_lists_those_there_are() {
    let queue = queue();
    let parts = ["Bgra with Float", "\n  Rgba: ", "UnormInt8"];
    assert_error(Image2d::new(&queue, 2, 2, Bgra, Float), Unsupported, &parts);
    assert_error(
        Image2d::new(&queue, 2, 0, Rgba, Float),
        InvalidArgument,
        &["`height` is 0"],
    );
    assert_error(
        Image3d::new(&queue, 1, 1, usize::MAX, Rgba, Float),
        Limit,
        &["`depth`", "allows"],
    );
}

#[kernel(src = "kernel void paint(write_only image1d_buffer_t to) {
    write_imageui(to, (int)get_global_id(0), (uint4)(7));
}")]
unsafe fn paint(to: &mut Image1dBuffer);

/// A kernel writes an `image1d_buffer_t` unless the driver would crash.
#[test]
fn crashes_on_image_buffer_writes() -> Result<()> {
    let queue = queue();
    let mut image = Image1dBuffer::new(&queue, 64, Rgba, UnsignedInt32)?;
    // SAFETY: one work-item for each pixel.
    match unsafe { paint(&queue, 64, &mut image) } {
        Ok(()) => assert_eq!(image.to_vec::<[u32; 4]>()?, [[7; 4]; 64]),
        refusal => {
            assert!(clbind_tests::has_fault(
                &queue,
                "crashes_on_image_buffer_writes"
            ));
            assert_error(refusal, Unsupported, &["`to`", "PoCL 7"]);
        }
    }
    Ok(())
}
