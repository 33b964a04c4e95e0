//! Generates constant assertions with which rustc checks what the syntax of a parameter's type cannot show, such as
//! the type behind an alias or a struct's layout.

use super::program::Program;
use crate::check::Binding;
use crate::names::mentions;
use crate::parse::{Declared, DeclaredParameter, Options};
use crate::spelling;
use clbind_model::formula::Quantity;
use clbind_model::{Passing, Type};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use std::ops::Range;

/// One parameter of a declared function, with all that is needed to generate rustc's checks of it.
pub(super) struct ConstChecks<'a> {
    pub options: &'a Options,
    /// The parsed OpenCL C program that has the function's kernel, or `None` if the source is loaded only at run
    /// time.
    pub program: Option<&'a Program<'a>>,
    pub function: &'a Declared,
    pub binding: &'a Binding<'a>,
    /// The parameter's index in `binding.rules.arguments`.
    pub index: usize,
    pub declared: &'a DeclaredParameter,
}

impl ConstChecks<'_> {
    /// Returns a statement that makes rustc run all checks of this parameter.
    pub(super) fn all(&self) -> TokenStream {
        let options = self.options;
        let private = self.options.private();
        let kind = self.binding.kinds.get(self.index);
        let name = &self.declared.name;
        let ty = without_lifetimes(self.declared.ty.to_token_stream());
        let mentioned = &self.binding.rules.mentioned;
        let must_be_integer = self.declared.value.is_some()
            || self.declared.host.is_some()
            || mentioned.contains(&Quantity::Argument(self.index));
        let not_integer =
            format!("`{name}` is no integer, and attributes compute with integers only");
        let mut checks = Vec::new();
        if kind.is_none() && must_be_integer {
            let is_integer = quote!(!<#ty as #private::MacroValue>::KIND.is_float());
            return self.in_constant(&[self.demand(&is_integer, &not_integer)], None, &ty);
        }
        let Some((passing, device)) = kind.and_then(|p| Some((p, p.element()?))) else {
            return quote!();
        };
        let shape = options.shape_of(&options.element_of(&ty, passing));
        let is_pointer = matches!(passing, Passing::Pointer(_));
        if let Some((program, slot)) = self.program.zip(self.binding.slot) {
            let kernel = program.bound[slot].kernel;
            let introduction = program
                .unit
                .signature(kernel)
                .introduce(&kernel.parameters[self.index]);
            if passing.is_memory() {
                let writes = self.binding.writes[self.index];
                let fix =
                    ["is only read: use `&`", "may be written: use `&mut`"][usize::from(writes)];
                let agrees = quote!(<#ty as #private::Pointer>::WRITES == #writes);
                checks.push(self.demand(&agrees, &format!("{introduction}, and {fix}")));
            }
            let written = spelling::rust(&self.declared.ty);
            checks.push(program.comparison(
                &introduction,
                &written,
                is_pointer,
                &shape,
                device,
                self.span(),
            ));
        }
        if must_be_integer && !is_pointer {
            checks.push(self.demand(&quote!(#private::is_integer(#shape)), &not_integer));
        }
        if self.function.is_safe() {
            let message = format!(
                "`{name}` holds a union whose fields do not all fill it, so a kernel could read \
                 bytes that safe code never initialised. Write `unsafe fn`."
            );
            checks.push(self.demand(&quote!(!#private::has_uneven_union(#shape)), &message));
        }
        let own = self.in_constant(&checks, Some(device), &ty);
        let shared = self.has_elements_of_source(&ty, passing);
        quote!(#own #shared)
    }

    /// If this parameter, of the type `ty`, has `#[same_as]`, returns the check that the other one has the same elements.
    fn has_elements_of_source(&self, ty: &TokenStream, passing: &Passing) -> Option<TokenStream> {
        let options = self.options;
        let private = options.private();
        let rules = &self.binding.rules;
        let same_as = rules.same_as.iter().find(|it| it.argument == self.index)?;
        let source = rules.arguments[same_as.source];
        let source_type = without_lifetimes(source.ty.to_token_stream());
        let [ours, theirs] =
            [ty, &source_type].map(|it| options.shape_of(&options.element_of(it, passing)));
        let message = format!(
            "`{}` gets the memory of `{}`, so the two need the same type of element: change one, or let the caller pass both",
            self.declared.name, source.name
        );
        let check = self.demand(&quote!(#private::is_same_type(#ours, #theirs)), &message);
        Some(self.in_constant(&[check], None, &quote!(#ty #source_type)))
    }

    /// Returns the span of the parameter's type.
    fn span(&self) -> Range<Span> {
        span_of(&self.declared.ty)
    }

    /// Returns a call that fails the compilation with `message` unless `condition` holds.
    fn demand(&self, condition: &TokenStream, message: &str) -> TokenStream {
        self.options
            .call_at(self.span(), "demand", &quote!(#condition, #message))
    }

    /// Wraps `checks` of the Rust `types` in a constant. A `const _` item is used where possible, since `cargo check` evaluates it.
    /// Checks that need the function's generics go in an inline `const` block, which only a full build evaluates.
    fn in_constant(
        &self,
        checks: &[TokenStream],
        device: Option<&Type>,
        types: &TokenStream,
    ) -> TokenStream {
        let is_generic = self.function.generics.iter().any(|generic| {
            mentions(types.clone(), &generic.name)
                || self
                    .program
                    .zip(device)
                    .is_some_and(|(program, device)| program.depends_on(device, generic))
        });
        match is_generic {
            true => quote!(const { #(#checks;)* };),
            false => quote!(const _: () = { #(#checks;)* };),
        }
    }
}

/// Returns the spans of the first and the last of these tokens.
pub(super) fn span_of(tokens: &impl ToTokens) -> Range<Span> {
    let mut spans = tokens
        .to_token_stream()
        .into_iter()
        .map(|token| token.span());
    let start = spans.next().unwrap_or_else(Span::call_site);
    start..spans.last().unwrap_or(start)
}

/// Replaces each lifetime with `'static`, since a free constant cannot name the function's lifetimes.
pub(super) fn without_lifetimes(tokens: TokenStream) -> TokenStream {
    let mut follows_tick = false;
    let replace = |token: TokenTree| {
        let is_tick = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (token, std::mem::replace(&mut follows_tick, is_tick)) {
            (TokenTree::Ident(name), true) => quote_spanned!(name.span()=> static),
            (TokenTree::Group(group), _) => {
                let mut inner =
                    proc_macro2::Group::new(group.delimiter(), without_lifetimes(group.stream()));
                inner.set_span(group.span());
                inner.into_token_stream()
            }
            (token, _) => token.into(),
        }
    };
    tokens.into_iter().map(replace).collect()
}
