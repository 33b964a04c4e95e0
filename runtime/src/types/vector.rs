//! OpenCL C's vectors on the host.

use super::{DeviceType, Scalar, Shape};
use bytemuck::{Pod, Zeroable};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Index, IndexMut, Mul, MulAssign, Neg, Sub, SubAssign,
};

macro_rules! operators {
    ($vector:ident: $($op:ident $method:ident $assign:ident $assign_method:ident),+) => {$(
        impl<T: Scalar> $op for $vector<T> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self::from_lanes(|i| self[i].$method(other[i]))
            }
        }

        impl<T: Scalar> $op<T> for $vector<T> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                Self::from_lanes(|i| self[i].$method(other))
            }
        }

        impl<T: Scalar, Other> $assign<Other> for $vector<T>
        where
            Self: $op<Other, Output = Self>,
        {
            fn $assign_method(&mut self, other: Other) {
                *self = self.$method(other);
            }
        }
    )+};
}

macro_rules! vector {
    (
        $vector:ident, $lanes:literal, $align:ident, $example:literal, new($($lane:ident)+),
        { $($fields:tt)* }
    ) => {
        #[doc = concat!(
            "A vector of ", $lanes, " lanes, with the device's size and alignment. ",
            "[`Float", $lanes, "`] and its kin name it for each scalar."
        )]
        ///
        /// Arithmetic works lane by lane, with another vector or with a scalar, and treats
        /// overflow as the scalar does.
        ///
        /// ```
        #[doc = concat!("let mut v = clbind::Int", $lanes, "::from(", $example, ");")]
        /// v.x += 10;
        #[doc = concat!("v = v * 2 + clbind::Int", $lanes, "::splat(1);")]
        /// assert_eq!((v[0], v.y), (23, 5));
        /// ```
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub struct $vector<T: Scalar> {
            // This empty array aligns the vector. Unlike `repr(align)`, it depends on `T`, and may stand in a
            // packed struct.
            align: [T::$align; 0],
            /// Lane 0.
            pub x: T,
            /// Lane 1.
            pub y: T,
            $($fields)*
        }

        impl<T: Scalar> $vector<T> {
            /// Returns the vector with these lanes.
            ///
            /// ```
            /// assert_eq!(clbind::Int2::new(1, 2).y, 2);
            /// ```
            #[must_use]
            #[allow(clippy::too_many_arguments, reason = "one for each lane")]
            pub const fn new($($lane: T),+) -> Self {
                Self::from_array([$($lane),+])
            }

            /// Returns the vector with `value` in every lane.
            ///
            /// ```
            /// assert_eq!(clbind::Int2::splat(7), [7, 7].into());
            /// ```
            #[must_use]
            pub const fn splat(value: T) -> Self {
                Self::from_array([value; $lanes])
            }

            const fn from_array(lanes: [T; $lanes]) -> Self {
                // SAFETY: zero is a value of every scalar, and the lanes lie first, in order.
                unsafe {
                    let mut vector: Self = std::mem::zeroed();
                    (&raw mut vector).cast::<[T; $lanes]>().write(lanes);
                    vector
                }
            }

            fn from_lanes(lane: impl FnMut(usize) -> T) -> Self {
                Self::from_array(std::array::from_fn(lane))
            }

            fn lanes(&self) -> &[T] {
                &bytemuck::cast_slice(std::slice::from_ref(self))[..$lanes]
            }
        }

        // SAFETY: a vector holds only scalars, and zero is a value of each.
        unsafe impl<T: Scalar> Zeroable for $vector<T> {}
        // SAFETY: a vector holds only scalars, and has no padding, since their count times their size is its
        // alignment.
        unsafe impl<T: Scalar> Pod for $vector<T> {}
        #[diagnostic::do_not_recommend]
        // SAFETY: a vector holds only scalars and has no padding, so every bit pattern is valid, and the shape
        // describes it.
        unsafe impl<T: Scalar> DeviceType for $vector<T> {
            const SHAPE: &'static Shape = &Shape::vector(T::CLBIND_KIND, $lanes);
        }

        impl<T: Scalar> From<[T; $lanes]> for $vector<T> {
            fn from(lanes: [T; $lanes]) -> Self {
                Self::from_array(lanes)
            }
        }

        impl<T: Scalar> From<$vector<T>> for [T; $lanes] {
            fn from(vector: $vector<T>) -> Self {
                std::array::from_fn(|i| vector[i])
            }
        }

        impl<T: Scalar> Index<usize> for $vector<T> {
            type Output = T;

            fn index(&self, lane: usize) -> &T {
                &self.lanes()[lane]
            }
        }

        impl<T: Scalar> IndexMut<usize> for $vector<T> {
            fn index_mut(&mut self, lane: usize) -> &mut T {
                &mut bytemuck::cast_slice_mut(std::slice::from_mut(self))[..$lanes][lane]
            }
        }

        impl<T: Scalar> Default for $vector<T> {
            fn default() -> Self {
                Self::zeroed()
            }
        }

        impl<T: Scalar> PartialEq for $vector<T> {
            fn eq(&self, other: &Self) -> bool {
                self.lanes() == other.lanes()
            }
        }

        impl<T: Scalar + Eq> Eq for $vector<T> {}

        impl<T: Scalar + Hash> Hash for $vector<T> {
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.lanes().hash(state);
            }
        }

        impl<T: Scalar> fmt::Debug for $vector<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.lanes().fmt(f)
            }
        }

        impl<T: Scalar + Neg<Output = T>> Neg for $vector<T> {
            type Output = Self;

            fn neg(self) -> Self {
                Self::from_lanes(|i| -self[i])
            }
        }

        operators!($vector:
            Add add AddAssign add_assign, Sub sub SubAssign sub_assign,
            Mul mul MulAssign mul_assign, Div div DivAssign div_assign
        );
    };
}

