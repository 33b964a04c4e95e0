//! Has rustc check what a parameter's spelling cannot show.

use super::program::Program;
use crate::check::Binding;
use crate::names::mentions;
use crate::parse::{Declared, DeclaredParameter, Options};
use crate::spelling;
use clbind_model::formula::Quantity;
use clbind_model::{Passing, Type};
use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};

pub(super) struct ConstChecks<'a> {
    pub options: &'a Options,
    /// `None` if there is no source yet.
    pub program: Option<&'a Program<'a>>,
    pub function: &'a Declared,
    pub binding: &'a Binding<'a>,
    pub index: usize,
    pub declared: &'a DeclaredParameter,
}

impl ConstChecks<'_> {
    pub(super) fn all(&self) -> TokenStream {
        let (options, private, kind) = (
            self.options,
            self.options.private(),
            self.binding.kinds.get(self.index),
        );
        let name = &self.declared.name;
        let ty = without_lifetimes(self.declared.ty.to_token_stream());
        let mentioned = &self.binding.rules.mentioned;
        let counts = self.declared.value.is_some()
            || self.declared.host.is_some()
            || mentioned.contains(&Quantity::Argument(self.index));
        let not_integer =
            format!("`{name}` is no integer, and attributes compute with integers only");
        let mut checks = Vec::new();
        if kind.is_none() && counts {
            let is_integer = quote!(!<#ty as #private::MacroValue>::KIND.is_float());
            return self.evaluated(&[self.demand(&is_integer, &not_integer)], None);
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
            let site = (
                &*introduction,
                &*spelling::rust(&self.declared.ty),
                is_pointer,
            );
            checks.push(program.comparison(site, &shape, device, self.span()));
        }
        if counts && !is_pointer {
            checks.push(self.demand(&quote!(#private::is_integer(#shape)), &not_integer));
        }
        if !self.function.is_unsafe() {
            let message = format!(
                "`{name}` holds a union whose fields do not all fill it, so a kernel could read \
                 bytes that safe code never initialised. Write `unsafe fn`."
            );
            checks.push(self.demand(&quote!(!#private::has_uneven_union(#shape)), &message));
        }
        self.evaluated(&checks, Some(device))
    }

    fn span(&self) -> (Span, Span) {
        span_of(&self.declared.ty)
    }

    fn demand(&self, condition: &TokenStream, message: &str) -> TokenStream {
        self.options
            .call_at(self.span(), "demand", &quote!(#condition, #message))
    }

    /// `cargo check` evaluates a free constant. One that needs the generics waits for a build.
    fn evaluated(&self, checks: &[TokenStream], device: Option<&Type>) -> TokenStream {
        let is_generic = self.function.generics.iter().any(|generic| {
            mentions(self.declared.ty.to_token_stream(), &generic.name)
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

pub(super) fn span_of(tokens: &impl ToTokens) -> (Span, Span) {
    let mut spans = tokens
        .to_token_stream()
        .into_iter()
        .map(|token| token.span());
    let start = spans.next().unwrap_or_else(Span::call_site);
    (start, spans.last().unwrap_or(start))
}

/// A free constant cannot name the function's lifetimes.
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
