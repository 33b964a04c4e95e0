//! Views of parts of device memory, and of its bytes as other types.

use super::slice::deref_to_slice;
use super::{Buffer, Region, Slice};
use crate::DeviceType;
use crate::error::{Result, counted, error};
use bytemuck::Pod;
use std::any::type_name;
use std::marker::PhantomData;
use std::ops::{Bound, RangeBounds};

/// A shared borrow of some device memory. It derefs to [`Slice`].
///
/// ```
/// let buffer = clbind::Queue::new()?.upload(&[1, 2, 3])?;
/// let tail: clbind::View<'_, i32> = buffer.slice(1..)?;
/// assert_eq!(tail.to_vec()?, [2, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct View<'a, T> {
    region: Region,
    borrow: PhantomData<&'a [T]>,
}

/// An exclusive borrow of some device memory. It derefs to [`Slice`].
///
/// ```
/// let mut buffer = clbind::Queue::new()?.upload(&[1, 2, 3])?;
/// let mut tail: clbind::ViewMut<'_, i32> = buffer.slice_mut(1..)?;
/// tail.fill(0)?;
/// assert_eq!(buffer.to_vec()?, [1, 0, 0]);
/// # Ok::<(), clbind::Error>(())
/// ```
pub struct ViewMut<'a, T> {
    region: Region,
    borrow: PhantomData<&'a mut [T]>,
}

impl<T> View<'_, T> {
    pub(crate) fn new(region: Region) -> Self {
        let borrow = PhantomData;
        Self { region, borrow }
    }
}

impl<T> ViewMut<'_, T> {
    pub(crate) fn new(region: Region) -> Self {
        let borrow = PhantomData;
        Self { region, borrow }
    }
}

deref_to_slice!(View<'_, T>);
deref_to_slice!(mut ViewMut<'_, T>);

impl<T: DeviceType> Slice<T> {
    /// Returns a view of some of the elements.
    ///
    /// Any range works in a launch, and a checked kernel nearly always works on it in place. An unchecked one gets a
    /// temporary copy if the range does not start at a multiple of the device's base address alignment (often 128 to 512
    /// bytes), or if it overlaps another view that has been passed to a launch and is still alive.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// assert_eq!(queue.upload(&[1, 2, 3])?.slice(1..=1)?.to_vec()?, [2]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the range does not lie inside the slice.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.part(range).map(View::new)
    }

    /// Returns a view of some of the elements, for writing. [`slice`](Self::slice) says which views a launch
    /// copies.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let mut x = queue.upload(&[1, 2, 3])?;
    /// x.slice_mut(..2)?.fill(0)?;
    /// assert_eq!(x.to_vec()?, [0, 0, 3]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the range does not lie inside the slice.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.part(range).map(ViewMut::new)
    }

    /// Returns views of the elements before `middle` and from `middle` on, both for writing.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let mut x = queue.zeros::<u8>(5)?;
    /// let (left, right) = x.split_at_mut(2)?;
    /// assert_eq!((left.len(), right.len()), (2, 3));
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if `middle` is past the end.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        let left = self.part(..middle)?.into_half();
        let right = self.part(middle..)?.into_half();
        Ok((ViewMut::new(left), ViewMut::new(right)))
    }

    /// Returns a view of the same bytes as elements of `U`.
    ///
    /// ```
    /// let floats = clbind::Queue::new()?.upload(&[1.0f32])?;
    /// assert_eq!(floats.cast::<u32>()?.to_vec()?, [0x3f80_0000]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the bytes are no whole number of `U`.
    pub fn cast<U: DeviceType + Pod>(&self) -> Result<View<'_, U>>
    where
        T: Pod,
    {
        self.recast::<U>().map(View::new)
    }

    /// Returns a view of the same bytes as elements of `U`, for writing. [`cast`](Self::cast) is for reading.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let mut words = queue.zeros::<u32>(1)?;
    /// words.cast_mut::<u8>()?.fill(0xab)?;
    /// assert_eq!(words.to_vec()?, [0xabab_abab]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the bytes are no whole number of `U`.
    pub fn cast_mut<U: DeviceType + Pod>(&mut self) -> Result<ViewMut<'_, U>>
    where
        T: Pod,
    {
        self.recast::<U>().map(ViewMut::new)
    }

    /// Returns a second owner of the same memory, to pass it as both input and output of one launch. The attribute `#[same_as]` does
    /// that with no `unsafe`.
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
    /// // SAFETY: each work-item reads and writes its own element, and only this thread uses `x`.
    /// unsafe {
    ///     let input = x.alias();
    ///     math::twice(&queue, 2, &mut x, &input)?;
    /// }
    /// assert_eq!(x.to_vec()?, [2, 4]);
    /// # Ok(()) }
    /// ```
    ///
    /// # Safety
    /// A kernel that gets both owners must be right for memory that overlaps: it has no `restrict`, and no work-item
    /// touches what another writes. Declaring the kernel as a `safe fn` does not promise this. No thread may write
    /// through one owner while another thread uses the other owner, or while the other owner is mapped.
    #[must_use]
    pub unsafe fn alias(&self) -> Buffer<T> {
        Buffer::new(self.region().part(0, self.region().bytes()))
    }

    /// Returns the region of the elements in `range`, or fails if they do not lie inside the slice.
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
        let count = (end - start) as usize;
        let start = start as usize;
        let size = T::SHAPE.size;
        Ok(self.region().part(start * size, count * size))
    }

    /// Returns the slice's whole region, or fails if that holds no whole number of `U`.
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
