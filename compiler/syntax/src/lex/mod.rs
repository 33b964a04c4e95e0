//! Clean text in, preprocessing tokens and an index of directives out.

mod directive;
mod scan;
pub mod symbol;
mod token;

pub use directive::{Directive, DirectiveKind, Guard};
pub use symbol::{Symbol, Symbols};
pub use token::{DependenceId, Kind, Token, flag};

use std::ops::Range;

/// A text as tokens. Positions are byte offsets in that text.
#[derive(Default)]
pub struct Lexed {
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub comments: Vec<Range<usize>>,
    /// The spaces between tokens that are not ASCII, which drivers refuse.
    wide_spaces: Vec<usize>,
    /// Where a comment starts that never ends.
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
                    let directive = Directive::new(&lexed.tokens, hash, splices.undo(at), symbols);
                    lexed.directives.push(directive);
                }
                starts_line = true;
                at += 1;
            }
            b'/' if matches!(bytes.get(at + 1), Some(b'/' | b'*')) => {
                let first = splices.undo(start);
                at = scan::comment(bytes, at).unwrap_or_else(|| {
                    lexed.open_comment = Some(first as u32);
                    bytes.len()
                });
                lexed.comments.push(first..splices.undo(at - 1) + 1);
            }
            0x80.. if scan::wide_space(&joined, at) > 0 => {
                lexed.wide_spaces.push(splices.undo(at));
                at += scan::wide_space(&joined, at);
            }
            first => {
                let header = match (first, hash) {
                    (b'<' | b'"', Some(hash)) if wants_header(&lexed.tokens[hash..]) => {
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
                    position: splices.undo(start) as u32,
                    ..Token::END
                });
                (at, flags, starts_line) = (end, 0, false);
                continue;
            }
        }
        flags = flag::SPACED;
    }
    lexed
}

impl Lexed {
    /// Its text with only plain spaces outside literals and comments, unless that is how it is.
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

/// The kind of the one token that `text` spells, if it spells just one.
pub fn single_token(text: &str) -> Option<Kind> {
    let (kind, end) = scan::token(text, 0);
    (end == text.len()).then_some(kind)
}

/// Whether a file's name comes next in a directive, where `//` and `\` are plain characters.
fn wants_header(line: &[Token]) -> bool {
    match line {
        [_, name] => matches!(name.symbol, symbol::INCLUDE | symbol::INCLUDE_NEXT),
        [.., name, open] => {
            open.symbol == symbol::OPEN_PAREN
                && matches!(name.symbol, symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT)
        }
        _ => false,
    }
}

/// Where backslash-newline pairs were taken out of a text.
struct Splices {
    offsets: Vec<usize>,
    passed: usize,
}

impl Splices {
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

    /// The offset in the original text. Calls must not go backwards.
    fn undo(&mut self, offset: usize) -> usize {
        while self.offsets[self.passed] <= offset {
            self.passed += 1;
        }
        offset + 2 * self.passed
    }
}
