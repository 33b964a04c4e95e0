//! Finds the least and the greatest element, by reducing pairs of a rank and an index to the least pair.

use crate::fusion::{InlineFunction, Operand, Operator, Term};
use crate::number::{Bits, Kind, with_bits};
use crate::passes::reduce;
use clbind::{Queue, Result, Scalar, Slice, Ulong2};

/// Gives the rank of an integer with the bits `a`. The mask `b` accounts for the sign, and reverses the
/// order for a maximum.
static INTEGER_RANK: InlineFunction = InlineFunction::new("return a ^ b;");

/// Gives the rank of a float with the bits `a`, by its sign and magnitude, so that both zeros tie. The mask
/// `b` sets the order. A NaN, whose magnitude is above the infinity `c`, ranks last.
static FLOAT_RANK: InlineFunction = InlineFunction::new(
    "A sign = (A)1 << (8 * sizeof(A) - 1), magnitude = a & (A)~sign;
    A value = a >= sign ? (A)-magnitude : magnitude;
    return magnitude > c ? (A)~(A)0 : (A)(value ^ b);",
);

/// Packs the rank `a` above the index `b` in one 64-bit word. It is used where both fit.
static WORD: InlineFunction = InlineFunction::new(
    "return (ulong)a << (64 - 8 * sizeof(A)) | (sizeof(A) == 4 ? (uint)b : b);",
);
/// Returns the lesser of two packed words.
static LESSER_WORD: InlineFunction = InlineFunction::new("return min(a, b);");
/// Makes a pair of the rank `a` and the index `b`, where they do not fit one word.
static PAIR: InlineFunction = InlineFunction::new("return (ulong2)(a, b);");
/// Returns the pair with the lesser rank, or with the lesser index if the ranks are equal.
static LESSER_PAIR: InlineFunction =
    InlineFunction::new("return b.x < a.x || b.x == a.x && b.y < a.y ? b : a;");

/// Returns the least element, or `None` if `x` is empty. It is the one that [`argmin`] finds.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[2.0, f32::NAN, -1.0])?;
/// assert_eq!(clbind_kernels::min(&queue, &x)?, Some(-1.0));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if `x` is of another device, or the driver fails.
pub fn min<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<T>> {
    argmin(queue, x)?.map(|index| x.get(index)).transpose()
}

/// Returns the greatest element, or `None` if `x` is empty. It is the one that [`argmax`] finds.
///
/// ```
/// let queue = clbind::Queue::new()?;
/// assert_eq!(clbind_kernels::max(&queue, &queue.upload(&[2, 7, -1])?)?, Some(7));
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the same reasons as [`min`].
pub fn max<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<T>> {
    argmax(queue, x)?.map(|index| x.get(index)).transpose()
}

/// Returns the index of the first least element, or `None` if `x` is empty.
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
/// Fails for the same reasons as [`min`].
pub fn argmin<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<usize>> {
    find(queue, x, Extreme::Least)
}

/// Returns the index of the first greatest element, or `None` if `x` is empty.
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
/// Fails for the same reasons as [`min`].
pub fn argmax<T: Scalar>(queue: &Queue, x: &Slice<T>) -> Result<Option<usize>> {
    find(queue, x, Extreme::Greatest)
}

/// Which extreme a search looks for.
#[derive(Clone, Copy)]
enum Extreme {
    Least,
    Greatest,
}

/// Returns the index of the first least or greatest element, or `None` if `x` is empty.
fn find<T: Scalar>(queue: &Queue, x: &Slice<T>, extreme: Extreme) -> Result<Option<usize>> {
    if x.is_empty() {
        return Ok(None);
    }
    with_bits!(U for T => first_extreme::<U>(queue, &*x.cast()?, Kind::of::<T>(), extreme).map(Some))
}

/// Returns the index of the first extreme element of `x`, which holds the bits of numbers of this kind and
/// is not empty.
fn first_extreme<U: Bits>(
    queue: &Queue,
    x: &Slice<U>,
    kind: Kind,
    extreme: Extreme,
) -> Result<usize> {
    let (flip, _) = kind.flips::<U>();
    let mut flip = match extreme {
        Extreme::Least => flip,
        Extreme::Greatest => !flip,
    };
    let mut infinity = U::INFINITY;
    let [flip, infinity] = [&mut flip, &mut infinity].map(|it| Term::whole(Operand::value(it)));
    let rank = match kind {
        Kind::Float => Term::inline_function::<U>(&FLOAT_RANK, [Term::of(x), flip, infinity]),
        _ => Term::inline_function::<U>(&INTEGER_RANK, [Term::of(x), flip]),
    };
    let parts = [rank, Term::index(None)];
    let len = x.len();
    let last_in_word = u64::MAX.unbounded_shr(8 * size_of::<U>() as u32);
    // SAFETY: the terms read only `x`, which has `len` elements.
    let index = unsafe {
        if size_of::<U>() < 8 && len as u64 <= last_in_word {
            let words = Term::inline_function::<u64>(&WORD, parts);
            let lesser = Operator::commutative(&LESSER_WORD);
            reduce(queue, &words, len, u64::MAX, lesser)? & last_in_word
        } else {
            let pairs = Term::inline_function::<Ulong2>(&PAIR, parts);
            let lesser = Operator::commutative(&LESSER_PAIR);
            reduce(queue, &pairs, len, Ulong2::splat(u64::MAX), lesser)?.y
        }
    };
    Ok(index as usize)
}
