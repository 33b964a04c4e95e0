//! Rust identifiers for OpenCL C's names.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use std::collections::HashSet;
use syn::ext::IdentExt;

const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";

const NEVER_RAW: [&str; 5] = ["_", "crate", "self", "Self", "super"];

/// The name without `r#`.
pub fn plain(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// The nearest text that can be an identifier, raw or not.
pub fn legal(name: &str) -> String {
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

/// The identifiers of one namespace.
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

    /// An identifier for `name`, with `_` added until it is free.
    pub fn claim(&mut self, name: &str) -> Ident {
        let mut text = legal(name);
        while !self.0.insert(text.clone()) {
            text.push('_');
        }
        ident(&text)
    }

    /// Identifiers for all of `names`. Those that can stay as they are choose first.
    pub fn claim_all(&mut self, names: &[impl AsRef<str>]) -> Vec<Ident> {
        let names = names.iter().map(AsRef::as_ref);
        let unchanged = |name| (legal(name) == name && !self.has(name)).then(|| self.claim(name));
        let first: Vec<_> = names.clone().map(unchanged).collect();
        let rest = |(name, ident): (_, Option<_>)| ident.unwrap_or_else(|| self.claim(name));
        names.zip(first).map(rest).collect()
    }
}

pub fn is_keyword(word: &str) -> bool {
    KEYWORDS.contains(word) && KEYWORDS.split(' ').any(|keyword| keyword == word)
}

fn ident(legal: &str) -> Ident {
    if is_keyword(legal) {
        Ident::new_raw(legal, Span::call_site())
    } else {
        Ident::new(legal, Span::call_site())
    }
}

/// Whether `name` stands anywhere in `tokens`.
pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
