//! An OpenCL C source, and its pairing with the kernel signatures and generics that Rust declares for it.

#![allow(missing_docs, reason = "public only for generated code")]

use super::{Generic, Signatures};
use clbind_model::{Anchor, Run, shape::Fingerprint};

/// A source of OpenCL C with its included files joined in, so that it needs no file beside it.
pub struct EmbeddedSource<'a> {
    /// The joined text. With `file_names` and `runs`, it makes up a `clbind_model::Embedded`.
    pub text: &'a str,
    pub file_names: &'a [&'a str],
    pub runs: &'a [Run],
    /// For `src = "..."`, the Rust file and where the text lies in it.
    pub inline: (&'a str, &'a [Anchor]),
    pub options: &'a str,
    /// The macros that the text may define, with a space between them.
    pub macro_names: &'a str,
    /// The names that the text declares at file scope, with a space between them. This is empty if no Rust type
    /// is declared.
    pub declared_names: &'a str,
    /// Whether clbind's parser saw a variable at program scope that keeps its value from launch to launch.
    pub has_state: bool,
}

/// All that a program is built from: a source, with the signatures and the values of generics that Rust declares for
/// it. Caches keep only the `id` and borrow nothing, so an instance may be short-lived.
pub struct Instance<'a> {
    pub(crate) id: Fingerprint,
    pub(crate) source: &'a EmbeddedSource<'a>,
    signatures: Signatures<'a>,
    /// Whether the source was loaded at run time, and so is not trusted.
    pub(crate) is_loaded: bool,
    /// Whether the padding of Rust's structs may be declared as fields.
    pub(crate) allows_padding_fields: bool,
}

/// The definition of a device function: its name, and the instance whose source has it.
pub struct Definition {
    pub instance: &'static Instance<'static>,
    /// The function's name in the instance's source.
    pub name: &'static str,
}

impl Definition {
    pub(crate) const fn id(&self) -> u128 {
        self.instance.id.with_text(self.name).0
    }
}

impl EmbeddedSource<'static> {
    /// The empty source of a function whose real source is loaded at run time.
    pub const NONE: Self = Self {
        text: "",
        file_names: &[],
        runs: &[],
        inline: ("", &[]),
        options: "",
        macro_names: "",
        declared_names: "",
        has_state: false,
    };
}

impl<'a> Instance<'a> {
    /// Pairs a source with its signatures. `id` is a fingerprint of both, to which this adds their Rust types
    /// and the values of their generics.
    pub const fn new(id: u128, source: &'a EmbeddedSource<'a>, signatures: Signatures<'a>) -> Self {
        let mut id = Fingerprint(id);
        let mut generics = signatures.generics;
        let mut types = signatures.host_types;
        while let [(_, generic), rest @ ..] = generics {
            generics = rest;
            id = match generic {
                Generic::Type(shape) => id.with(shape.identity.0),
                Generic::Number(n) => id.with_number(*n),
                Generic::Function(function) => id.with(function.id()),
            };
        }
        while let [(_, shape), rest @ ..] = types {
            id = id.with(shape.identity.0);
            types = rest;
        }
        Self {
            id,
            source,
            signatures,
            is_loaded: false,
            allows_padding_fields: false,
        }
    }

    /// Lets the padding of Rust's structs be declared as fields, which avoids the fault
    /// `loses_fields_of_padded_structs` in `docs/internals/driver-faults.md`. The source must not initialise such a struct by the
    /// positions of its fields.
    #[must_use]
    pub const fn with_padding_fields(mut self) -> Self {
        self.allows_padding_fields = true;
        self
    }

    /// Returns the generics that are device functions. If there is any, the source is not built as it is written.
    /// Instead clbind generates a separate program for each kernel, which includes those functions.
    pub(crate) fn functions(&self) -> impl Iterator<Item = (&'static str, &'static Definition)> {
        self.generics
            .iter()
            .filter_map(|(name, generic)| match *generic {
                Generic::Function(function) => Some((*name, function)),
                _ => None,
            })
    }
}

impl<'a> std::ops::Deref for Instance<'a> {
    type Target = Signatures<'a>;

    fn deref(&self) -> &Signatures<'a> {
        &self.signatures
    }
}
