//! Sharing handles with plain opencl3 code.

use clbind::ErrorKind::InvalidArgument;
use clbind::{
    Buffer, ChannelOrder, ChannelType, Device, Image2d, Image3d, Queue, Result, Slice, kernel,
};
use clbind_tests::{assert_error, queue};
use opencl3::command_queue::{CommandQueue, enqueue_read_buffer, enqueue_write_buffer};
use opencl3::context::Context;
use opencl3::event::release_event;
use opencl3::memory::{self, CL_MEM_READ_WRITE, CL_MEM_REFERENCE_COUNT, ClMem};
use opencl3::types::CL_BLOCKING;
use std::ptr::{null, null_mut};

#[kernel(src = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")]
unsafe extern "OpenCL" {
    #[grid(x.len())]
    safe fn twice(x: &mut Slice<i32>);
}

fn foreign_context() -> Context {
    Context::from_device(&opencl3::device::Device::new(queue().device().as_raw())).unwrap()
}

fn references(buffer: &impl ClMem) -> u32 {
    memory::get_mem_object_info(buffer.get(), CL_MEM_REFERENCE_COUNT)
        .unwrap()
        .into()
}

#[test]
fn opencl3_uses_clbinds_queue_and_buffer() -> Result<()> {
    let queue = queue();
    let mut x = queue.zeros::<i32>(2)?;
    let (raw_queue, raw, mut host) = (queue.as_raw(), x.as_raw(), [3, 4]);
    let place = host.as_mut_ptr().cast();
    // SAFETY: the handles are live, and `host` has the buffer's eight bytes.
    unsafe {
        release_event(
            enqueue_write_buffer(raw_queue, raw, CL_BLOCKING, 0, 8, place, 0, null()).unwrap(),
        )
        .unwrap();
        twice(&queue, &mut x)?;
        release_event(
            enqueue_read_buffer(raw_queue, raw, CL_BLOCKING, 0, 8, place, 0, null()).unwrap(),
        )
        .unwrap();
    }
    assert_eq!(host, [6, 8]);
    Ok(())
}

#[test]
fn clbind_uses_opencl3s_queue_and_buffer() -> Result<()> {
    let context = foreign_context();
    let their_queue = CommandQueue::create_default(&context, 0).unwrap();
    let mut host = [3, 4, 5];
    // SAFETY: all handles are live, and all work is on one queue.
    unsafe {
        let mut theirs =
            memory::Buffer::<i32>::create(&context, CL_MEM_READ_WRITE, 3, null_mut()).unwrap();
        let queue = Queue::from_raw(their_queue.get())?;
        let (before, mut ours) = (
            references(&theirs),
            Buffer::<i32>::from_raw(&queue, theirs.get())?,
        );
        assert_eq!(references(&theirs), before + 1);
        drop(Buffer::<u8>::from_raw(&queue, theirs.get())?);
        assert_error(
            Buffer::<i64>::from_raw(&queue, theirs.get()),
            InvalidArgument,
            &["12 bytes"],
        );
        assert_eq!(references(&theirs), before + 1);

        their_queue
            .enqueue_write_buffer(&mut theirs, CL_BLOCKING, 0, &host, &[])
            .unwrap();
        twice(&queue, &mut ours.slice_mut(1..)?)?;
        their_queue
            .enqueue_read_buffer(&theirs, CL_BLOCKING, 0, &mut host, &[])
            .unwrap();
        assert_eq!(host, [3, 8, 10]);

        assert_eq!(
            &Device::from_raw(context.get(), context.default_device())?,
            queue.device()
        );
        drop((theirs, their_queue, context));
        twice(&queue, &mut ours)?;
        assert_eq!(ours.to_vec()?, [6, 16, 20]);
    }
    Ok(())
}

/// Memory of another device is refused before the driver sees it.
#[test]
fn skips_argument_checks() -> Result<()> {
    let (queue, context) = (queue(), foreign_context());
    // SAFETY: the handles are live.
    let other = Queue::on(&unsafe { Device::from_raw(context.get(), context.default_device()) }?)?;
    let mut foreign = other.upload(&[1])?;
    assert_error(
        twice(&queue, &mut foreign),
        InvalidArgument,
        &["`twice`", "`x`", "another device"],
    );
    assert_error(
        foreign.copy_from(&queue.zeros(1)?),
        InvalidArgument,
        &["`source`", "another device"],
    );
    // SAFETY: the handle is live.
    let adopted = unsafe { Buffer::<i32>::from_raw(&queue, foreign.as_raw()) };
    assert_error(adopted, InvalidArgument, &["another context"]);
    assert_eq!(foreign.to_vec()?, [1]);
    Ok(())
}

#[test]
fn handles_are_checked_for_their_kind() -> Result<()> {
    let queue = queue();
    let mut image = Image2d::new(&queue, 2, 1, ChannelOrder::Rgba, ChannelType::UnormInt8)?;
    image.write(&[1u32, 2])?;
    // SAFETY: each handle is live or null.
    unsafe {
        assert_eq!(
            Image2d::from_raw(&queue, image.as_raw())?.to_vec::<u32>()?,
            [1, 2]
        );
        assert_error(
            Image3d::from_raw(&queue, image.as_raw()),
            InvalidArgument,
            &["image3d_t"],
        );
        assert_error(
            Buffer::<u8>::from_raw(&queue, image.as_raw()),
            InvalidArgument,
            &["no buffer"],
        );
        assert_error(
            Buffer::<u8>::from_raw(&queue, null_mut()),
            InvalidArgument,
            &["null"],
        );
        assert_error(Queue::from_raw(null_mut()), InvalidArgument, &["null"]);
    }
    let out_of_order = opencl3::command_queue::CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let unordered = CommandQueue::create_default(&foreign_context(), out_of_order).unwrap();
    // SAFETY: the handle is live.
    assert_error(
        unsafe { Queue::from_raw(unordered.get()) },
        InvalidArgument,
        &["out of order"],
    );
    Ok(())
}

#[test]
fn host_memory_under_a_raw_buffer_must_be_aligned() -> Result<()> {
    use opencl3::memory::{CL_MEM_USE_HOST_PTR, create_buffer, release_mem_object};
    let queue = queue();
    let mut host = vec![7u8; 8192];
    let aligned = host.as_ptr().align_offset(4096);
    for skipped in [0, 16] {
        // SAFETY: the host memory has 64 bytes there, and outlives the buffer.
        unsafe {
            let start = host.as_mut_ptr().add(aligned + skipped).cast();
            let raw = create_buffer(
                queue.device().raw_context()?,
                CL_MEM_USE_HOST_PTR,
                64,
                start,
            )
            .unwrap();
            let outcome =
                clbind::Buffer::<u8>::from_raw(&queue, raw).and_then(|buffer| buffer.to_vec());
            let device = opencl3::device::Device::new(queue.device().as_raw());
            match skipped > 0 && device.host_unified_memory().unwrap() {
                true => assert_error(
                    outcome,
                    clbind::ErrorKind::InvalidArgument,
                    &["CL_MEM_USE_HOST_PTR"],
                ),
                false => assert_eq!(outcome?, [7; 64]),
            }
            release_mem_object(raw).unwrap();
        }
    }
    Ok(())
}
