//! Adding a multiple of one vector to another.

use crate::check_lengths;
use crate::layout::Layout;
use crate::number::{Kind, recast, with_bits};
use clbind::{Queue, Result, Scalar, Slice, kernel};

#[kernel(file = "cl/axpy.cl", options = "-w")]
unsafe extern "OpenCL" {
    #[grid(n.div_ceil(chunk) * group, local(group))]
    #[requires(lanes != 3 && chunk % lanes == 0 && chunk <= 1 << 30)]
    #[link_name = "axpy"]
    safe fn launch<T: Scalar>(
        y: &mut Slice<T>,
        #[len(n)] x: &Slice<T>,
        a: T,
        #[value(y.len())] n: u64,
        chunk: u32,
        #[define(GROUP)] group: u32,
        #[define(LANES)] lanes: i32,
    );
}

/// Adds `a * x[i]` to each `y[i]`. Integers wrap, and floats are rounded as in `y + a * x` in Rust,
/// though a device may flush subnormal ones to zero.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let (mut y, x) = (queue.upload(&[1.0f32, 1.0])?, queue.upload(&[3.0, 4.0])?);
/// clbind_kernels::axpy(&queue, &mut y, &x, 2.0)?;
/// assert_eq!(y.to_vec()?, [7.0, 9.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// If the lengths differ, and as for [`sum`](crate::sum()).
pub fn axpy<T: Scalar>(queue: &Queue, y: &mut Slice<T>, x: &Slice<T>, a: T) -> Result<()> {
    check_lengths("axpy", ("y", y.len()), ("x", x.len()))?;
    match Kind::of::<T>() {
        Kind::Signed => {
            with_bits!(U for T => add::<U>(queue, &mut *y.cast_mut()?, &*x.cast()?, recast(a)))
        }
        _ => add(queue, y, x, a),
    }
}

fn add<T: Scalar>(queue: &Queue, y: &mut Slice<T>, x: &Slice<T>, a: T) -> Result<()> {
    // One vector a work-item is fastest, as long as that makes no more work-items than a grid may
    // have.
    let vectors = 1 + ((y.len() * size_of::<T>()) as u64 >> 34) as u32;
    Layout::with_best(queue, |layout| {
        launch(
            queue,
            y,
            x,
            a,
            layout.chunk::<T>(vectors),
            layout.group(),
            layout.lanes::<T>(),
        )
    })
}
