//! Scratch memory that a work-group shares.

use std::fmt;
use std::marker::PhantomData;

/// The size of a `local T *` argument: memory that each work-group gets for the length of a launch.
///
/// It is checked, with the kernel's own local memory, against the device's limit.
///
/// ```
/// use clbind::{Grid, Local, Queue};
///
/// #[clbind::kernel(checked, src = "kernel void reverse(global int *x, local int *tile) {
///     size_t i = get_local_id(0);
///     tile[i] = x[get_global_id(0)];
///     barrier(CLK_LOCAL_MEM_FENCE);
///     x[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
/// }")]
/// mod tiles {}
///
/// # fn main() -> clbind::Result<()> {
/// let queue = Queue::new()?;
/// let mut x = queue.upload(&[1, 2, 3, 4])?;
/// tiles::reverse(&queue, Grid::new(4).local(2), &mut x, Local::per_item(1))?;
/// assert_eq!(x.to_vec()?, [2, 1, 4, 3]);
/// # Ok(()) }
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Local<T> {
    pub(super) count: Count,
    element: PhantomData<T>,
}

/// The number of elements of local memory, for each work-group or for each work-item.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Count {
    PerGroup(usize),
    PerItem(usize),
}

impl<T> Local<T> {
    /// Asks for `len` elements for each work-group.
    ///
    /// ```
    /// let bins = clbind::Local::<u32>::len(256);
    /// ```
    #[must_use]
    pub const fn len(len: usize) -> Self {
        Self {
            count: Count::PerGroup(len),
            element: PhantomData,
        }
    }

    /// Asks for `len` elements for each work-item of a work-group, whatever the work-group's size turns out to
    /// be.
    ///
    /// ```
    /// let partial_sums = clbind::Local::<f32>::per_item(1);
    /// ```
    #[must_use]
    pub const fn per_item(len: usize) -> Self {
        Self {
            count: Count::PerItem(len),
            element: PhantomData,
        }
    }
}

impl Count {
    /// Returns the number of elements for a work-group of size `local`. If that is `None`, it counts one
    /// work-item.
    #[inline]
    pub(super) fn len(self, local: Option<[usize; 3]>) -> u128 {
        match (self, local) {
            (Self::PerItem(len), Some([x, y, z])) => len as u128 * (x * y * z) as u128,
            (Self::PerGroup(len) | Self::PerItem(len), _) => len as u128,
        }
    }
}

impl<T> fmt::Debug for Local<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            Count::PerGroup(len) => write!(f, "Local::len({len})"),
            Count::PerItem(len) => write!(f, "Local::per_item({len})"),
        }
    }
}
