//! Running sums: the chunks are summed, those sums are scanned, and then each chunk is.

use crate::check_lengths;
use crate::layout::Layout;
use crate::number::{Kind, with_bits};
use crate::sum::chunk_sums;
use clbind::{Queue, Result, Scalar, Slice, kernel};

/// The vectors that each work-item of a large work-group takes.
const ROUNDS: u32 = 4;

#[kernel(file = "cl/scan.cl", options = "-w")]
unsafe extern "OpenCL" {
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(group == 1 || group == 256 && rounds <= 8 && chunk == group * rounds * lanes)]
    #[requires(lanes != 3 && grid.groups(0) <= carries.len().max(1))]
    safe fn scan_chunks<T: Scalar>(
        #[len(n)] out: &mut Slice<T>,
        x: &Slice<T>,
        carries: Option<&Slice<T>>,
        #[value(x.len())] n: u64,
        chunk: u32,
        is_exclusive: i32,
        #[define(GROUP)] group: u32,
        #[define(LANES)] lanes: i32,
        #[define(ROUNDS)] rounds: u32,
    );
}

/// Sets `out[i]` to the sum of `x[..=i]`. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let (mut out, x) = (queue.zeros(3)?, queue.upload(&[1, 2, 3])?);
/// clbind_kernels::inclusive_scan(&queue, &mut out, &x)?;
/// assert_eq!(out.to_vec()?, [1, 3, 6]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If the lengths differ, and as for [`sum`](crate::sum()).
pub fn inclusive_scan<T: Scalar>(queue: &Queue, out: &mut Slice<T>, x: &Slice<T>) -> Result<()> {
    check_lengths("inclusive_scan", ("out", out.len()), ("x", x.len()))?;
    scan_wrapping(queue, out, x, false)
}

/// Sets `out[i]` to the sum of `x[..i]`. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let (mut out, x) = (queue.zeros(3)?, queue.upload(&[1, 2, 3])?);
/// clbind_kernels::exclusive_scan(&queue, &mut out, &x)?;
/// assert_eq!(out.to_vec()?, [0, 1, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If the lengths differ, and as for [`sum`](crate::sum()).
pub fn exclusive_scan<T: Scalar>(queue: &Queue, out: &mut Slice<T>, x: &Slice<T>) -> Result<()> {
    check_lengths("exclusive_scan", ("out", out.len()), ("x", x.len()))?;
    scan_wrapping(queue, out, x, true)
}

fn scan_wrapping<T: Scalar>(
    queue: &Queue,
    out: &mut Slice<T>,
    x: &Slice<T>,
    is_exclusive: bool,
) -> Result<()> {
    Layout::with_best(queue, |layout| match Kind::of::<T>() {
        Kind::Signed => {
            with_bits!(U for T => scan::<U>(queue, layout, &mut *out.cast_mut()?, &*x.cast()?, is_exclusive))
        }
        _ => scan(queue, layout, out, x, is_exclusive),
    })
}

pub(crate) fn scan<T: Scalar>(
    queue: &Queue,
    layout: Layout,
    out: &mut Slice<T>,
    x: &Slice<T>,
    is_exclusive: bool,
) -> Result<()> {
    let (chunk, mut carries) = (layout.chunk::<T>(ROUNDS), None);
    if x.len() > chunk as usize {
        let sums = chunk_sums(queue, layout, x, None, chunk)?;
        scan(
            queue,
            layout,
            carries.insert(queue.scratch(sums.len())?),
            &sums,
            true,
        )?;
    }
    let (group, lanes) = (layout.group(), layout.lanes::<T>());
    scan_chunks(
        queue,
        out,
        x,
        carries.as_deref(),
        chunk,
        is_exclusive.into(),
        group,
        lanes,
        ROUNDS,
    )
}
