//! Sorting by whole keys.

use crate::lengths::check_lengths;
use crate::radix::{all_bits, sort_by_bits};
use clbind::{DeviceType, Queue, Result, Scalar, Slice};

/// Sorts `keys` in ascending order. It takes temporary memory of their size.
///
/// Floats are in the order of [`f32::total_cmp`]: `-0.0` comes before `0.0`, and a NaN first or
/// last, by its sign.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut keys = queue.upload(&[3, -1, 2])?;
/// clbind_kernels::sort(&queue, &mut keys)?;
/// assert_eq!(keys.to_vec()?, [-1, 2, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if there are more than `u32::MAX` keys, they are of another device, or the driver fails.
pub fn sort<T: Scalar>(queue: &Queue, keys: &mut Slice<T>) -> Result<()> {
    sort_by_bits::<T, u8>(queue, keys, &mut *queue.zeros(0)?, all_bits::<T>())
}

/// Sorts `keys` as [`sort`] does, and moves each of `values` with its key. Equal keys keep their
/// order. It takes temporary memory of the size of both.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut keys = queue.upload(&[2u32, 1, 2])?;
/// let mut values = queue.upload(b"abc")?;
/// clbind_kernels::sort_pairs(&queue, &mut keys, &mut values)?;
/// assert_eq!(values.to_vec()?, b"bac");
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the lengths differ or the device lacks `V`, and for the same reasons as [`sort`].
pub fn sort_pairs<K: Scalar, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    check_lengths("sort_pairs", "keys", keys.len(), "values", values.len())?;
    sort_by_bits(queue, keys, values, all_bits::<K>())
}
