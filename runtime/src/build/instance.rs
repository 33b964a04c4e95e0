//! A source, and its pairing with signatures.

#![allow(missing_docs, reason = "public only for generated code")]

use super::{Generic, Signatures};
use clbind_model::{Anchor, Run, shape::Fingerprint};

/// OpenCL C that needs no file beside it.
pub struct Source<'a> {
    /// The parts of a `clbind_model::Embedded`.
    pub text: &'a str,
    pub file_names: &'a [&'a str],
    pub runs: &'a [Run],
    /// For `src = "..."`, the Rust file and where the text lies in it.
    pub inline: (&'a str, &'a [Anchor]),
    pub options: &'a str,
    /// The macros that the text may define, with a space between them.
    pub macro_names: &'a str,
    /// What the text declares at file scope, likewise. Empty if no Rust type is declared.
    pub declared_names: &'a str,
}

/// All that a program is built from. What is built keeps only the `id`, so this may be short-lived.
pub struct Instance<'a> {
    pub(crate) id: Fingerprint,
    pub(crate) source: &'a Source<'a>,
    signatures: Signatures<'a>,
}

impl<'a> Instance<'a> {
    /// `id` stands for the source and the signatures, apart from their Rust types and numbers.
    pub const fn new(id: u128, source: &'a Source<'a>, signatures: Signatures<'a>) -> Self {
        let (mut id, mut generics, mut types) =
            (Fingerprint(id), signatures.generics, signatures.host_types);
        while let [(_, generic), rest @ ..] = generics {
            generics = rest;
            id = match generic {
                Generic::Type(shape) => id.with(shape.identity.0),
                Generic::Number(n) => id.with((n.scalar as u128) << 64 | n.bits as u128),
            };
        }
        while let [(_, shape), rest @ ..] = types {
            (id, types) = (id.with(shape.identity.0), rest);
        }
        Self {
            id,
            source,
            signatures,
        }
    }
}

impl<'a> std::ops::Deref for Instance<'a> {
    type Target = Signatures<'a>;

    fn deref(&self) -> &Signatures<'a> {
        &self.signatures
    }
}
