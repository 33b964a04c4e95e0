//! Single elements of device memory.

use super::Slice;
use crate::DeviceType;
use crate::error::{Result, counted, error};

impl<T: DeviceType> Slice<T> {
    /// Reads one element, after all earlier work on the memory. Each call waits for the device, so read
    /// many at once.
    ///
    /// ```
    /// assert_eq!(clbind::Queue::new()?.upload(&[4, 5, 6])?.get(1)?, 5);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if `index` is out of range, or the driver or earlier work fails.
    pub fn get(&self, index: usize) -> Result<T> {
        self.check_index(index)?;
        // SAFETY: every bit pattern, including all zeros, is a valid `T`.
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
    /// Returns an error if `index` is out of range, or the driver fails.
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
