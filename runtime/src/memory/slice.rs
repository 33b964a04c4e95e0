//! Typed device memory that is borrowed.

use super::{Buffer, Region, View, ViewMut, host_vec};
use crate::DeviceType;
use crate::error::{Result, counted, error};
use bytemuck::Pod;
use std::any::type_name;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// Elements of `T` on a device. What [`Buffer`] derefs to, as `Vec<T>` does to `[T]`.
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
// Unsized, so that `mem::swap` cannot move a view's region into an owner.
#[repr(transparent)]
pub struct Slice<T> {
    element: PhantomData<T>,
    /// Always exactly one.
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
    /// The number of elements.
    #[must_use]
    #[inline]
    pub fn len(&self) -> usize {
        self.region().bytes() / T::SHAPE.size
    }

    /// Whether it has no elements.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Copies it to a new vector on the host.
    ///
    /// # Errors
    /// If the host is out of memory, or the driver or earlier work fails.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let mut values = host_vec::<T>(self.len())?;
        // SAFETY: the vector has room for the region, the read fills that room, and every bit
        // pattern is a `T`.
        unsafe {
            self.region().read(values.as_mut_ptr().cast())?;
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// Copies it to `host`.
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
    /// If the lengths differ, or the driver or earlier work fails.
    pub fn read(&self, host: &mut [T]) -> Result<()> {
        self.check_len("read", "the host's slice", host.len())?;
        // SAFETY: the lengths are equal, and every bit pattern is a `T`.
        unsafe { self.region().read(host.as_mut_ptr().cast()) }
    }

    /// Overwrites it with `host`.
    ///
    /// ```
    /// let mut buffer = clbind::Queue::new()?.zeros::<u8>(3)?;
    /// buffer.slice_mut(..2)?.write(&[8, 9])?;
    /// assert_eq!(buffer.to_vec()?, [8, 9, 0]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the lengths differ, or the driver or earlier work fails.
    pub fn write(&mut self, host: &[T]) -> Result<()> {
        self.check_len("write", "the host's slice", host.len())?;
        // SAFETY: the lengths are equal.
        unsafe { self.region().write(T::SHAPE, host.as_ptr().cast()) }
    }

    /// Sets every element to `value`.
    ///
    /// # Errors
    /// If the driver fails.
    pub fn fill(&mut self, mut value: T) -> Result<()> {
        // SAFETY: the shape is that of `T`.
        self.region()
            .fill(unsafe { T::SHAPE.bytes_without_padding(&mut value) })
    }

    /// Overwrites it with other memory of the same device.
    ///
    /// # Errors
    /// If the lengths or the devices differ, or the driver fails.
    pub fn copy_from(&mut self, source: &Self) -> Result<()> {
        self.check_len("copy_from", "the source", source.len())?;
        let (to, from) = (self.region(), source.region());
        let owned = to.device().check_owns(from.device());
        owned.map_err(|error| error.in_parameter("source"))?;
        to.copy_from(&to.order().home(), from)
    }

    /// A view of some of its elements.
    ///
    /// Any range works in a launch. One that starts where the device cannot point (see the
    /// device's base address alignment, often 128 to 512 bytes) goes through a copy. So does one
    /// that overlaps another view which has been launched on and is still alive.
    ///
    /// # Errors
    /// If the range does not lie inside.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.part(range).map(View::new)
    }

    /// As [`slice`](Self::slice), for writing.
    ///
    /// # Errors
    /// If the range does not lie inside.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.part(range).map(ViewMut::new)
    }

    /// Views of the elements before `middle` and from `middle` on, both for writing.
    ///
    /// # Errors
    /// If `middle` is past the end.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        let (left, right) = (self.part(..middle)?, self.part(middle..)?);
        Ok((ViewMut::new(left), ViewMut::new(right)))
    }

    /// A view of the same bytes as elements of `U`.
    ///
    /// ```
    /// let floats = clbind::Queue::new()?.upload(&[1.0f32])?;
    /// assert_eq!(floats.cast::<u32>()?.to_vec()?, [0x3f80_0000]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the bytes are no whole number of `U`.
    pub fn cast<U: DeviceType + Pod>(&self) -> Result<View<'_, U>>
    where
        T: Pod,
    {
        self.recast::<U>().map(View::new)
    }

    /// As [`cast`](Self::cast), for writing.
    ///
    /// # Errors
    /// If the bytes are no whole number of `U`.
    pub fn cast_mut<U: DeviceType + Pod>(&mut self) -> Result<ViewMut<'_, U>>
    where
        T: Pod,
    {
        self.recast::<U>().map(ViewMut::new)
    }

    /// A second owner of the same memory, to pass it as both input and output of one launch.
    ///
    /// ```
    /// #[clbind::kernel(src = "kernel void twice(global int *to, global const int *from) {
    ///     to[get_global_id(0)] = 2 * from[get_global_id(0)];
    /// }")]
    /// mod math {}
    ///
    /// # fn main() -> clbind::Result<()> {
    /// let queue = clbind::Queue::new()?;
    /// let mut x = queue.upload(&[1, 2])?;
    /// // SAFETY: each item reads and writes its own element, and only this thread uses `x`.
    /// unsafe {
    ///     let input = x.alias();
    ///     math::twice(&queue, 2, &mut x, &input)?;
    /// }
    /// assert_eq!(x.to_vec()?, [2, 4]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Safety
    /// A kernel that gets both must be right for memory that overlaps: no `restrict`, and no item
    /// touching what another writes. The promise of a `safe fn` does not cover this. No thread may
    /// write through one owner while another thread uses the other.
    #[must_use]
    pub unsafe fn alias(&self) -> Buffer<T> {
        Buffer::new(self.region().part(0, self.region().bytes()))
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

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Region> {
        let len = self.len() as u128;
        let start = match range.start_bound() {
            Bound::Included(&start) => start as u128,
            Bound::Excluded(&before) => before as u128 + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => last as u128 + 1,
            Bound::Excluded(&end) => end as u128,
            Bound::Unbounded => len,
        };
        if start > end || end > len {
            return Err(error!(
                InvalidArgument,
                "the range {start}..{end} does not lie in device memory of {}. Keep it within \
                 0..{len}, with its start first.",
                counted(len, "element")
            ));
        }
        let (start, count, size) = (start as usize, (end - start) as usize, T::SHAPE.size);
        Ok(self.region().part(start * size, count * size))
    }

    fn recast<U: DeviceType>(&self) -> Result<Region> {
        let bytes = self.region().bytes();
        check_whole_elements::<U>(bytes)?;
        Ok(self.region().part(0, bytes))
    }
}

pub(super) fn check_whole_elements<T: DeviceType>(bytes: usize) -> Result<()> {
    if bytes.is_multiple_of(T::SHAPE.size) {
        return Ok(());
    }
    Err(error!(
        InvalidArgument,
        "memory of {} is no whole number of `{}`, which has {}. Take a part that is.",
        counted(bytes, "byte"),
        type_name::<T>(),
        T::SHAPE.size
    ))
}

impl<T: DeviceType> fmt::Debug for Slice<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (type_name::<T>(), self.region().device());
        write!(f, "[{element}; {}] on {device}", self.len())
    }
}

/// Makes a type with a `region` field stand for its [`Slice`].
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
