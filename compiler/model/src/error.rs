//! An error as a compiler's stages pass it around: cheap, and not yet placed in a file.

use std::sync::Arc;

/// Where a token is spelt, and the macro expansion that made it. 0 is none, for both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub position: u32,
    pub origin: u32,
}

/// What is wrong, and what to write instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: Option<Cause>,
    pub span: Span,
    pub message: String,
    pub help: String,
    /// For [`ErrorKind::DecidedLater`], the number of the `#if` or `##` that is to blame, or 0.
    pub dependence: u16,
    /// Another place that matters, and what happens there.
    pub note: Option<(&'static str, Span)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ErrorKind {
    /// No device builds it: `size_t` or `bool` by value, a pointer with no address space.
    #[default]
    Invalid,
    /// It names this type, which nothing declares.
    UnknownType(String),
    /// An open name decides it through `#if`, arithmetic or `##`.
    DecidedLater,
    /// It is good OpenCL C that has no host type: a pipe, a device queue, an incomplete struct.
    Unsupported,
    /// It is understood, but cannot be made memory-safe.
    Unsafe,
    /// It ends the reading, even inside a declaration that could be passed over.
    Fatal,
}

/// What the parser must tell from other errors of the same kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    UnexpectedToken,
    TypeTooDeep,
}

impl ErrorKind {
    pub fn at(
        self,
        at: impl Into<Span>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Arc<Error> {
        let (span, message, help) = (at.into(), message.into(), help.into());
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

    pub fn with_note(&self, message: &'static str, span: Span) -> Arc<Self> {
        let note = Some((message, span));
        Arc::new(Self {
            note,
            ..self.clone()
        })
    }
}
