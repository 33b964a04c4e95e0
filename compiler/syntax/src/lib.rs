//! This crate reads OpenCL C, and describes its kernels and the types that they take.
//!
//! Some macros get their values only when the program is built. Each is an [`OpenName`], and the
//! comments call it a generic.
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the crate is internal")]

mod bind;
mod body;
mod branches;
mod builtin;
mod check;
mod constant;
mod constants;
mod counterparts;
mod depth;
mod embed;
mod error;
mod keyword;
mod lex;
mod limits;
mod operator;
mod parse;
mod preprocess;
mod print;
mod probe;
mod read;
mod request;
mod reserved;
mod resolver;
mod source;
mod split;
pub mod tree;
mod unit;
mod variants;

pub use body::Body;
pub use branches::Branches;
pub use builtin::{Builtin, Effect};
pub use constants::constants;
pub use limits::{CHAIN, NESTING, TYPE_BYTES};
pub use operator::{Binary, Unary};
pub use print::{Conversions, Linked, TypePrinter, print, without_trigraphs};
pub use probe::Probes;
pub use read::{Parsed, embed_only, parse, read};
pub use request::{
    Define, FunctionGeneric, Input, OpenKind, OpenName, Request, Standard, refusal_of_option,
};
pub use reserved::is_reserved;
pub use resolver::{FileSystem, NoFiles, Resolver, tidy};
pub use source::string_literal;
pub use split::{kernels_that_ignore_groups, kernels_with_barriers};
pub use unit::{KernelDefinition, NO_KERNELS, Unit};
