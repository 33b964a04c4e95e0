//! Treats numbers as unsigned integers with the same bits. Unsigned integers wrap, whereas signed overflow is
//! undefined in C, and they need no OpenCL extension, whereas `half` and `double` do.

use clbind::{Integer, Scalar, bytemuck};
use std::any::TypeId;

/// How a number's bits are interpreted.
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

    /// Returns two masks that make a number of this kind sort as an unsigned integer. The first has the
    /// bits to flip in every number, and the second has those to flip as well in a negative one.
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
    /// The highest bit, which is the sign of a signed integer or a float of this size.
    const SIGN: Self;
    /// The bits of infinity in the float of this size.
    const INFINITY: Self;
}

/// Implements [`Bits`] for each type, given the bits of its infinity.
macro_rules! bits {
    ($($ty:ty: $infinity:expr),+) => {$(
        impl Bits for $ty {
            const SIGN: Self = 1 << (Self::BITS - 1);
            const INFINITY: Self = $infinity;
        }
    )+};
}
bits!(u8: 0, u16: 0x7c00, u32: f32::INFINITY.to_bits(), u64: f64::INFINITY.to_bits());

/// Reinterprets a number's bits as another type of the same size.
pub fn recast<From: Scalar, To: Scalar>(value: From) -> To {
    bytemuck::cast(value)
}

/// Evaluates `$body` with `$bits` as an alias of the unsigned [`Bits`] type that has the size of `$ty`.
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
