//! Ownership of one reference to an OpenCL object.

use super::{call, overdue, pointer, query};
use opencl3::command_queue::CL_QUEUE_CONTEXT;
use opencl3::kernel::CL_KERNEL_CONTEXT;
use opencl3::memory::CL_MEM_CONTEXT;
use opencl3::program::CL_PROGRAM_CONTEXT;
use std::ffi::c_void;

/// The handle of an OpenCL object, as the C API passes it.
pub(crate) type Raw = *mut c_void;

/// The kinds of object that have reference counts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Object {
    Context,
    Device,
    Queue,
    Memory,
    Sampler,
    Program,
    Kernel,
    Event,
}

/// One reference to an OpenCL object, which is released on drop.
#[derive(Debug)]
pub(super) struct Handle {
    raw: Raw,
    object: Object,
}

// SAFETY: OpenCL objects are bound to no thread.
unsafe impl Send for Handle {}
// SAFETY: every OpenCL call is thread-safe except `clSetKernelArg`, whose wrappers are `unsafe`.
unsafe impl Sync for Handle {}

impl Handle {
    /// Takes over the reference that a call has just created or retained.
    pub(super) fn created(object: Object, raw: Raw) -> Self {
        Self { raw, object }
    }

    #[inline]
    pub(super) fn raw(&self) -> Raw {
        self.raw
    }

    /// Returns the object's context, if the object is of a kind whose release a driver may hold up until that
    /// context's work is done.
    fn context(&self) -> Option<Raw> {
        let raw = self.raw;
        let context = match self.object {
            Object::Queue => pointer(query!(clGetCommandQueueInfo(raw, CL_QUEUE_CONTEXT))),
            Object::Memory => pointer(query!(clGetMemObjectInfo(raw, CL_MEM_CONTEXT))),
            Object::Program => pointer(query!(clGetProgramInfo(raw, CL_PROGRAM_CONTEXT))),
            Object::Kernel => pointer(query!(clGetKernelInfo(raw, CL_KERNEL_CONTEXT))),
            Object::Context => Ok(raw),
            Object::Device | Object::Sampler | Object::Event => return None,
        };
        context.ok()
    }

    /// Puts off the release of this reference if the object's OpenCL context is still running work for which a wait
    /// has timed out, since the release could block on that work. Returns whether the release was put off.
    #[cold]
    fn postpone_release(&self) -> bool {
        let same_reference = || Some(Self::created(self.object, self.raw));
        self.context()
            .is_some_and(|context| overdue::check(context, same_reference))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        if overdue::is_possible() && self.postpone_release() {
            return;
        }
        let raw = self.raw;
        // A failed release may still have lowered the reference count, so it is neither reported nor tried again.
        let _ = match self.object {
            Object::Context => call!(clReleaseContext(raw)),
            Object::Device => call!(clReleaseDevice(raw)),
            Object::Queue => call!(clReleaseCommandQueue(raw)),
            Object::Memory => call!(clReleaseMemObject(raw)),
            Object::Sampler => call!(clReleaseSampler(raw)),
            Object::Program => call!(clReleaseProgram(raw)),
            Object::Kernel => call!(clReleaseKernel(raw)),
            Object::Event => call!(clReleaseEvent(raw)),
        };
    }
}