vector!(Vector2, 2, ClbindAlign2, "[1, 2]", new(x y), {});
vector!(Vector3, 3, ClbindAlign4, "[1, 2, 3]", new(x y z), {
    /// Lane 2.
    pub z: T,
    /// The room of a fourth lane, which three lanes take on the device. Equality, arithmetic and
    /// indexing ignore it, and a kernel may overwrite it.
    pub w: T,
});
vector!(Vector4, 4, ClbindAlign4, "[1, 2, 3, 4]", new(x y z w), {
    /// Lane 2.
    pub z: T,
    /// Lane 3.
    pub w: T,
});
vector!(Vector8, 8, ClbindAlign8, "[1, 2, 3, 4, 5, 6, 7, 8]", new(s0 s1 s2 s3 s4 s5 s6 s7), {
    /// Lane 2.
    pub z: T,
    /// Lane 3.
    pub w: T,
    rest: [T; 4],
});
vector!(
    Vector16, 16, ClbindAlign16, "std::array::from_fn(|i| i as i32 + 1)",
    new(s0 s1 s2 s3 s4 s5 s6 s7 s8 s9 sa sb sc sd se sf), {
    /// Lane 2.
    pub z: T,
    /// Lane 3.
    pub w: T,
    rest: [T; 12],
});

macro_rules! aliases {
    ($scalar:ty, $c:literal, $n2:ident $n3:ident $n4:ident $n8:ident $n16:ident) => {
        aliases!(@each $scalar, $c,
            $n2 Vector2 2, $n3 Vector3 3, $n4 Vector4 4, $n8 Vector8 8, $n16 Vector16 16);
    };
    (@each $scalar:ty, $c:literal, $($name:ident $vector:ident $lanes:literal),+) => {$(
        #[doc = concat!("OpenCL C's `", $c, $lanes, "`. [`", stringify!($vector), "`] has an example.")]
        pub type $name = $vector<$scalar>;
    )+};
}

aliases!(i8, "char", Char2 Char3 Char4 Char8 Char16);
aliases!(u8, "uchar", Uchar2 Uchar3 Uchar4 Uchar8 Uchar16);
aliases!(i16, "short", Short2 Short3 Short4 Short8 Short16);
aliases!(u16, "ushort", Ushort2 Ushort3 Ushort4 Ushort8 Ushort16);
aliases!(i32, "int", Int2 Int3 Int4 Int8 Int16);
aliases!(u32, "uint", Uint2 Uint3 Uint4 Uint8 Uint16);
aliases!(i64, "long", Long2 Long3 Long4 Long8 Long16);
aliases!(u64, "ulong", Ulong2 Ulong3 Ulong4 Ulong8 Ulong16);
#[cfg(feature = "half")]
aliases!(half::f16, "half", Half2 Half3 Half4 Half8 Half16);
aliases!(f32, "float", Float2 Float3 Float4 Float8 Float16);
aliases!(f64, "double", Double2 Double3 Double4 Double8 Double16);

/// Implements `scalar * vector` for each number, since Rust allows no such implementation for a generic scalar.
macro_rules! scalar_times_vector {
    (@each $scalar:ty, $($vector:ident)+) => {$(
        impl Mul<$vector<$scalar>> for $scalar {
            type Output = $vector<$scalar>;

            #[inline]
            fn mul(self, vector: Self::Output) -> Self::Output {
                vector * self
            }
        }
    )+};
    ($($scalar:ty)+) => {$(
        scalar_times_vector!(@each $scalar, Vector2 Vector3 Vector4 Vector8 Vector16);
    )+};
}
scalar_times_vector!(i8 u8 i16 u16 i32 u32 i64 u64 f32 f64);
#[cfg(feature = "half")]
scalar_times_vector!(half::f16);
