//! Intervals with strides.

/// The numbers from `low` to `high` in steps of `stride`, which is 0 if there is only one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
    pub stride: u64,
}

pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b > 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a
}

/// A divisor of `n` that fits a stride.
pub fn as_stride(n: i128) -> u64 {
    u64::try_from(n.unsigned_abs()).unwrap_or(1 << n.trailing_zeros().min(63))
}

/// `checked_mul`, which is many times as fast for factors of 64 bits.
pub fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// `a / b`, rounded down, for a positive `b`.
pub fn floor(a: i128, b: i128) -> i128 {
    if b == 1 { a } else { a.div_euclid(b) }
}

impl Interval {
    pub fn new(low: i128, high: i128) -> Self {
        Self::strided(low, high, 1)
    }

    pub fn strided(low: i128, high: i128, stride: u64) -> Self {
        Self {
            low,
            high,
            stride: if low == high { 0 } else { stride.max(1) },
        }
    }

    /// The multiples of `stride` between two numbers that have one between them.
    pub fn multiples(low: i128, high: i128, stride: u64) -> Self {
        let step = i128::from(stride.max(1));
        Self::strided(-floor(-low, step) * step, floor(high, step) * step, stride)
    }

    pub fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub fn value(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// What all of its numbers are multiples of.
    pub fn divisor(self) -> u64 {
        gcd(as_stride(self.low), self.stride)
    }

    pub fn magnitude(self) -> i128 {
        self.high.max(-self.low)
    }

    pub fn hull(self, other: Self) -> Self {
        let stride = gcd(
            gcd(self.stride, other.stride),
            as_stride(self.low - other.low),
        );
        Self::strided(self.low.min(other.low), self.high.max(other.high), stride)
    }

    /// The numbers from `low` to `high` that continue its steps, if there are any.
    pub fn in_step(self, low: i128, high: i128) -> Option<Self> {
        let step = i128::from(self.stride.max(1));
        let low = self.low - floor(self.low - low, step) * step;
        let high = self.low + floor(high - self.low, step) * step;
        (low <= high).then(|| Self::strided(low, high, self.stride))
    }

    /// Its numbers from `low` to `high`, if it has any.
    pub fn clip(self, low: i128, high: i128) -> Option<Self> {
        if low <= self.low && self.high <= high {
            return Some(self);
        }
        (low <= self.high && self.low <= high)
            .then(|| self.in_step(low.max(self.low), high.min(self.high)))?
    }

    /// The least and the most of an operation that has them at the ends of its operands.
    pub fn corners(
        self,
        other: Self,
        operation: impl Fn(i128, i128) -> Option<i128>,
    ) -> Option<Self> {
        let (mut low, mut high) = (i128::MAX, i128::MIN);
        for a in [self.low, self.high] {
            for b in [other.low, other.high] {
                let value = operation(a, b).filter(|&value| is_tame(value))?;
                (low, high) = (low.min(value), high.max(value));
            }
        }
        Some(Self::new(low, high))
    }

    pub fn product(self, other: Self) -> Option<Self> {
        let all = self.corners(other, multiply)?;
        let stride = self.divisor().checked_mul(other.divisor()).unwrap_or(1);
        Some(Self::strided(all.low, all.high, stride))
    }
}

/// Whether sums of a few such numbers cannot overflow. The ends of every interval are tame.
pub fn is_tame(value: i128) -> bool {
    value.unsigned_abs() < 1 << 120
}
