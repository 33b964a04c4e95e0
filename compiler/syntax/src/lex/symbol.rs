//! This module interns the spellings of tokens, so that they compare as numbers.

use super::{Token, flag};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The index of a spelling in [`Symbols`]. It is a plain integer because procedural macros run
/// unoptimised, where each comparison of a newtype costs a call.
pub type Symbol = u32;

/// Defines a constant for each spelling that every [`Symbols`] starts with.
macro_rules! known {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms, reason = "as the constants")]
        enum Index { $($name),* }
        $(pub const $name: Symbol = Index::$name as Symbol;)*
        const KNOWN: &[&str] = &[$($text),*];
    };
}

known! {
    EMPTY "" OPEN_PAREN "(" CLOSE_PAREN ")" OPEN_BRACKET "[" CLOSE_BRACKET "]" OPEN_BRACE "{"
    CLOSE_BRACE "}" COMMA "," SEMICOLON ";" COLON ":" QUESTION "?" ASSIGN "=" ELLIPSIS "..."
    HASH "#" PASTE "##" STAR "*" SLASH "/" PERCENT "%" PLUS "+" MINUS "-" SHIFT_LEFT "<<"
    SHIFT_RIGHT ">>" LESS "<" GREATER ">" AT_MOST "<=" AT_LEAST ">=" EQUAL "==" UNEQUAL "!="
    BIT_AND "&" BIT_XOR "^" BIT_OR "|" AND "&&" OR "||" NOT "!" COMPLEMENT "~" ZERO "0" ONE "1"
    DEFINED "defined" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" INCLUDE "include"
    INCLUDE_NEXT "include_next" HAS_INCLUDE "__has_include" HAS_INCLUDE_NEXT "__has_include_next"
    ONCE "once" PACK "pack" PUSH "push" POP "pop" PUSH_MACRO "push_macro" POP_MACRO "pop_macro"
    TRUE "true" FALSE "false" KERNEL "kernel" RESERVED_KERNEL "__kernel" ATTRIBUTE "__attribute__"
    SHORT_ATTRIBUTE "__attribute" TYPEDEF "typedef" STRUCT "struct" UNION "union"
    ENUM "enum" DOT "." ARROW "->" INCREMENT "++" DECREMENT "--" STAR_ASSIGN "*=" SLASH_ASSIGN "/="
    PERCENT_ASSIGN "%=" PLUS_ASSIGN "+=" MINUS_ASSIGN "-=" SHIFT_LEFT_ASSIGN "<<="
    SHIFT_RIGHT_ASSIGN ">>=" BIT_AND_ASSIGN "&=" BIT_XOR_ASSIGN "^=" BIT_OR_ASSIGN "|=" IF "if"
    ELSE "else" FOR "for" WHILE "while" DO "do" SWITCH "switch" CASE "case" DEFAULT "default"
    BREAK "break" CONTINUE "continue" GOTO "goto" RETURN "return" ASM "asm" EXTERN "extern"
    EXTENSION "__extension__" STATIC_ASSERT "_Static_assert"
}

/// A hash table of spellings, with open addressing.
#[derive(Clone)]
pub struct Symbols {
    /// All spellings, one after another.
    text: String,
    entries: Vec<Entry>,
    /// The hash table's slots. Each holds a symbol plus one, or 0 if it is free. Their number is a
    /// power of two.
    slots: Vec<u32>,
}

/// The range of one spelling in [`Symbols::text`], and its hash.
#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    hash: u32,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self {
            text: String::new(),
            entries: Vec::new(),
            slots: vec![0; 2048],
        };
        for text in KNOWN {
            symbols.intern(text);
        }
        symbols
    }
}

impl Symbols {
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        let entry = &self.entries[symbol as usize];
        &self.text[entry.start as usize..entry.end as usize]
    }

    pub fn length(&self, symbol: Symbol) -> usize {
        let entry = &self.entries[symbol as usize];
        (entry.end - entry.start) as usize
    }

    /// Returns the text of `tokens`, with one space wherever they had any white space.
    pub fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for token in tokens {
            if token.flags & flag::SPACED != 0 && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.text(token.symbol));
        }
        text
    }

    /// Returns the symbol for a token's spelling, adding it if it is new. A digraph gets the symbol
    /// of the punctuator that it stands for.
    pub fn intern_token(&mut self, text: &str) -> Symbol {
        match text.as_bytes() {
            b"(" => OPEN_PAREN,
            b")" => CLOSE_PAREN,
            b"," => COMMA,
            b";" => SEMICOLON,
            b"[" | b"<:" => OPEN_BRACKET,
            b"]" | b":>" => CLOSE_BRACKET,
            b"{" | b"<%" => OPEN_BRACE,
            b"}" | b"%>" => CLOSE_BRACE,
            b"#" | b"%:" => HASH,
            b"%:%:" => PASTE,
            _ => self.intern(text),
        }
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = FxBuildHasher.hash_one(text.as_bytes()) as u32;
        let mask = self.slots.len() - 1;
        let mut slot = hash as usize & mask;
        while let taken @ 1.. = self.slots[slot] {
            if self.entries[taken as usize - 1].hash == hash && self.text(taken - 1) == text {
                return taken - 1;
            }
            slot = (slot + 1) & mask;
        }
        let start = self.text.len() as u32;
        self.text.push_str(text);
        let end = self.text.len() as u32;
        self.entries.push(Entry { start, end, hash });
        let count = self.entries.len();
        self.slots[slot] = count as u32;
        if count * 2 > mask {
            self.grow();
        }
        count as Symbol - 1
    }

    fn grow(&mut self) {
        self.slots = vec![0; self.slots.len() * 4];
        let mask = self.slots.len() - 1;
        for (entry, taken) in self.entries.iter().zip(1..) {
            let mut slot = entry.hash as usize & mask;
            while self.slots[slot] != 0 {
                slot = (slot + 1) & mask;
            }
            self.slots[slot] = taken;
        }
    }
}
