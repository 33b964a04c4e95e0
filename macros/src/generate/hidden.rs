//! Generates the paths and expressions that use `clbind::__private` and do not depend on an OpenCL C source.

use super::variant::Variant;
use crate::names::unraw;
use crate::parse::Options;
use crate::read::Reading;
use clbind_model::Passing;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use std::ops::Range;

impl Options {
    /// Returns the path of the runtime's hidden module.
    pub fn private(&self) -> TokenStream {
        let clbind = &self.clbind;
        quote!(#clbind::__private)
    }

    /// Returns an expression for the `Shape` of a Rust type.
    pub(super) fn shape_of(&self, ty: &impl ToTokens) -> TokenStream {
        let clbind = &self.clbind;
        quote!(<#ty as #clbind::DeviceType>::SHAPE)
    }

    /// Returns the Rust type that a parameter of the type `ty` holds or points to.
    pub(super) fn element_of(&self, ty: &TokenStream, passing: &Passing) -> TokenStream {
        let private = self.private();
        match passing {
            Passing::Value(_) => ty.clone(),
            _ if passing.is_local() => quote!(<#ty as #private::LocalMemory>::Element),
            _ => quote!(<#ty as #private::Pointer>::Element),
        }
    }

    /// Returns a call of a function of the hidden module. An error in the call underlines `span`.
    pub(super) fn call_at(
        &self,
        span: Range<Span>,
        function: &str,
        arguments: &TokenStream,
    ) -> TokenStream {
        let Range { start, end } = span;
        let mut path: Vec<_> = self.private().into_iter().collect();
        for token in &mut path {
            token.set_span(start);
        }
        let function = Ident::new(function, start);
        let arguments = quote_spanned!(end=> (#arguments));
        quote_spanned!(start=> #(#path)*::#function #arguments)
    }

    /// Returns initialisers for three fields of the runtime's `Signatures`: the values of the generics, the names
    /// of the `#[define]` macros, and the Rust types of `types(...)`.
    pub(super) fn chosen(&self, reading: &Reading) -> TokenStream {
        let clbind = &self.clbind;
        let private = self.private();
        let generics = reading.generics.iter().map(|generic| {
            let name = &generic.name;
            let text = unraw(&generic.name);
            let shape = self.shape_of(&generic.name);
            match (&generic.const_type, generic.function.as_ref().map(|bound| &bound.parameters)) {
                (Some(ty), _) => quote!((#text, #private::Generic::Number(
                    #private::constant::<#ty>(#name as ::core::primitive::i128)
                ))),
                (_, Some(parameters)) => quote!((#text, #private::Generic::Function(<#name as #clbind::Function<#parameters>>::DEFINITION))),
                // The program's id must still depend on the type, whose size is compared with the source's.
                _ if generic.is_opaque => {
                    let text = format!("clbind_opaque_{text}");
                    let shape = self.shape_of(&quote!(#clbind::Opaque<#name>));
                    quote!((#text, #private::Generic::Type(#shape)))
                }
                _ => quote!((#text, #private::Generic::Type(#shape))),
            }
        });
        let host_types = self.types.iter().map(|(name, ty)| {
            let name = unraw(name);
            let shape = self.shape_of(ty);
            quote!((#name, #shape))
        });
        let launch_macros = reading.launch_macros.iter().map(unraw);
        quote! {
            generics: const { &[#(#generics),*] },
            launch_macros: &[#(#launch_macros),*],
            host_types: const { &[#(#host_types),*] },
        }
    }

    /// Returns an expression for the runtime's `Parameter`. `shape` is an expression for the `Shape` of the type
    /// that the parameter holds or points to, or `None` for an image or a sampler.
    pub(super) fn parameter(
        &self,
        name: &str,
        passing: &Passing,
        shape: Option<TokenStream>,
    ) -> TokenStream {
        let private = self.private();
        let passing = match *passing {
            Passing::Value(_) => quote!(Value(#shape)),
            Passing::Pointer(ref p) => {
                let space = p.space.path(&private);
                let is_const = p.is_const;
                let is_volatile = p.is_volatile;
                quote!(Pointer(#private::DevicePointer {
                    space: #space, is_const: #is_const, is_volatile: #is_volatile, element: #shape
                }))
            }
            Passing::Image(kind, access) => {
                let kind = kind.path(&private);
                let access = access.path(&private);
                quote!(Image(#kind, #access))
            }
            Passing::Sampler => quote!(Sampler),
        };
        quote!(#private::Parameter { name: #name, passing: #private::Passing::#passing })
    }
}
