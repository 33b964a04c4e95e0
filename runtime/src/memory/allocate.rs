//! The ways in which a queue makes buffers.

use super::{Buffer, Var};
use crate::{DeviceType, Queue, Result};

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
    /// If the device cannot hold it, or the driver fails.
    pub fn upload<T: DeviceType>(&self, values: &[T]) -> Result<Buffer<T>> {
        // Where the host's memory is the device's, the driver copies it at once, on this thread.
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

    /// A new buffer of `len` elements whose bytes are zero.
    ///
    /// ```
    /// let sums = clbind::Queue::new()?.zeros::<f32>(2)?;
    /// assert_eq!(sums.to_vec()?, [0.0, 0.0]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the device cannot hold it, or the driver fails.
    pub fn zeros<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        // SAFETY: every byte is written before the buffer is given out.
        let buffer = unsafe { self.uninit(len) }?;
        buffer.region().clear()?;
        Ok(buffer)
    }

    /// A new buffer of `len` elements that is not zeroed, for a kernel that writes all of it.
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
    /// If the device cannot hold it, or the driver fails.
    pub unsafe fn uninit<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        Buffer::allocate(self, len)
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
    /// If the driver fails.
    pub fn var<T: DeviceType>(&self, value: T) -> Result<Var<T>> {
        self.upload(&[value]).map(Var::new)
    }
}
