//! Adding a multiple of one vector to another.

use crate::fusion::{InlineFunction, Operand, Term};
use crate::lengths::check_lengths;
use crate::number::{Kind, recast, with_bits};
use crate::passes::assign;
use clbind::{Queue, Result, Scalar, Slice};

/// Computes `a + b * c`. For floats the product and the sum are rounded separately, as on the host. The `1u` makes
/// narrow integers wrap, where C would multiply them as `int`.
static AXPY: InlineFunction = InlineFunction {
    prelude: "#pragma OPENCL FP_CONTRACT OFF",
    body: "return a + (R)(1u * b * c);",
};

/// Adds `a * x[i]` to each `y[i]`. Integers wrap, and floats are rounded as in `y + a * x` in Rust,
/// though a device may flush subnormal ones to zero.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut y = queue.upload(&[1.0f32, 1.0])?;
/// let x = queue.upload(&[3.0, 4.0])?;
/// clbind_kernels::axpy(&queue, &mut y, &x, 2.0)?;
/// assert_eq!(y.to_vec()?, [7.0, 9.0]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the lengths differ, and for the same reasons as [`sum`](crate::sum()).
pub fn axpy<T: Scalar>(queue: &Queue, y: &mut Slice<T>, x: &Slice<T>, a: T) -> Result<()> {
    check_lengths("axpy", "y", y.len(), "x", x.len())?;
    match Kind::of::<T>() {
        Kind::Signed => {
            with_bits!(U for T => add::<U>(queue, &mut *y.cast_mut()?, &*x.cast()?, recast(a)))
        }
        _ => add(queue, y, x, a),
    }
}

/// Adds `a * x[i]` to each `y[i]`. The lengths must be equal, and `T` must be no signed integer.
fn add<T: Scalar>(queue: &Queue, y: &mut Slice<T>, x: &Slice<T>, mut a: T) -> Result<()> {
    let y = Operand::exclusive(y);
    let a = Term::value(&mut a);
    let sum = Term::inline_function::<T>(&AXPY, [Term::elements(y), a, Term::of(x)]);
    // SAFETY: the lengths are equal, and each item reads its own element of `y`.
    unsafe { assign(queue, y, &sum) }
}
