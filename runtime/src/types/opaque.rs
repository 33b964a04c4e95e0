//! Other crates' types, as structs whose fields clbind does not compare.

use super::{DeviceType, Shape};
use bytemuck::{Pod, TransparentWrapper, Zeroable};
use clbind_model::shape::Field;

/// A [`Pod`] type of any crate, which stands for any struct or union of its size in a kernel. It never stands for a number.
///
/// Only the size is compared, so derive [`DeviceType`](macro@crate::DeviceType) for a struct of your own. A function's generic needs only the
/// bound `Pod` if it stands nowhere but inside `Opaque`. [`bytemuck::cast_slice`] wraps and unwraps slices without a copy.
///
/// ```
/// use clbind::bytemuck::{Pod, cast_slice_mut};
/// use clbind::{Opaque, Queue, kernel};
///
/// #[kernel(src = "typedef struct { uint limbs[4]; } Field;
///     kernel void next(global Field *x) { x[get_global_id(0)].limbs[0]++; }")]
/// #[grid(x.len())]
/// fn next<F: Pod>(x: &mut [Opaque<F>]);
///
/// fn main() -> clbind::Result<()> {
///     let mut numbers = [1u128, 2];
///     next::<u128>(&Queue::new()?, cast_slice_mut(&mut numbers))?;
///     assert_eq!(numbers, [2, 3]);
///     Ok(())
/// }
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Opaque<T>(pub T);

impl<T> From<T> for Opaque<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

// SAFETY: a `Pod` value is nothing but bytes, from which any thread can make the same value.
unsafe impl<T: Pod> Send for Opaque<T> {}
// SAFETY: a `Pod` value is nothing but bytes, which a shared reference cannot change.
unsafe impl<T: Pod> Sync for Opaque<T> {}
// SAFETY: the struct is a transparent wrapper of `T`.
unsafe impl<T: Zeroable> Zeroable for Opaque<T> {}
// SAFETY: the struct is a transparent wrapper of `T`.
unsafe impl<T: Pod> Pod for Opaque<T> {}
// SAFETY: the struct is a transparent wrapper of `T`, and asks nothing more of its value.
unsafe impl<T> TransparentWrapper<T> for Opaque<T> {}

#[diagnostic::do_not_recommend]
// SAFETY: every bit pattern is a value of a `Pod` type, which has no padding, and an empty one is refused.
unsafe impl<T: Pod> DeviceType for Opaque<T> {
    const SHAPE: &'static Shape = {
        assert!(
            size_of::<T>() > 0,
            "OpenCL C has no empty structs: give `Opaque` a type that has a size"
        );
        &Shape::any_record(
            const {
                &[Field::new(
                    "bytes",
                    0,
                    const { &Shape::array(u8::SHAPE, size_of::<T>()) },
                )]
            },
            align_of::<T>(),
        )
    };
}
