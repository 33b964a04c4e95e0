//! Ownership of one reference to an OpenCL object.

use super::call;
use std::ffi::c_void;

/// A handle as C has it.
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

/// One reference, released on drop.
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
}

impl Drop for Handle {
    fn drop(&mut self) {
        let raw = self.raw;
        // A failed release may still have counted, so it is neither reported nor tried again.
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
