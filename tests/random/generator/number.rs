//! The scalar and vector types of OpenCL C.

use fastrand::Rng;
use std::fmt;

const SCALARS: [&str; 12] = [
    "char", "uchar", "short", "ushort", "int", "int", "uint", "uint", "long", "ulong", "float",
    "float",
];

#[derive(Clone, Copy, PartialEq)]
pub struct Number {
    pub scalar: &'static str,
    pub lanes: usize,
}

impl Number {
    pub const INT: Self = Self::scalar("int");
    pub const UINT: Self = Self::scalar("uint");
    pub const FLOAT: Self = Self::scalar("float");

    pub const fn scalar(scalar: &'static str) -> Self {
        Self { scalar, lanes: 1 }
    }

    pub fn random(rng: &mut Rng) -> Self {
        const LANES: [usize; 10] = [1, 1, 1, 1, 1, 2, 3, 4, 4, 8];
        Self {
            scalar: SCALARS[rng.usize(..SCALARS.len())],
            lanes: LANES[rng.usize(..LANES.len())],
        }
    }

    pub fn with_lanes(self, lanes: usize) -> Self {
        Self { lanes, ..self }
    }

    pub fn is_float(self) -> bool {
        self.scalar == "float"
    }

    pub fn is_unsigned(self) -> bool {
        self.scalar.starts_with('u')
    }

    pub fn scalar_bytes(self) -> usize {
        match self.scalar.trim_start_matches('u') {
            "char" => 1,
            "short" => 2,
            "long" => 8,
            _ => 4,
        }
    }

    /// Whether arithmetic wraps. A narrow scalar is promoted to `int`, where it could overflow.
    pub fn wraps(self) -> bool {
        self.is_unsigned() && (self.lanes > 1 || self.scalar_bytes() >= 4)
    }

    /// A mask that keeps the product of two values inside the type.
    pub fn small_mask(self) -> u32 {
        match self.scalar_bytes() {
            1 => 7,
            2 => 127,
            _ => 4095,
        }
    }

    /// A `uint` that depends on all the bits of `value`, except for those of a NaN.
    pub fn bits_of(self, value: &str) -> String {
        let lane_bits = |lane: usize| {
            let part = match self.lanes {
                1 => value.to_owned(),
                _ => format!("{value}.s{lane}"),
            };
            let bits = match self.scalar {
                "float" => format!("(isnan({part}) ? 1u : as_uint({part}))"),
                "long" | "ulong" => format!("(uint)({part} ^ {part} >> 32)"),
                _ => format!("(uint){part}"),
            };
            format!("{}u * {bits}", 2 * lane + 1)
        };
        Vec::from_iter((0..self.lanes).map(lane_bits)).join(" + ")
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lanes {
            1 => write!(f, "{}", self.scalar),
            lanes => write!(f, "{}{lanes}", self.scalar),
        }
    }
}
