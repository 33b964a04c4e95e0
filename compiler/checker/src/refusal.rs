//! Why a kernel cannot be made safe.

use clbind_model::{Error, ErrorKind, Span};
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Arc<Error>>;

/// A refusal of what is understood. Its kind tells it from the tree's own errors.
pub fn refuse<T>(span: Span, message: impl Into<String>, help: &str) -> Result<T> {
    Err(ErrorKind::Unsafe.at(span, message, help))
}
