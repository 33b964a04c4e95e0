//! This module defines C's operators, with their spellings and their precedence.

use crate::lex::{Symbol, symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Plus,
    Minus,
    Not,
    Complement,
    Dereference,
    Address,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

impl Unary {
    /// Returns the prefix operator that the token `sign` spells, if it spells one.
    pub(crate) fn prefix(sign: Symbol) -> Option<Self> {
        Some(match sign {
            symbol::PLUS => Self::Plus,
            symbol::MINUS => Self::Minus,
            symbol::NOT => Self::Not,
            symbol::COMPLEMENT => Self::Complement,
            symbol::STAR => Self::Dereference,
            symbol::BIT_AND => Self::Address,
            symbol::INCREMENT => Self::PreIncrement,
            symbol::DECREMENT => Self::PreDecrement,
            _ => return None,
        })
    }

    /// Returns the operator's spelling in C.
    pub fn sign(self) -> &'static str {
        ["+", "-", "!", "~", "*", "&", "++", "--", "++", "--"][self as usize]
    }

    /// Returns the addition or subtraction that `++` or `--` applies to its operand, and `None` for
    /// other operators.
    pub fn step(self) -> Option<Binary> {
        match self {
            Self::PreIncrement | Self::PostIncrement => Some(Binary::Add),
            Self::PreDecrement | Self::PostDecrement => Some(Binary::Subtract),
            _ => None,
        }
    }

    pub fn is_postfix(self) -> bool {
        matches!(self, Self::PostIncrement | Self::PostDecrement)
    }
}

macro_rules! binary {
    ($($name:ident $sign:literal $precedence:literal $symbol:ident $($assigning:ident)?,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Binary { $($name),+ }

        impl Binary {
            /// Returns the binary operator that the token `sign` spells, if it spells one.
            pub(crate) fn of(sign: Symbol) -> Option<Self> {
                match sign { $(symbol::$symbol => Some(Self::$name),)+ _ => None }
            }

            /// Returns the operator that a compound assignment such as `+=` applies, if `sign`
            /// spells one.
            pub(crate) fn assigning(sign: Symbol) -> Option<Self> {
                match sign { $($(symbol::$assigning => Some(Self::$name),)?)+ _ => None }
            }

            /// Returns the operator's spelling in C.
            pub fn sign(self) -> &'static str {
                match self { $(Self::$name => $sign),+ }
            }

            /// Returns the operator's precedence, where a higher number binds more tightly. On this
            /// scale, assignment has 1 and `?:` has 2.
            pub fn precedence(self) -> u8 {
                match self { $(Self::$name => $precedence),+ }
            }
        }
    };
}

binary! {
    Multiply "*" 12 STAR STAR_ASSIGN,
    Divide "/" 12 SLASH SLASH_ASSIGN,
    Remainder "%" 12 PERCENT PERCENT_ASSIGN,
    Add "+" 11 PLUS PLUS_ASSIGN,
    Subtract "-" 11 MINUS MINUS_ASSIGN,
    ShiftLeft "<<" 10 SHIFT_LEFT SHIFT_LEFT_ASSIGN,
    ShiftRight ">>" 10 SHIFT_RIGHT SHIFT_RIGHT_ASSIGN,
    Less "<" 9 LESS,
    Greater ">" 9 GREATER,
    AtMost "<=" 9 AT_MOST,
    AtLeast ">=" 9 AT_LEAST,
    Equal "==" 8 EQUAL,
    Unequal "!=" 8 UNEQUAL,
    BitAnd "&" 7 BIT_AND BIT_AND_ASSIGN,
    BitXor "^" 6 BIT_XOR BIT_XOR_ASSIGN,
    BitOr "|" 5 BIT_OR BIT_OR_ASSIGN,
    And "&&" 4 AND,
    Or "||" 3 OR,
    Comma "," 0 COMMA,
}

impl Binary {
    /// The precedence of `||`, the weakest operator that is stronger than `?:`.
    pub(crate) const WEAKEST: u8 = 3;

    /// Returns whether this is a relational or an equality operator.
    pub fn compares(self) -> bool {
        matches!(self.precedence(), 8 | 9)
    }

    pub fn is_logical(self) -> bool {
        matches!(self, Self::And | Self::Or)
    }

    pub fn shifts(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    pub(crate) fn needs_integers(self) -> bool {
        self.shifts()
            || matches!(
                self,
                Self::Remainder | Self::BitAnd | Self::BitXor | Self::BitOr
            )
    }
}
