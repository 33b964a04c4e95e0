//! Sorts that return the sorting permutation, or that compare only some bits of the keys.

use super::input::{length, typed};
use super::{Input, collect, indices};
use crate::fusion::Operand;
use crate::lengths::{check_count, check_lengths};
use crate::passes;
use crate::radix::{self, all_bits};
use clbind::{Buffer, DeviceType, Error, ErrorKind, Integer, Queue, Result, Scalar, Slice};
use std::ops::Range;

/// Returns the indices of the keys, in the order in which [`sort`](crate::sort()) would put the keys. Equal
/// keys keep their order. [`gather`](super::gather) applies that order to other memory.
///
/// ```
/// use clbind_kernels::algorithms::argsort;
///
/// let queue = clbind::Queue::new()?;
/// assert_eq!(argsort(&queue, &queue.upload(&[0.3f32, 0.1, 0.2])?)?.to_vec()?, [1, 2, 0]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if there are more than `u32::MAX` keys, and for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn argsort<K: Scalar>(queue: &Queue, mut keys: impl Input<Item = K>) -> Result<Buffer<u32>> {
    let keys = typed(&mut keys)?;
    let len = length("argsort", &[&keys])?;
    check_count("a sort", "keys", len)?;
    let mut copy = queue.scratch::<K>(len)?;
    let mut order = collect(queue, indices(len))?;
    // SAFETY: `copy` has as many elements as `keys` has items.
    unsafe { passes::assign(queue, Operand::exclusive(&mut copy), &keys) }?;
    radix::sort_by_bits(queue, &mut copy, &mut order, all_bits::<K>())?;
    Ok(order)
}

/// Sorts `keys` by only the bits in the range `bits`, where bit 0 is the lowest. Keys that are equal in those bits
/// keep their order. The sort makes one pass over the keys for each 8 bits, so a shorter range is faster.
///
/// If the range has the sign bit of a signed key, negative keys come first.
///
/// ```
/// use clbind_kernels::algorithms::sort_by_bits;
///
/// let queue = clbind::Queue::new()?;
/// let mut keys = queue.upload(&[0x21u32, 0x12, 0x20])?;
/// sort_by_bits(&queue, &mut keys, 4..8)?;
/// assert_eq!(keys.to_vec()?, [0x12, 0x21, 0x20]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the keys do not have those bits, and for the same reasons as [`sort`](crate::sort()).
pub fn sort_by_bits<K: Integer>(
    queue: &Queue,
    keys: &mut Slice<K>,
    bits: Range<u32>,
) -> Result<()> {
    check_bits::<K>("sort_by_bits", &bits)?;
    radix::sort_by_bits::<K, u8>(queue, keys, &mut *queue.zeros(0)?, bits)
}

/// Sorts `keys` as [`sort_by_bits`] does, and moves each of `values` with its key.
///
/// ```
/// use clbind_kernels::algorithms::sort_pairs_by_bits;
///
/// let queue = clbind::Queue::new()?;
/// let mut keys = queue.upload(&[3u32, 2, 1])?;
/// let mut values = queue.upload(b"abc")?;
/// sort_pairs_by_bits(&queue, &mut keys, &mut values, 0..1)?;
/// assert_eq!(values.to_vec()?, b"bac");
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the keys do not have those bits, and for the same reasons as [`sort_pairs`](crate::sort_pairs).
pub fn sort_pairs_by_bits<K: Integer, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
    bits: Range<u32>,
) -> Result<()> {
    check_bits::<K>("sort_pairs_by_bits", &bits)?;
    check_lengths(
        "sort_pairs_by_bits",
        "keys",
        keys.len(),
        "values",
        values.len(),
    )?;
    radix::sort_by_bits(queue, keys, values, bits)
}

/// Fails unless `bits` is a range within a key of type `K`.
fn check_bits<K>(function: &str, bits: &Range<u32>) -> Result<()> {
    let all = all_bits::<K>();
    if bits.start <= bits.end && bits.end <= all.end {
        return Ok(());
    }
    let text = format!(
        "`{function}` was given the bits {bits:?}, but `{}` has {all:?}. Keep the range within that, with \
         its start first.",
        std::any::type_name::<K>()
    );
    Err(Error::new(ErrorKind::InvalidArgument, text))
}
