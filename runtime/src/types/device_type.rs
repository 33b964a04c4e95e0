//! The trait of everything that can be in device memory.

use super::Shape;

/// A type that has the same bytes on the host and on a device.
///
/// The [`Scalar`](crate::Scalar)s, their vectors and arrays of device types have it. For a struct,
/// [derive it](macro@crate::DeviceType).
///
/// ```
/// use clbind::{DeviceType, Queue, Result};
///
/// fn round_trip<T: DeviceType>(queue: &Queue, value: T) -> Result<T> {
///     queue.var(value)?.get()
/// }
/// assert_eq!(round_trip(&Queue::new()?, [1u8, 2, 3])?, [1, 2, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Safety
/// Only the derive may implement it: its items are hidden and may change. The type is not
/// zero-sized, every bit pattern is a value of it, and its hidden description is true.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to an OpenCL device",
    label = "not a `DeviceType`",
    note = "integers of a fixed width, floats, clbind's vectors and arrays of them can cross",
    note = "use `u8` for `bool`, `u32` or `u64` for `usize`, and an integer for a Rust enum",
    note = "for a struct of your own, add `#[derive(Clone, Copy, DeviceType)]` and `#[repr(C)]`",
    note = "for another crate's struct that is `Pod`, use `Opaque<T>`"
)]
pub unsafe trait DeviceType: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const SHAPE: &'static Shape;

    /// The same layout as `SHAPE`, which may be a `static` copy of this constant. rustc evaluates nested types
    /// through this constant with the least depth of queries, so a type that contains `Self` evaluates it before
    /// `SHAPE`.
    #[doc(hidden)]
    const CLBIND_DEFINITION: &'static Shape = Self::SHAPE;
}

#[diagnostic::do_not_recommend]
// SAFETY: an array is its elements and nothing else, and an empty one is refused.
unsafe impl<T: DeviceType, const N: usize> DeviceType for [T; N] {
    const SHAPE: &'static Shape = {
        assert!(
            N > 0,
            "OpenCL C has no empty arrays: give this one a length of at least 1"
        );
        &Shape::array(T::SHAPE, N)
    };
    const CLBIND_DEFINITION: &'static Shape = {
        let _ = T::CLBIND_DEFINITION;
        Self::SHAPE
    };
}
