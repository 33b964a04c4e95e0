//! Counting bytes.

use crate::layout::{Layout, long_chunk};
use clbind::{Queue, Result, Slice, kernel};

#[kernel(file = "cl/histogram.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// Each work-group counts the values of `chunk` bytes, and adds its counts to a row of `counts`.
    /// `chunks_per_row` work-groups share a row.
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(chunk % 16 == 0 && chunk <= 1 << 30 && copies > 0)]
    safe fn count_bytes(
        #[len(grid.groups(0).div_ceil(chunks_per_row))] counts: &mut Slice<[u32; 256]>,
        bytes: &Slice<u8>,
        #[value(bytes.len())] n: u64,
        chunk: u32,
        chunks_per_row: u32,
        #[define(GROUP)] group: u32,
        #[define(COPIES)] copies: u32,
    );
}

/// Returns how often each value occurs in `bytes`.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let counts = clbind_kernels::histogram(&queue, &queue.upload(b"banana")?)?;
/// assert_eq!(counts[usize::from(b'a')], 3);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if `bytes` is of another device, or the driver fails.
pub fn histogram(queue: &Queue, bytes: &Slice<u8>) -> Result<[u64; 256]> {
    let rows = Layout::with_best(queue, |layout| {
        let (step, copies) = match layout {
            Layout::Groups => (1 << 14, 16),
            Layout::SingleWorkItem => (1 << 16, 4),
        };
        let chunk = long_chunk(queue, bytes.len(), step, 8);
        let chunks_per_row = u32::MAX / chunk;
        let chunks = bytes.len().div_ceil(chunk as usize);
        let mut rows = queue.scratch::<[u32; 256]>(chunks.div_ceil(chunks_per_row as usize))?;
        rows.cast_mut::<u32>()?.fill(0)?;
        count_bytes(
            queue,
            &mut rows,
            bytes,
            chunk,
            chunks_per_row,
            layout.group(),
            copies,
        )?;
        rows.to_vec()
    })?;
    Ok(std::array::from_fn(|value| {
        rows.iter().map(|row| u64::from(row[value])).sum()
    }))
}
