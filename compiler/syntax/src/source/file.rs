//! One file: its text, its tokens, and its lines.

use crate::lex::{Guard, Lexed, Symbols, lex};
use std::{cell::OnceCell, path::PathBuf};

pub struct File {
    /// What diagnostics and `#line` call it.
    pub name: String,
    /// Where its `#include "..."` looks first.
    pub folder: Option<PathBuf>,
    /// The index of the include folder in which it was found, for `#include_next`.
    pub found_in: Option<usize>,
    pub text: String,
    pub lexed: Lexed,
    pub guard: Guard,
    index: OnceCell<Index>,
}

/// Offsets that make a location a matter of binary search, however long the lines are.
struct Index {
    line_starts: Vec<u32>,
    continuation_bytes: Vec<u32>,
}

impl File {
    /// `text` must be clean.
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

    /// The line of an offset, from 1.
    pub fn line(&self, offset: usize) -> u32 {
        let starts = &self.index().line_starts;
        starts.partition_point(|&start| start as usize <= offset) as u32
    }

    pub fn line_start(&self, offset: usize) -> usize {
        self.index().line_starts[self.line(offset) as usize - 1] as usize
    }

    /// The column of an offset in characters, from 1.
    pub fn column(&self, offset: usize) -> u32 {
        let continuations = &self.index().continuation_bytes;
        let characters = |end| end - continuations.partition_point(|&at| (at as usize) < end);
        (characters(offset) - characters(self.line_start(offset)) + 1) as u32
    }

    /// The line around an offset, cut if it is very long, and the characters before the offset.
    pub fn excerpt(&self, offset: usize) -> (String, usize) {
        const REACH: usize = 500;
        let mut start = self.line_start(offset).max(offset.saturating_sub(REACH));
        while !self.text.is_char_boundary(start) {
            start += 1;
        }
        let before = &self.text[start..offset];
        let after = self.text[offset..].chars().take(REACH);
        let mut line = before.to_owned();
        line.extend(after.take_while(|&c| c != '\n'));
        (line, before.chars().count())
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let (mut line_starts, mut continuation_bytes) = (vec![0], Vec::new());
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
