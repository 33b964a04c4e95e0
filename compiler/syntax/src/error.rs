//! This module builds the errors that all stages report.

use crate::lex::{DependenceId, Kind, Symbols, Token};
use crate::limits;
pub use clbind_model::{Cause, Error, ErrorKind};
use std::sync::Arc;

pub type Result<T, E = Arc<Error>> = std::result::Result<T, E>;

/// Returns a fatal error at the token `at`, after which no more of the source is read.
pub fn fail<T>(at: Token, message: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(ErrorKind::Fatal.at(at, message, help))
}

/// Returns the fatal error for a limit that was passed. Its message is `subject`, followed by "the
/// limit of" and the number.
pub fn past_limit<T>(at: Token, subject: &str, limit: usize, help: &str) -> Result<T> {
    fail(at, format!("{subject} the limit of {limit}"), help)
}

pub fn expression_too_deep<T>(at: Token) -> Result<T> {
    let help = "split it into simpler ones";
    past_limit(at, "this expression is nested past", limits::NESTING, help)
}

/// Returns the error for a type that cannot be worked out, because it depends on the generic
/// `name`, which has no value yet. `how` says in what way it depends on it.
pub fn decided_later(at: Token, dependence: DependenceId, name: &str, how: &str) -> Arc<Error> {
    Arc::new(Error {
        kind: ErrorKind::DecidedLater,
        cause: None,
        span: at.into(),
        message: format!("`{name}` decides it {how}, but has no value until the program is built"),
        help: format!(
            "fix its value with `define({name} = ...)`; a generic can only be a whole element \
             type, field type or array length here"
        ),
        dependence,
        note: None,
    })
}

/// Returns the syntax error for finding `token` where `wanted` should be.
pub fn unexpected<T>(token: Token, symbols: &Symbols, wanted: &str) -> Result<T> {
    let found = match token.kind {
        Kind::End => "nothing more".to_owned(),
        Kind::String => "a string".to_owned(),
        _ => format!("`{}`", symbols.text(token.symbol)),
    };
    let help = format!("write {wanted} here, or see whether a macro is missing from `define(...)`");
    let error = ErrorKind::Invalid.at(token, format!("expected {wanted}, but found {found}"), help);
    Err(error.with_cause(Cause::UnexpectedToken))
}
