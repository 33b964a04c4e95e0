//! The least and the greatest element.

use crate::layout::Layout;
use crate::number::{Bits, Kind, recast, with_bits};
use clbind::{Queue, Result, Scalar, Slice, kernel};

#[kernel(file = "cl/extreme.cl", options = "-w", generic(T: Integer))]
mod device {
    unsafe extern "OpenCL" {
        #[grid(n.div_ceil(chunk) * group, local(group))]
        #[requires(group & (group - 1) == 0 && lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30)]
        pub safe fn rank_chunks<T: Integer>(
            #[len(grid.groups(0))] best_ranks: &mut Slice<T>,
            x: &Slice<T>,
            #[value(x.len())] n: u64,
            chunk: u32,
            ranking: Ranking<T>,
            #[define(GROUP)] group: u32,
            #[define(LANES)] lanes: i32,
        );

        #[grid(group, local(group))]
        #[requires(group & (group - 1) == 0 && lanes > 0 && n > 0)]
        #[requires(chunk <= 1 << 30 && n / chunk <= 1 << 30)]
        pub safe fn find_winner<T: Integer>(
            #[len(1)] winner: &mut Slice<Winner<T>>,
            #[len(n.div_ceil(chunk))] best_ranks: &Slice<T>,
            x: &Slice<T>,
            #[value(x.len())] n: u64,
            chunk: u32,
            ranking: Ranking<T>,
            #[define(GROUP)] group: u32,
            #[define(LANES)] lanes: i32,
        );
    }
}

/// The least element, or `None` if `x` is empty. It is the one that [`argmin`] finds.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[2.0, f32::NAN, -1.0])?;
/// assert_eq!(clbind_kernels::min(&queue, &x)?, Some(-1.0));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If `x` is of another device, or the driver fails.
pub fn min<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<T>> {
    Ok(find(queue, x, End::Least)?.map(|(_, value)| value))
}

/// The greatest element, or `None` if `x` is empty. It is the one that [`argmax`] finds.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// assert_eq!(clbind_kernels::max(&queue, &queue.upload(&[2, 7, -1])?)?, Some(7));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// As for [`min`].
pub fn max<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<T>> {
    Ok(find(queue, x, End::Greatest)?.map(|(_, value)| value))
}

/// The index of the first least element, or `None` if `x` is empty.
///
/// As in [`f32::min`], NaN is passed over unless there is nothing else, and the zeros are equal.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// assert_eq!(clbind_kernels::argmin(&queue, &queue.upload(&[5, 1, 1])?)?, Some(1));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// As for [`min`].
pub fn argmin<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<usize>> {
    Ok(find(queue, x, End::Least)?.map(|(index, _)| index))
}

/// The index of the first greatest element, or `None` if `x` is empty.
///
/// As in [`f32::max`], NaN is passed over unless there is nothing else, and the zeros are equal.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// assert_eq!(clbind_kernels::argmax(&queue, &queue.upload(&[1, 5, 5])?)?, Some(1));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// As for [`min`].
pub fn argmax<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<usize>> {
    Ok(find(queue, x, End::Greatest)?.map(|(index, _)| index))
}

#[derive(Clone, Copy)]
enum End {
    Least,
    Greatest,
}

fn find<T: Scalar>(queue: &Queue, x: &Slice<T>, end: End) -> Result<Option<(usize, T)>> {
    if x.is_empty() {
        return Ok(None);
    }
    with_bits!(U for T => {
        let winner = find_winner::<U>(queue, &*x.cast()?, ranking(Kind::of::<T>(), end))?;
        Ok(Some((winner.index as usize, recast(winner.bits))))
    })
}

fn ranking<U: Bits>(kind: Kind, end: End) -> device::Ranking<U> {
    let (flip, infinity) = match kind {
        Kind::Unsigned => (U::default(), U::default()),
        Kind::Signed => (U::SIGN, U::default()),
        Kind::Float => (U::default(), U::INFINITY),
    };
    let flip = match end {
        End::Least => flip,
        End::Greatest => !flip,
    };
    device::Ranking { flip, infinity }
}

fn find_winner<U: Bits>(
    queue: &Queue,
    x: &Slice<U>,
    ranking: device::Ranking<U>,
) -> Result<device::Winner<U>> {
    Layout::with_best(queue, |layout| {
        let (chunk, group, lanes) = (layout.chunk::<U>(16), layout.group(), layout.lanes::<U>());
        let mut ranks = queue.scratch(x.len().div_ceil(chunk as usize))?;
        device::rank_chunks(queue, &mut ranks, x, chunk, ranking, group, lanes)?;
        let (mut on_device, mut winner) = (queue.scratch(1)?, [device::Winner::default()]);
        device::find_winner(
            queue,
            &mut on_device,
            &ranks,
            x,
            chunk,
            ranking,
            group,
            lanes,
        )?;
        on_device.read(&mut winner)?;
        Ok(winner[0])
    })
}
