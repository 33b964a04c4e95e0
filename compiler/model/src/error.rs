//! The error type of the compiler's stages, which is cheap because it is not yet placed in a file.

use std::sync::Arc;

/// The position of a token, and the macro expansion that made it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Span {
    /// Where the token is written in the source, or 0 if that is unknown.
    pub position: u32,
    /// The macro expansion that made the token, or 0 if none did.
    pub origin: u32,
}

/// An error in OpenCL C, with what is wrong and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: Option<Cause>,
    pub span: Span,
    pub message: String,
    pub help: String,
    /// For [`ErrorKind::DecidedLater`], the number that identifies the `#if` or `##` which depends on a value that is
    /// not known yet, or 0 if there is none.
    pub dependence: u16,
    /// A message about another place that matters to the error, and that place.
    pub note: Option<(&'static str, Span)>,
}

/// The class of an [`Error`], which decides how the stages react to it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ErrorKind {
    /// The code builds on no device. Examples are a `size_t` or `bool` passed by value, and a pointer with
    /// no address space.
    #[default]
    Invalid,
    /// The code uses this name as a type, but nothing declares it.
    UnknownType(String),
    /// The code depends, through `#if`, arithmetic or `##`, on a generic or a macro whose value is not
    /// known yet.
    DecidedLater,
    /// The code is valid OpenCL C, but has no Rust type. Examples are a pipe, a device queue and an
    /// incomplete struct.
    Unsupported,
    /// The code is understood, but cannot be made memory-safe.
    Unsafe,
    /// The error stops the parser, even inside a declaration that could otherwise be skipped.
    Fatal,
}

/// A cause that the parser must distinguish from other errors of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    UnexpectedToken,
    TypeTooDeep,
}

impl ErrorKind {
    /// Returns an error of this kind at a position.
    pub fn at(
        self,
        at: impl Into<Span>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Arc<Error> {
        let span = at.into();
        let message = message.into();
        let help = help.into();
        Arc::new(Error {
            kind: self,
            cause: None,
            span,
            message,
            help,
            dependence: 0,
            note: None,
        })
    }
}

impl Error {
    pub fn with_cause(mut self: Arc<Self>, cause: Cause) -> Arc<Self> {
        Arc::make_mut(&mut self).cause = Some(cause);
        self
    }

    /// Returns a copy of this error with a note about another place.
    pub fn with_note(&self, message: &'static str, span: Span) -> Arc<Self> {
        let note = Some((message, span));
        Arc::new(Self {
            note,
            ..self.clone()
        })
    }
}
