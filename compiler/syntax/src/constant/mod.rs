//! Literals and integer arithmetic, for `#if` and for the tree alike.

pub mod literal;
mod value;

pub use value::{Integer, Value};

/// The value of an integer literal.
pub fn integer(text: &str) -> Option<i128> {
    literal::integer(text, Integer::WIDEST).map(|value| value.number)
}
