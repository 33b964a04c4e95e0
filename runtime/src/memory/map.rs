//! Device memory as a host slice. A closure bounds the mapping's lifetime, since a guard could be forgotten.

use super::{Region, Slice, zero_padding};
use crate::driver::Command;
use crate::queue::Claim;
use crate::types::Shape;
use crate::{DeviceType, Result};
use std::ptr::{self, NonNull};

impl<T: DeviceType> Slice<T> {
    /// Lends the elements to `read`, after all earlier work on them. Where the device shares the host's
    /// memory nothing is copied. Elsewhere, and for a half from [`split_at_mut`](Self::split_at_mut), this is
    /// [`to_vec`](Self::to_vec).
    ///
    /// ```
    /// let x = clbind::Queue::new()?.upload(&[1, 2, 3])?;
    /// assert_eq!(x.with_mapped(|x| x.iter().sum::<i32>())?, 6);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the host is out of memory, or the driver or earlier work fails.
    pub fn with_mapped<R>(&self, read: impl FnOnce(&[T]) -> R) -> Result<R> {
        let Some(mapped) = Mapped::new(self.region_to_read()?, T::SHAPE, false)? else {
            return Ok(read(&self.to_vec()?));
        };
        // SAFETY: the elements are mapped and aligned, any bytes are a `T`, and the borrow keeps writers off
        // them.
        let result =
            read(unsafe { std::slice::from_raw_parts(mapped.start.as_ptr().cast(), self.len()) });
        mapped.end().map(|()| result)
    }

    /// Lends the elements to `change`, after all earlier work on them. Where the device shares the host's
    /// memory nothing is copied. Elsewhere, and for a half from [`split_at_mut`](Self::split_at_mut), they are
    /// read and then written back. If `change` panics, the changes that it has made are kept, on every device.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.upload(&[1, 2, 3])?;
    /// x.with_mapped_mut(|x| x.reverse())?;
    /// assert_eq!(x.to_vec()?, [3, 2, 1]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the host is out of memory, or the driver or earlier work fails.
    pub fn with_mapped_mut<R>(&mut self, change: impl FnOnce(&mut [T]) -> R) -> Result<R> {
        self.region_to_write()?;
        let Some(mapped) = Mapped::new(self.region(), T::SHAPE, true)? else {
            let mut copy = MappedCopy {
                elements: self.to_vec()?,
                original: Some(self),
            };
            let result = change(&mut copy.elements);
            return copy.write_back().map(|()| result);
        };
        // SAFETY: the elements are mapped and aligned, any bytes are a `T`, and the borrow keeps all others off
        // them.
        let result = change(unsafe {
            std::slice::from_raw_parts_mut(mapped.start.as_ptr().cast(), self.len())
        });
        mapped.end().map(|()| result)
    }

    /// Returns the first element through a mapping, even if the device has memory of its own. That suits a buffer
    /// which lies in the host's memory. The slice must be a whole allocation.
    pub(super) fn first_by_mapping(&self) -> Result<T> {
        let Some(mapped) = Mapped::on_any_device(self.region_to_read()?, T::SHAPE, false)? else {
            return self.get(0);
        };
        // SAFETY: only a slice with an element is mapped. That element is aligned, any bytes are a `T`, and the
        // borrow keeps writers off it.
        let first = unsafe { mapped.start.cast().read() };
        mapped.end().map(|()| first)
    }
}

/// A copy on the host that stands in for a mapping that the device cannot give. It is written back even if the
/// user's closure panics.
struct MappedCopy<'a, T: DeviceType> {
    elements: Vec<T>,
    /// The memory to write the elements back to, or `None` once that has been done.
    original: Option<&'a mut Slice<T>>,
}

impl<T: DeviceType> MappedCopy<'_, T> {
    fn write_back(&mut self) -> Result<()> {
        match self.original.take() {
            Some(original) => original.write(&self.elements),
            None => Ok(()),
        }
    }
}

impl<T: DeviceType> Drop for MappedCopy<'_, T> {
    fn drop(&mut self) {
        let _ = self.write_back();
    }
}

/// Whether mapping the region is both useful and safe.
///
/// A driver whose device has memory of its own would only copy. OpenCL also leaves it undefined to use any part of a
/// buffer while another part is mapped, unless both only read, and the two halves from `split_at_mut` could do that.
/// Never mapping such halves also avoids the driver bug that is called `refuses_touching_maps`.
fn can_be_mapped(region: &Region) -> bool {
    region.device().info().shares_host_memory && region.borrows_whole_allocation()
}

/// A region that is mapped on the host. Its drop unmaps the region, even if the user's closure panics.
struct Mapped<'a> {
    region: &'a Region,
    start: NonNull<u8>,
    element: &'a Shape,
    claim: Claim<'a>,
}

impl<'a> Mapped<'a> {
    /// Maps the region. Returns `None` if it cannot be mapped, or the driver's address is not aligned for the
    /// element.
    fn new(region: &'a Region, element: &'a Shape, writes: bool) -> Result<Option<Self>> {
        if !can_be_mapped(region) {
            return Ok(None);
        }
        Self::on_any_device(region, element, writes)
    }

    /// Maps a region whose borrow covers its whole allocation. Returns `None` if it is empty, or the driver's
    /// address is not aligned for the element.
    fn on_any_device(region: &'a Region, element: &'a Shape, writes: bool) -> Result<Option<Self>> {
        let Some(from) = region.start() else {
            return Ok(None);
        };
        let order = region.order();
        let mut start = ptr::null_mut();
        region.report_faults()?;
        let map = Command::Map {
            from,
            bytes: region.bytes(),
            writes,
            at: &raw mut start,
        };
        let mut mappings = region.lock_mapping();
        // SAFETY: the command's only host pointer is to `start`, which has room for the mapped address.
        let outcome = region.block_on(writes, |queue| unsafe { queue.run(map) });
        *mappings += usize::from(!start.is_null());
        drop(mappings);
        let mapped = NonNull::new(start).map(|start| Self {
            region,
            start,
            element,
            claim: Claim { order, writes },
        });
        outcome?;
        Ok(mapped.filter(|it| it.start.addr().get().is_multiple_of(element.align)))
    }

    /// Unmaps the region, and returns the error that a drop would lose.
    fn end(self) -> Result<()> {
        std::mem::ManuallyDrop::new(self).unmap()
    }

    fn unmap(&self) -> Result<()> {
        let start = self.start;
        let Some((memory, _)) = self.region.start() else {
            return Ok(());
        };
        if self.claim.writes && start.addr().get().is_multiple_of(self.element.align) {
            // SAFETY: the region is mapped for writing, and the closure's borrow has ended.
            let bytes = unsafe {
                std::slice::from_raw_parts_mut(start.as_ptr().cast(), self.region.bytes())
            };
            zero_padding(self.element, bytes);
        }
        let mut mappings = self.region.lock_mapping();
        *mappings -= 1;
        let queue = self.claim.order.default_queue();
        // SAFETY: the queue's lock is taken for this memory, which was mapped at this address.
        unsafe {
            queue
                .lock([self.claim])?
                .enqueue(Command::Unmap(memory, start.as_ptr()))
        }
    }
}

impl Drop for Mapped<'_> {
    fn drop(&mut self) {
        let _ = self.unmap();
    }
}
