//! What `#[kernel(program = ...)]` writes of its declarations.

#![allow(missing_docs, reason = "public only for generated code")]

use crate::build::Instance;
use clbind_model::Scalar;
use clbind_syntax::OpenKind;

pub struct Interface {
    pub name: &'static str,
    pub defines: &'static [(&'static str, &'static str)],
    pub options: &'static str,
    pub host_types: &'static [&'static str],
    pub checks_bodies: bool,
    pub readings: &'static [Reading],
    pub functions: &'static [Entry],
}

/// The generics and `#[define]`s that some of the functions share.
pub struct Reading {
    /// Each with the types that its bounds allow, or with none for any.
    pub open: &'static [(&'static str, OpenKind, &'static [Scalar])],
    /// The generics that are device functions.
    pub functions: &'static [&'static str],
}

/// A declared function.
pub struct Entry {
    pub name: &'static str,
    /// Its kernel's name, unless the source gives another.
    pub kernel: &'static str,
    pub reading: usize,
    /// `None` if it has generics.
    pub declaration: Option<&'static Declaration>,
}

/// A declared function, with its generics chosen.
pub struct Declaration {
    pub name: &'static str,
    pub is_checked: bool,
    /// It has no source, and one kernel, which takes Rust's types.
    pub instance: Instance<'static>,
    pub written: &'static [Written],
    /// If the attribute names a source, its program and the kernel's place in that.
    pub built_in: Option<(&'static Instance<'static>, usize)>,
}

/// A parameter, as Rust has it.
pub struct Written {
    pub ty: &'static str,
    /// The type whose bytes cross.
    pub element: &'static str,
    pub is_mut: bool,
    pub is_read_only: bool,
}

impl Reading {
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.open
            .iter()
            .map(|open| open.0)
            .chain(self.functions.iter().copied())
    }
}
