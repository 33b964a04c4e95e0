//! Where the text of `src = "..."` stands in the Rust file.

use clbind_model::Anchor;
use syn::LitStr;

/// The position of a `src` literal in its Rust file. Each of `anchors` pairs a position in the literal's text with
/// a position in the file. If there are none, errors show positions relative to the literal's text.
#[derive(Default)]
pub struct Inline {
    pub file: String,
    pub anchors: Vec<Anchor>,
}

impl Inline {
    /// Adjusts the mapping of positions for a source that has one generated line ahead of the literal's text.
    pub(super) fn after_a_line(mut self) -> Self {
        self.anchors
            .iter_mut()
            .for_each(|anchor| anchor.text.0 += 1);
        self
    }

    /// Finds where a string literal stands in its file.
    pub(super) fn of(literal: &LitStr) -> Self {
        let span = literal.span().unwrap();
        // Under rust-analyzer, a span may have no file or no position.
        if span.file().is_empty()
            || span.line() == span.end().line() && span.column() == span.end().column()
        {
            return Self::default();
        }
        let start = (span.line() as u32, span.column() as u32);
        Self {
            file: span.file(),
            anchors: anchors(&literal.token().to_string(), start),
        }
    }
}

/// Returns anchors, which pair a position in a string literal's value with a position in the Rust file. There is
/// one for the start of the literal, and one after each escape sequence. `token` is the literal as written, and
/// `file` is its line and column.
fn anchors(token: &str, mut file: (u32, u32)) -> Vec<Anchor> {
    let advance = |(line, column): (u32, u32), c| match c {
        '\n' => (line + 1, 1),
        _ => (line, column + 1),
    };
    let is_raw = token.starts_with('r');
    let (opening, mut rest) = token.split_at(token.find('"').map_or(0, |quote| quote + 1));
    file = opening.chars().fold(file, advance);
    let mut text = (1, 1);
    let mut anchors = vec![Anchor { text, file }];
    while let Some(first) = rest.chars().next() {
        let (length, meaning) = match first {
            '\\' if !is_raw => escape(rest),
            _ => (first.len_utf8(), Some(first)),
        };
        let (written, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        file = written.chars().fold(file, advance);
        rest = after;
        text = meaning.into_iter().fold(text, advance);
        if first == '\\' && !is_raw {
            anchors.push(Anchor { text, file });
        }
    }
    anchors
}

/// Returns the length of the escape sequence that `text` starts with, and a stand-in for the escaped character, for
/// counting lines and columns. The stand-in is a newline, a space, or `None` for a line continuation.
fn escape(text: &str) -> (usize, Option<char>) {
    let after = &text[1..];
    match after.chars().next() {
        Some('\n' | '\r') => (text.len() - after.trim_ascii_start().len(), None),
        Some('n') => (2, Some('\n')),
        Some('x') => (4, Some(' ')),
        Some('u') => (text.find('}').map_or(2, |end| end + 1), Some(' ')),
        _ => (2, Some(' ')),
    }
}
