//! This module implements C's integer arithmetic. A parameter named `int` is the type that narrower
//! operands are promoted to.

use crate::lex::{DependenceId, Symbol, symbol};
use crate::operator::Binary;
use clbind_model::Scalar;

/// An integer type of C, as its width and signedness.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Integer {
    pub bits: u32,
    pub is_signed: bool,
}

impl Integer {
    pub const INT: Self = Self::new(32, true);
    /// The type `size_t` on a 64-bit device.
    pub const SIZE: Self = Self::new(64, false);
    /// The type `intmax_t`, in which `#if` computes. It has 128 bits because OpenCL reserves
    /// `long long` for that width, and clang follows it.
    pub const WIDEST: Self = Self::new(128, true);

    pub const fn new(bits: u32, is_signed: bool) -> Self {
        Self { bits, is_signed }
    }

    pub fn of(scalar: Scalar) -> Self {
        Self::new(scalar.size() as u32 * 8, scalar.is_signed_integer())
    }

    /// Returns whether `number` is in this type's range.
    pub fn holds(self, number: i128) -> bool {
        self.wrap(number) == number
    }

    /// Returns `number` reduced to this type's range, in two's complement.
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

    /// Returns the type that C's usual arithmetic conversions give operands of this type and
    /// `other`.
    fn common(self, other: Self, int: Self) -> Self {
        let a = self.promoted(int);
        let b = other.promoted(int);
        if (a.bits, !a.is_signed) > (b.bits, !b.is_signed) {
            a
        } else {
            b
        }
    }
}

/// An integer constant with its type.
#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// The constant's value. An unsigned number of 128 bits is kept as its bit pattern.
    pub number: i128,
    pub ty: Integer,
    /// The id of the place where a generic influenced this value, or 0 if none did. A generic is a
    /// macro that gets its value only when the program is built.
    pub dependence: DependenceId,
    /// Whether the value results from a division by zero, which is harmless in an operand that is
    /// not used.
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

    /// Returns a value with another number and type, and with the `dependence` and `is_undefined`
    /// of `self`.
    fn derive(self, number: i128, ty: Integer) -> Self {
        let number = ty.wrap(number);
        Self { number, ty, ..self }
    }

    /// Returns this value, with the `dependence` and `is_undefined` of `other` merged into its own.
    fn tainted_by(mut self, other: Self) -> Self {
        self.dependence = self.dependence.max(other.dependence);
        self.is_undefined |= other.is_undefined;
        self
    }

    /// Applies the prefix operator `+`, `-`, `~` or `!` to this value.
    pub fn prefixed(self, operator: Symbol, int: Integer) -> Self {
        let ty = self.ty.promoted(int);
        match operator {
            symbol::MINUS => self.derive(self.number.wrapping_neg(), ty),
            symbol::COMPLEMENT => self.derive(!self.number, ty),
            symbol::NOT => self.derive((self.number == 0).into(), int),
            _ => self.cast(ty),
        }
    }

    /// Evaluates `self ? then : otherwise`.
    pub fn choose(self, then: Self, otherwise: Self, int: Integer) -> Self {
        let chosen = if self.number != 0 { then } else { otherwise };
        chosen
            .cast(then.ty.common(otherwise.ty, int))
            .tainted_by(self)
    }

    /// Applies a binary operator to this value and `right`.
    pub fn combined(self, operator: Binary, right: Self, int: Integer) -> Self {
        match operator {
            Binary::And | Binary::Or => return self.logical(operator == Binary::Or, right, int),
            Binary::ShiftLeft | Binary::ShiftRight => return self.shifted(operator, right, int),
            _ => {}
        }
        let ty = self.ty.common(right.ty, int);
        let a = ty.wrap(self.number);
        let b = ty.wrap(right.number);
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

    /// Evaluates `||` if `decisive` is true, and otherwise `&&`. An operand whose truth equals
    /// `decisive` and depends on no generic fixes the result, whatever the other operand is. A
    /// generic is a macro that gets its value only when the program is built.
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
        // OpenCL C takes a shift count modulo the width of the shifted type. Clang's preprocessor
        // does not.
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
