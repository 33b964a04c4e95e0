//! Newtypes for the enums that a module's kernels take. A Rust enum would not do: a kernel may
//! store any integer.

use super::docs;
use super::program::Program;
use super::records::{aliases, layout_check};
use crate::check::TypeNames;
use crate::names::Namespace;
use clbind_model::{Enum, Type};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

/// Returns the items for each enum of a module's source.
pub(super) fn all(program: &Program<'_>, names: &TypeNames) -> TokenStream {
    let mut items = TokenStream::new();
    for (index, (source, naming)) in program
        .unit
        .types
        .enums
        .iter()
        .zip(&names.enums)
        .enumerate()
    {
        if !naming.is_user_defined {
            items.extend(definition(program, source, &naming.name));
        }
        let ty = Type::Enum(index);
        items.extend(aliases(program, names, naming, &ty));
        items.extend(
            naming
                .is_user_defined
                .then(|| layout_check(program, names, naming, &ty)),
        );
    }
    items
}

/// Returns the newtype for one enum, with its constants and its trait impls.
fn definition(program: &Program<'_>, source: &Enum, name: &Ident) -> TokenStream {
    let clbind = &program.options.clbind;
    let private = program.private();
    let integer = program.scalar_type(source.integer);
    let shape = program.options.shape_of(&integer);
    let docs = docs::of_type(program, "enum", source.comment.as_deref(), &source.location);
    let (names, values): (Vec<_>, Vec<_>) = source.constants.iter().cloned().unzip();
    let constants = Namespace::default().claim_all(&names);
    let value_docs = values.iter().map(|value| format!(" The value {value}."));
    let literals = values.iter().copied().map(Literal::i128_unsuffixed);
    // The unsafe impls are sound because the struct is a transparent wrapper of an integer.
    quote! {
        #docs
        #[repr(transparent)]
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::fmt::Debug, ::core::default::Default)]
        #[derive(::core::cmp::PartialEq, ::core::cmp::Eq, ::core::hash::Hash)]
        #[allow(dead_code, non_camel_case_types, clippy::upper_case_acronyms, clippy::doc_markdown)]
        pub struct #name(#[doc = " Its value."] pub #integer);

        #[allow(dead_code, non_upper_case_globals, clippy::unreadable_literal)]
        impl #name {
            #(#[doc = #value_docs] pub const #constants: Self = Self(#literals);)*
        }

        unsafe impl #clbind::DeviceType for #name {
            const SHAPE: &'static #private::Shape = #shape;
        }
        unsafe impl #clbind::bytemuck::Zeroable for #name {}
        unsafe impl #clbind::bytemuck::Pod for #name {}
    }
}
