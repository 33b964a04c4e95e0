//! Builds programs and kernel objects from a source and the signatures that are declared for it.

mod assertions;
mod cache;
#[cfg(feature = "checked")]
mod checked;
mod checks;
mod compile;
#[cfg(feature = "checked")]
mod condition;
mod declarations;
mod disk;
mod exports;
mod instance;
mod kernel_cache;
mod kernel_object;
#[cfg(feature = "checked")]
mod mirror;
mod mismatch;
#[cfg(feature = "checked")]
mod parameters;
#[cfg(feature = "checked")]
mod probes;
#[cfg(feature = "checked")]
mod races;
mod report;
#[cfg(feature = "checked")]
mod request;
mod signature;
mod state;
mod text;

pub(crate) use cache::Programs;
pub(crate) use checks::Checks;
pub(crate) use compile::{Built, Compiled};
#[cfg(feature = "checked")]
pub(crate) use condition::Verdict;
pub(crate) use disk::DiskCache;
pub use instance::{Definition, EmbeddedSource, Instance};
pub(crate) use kernel_cache::KernelCache;
pub(crate) use kernel_object::{
    GRID_NUMBERS, KernelObject, PREFERRED_GROUP_SIZE, UNKNOWN_ARGUMENT, left_out,
};
#[cfg(feature = "checked")]
pub(crate) use mirror::Mirror;
#[cfg(feature = "checked")]
pub(crate) use races::RaceVerdicts;
pub use signature::{Generic, KernelSignature, Parameter, Signatures};
