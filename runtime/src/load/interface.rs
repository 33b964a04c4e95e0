//! The constants with which `#[kernel(program = ...)]` describes its declarations.

#![allow(missing_docs, reason = "public only for generated code")]

use crate::build::Instance;
use clbind_model::Scalar;
use clbind_syntax::OpenKind;

/// All that the declarations of one `#[kernel(program = ...)]` block ask of a source.
pub struct Interface {
    /// The name of the generated type.
    pub name: &'static str,
    /// The head and the replacement text of each macro of `define(...)`.
    pub defines: &'static [(&'static str, &'static str)],
    /// The macros that `undefine(...)` takes away.
    pub undefined: &'static [&'static str],
    /// The options for the device's compiler.
    pub options: &'static str,
    /// The names of the Rust types that `types(...)` lists.
    pub host_types: &'static [&'static str],
    /// Whether a load looks for errors in the bodies of kernels.
    pub checks_bodies: bool,
    pub readings: &'static [Reading],
    pub functions: &'static [Entry],
}

/// A set of generics and `#[define]`s that some of the declared functions share. A loaded source is parsed once for
/// each such set.
pub struct Reading {
    /// Each generic and `#[define]`, with the types that its bounds allow. An empty list allows any type.
    pub open: &'static [(&'static str, OpenKind, &'static [Scalar])],
    /// The generics that are device functions.
    pub functions: &'static [&'static str],
}

/// A function that the block declares.
pub struct Entry {
    pub name: &'static str,
    /// The name of the function's kernel, unless `Source::link_name` gives another.
    pub kernel: &'static str,
    /// The index in [`Interface::readings`] of the function's set of generics and `#[define]`s.
    pub reading: usize,
    /// The function's declaration, or `None` if it has generics.
    pub declaration: Option<&'static Declaration>,
}

/// A declared function, with its generics chosen.
pub struct Declaration {
    pub name: &'static str,
    pub is_checked: bool,
    /// The function's signature and generics, as a program description with an empty source and one kernel, whose
    /// parameters have the function's Rust types.
    pub instance: Instance<'static>,
    /// How Rust declares each of the kernel's parameters.
    pub written: &'static [RustParameter],
    /// If the `#[kernel]` attribute names a source to embed, the program of that source and the index of the kernel
    /// in it.
    pub built_in: Option<(&'static Instance<'static>, usize)>,
}

/// A parameter, as the Rust function declares it.
pub struct RustParameter {
    /// The spelling of the parameter's type.
    pub ty: &'static str,
    /// The spelling of the type that the parameter holds or points to.
    pub element: &'static str,
    pub is_mut: bool,
    pub is_read_only: bool,
}

impl Reading {
    /// Returns the names of all generics and `#[define]`s in this set, including the device functions.
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.open
            .iter()
            .map(|open| open.0)
            .chain(self.functions.iter().copied())
    }
}
