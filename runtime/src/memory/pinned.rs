//! Host memory for the fastest transfers.

use super::allocation_size;
use crate::driver::Mapping;
use crate::{Device, DeviceType, Queue, Result};
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

/// Host memory that a device copies to and from at the full speed of its bus. It derefs to `[T]`.
///
/// It is slow to make and cannot be swapped out, so make it once, with [`Queue::pinned`], and use
/// it for many transfers.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut host = queue.pinned::<f32>(1000)?;
/// host.fill(0.5);
/// let mut device = queue.upload(&host)?;
/// device.slice_mut(..1)?.fill(2.0)?;
/// device.read(&mut host)?;
/// assert_eq!(host[..2], [2.0, 0.5]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct Pinned<T> {
    mapping: Mapping,
    /// The number of bytes that are skipped at the start of the mapping, so that the first element is aligned.
    skipped: usize,
    len: usize,
    device: Device,
    element: PhantomData<T>,
}

impl Queue {
    /// Allocates [`Pinned`] host memory of `len` elements whose bytes are zero.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(*queue.pinned::<u8>(3)?, [0; 3]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the memory is not smaller than the largest buffer that the device allows, or the
    /// driver fails.
    pub fn pinned<T: DeviceType>(&self, len: usize) -> Result<Pinned<T>> {
        let device = self.device().clone();
        let bytes = allocation_size(&device, len as u128, size_of::<T>())?;
        // Drivers align memory for OpenCL's largest vector type, but promise that only for device memory. So there
        // is extra room to align the first element here.
        let room = bytes + align_of::<T>();
        allocation_size(&device, room as u128, 1)
            .map_err(|error| error.followed_by("Pinned memory also needs room to be aligned."))?;
        self.check_host_has(room)?;
        let mapping = Mapping::new(device.context()?, &device.driver().id, room)?;
        let start = mapping.start();
        // SAFETY: the mapping has `room` bytes.
        unsafe { start.write_bytes(0, room) };
        device.staging().note_pinned(start.addr().get(), room);
        let skipped = start.addr().get().wrapping_neg() % align_of::<T>();
        Ok(Pinned {
            mapping,
            skipped,
            len,
            device,
            element: PhantomData,
        })
    }
}

impl<T> Pinned<T> {
    fn elements(&self) -> NonNull<[T]> {
        // SAFETY: the mapping was made with room for the skipped bytes.
        let first = unsafe { self.mapping.start().add(self.skipped) };
        NonNull::slice_from_raw_parts(first.cast(), self.len)
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the elements are aligned, owned and initialised. No transfer is using them, since a transfer owns
        // the `Pinned` for as long as it is under way.
        unsafe { self.elements().as_ref() }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the elements are aligned, owned and initialised, and the borrow of `self` is exclusive.
        unsafe { self.elements().as_mut() }
    }
}

impl<T> AsRef<[T]> for Pinned<T> {
    fn as_ref(&self) -> &[T] {
        self
    }
}

impl<T> AsMut<[T]> for Pinned<T> {
    fn as_mut(&mut self) -> &mut [T] {
        self
    }
}

impl<T> Drop for Pinned<T> {
    fn drop(&mut self) {
        self.device
            .staging()
            .forget_pinned(self.mapping.start().addr().get());
    }
}

impl<T: fmt::Debug> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}
