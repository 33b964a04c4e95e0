//! Typed device memory that is owned.

use super::region::Origin;
use super::slice::deref_to_slice;
use super::view::check_whole_elements;
use super::{Region, allocation_size};
use crate::device::refuse_null;
use crate::driver::Memory;
use crate::error::{Result, error};
use crate::{DeviceType, Queue};
use std::ffi::c_void;
use std::marker::PhantomData;

/// Device memory that is owned. It derefs to [`Slice`](crate::Slice), which has the methods.
///
/// Make one with [`Queue::upload`] or [`Queue::zeros`]. It may be dropped while work on it is still under way: the
/// memory is freed afterwards. The drop waits for that work only if a kernel has been given a view of part of the
/// buffer. The drop also waits for older work if hundreds of megabytes of dropped memory are yet to be freed.
///
/// ```
/// let buffer = clbind::Queue::new()?.upload(&[1.0f32, 2.0])?;
/// assert_eq!(buffer.len(), 2);
/// assert_eq!(buffer.to_vec()?, [1.0, 2.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct Buffer<T> {
    pub(super) region: Region,
    element: PhantomData<T>,
}

impl<T: DeviceType> Buffer<T> {
    pub(super) fn new(region: Region) -> Self {
        let element = PhantomData;
        Self { region, element }
    }

    pub(crate) fn allocate(queue: &Queue, len: usize) -> Result<Self> {
        Region::allocate(queue, len, T::SHAPE.size).map(Self::new)
    }

    /// Creates a buffer that the driver initialises from `values`, which must not be empty or have padding.
    pub(crate) fn copy_of(queue: &Queue, values: &[T]) -> Result<Self> {
        let size = allocation_size(queue.device(), values.len() as u128, T::SHAPE.size)?;
        queue.check_host_has(size)?;
        // SAFETY: `size` is the size of `values` in bytes, and any bytes are valid as `MaybeUninit<u8>`.
        let bytes = unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size) };
        let memory = Memory::copy_of(queue.device().context()?, bytes)?;
        Ok(Self::new(Region::whole(
            queue,
            Some(memory),
            size,
            Origin::New,
        )))
    }

    /// Returns the buffer's `cl_mem`, or null if the buffer is empty. The handle is valid until this `Buffer`
    /// is dropped or given a new length. For the [`alias`](crate::Slice::alias) of a view, it is the whole
    /// buffer. Scratch memory, and a buffer whose length was changed, may be larger than their elements.
    ///
    /// clbind cannot order work that it does not see. Use the handle on the queue that the buffer
    /// is used on, or call [`Queue::finish`] on each side before the other goes on.
    /// [`from_raw`](Self::from_raw) has an example.
    #[must_use]
    pub fn as_raw(&self) -> *mut c_void {
        self.region.order().expose();
        let start = self.region.start();
        start.map_or(std::ptr::null_mut(), |(memory, _)| memory.raw())
    }

    /// Wraps a buffer that other code made in the context of `queue`. The handle is retained, so the caller
    /// keeps its own reference.
    ///
    /// ```
    /// use clbind::{Buffer, Queue};
    ///
    /// let queue = Queue::new()?;
    /// let first = queue.upload(&[1u32, 2])?;
    /// // SAFETY: the handle is live and written, and `first` is not used again.
    /// let second = unsafe { Buffer::<u32>::from_raw(&queue, first.as_raw()) }?;
    /// assert_eq!(second.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Safety
    /// `buffer` is a live `cl_mem` that kernels may read and write, and is written before it is
    /// read. All other work on it is enqueued on `queue`, or has finished, whenever clbind uses it;
    /// no launch gets it beside another handle to the same memory.
    ///
    /// # Errors
    /// Returns an error if the handle is null, is no buffer, is of another context, or holds no whole number of
    /// `T`. It also fails if kernels would work on host memory that is less aligned than the device's own.
    pub unsafe fn from_raw(queue: &Queue, buffer: *mut c_void) -> Result<Self> {
        // SAFETY: the caller guarantees that `buffer` is a live `cl_mem`.
        let memory = unsafe { queue.adopt_buffer::<T>(buffer) }?;
        Region::adopt(queue, memory).map(Self::new)
    }
}

impl Queue {
    /// Retains a buffer, if this queue's kernels can take it as elements of `T`.
    ///
    /// # Safety
    /// `raw` is null or a live `cl_mem`.
    pub(crate) unsafe fn adopt_buffer<T: DeviceType>(&self, raw: *mut c_void) -> Result<Memory> {
        // SAFETY: the caller guarantees that `raw` is null or a live `cl_mem`.
        let memory = unsafe { self.adopt_memory(raw) }?;
        if !memory.is_buffer()? {
            return Err(error!(
                InvalidArgument,
                "the `cl_mem` is no buffer. For an image, use the image type's `from_raw`."
            ));
        }
        let info = self.device().info();
        let address = memory.host_address()?;
        if info.shares_host_memory && !address.is_multiple_of(info.alignment) {
            return Err(error!(
                InvalidArgument,
                "the `cl_mem` lies over host memory at {address:#x}, but kernels count on a multiple \
                 of {} bytes. Align that memory, or make the buffer without CL_MEM_USE_HOST_PTR.",
                info.alignment
            ));
        }
        check_whole_elements::<T>(memory.bytes()?)?;
        Ok(memory)
    }

    /// Retains a memory object, if it is of this queue's context.
    ///
    /// # Safety
    /// `raw` is null or a live `cl_mem`.
    pub(crate) unsafe fn adopt_memory(&self, raw: *mut c_void) -> Result<Memory> {
        refuse_null(raw, "cl_mem")?;
        // SAFETY: `raw` is not null, so by the caller's guarantee it is a live `cl_mem`.
        let memory = unsafe { Memory::retain(raw) }?;
        if memory.context()? != self.device().raw_context()? {
            return Err(error!(
                InvalidArgument,
                "the `cl_mem` belongs to another context than the queue. Make the queue with \
                 `Queue::try_from` or `Queue::from_raw`, or the memory in `device.raw_context()`."
            ));
        }
        Ok(memory)
    }
}

deref_to_slice!(mut Buffer<T>);
