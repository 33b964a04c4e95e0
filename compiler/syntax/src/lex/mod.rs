//! This module splits a normalized text into preprocessing tokens, and indexes its directives.

mod directive;
mod scan;
pub mod symbol;
mod token;

pub use directive::{Directive, DirectiveKind, Guard};
pub use symbol::{Symbol, Symbols};
pub use token::{DependenceId, Kind, Token, flag};

use std::ops::Range;

/// The tokens, directives and comments of a text. Positions are byte offsets in that text.
#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub comments: Vec<Range<usize>>,
    /// The offsets of the spaces between tokens that are not ASCII, which drivers refuse.
    wide_spaces: Vec<usize>,
    /// The offset of a comment that never ends, if there is one.
    pub open_comment: Option<u32>,
}

/// Splits a text into tokens. Nothing is refused here, since skipped groups may hold anything.
pub fn lex(text: &str, symbols: &mut Symbols) -> Lexed {
    let (joined, mut splices) = Splices::remove(text);
    let bytes = joined.as_bytes();
    let mut lexed = Lexed::default();
    let mut hash = None;
    let mut starts_line = true;
    let mut flags = flag::SPACED;
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        match bytes[at] {
            b' ' | b'\t' => at += 1,
            b'\n' => {
                if let Some(hash) = hash.take() {
                    let directive =
                        Directive::new(&lexed.tokens, hash, splices.original_offset(at), symbols);
                    lexed.directives.push(directive);
                }
                starts_line = true;
                at += 1;
            }
            b'/' if matches!(bytes.get(at + 1), Some(b'/' | b'*')) => {
                let first = splices.original_offset(start);
                at = scan::comment(bytes, at).unwrap_or_else(|| {
                    lexed.open_comment = Some(first as u32);
                    bytes.len()
                });
                lexed
                    .comments
                    .push(first..splices.original_offset(at - 1) + 1);
            }
            0x80.. if scan::wide_space(&joined, at) > 0 => {
                lexed.wide_spaces.push(splices.original_offset(at));
                at += scan::wide_space(&joined, at);
            }
            first => {
                let header = match (first, hash) {
                    (b'<' | b'"', Some(hash)) if expects_header_name(&lexed.tokens[hash..]) => {
                        scan::header(bytes, at)
                    }
                    _ => None,
                };
                let (kind, end) = match header {
                    Some(end) if first == b'<' => (Kind::Header, end),
                    Some(end) => (Kind::String, end),
                    None => scan::token(&joined, at),
                };
                let symbol = symbols.intern_token(&joined[start..end]);
                if starts_line && symbol == symbol::HASH {
                    hash = Some(lexed.tokens.len());
                }
                lexed.tokens.push(Token {
                    kind,
                    flags,
                    symbol,
                    position: splices.original_offset(start) as u32,
                    ..Token::END
                });
                at = end;
                flags = 0;
                starts_line = false;
                continue;
            }
        }
        flags = flag::SPACED;
    }
    lexed
}

impl Lexed {
    /// Returns `text` with the non-ASCII spaces outside literals and comments replaced, or `None`
    /// if it has none.
    pub fn with_plain_spaces(&self, text: &str) -> Option<String> {
        let mut wide = self.wide_spaces.iter().peekable();
        wide.peek()?;
        let mut plain = String::with_capacity(text.len());
        for (at, character) in text.char_indices() {
            match wide
                .next_if_eq(&&at)
                .and_then(|_| scan::plain_form(character))
            {
                Some(space) => plain.push_str(space),
                None => plain.push(character),
            }
        }
        Some(plain)
    }
}

/// Returns the kind of the token that `text` spells, if it spells exactly one.
pub fn single_token(text: &str) -> Option<Kind> {
    let (kind, end) = scan::token(text, 0);
    (end == text.len()).then_some(kind)
}

/// Returns whether a file's name comes after the tokens `line` of a directive. In such a name, `//`
/// and `\` are plain characters.
fn expects_header_name(line: &[Token]) -> bool {
    match line {
        [_, name] => matches!(name.symbol, symbol::INCLUDE | symbol::INCLUDE_NEXT),
        [.., name, open] => {
            open.symbol == symbol::OPEN_PAREN
                && matches!(name.symbol, symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT)
        }
        _ => false,
    }
}

/// The places where backslash-newline pairs were removed from a text.
struct Splices {
    /// The offset of each removed pair in the joined text, followed by `usize::MAX`.
    offsets: Vec<usize>,
    /// How many of `offsets` lie at or before the offset that was last converted.
    passed: usize,
}

impl Splices {
    /// Returns `text` without its backslash-newline pairs, and the places where they were.
    fn remove(text: &str) -> (String, Self) {
        let mut joined = String::with_capacity(text.len());
        let mut offsets = Vec::new();
        let mut copied = 0;
        for (at, _) in text.match_indices('\\') {
            if text[at + 1..].starts_with('\n') {
                joined.push_str(&text[copied..at]);
                offsets.push(joined.len());
                copied = at + 2;
            }
        }
        joined.push_str(&text[copied..]);
        offsets.push(usize::MAX);
        (joined, Self { offsets, passed: 0 })
    }

    /// Converts an offset in the joined text to one in the original. The offsets of successive
    /// calls must not decrease.
    fn original_offset(&mut self, offset: usize) -> usize {
        while self.offsets[self.passed] <= offset {
            self.passed += 1;
        }
        offset + 2 * self.passed
    }
}
