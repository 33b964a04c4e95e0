//! The tokens of a function's body.

use crate::lex::{Symbols, Token};
use std::{fmt, ops::Range, sync::Arc};

/// A whole source after preprocessing.
#[derive(Default)]
pub(crate) struct Stream {
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
}

/// The tokens between a function's braces, after macros. All bodies of a source share one list.
#[derive(Clone, Default)]
pub struct Body {
    pub(crate) stream: Arc<Stream>,
    pub(crate) range: Range<usize>,
}

impl Body {
    /// How each token is spelt. An open name stands for itself.
    pub fn spellings(&self) -> impl ExactSizeIterator<Item = &str> {
        let tokens = self.stream.tokens[self.range.clone()].iter();
        tokens.map(|token| self.stream.symbols.text(token.symbol))
    }
}

impl fmt::Debug for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.spellings()).finish()
    }
}
