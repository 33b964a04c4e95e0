//! Why a kernel cannot be made safe.

use clbind_model::checks::MAX_PRIVATE_ALIGNMENT;
use clbind_model::{Error, ErrorKind, Space, Span};
use std::sync::Arc;

pub type Result<T> = std::result::Result<T, Arc<Error>>;

/// Returns the error for code that is understood but cannot be made safe. Its kind, `ErrorKind::Unsafe`, tells it from
/// the parser's errors.
pub fn refuse<T>(span: Span, message: impl Into<String>, help: &str) -> Result<T> {
    Err(ErrorKind::Unsafe.at(span, message, help))
}

/// Refuses a construct for which the checker has no meaning.
pub fn refuse_unknown<T>(span: Span) -> Result<T> {
    let help = "write it in plain OpenCL C";
    refuse(span, "clbind does not understand this", help)
}

/// Refuses to convert a pointer to the address space `to`.
pub fn refuse_change_of_space<T>(span: Span, to: Space) -> Result<T> {
    let message = format!("this pointer may not point to `{}` memory", to.name());
    refuse(span, message, "keep its address space")
}

/// Refuses a private variable that would be aligned too much.
pub fn refuse_private_alignment<T>(span: Span) -> Result<T> {
    let message = format!("this would be aligned past the limit of {MAX_PRIVATE_ALIGNMENT} bytes");
    let help = "lower the alignments of private variables and of what pointers lead to";
    refuse(span, message, help)
}
