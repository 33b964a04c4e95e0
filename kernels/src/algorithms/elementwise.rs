//! The algorithms that compute each item of a lazy input sequence and store it in device memory.

use super::input::{check_fills, length, typed};
use super::{Input, Inputs};
use crate::fusion::{Operand, Term, overwrite};
use crate::passes;
use clbind::{Buffer, DeviceType, Function, Queue, Result, Slice};

/// Computes the items of `input`, and returns them in a new buffer.
///
/// ```
/// use clbind_kernels::algorithms::{Mul, collect, indices, map};
///
/// let squares = collect(&clbind::Queue::new()?, map((indices(4), indices(4)), Mul))?;
/// assert_eq!(squares.to_vec()?, [0, 1, 4, 9]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn collect<T: DeviceType>(queue: &Queue, mut input: impl Input<Item = T>) -> Result<Buffer<T>> {
    let input = typed(&mut input)?;
    let len = length("collect", &[&input])?;
    // SAFETY: the input has `len` items, so each element is written before the buffer is returned.
    unsafe {
        let mut out = queue.uninit(len)?;
        passes::assign(queue, Operand::exclusive(&mut out), &input)?;
        Ok(out)
    }
}

/// Computes the items of `input`, and overwrites `out` with them.
///
/// ```
/// use clbind_kernels::algorithms::{Add, assign, map};
///
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[1, 2])?;
/// let y = queue.upload(&[10, 20])?;
/// let mut sums = queue.zeros(2)?;
/// assign(&queue, &mut sums, map((&x, &y), Add))?;
/// assert_eq!(sums.to_vec()?, [11, 22]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn assign<T: DeviceType>(
    queue: &Queue,
    out: &mut Slice<T>,
    mut input: impl Input<Item = T>,
) -> Result<()> {
    let input = typed(&mut input)?;
    overwrite(out, |out| {
        let out = Operand::exclusive(out);
        check_fills("assign", &out, "input", &input)?;
        // SAFETY: the lengths are equal, and `out` is borrowed exclusively.
        unsafe { passes::assign(queue, out, &input) }
    })
}

/// Replaces each `y[i]` with `function(y[i], others[i]...)`. If `function` takes only `y[i]`, pass `()` as
/// `others`.
///
/// ```
/// use clbind_kernels::algorithms::{repeat, update};
///
/// #[clbind::function(expr = "a * x + y")]
/// fn saxpy<T: clbind::Float>(y: T, x: T, a: T) -> T;
///
/// let queue = clbind::Queue::new()?;
/// let mut y = queue.upload(&[1.0f32, 1.0])?;
/// let x = queue.upload(&[3.0f32, 4.0])?;
/// update(&queue, &mut y, (&x, repeat(2.0f32)), saxpy)?;
/// assert_eq!(y.to_vec()?, [7.0, 9.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn update<T: DeviceType, I: Inputs, F: Function<I::After<(T,)>, Output = T>>(
    queue: &Queue,
    y: &mut Slice<T>,
    mut others: I,
    function: F,
) -> Result<()> {
    drop(function); // The function's type is all that is needed.
    let y = Operand::exclusive(y);
    let mut arguments = vec![Term::elements(y)];
    others.add_terms(&mut arguments)?;
    let input = Term::function::<_, F>(arguments).typed::<T>();
    length("update", &[&input])?;
    // SAFETY: the lengths are equal, and each item reads its own element of `y`.
    unsafe { passes::assign(queue, y, &input) }
}
