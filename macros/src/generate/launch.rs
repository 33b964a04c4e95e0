//! What every generated function has: a queue and a grid in front, and one call to the runtime.

use crate::names::Namespace;
use crate::parse::Options;
use clbind_model::{Passing, Space};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

pub(super) struct Launch {
    queue: Ident,
    grid: Ident,
}

impl Launch {
    /// The kernel's parameters keep their names, even `queue` and `grid`.
    pub(super) fn new(mut parameters: Namespace) -> Self {
        Self {
            queue: parameters.claim("queue"),
            grid: parameters.claim("grid"),
        }
    }

    /// What C's habits would otherwise draw.
    pub(super) fn lints() -> TokenStream {
        quote! {
            #[allow(non_snake_case, non_camel_case_types, non_upper_case_globals)]
            #[allow(clippy::too_many_arguments, clippy::many_single_char_names, clippy::similar_names)]
            #[allow(clippy::used_underscore_binding, clippy::doc_markdown, clippy::disallowed_names)]
            #[allow(clippy::large_types_passed_by_value, clippy::just_underscores_and_digits)]
        }
    }

    pub(super) fn leading_parameters(&self, options: &Options, takes_grid: bool) -> TokenStream {
        let (Self { queue, grid }, clbind) = (self, &options.clbind);
        let grid = takes_grid.then(|| quote!(#grid: impl ::core::convert::Into<#clbind::Grid>,));
        quote!(#queue: &#clbind::Queue, #grid)
    }

    pub(super) fn leading_arguments(&self, takes_grid: bool) -> TokenStream {
        let Self { queue, grid } = self;
        let grid = takes_grid.then(|| quote!(#grid,));
        quote!(#queue, #grid)
    }

    pub(super) fn argument(
        options: &Options,
        name: &Ident,
        ty: &TokenStream,
        kind: &Passing,
        writes: bool,
    ) -> TokenStream {
        let (private, clbind) = (options.private(), &options.clbind);
        let constructor = match kind {
            // Each names its trait as the type's proof does, so that rustc merges their errors.
            Passing::Value(_) => {
                let shape = options.shape_of(ty);
                quote!(value(&mut { #name }, #shape))
            }
            Passing::Pointer(p) if p.space == Space::Local => {
                return quote!(<#ty as #private::LocalMemory>::into_argument(#name));
            }
            Passing::Pointer(_) => {
                return quote!(<#ty as #private::Pointer>::into_argument(#name));
            }
            Passing::Image(kind, _) => {
                let image = format_ident!("{}", kind.host_name());
                let method = format_ident!("image{}", if writes { "_mut" } else { "" });
                quote!(#method::<#clbind::#image>(#name))
            }
            Passing::Sampler => quote!(sampler(#name)),
        };
        quote!(#private::Argument::#constructor)
    }

    /// `callee` is the runtime's function, and `program` what that takes after the queue.
    pub(super) fn call(
        &self,
        options: &Options,
        (callee, program): (TokenStream, TokenStream),
        function: &TokenStream,
        grid_rule: Option<TokenStream>,
        arguments: &[TokenStream],
    ) -> TokenStream {
        let (Self { queue, grid }, private) = (self, options.private());
        let grid = match grid_rule {
            Some(rule) => quote!(Attribute(&#rule)),
            None => quote!(Caller(::core::convert::Into::into(#grid))),
        };
        // Sound by the caller's promise, or the block's author's, as the types have been checked.
        quote! {
            unsafe {
                #callee(#queue, #program, &#function, #private::GridSource::#grid, &mut [#(#arguments),*])
            }
        }
    }
}
