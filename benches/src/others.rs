//! The C API, opencl3 and ocl, set up on the device that clbind chose.

use crate::Outcome;
use clbind::{Device, Queue};
use ocl::ffi;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use std::ffi::{CString, c_void};
use std::ptr::{null, null_mut};

pub fn check(status: i32) -> Outcome {
    match status {
        0 => Ok(()),
        _ => Err(format!("OpenCL error {status}").into()),
    }
}

/// A kernel object and a queue of its own, driven through the C API with no event.
pub struct Raw {
    kernel: *mut c_void,
    pub queue: Queue,
}

// SAFETY: OpenCL objects are bound to no thread.
unsafe impl Send for Raw {}

impl Raw {
    pub fn new(device: &Device, source: &str, name: &str) -> Outcome<Self> {
        let (source, name, mut status) = (CString::new(source)?, CString::new(name)?, 0);
        // SAFETY: the handles are live, and the strings end in NUL.
        let kernel = unsafe {
            let context = device.raw_context()?;
            let program =
                ffi::clCreateProgramWithSource(context, 1, &source.as_ptr(), null(), null_mut());
            check(ffi::clBuildProgram(
                program,
                1,
                &device.as_raw(),
                null(),
                None,
                null_mut(),
            ))?;
            ffi::clCreateKernel(program, name.as_ptr(), &mut status)
        };
        check(status)?;
        Ok(Self {
            kernel,
            queue: Queue::on(device)?,
        })
    }

    /// Sets the buffers, then the values, and launches.
    ///
    /// # Safety
    /// They are the kernel's arguments, and it stays inside its buffers.
    pub unsafe fn launch(
        &mut self,
        items: usize,
        buffers: &[*mut c_void],
        values: &[u32],
    ) -> Outcome {
        // SAFETY: the caller's promise.
        unsafe { self.launch_after(items, buffers, values, &[], null_mut()) }
    }

    /// As [`launch`](Self::launch), after these events. It writes its own to `event`, unless that is null.
    ///
    /// # Safety
    /// As for `launch`, and the events are live.
    #[inline]
    pub unsafe fn launch_after(
        &mut self,
        items: usize,
        buffers: &[*mut c_void],
        values: &[u32],
        after: &[*mut c_void],
        event: *mut *mut c_void,
    ) -> Outcome {
        let mut status = 0;
        // SAFETY: the caller's promise.
        unsafe {
            for (index, buffer) in (0..).zip(buffers) {
                status |= ffi::clSetKernelArg(
                    self.kernel,
                    index,
                    size_of_val(buffer),
                    std::ptr::from_ref(buffer).cast(),
                );
            }
            for (index, value) in (buffers.len() as u32..).zip(values) {
                status |=
                    ffi::clSetKernelArg(self.kernel, index, 4, std::ptr::from_ref(value).cast());
            }
            let queue = self.queue.as_raw();
            status |= ffi::clEnqueueNDRangeKernel(
                queue,
                self.kernel,
                1,
                null(),
                &items,
                null(),
                after.len() as u32,
                after.first().map_or(null(), |_| after.as_ptr()),
                event,
            );
        }
        check(status)
    }
}

pub fn opencl3_on(device: &Device) -> Outcome<(Context, CommandQueue)> {
    let context = Context::from_device(&opencl3::device::Device::new(device.as_raw()))?;
    let queue = CommandQueue::create_default(&context, 0)?;
    Ok((context, queue))
}

pub fn ocl_on(device: &Device, source: &str) -> Outcome<ocl::ProQue> {
    for platform in ocl::Platform::list() {
        let devices = ocl::Device::list_all(platform).unwrap_or_default();
        if let Some(&same) = devices
            .iter()
            .find(|other| other.as_raw() == device.as_raw())
        {
            return Ok(ocl::ProQue::builder()
                .platform(platform)
                .device(same)
                .src(source)
                .dims(1)
                .build()?);
        }
    }
    Err("ocl does not list the device".into())
}
