//! This module holds the tokens of a function's body.

use crate::lex::{Symbols, Token};
use std::{fmt, ops::Range, sync::Arc};

/// The tokens of a whole source after preprocessing, with the table of their spellings.
#[derive(Default)]
pub(crate) struct Stream {
    pub tokens: Vec<Token>,
    pub symbols: Symbols,
}

/// The tokens between a function's braces, after macro expansion. All bodies of a source share one
/// list of tokens.
#[derive(Clone, Default)]
pub struct Body {
    pub(crate) stream: Arc<Stream>,
    /// The indices of this body's tokens in `stream`.
    pub(crate) range: Range<usize>,
}

impl Body {
    /// Returns the spelling of each token. A macro that gets its value only when the program is
    /// built, such as a generic, appears as its name.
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
