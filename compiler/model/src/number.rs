//! Numbers, and their spelling in OpenCL C, which keeps each one's type and exact bits.

use crate::Scalar;
use std::fmt;

/// A value of a [`Scalar`] type. `Display` spells it as an OpenCL C expression with no spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Number {
    pub scalar: Scalar,
    /// The bits of a float, or the value of an integer extended to 64 bits.
    pub bits: u64,
}

impl Number {
    /// Returns `value` as an integer of the type `scalar`, or `None` if that type cannot hold it.
    pub const fn integer(scalar: Scalar, value: i128) -> Option<Self> {
        let (min, max) = Self::range(scalar);
        if scalar.is_float() || value < min || value > max {
            return None;
        }
        let bits = value as u64;
        Some(Self { scalar, bits })
    }

    /// Returns the least and the greatest value of an integer type.
    pub const fn range(scalar: Scalar) -> (i128, i128) {
        let count = 1i128 << (8 * scalar.size());
        if scalar.is_signed_integer() {
            (-count / 2, count / 2 - 1)
        } else {
            (0, count - 1)
        }
    }

    /// Returns this number's value. The number must be an integer.
    pub const fn value(self) -> i128 {
        if self.scalar.is_signed_integer() {
            self.bits as i64 as i128
        } else {
            self.bits as i128
        }
    }

    /// Writes this integer as a literal with `suffix`, in parentheses if it is negative.
    fn spell_integer(self, suffix: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.value();
        if value >= 0 {
            write!(f, "{value}{suffix}")
        } else if self.scalar.size() >= 4 && value == Self::range(self.scalar).0 {
            // C has no negative literals, and the magnitude of the least value would not fit the type.
            write!(f, "({}{suffix}-1)", value + 1)
        } else {
            write!(f, "({value}{suffix})")
        }
    }

    /// Writes this float as an exact hexadecimal literal. Its type has `fraction_bits` bits of fraction.
    fn spell_float(self, fraction_bits: u32, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.scalar.name();
        let width = 8 * self.scalar.size() as u32;
        let top_exponent = (1u64 << (width - 1 - fraction_bits)) - 1;
        let exponent = (self.bits >> fraction_bits) & top_exponent;
        let fraction = self.bits & ((1 << fraction_bits) - 1);
        let is_negative = self.bits >> (width - 1) & 1 == 1;
        let magnitude = if exponent < top_exponent {
            let digits = fraction_bits.div_ceil(4) as usize;
            let fraction = fraction << (4 * digits as u32 - fraction_bits);
            let power = exponent.max(1) as i64 - (top_exponent / 2) as i64;
            let suffix = if width == 64 { "" } else { "f" };
            format!("0x{}.{fraction:0digits$x}p{power}{suffix}", exponent.min(1))
        } else if fraction == 0 {
            "INFINITY".to_owned()
        } else {
            // No literal can state a NaN's payload, so the bits are reinterpreted.
            let bits = self.bits;
            return match self.scalar {
                Scalar::Half => write!(f, "as_half((ushort){bits:#x})"),
                Scalar::Float => write!(f, "as_float({bits:#x}u)"),
                _ => write!(f, "as_double({bits:#x}UL)"),
            };
        };
        let sign = if is_negative { "-" } else { "" };
        if self.scalar == Scalar::Half || self.scalar == Scalar::Double && exponent == top_exponent
        {
            write!(f, "(({name}){sign}{magnitude})")
        } else if is_negative {
            write!(f, "(-{magnitude})")
        } else {
            f.write_str(&magnitude)
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.scalar {
            Scalar::Half => self.spell_float(10, f),
            Scalar::Float => self.spell_float(23, f),
            Scalar::Double => self.spell_float(52, f),
            Scalar::Uint => self.spell_integer("u", f),
            Scalar::Long => self.spell_integer("L", f),
            Scalar::Ulong => self.spell_integer("UL", f),
            // C has no literals of narrower types, and promotes their values to `int` anyway.
            _ => self.spell_integer("", f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Number, Scalar};

    #[test]
    fn integers_carry_their_type() {
        let spell = |scalar, value| Number::integer(scalar, value).map(|n| n.to_string());
        assert_eq!(spell(Scalar::Uint, 4).unwrap(), "4u");
        assert_eq!(spell(Scalar::Ulong, 16).unwrap(), "16UL");
        assert_eq!(spell(Scalar::Char, -128).unwrap(), "(-128)");
        assert_eq!(spell(Scalar::Int, -1 << 31).unwrap(), "(-2147483647-1)");
        assert_eq!(spell(Scalar::Uchar, 256), None);
        assert_eq!(spell(Scalar::Uint, -1), None);
    }

    #[test]
    fn floats_are_exact() {
        let spell = |scalar, bits| Number { scalar, bits }.to_string();
        assert_eq!(spell(Scalar::Float, 0x3dcc_cccd), "0x1.99999ap-4f");
        assert_eq!(spell(Scalar::Float, 1), "0x0.000002p-126f");
        assert_eq!(spell(Scalar::Half, 0xbe00), "((half)-0x1.800p0f)");
        assert_eq!(spell(Scalar::Double, 0x7ff << 52), "((double)INFINITY)");
    }
}
