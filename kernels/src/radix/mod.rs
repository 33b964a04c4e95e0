//! A radix sort, a byte at a time from the lowest.

mod one_sweep;
mod portable;

use crate::layout::{Layout, has_warps};
use crate::lengths::check_count;
use crate::number::{Bits, Kind, with_bits};
use clbind::{DeviceType, Queue, Result, Scalar, Slice};
use std::ops::Range;

const DIGITS: usize = 256;

/// The bytes of the largest value that moves through local memory.
const MAX_SMALL_VALUE: usize = 8;

/// As in `cl/sort/order.h`.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pass<T> {
    flip: T,
    flip_if_negative: T,
    shift: u32,
    mask: u32,
}

/// The keys and values that a pass reads, and those that it writes. Then they change places.
struct Sides<'a, U, V> {
    from: (&'a mut Slice<U>, &'a mut Slice<V>),
    to: (&'a mut Slice<U>, &'a mut Slice<V>),
}

pub fn all_bits<K>() -> Range<u32> {
    0..8 * size_of::<K>() as u32
}

/// `values` is empty, or as long as `keys`. The keys have those `bits`.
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

fn sort<U: Bits, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<U>,
    values: &mut Slice<V>,
    passes: &[Pass<U>],
) -> Result<()> {
    let (len, mut other_values) = (keys.len(), queue.scratch(values.len())?);
    let mut other_keys = queue.scratch(len)?;
    let mut sides = Sides {
        from: (keys, values),
        to: (&mut other_keys, &mut other_values),
    };
    Layout::with_best(queue, |layout| match layout {
        Layout::Groups if len < one_sweep::MAX_KEYS && has_warps(queue) => {
            one_sweep::sort(queue, passes, &mut sides)
        }
        _ => portable::sort(queue, layout, passes, &mut sides),
    })?;
    // An odd number of passes leaves the result in the temporary memory.
    if passes.len() % 2 == 1 {
        sides.to.0.copy_from(sides.from.0)?;
        sides.to.1.copy_from(sides.from.1)?;
    }
    Ok(())
}
