//! Traits that the clbind-kernels crate uses as bounds. They are here because rustc can see that their
//! implementations do not overlap only in the crate that defines `DeviceType`.

use super::vector::{Vector2, Vector3, Vector4, Vector8, Vector16};
use super::{DeviceType, Scalar};

/// A type that a device function can take: a [`DeviceType`], or `bool`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot cross to an OpenCL device",
    label = "neither a `DeviceType` nor `bool`"
)]
pub trait Value: Copy {
    /// The type that is passed to the device in place of this one.
    type Stored: DeviceType + From<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: DeviceType> Value for T {
    type Stored = T;
}

impl Value for bool {
    type Stored = u8;
}

/// A type for which OpenCL C's operators mean what Rust's do.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no scalar or vector",
    label = "the ready operators do not take it",
    note = "write an operator for it with `#[clbind::function]`"
)]
pub trait Arithmetic: DeviceType {}

#[diagnostic::do_not_recommend]
impl<T: Scalar> Arithmetic for T {}
impl<T: Scalar> Arithmetic for Vector2<T> {}
impl<T: Scalar> Arithmetic for Vector3<T> {}
impl<T: Scalar> Arithmetic for Vector4<T> {}
impl<T: Scalar> Arithmetic for Vector8<T> {}
impl<T: Scalar> Arithmetic for Vector16<T> {}
