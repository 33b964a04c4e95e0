//! The algorithms whose indices are computed on the device: gather, scatter and binary search.

use super::Input;
use super::input::{check_fills, length, typed};
use crate::fusion::{InlineFunction, Operand, Operator, Term, overwrite};
use crate::lengths::check_count;
use crate::number::{Kind, with_bits};
use crate::passes;
use clbind::{DeviceType, Error, ErrorKind, Integer, Queue, Result, Scalar, Slice};

/// Returns the greater of two indices.
static GREATER: InlineFunction = InlineFunction::new("return max(a, b);");

/// Returns the element at the index `c` of the array `a`, which has `b` elements. `gather` has already checked the
/// indices in an earlier launch. The index is still clamped, since an index that is computed from a float may be
/// rounded differently in this launch.
static ELEMENT: InlineFunction = InlineFunction::new("return a[min(c, b - 1)];");

/// Finds by binary search how many keys are less than the value `c`. `a` points to the bits of `b` sorted keys. To
/// make the bits compare as unsigned integers, the mask `d` is flipped in every key, and the mask `e` as well in a
/// negative key.
static SEARCH: InlineFunction = InlineFunction::new(
    "union { C number; A bits; } needle = {c};
    A sign = (A)1 << (8 * sizeof(A) - 1), sought = needle.bits ^ d ^ (needle.bits & sign ? e : 0);
    uint low = 0, high = b;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        A key = a[middle] ^ d ^ (a[middle] & sign ? e : 0);
        if (key < sought) low = middle + 1; else high = middle;
    }
    return low;",
);

/// Sets `out[i]` to `source[indices[i]]`. The call first checks on the device that all indices are in range, and
/// waits for that check.
///
/// ```
/// use clbind_kernels::algorithms::gather;
///
/// let queue = clbind::Queue::new()?;
/// let mut out = queue.zeros(3)?;
/// let source = queue.upload(b"abc")?;
/// gather(&queue, &mut out, &source, &queue.upload(&[2u32, 0, 2])?)?;
/// assert_eq!(out.to_vec()?, b"cac");
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if an index is out of range, which leaves `out` as it was, and for the reasons that [the
/// module](super#errors) lists.
#[track_caller]
pub fn gather<T: DeviceType, I: Integer>(
    queue: &Queue,
    out: &mut Slice<T>,
    source: &Slice<T>,
    mut indices: impl Input<Item = I>,
) -> Result<()> {
    let indices = typed(&mut indices)?.converted::<u64>();
    check_fills("gather", &Operand::exclusive(out), "indices", &indices)?;
    // SAFETY: `indices` has as many items as `out`.
    unsafe { check_range::<I>(queue, "gather", &indices, out.len(), "source", source.len()) }?;
    let [pointer, count] = [Operand::shared(source), Operand::size(source.len())].map(Term::whole);
    let input = Term::inline_function::<T>(&ELEMENT, [pointer, count, indices]);
    // SAFETY: the lengths are equal. If there is any index, it passed the check above, so `source` is not empty,
    // and `ELEMENT` clamps each index to the length of `source`.
    overwrite(out, |out| unsafe {
        passes::assign(queue, Operand::exclusive(out), &input)
    })
}

/// Sets `out[indices[i]]` to item `i` of `input`, and leaves the other elements unchanged. The call first checks on
/// the device that all indices are in range, and waits for that check.
///
/// If two indices are equal, their element gets either item, or bytes of both.
///
/// ```
/// use clbind_kernels::algorithms::scatter;
///
/// let queue = clbind::Queue::new()?;
/// let mut out = queue.upload(b"....")?;
/// scatter(&queue, &mut out, &queue.upload(b"ab")?, &queue.upload(&[3u32, 1])?)?;
/// assert_eq!(out.to_vec()?, b".b.a");
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the same reasons as [`gather`].
#[track_caller]
pub fn scatter<T: DeviceType, I: Integer>(
    queue: &Queue,
    out: &mut Slice<T>,
    mut input: impl Input<Item = T>,
    mut indices: impl Input<Item = I>,
) -> Result<()> {
    let indices = typed(&mut indices)?.converted::<u64>();
    let input = typed(&mut input)?;
    let len = length("scatter", &[&indices, &input])?;
    // SAFETY: `indices` and `input` both have `len` items, and neither reads `out`, which is borrowed exclusively.
    unsafe {
        check_range::<I>(queue, "scatter", &indices, len, "out", out.len())?;
        passes::scatter(queue, Operand::exclusive(out), &indices, &input, len)
    }
}

/// Sets `out[i]` to the number of elements of `sorted` that are less than item `i` of `needles`. That is the first
/// index at which the item could be inserted to keep `sorted` in order.
///
/// The order is that of [`sort`](crate::sort()), so `-0.0` is less than `0.0`. If `sorted` is not in that order,
/// each result is an unspecified number from 0 to `sorted.len()`.
///
/// ```
/// use clbind_kernels::algorithms::{indices, lower_bound};
///
/// let queue = clbind::Queue::new()?;
/// let mut starts = queue.zeros(4)?;
/// let cells = queue.upload(&[0u32, 0, 2, 2, 2])?;
/// lower_bound(&queue, &mut starts, &cells, indices(4))?;
/// assert_eq!(starts.to_vec()?, [0, 2, 2, 5]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if `sorted` has more than `u32::MAX` elements, and for the reasons that [the module](super#errors)
/// lists.
#[track_caller]
pub fn lower_bound<T: Scalar>(
    queue: &Queue,
    out: &mut Slice<u32>,
    sorted: &Slice<T>,
    mut needles: impl Input<Item = T>,
) -> Result<()> {
    let needles = typed(&mut needles)?;
    check_fills("lower_bound", &Operand::exclusive(out), "needles", &needles)?;
    let count = check_count("`lower_bound`", "sorted elements", sorted.len())?;
    with_bits!(U for T => {
        let bits = sorted.cast::<U>()?;
        let (flip, flip_if_negative) = Kind::of::<T>().flips::<U>();
        let [a, b] = [Operand::shared(&bits), Operand::number(count)].map(Term::whole);
        let [d, e] = [flip, flip_if_negative].map(|it| Term::whole(Operand::number(it)));
        let input = Term::inline_function::<u32>(&SEARCH, [a, b, needles, d, e]);
        // SAFETY: the lengths are equal, and `SEARCH` reads the keys only at indices below `count`.
        overwrite(out, |out| unsafe { passes::assign(queue, Operand::exclusive(out), &input) })
    })
}

/// Fails if an index is out of range for the argument `name`, which has `count` elements. As a `u64`, a
/// negative index is greater than any length.
///
/// # Safety
/// `indices` must have `len` items, which must be `u64`s.
#[track_caller]
unsafe fn check_range<I: Integer>(
    queue: &Queue,
    function: &str,
    indices: &Term,
    len: usize,
    name: &str,
    count: usize,
) -> Result<()> {
    // SAFETY: the caller vouches that `indices` has `len` items of type `u64`.
    let greatest =
        unsafe { passes::reduce(queue, indices, len, 0u64, Operator::commutative(&GREATER)) }?;
    if len == 0 || greatest < count as u64 {
        return Ok(());
    }
    let index = match Kind::of::<I>() {
        Kind::Signed => i128::from(greatest as i64),
        _ => greatest.into(),
    };
    let text = format!(
        "`{function}` was given the index {index}, but `{name}` has a length of {count}. Keep each index \
         within 0..{count}."
    );
    Err(Error::new(ErrorKind::InvalidArgument, text))
}
