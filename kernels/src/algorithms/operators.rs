//! The operators that clbind-kernels supplies.

use crate::fusion::commutative;
use clbind::{DeviceType, function};

#[function(expr = "a + b")]
fn add<T: DeviceType>(a: T, b: T) -> T;

#[function(expr = "a * b")]
fn mul<T: DeviceType>(a: T, b: T) -> T;

#[function(expr = "b < a || a != a ? b : a")]
fn lesser<T: DeviceType>(a: T, b: T) -> T;

#[function(expr = "b > a || a != a ? b : a")]
fn greater<T: DeviceType>(a: T, b: T) -> T;

/// `a + b`, for scalars and vectors. Integers wrap. Its identity is zero.
///
/// ```
/// use clbind::Int2;
/// use clbind_kernels::algorithms::{Add, reduce};
///
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[Int2::new(1, 2), Int2::new(3, 4)])?;
/// assert_eq!(reduce(&queue, &x, Int2::splat(0), Add)?, Int2::new(4, 6));
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Add;
commutative!(Add, add);

/// `a * b`, for scalars and, lane by lane, for vectors. Integers wrap. Its identity is one.
///
/// ```
/// use clbind_kernels::algorithms::{Mul, reduce};
///
/// let queue = clbind::Queue::new()?;
/// assert_eq!(reduce(&queue, &queue.upload(&[2, 3, 4])?, 1, Mul)?, 24);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Mul;
commutative!(Mul, mul);

/// The lesser of two scalars, or of each lane of two vectors. NaN is passed over, as by [`f32::min`]. Its
/// identity is the type's `MAX` or `INFINITY`.
///
/// ```
/// use clbind_kernels::algorithms::{Min, reduce};
///
/// let queue = clbind::Queue::new()?;
/// let x = queue.upload(&[2.0, f32::NAN, 1.0])?;
/// assert_eq!(reduce(&queue, &x, f32::INFINITY, Min)?, 1.0);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Min;
commutative!(Min, lesser);

/// The greater of two scalars, or of each lane of two vectors. NaN is passed over, as by [`f32::max`]. Its
/// identity is the type's `MIN` or `NEG_INFINITY`.
///
/// ```
/// use clbind_kernels::algorithms::{Max, reduce};
///
/// let queue = clbind::Queue::new()?;
/// assert_eq!(reduce(&queue, &queue.upload(&[-3, -1])?, i32::MIN, Max)?, -1);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Max;
commutative!(Max, greater);
