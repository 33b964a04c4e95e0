//! Numbers as their bits, which wrap where C's signed integers must not, and need no extension.

use clbind::{Integer, Scalar, bytemuck};
use std::any::TypeId;

/// What a number's bits mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Unsigned,
    Signed,
    Float,
}

impl Kind {
    pub fn of<T: Scalar>() -> Self {
        macro_rules! is_among {
            ($($ty:ty),+) => { [$(TypeId::of::<$ty>()),+].contains(&TypeId::of::<T>()) };
        }
        match (is_among!(u8, u16, u32, u64), is_among!(i8, i16, i32, i64)) {
            (true, _) => Self::Unsigned,
            (_, true) => Self::Signed,
            _ => Self::Float,
        }
    }

    /// The bits to flip in any number, and those to flip too in a negative one, so that it sorts as an
    /// unsigned integer.
    pub fn flips<U: Bits>(self) -> (U, U) {
        match self {
            Self::Unsigned => (U::default(), U::default()),
            Self::Signed => (U::SIGN, U::default()),
            Self::Float => (U::SIGN, !U::SIGN),
        }
    }
}

/// The unsigned integer that holds a number's bits.
pub trait Bits: Integer + std::ops::Not<Output = Self> {
    const SIGN: Self;
    /// The bits of infinity in the float of this size.
    const INFINITY: Self;
}

macro_rules! bits {
    ($($ty:ty: $infinity:expr),+) => {$(
        impl Bits for $ty {
            const SIGN: Self = 1 << (Self::BITS - 1);
            const INFINITY: Self = $infinity;
        }
    )+};
}
bits!(u8: 0, u16: 0x7c00, u32: f32::INFINITY.to_bits(), u64: f64::INFINITY.to_bits());

/// The same bits as another type of their size.
pub fn recast<From: Scalar, To: Scalar>(value: From) -> To {
    bytemuck::cast(value)
}

/// Evaluates `$body` with `$bits` as the [`Bits`] of `$ty`.
macro_rules! with_bits {
    ($bits:ident for $ty:ty => $body:expr) => {
        $crate::number::with_bits!(@among $bits, $ty, $body, 1 u8, 2 u16, 4 u32, _ u64)
    };
    (@among $bits:ident, $ty:ty, $body:expr, $($size:tt $unsigned:ty),+) => {
        match size_of::<$ty>() {$(
            $size => {
                type $bits = $unsigned;
                $body
            }
        )+}
    };
}
pub(crate) use with_bits;
