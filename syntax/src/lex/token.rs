//! A token: sixteen bytes, copied freely.

use super::{Symbol, symbol};

/// One way in which an open name reaches tokens, as an index in `Sources::doubts`. 0 is none.
pub type Doubt = u16;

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
    pub const DOUBTFUL: u8 = 4;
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
    /// The reason for [`flag::DOUBTFUL`] or [`flag::AFTER_GAP`].
    pub doubt: Doubt,
    pub symbol: Symbol,
    /// Where it is spelt: an offset in its file, to which the preprocessor adds the visit's base.
    pub position: u32,
    /// The expansion that made it, as an index in `Sources::expansions`. 0 is none.
    pub origin: u32,
}

impl Token {
    /// The end of the input. As the place of a fault, it is no place.
    pub const END: Self = Self {
        kind: Kind::End,
        flags: 0,
        doubt: 0,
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

    /// The doubt about the token itself, leaving aside a gap before it.
    pub fn own_doubt(self) -> Doubt {
        if self.flags & flag::DOUBTFUL == 0 {
            0
        } else {
            self.doubt
        }
    }

    pub fn cast_doubt(&mut self, doubt: Doubt) {
        if doubt != 0 && self.flags & flag::DOUBTFUL == 0 {
            self.flags |= flag::DOUBTFUL;
            self.doubt = doubt;
        }
    }

    /// Takes over the space and the gap before a token that has vanished.
    pub fn succeed(&mut self, vanished: Self) {
        self.flags |= vanished.flags & flag::SPACED;
        if vanished.doubt != 0 {
            self.flags |= flag::AFTER_GAP;
            if self.doubt == 0 {
                self.doubt = vanished.doubt;
            }
        }
    }
}
