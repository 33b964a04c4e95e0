//! The least and the greatest element, as the least pair of a rank and an index.

use crate::fusion::{Formula, Operand, Operator, Term};
use crate::number::{Bits, Kind, with_bits};
use crate::passes::reduce;
use clbind::{Queue, Result, Scalar, Slice, Ulong2};

/// Of the bits `a`, where `b` turns the order round or takes the sign into it.
static INTEGER_RANK: Formula = Formula::new("return a ^ b;");

/// By sign and magnitude, so that both zeros tie. NaN, whose magnitude is above `c`, ranks last.
static FLOAT_RANK: Formula = Formula::new(
    "A sign = (A)1 << (8 * sizeof(A) - 1), magnitude = a & (A)~sign;
    A value = a >= sign ? (A)-magnitude : magnitude;
    return magnitude > c ? (A)~(A)0 : (A)(value ^ b);",
);

/// The index lies under the rank in one word, where it fits.
static WORD: Formula =
    Formula::new("return (ulong)a << (64 - 8 * sizeof(A)) | (sizeof(A) == 4 ? (uint)b : b);");
static LESSER_WORD: Formula = Formula::new("return min(a, b);");
static PAIR: Formula = Formula::new("return (ulong2)(a, b);");
static LESSER_PAIR: Formula = Formula::new("return b.x < a.x || b.x == a.x && b.y < a.y ? b : a;");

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
    argmin(queue, x)?.map(|index| x.get(index)).transpose()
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
    argmax(queue, x)?.map(|index| x.get(index)).transpose()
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
    find(queue, x, End::Least)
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
    find(queue, x, End::Greatest)
}

#[derive(Clone, Copy)]
enum End {
    Least,
    Greatest,
}

fn find<T: Scalar>(queue: &Queue, x: &Slice<T>, end: End) -> Result<Option<usize>> {
    if x.is_empty() {
        return Ok(None);
    }
    with_bits!(U for T => first_best::<U>(queue, &*x.cast()?, Kind::of::<T>(), end).map(Some))
}

fn first_best<U: Bits>(queue: &Queue, x: &Slice<U>, kind: Kind, end: End) -> Result<usize> {
    let (flip, _) = kind.flips::<U>();
    let mut flip = match end {
        End::Least => flip,
        End::Greatest => !flip,
    };
    let mut infinity = U::INFINITY;
    let [flip, infinity] = [&mut flip, &mut infinity].map(|it| Term::whole(Operand::value(it)));
    let rank = match kind {
        Kind::Float => Term::formula::<U>(&FLOAT_RANK, [Term::of(x), flip, infinity]),
        _ => Term::formula::<U>(&INTEGER_RANK, [Term::of(x), flip]),
    };
    let (parts, len) = ([rank, Term::index(None)], x.len());
    let last_in_word = u64::MAX.unbounded_shr(8 * size_of::<U>() as u32);
    // SAFETY: `x` has that length.
    let index = unsafe {
        if size_of::<U>() < 8 && len as u64 <= last_in_word {
            let (words, lesser) = (
                Term::formula::<u64>(&WORD, parts),
                Operator::commutative(&LESSER_WORD),
            );
            reduce(queue, (&words, len), u64::MAX, lesser)? & last_in_word
        } else {
            let (pairs, lesser) = (
                Term::formula::<Ulong2>(&PAIR, parts),
                Operator::commutative(&LESSER_PAIR),
            );
            reduce(queue, (&pairs, len), Ulong2::splat(u64::MAX), lesser)?.y
        }
    };
    Ok(index as usize)
}
