//! The data that clbind's crates share: types, layout, signatures, formulas, diagnostics and line maps.
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "internal, and most names are OpenCL C's own")]

pub mod checks;
mod compare;
mod diagnostic;
mod error;
pub mod formula;
mod inline;
pub mod instruments;
mod layout;
mod line_map;
mod log;
mod number;
mod records;
mod scalar;
pub mod shape;
mod signature;
mod suggest;
mod types;

pub use compare::{Declared, HostKind, HostType, Mismatch, Subject};
pub use diagnostic::{Diagnostic, Location, Note, counted};
pub use error::{Cause, Error, ErrorKind, Span};
pub use inline::{Anchor, INLINE_NAME};
pub use layout::{Layout, Placer};
pub use line_map::{Embedded, Run};
pub use log::{USE_VERSION_2, first_error_in};
pub use number::Number;
pub use records::{Enum, Field, Names, Record, Types};
pub use scalar::Scalar;
pub use signature::{Parameter, Passing, Pointer, Signature};
pub use suggest::{is_one_edit_apart, nearest, suggestion};
pub use types::{Access, ImageKind, Length, Qualified, Qualifiers, Space, Type};
