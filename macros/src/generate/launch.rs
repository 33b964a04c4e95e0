//! Generates what every function has: a queue and a grid as its first parameters, and one call of the
//! runtime.

use crate::names::Namespace;
use crate::parse::Options;
use clbind_model::{Passing, Space};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

/// The names of a generated function's queue and grid parameters, from which its launch is written.
pub(super) struct LaunchCall {
    queue: Ident,
    grid: Ident,
}

impl LaunchCall {
    /// Chooses names for the queue and grid parameters that are not among the kernel's `parameters`. The kernel's
    /// parameters thus keep their names, even if they are called `queue` or `grid`.
    pub(super) fn new(mut parameters: Namespace) -> Self {
        Self {
            queue: parameters.claim("queue"),
            grid: parameters.claim("grid"),
        }
    }

    /// Returns attributes that allow the lints which C's names and long parameter lists would trigger.
    pub(super) fn lints() -> TokenStream {
        quote! {
            #[allow(non_snake_case, non_camel_case_types, non_upper_case_globals)]
            #[allow(clippy::too_many_arguments, clippy::many_single_char_names, clippy::similar_names)]
            #[allow(clippy::used_underscore_binding, clippy::doc_markdown, clippy::disallowed_names)]
            #[allow(clippy::large_types_passed_by_value, clippy::just_underscores_and_digits)]
        }
    }

    /// Returns the declarations of the queue parameter and, with `takes_grid`, the grid parameter.
    pub(super) fn leading_parameters(&self, options: &Options, takes_grid: bool) -> TokenStream {
        let Self { queue, grid } = self;
        let clbind = &options.clbind;
        let grid = takes_grid.then(|| quote!(#grid: impl ::core::convert::Into<#clbind::Grid>,));
        quote!(#queue: &#clbind::Queue, #grid)
    }

    /// Returns the arguments that pass on the queue and, with `takes_grid`, the grid.
    pub(super) fn leading_arguments(&self, takes_grid: bool) -> TokenStream {
        let Self { queue, grid } = self;
        let grid = takes_grid.then(|| quote!(#grid,));
        quote!(#queue, #grid)
    }

    /// Returns an expression for the runtime's `Argument` from the parameter `name`.
    pub(super) fn argument(
        options: &Options,
        name: &Ident,
        ty: &TokenStream,
        kind: &Passing,
        writes: bool,
    ) -> TokenStream {
        let private = options.private();
        let clbind = &options.clbind;
        let constructor = match kind {
            // Each case names its trait in the same way as the generated assertion on the parameter's type. If the
            // type lacks the trait, rustc then merges the two errors into one.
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

    /// Returns the call that launches a kernel. `callee` is the runtime's function, and `program` is the
    /// argument that it takes after the queue.
    pub(super) fn call(
        &self,
        options: &Options,
        callee: &TokenStream,
        program: &TokenStream,
        function: &TokenStream,
        grid_rule: Option<TokenStream>,
        arguments: &[TokenStream],
    ) -> TokenStream {
        let Self { queue, grid } = self;
        let private = options.private();
        let grid = match grid_rule {
            Some(rule) => quote!(Attribute(&#rule)),
            None => quote!(Caller(::core::convert::Into::into(#grid))),
        };
        // The `unsafe` block is sound because the types have been checked, and the kernel's accesses are vouched
        // for: by clbind's safety checks for a plain `fn`, by the caller for an `unsafe fn`, and by the author of
        // the extern block for a `safe fn`.
        quote! {
            unsafe {
                #callee(#queue, #program, &#function, #private::GridSource::#grid, &mut [#(#arguments),*])
            }
        }
    }
}
