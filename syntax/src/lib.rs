//! Reads OpenCL C and describes its kernels and the types that they take.
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]

mod bind;
mod body;
mod constant;
mod diagnostic;
mod embed;
mod fault;
mod groups;
mod lex;
mod limits;
mod literal;
mod model;
mod parse;
mod preprocess;
mod read;
mod report;
mod request;
mod reserved;
mod scalar;
mod source;
mod suggest;

pub use body::Body;
pub use diagnostic::{Diagnostic, Location, Note};
pub use literal::Number;
pub use model::*;
pub use read::read;
pub use report::{Anchor, INLINE_NAME, Uncertainty};
pub use request::{Define, Input, OpenKind, OpenName, Request, Standard};
pub use reserved::is_reserved;
pub use scalar::Scalar;
pub use suggest::{nearest, nearest_file};
