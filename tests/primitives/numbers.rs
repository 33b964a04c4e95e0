//! What the standard library does with each scalar type.

use crate::Trial;
use clbind::half::f16;
use clbind::{Scalar, bytemuck};
use std::cmp::Ordering;

pub trait Number: Scalar {
    const EDGES: &[Self];
    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn order(&self, other: &Self) -> Ordering;
    /// Any integer, or a float so small and whole that sums of it are exact in any order.
    fn summand(any: Self, small: i8) -> Self;
}

macro_rules! integers {
    ($($ty:ty),+) => {$(
        impl Number for $ty {
            const EDGES: &[Self] = &[0, 1, !0, Self::MIN, Self::MAX];
            fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
            fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
            fn order(&self, other: &Self) -> Ordering { self.cmp(other) }
            fn summand(any: Self, _: i8) -> Self { any }
        }
    )+};
}
integers!(u8, i8, u16, i16, u32, i32, u64, i64);

macro_rules! floats {
    ($($ty:ty: $sign:expr),+) => {$(
        impl Number for $ty {
            const EDGES: &[Self] = &[
                Self::from_bits(0), Self::from_bits($sign), Self::from_bits(1), Self::from_bits($sign + 1),
                Self::INFINITY, Self::NEG_INFINITY, Self::NAN, Self::from_bits(!0), Self::from_bits($sign - 1),
            ];
            fn plus(self, other: Self) -> Self { self + other }
            fn times(self, other: Self) -> Self { self * other }
            fn order(&self, other: &Self) -> Ordering { self.total_cmp(other) }
            fn summand(_: Self, small: i8) -> Self { small.into() }
        }
    )+};
}
floats!(f16: 1 << 15, f32: 1 << 31, f64: 1 << 63);

impl Trial {
    /// Random bits.
    pub fn any<T: Scalar>(&mut self, len: usize) -> Vec<T> {
        let mut values = vec![T::default(); len];
        self.random.fill(bytemuck::cast_slice_mut(&mut values));
        values
    }

    /// Random bits, with repeats and some of the type's edge values among them.
    pub fn awkward<T: Number>(&mut self, len: usize) -> Vec<T> {
        let mut values = self.any(len);
        let edges = self.random.choose_multiple(T::EDGES, 3);
        for i in 0..len {
            match self.random.u8(..8) {
                0 => values[i] = *edges[self.random.usize(..3)],
                1 | 2 => values[i] = values[self.random.usize(..=i)],
                _ => {}
            }
        }
        values
    }

    pub fn summands<T: Number>(&mut self, len: usize) -> Vec<T> {
        let any = self.any(len).into_iter();
        any.map(|any| T::summand(any, self.random.i8(-3..=4)))
            .collect()
    }
}

/// Asserts that the bits are equal, and names the first element whose are not.
#[track_caller]
pub fn assert_same<T: Scalar>(found: &[T], expected: &[T]) {
    if bytemuck::cast_slice::<T, u8>(found) != bytemuck::cast_slice::<T, u8>(expected) {
        let differs = |(a, b)| bytemuck::bytes_of::<T>(a) != bytemuck::bytes_of::<T>(b);
        let at = found
            .iter()
            .zip(expected)
            .position(differs)
            .expect("the lengths differ");
        panic!(
            "element {at} of [{}; {}] is {}, not {}",
            std::any::type_name::<T>(),
            found.len(),
            found[at],
            expected[at]
        );
    }
}
