//! Rust identifiers for OpenCL C's names.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use std::collections::HashSet;
use syn::ext::IdentExt;

/// Rust's keywords that can be written as raw identifiers, separated by spaces.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// The keywords that cannot be raw identifiers.
const NEVER_RAW: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// Returns an identifier's text without `r#`.
pub fn unraw(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// Returns the text nearest to `name` that can be an identifier, raw or not.
pub fn identifier_text(name: &str) -> String {
    let keep = |c| {
        if unicode_ident::is_xid_continue(c) {
            c
        } else {
            '_'
        }
    };
    let mut text: String = name.chars().map(keep).collect();
    if !text.starts_with(|c| c == '_' || unicode_ident::is_xid_start(c)) {
        text.insert(0, '_');
    }
    if NEVER_RAW.contains(&text.as_str()) {
        text.push('_');
    }
    text
}

/// The names that are taken in one Rust namespace.
#[derive(Default)]
pub struct Namespace(HashSet<String>);

impl Namespace {
    pub fn with(taken: impl IntoIterator<Item = String>) -> Self {
        Self(taken.into_iter().collect())
    }

    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0.iter().cloned()
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Returns an identifier for `name`, with `_` appended until it is unused, and records it as taken.
    pub fn claim(&mut self, name: &str) -> Ident {
        let mut text = identifier_text(name);
        while !self.0.insert(text.clone()) {
            text.push('_');
        }
        ident(&text)
    }

    /// Returns an unused identifier for each of `names`, and records it as taken. The names that need no change are
    /// handled first, so that a changed name cannot displace one of them.
    pub fn claim_all(&mut self, names: &[impl AsRef<str>]) -> Vec<Ident> {
        let names = names.iter().map(AsRef::as_ref);
        let unchanged =
            |name| (identifier_text(name) == name && !self.has(name)).then(|| self.claim(name));
        let first: Vec<_> = names.clone().map(unchanged).collect();
        let rest = |(name, ident): (_, Option<_>)| ident.unwrap_or_else(|| self.claim(name));
        names.zip(first).map(rest).collect()
    }
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(word) && KEYWORDS.split(' ').any(|keyword| keyword == word)
}

/// Returns an identifier with this text, which is raw if the text is a keyword.
fn ident(identifier_text: &str) -> Ident {
    if is_keyword(identifier_text) {
        Ident::new_raw(identifier_text, Span::call_site())
    } else {
        Ident::new(identifier_text, Span::call_site())
    }
}

/// Returns whether `name` stands anywhere in `tokens`.
pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
