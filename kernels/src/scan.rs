//! Running sums.

use crate::fusion::{Operand, Term, overwrite};
use crate::lengths::check_lengths;
use crate::number::{Kind, with_bits};
use crate::passes::{ADD, Scan, scan};
use clbind::{Queue, Result, Scalar, Slice};

/// Sets `out[i]` to the sum of `x[..=i]`. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut out = queue.zeros(3)?;
/// let x = queue.upload(&[1, 2, 3])?;
/// clbind_kernels::inclusive_scan(&queue, &mut out, &x)?;
/// assert_eq!(out.to_vec()?, [1, 3, 6]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the lengths differ, and for the same reasons as [`sum`](crate::sum()).
pub fn inclusive_scan<T: Scalar>(queue: &Queue, out: &mut Slice<T>, x: &Slice<T>) -> Result<()> {
    check_lengths("inclusive_scan", "out", out.len(), "x", x.len())?;
    scan_wrapping(queue, out, x, Scan::Inclusive)
}

/// Sets `out[i]` to the sum of `x[..i]`. See [the rules of arithmetic](crate#arithmetic).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut out = queue.zeros(3)?;
/// let x = queue.upload(&[1, 2, 3])?;
/// clbind_kernels::exclusive_scan(&queue, &mut out, &x)?;
/// assert_eq!(out.to_vec()?, [0, 1, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the lengths differ, and for the same reasons as [`sum`](crate::sum()).
pub fn exclusive_scan<T: Scalar>(queue: &Queue, out: &mut Slice<T>, x: &Slice<T>) -> Result<()> {
    check_lengths("exclusive_scan", "out", out.len(), "x", x.len())?;
    scan_wrapping(queue, out, x, Scan::Exclusive)
}

/// Writes the running sums of `x` to `out`. Signed integers are added as unsigned integers, so that they wrap. The
/// lengths must be equal.
fn scan_wrapping<T: Scalar>(
    queue: &Queue,
    out: &mut Slice<T>,
    x: &Slice<T>,
    kind: Scan,
) -> Result<()> {
    if Kind::of::<T>() == Kind::Signed {
        return with_bits!(U for T => scan_wrapping::<U>(queue, &mut *out.cast_mut()?, &*x.cast()?, kind));
    }
    // SAFETY: the lengths are equal, and `x` is not `out`.
    overwrite(out, |out| unsafe {
        scan(
            queue,
            kind,
            Operand::exclusive(out),
            &Term::of(x),
            T::default(),
            ADD,
        )
    })
}
