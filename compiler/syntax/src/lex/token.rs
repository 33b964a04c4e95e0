//! This module defines the token, which has sixteen bytes and is copied freely.

use super::{Symbol, symbol};
use clbind_model::Span;

/// Identifies one place where a generic influences tokens, through `#if`, `#` or `##`. A generic is
/// a macro that gets its value only when the program is built. The id is an index in
/// `Sources::dependences` plus one, and 0 means that no generic has any influence.
pub type DependenceId = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Character,
    String,
    /// A file name in angle brackets, as in `#include <name>`.
    Header,
    Punctuator,
    /// A quote that is not closed on its line.
    Unclosed,
    /// The name of a macro that gets its value only when the program is built, such as a generic.
    /// The device's compiler will see that value in place of this token.
    Open,
    /// A parameter in a macro's replacement list. The token's symbol is the parameter's index.
    Parameter,
    /// A `__VA_OPT__` in a macro's replacement list. The token's symbol is the number of tokens in
    /// its content.
    Optional,
    /// A stand-in for an empty argument, while a macro's replacement is put together.
    Placemarker,
    /// A marker after a macro's replacement among the tokens to be rescanned. From here on, the
    /// macro in the token's symbol may be expanded again.
    MacroEnd,
    End,
}

/// The bits of [`Token::flags`].
pub mod flag {
    /// White space comes before the token.
    pub const SPACED: u8 = 1;
    /// The token names a macro inside that macro's own expansion, and so is never expanded.
    pub const PAINTED: u8 = 2;
    /// With another value of a generic, the token might be absent or spelt differently. A generic
    /// is a macro that gets its value only when the program is built.
    pub const DEPENDENT: u8 = 4;
    /// With another value of a generic, more tokens might come just before this one. A generic is a
    /// macro that gets its value only when the program is built.
    pub const AFTER_GAP: u8 = 8;
    /// The token follows a `#` in a macro's replacement list.
    pub const STRINGIZED: u8 = 16;
    /// The token precedes a `##` in a macro's replacement list.
    pub const PASTED: u8 = 32;
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    /// The id of the `#if`, `#` or `##` that caused [`flag::DEPENDENT`] or [`flag::AFTER_GAP`].
    pub dependence: DependenceId,
    pub symbol: Symbol,
    /// The place where the token is spelt. The lexer sets it to an offset in the file, and the
    /// preprocessor adds a base that is unique to this inclusion of the file, so that the position
    /// also identifies the file.
    pub position: u32,
    /// The macro expansion that produced the token, as an index in `Sources::expansions`, or 0 if
    /// none did.
    pub origin: u32,
}

impl Token {
    /// The token that marks the end of the input. An error at this token has no location.
    pub const END: Self = Self {
        kind: Kind::End,
        flags: 0,
        dependence: 0,
        symbol: symbol::EMPTY,
        position: 0,
        origin: 0,
    };

    /// Returns a token that only marks a position.
    pub fn at(position: u32) -> Self {
        Self {
            position,
            ..Self::END
        }
    }

    /// Returns the id of the place where a generic decides this token's presence or spelling, or 0
    /// if there is none. A generic is a macro that gets its value only when the program is built.
    /// Tokens that a generic might insert before it do not count.
    pub fn own_dependence(self) -> DependenceId {
        if self.flags & flag::DEPENDENT == 0 {
            0
        } else {
            self.dependence
        }
    }

    /// Marks the token as dependent on a generic, unless `dependence` is 0 or the token is already
    /// marked. A generic is a macro that gets its value only when the program is built.
    pub fn add_dependence(&mut self, dependence: DependenceId) {
        if dependence != 0 && self.flags & flag::DEPENDENT == 0 {
            self.flags |= flag::DEPENDENT;
            self.dependence = dependence;
        }
    }

    /// Takes over the leading white space of `removed`, a token that expanded to nothing. If
    /// `removed` depended on a macro whose value is not known yet, it might expand to something
    /// after all, so `self` gets the flag `AFTER_GAP`.
    pub fn inherit_spacing(&mut self, removed: Self) {
        self.flags |= removed.flags & flag::SPACED;
        if removed.dependence != 0 {
            self.flags |= flag::AFTER_GAP;
            if self.dependence == 0 {
                self.dependence = removed.dependence;
            }
        }
    }
}

impl From<Token> for Span {
    fn from(
        Token {
            position, origin, ..
        }: Token,
    ) -> Self {
        Self { position, origin }
    }
}
