//! An error as the stages pass it around: cheap, and not yet placed in a file.

use crate::lex::{Doubt, Symbol, Token};
use std::rc::Rc;

/// A value, or why there is none.
pub type Outcome<T> = Result<T, Rc<Fault>>;

/// What is wrong at a token, and what to write instead.
#[derive(Clone, Debug)]
pub struct Fault {
    pub cause: Cause,
    pub at: Token,
    pub message: String,
    pub help: String,
}

/// The class of a [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Invalid,
    Unsupported,
    UnknownType(Symbol),
    /// An open name decides it, through this doubt if the way is indirect.
    DecidedLater(Doubt),
    /// It ends the reading, even inside a declaration that could be passed over.
    Fatal,
}

impl Cause {
    pub fn at(self, at: Token, message: impl Into<String>, help: impl Into<String>) -> Rc<Fault> {
        Rc::new(Fault {
            cause: self,
            at,
            message: message.into(),
            help: help.into(),
        })
    }
}

/// Ends the reading.
pub fn fail<T>(at: Token, message: impl Into<String>, help: impl Into<String>) -> Outcome<T> {
    Err(Cause::Fatal.at(at, message, help))
}

/// The fault of a type that the open name `name` decides in a way that cannot be followed.
pub fn decided_later(at: Token, doubt: Doubt, name: &str, how: &str) -> Rc<Fault> {
    Cause::DecidedLater(doubt).at(
        at,
        format!("`{name}` decides it {how}, but has no value until the program is built"),
        format!(
            "fix its value with `define({name} = ...)`; a generic can only be a whole element \
             type, field type or array length here"
        ),
    )
}
