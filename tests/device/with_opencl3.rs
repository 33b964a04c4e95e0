//! Conversions to and from opencl3's types.

use clbind::{Buffer, Device, ErrorKind, Queue, Result, Slice, kernel, opencl3};
use clbind_tests::{assert_error, queue};
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::memory::{self, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_ONLY, CL_MEM_READ_WRITE, ClMem};

#[kernel(src = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }")]
#[grid(x.len())]
fn twice(x: &mut Slice<i32>);

#[test]
fn their_objects_come_and_go() -> Result<()> {
    let device = opencl3::device::Device::from(queue().device());
    assert_eq!(Device::try_from(&device)?, *queue().device());
    let context = Context::from_device(&device).unwrap();
    let theirs = CommandQueue::create_default(&context, 0).unwrap();
    let ours = Queue::try_from(&theirs)?;
    drop(theirs);
    for flags in [CL_MEM_READ_WRITE, CL_MEM_READ_ONLY] {
        let (mut host, flags) = ([1, 2, 3], flags | CL_MEM_COPY_HOST_PTR);
        // SAFETY: the host has three elements.
        let buffer =
            unsafe { memory::Buffer::create(&context, flags, 3, host.as_mut_ptr().cast()) };
        let mut x = Buffer::from_opencl3(&ours, buffer.unwrap())?;
        twice(&ours, &mut x)?;
        x.truncate(2)?;
        let (buffer, theirs) = (x.into_opencl3()?, CommandQueue::try_from(&ours)?);
        assert_eq!(
            (
                buffer.size().unwrap(),
                buffer.flags().unwrap() & CL_MEM_READ_ONLY
            ),
            (8, 0)
        );
        // SAFETY: it blocks, and both have two elements.
        unsafe { theirs.enqueue_read_buffer(&buffer, 1, 0, &mut host[..2], &[]) }.unwrap();
        assert_eq!(host, [2, 4, 3]);
        let clbind::FromOpencl3Error { error, buffer, .. } =
            Buffer::from_opencl3(&queue(), buffer).unwrap_err();
        assert_error(
            Err::<(), _>(error),
            ErrorKind::InvalidArgument,
            &["another context"],
        );
        assert_eq!(Buffer::from_opencl3(&ours, buffer)?.to_vec()?, [2, 4]);
    }
    assert_error(
        ours.zeros::<u8>(0)?.into_opencl3(),
        ErrorKind::InvalidArgument,
        &["empty"],
    );
    Ok(())
}

#[test]
fn memory_that_they_were_given_is_not_used_again() -> Result<()> {
    let queue = queue();
    let mut scratch = queue.scratch(4)?;
    scratch.fill(1)?;
    let theirs = [
        scratch.into_opencl3()?,
        queue.upload(&[1; 4])?.into_opencl3()?,
    ];
    queue.scratch(4)?.fill(2)?;
    queue.upload(&[2; 4])?;
    for buffer in theirs {
        assert_eq!(Buffer::from_opencl3(&queue, buffer)?.to_vec()?, [1; 4]);
    }
    Ok(())
}
