//! Changes of a buffer's length.

use super::{Buffer, Region};
use crate::{DeviceType, Result};

impl<T: DeviceType> Buffer<T> {
    /// Keeps the first `len` elements, or all if the buffer has fewer. They move to a smaller allocation if more
    /// than three quarters of the buffer's memory would be unused, or if they fit the device's limit for `constant`
    /// memory and the present allocation does not.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.upload(&[1, 2, 3])?;
    /// x.truncate(2)?;
    /// assert_eq!(x.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails. The buffer is then as it was.
    pub fn truncate(&mut self, len: usize) -> Result<()> {
        let bytes = len.min(self.len()) * size_of::<T>();
        self.region.resize(bytes, |_| Ok(()))
    }

    /// Truncates the buffer to `len` elements, or appends copies of `value` until it has that many. When it
    /// must move to grow, it takes at least a quarter more memory, so that many small steps cost little.
    ///
    /// ```
    /// let mut x = clbind::Queue::new()?.upload(&[1, 2])?;
    /// x.resize(4, 9)?;
    /// assert_eq!(x.to_vec()?, [1, 2, 9, 9]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device cannot hold `len` elements, or the driver fails. The buffer is then as it
    /// was.
    pub fn resize(&mut self, len: usize, mut value: T) -> Result<()> {
        let bytes = super::allocation_size(self.region.device(), len as u128, size_of::<T>())?;
        // SAFETY: `T` is a `DeviceType`, and `T::SHAPE` is its shape.
        let pattern = unsafe { crate::types::bytes_without_padding(T::SHAPE, &mut value) };
        let fill = |added: Region| added.fill(pattern);
        self.region.resize(bytes, fill)
    }
}
