//! The passes for a device with warps, each of which reads the keys once.

use super::{DIGITS, MAX_SMALL_VALUE, Pass, Sides};
use crate::layout::{Layout, long_chunk};
use crate::number::Bits;
use clbind::{DeviceType, Integer, Queue, Result, Slice, kernel};

/// A count shares its word with two bits of status.
pub(super) const MAX_KEYS: usize = 1 << 30;

#[kernel(file = "cl/sort/count_all.cl", options = "-w")]
unsafe extern "OpenCL" {
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30 && last_mask < 256)]
    safe fn count_all_digits<T: Integer>(
        #[len(256 * turns)] counts: &mut Slice<u32>,
        keys: &Slice<T>,
        #[value(keys.len())] n: u32,
        chunk: u32,
        pass: Pass<T>,
        last_mask: u32,
        #[define(GROUP)] group: u32,
        #[define(LANES)] lanes: i32,
        #[define(TURNS)] turns: u32,
    );
}

#[kernel(file = "cl/sort/sweep.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// # Safety
    /// The device has warps. `table` was zeros, and since then `count_all_digits` and the earlier turns have
    /// run on it, with these keys and tiles.
    #[grid(n.div_ceil(group * items) * group, local(group))]
    #[requires(group >= 256 && group % 32 == 0 && n < 1 << 30 && turn < turns)]
    unsafe fn sweep<T: Integer, V: DeviceType>(
        #[len(n)] keys_out: &mut Slice<T>,
        #[len(n * has_values)] values_out: &mut Slice<V>,
        keys: &Slice<T>,
        #[len(n * has_values)] values: &Slice<V>,
        #[len(256 * (turns + 1 + 2 * grid.groups(0)))] table: &mut Slice<u32>,
        #[value(keys.len())] n: u32,
        pass: Pass<T>,
        turn: u32,
        turns: u32,
        #[define(GROUP)] group: u32,
        #[define(ITEMS)] items: u32,
        #[define(HAS_FLOAT_KEYS)] has_float_keys: bool,
        #[define(HAS_SMALL_VALUES)] has_small_values: bool,
        #[define(HAS_VALUES)]
        #[value(values.len().min(1))]
        has_values: i32,
    );
}

pub(super) fn sort<U: Bits, V: DeviceType>(
    queue: &Queue,
    passes: &[Pass<U>],
    sides: &mut Sides<U, V>,
) -> Result<()> {
    let (len, turns) = (sides.from.0.len(), passes.len() as u32);
    let has_small_values = !sides.from.1.is_empty() && size_of::<V>() <= MAX_SMALL_VALUE;
    let widest = size_of::<U>().max(if has_small_values { size_of::<V>() } else { 0 });
    // As many words as leave registers for two work-groups on a compute unit.
    let words = if sides.from.1.is_empty() { 38 } else { 28 };
    let (group, items) = (256, words * 4 / widest.max(4));
    let mut table = queue.scratch(DIGITS * (passes.len() + 1 + 2 * len.div_ceil(group * items)))?;
    table.fill(0)?;

    let (first, last, lanes) = (
        passes[0],
        passes[passes.len() - 1],
        Layout::Groups.lanes::<U>(),
    );
    let chunk = long_chunk(queue, len, 1024 * lanes as u32, 64);
    count_all_digits(
        queue,
        &mut table,
        sides.from.0,
        chunk,
        first,
        last.mask,
        group as u32,
        lanes,
        turns,
    )?;
    let has_float_keys = first.flip_if_negative != U::default();
    for (turn, &pass) in (0..).zip(passes) {
        let Sides { from, to } = sides;
        // SAFETY: the caller has seen the warps, and the table was prepared above.
        unsafe {
            sweep(
                queue,
                to.0,
                to.1,
                from.0,
                from.1,
                &mut table,
                pass,
                turn,
                turns,
                group as u32,
                items as u32,
                has_float_keys,
                has_small_values,
            )
        }?;
        std::mem::swap(from, to);
    }
    Ok(())
}
