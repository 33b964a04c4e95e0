//! This module defines one source file, with its text, its tokens and its lines.

use crate::lex::{Guard, Lexed, Symbols, lex};
use std::{cell::OnceCell, path::PathBuf};

pub struct File {
    /// The name by which diagnostics and `#line` refer to the file.
    pub name: String,
    /// The folder that an `#include "..."` in the file searches first.
    pub folder: Option<PathBuf>,
    /// The index of the include folder in which the file was found, after which `#include_next`
    /// searches.
    pub found_in: Option<usize>,
    pub text: String,
    pub lexed: Lexed,
    pub guard: Guard,
    index: OnceCell<Index>,
}

/// The offsets with which a line and a column are found by binary search, however long the lines
/// are.
struct Index {
    line_starts: Vec<u32>,
    /// The offsets of the UTF-8 bytes that do not start a character.
    continuation_bytes: Vec<u32>,
}

impl File {
    /// Splits `text` into tokens and makes a file of it. The text must have been normalized by
    /// [`clean`](super::clean()).
    pub fn new(name: String, mut text: String, symbols: &mut Symbols) -> Self {
        let mut lexed = lex(&text, symbols);
        if let Some(plain) = lexed.with_plain_spaces(&text) {
            text = super::clean(&plain);
            lexed = lex(&text, symbols);
        }
        Self {
            name,
            folder: None,
            found_in: None,
            text,
            guard: lexed.guard(),
            lexed,
            index: OnceCell::new(),
        }
    }

    /// Returns the number of the line that holds `offset`, counting from 1.
    pub fn line(&self, offset: usize) -> u32 {
        let starts = &self.index().line_starts;
        starts.partition_point(|&start| start as usize <= offset) as u32
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.index().line_starts[self.line(offset) as usize - 1] as usize
    }

    /// Returns the column of `offset` in characters, counting from 1.
    pub fn column(&self, offset: usize) -> u32 {
        let continuations = &self.index().continuation_bytes;
        let characters = |end| end - continuations.partition_point(|&at| (at as usize) < end);
        (characters(offset) - characters(self.line_start(offset)) + 1) as u32
    }

    /// Returns the line around `offset`, shortened if it is very long, and the number of its
    /// characters that precede the offset.
    pub fn excerpt(&self, offset: usize) -> (String, usize) {
        const MAX_CONTEXT: usize = 500;
        let mut start = self
            .line_start(offset)
            .max(offset.saturating_sub(MAX_CONTEXT));
        while !self.text.is_char_boundary(start) {
            start += 1;
        }
        let before = &self.text[start..offset];
        let after = self.text[offset..].chars().take(MAX_CONTEXT);
        let mut line = before.to_owned();
        line.extend(after.take_while(|&c| c != '\n'));
        (line, before.chars().count())
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let mut line_starts = vec![0];
            let mut continuation_bytes = Vec::new();
            let mut at = 0;
            while at < bytes.len() {
                match bytes[at] {
                    b'\n' => line_starts.push(at as u32 + 1),
                    0x80..=0xbf => continuation_bytes.push(at as u32),
                    _ => {}
                }
                at += 1;
            }
            Index {
                line_starts,
                continuation_bytes,
            }
        })
    }
}
