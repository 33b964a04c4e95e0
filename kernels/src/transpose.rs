//! Swapping a matrix's rows and columns.

use crate::fusion::overwrite;
use crate::layout::{LOCAL_BYTES, Layout};
use crate::lengths::check_matrix;
use clbind::{DeviceType, Queue, Result, Slice, kernel};

#[kernel(file = "cl/transpose.cl", options = "-w")]
unsafe extern "OpenCL" {
    /// Launches the transpose. The attributes state all conditions for safety. The function is `unsafe` only
    /// because a `safe fn` would refuse a `T` that holds a union whose fields do not all fill it.
    #[grid(squares.min(1 << 22) * group, local(group))]
    #[requires(group == 1 || group % side == 0 && side * side % group == 0)]
    #[link_name = "transpose"]
    unsafe fn launch<T: DeviceType>(
        #[len(rows * columns)] out: &mut Slice<T>,
        #[len(rows * columns)] x: &Slice<T>,
        rows: u64,
        columns: u64,
        #[value(rows.div_ceil(side))] squares_down: u32,
        #[value(squares_down * columns.div_ceil(side))] squares: u64,
        #[define(GROUP)] group: u32,
        #[define(SIDE)] side: u32,
    );
}

/// Writes the transpose of `x`, which is `rows` rows of `columns` elements, to `out`.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut out = queue.zeros(6)?;
/// let x = queue.upload(&[1, 2, 3, 4, 5, 6])?;
/// clbind_kernels::transpose(&queue, &mut out, &x, 2, 3)?;
/// assert_eq!(out.to_vec()?, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if either length is not `rows * columns`, and for the same reasons as [`sum`](crate::sum()).
pub fn transpose<T: DeviceType>(
    queue: &Queue,
    out: &mut Slice<T>,
    x: &Slice<T>,
    rows: usize,
    columns: usize,
) -> Result<()> {
    check_matrix("transpose", rows, columns, "x", x.len())?;
    check_matrix("transpose", rows, columns, "out", out.len())?;
    if x.is_empty() {
        return Ok(());
    }
    let fits = |side: &usize| size_of::<T>() <= LOCAL_BYTES / (side * (side + 1));
    Layout::with_best(queue, |layout| {
        let (layout, side) = match [64, 32, 16].into_iter().find(fits) {
            Some(side) if layout == Layout::Groups => (layout, side as u32),
            _ => (Layout::SingleWorkItem, 32),
        };
        // SAFETY: the lengths are checked, and the kernel only moves elements.
        overwrite(out, |out| unsafe {
            launch(
                queue,
                out,
                x,
                rows as u64,
                columns as u64,
                layout.group(),
                side,
            )
        })
    })
}
