//! Makes a kernel memory-safe: a typed tree in, and out a program in which every access is checked,
//! a lean one with fewer checks, and what a launch must prove to run that one.
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the crate is internal")]

mod check;
mod claims;
mod follow;
mod loops;
mod options;
mod order;
mod origins;
mod print;
mod private_memory;
mod proof;
mod prove;
mod purity;
mod queries;
mod reach;
mod refusal;
mod terms;
mod trial;
mod uniformity;

pub use check::{Checked, check};
pub use options::checked_options;
pub use print::{Cuts, Printed};
pub use proof::Proof;
pub use trial::refusals;
