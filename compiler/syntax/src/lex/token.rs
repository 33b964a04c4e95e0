//! A token: sixteen bytes, copied freely.

use super::{Symbol, symbol};
use clbind_model::Span;

/// One way in which an open name reaches tokens, as an index in `Sources::dependences`. 0 is none.
pub type DependenceId = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Name,
    Number,
    Character,
    String,
    /// `<name>` after `#include`.
    Header,
    Punctuator,
    /// A quote that is not closed on its line.
    Unclosed,
    /// An open name in a place where the device will have replaced it by its value.
    Open,
    /// In a macro's replacement: a parameter, with its index as the symbol.
    Parameter,
    /// In a macro's replacement: `__VA_OPT__`, with the length of its content as the symbol.
    Optional,
    /// An empty argument, while a replacement is put together.
    Placemarker,
    /// Among the tokens to be rescanned: the macro in the symbol may be expanded again.
    MacroEnd,
    End,
}

/// The bits of [`Token::flags`].
pub mod flag {
    /// White space comes before it.
    pub const SPACED: u8 = 1;
    /// It was met inside its own macro's expansion, and is never expanded.
    pub const PAINTED: u8 = 2;
    /// With another value of an open name it might be absent, or spelt otherwise.
    pub const DEPENDENT: u8 = 4;
    /// With another value of an open name, more tokens might come just before it.
    pub const AFTER_GAP: u8 = 8;
    /// In a macro's replacement: `#` comes before it.
    pub const STRINGIZED: u8 = 16;
    /// In a macro's replacement: `##` comes after it.
    pub const PASTED: u8 = 32;
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    /// The reason for [`flag::DEPENDENT`] or [`flag::AFTER_GAP`].
    pub dependence: DependenceId,
    pub symbol: Symbol,
    /// Where it is spelt: an offset in its file, to which the preprocessor adds the visit's base.
    pub position: u32,
    /// The expansion that made it, as an index in `Sources::expansions`. 0 is none.
    pub origin: u32,
}

impl Token {
    /// The end of the input. As the place of an error, it is no place.
    pub const END: Self = Self {
        kind: Kind::End,
        flags: 0,
        dependence: 0,
        symbol: symbol::EMPTY,
        position: 0,
        origin: 0,
    };

    /// A token that only marks a position.
    pub fn at(position: u32) -> Self {
        Self {
            position,
            ..Self::END
        }
    }

    /// The dependence about the token itself, leaving aside a gap before it.
    pub fn own_dependence(self) -> DependenceId {
        if self.flags & flag::DEPENDENT == 0 {
            0
        } else {
            self.dependence
        }
    }

    pub fn add_dependence(&mut self, dependence: DependenceId) {
        if dependence != 0 && self.flags & flag::DEPENDENT == 0 {
            self.flags |= flag::DEPENDENT;
            self.dependence = dependence;
        }
    }

    /// Takes over the space and the gap before a token that has vanished.
    pub fn succeed(&mut self, vanished: Self) {
        self.flags |= vanished.flags & flag::SPACED;
        if vanished.dependence != 0 {
            self.flags |= flag::AFTER_GAP;
            if self.dependence == 0 {
                self.dependence = vanished.dependence;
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
