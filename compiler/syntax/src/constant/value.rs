//! C's integer arithmetic.

use crate::lex::{DependenceId, Symbol, symbol};
use crate::operator::Binary;
use clbind_model::Scalar;

/// An integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    pub const INT: Self = Self::new(32, true);
    pub const SIZE: Self = Self::new(64, false);
    /// `intmax_t`, the type of `#if`. OpenCL reserves `long long` for 128 bits, and clang obliges.
    pub const WIDEST: Self = Self::new(128, true);

    pub const fn new(bits: u32, is_signed: bool) -> Self {
        Self { bits, is_signed }
    }

    pub fn of(scalar: Scalar) -> Self {
        Self::new(scalar.size() as u32 * 8, scalar.is_signed_integer())
    }

    pub fn holds(self, number: i128) -> bool {
        self.wrap(number) == number
    }

    fn wrap(self, number: i128) -> i128 {
        let spare = 128 - self.bits;
        match self.is_signed {
            true => (number << spare) >> spare,
            false => ((number << spare) as u128 >> spare) as i128,
        }
    }

    fn promoted(self, int: Self) -> Self {
        if self.bits < int.bits { int } else { self }
    }

    /// The usual arithmetic conversions.
    fn common(self, other: Self, int: Self) -> Self {
        let (a, b) = (self.promoted(int), other.promoted(int));
        if (a.bits, !a.is_signed) > (b.bits, !b.is_signed) {
            a
        } else {
            b
        }
    }
}

/// A number with its type.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// An unsigned number of 128 bits is kept as its bit pattern.
    pub number: i128,
    pub ty: Integer,
    /// Why it would be another number with another value of an open name.
    pub dependence: DependenceId,
    /// Whether it comes of dividing by zero, which is harmless in an operand that is not used.
    pub is_undefined: bool,
}

impl Value {
    pub fn new(number: i128, ty: Integer) -> Self {
        Self {
            number: ty.wrap(number),
            ty,
            dependence: 0,
            is_undefined: false,
        }
    }

    pub fn cast(self, ty: Integer) -> Self {
        self.derive(self.number, ty)
    }

    fn derive(self, number: i128, ty: Integer) -> Self {
        let number = ty.wrap(number);
        Self { number, ty, ..self }
    }

    fn tainted_by(mut self, other: Self) -> Self {
        self.dependence = self.dependence.max(other.dependence);
        self.is_undefined |= other.is_undefined;
        self
    }

    pub fn prefixed(self, operator: Symbol, int: Integer) -> Self {
        let ty = self.ty.promoted(int);
        match operator {
            symbol::MINUS => self.derive(self.number.wrapping_neg(), ty),
            symbol::COMPLEMENT => self.derive(!self.number, ty),
            symbol::NOT => self.derive((self.number == 0).into(), int),
            _ => self.cast(ty),
        }
    }

    pub fn choose(self, then: Self, otherwise: Self, int: Integer) -> Self {
        let chosen = if self.number != 0 { then } else { otherwise };
        chosen
            .cast(then.ty.common(otherwise.ty, int))
            .tainted_by(self)
    }

    pub fn combined(self, operator: Binary, right: Self, int: Integer) -> Self {
        match operator {
            Binary::And | Binary::Or => return self.logical(operator == Binary::Or, right, int),
            Binary::ShiftLeft | Binary::ShiftRight => return self.shifted(operator, right, int),
            _ => {}
        }
        let ty = self.ty.common(right.ty, int);
        let (a, b) = (ty.wrap(self.number), ty.wrap(right.number));
        let order = if ty.is_signed {
            a.cmp(&b)
        } else {
            (a as u128).cmp(&(b as u128))
        };
        let mut result = self.tainted_by(right);
        let (number, ty) = match operator {
            Binary::Divide | Binary::Remainder if b == 0 => {
                result.is_undefined = true;
                (0, ty)
            }
            Binary::Divide if ty.is_signed => (a.wrapping_div(b), ty),
            Binary::Divide => ((a as u128 / b as u128) as i128, ty),
            Binary::Remainder if ty.is_signed => (a.wrapping_rem(b), ty),
            Binary::Remainder => ((a as u128 % b as u128) as i128, ty),
            Binary::Multiply => (a.wrapping_mul(b), ty),
            Binary::Add => (a.wrapping_add(b), ty),
            Binary::Subtract => (a.wrapping_sub(b), ty),
            Binary::BitAnd => (a & b, ty),
            Binary::BitXor => (a ^ b, ty),
            Binary::BitOr => (a | b, ty),
            Binary::Less => (order.is_lt().into(), int),
            Binary::Greater => (order.is_gt().into(), int),
            Binary::AtMost => (order.is_le().into(), int),
            Binary::AtLeast => (order.is_ge().into(), int),
            Binary::Equal => (order.is_eq().into(), int),
            _ => (order.is_ne().into(), int),
        };
        result.derive(number, ty)
    }

    /// `&&` or `||`. An operand that is certainly `decisive` settles it, whatever the other is.
    fn logical(self, decisive: bool, right: Self, int: Integer) -> Self {
        let decides = |value: Self| (value.number != 0) == decisive;
        let result = if decides(self) && self.dependence == 0 {
            self
        } else if decides(right) && right.dependence == 0 && self.dependence != 0 {
            right
        } else {
            self.tainted_by(right)
        };
        let truth = (decides(self) || decides(right)) == decisive;
        result.derive(truth.into(), int)
    }

    fn shifted(self, operator: Binary, right: Self, int: Integer) -> Self {
        let ty = self.ty.promoted(int);
        // OpenCL C takes the count modulo the width. Clang's preprocessor does not.
        let count = match int == Integer::WIDEST {
            true => u32::try_from(right.number).unwrap_or(u32::MAX),
            false => right.number as u32 % ty.bits,
        };
        let number = match operator {
            Binary::ShiftLeft => self.number.checked_shl(count).unwrap_or(0),
            _ if ty.is_signed => self.number >> count.min(127),
            _ => (self.number as u128 >> count.min(127)) as i128,
        };
        self.tainted_by(right).derive(number, ty)
    }
}
