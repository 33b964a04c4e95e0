//! A radix sort, a byte at a time from the lowest: count each chunk's digits, scan, and scatter.

use crate::check_lengths;
use crate::layout::{Layout, long_chunk};
use crate::number::{Bits, Kind, with_bits};
use crate::scan::scan;
use clbind::{DeviceType, Error, ErrorKind, Integer, Queue, Result, Scalar, Slice, kernel};

const DIGITS: usize = 256;

/// The bytes of the largest value that `scatter` moves through local memory.
const MAX_SMALL_VALUE: usize = 8;

/// The local memory that `scatter` needs beside its tile, with some to spare for the driver.
const RANKING_BYTES: u64 = 12 << 10;

#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Pass<T> {
    flip: T,
    flip_if_negative: T,
    shift: u32,
}

#[kernel(file = "cl/sort/count.cl", options = "-w")]
unsafe extern "OpenCL" {
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30 && copies > 0)]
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

#[kernel(file = "cl/sort/scatter.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// # Safety
    /// `starts` is the exclusive scan of what `count_digits` gives for these keys, chunks and pass.
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(group == 1 || group == 256 && items <= 15 && chunk <= 1 << 30)]
    unsafe fn scatter<T: Integer, V: DeviceType>(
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
/// If there are more than `u32::MAX` keys, they are of another device, or the driver fails.
pub fn sort<T: Scalar>(queue: &Queue, keys: &mut Slice<T>) -> Result<()> {
    sort_any::<T, u8>(queue, keys, &mut *queue.zeros(0)?)
}

/// Sorts `keys` as [`sort`] does, and moves each of `values` with its key. Equal keys keep their
/// order. It takes temporary memory of the size of both.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let (mut keys, mut values) = (queue.upload(&[2u32, 1, 2])?, queue.upload(b"abc")?);
/// clbind_kernels::sort_pairs(&queue, &mut keys, &mut values)?;
/// assert_eq!(values.to_vec()?, b"bac");
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If the lengths differ or the device lacks `V`, and as for [`sort`].
pub fn sort_pairs<K: Scalar, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    check_lengths("sort_pairs", ("keys", keys.len()), ("values", values.len()))?;
    sort_any(queue, keys, values)
}

/// `values` is empty, or as long as `keys`.
fn sort_any<K: Scalar, V: DeviceType>(
    queue: &Queue,
    keys: &mut Slice<K>,
    values: &mut Slice<V>,
) -> Result<()> {
    let len = keys.len();
    if u32::try_from(len).is_err() {
        let text = format!(
            "a sort takes at most {} keys, but there are {len}. Sort them in parts.",
            u32::MAX
        );
        return Err(Error::new(ErrorKind::Limit, text));
    }
    if len == 0 {
        return Ok(());
    }
    Layout::with_best(queue, |layout| {
        with_bits!(U for K => {
            let bits = &mut *keys.cast_mut::<U>()?;
            sort_bits(queue, layout, Kind::of::<K>(), bits, values)
        })
    })
}

fn sort_bits<U: Bits, V: DeviceType>(
    queue: &Queue,
    layout: Layout,
    kind: Kind,
    keys: &mut Slice<U>,
    values: &mut Slice<V>,
) -> Result<()> {
    let (group, lanes) = (layout.group(), layout.lanes::<U>());
    let items = keys_per_item::<U, V>(queue, !values.is_empty());
    let (chunk, copies) = match layout {
        Layout::Groups => (long_chunk(queue, keys.len(), group * items, 2), 1),
        Layout::Alone => (long_chunk(queue, keys.len(), 1 << 14, 256), 2),
    };
    let (flip, flip_if_negative) = match kind {
        Kind::Unsigned => (U::default(), U::default()),
        Kind::Signed => (U::SIGN, U::default()),
        Kind::Float => (U::SIGN, !U::SIGN),
    };
    let mut counts = queue.scratch(DIGITS * keys.len().div_ceil(chunk as usize))?;
    let mut starts = queue.scratch(counts.len())?;
    let (mut other_keys, mut other_values) =
        (queue.scratch(keys.len())?, queue.scratch(values.len())?);
    let (mut from, mut to) = ((keys, values), (&mut *other_keys, &mut *other_values));
    for shift in (0..8 * size_of::<U>() as u32).step_by(8) {
        let pass = Pass {
            flip,
            flip_if_negative,
            shift,
        };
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
        scan(queue, layout, &mut starts, &counts, true)?;
        // SAFETY: `starts` comes from the two lines above.
        unsafe {
            scatter(
                queue, to.0, to.1, from.0, from.1, &starts, chunk, pass, group, items,
            )
        }?;
        std::mem::swap(&mut from, &mut to);
    }
    // A single pass leaves the result in the temporary memory.
    if size_of::<U>() == 1 {
        to.0.copy_from(from.0)?;
        to.1.copy_from(from.1)?;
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
