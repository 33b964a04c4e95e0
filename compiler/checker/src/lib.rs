//! Makes a kernel memory-safe. The input is a typed syntax tree. The output is a program in which every access is
//! checked, or a *lean* program with fewer checks, together with what a launch must prove in order to run it.
//!
//! ```text
//! tree -> lower -> ir::Module -> unpack -> analysis -> passes -> emit -> OpenCL C
//!                                                   -> symbolic -> prove
//! ```
//!
//! This crate is internal to clbind. **It has no stable interface**:
//! depend on `clbind` instead.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the crate is internal")]

mod analysis;
mod check;
mod emit;
mod ir;
mod lower;
mod options;
mod passes;
mod prove;
mod refusal;
mod symbolic;
mod trial;
mod unpack;

pub use check::{Checked, check, check_and_observe, check_each};
pub use emit::Text;
pub use ir::SubGroupSize;
pub use options::checked_options;
pub use passes::Cpu;
pub use prove::{Overlap, PossibleRace, Proof};
pub use trial::{KernelToCheck, refusals};
