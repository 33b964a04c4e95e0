//! One value on the device.

use super::slice::deref_to_slice;
use super::{Buffer, Region};
use crate::{DeviceType, Result};
use std::marker::PhantomData;

/// One value that stays on the device between launches, made by [`Queue::var`](crate::Queue::var).
///
/// It derefs to a [`Slice`](crate::Slice) of one element, so a kernel takes it as a pointer.
///
/// ```
/// let mut flag = clbind::Queue::new()?.var(0)?;
/// flag.set(1)?;
/// assert_eq!(flag.get()?, 1);
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct Var<T> {
    region: Region,
    element: PhantomData<T>,
}

impl<T: DeviceType> Var<T> {
    pub(crate) fn new(single: Buffer<T>) -> Self {
        let region = single.region;
        let element = PhantomData;
        Self { region, element }
    }

    /// Reads the value, after all earlier work on it.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(queue.var(1.5f32)?.get()?, 1.5);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver or earlier work fails.
    pub fn get(&self) -> Result<T> {
        (**self).get(0)
    }

    /// Sets the value, after all earlier work on it.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let mut count = queue.var(9)?;
    /// count.set(0)?;
    /// assert_eq!(count.get()?, 0);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails.
    pub fn set(&mut self, value: T) -> Result<()> {
        self.fill(value)
    }
}

deref_to_slice!(mut Var<T>);
