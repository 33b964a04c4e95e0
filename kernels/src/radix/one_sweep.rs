//! The radix sort for recent NVIDIA GPUs, in which each pass reads the keys only once.

use super::{DIGITS, DoubleBuffer, MAX_SMALL_VALUE, Pass};
use crate::layout::{Layout, long_chunk};
use crate::number::Bits;
use clbind::{DeviceType, Integer, Queue, Result, Slice, kernel};

/// The exclusive bound on the number of keys. The kernel stores each count of keys in 30 bits, since the count
/// shares its word with two bits of status.
pub(super) const MAX_KEYS: usize = 1 << 30;

#[kernel(file = "cl/sort/count_all.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// Counts the keys' digits for all passes at once, into one row of `counts` for each pass.
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30 && last_mask < 256)]
    safe fn count_all_digits<T: Integer>(
        #[len(256 * pass_count)] counts: &mut Slice<u32>,
        keys: &Slice<T>,
        #[value(keys.len())] n: u32,
        chunk: u32,
        pass: Pass<T>,
        last_mask: u32,
        #[define(GROUP)] group: u32,
        #[define(LANES)] lanes: i32,
        #[define(PASS_COUNT)] pass_count: u32,
    );
}

#[kernel(file = "cl/sort/sweep.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// Moves the keys and values to their places for the pass with this index.
    ///
    /// # Safety
    /// The device must be an NVIDIA GPU for which `has_warps` is true. `table` must have started as zeros, and
    /// since then `count_all_digits` and the earlier passes must have run on it, with these keys and the same
    /// `group * items`.
    #[grid(n.div_ceil(group * items) * group, local(group))]
    #[requires(group >= 256 && group % 32 == 0 && n < 1 << 30 && pass_index < pass_count)]
    unsafe fn sweep<T: Integer, V: DeviceType>(
        #[len(n)] keys_out: &mut Slice<T>,
        #[len(n * has_values)] values_out: &mut Slice<V>,
        keys: &Slice<T>,
        #[len(n * has_values)] values: &Slice<V>,
        #[len(256 * (pass_count + 1 + 2 * grid.groups(0)))] table: &mut Slice<u32>,
        #[value(keys.len())] n: u32,
        pass: Pass<T>,
        pass_index: u32,
        pass_count: u32,
        #[define(GROUP)] group: u32,
        #[define(ITEMS)] items: u32,
        #[define(HAS_FLOAT_KEYS)] has_float_keys: bool,
        #[define(HAS_SMALL_VALUES)] has_small_values: bool,
        #[define(HAS_VALUES)]
        #[value(values.len().min(1))]
        has_values: i32,
    );
}

/// Runs all passes of the sort, and leaves the result in `buffers.from`. The device must be an NVIDIA GPU for which
/// `has_warps` is true.
pub(super) fn sort<U: Bits, V: DeviceType>(
    queue: &Queue,
    passes: &[Pass<U>],
    buffers: &mut DoubleBuffer<U, V>,
) -> Result<()> {
    let len = buffers.from.keys.len();
    let pass_count = passes.len() as u32;
    let has_small_values = !buffers.from.values.is_empty() && size_of::<V>() <= MAX_SMALL_VALUE;
    let widest = size_of::<U>().max(if has_small_values { size_of::<V>() } else { 0 });
    // A work-item holds as many words as leave enough registers for two work-groups on a compute unit.
    let words = if buffers.from.values.is_empty() {
        38
    } else {
        28
    };
    let group = 256;
    let items = words * 4 / widest.max(4);
    let mut table = queue.scratch(DIGITS * (passes.len() + 1 + 2 * len.div_ceil(group * items)))?;
    table.fill(0)?;

    let first = passes[0];
    let last = passes[passes.len() - 1];
    let lanes = Layout::Groups.lanes::<U>();
    let chunk = long_chunk(queue, len, 1024 * lanes as u32, 64);
    count_all_digits(
        queue,
        &mut table,
        buffers.from.keys,
        chunk,
        first,
        last.mask,
        group as u32,
        lanes,
        pass_count,
    )?;
    let has_float_keys = first.flip_if_negative != U::default();
    for (pass_index, &pass) in (0..).zip(passes) {
        let DoubleBuffer { from, to } = buffers;
        // SAFETY: the caller has checked `has_warps` for the device. `table` was zeroed above, and then filled by
        // `count_all_digits`.
        unsafe {
            sweep(
                queue,
                to.keys,
                to.values,
                from.keys,
                from.values,
                &mut table,
                pass,
                pass_index,
                pass_count,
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
