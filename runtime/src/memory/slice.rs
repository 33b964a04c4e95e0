//! Typed device memory that is borrowed.

use super::{Region, host_vec};
use crate::DeviceType;
use crate::error::{Result, counted, error};
use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;

/// Elements of `T` on a device. A [`Buffer`](crate::Buffer) derefs to it, as `Vec<T>` does to `[T]`.
///
/// Lengths and ranges count elements. Reads and writes come after all earlier work on the memory,
/// on whichever queue, and are complete for the host when they return.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut buffer = queue.upload(&[1u32, 2, 3, 4])?;
/// let (left, mut right) = buffer.split_at_mut(2)?;
/// right.copy_from(&left)?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 1, 2]);
/// # Ok::<(), clbind::Error>(())
/// ```
// The type is unsized so that `mem::swap` cannot move a view's region into an owner.
#[repr(transparent)]
pub struct Slice<T> {
    element: PhantomData<T>,
    /// The slice's region. There is always exactly one, and it is a slice only to make the type unsized.
    region: [Region],
}

impl<T> Slice<T> {
    #[inline]
    pub(super) fn of(region: &Region) -> &Self {
        let regions: *const [Region] = std::slice::from_ref(region);
        // SAFETY: `Slice` is a transparent wrapper of `[Region]`.
        unsafe { &*(regions as *const Self) }
    }

    #[inline]
    pub(super) fn of_mut(region: &mut Region) -> &mut Self {
        let regions: *mut [Region] = std::slice::from_mut(region);
        // SAFETY: `Slice` is a transparent wrapper of `[Region]`.
        unsafe { &mut *(regions as *mut Self) }
    }

    #[inline]
    pub(crate) fn region(&self) -> &Region {
        &self.region[0]
    }
}

impl<T: DeviceType> Slice<T> {
    /// Returns the number of elements.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(queue.zeros::<f64>(3)?.len(), 3);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn len(&self) -> usize {
        self.region().bytes() / T::SHAPE.size
    }

    /// Returns whether the slice has no elements.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert!(queue.zeros::<f64>(0)?.is_empty());
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies the elements to a new vector on the host.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(queue.upload(&[1, 2])?.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the host is out of memory, or the driver or earlier work fails.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = host_vec::<T>(self.len())?;
        // SAFETY: the vector has room for the region, the read fills that room, and every bit
        // pattern is a `T`.
        unsafe {
            self.region_to_read()?.read(values.as_mut_ptr().cast())?;
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// Copies the elements to `host`.
    ///
    /// ```
    /// let buffer = clbind::Queue::new()?.upload(&[1u8, 2, 3])?;
    /// let mut last = [0; 2];
    /// buffer.slice(1..)?.read(&mut last)?;
    /// assert_eq!(last, [2, 3]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the lengths differ, or the driver or earlier work fails.
    pub fn read(&self, host: &mut [T]) -> Result<()> {
        self.check_len("read", "the host's slice", host.len())?;
        // SAFETY: `host` has as many elements as the region, and every bit pattern is a `T`.
        unsafe { self.region_to_read()?.read(host.as_mut_ptr().cast()) }
    }

    /// Overwrites the elements with those of `host`.
    ///
    /// ```
    /// let mut buffer = clbind::Queue::new()?.zeros::<u8>(3)?;
    /// buffer.slice_mut(..2)?.write(&[8, 9])?;
    /// assert_eq!(buffer.to_vec()?, [8, 9, 0]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the lengths differ, or the driver or earlier work fails.
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        self.check_len("write", "the host's slice", host.len())?;
        // SAFETY: `host` has as many elements as the region, so it is valid for reading all of them.
        unsafe {
            self.region_to_write()?
                .write(T::SHAPE, host.as_ptr().cast())
        }
    }

    /// Sets every element to `value`.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let mut x = queue.zeros(2)?;
    /// x.fill(0.5f32)?;
    /// assert_eq!(x.to_vec()?, [0.5; 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails.
    pub fn fill(&mut self, mut value: T) -> Result<()> {
        // SAFETY: `T` is a `DeviceType`, and `T::SHAPE` is its shape.
        self.region_to_write()?
            .fill(unsafe { crate::types::bytes_without_padding(T::SHAPE, &mut value) })
    }

    /// Overwrites the elements with those of other memory of the same device.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let original = queue.upload(&[1, 2])?;
    /// let mut copy = queue.zeros(2)?;
    /// copy.copy_from(&original)?;
    /// assert_eq!(copy.to_vec()?, [1, 2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the lengths or the devices differ, or the driver fails.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.check_len("copy_from", "the source", source.len())?;
        let to = self.region_to_write()?;
        let from = source.region();
        to.check_source(from.device())?;
        to.copy_from(&to.order().default_queue(), from)
    }

    fn check_len(&self, method: &str, other: &str, other_len: usize) -> Result<()> {
        if self.len() == other_len {
            return Ok(());
        }
        Err(error!(
            InvalidArgument,
            "`{method}` needs equal lengths, but the device memory has {} and {other} has \
             {other_len}. Take a part of the longer one, with `slice` or `slice_mut` on the device.",
            counted(self.len(), "element")
        ))
    }
}

/// Runs `work`, whose launches must write all of `out` and use none of its old values. Faults of checked kernels
/// that affected the old values are then not returned by reads of the new values.
///
/// # Errors
/// Returns the error of `work`, in which case `out` keeps its faults.
pub fn overwrite<T>(
    out: &mut Slice<T>,
    work: impl FnOnce(&mut Slice<T>) -> Result<()>,
) -> Result<()> {
    let region = out.region().part(0, out.region().bytes());
    let marks = &region.order().marks;
    marks.overwrite_with(region.range(), || work(out))
}

impl<T: DeviceType> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = type_name::<T>();
        let device = self.region().device();
        write!(f, "[{element}; {}] on {device}", self.len())
    }
}

/// Implements `Deref` to [`Slice`], and `Debug`, for a type with a `region` field. With `mut`, it implements
/// `DerefMut` too.
macro_rules! deref_to_slice {
    (mut $owner:ty) => {
        deref_to_slice!($owner);

        impl<T> std::ops::DerefMut for $owner {
            #[inline]
            fn deref_mut(&mut self) -> &mut Self::Target {
                $crate::Slice::of_mut(&mut self.region)
            }
        }
    };
    ($owner:ty) => {
        impl<T> std::ops::Deref for $owner {
            type Target = $crate::Slice<T>;

            #[inline]
            fn deref(&self) -> &Self::Target {
                $crate::Slice::of(&self.region)
            }
        }

        impl<T: $crate::DeviceType> std::fmt::Debug for $owner {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Debug::fmt(&**self, f)
            }
        }
    };
}
pub(super) use deref_to_slice;
