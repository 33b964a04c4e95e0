//! The runtime's hidden interface, in the parts that need no source.

use super::variant::Variant;
use crate::names::plain;
use crate::parse::Options;
use crate::read::Reading;
use clbind_model::Passing;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

impl Options {
    pub fn private(&self) -> TokenStream {
        let clbind = &self.clbind;
        quote!(#clbind::__private)
    }

    pub(super) fn shape_of(&self, ty: &impl ToTokens) -> TokenStream {
        let clbind = &self.clbind;
        quote!(<#ty as #clbind::DeviceType>::SHAPE)
    }

    /// The type whose bytes cross for a parameter of the type `ty`.
    pub(super) fn element_of(&self, ty: &TokenStream, passing: &Passing) -> TokenStream {
        let private = self.private();
        match passing {
            Passing::Value(_) => ty.clone(),
            _ if passing.is_local() => quote!(<#ty as #private::LocalMemory>::Element),
            _ => quote!(<#ty as #private::Pointer>::Element),
        }
    }

    /// A call of a hidden function, which rustc sees as reaching from one span to the other.
    pub(super) fn call_at(
        &self,
        (start, end): (Span, Span),
        function: &str,
        arguments: &TokenStream,
    ) -> TokenStream {
        let mut path: Vec<_> = self.private().into_iter().collect();
        for token in &mut path {
            token.set_span(start);
        }
        let function = Ident::new(function, start);
        let arguments = quote_spanned!(end=> (#arguments));
        quote_spanned!(start=> #(#path)*::#function #arguments)
    }

    /// The fields of a `Signatures` that say what Rust has chosen.
    pub(super) fn chosen(&self, reading: &Reading) -> TokenStream {
        let (clbind, private) = (&self.clbind, self.private());
        let generics = reading.generics.iter().map(|generic| {
            let (name, text, shape) = (&generic.name, plain(&generic.name), self.shape_of(&generic.name));
            match (&generic.const_type, generic.function.as_ref().map(|bound| &bound.parameters)) {
                (Some(ty), _) => quote!((#text, #private::Generic::Number(
                    #private::constant::<#ty>(#name as ::core::primitive::i128)
                ))),
                (_, Some(parameters)) => quote!((#text, #private::Generic::Function(<#name as #clbind::Function<#parameters>>::DEFINITION))),
                _ => quote!((#text, #private::Generic::Type(#shape))),
            }
        });
        let host_types = self.types.iter().map(|(name, ty)| {
            let (name, shape) = (plain(name), self.shape_of(ty));
            quote!((#name, #shape))
        });
        let launch_macros = reading.launch_macros.iter().map(plain);
        quote! {
            generics: const { &[#(#generics),*] },
            launch_macros: &[#(#launch_macros),*],
            host_types: const { &[#(#host_types),*] },
        }
    }

    /// The runtime's `Parameter`. `shape` is that of its element.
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
                let (space, is_const, is_volatile) =
                    (p.space.path(&private), p.is_const, p.is_volatile);
                quote!(Pointer(#private::DevicePointer {
                    space: #space, is_const: #is_const, is_volatile: #is_volatile, element: #shape
                }))
            }
            Passing::Image(kind, access) => {
                let (kind, access) = (kind.path(&private), access.path(&private));
                quote!(Image(#kind, #access))
            }
            Passing::Sampler => quote!(Sampler),
        };
        quote!(#private::Parameter { name: #name, passing: #private::Passing::#passing })
    }
}
