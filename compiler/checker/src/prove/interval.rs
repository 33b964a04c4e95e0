//! Strided intervals, and the integer arithmetic that they need.

#[cfg(test)]
mod tests;

/// The integers from `low` to `high` in steps of `stride`. Both ends are members, so an interval is never empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
    /// The distance between neighbouring members, or 0 if there is only one member.
    pub stride: u64,
}

/// Returns the greatest common divisor of two numbers, which is 0 only if both are 0.
pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b > 0 && a != 1 {
        let remainder = a % b;
        a = b;
        b = remainder;
    }
    a
}

/// Returns the magnitude of `n` if that fits a `u64`, or else the greatest power of two that fits and divides `n`.
pub fn as_stride(n: i128) -> u64 {
    u64::try_from(n.unsigned_abs()).unwrap_or(1 << n.trailing_zeros().min(63))
}

/// Returns the same as `a.checked_mul(b)`, but many times as fast if both factors fit 64 bits.
pub fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// Returns `a / b`, rounded down. The divisor `b` must be positive.
pub fn floor(a: i128, b: i128) -> i128 {
    if b == 1 { a } else { a.div_euclid(b) }
}

impl Interval {
    /// Makes the interval of all integers from `low` to `high`, which must not be less than `low`.
    pub fn new(low: i128, high: i128) -> Self {
        Self::strided(low, high, 1)
    }

    /// Makes an interval whose ends are a multiple of `stride` apart. A stride of 0 counts as 1.
    pub fn strided(low: i128, high: i128, stride: u64) -> Self {
        Self {
            low,
            high,
            stride: if low == high { 0 } else { stride.max(1) },
        }
    }

    /// Makes the interval of the multiples of `stride` from `low` to `high`. There must be at least one.
    pub fn multiples(low: i128, high: i128, stride: u64) -> Self {
        let step = i128::from(stride.max(1));
        Self::strided(-floor(-low, step) * step, floor(high, step) * step, stride)
    }

    /// Makes the interval whose only member is `value`.
    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    /// Returns the interval's member, if it has only one.
    pub fn value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// Returns a common divisor of all members, or 0 if the only member is 0.
    pub fn divisor(self) -> u64 {
        gcd(as_stride(self.low), self.stride)
    }

    /// Returns the greatest absolute value of any member.
    pub fn magnitude(self) -> i128 {
        self.high.max(-self.low)
    }

    /// Returns the smallest interval that contains both intervals.
    pub fn hull(self, other: Self) -> Self {
        let stride = gcd(
            gcd(self.stride, other.stride),
            as_stride(self.low - other.low),
        );
        Self::strided(self.low.min(other.low), self.high.max(other.high), stride)
    }

    /// Returns the integers from `low` to `high` that are congruent to this interval's members modulo its stride, if
    /// there are any. The result may reach past this interval. A stride of 0 counts as 1.
    pub fn with_bounds(self, low: i128, high: i128) -> Option<Self> {
        let step = i128::from(self.stride.max(1));
        let low = self.low - floor(self.low - low, step) * step;
        let high = self.low + floor(high - self.low, step) * step;
        (low <= high).then(|| Self::strided(low, high, self.stride))
    }

    /// Returns the members that lie from `low` to `high`, if there are any.
    pub fn clip(self, low: i128, high: i128) -> Option<Self> {
        if low <= self.low && self.high <= high {
            return Some(self);
        }
        (low <= self.high && self.low <= high)
            .then(|| self.with_bounds(low.max(self.low), high.min(self.high)))?
    }

    /// Returns an interval for the results of an operation that takes its extreme values at the ends of its operands.
    /// Returns `None` if the operation fails at a pair of ends, or its result there fails [`is_below_limit`].
    pub fn corners(
        self,
        other: Self,
        operation: impl Fn(i128, i128) -> Option<i128>,
    ) -> Option<Self> {
        let mut low = i128::MAX;
        let mut high = i128::MIN;
        for a in [self.low, self.high] {
            for b in [other.low, other.high] {
                let value = operation(a, b).filter(|&value| is_below_limit(value))?;
                low = low.min(value);
                high = high.max(value);
            }
        }
        Some(Self::new(low, high))
    }

    /// Returns an interval that contains all products of members of the two intervals, unless
    /// one fails [`is_below_limit`].
    pub fn product(self, other: Self) -> Option<Self> {
        let range = self.corners(other, multiply)?;
        let stride = self.divisor().checked_mul(other.divisor()).unwrap_or(1);
        Some(Self::strided(range.low, range.high, stride))
    }
}

/// Whether a number's magnitude is below 2^120, so that a sum of a few such numbers cannot overflow an `i128`.
/// The ends of every interval are below this limit.
pub fn is_below_limit(value: i128) -> bool {
    value.unsigned_abs() < 1 << 120
}
