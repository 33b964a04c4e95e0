//! Other crates' types, each behind the feature of that crate's name.

/// Implements `From` both ways between two vector types, through an array of their lanes.
#[cfg(any(feature = "glam", feature = "mint"))]
macro_rules! convert {
    (<$($generic:ident)?> $ours:ty, $theirs:ty, $lanes:ty) => {
        impl<$($generic: crate::Scalar)?> From<$theirs> for $ours {
            #[inline]
            fn from(vector: $theirs) -> Self {
                Self::from(<$lanes>::from(vector))
            }
        }

        impl<$($generic: crate::Scalar)?> From<$ours> for $theirs {
            #[inline]
            fn from(vector: $ours) -> Self {
                Self::from(<$lanes>::from(vector))
            }
        }
    };
}

#[cfg(feature = "glam")]
mod with_glam {
    use crate::{Vector2, Vector3, Vector4};
    use glam::*;

    macro_rules! family {
        ($($scalar:ty: $two:ty, $three:ty, $four:ty;)+) => {$(
            convert!(<> Vector2<$scalar>, $two, [$scalar; 2]);
            convert!(<> Vector3<$scalar>, $three, [$scalar; 3]);
            convert!(<> Vector4<$scalar>, $four, [$scalar; 4]);
        )+};
    }

    family! {
        i8: I8Vec2, I8Vec3, I8Vec4;
        u8: U8Vec2, U8Vec3, U8Vec4;
        i16: I16Vec2, I16Vec3, I16Vec4;
        u16: U16Vec2, U16Vec3, U16Vec4;
        i32: IVec2, IVec3, IVec4;
        u32: UVec2, UVec3, UVec4;
        i64: I64Vec2, I64Vec3, I64Vec4;
        u64: U64Vec2, U64Vec3, U64Vec4;
        f32: Vec2, Vec3, Vec4;
        f64: DVec2, DVec3, DVec4;
    }
    convert!(<> Vector3<f32>, Vec3A, [f32; 3]);
}

#[cfg(feature = "mint")]
mod with_mint {
    use crate::{Scalar, Vector2, Vector3, Vector4};

    macro_rules! vectors {
        ($($vector:ident $lanes:literal),+) => {$(
            convert!(<T> $vector<T>, mint::$vector<T>, [T; $lanes]);

            impl<T: Scalar> mint::IntoMint for $vector<T> {
                type MintType = mint::$vector<T>;
            }
        )+};
    }

    vectors!(Vector2 2, Vector3 3, Vector4 4);
    convert!(<T> Vector2<T>, mint::Point2<T>, [T; 2]);
    convert!(<T> Vector3<T>, mint::Point3<T>, [T; 3]);
}

#[cfg(feature = "num-complex")]
mod with_num_complex {
    use crate::types::Shape;
    use crate::{DeviceType, Float, Vector2};
    use num_complex::Complex;

    #[diagnostic::do_not_recommend]
    // SAFETY: `Complex` is `repr(C)` with two floats. The host aligns it less than the device does, which is
    // harmless for whole elements and is compared like any other offset inside a struct.
    unsafe impl<T: Float> DeviceType for Complex<T> {
        const SHAPE: &'static Shape = &Shape::vector(T::CLBIND_KIND, 2);
    }

    impl<T: Float> From<Complex<T>> for Vector2<T> {
        fn from(number: Complex<T>) -> Self {
            Self::new(number.re, number.im)
        }
    }

    impl<T: Float> From<Vector2<T>> for Complex<T> {
        fn from(vector: Vector2<T>) -> Self {
            Self::new(vector.x, vector.y)
        }
    }
}
