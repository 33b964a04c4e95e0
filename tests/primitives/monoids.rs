//! Operators that are associative but not commutative, on the device and on the host.

use crate::Trial;
use clbind::{DeviceType, Function, Uint2, function};
use std::fmt::Debug;

pub trait Monoid: DeviceType + PartialEq + Debug {
    const IDENTITY: Self;
    fn operator() -> impl Function<(Self, Self), Output = Self>;
    fn then(self, other: Self) -> Self;
    fn any(random: &mut fastrand::Rng) -> Self;
}

impl Trial {
    pub fn items<T: Monoid>(&mut self, len: usize) -> Vec<T> {
        (0..len).map(|_| T::any(&mut self.random)).collect()
    }
}

pub fn fold<T: Monoid>(items: impl IntoIterator<Item = T>) -> T {
    items.into_iter().fold(T::IDENTITY, T::then)
}

/// Asserts that they are equal, and names the first element that is not.
#[track_caller]
pub fn assert_equal<T: PartialEq + Debug>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len(), "the lengths differ");
    if let Some(at) = (0..found.len()).find(|&i| found[i] != expected[i]) {
        let (len, found, expected) = (found.len(), &found[at], &expected[at]);
        panic!("element {at} of {len} is {found:?}, not {expected:?}");
    }
}

/// `x * t + y` as a function of `t`. With an odd `x`, every item has a say in the result.
#[function(expr = "(uint2)(a.x * b.x, a.y * b.x + b.y)")]
fn compose(a: Uint2, b: Uint2) -> Uint2;

impl Monoid for Uint2 {
    const IDENTITY: Self = Self::new(1, 0);

    fn operator() -> impl Function<(Self, Self), Output = Self> {
        compose
    }

    fn then(self, other: Self) -> Self {
        let y = self.y.wrapping_mul(other.x).wrapping_add(other.y);
        Self::new(self.x.wrapping_mul(other.x), y)
    }

    fn any(random: &mut fastrand::Rng) -> Self {
        Self::new(random.u32(..) | 1, random.u32(..))
    }
}

/// The same in four bits each, with `x - 1` above.
#[function(expr = "(((a >> 4) + 1) * ((b >> 4) + 1) - 1) << 4 | (a * ((b >> 4) + 1) + b) & 15")]
fn compose_nibbles(a: u8, b: u8) -> u8;

impl Monoid for u8 {
    const IDENTITY: Self = 0;

    fn operator() -> impl Function<(Self, Self), Output = Self> {
        compose_nibbles
    }

    fn then(self, other: Self) -> Self {
        let [a, b] = [self, other].map(|it| Uint2::new(u32::from(it >> 4) + 1, it.into()));
        ((a.then(b).x - 1) << 4 | a.then(b).y & 15) as u8
    }

    fn any(random: &mut fastrand::Rng) -> Self {
        random.u8(..) & !16
    }
}

/// The first and the last of some floats, and their count in each of `N` bytes. It has padding.
#[derive(Clone, Copy, Debug, PartialEq, DeviceType)]
#[repr(C)]
pub struct Ends<const N: usize> {
    first: f32,
    last: f32,
    counts: [u8; N],
}

#[function(src = "T join(T a, T b) {
    if (a.first == 0) a.first = b.first;
    if (b.last != 0) a.last = b.last;
    for (int i = 0; i < sizeof a.counts; i++) a.counts[i] += b.counts[i];
    return a;
}")]
fn join<T: DeviceType>(a: T, b: T) -> T;

impl<const N: usize> Monoid for Ends<N> {
    const IDENTITY: Self = Self {
        first: 0.0,
        last: 0.0,
        counts: [0; N],
    };

    fn operator() -> impl Function<(Self, Self), Output = Self> {
        join
    }

    fn then(self, other: Self) -> Self {
        Self {
            first: if self.first == 0.0 {
                other.first
            } else {
                self.first
            },
            last: if other.last == 0.0 {
                self.last
            } else {
                other.last
            },
            counts: std::array::from_fn(|i| self.counts[i].wrapping_add(other.counts[i])),
        }
    }

    fn any(random: &mut fastrand::Rng) -> Self {
        Self {
            first: 1.0 + random.f32(),
            last: 1.0 + random.f32(),
            counts: [random.u8(..); N],
        }
    }
}
