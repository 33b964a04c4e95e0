//! Host memory that the driver allocates, and that a device can reach directly.

use super::{CommandQueue, Context, DeviceId, Memory, call, create};
use crate::error::{Result, error};
use opencl3::memory::{CL_MAP_READ, CL_MAP_WRITE, CL_MEM_ALLOC_HOST_PTR, CL_MEM_READ_WRITE};
use opencl3::types::CL_BLOCKING;
use std::ptr::{self, NonNull};

/// A buffer that is mapped for as long as it lives. Its bytes start undefined.
#[derive(Debug)]
pub(crate) struct Mapping {
    start: NonNull<u8>,
    memory: Memory,
    /// A queue for this mapping alone, so that mapping and unmapping wait for no other work.
    queue: CommandQueue,
}

// SAFETY: a `Mapping` owns plain bytes, which are bound to no thread.
unsafe impl Send for Mapping {}
// SAFETY: a shared reference gives only a raw pointer.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// Allocates and maps a buffer of `bytes`, which must be at least 1.
    pub(crate) fn new(context: &Context, device: &DeviceId, bytes: usize) -> Result<Self> {
        let queue = CommandQueue::new(context, device, false)?;
        let flags = CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR;
        let raw = create!(clCreateBuffer(context.raw(), flags, bytes, ptr::null_mut()))?;
        let memory = Memory::created(raw);
        let access = CL_MAP_READ | CL_MAP_WRITE;
        let start = create!(clEnqueueMapBuffer(
            queue.raw(),
            raw,
            CL_BLOCKING,
            access,
            0,
            bytes,
            0,
            ptr::null(),
            ptr::null_mut()
        ))?;
        let start = NonNull::new(start.cast()).ok_or_else(|| {
            error!(
                Driver,
                "the driver mapped {bytes} bytes at no address. Pin less memory."
            )
        })?;
        Ok(Self {
            start,
            memory,
            queue,
        })
    }

    pub(crate) fn start(&self) -> NonNull<u8> {
        self.start
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // If the context is still running work for which a wait has timed out, the unmap could block behind that
        // work, which may also still use these bytes. So the buffer is leaked.
        if self.queue.has_overdue_work() {
            return self.memory.leak();
        }
        let _ = call!(clEnqueueUnmapMemObject(
            self.queue.raw(),
            self.memory.raw(),
            self.start.as_ptr().cast(),
            0,
            ptr::null(),
            ptr::null_mut()
        ));
        let _ = self.queue.finish();
    }
}
