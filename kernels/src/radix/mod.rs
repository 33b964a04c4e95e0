//! A radix sort, a byte at a time from the lowest.

mod one_sweep;
mod portable;

use crate::layout::{Layout, has_warps};
use crate::lengths::check_count;
use crate::number::{Bits, Kind, with_bits};
use clbind::{DeviceType, Queue, Result, Scalar, Slice};
use std::ops::Range;

/// The number of values that a digit can have.
const DIGITS: usize = 256;

/// The size in bytes of the largest value that the sort moves through local memory along with its key.
const MAX_SMALL_VALUE: usize = 8;

/// How one pass takes its digit from a key. It matches `Pass` in `cl/sort/order.h`.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pass<T> {
    /// The bits to flip in every key, so that it sorts as an unsigned integer.
    flip: T,
    /// The bits to flip as well in a negative key.
    flip_if_negative: T,
    /// The position of the digit's lowest bit.
    shift: u32,
    /// The mask of the digit after the shift, which has up to 8 bits.
    mask: u32,
}

/// The memory that a pass reads, and the memory that it writes. The two are swapped after each pass.
struct DoubleBuffer<'a, U, V> {
    from: KeysAndValues<'a, U, V>,
    to: KeysAndValues<'a, U, V>,
}

/// The keys of a sort, and the values that move with them. `values` is empty if there are none.
struct KeysAndValues<'a, U, V> {
    keys: &'a mut Slice<U>,
    values: &'a mut Slice<V>,
}

/// Returns the range of all bits of a key of type `K`.
pub fn all_bits<K>() -> Range<u32> {
    0..8 * size_of::<K>() as u32
}

/// Sorts `keys` by the bits in the range `bits`, and moves `values` with their keys. `values` must be empty or as
/// long as `keys`, and the range must lie within a key.
pub fn sort_by_bits<K: Scalar, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
    bits: Range<u32>,
) -> Result<()> {
    check_count("a sort", "keys", keys.len())?;
    if keys.is_empty() || bits.is_empty() {
        return Ok(());
    }
    with_bits!(U for K => sort::<U, V>(queue, &mut *keys.cast_mut()?, values, &passes(Kind::of::<K>(), bits)))
}

/// Returns one pass of the radix sort for each 8 bits of the range `bits`, from the lowest.
fn passes<U: Bits>(kind: Kind, bits: Range<u32>) -> Vec<Pass<U>> {
    let (flip, flip_if_negative) = kind.flips();
    let pass = |shift| Pass {
        flip,
        flip_if_negative,
        shift,
        mask: (1 << 8.min(bits.end - shift)) - 1,
    };
    bits.clone().step_by(8).map(pass).collect()
}

/// Runs `passes` on keys that are given as unsigned bits, and leaves the result in `keys` and `values`.
fn sort<U: Bits, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<U>,
    values: &mut Slice<V>,
    passes: &[Pass<U>],
) -> Result<()> {
    let len = keys.len();
    let mut other_values = queue.scratch(values.len())?;
    let mut other_keys = queue.scratch(len)?;
    let mut buffers = DoubleBuffer {
        from: KeysAndValues { keys, values },
        to: KeysAndValues {
            keys: &mut other_keys,
            values: &mut other_values,
        },
    };
    Layout::with_best(queue, |layout| match layout {
        Layout::Groups if len < one_sweep::MAX_KEYS && has_warps(queue) => {
            one_sweep::sort(queue, passes, &mut buffers)
        }
        _ => portable::sort(queue, layout, passes, &mut buffers),
    })?;
    // An odd number of passes leaves the result in the temporary memory.
    if passes.len() % 2 == 1 {
        buffers.to.keys.copy_from(buffers.from.keys)?;
        buffers.to.values.copy_from(buffers.from.values)?;
    }
    Ok(())
}
