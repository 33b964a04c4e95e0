//! The radix sort for any device. Each pass counts the digits in each work-group's part of the keys, scans the
//! counts, and moves each key to its place.

use super::{DIGITS, DoubleBuffer, MAX_SMALL_VALUE, Pass};
use crate::layout::{Layout, long_chunk};
use crate::number::Bits;
use crate::passes::{ADD, Scan, scan_in_place};
use clbind::{DeviceType, Integer, Queue, Result, Slice, kernel};

/// The bytes of local memory that `place_by_digit` needs in addition to the keys and values that it holds there,
/// with some to spare for the driver.
const RANKING_BYTES: u64 = 12 << 10;

#[kernel(file = "cl/sort/count.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// Counts for one pass how often each digit occurs among the `chunk` keys of each work-group.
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
    /// Moves the keys and values to their places for one pass.
    ///
    /// # Safety
    /// `starts` must be the exclusive scan of what `count_digits` gives for these keys, this chunk length
    /// and this pass.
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

/// Runs all passes of the sort. The result ends in `buffers.from`.
pub(super) fn sort<U: Bits, V: DeviceType>(
    queue: &Queue,
    layout: Layout,
    passes: &[Pass<U>],
    buffers: &mut DoubleBuffer<U, V>,
) -> Result<()> {
    let group = layout.group();
    let lanes = layout.lanes::<U>();
    let len = buffers.from.keys.len();
    let items = keys_per_work_item::<U, V>(queue, !buffers.from.values.is_empty());
    let (chunk, copies) = match layout {
        Layout::Groups => (long_chunk(queue, len, group * items, 2), 1),
        Layout::SingleWorkItem => (long_chunk(queue, len, 1 << 14, 256), 2),
    };
    let mut counts = queue.scratch(DIGITS * len.div_ceil(chunk as usize))?;
    for &pass in passes {
        let DoubleBuffer { from, to } = buffers;
        count_digits(
            queue,
            &mut counts,
            from.keys,
            chunk,
            pass,
            group,
            lanes,
            copies,
        )?;
        scan_in_place(queue, Scan::Exclusive, &mut counts, 0, ADD)?;
        // SAFETY: `counts` is the exclusive scan of what `count_digits` has just given for these keys.
        unsafe {
            place_by_digit(
                queue,
                to.keys,
                to.values,
                from.keys,
                from.values,
                &counts,
                chunk,
                pass,
                group,
                items,
            )
        }?;
        std::mem::swap(from, to);
    }
    Ok(())
}

/// Returns how many keys each work-item can hold in local memory. The number is odd, which puts the
/// work-items' keys in different banks.
fn keys_per_work_item<U, V>(queue: &Queue, has_values: bool) -> u32 {
    let bytes = match size_of::<V>() {
        _ if !has_values => size_of::<U>(),
        small @ ..=MAX_SMALL_VALUE => size_of::<U>().max(small) + size_of::<u16>(),
        _ => size_of::<U>() + size_of::<u16>(),
    };
    let local_bytes = queue
        .device()
        .limits()
        .local_memory
        .saturating_sub(RANKING_BYTES);
    let fitting = local_bytes / u64::from(Layout::Groups.group()) / bytes as u64;
    (fitting.clamp(1, 15) as u32 - 1) | 1
}
