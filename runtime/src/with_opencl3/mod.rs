//! Conversions to and from opencl3's types.
//!
//! Each object of opencl3's is trusted to own a live handle, although its `new` takes any pointer. The object's
//! own methods and its drop make the same assumption.

mod view;

pub use view::{Opencl3Image, Opencl3ImageMut, Opencl3Memory};

use crate::driver::check_one_library;
use crate::error::{Error, Result, error};
use crate::queue::Ownership;
use crate::{Buffer, Device, DeviceType, Queue, driver};
use opencl3::command_queue::CommandQueue;
use opencl3::memory::{
    Buffer as Opencl3Buffer, CL_MEM_ALLOC_HOST_PTR, CL_MEM_COPY_HOST_PTR, CL_MEM_READ_WRITE, ClMem,
};
use std::fmt;
use std::io::Write;
use std::mem::ManuallyDrop;

/// The flags of a buffer that restrict neither kernels nor the host.
const PLAIN_FLAGS: opencl3::types::cl_mem_flags =
    CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Gives opencl3 the same device. If clbind and opencl3 have loaded different OpenCL libraries, clbind's handle
/// could crash opencl3. The conversion then prints an error to stderr and gives a null device, for which each call
/// of opencl3's fails.
impl From<&Device> for opencl3::device::Device {
    fn from(device: &Device) -> Self {
        if let Err(error) = check_one_library() {
            let _ = writeln!(std::io::stderr(), "clbind: {error}");
            return Self::new(std::ptr::null_mut());
        }
        Self::new(device.as_raw())
    }
}

/// Finds the same device, with clbind's own OpenCL context. To share memory with opencl3, convert its queue instead,
/// which gives a device with that queue's context.
impl TryFrom<&opencl3::device::Device> for Device {
    type Error = Error;

    fn try_from(device: &opencl3::device::Device) -> Result<Self> {
        check_one_library()?;
        let found = Self::all()?
            .into_iter()
            .find(|it| it.as_raw() == device.id());
        found.ok_or_else(|| {
            error!(
                NoDevice,
                "clbind does not list this device: it is a sub-device, or is not usable. Convert a queue on it."
            )
        })
    }
}

/// Gives opencl3 the same queue. Each side has a reference of its own.
impl TryFrom<&Queue> for CommandQueue {
    type Error = Error;

    fn try_from(queue: &Queue) -> Result<Self> {
        check_one_library()?;
        // SAFETY: `queue` holds a reference to the handle, so the handle is live.
        let retained = ManuallyDrop::new(unsafe { driver::CommandQueue::retain(queue.as_raw()) }?);
        Ok(Self::new(retained.raw(), 3))
    }
}

/// Wraps opencl3's queue, which must run in order. Each side has a reference of its own.
impl TryFrom<&CommandQueue> for Queue {
    type Error = Error;

    fn try_from(queue: &CommandQueue) -> Result<Self> {
        check_one_library()?;
        // SAFETY: opencl3's queue owns a live handle.
        unsafe { Self::from_raw(queue.get()) }
    }
}

/// The error of [`Buffer::from_opencl3`], with the buffer. `?` turns it into an [`Error`].
///
/// ```
/// use clbind::{Buffer, Queue, opencl3};
/// use opencl3::memory::ClMem;
///
/// let queue = Queue::new()?;
/// let theirs = queue.zeros::<u8>(3)?.into_opencl3()?;
/// let foreign = opencl3::context::Context::from_device(&queue.device().into())?;
/// let foreign = opencl3::command_queue::CommandQueue::create_default(&foreign, 0)?;
/// let failure = Buffer::from_opencl3(&Queue::try_from(&foreign)?, theirs).unwrap_err();
/// assert_eq!(failure.error.kind(), clbind::ErrorKind::InvalidArgument);
/// assert_eq!(failure.buffer.size()?, 3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[non_exhaustive]
pub struct FromOpencl3Error<T> {
    /// What went wrong.
    pub error: Error,
    /// The buffer that was given, unchanged.
    pub buffer: Opencl3Buffer<T>,
}

impl<T> From<FromOpencl3Error<T>> for Error {
    fn from(failure: FromOpencl3Error<T>) -> Self {
        failure.error
    }
}

impl<T> fmt::Display for FromOpencl3Error<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> fmt::Debug for FromOpencl3Error<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for FromOpencl3Error<T> {}

impl<T: DeviceType> Buffer<T> {
    /// Takes over a buffer of opencl3's, of the context of `queue`. It must have been written, and work on it
    /// that is still under way must be on that queue. A buffer that restricts access or lies over host memory is copied.
    /// [`Queue::view_opencl3`] only borrows it.
    ///
    /// ```
    /// use clbind::{Buffer, Queue, opencl3};
    ///
    /// let queue = Queue::new()?;
    /// let theirs: opencl3::memory::Buffer<i32> = queue.upload(&[1, 2])?.into_opencl3()?;
    /// assert_eq!(Buffer::from_opencl3(&queue, theirs)?.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error where [`from_raw`](Self::from_raw) would, if the buffer overlaps memory of opencl3's that
    /// clbind is using, or if the crates use two OpenCL libraries. The buffer comes back with the error, and `?`
    /// drops it.
    pub fn from_opencl3(
        queue: &Queue,
        buffer: Opencl3Buffer<T>,
    ) -> std::result::Result<Self, FromOpencl3Error<T>> {
        Self::adopt_opencl3(queue, &buffer).map_err(|error| FromOpencl3Error { error, buffer })
    }

    /// Retains opencl3's buffer and registers clbind's use of its bytes, which fails if they overlap memory that
    /// clbind is already using. Returns a copy if the buffer's flags restrict its use.
    fn adopt_opencl3(queue: &Queue, buffer: &Opencl3Buffer<T>) -> Result<Self> {
        check_one_library()?;
        // SAFETY: the handle is live, and its owner is dropped if this succeeds. To make a buffer, or to
        // enqueue work on it, is `unsafe` in opencl3.
        let adopted = unsafe { Self::from_raw(queue, buffer.get()) }?;
        // SAFETY: opencl3's buffer owns a live handle.
        let memory = unsafe { queue.adopt_memory(buffer.get()) }?;
        adopted.region().lease(Ownership::Owned, None)?;
        // Kernels may do anything with a `Buffer`, so one that is restricted is copied.
        match memory.flags()? & !PLAIN_FLAGS {
            0 => Ok(adopted),
            _ => adopted.try_clone(),
        }
    }

    /// Gives the buffer to opencl3, once all work on it is done. [`from_opencl3`](Self::from_opencl3) has an
    /// example.
    ///
    /// # Errors
    /// Returns an error if the buffer is empty, which OpenCL cannot express, if the crates use two OpenCL
    /// libraries, or if the driver or earlier work fails.
    pub fn into_opencl3(mut self) -> Result<Opencl3Buffer<T>> {
        check_one_library()?;
        if self.is_empty() {
            return Err(error!(
                InvalidArgument,
                "OpenCL has no empty buffers. Give this one an element."
            ));
        }
        if !self.region().is_all_of_its_buffer() {
            self = self.try_clone()?;
        }
        self.region().report_faults()?;
        self.region().order().wait_until_unused();
        // SAFETY: the buffer is not empty, so it holds a live handle.
        let retained = ManuallyDrop::new(unsafe { driver::Memory::retain(self.as_raw()) }?);
        Ok(Opencl3Buffer::new(retained.raw()))
    }
}
