//! The ways to make a buffer.

use super::{Buffer, Slice, Var};
use crate::{DeviceType, Queue, Result};

/// How many bytes of a copy from one device to another go through the host at a time.
const PART_BYTES: usize = 64 << 20;

impl Queue {
    /// Copies `values` into a new buffer.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(queue.upload(&[1.5f32, 2.5])?.len(), 2);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device cannot hold the buffer, or the driver fails.
    pub fn upload<T: DeviceType>(&self, values: &[T]) -> Result<Buffer<T>> {
        // Where the device shares the host's memory, the driver copies the values at once, on this thread.
        let is_plain = !T::SHAPE.has_padding && !values.is_empty();
        if is_plain && self.device().info().shares_host_memory && !self.device().profiler().is_on()
        {
            return Buffer::copy_of(self, values);
        }
        // SAFETY: every element is written before the buffer is given out.
        let mut buffer = unsafe { self.uninit(values.len()) }?;
        buffer.write(values)?;
        Ok(buffer)
    }

    /// Creates a buffer of `len` elements whose bytes are zero.
    ///
    /// ```
    /// let sums = clbind::Queue::new()?.zeros::<f32>(2)?;
    /// assert_eq!(sums.to_vec()?, [0.0, 0.0]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device cannot hold the buffer, or the driver fails.
    pub fn zeros<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: every byte is written before the buffer is given out.
        let buffer = unsafe { self.uninit(len) }?;
        buffer.region().clear()?;
        Ok(buffer)
    }

    /// Creates a buffer of `len` elements that is not zeroed, for a kernel that writes all of it.
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// // SAFETY: it is filled before it is read.
    /// let mut ones = unsafe { queue.uninit::<u8>(2) }?;
    /// ones.fill(1)?;
    /// assert_eq!(ones.to_vec()?, [1, 1]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Safety
    /// Each element must be written before the host or a kernel reads it.
    ///
    /// # Errors
    /// Returns an error if the device cannot hold the buffer, or the driver fails.
    pub unsafe fn uninit<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        let buffer = Buffer::allocate(self, len)?;
        crate::journal::note_arbitrary(buffer.region())?;
        Ok(buffer)
    }

    /// Puts one value on the device, where it stays between launches.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(queue.var(7u64)?.get()?, 7);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails.
    pub fn var<T: DeviceType>(&self, value: T) -> Result<Var<T>> {
        self.upload(&[value]).map(Var::new)
    }
}

impl<T: DeviceType> Slice<T> {
    /// Copies the elements into a new buffer on the device of `queue`. A copy from another device goes through
    /// the host, and is waited for.
    ///
    /// ```
    /// use clbind::{Device, Queue};
    ///
    /// let original = Queue::new()?.upload(&[1, 2, 3])?;
    /// for device in Device::all()? {
    ///     assert_eq!(original.to_buffer(&Queue::on(&device)?)?.to_vec()?, [1, 2, 3]);
    /// }
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device cannot hold the copy, or the driver or earlier work fails.
    pub fn to_buffer(&self, queue: &Queue) -> Result<Buffer<T>> {
        let mut copy = Buffer::allocate(queue, self.len())?;
        if queue.device() == self.region().device() {
            return copy.copy_from(self).map(|()| copy);
        }
        let step = (PART_BYTES / size_of::<T>()).max(1);
        for start in (0..self.len()).step_by(step) {
            let part = start..self.len().min(start + step);
            let mut to = copy.slice_mut(part.clone())?;
            self.slice(part)?
                .with_mapped(|elements| to.write(elements))??;
        }
        Ok(copy)
    }
}

impl<T: DeviceType> Buffer<T> {
    /// Copies the elements into a new buffer on the same device.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.upload(&[1, 2])?;
    /// let before = x.try_clone()?;
    /// x.fill(0)?;
    /// assert_eq!(before.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device cannot hold the copy, or the driver fails.
    pub fn try_clone(&self) -> Result<Self> {
        self.to_buffer(&self.region.order().default_queue())
    }
}
