//! Copies of a buffer, single elements, and changes of length.

use super::{Buffer, Region, Slice};
use crate::error::{Result, counted, error};
use crate::{DeviceType, Queue};

/// What goes through the host at a time, from one device to another.
const PART_BYTES: usize = 64 << 20;

impl<T: DeviceType> Slice<T> {
    /// A copy in a new buffer, on the device of `queue`. From another device it goes through the host, and
    /// is waited for.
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
    /// If the device cannot hold it, or the driver or earlier work fails.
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

    /// Reads one element, after all earlier work on the memory. Each call waits for the device, so read
    /// many at once.
    ///
    /// ```
    /// assert_eq!(clbind::Queue::new()?.upload(&[4, 5, 6])?.get(1)?, 5);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `index` is out of range, or the driver or earlier work fails.
    pub fn get(&self, index: usize) -> Result<T> {
        self.check_index(index)?;
        // SAFETY: every bit pattern is a `T`.
        let mut value = [unsafe { std::mem::zeroed() }];
        self.slice(index..=index)?.read(&mut value)?;
        Ok(value[0])
    }

    /// Sets one element, after all earlier work on the memory.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.zeros(3)?;
    /// x.set(2, 9)?;
    /// assert_eq!(x.to_vec()?, [0, 0, 9]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `index` is out of range, or the driver fails.
    pub fn set(&mut self, index: usize, value: T) -> Result<()> {
        self.check_index(index)?;
        self.slice_mut(index..=index)?.fill(value)
    }

    fn check_index(&self, index: usize) -> Result<()> {
        let len = self.len();
        if index < len {
            return Ok(());
        }
        Err(error!(
            InvalidArgument,
            "the index {index} does not lie in device memory of {}. Keep it within 0..{len}.",
            counted(len, "element")
        ))
    }
}

impl<T: DeviceType> Buffer<T> {
    /// A copy in a new buffer, on the same device.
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
    /// If the device cannot hold it, or the driver fails.
    pub fn try_clone(&self) -> Result<Self> {
        self.to_buffer(&self.region.order().home())
    }

    /// Keeps the first `len` elements, or all if it has fewer. They move to a smaller allocation if more than
    /// three quarters of its memory would be unused, or if only then they can be `constant` memory.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.upload(&[1, 2, 3])?;
    /// x.truncate(2)?;
    /// assert_eq!(x.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the driver fails. The buffer is then as it was.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        let bytes = len.min(self.len()) * size_of::<T>();
        self.region.resize(bytes, |_| Ok(()))
    }

    /// Truncates it to `len` elements, or appends copies of `value` until it has that many. When it must
    /// move to grow, it takes at least a quarter more memory, so that many small steps cost little.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.upload(&[1, 2])?;
    /// x.resize(4, 9)?;
    /// assert_eq!(x.to_vec()?, [1, 2, 9, 9]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the device cannot hold it, or the driver fails. The buffer is then as it was.
    pub fn resize(&mut self, len: usize, value: T) -> Result<()> {
        let bytes = super::allocation_size(self.region.device(), len as u128, size_of::<T>())?;
        let fill = |mut added: Region| Slice::<T>::of_mut(&mut added).fill(value);
        self.region.resize(bytes, fill)
    }
}
