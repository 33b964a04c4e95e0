//! Sums and dot products.

use crate::check_lengths;
use crate::layout::Layout;
use crate::number::{Kind, recast, with_bits};
use clbind::{Buffer, Queue, Result, Scalar, Slice, kernel};

#[kernel(file = "cl/sum.cl", options = "-w")]
unsafe extern "OpenCL" {
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(group & (group - 1) == 0 && lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30)]
    #[link_name = "chunk_sums"]
    safe fn launch_chunk_sums<T: Scalar>(
        #[len(grid.groups(0))] sums: &mut Slice<T>,
        x: &Slice<T>,
        #[len(n, or_null)] factors: Option<&Slice<T>>,
        #[value(x.len())] n: u64,
        chunk: u32,
        #[define(GROUP)] group: u32,
        #[define(LANES)] lanes: i32,
        #[define(HAS_FACTORS)]
        #[value(factors.len().min(1))]
        has_factors: i32,
    );
}

/// The sum of `x`, or 0 if it is empty. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// assert_eq!(clbind_kernels::sum(&queue, &queue.upload(&[200u8, 100])?)?, 44);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If `x` is of another device, the device lacks `T`, or the driver fails.
pub fn sum<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<T> {
    match Kind::of::<T>() {
        Kind::Signed => with_bits!(U for T => total(queue, &*x.cast::<U>()?, None).map(recast)),
        _ => total(queue, x, None),
    }
}

/// The sum of `x[i] * y[i]`. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let (x, y) = (queue.upload(&[1.0f32, 2.0])?, queue.upload(&[3.0, 4.0])?);
/// assert_eq!(clbind_kernels::dot(&queue, &x, &y)?, 11.0);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If the lengths differ, and as for [`sum`].
pub fn dot<T: Scalar>(queue: &Queue, x: &Slice<T>, y: &Slice<T>) -> Result<T> {
    check_lengths("dot", ("x", x.len()), ("y", y.len()))?;
    match Kind::of::<T>() {
        Kind::Signed => {
            with_bits!(U for T => total(queue, &*x.cast::<U>()?, Some(&*y.cast()?)).map(recast))
        }
        _ => total(queue, x, Some(y)),
    }
}

fn total<T: Scalar>(queue: &Queue, x: &Slice<T>, factors: Option<&Slice<T>>) -> Result<T> {
    let mut total = [T::default()];
    if x.is_empty() {
        return Ok(total[0]);
    }
    Layout::with_best(queue, |layout| {
        let chunk = layout.chunk::<T>(32);
        let mut sums = chunk_sums(queue, layout, x, factors, chunk)?;
        while sums.len() > 1 {
            sums = chunk_sums(queue, layout, &sums, None, chunk)?;
        }
        sums.read(&mut total)
    })?;
    Ok(total[0])
}

/// The sum of each `chunk` elements.
pub(crate) fn chunk_sums<T: Scalar>(
    queue: &Queue,
    layout: Layout,
    x: &Slice<T>,
    factors: Option<&Slice<T>>,
    chunk: u32,
) -> Result<Buffer<T>> {
    let mut sums = queue.scratch(x.len().div_ceil(chunk as usize))?;
    launch_chunk_sums(
        queue,
        &mut sums,
        x,
        factors,
        chunk,
        layout.group(),
        layout.lanes::<T>(),
    )?;
    Ok(sums)
}
