//! `races(deny)` and `races(allow)`, which are both an attribute and an option.

use proc_macro2::{Ident, Span};
use syn::parse::{Parse, ParseStream};

/// What a function or a whole source says about data races.
#[derive(Clone, Copy)]
pub struct Races {
    pub is_denied: bool,
    pub span: Span,
}

impl Parse for Races {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let word: Ident = input.parse()?;
        let span = word.span();
        if word != "deny" && word != "allow" {
            return Err(syn::Error::new(span, "expected `deny` or `allow`"));
        }
        Ok(Self {
            is_denied: word == "deny",
            span,
        })
    }
}
