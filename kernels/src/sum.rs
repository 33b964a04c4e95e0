//! Sums and dot products.

use crate::fusion::{InlineFunction, Term};
use crate::lengths::check_lengths;
use crate::number::{Kind, recast, with_bits};
use crate::passes::{ADD, reduce};
use clbind::{Queue, Result, Scalar, Slice};

/// Multiplies two numbers, and wraps. The `1u` is needed since C multiplies narrow integers as `int`, which
/// may overflow.
static TIMES: InlineFunction = InlineFunction::new("return (R)(1u * a * b);");

/// Returns the sum of `x`, or 0 if it is empty. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// assert_eq!(clbind_kernels::sum(&queue, &queue.upload(&[200u8, 100])?)?, 44);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if `x` is of another device, the device lacks `T`, or the driver fails.
pub fn sum<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<T> {
    match Kind::of::<T>() {
        Kind::Signed => with_bits!(U for T => total(queue, &*x.cast::<U>()?, None).map(recast)),
        _ => total(queue, x, None),
    }
}

/// Returns the sum of `x[i] * y[i]`. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[1.0f32, 2.0])?;
/// let y = queue.upload(&[3.0, 4.0])?;
/// assert_eq!(clbind_kernels::dot(&queue, &x, &y)?, 11.0);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the lengths differ, and for the same reasons as [`sum`].
pub fn dot<T: Scalar>(queue: &Queue, x: &Slice<T>, y: &Slice<T>) -> Result<T> {
    check_lengths("dot", "x", x.len(), "y", y.len())?;
    match Kind::of::<T>() {
        Kind::Signed => {
            with_bits!(U for T => total(queue, &*x.cast::<U>()?, Some(&*y.cast()?)).map(recast))
        }
        _ => total(queue, x, Some(y)),
    }
}

/// Returns the sum of `x`, with each element multiplied by its factor if there are `factors`. `factors` must be as
/// long as `x`.
fn total<T: Scalar>(queue: &Queue, x: &Slice<T>, factors: Option<&Slice<T>>) -> Result<T> {
    let input = match factors {
        Some(factors) => Term::inline_function::<T>(&TIMES, [Term::of(x), Term::of(factors)]),
        None => Term::of(x),
    };
    // SAFETY: `x` and any `factors` have `x.len()` elements.
    unsafe { reduce(queue, &input, x.len(), T::default(), ADD) }
}
