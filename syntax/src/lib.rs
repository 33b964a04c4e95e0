//! Reads OpenCL C and describes its kernels and the types that they take.
//!
//! This crate is internal to [clbind](https://docs.rs/clbind). **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]

mod diagnostic;
mod model;
mod request;
mod scalar;

pub use diagnostic::{Diagnostic, Location, Note};
pub use model::*;
pub use request::{Define, Input, OpenKind, OpenName, Request, Standard};
pub use scalar::Scalar;

/// The tokens of a function's body.
#[derive(Clone, Debug, Default)]
pub struct Body;
