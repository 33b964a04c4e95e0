//! This module evaluates literals and integer arithmetic, both for `#if` and for the tree.

pub mod literal;
mod value;

pub use value::{Integer, Value};

/// Returns the value of an integer literal.
pub fn integer(text: &str) -> Option<i128> {
    literal::integer(text, Integer::WIDEST).map(|value| value.number)
}
