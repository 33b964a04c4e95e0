//! A pass for any device: count each chunk's digits, scan the counts, and move each key to its place.

use super::{DIGITS, MAX_SMALL_VALUE, Pass, Sides};
use crate::layout::{Layout, long_chunk};
use crate::number::Bits;
use crate::passes::{ADD, Scan, scan_in_place};
use clbind::{DeviceType, Integer, Queue, Result, Slice, kernel};

/// The local memory that `place_by_digit` needs beside its tile, with some to spare for the driver.
const RANKING_BYTES: u64 = 12 << 10;

#[kernel(file = "cl/sort/count.cl", options = "-w")]
unsafe extern "OpenCL" {
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30 && copies > 0 && pass.mask < 256)]
    safe fn count_digits<T: Integer>(
        #[len(256 * grid.groups(0))] counts: &mut Slice<u32>,
        keys: &Slice<T>,
        #[value(keys.len())] n: u32,
        chunk: u32,
        pass: Pass<T>,
        #[define(GROUP)] group: u32,
        #[define(LANES)] lanes: i32,
        #[define(COPIES)] copies: u32,
    );
}

#[kernel(file = "cl/sort/place.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// # Safety
    /// `starts` is the exclusive scan of what `count_digits` gives for these keys, chunks and pass.
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(group == 1 || group == 256 && items <= 15 && chunk <= 1 << 30)]
    unsafe fn place_by_digit<T: Integer, V: DeviceType>(
        #[len(n)] keys_out: &mut Slice<T>,
        #[len(n * has_values)] values_out: &mut Slice<V>,
        keys: &Slice<T>,
        #[len(n * has_values)] values: &Slice<V>,
        #[len(256 * grid.groups(0))] starts: &Slice<u32>,
        #[value(keys.len())] n: u32,
        chunk: u32,
        pass: Pass<T>,
        #[define(GROUP)] group: u32,
        #[define(ITEMS)] items: u32,
        #[define(HAS_VALUES)]
        #[value(values.len().min(1))]
        has_values: i32,
        #[define(MAX_SMALL_VALUE)]
        #[value(MAX_SMALL_VALUE)]
        max_small_value: u32,
    );
}

pub(super) fn sort<U: Bits, V: DeviceType>(
    queue: &Queue,
    layout: Layout,
    passes: &[Pass<U>],
    sides: &mut Sides<U, V>,
) -> Result<()> {
    let (group, lanes, len) = (layout.group(), layout.lanes::<U>(), sides.from.0.len());
    let items = keys_per_item::<U, V>(queue, !sides.from.1.is_empty());
    let (chunk, copies) = match layout {
        Layout::Groups => (long_chunk(queue, len, group * items, 2), 1),
        Layout::Alone => (long_chunk(queue, len, 1 << 14, 256), 2),
    };
    let mut counts = queue.scratch(DIGITS * len.div_ceil(chunk as usize))?;
    for &pass in passes {
        let Sides { from, to } = sides;
        count_digits(
            queue,
            &mut counts,
            from.0,
            chunk,
            pass,
            group,
            lanes,
            copies,
        )?;
        scan_in_place(queue, Scan::Exclusive, &mut counts, 0, ADD)?;
        // SAFETY: the starts come from the two lines above.
        unsafe {
            place_by_digit(
                queue, to.0, to.1, from.0, from.1, &counts, chunk, pass, group, items,
            )
        }?;
        std::mem::swap(from, to);
    }
    Ok(())
}

/// As many as fit local memory. An odd number puts the work-items' keys in different banks.
fn keys_per_item<U, V>(queue: &Queue, has_values: bool) -> u32 {
    let bytes = match size_of::<V>() {
        _ if !has_values => size_of::<U>(),
        small @ ..=MAX_SMALL_VALUE => size_of::<U>().max(small) + size_of::<u16>(),
        _ => size_of::<U>() + size_of::<u16>(),
    };
    let room = queue
        .device()
        .limits()
        .local_memory
        .saturating_sub(RANKING_BYTES);
    let fitting = room / u64::from(Layout::Groups.group()) / bytes as u64;
    (fitting.clamp(1, 15) as u32 - 1) | 1
}
