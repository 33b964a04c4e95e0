//! Numbers: the bounds of generic kernels, and the values that become macros.

use super::{DeviceType, Shape};
use bytemuck::Pod;
use clbind_model::{Number, Scalar as Kind};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

/// A number that OpenCL C has: `i8` to `u64`, `f32`, `f64`, and `f16` with the `half` feature.
///
/// This trait is sealed, but a trait of your own may extend it.
///
/// ```
/// #[clbind::kernel(
///     src = "kernel void twice(global T *x) { x[get_global_id(0)] *= 2; }",
///     generic(T: Scalar),
///     checked
/// )]
/// mod math {}
///
/// fn twice<T: clbind::Scalar>(queue: &clbind::Queue, values: &[T]) -> clbind::Result<Vec<T>> {
///     let mut x = queue.upload(values)?;
///     math::twice(queue, values.len(), &mut x)?;
///     x.to_vec()
/// }
/// # fn main() -> clbind::Result<()> {
/// assert_eq!(twice(&clbind::Queue::new()?, &[4u8])?, [8]);
/// # Ok(()) }
/// ```
pub trait Scalar:
    DeviceType
    + Sealed
    + Pod
    + Default
    + Debug
    + Display
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
    + DivAssign
{
}

/// A [`Scalar`] that is an integer: `i8` to `u64`. This trait is sealed.
///
/// ```
/// fn largest<T: clbind::Integer>(x: &clbind::Slice<T>) -> clbind::Result<Option<T>> {
///     Ok(x.to_vec()?.into_iter().max())
/// }
/// ```
pub trait Integer: Scalar + Ord + Hash {}

/// A [`Scalar`] that is a float: `f32`, `f64`, and `f16` with the `half` feature. This trait is sealed.
///
/// ```
/// fn negate<T: clbind::Float>(x: &mut clbind::Var<T>) -> clbind::Result<()> {
///     x.set(-x.get()?)
/// }
/// ```
pub trait Float: Scalar + Neg<Output = Self> {}

/// A zero-sized type that has the alignment of a vector.
pub trait Alignment: Copy + Send + Sync + 'static {}

macro_rules! alignments {
    ($($name:ident $bytes:literal),+) => {$(
        #[derive(Clone, Copy)]
        #[repr(align($bytes))]
        pub struct $name;
        impl Alignment for $name {}
    )+};
}
alignments!(A2 2, A4 4, A8 8, A16 16, A32 32, A64 64, A128 128);

/// Seals [`Scalar`], and gives each scalar's type in OpenCL C and the alignments of its vectors.
pub trait Sealed {
    #[doc(hidden)]
    const CLBIND_KIND: Kind;
    #[doc(hidden)]
    type ClbindAlign2: Alignment;
    #[doc(hidden)]
    type ClbindAlign4: Alignment;
    #[doc(hidden)]
    type ClbindAlign8: Alignment;
    #[doc(hidden)]
    type ClbindAlign16: Alignment;
}

/// A Rust value that can be passed to OpenCL C as the definition of a preprocessor macro.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot become an OpenCL C macro",
    label = "use an integer of at most 64 bits, a float or `bool`"
)]
pub trait MacroValue: Copy {
    /// The type of the value's literal in OpenCL C.
    const KIND: Kind;

    /// Returns the value as a literal of OpenCL C.
    fn number(self) -> Number;
}

/// The type of a const generic, or of a constant in an attribute.
#[diagnostic::on_unimplemented(
    message = "`#[kernel]` cannot use a constant of type `{Self}`",
    label = "use an integer of at most 64 bits, or `bool`"
)]
pub trait Constant: MacroValue {}

/// Returns the literal for a const generic of type `T`.
#[must_use]
pub const fn constant<T: Constant>(value: i128) -> Number {
    Number {
        scalar: T::KIND,
        bits: value as u64,
    }
}

macro_rules! macro_value {
    ($ty:ty, $kind:ident, |$value:ident| $bits:expr) => {
        #[diagnostic::do_not_recommend]
        impl MacroValue for $ty {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn number(self) -> Number {
                let $value = self;
                let scalar = Self::KIND;
                let bits = $bits as u64;
                Number { scalar, bits }
            }
        }
    };
}

macro_rules! constant {
    ($ty:ty, $kind:ident) => {
        macro_value!($ty, $kind, |value| value as i128);
        #[diagnostic::do_not_recommend]
        impl Constant for $ty {}
    };
}

macro_rules! scalar {
    ($ty:ty, $kind:ident, Integer, $($align:ident)+) => {
        scalar!(@both $ty, $kind, $($align)+);
        constant!($ty, $kind);
        impl Integer for $ty {}
    };
    ($ty:ty, $kind:ident, Float, $($align:ident)+) => {
        scalar!(@both $ty, $kind, $($align)+);
        macro_value!($ty, $kind, |value| value.to_bits());
        impl Float for $ty {}
    };
    (@both $ty:ty, $kind:ident, $a2:ident $a4:ident $a8:ident $a16:ident) => {
        #[diagnostic::do_not_recommend]
        // SAFETY: a number has no padding and no invalid bits.
        unsafe impl DeviceType for $ty {
            const SHAPE: &'static Shape = &Shape::scalar(Kind::$kind);
        }
        impl Scalar for $ty {}
        impl Sealed for $ty {
            const CLBIND_KIND: Kind = Kind::$kind;
            type ClbindAlign2 = $a2;
            type ClbindAlign4 = $a4;
            type ClbindAlign8 = $a8;
            type ClbindAlign16 = $a16;
        }
    };
}

scalar!(i8, Char, Integer, A2 A4 A8 A16);
scalar!(u8, Uchar, Integer, A2 A4 A8 A16);
scalar!(i16, Short, Integer, A4 A8 A16 A32);
scalar!(u16, Ushort, Integer, A4 A8 A16 A32);
scalar!(i32, Int, Integer, A8 A16 A32 A64);
scalar!(u32, Uint, Integer, A8 A16 A32 A64);
scalar!(i64, Long, Integer, A16 A32 A64 A128);
scalar!(u64, Ulong, Integer, A16 A32 A64 A128);
#[cfg(feature = "half")]
scalar!(half::f16, Half, Float, A4 A8 A16 A32);
scalar!(f32, Float, Float, A8 A16 A32 A64);
scalar!(f64, Double, Float, A16 A32 A64 A128);

constant!(usize, Ulong);
constant!(isize, Long);
constant!(bool, Int);
