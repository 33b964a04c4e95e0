//! Each kind of image, whole and in regions, and samplers.

use crate::Step;
use clbind::opencl3::memory::Image;
use clbind::{Addressing, ChannelOrder, ChannelType, Coordinates, Filter, Sampler};
use clbind::{Image1d, Image1dArray, Image1dBuffer, Image2d, Image2dArray, Image3d};
use clbind::{Queue, Result, kernel};

/// The step for one kind of image. `$source` has a kernel that copies a pixel of that kind.
macro_rules! step {
    ($kind:ident, [$($side:literal),+], $source:literal) => {
        (stringify!($kind), |queue| {
            #[kernel(src = $source)]
            #[grid(1)]
            fn copy(to: &mut $kind, from: &$kind);

            $kind::formats(queue.device())?;
            let new = || $kind::new(queue, $($side,)+ ChannelOrder::Rgba, ChannelType::UnormInt8);
            let mut image = new()?;
            let mut other = new()?;

            let mut pixels = image.to_vec::<u32>()?;
            let mut buffer = queue.upload(&pixels)?;
            image.write(&pixels)?;
            image.read(&mut pixels)?;
            image.fill(7u32)?;
            image.copy_from(&other)?;
            image.copy_from_buffer(&buffer)?;
            image.copy_to_buffer(&mut buffer)?;
            copy(queue, &mut image, &other)?;

            let origin = [$($side / 4),+];
            let size = [$($side / 2),+];
            let mut region = other.region_mut(origin, size)?;
            let mut pixels = region.to_vec::<u32>()?;
            let mut part = buffer.slice_mut(1..=pixels.len())?;
            region.write(&pixels)?;
            region.read(&mut pixels)?;
            region.fill(7u32)?;
            region.copy_from(&image.region(origin, size)?)?;
            region.copy_from_buffer(&part)?;
            region.copy_to_buffer(&mut part)?;

            // The handle still belongs to `other`, so opencl3 must not release it.
            let mut theirs = std::mem::ManuallyDrop::new(Image::new(other.as_raw()));
            queue.view_opencl3_mut::<$kind, _>(&mut *theirs)?.fill(7u32)?;
            queue.view_opencl3::<$kind, _>(&*theirs)?.to_vec::<u32>()?;

            // SAFETY: the handle is live, and `image` is not used again.
            unsafe { $kind::from_raw(queue, image.as_raw()) }?.fill(7u32)
        })
    };
}

pub const STEPS: &[Step] = &[
    step!(
        Image1d,
        [16],
        "kernel void copy(write_only image1d_t to, image1d_t from) {
            write_imagef(to, 0, read_imagef(from, 0));
        }"
    ),
    step!(
        Image1dBuffer,
        [16],
        "kernel void copy(write_only image1d_buffer_t to, image1d_buffer_t from) {
            write_imagef(to, 0, read_imagef(from, 0));
        }"
    ),
    step!(
        Image1dArray,
        [16, 4],
        "kernel void copy(write_only image1d_array_t to, image1d_array_t from) {
            write_imagef(to, (int2)0, read_imagef(from, (int2)0));
        }"
    ),
    step!(
        Image2d,
        [16, 8],
        "kernel void copy(write_only image2d_t to, image2d_t from) {
            write_imagef(to, (int2)0, read_imagef(from, (int2)0));
        }"
    ),
    step!(
        Image2dArray,
        [16, 8, 4],
        "kernel void copy(write_only image2d_array_t to, image2d_array_t from) {
            write_imagef(to, (int4)0, read_imagef(from, (int4)0));
        }"
    ),
    step!(
        Image3d,
        [16, 8, 4],
        "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        kernel void copy(write_only image3d_t to, image3d_t from) {
            write_imagef(to, (int4)0, read_imagef(from, (int4)0));
        }"
    ),
    ("samplers", samplers),
];

fn samplers(queue: &Queue) -> Result<()> {
    #[kernel(
        src = "kernel void sample(write_only image2d_t to, image2d_t from, sampler_t sampler) {
        write_imagef(to, (int2)0, read_imagef(from, sampler, (float2)0.5f));
    }"
    )]
    #[grid(1)]
    fn sample(to: &mut Image2d, from: &Image2d, sampler: &Sampler);

    let new = || Image2d::new(queue, 8, 8, ChannelOrder::R, ChannelType::Float);
    let settings = [
        (Coordinates::Normalized, Addressing::Repeat, Filter::Linear),
        (Coordinates::Pixels, Addressing::Clamp, Filter::Nearest),
    ];
    for (coordinates, addressing, filter) in settings {
        let sampler = Sampler::new(queue, coordinates, addressing, filter)?;
        sample(queue, &mut new()?, &new()?, &sampler)?;
    }
    Ok(())
}
