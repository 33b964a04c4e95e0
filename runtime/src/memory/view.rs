//! Parts of device memory, and other types for it.

use super::Region;
use super::slice::deref_to_slice;
use std::marker::PhantomData;

/// A shared borrow of some device memory. It derefs to [`Slice`](crate::Slice).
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

/// An exclusive borrow of some device memory. It derefs to [`Slice`](crate::Slice).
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
    pub(super) fn new(region: Region) -> Self {
        let borrow = PhantomData;
        Self { region, borrow }
    }
}

impl<T> ViewMut<'_, T> {
    pub(super) fn new(region: Region) -> Self {
        let borrow = PhantomData;
        Self { region, borrow }
    }
}

deref_to_slice!(View<'_, T>);
deref_to_slice!(mut ViewMut<'_, T>);
