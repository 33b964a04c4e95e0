//! Makes a kernel memory-safe: a typed tree in, and out a program in which every access is checked.
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the crate is internal")]

mod check;
mod loops;
mod options;
mod origins;
mod print;
mod reach;
mod refusal;
mod uniformity;

pub use check::{Checked, check};
pub use options::checked_options;
