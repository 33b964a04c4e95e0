//! Reads OpenCL C and describes its kernels and the types that they take.
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the crate is internal")]

mod bind;
mod body;
mod constant;
mod embed;
mod error;
mod groups;
mod keyword;
mod lex;
mod limits;
mod parse;
mod portability;
mod preprocess;
mod read;
mod request;
mod reserved;
mod resolver;
mod source;
mod unit;

pub use body::Body;
pub use portability::DeviceDependence;
pub use read::read;
pub use request::{Define, Input, OpenKind, OpenName, Request, Standard};
pub use reserved::is_reserved;
pub use resolver::{FileSystem, Resolver};
pub use unit::{Kernel, Unit};
