//! Commands on buffers and images that some drivers must not be given.

use super::{APPLE_SILICON, APPLE_WITH_RADEON, NVIDIA, POCL_3, POCL_6, RUSTICL, posing_as};
use crate::count;
use clbind::ChannelOrder::Rgba;
use clbind::ChannelType::UnsignedInt8;
use clbind::{ErrorKind, Image1dArray, Image1dBuffer, Image2d, Slice, kernel};
use clbind_tests::assert_error;

#[test]
fn fills_wrongly() {
    for driver in [APPLE_SILICON, APPLE_WITH_RADEON] {
        posing_as(driver, |queue| {
            let mut x = queue.upload(&[9u32; 1000])?;
            x.slice_mut(1..999)?.fill(7)?;
            x.resize(1003, 5)?;
            assert_eq!(x.to_vec()?, [&[9][..], &[7; 998], &[9, 5, 5, 5]].concat());
            assert_eq!(queue.zeros::<u8>(77)?.to_vec()?, [0; 77]);
            assert_eq!(queue.scratch::<u64>(77)?.to_vec()?, [0; 77]);
            assert_eq!(count("clEnqueueFillBuffer"), 0);
            Ok(())
        });
    }
}

#[kernel(src = "kernel void add_one(global int *x) { x[get_global_id(0)] += 1; }")]
#[grid(x.len())]
fn add_one(x: &mut Slice<i32>);

#[test]
fn aborts_on_freed_sub_buffers() {
    posing_as(POCL_6, |queue| {
        let mut x = queue.zeros(2048)?;
        add_one(queue, &mut x.slice_mut(..1024)?)?;
        add_one(queue, &mut x.slice_mut(1024..)?)?;
        assert_eq!(x.to_vec()?, [1; 2048]);
        assert_eq!(count("clCreateSubBuffer"), 0);
        Ok(())
    });
}

const PIXELS: [[u8; 4]; 2] = [[1, 2, 3, 4], [5, 6, 7, 8]];

fn copies_of_images() -> usize {
    count("clEnqueueCopyImageToBuffer") + count("clEnqueueCopyBufferToImage")
}

#[test]
fn cannot_copy_image_layers() {
    posing_as(NVIDIA, |queue| {
        let mut image = Image1dArray::new(queue, 1, 2, Rgba, UnsignedInt8)?;
        let mut copy = queue.zeros::<[u8; 4]>(2)?;
        image.copy_from_buffer(&queue.upload(&PIXELS)?)?;
        image.copy_to_buffer(&mut copy)?;
        assert_eq!(copy.to_vec()?, PIXELS);
        assert_eq!(copies_of_images(), 0);
        Ok(())
    });
}

#[test]
fn crashes_on_image_buffer_copies() {
    posing_as(POCL_3, |queue| {
        let mut image = Image1dBuffer::new(queue, 2, Rgba, UnsignedInt8)?;
        let mut copy = queue.zeros::<[u8; 4]>(2)?;
        image.copy_from_buffer(&queue.upload(&PIXELS)?)?;
        image.copy_to_buffer(&mut copy)?;
        assert_eq!(copy.to_vec()?, PIXELS);
        assert_eq!(copies_of_images(), 0);
        Ok(())
    });
}

#[test]
fn crashes_on_image_buffer_fills() {
    posing_as(POCL_3, |queue| {
        let image = Image1dBuffer::new(queue, 2, Rgba, UnsignedInt8)?;
        assert_eq!(image.to_vec::<[u8; 4]>()?, [[0; 4]; 2]);
        assert_eq!(count("clEnqueueFillImage"), 0);
        Ok(())
    });
}

#[test]
fn misplaces_pixels() {
    posing_as(RUSTICL, |queue| {
        let mut image = Image2d::new(queue, 2, 1, Rgba, UnsignedInt8)?;
        image.write(&PIXELS)?;
        let mut copy = queue.zeros::<[u8; 4]>(3)?;
        image.copy_to_buffer(&mut copy.slice_mut(1..)?)?;
        assert_eq!(copy.to_vec()?, [[0; 4], PIXELS[0], PIXELS[1]]);
        // That is the copy out of the new buffer.
        assert_eq!(count("clEnqueueCopyBuffer"), 1);
        Ok(())
    });
}

#[kernel(src = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")]
fn twice(x: &mut Slice<i32>);

#[test]
fn reuses_handles_early() {
    posing_as(NVIDIA, |queue| {
        clbind_shim::state().delays_destructors = true;
        for _ in 0..30 {
            let mut x = queue.upload(&[1, 2])?.into_opencl3()?;
            assert_eq!(queue.view_opencl3(&x)?.to_vec()?, [1, 2]);
            twice(queue, 3, &mut queue.view_opencl3_mut(&mut x)?)?;
            // A wait of clbind's would return the fault, which must stay with the buffer.
            opencl3::command_queue::finish(queue.as_raw()).unwrap();
        }
        assert_error(queue.finish(), ErrorKind::Fault, &["`twice`"]);
        Ok(())
    });
}
