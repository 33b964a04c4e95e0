//! Values as the bytes that a device gets.

use super::Shape;
use std::mem::MaybeUninit;

/// Writes zeros over the padding of `value`, and returns its bytes.
///
/// # Safety
/// `T` is a `DeviceType` of that shape.
#[inline]
pub(crate) unsafe fn bytes_without_padding<'a, T>(
    shape: &Shape,
    value: &'a mut T,
) -> &'a [MaybeUninit<u8>] {
    let start = std::ptr::from_mut(value).cast::<MaybeUninit<u8>>();
    // SAFETY: the slice covers exactly the bytes of `value`, and only zeros are written to them.
    let bytes = unsafe { std::slice::from_raw_parts_mut(start, size_of::<T>()) };
    if shape.has_padding {
        shape.zero_padding(bytes);
    }
    bytes
}
