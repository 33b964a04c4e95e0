//! Finds the least and the greatest element. Each element gets a rank, an unsigned integer that is lowest for the
//! wanted element, and a reduction finds the least pair of rank and index.

use crate::fusion::{InlineFunction, Operator, Term};
use crate::number::{Bits, Kind, with_bits};
use crate::passes::reduce;
use clbind::{Queue, Result, Scalar, Slice, Ulong2};

/// Maps the bits `a` of an integer to its rank, an unsigned number that is lowest for the wanted element. The mask
/// `b` accounts for the sign, and reverses the order for a maximum.
static INTEGER_RANK: InlineFunction = InlineFunction::new("return a ^ b;");

/// Maps the bits `a` of a float to its rank, an unsigned number that is lowest for the wanted element. The rank
/// comes from the sign and magnitude, so that both zeros tie. The mask `b` selects ascending or descending order.
/// `c` is the bits of infinity, and a NaN, whose magnitude is greater, gets the highest rank.
static FLOAT_RANK: InlineFunction = InlineFunction::new(
    "A sign = (A)1 << (8 * sizeof(A) - 1), magnitude = a & (A)~sign;
    A value = a >= sign ? (A)-magnitude : magnitude;
    return magnitude > c ? (A)~(A)0 : (A)(value ^ b);",
);

/// Packs an element's sort key `a` above its index `b` in one 64-bit word. It is used where both fit.
static WORD: InlineFunction = InlineFunction::new(
    "return (ulong)a << (64 - 8 * sizeof(A)) | (sizeof(A) == 4 ? (uint)b : b);",
);
/// Returns the lesser of two words, each of which has an element's sort key above its index.
static LESSER_WORD: InlineFunction = InlineFunction::new("return min(a, b);");
/// Makes a pair of an element's sort key `a` and its index `b`, for when they do not fit one 64-bit word.
static PAIR: InlineFunction = InlineFunction::new("return (ulong2)(a, b);");
/// Of two pairs of a sort key and an index, returns the pair with the lesser key, or with the lesser index if the
/// keys are equal.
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
    let [flip, infinity] = [&mut flip, &mut infinity].map(Term::value);
    let rank = match kind {
        Kind::Float => Term::inline_function::<U>(&FLOAT_RANK, [Term::of(x), flip, infinity]),
        _ => Term::inline_function::<U>(&INTEGER_RANK, [Term::of(x), flip]),
    };
    let parts = [rank, Term::index(None)];
    let len = x.len();
    let last_in_word = u64::MAX.unbounded_shr(8 * size_of::<U>() as u32);
    // SAFETY: the reduced expression reads only `x`, which has `len` elements.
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
