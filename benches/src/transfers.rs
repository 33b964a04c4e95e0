//! Copies between the host and the device.

use crate::Outcome;
use crate::measure::compare;
use crate::others::{check, ocl_on, opencl3_on};
use clbind::Queue;
use ocl::ffi;
use opencl3::memory::{Buffer, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;
use std::ptr::{null, null_mut};

const LARGE: usize = 256_000_000;

pub fn run(queue: &Queue) -> Outcome {
    ordinary(queue, "256 MB", LARGE, 1)?;
    ordinary(queue, "4 kB", 4000, 200)?;
    pinned(queue)?;
    mapping(queue)
}

fn mapping(queue: &Queue) -> Outcome {
    let (x, mut host) = (queue.zeros::<u8>(LARGE)?, vec![1; LARGE]);
    compare(
        "256 MB for the host to look at",
        15,
        1,
        &mut [
            ("read", &mut || Ok(x.read(&mut host)?)),
            ("with_mapped", &mut || {
                Ok(x.with_mapped(|x| x[LARGE - 1])
                    .and_then(|_| queue.finish())?)
            }),
        ],
    )
}

fn ordinary(queue: &Queue, size: &str, bytes: usize, repeats: usize) -> Outcome {
    let host = vec![1u8; bytes];
    let (context, commands) = opencl3_on(queue.device())?;
    let pro_que = ocl_on(queue.device(), "kernel void none(void) {}")?;
    type Step<'a> = &'a mut dyn FnMut() -> Outcome;
    let measure = |verb, [first, second, third]: [Step<'_>; 3]| {
        let repeat = |step: Step<'_>| (0..repeats).try_for_each(|_| step());
        compare(
            &format!("{verb} {size} of ordinary memory"),
            15,
            repeats,
            &mut [
                ("opencl3", &mut || repeat(first)),
                ("ocl", &mut || repeat(second)),
                ("clbind", &mut || repeat(third)),
            ],
        )
    };
    // SAFETY: there is no host pointer at creation, and the write blocks.
    let opencl3_upload = || unsafe {
        let mut buffer = Buffer::create(&context, CL_MEM_READ_WRITE, bytes, null_mut())?;
        commands
            .enqueue_write_buffer(&mut buffer, CL_BLOCKING, 0, &host, &[])
            .map(|_| buffer)
    };
    // A driver may hold `copy_host_slice` back until the first use, so this writes too.
    let ocl_upload = || {
        let buffer = pro_que.buffer_builder::<u8>().len(bytes).build()?;
        buffer.write(&host).enq().map(|()| buffer)
    };
    measure(
        "upload",
        [
            &mut || Ok(opencl3_upload().map(drop)?),
            &mut || Ok(ocl_upload().map(drop)?),
            &mut || Ok(queue.upload(&host).map(drop)?),
        ],
    )?;

    let (mut of_opencl3, of_ocl, mut ours) =
        (opencl3_upload()?, ocl_upload()?, queue.upload(&host)?);
    measure(
        "write",
        [
            &mut || {
                // SAFETY: the write blocks.
                Ok(unsafe {
                    commands.enqueue_write_buffer(&mut of_opencl3, CL_BLOCKING, 0, &host, &[])
                }
                .map(drop)?)
            },
            &mut || Ok(of_ocl.write(&host).enq()?),
            &mut || Ok(ours.write(&host)?),
        ],
    )?;

    let host = std::cell::RefCell::new(vec![2u8; bytes]);
    measure(
        "read",
        [
            &mut || {
                // SAFETY: the read blocks.
                Ok(unsafe {
                    commands.enqueue_read_buffer(
                        &of_opencl3,
                        CL_BLOCKING,
                        0,
                        &mut host.borrow_mut(),
                        &[],
                    )
                }
                .map(drop)?)
            },
            &mut || Ok(of_ocl.read(&mut *host.borrow_mut()).enq()?),
            &mut || Ok(ours.read(&mut host.borrow_mut())?),
        ],
    )
}

fn pinned(queue: &Queue) -> Outcome {
    let mut host = queue.pinned::<u8>(LARGE)?;
    let mut ours = queue.upload(&host)?;
    let (commands, buffer, mut status) = (queue.as_raw(), ours.as_raw(), 0);
    // SAFETY: the handles are live, and the mapping lasts as long as the process.
    let mapped = unsafe {
        let (flags, access) = (
            ffi::CL_MEM_ALLOC_HOST_PTR,
            ffi::CL_MAP_READ | ffi::CL_MAP_WRITE,
        );
        let pinned = ffi::clCreateBuffer(
            queue.device().raw_context()?,
            flags,
            LARGE,
            null_mut(),
            null_mut(),
        );
        let mapped = ffi::clEnqueueMapBuffer(
            commands,
            pinned,
            1,
            access,
            0,
            LARGE,
            0,
            null(),
            null_mut(),
            &mut status,
        );
        check(status)?;
        mapped.cast::<u8>().write_bytes(1, LARGE);
        mapped
    };
    let mut write = || {
        // SAFETY: both sides have this size, and the call blocks.
        check(unsafe {
            ffi::clEnqueueWriteBuffer(commands, buffer, 1, 0, LARGE, mapped, 0, null(), null_mut())
        })
    };
    let mut read = || {
        // SAFETY: likewise.
        check(unsafe {
            ffi::clEnqueueReadBuffer(commands, buffer, 1, 0, LARGE, mapped, 0, null(), null_mut())
        })
    };
    // SAFETY: likewise, and the new buffer is released once.
    let mut upload = || unsafe {
        let new = ffi::clCreateBuffer(
            queue.device().raw_context()?,
            0,
            LARGE,
            null_mut(),
            null_mut(),
        );
        check(ffi::clEnqueueWriteBuffer(
            commands,
            new,
            1,
            0,
            LARGE,
            mapped,
            0,
            null(),
            null_mut(),
        ))?;
        check(ffi::clReleaseMemObject(new))
    };
    let title = |verb| format!("{verb} 256 MB of pinned memory");
    compare(
        &title("upload"),
        15,
        1,
        &mut [
            ("C API", &mut upload),
            ("clbind", &mut || Ok(queue.upload(&host).map(drop)?)),
        ],
    )?;
    compare(
        &title("write"),
        15,
        1,
        &mut [
            ("C API", &mut write),
            ("clbind", &mut || Ok(ours.write(&host)?)),
        ],
    )?;
    compare(
        &title("read"),
        15,
        1,
        &mut [
            ("C API", &mut read),
            ("clbind", &mut || Ok(ours.read(&mut host)?)),
        ],
    )
}
