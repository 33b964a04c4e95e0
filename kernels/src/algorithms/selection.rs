//! Algorithms whose number of results depends on the data.

use super::Input;
use super::input::{length, typed};
use crate::fusion::Operator;
use crate::lengths::check_count;
use crate::passes;
use clbind::{Buffer, DeviceType, Function, Queue, Result};

/// Returns the items of `input` for which `keep` is true, in their order. The call waits until the device has
/// counted the kept items.
///
/// Each item of `keep` and of `input` is computed once, whether the item is kept or not. The returned buffer is
/// [scratch memory](Queue::scratch), so a later call can reuse its memory after it is dropped.
///
/// ```
/// use clbind_kernels::algorithms::{filter, indices, map};
///
/// #[clbind::function(expr = "x < 0")]
/// fn is_negative(x: i32) -> bool;
///
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[4, -1, 7, -2])?;
/// assert_eq!(filter(&queue, &x, map(&x, is_negative))?.to_vec()?, [-1, -2]);
/// assert_eq!(filter(&queue, indices(4), map(&x, is_negative))?.to_vec()?, [1, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if there are more than `u32::MAX` items, and for the reasons that [the module](super#errors)
/// lists.
#[track_caller]
pub fn filter<T: DeviceType>(
    queue: &Queue,
    mut input: impl Input<Item = T>,
    mut keep: impl Input<Item = bool>,
) -> Result<Buffer<T>> {
    let input = typed(&mut input)?;
    let keep = keep.term()?.typed::<u8>();
    let len = length("filter", &[&input, &keep])?;
    match check_count("`filter`", "items", len)? {
        0 => queue.zeros(0),
        // SAFETY: `input` and `keep` both have `len` items, which is from 1 to `u32::MAX`, and a `bool` converts to
        // 0 or 1.
        _ => unsafe { passes::filter(queue, &input, &keep, len) },
    }
}

/// Returns, for each run of equal neighbouring keys, the key and its values combined in their order. It
/// waits for the number of runs.
///
/// Keys are compared by `==`, in each field of a struct or union, so each NaN is a run of its own. To combine all values of
/// one key, [sort](crate::sort_pairs) first. The buffers are scratch memory, as that of [`filter`] is.
///
/// ```
/// use clbind_kernels::algorithms::{Add, reduce_by_key, repeat};
///
/// let queue = clbind::Queue::new()?;
/// let letters = queue.upload(b"aaabcc")?;
/// let (keys, counts) = reduce_by_key(&queue, &letters, repeat(1u32), 0, Add)?;
/// assert_eq!((keys.to_vec()?, counts.to_vec()?), (b"abc".to_vec(), vec![3, 1, 2]));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the same reasons as [`filter`].
#[track_caller]
pub fn reduce_by_key<K: DeviceType, V: DeviceType, F: Function<(V, V), Output = V>>(
    queue: &Queue,
    mut keys: impl Input<Item = K>,
    mut values: impl Input<Item = V>,
    identity: V,
    operator: F,
) -> Result<(Buffer<K>, Buffer<V>)> {
    let keys = typed(&mut keys)?;
    let values = typed(&mut values)?;
    let len = length("reduce_by_key", &[&keys, &values])?;
    match check_count("`reduce_by_key`", "items", len)? {
        0 => Ok((queue.zeros(0)?, queue.zeros(0)?)),
        // SAFETY: `keys` and `values` both have `len` items, which is from 1 to `u32::MAX`.
        _ => unsafe {
            passes::reduce_by_key(
                queue,
                &keys,
                &values,
                len,
                identity,
                Operator::function(operator),
            )
        },
    }
}
