//! Putting arguments into a macro's replacement, with `#` and `##`.

use super::Preprocessor;
use crate::error::{Result, fail};
use crate::lex::{DependenceId, Kind, Token, flag, single_token, symbol};

/// One use of a macro.
pub(super) struct Call {
    pub name: Token,
    /// Its index among the expansions.
    pub origin: u32,
    /// The dependence over all that it expands to.
    pub dependence: DependenceId,
    pub arguments: Vec<Argument>,
    pub is_variadic: bool,
    /// Whether not even a comma stands for `...`.
    pub omits_variadic: bool,
}

pub(super) struct Argument {
    pub written: Vec<Token>,
    /// Made when first needed. It ends in a [`Kind::End`].
    expanded: Option<Vec<Token>>,
}

impl Argument {
    pub fn new(written: Vec<Token>) -> Self {
        Self {
            written,
            expanded: None,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.written.is_empty()
    }
}

const PLACEMARKER: Token = Token {
    kind: Kind::Placemarker,
    ..Token::END
};

impl Preprocessor<'_, '_> {
    /// The tokens that replace a call, and the space and gap that the next token takes over.
    pub(super) fn substitute(
        &mut self,
        replacement: &[Token],
        call: &mut Call,
    ) -> Result<(Vec<Token>, Token)> {
        let mut tokens = Vec::with_capacity(replacement.len());
        self.fill(replacement, call, &mut tokens)?;
        let list = &mut tokens[..];
        if let [first, ..] = list {
            first.flags &= !flag::SPACED;
        }
        let mut vanished = call.name;
        if vanished.flags & flag::AFTER_GAP == 0 {
            vanished.dependence = 0;
        }
        let (mut index, mut kept) = (0, 0);
        while index < list.len() {
            let mut token = list[index];
            index += 1;
            if vanished.flags != 0 {
                token.succeed(vanished);
                vanished = Token::END;
            }
            if let Kind::Placemarker = token.kind {
                vanished = token;
                continue;
            }
            if call.dependence != 0 {
                token.add_dependence(call.dependence);
            }
            list[kept] = token;
            kept += 1;
        }
        tokens.truncate(kept);
        match tokens.first_mut() {
            Some(first) => {
                first.flags = first.flags & !flag::SPACED | call.name.flags & flag::SPACED
            }
            None => vanished.dependence = vanished.dependence.max(call.dependence),
        }
        Ok((tokens, vanished))
    }

    /// Appends at least one token for each item, so that `##` always has its operands.
    fn fill(&mut self, items: &[Token], call: &mut Call, out: &mut Vec<Token>) -> Result<()> {
        self.spend(items.len(), call.name)?;
        let mut joins_left = false;
        let mut index = 0;
        while index < items.len() {
            let item = items[index];
            let start = out.len();
            index += 1;
            match item.kind {
                Kind::Parameter => {
                    let is_variadic =
                        call.is_variadic && item.symbol as usize + 1 == call.arguments.len();
                    let as_written =
                        joins_left || item.flags & (flag::PASTED | flag::STRINGIZED) != 0;
                    self.fill_parameter(item.symbol as usize, as_written, call, out)?;
                    // GNU's `, ## __VA_ARGS__` joins nothing. An omitted `...` drops the comma.
                    let may_drop_comma =
                        joins_left && is_variadic && item.flags & flag::STRINGIZED == 0;
                    if may_drop_comma && out[start - 1].symbol == symbol::COMMA {
                        if call.omits_variadic {
                            out[start - 1] = PLACEMARKER;
                        }
                        joins_left = item.flags & flag::PASTED != 0;
                        continue;
                    }
                }
                Kind::Optional => {
                    let content = &items[index..index + item.symbol as usize];
                    index += content.len();
                    self.fill_optional(content, call, out)?;
                }
                _ => out.push(Token {
                    flags: 0,
                    origin: call.origin,
                    ..item
                }),
            }
            if item.flags & flag::STRINGIZED != 0 {
                let string = self.stringize(
                    &out[start..],
                    Token {
                        origin: call.origin,
                        ..item
                    },
                )?;
                out.truncate(start);
                out.push(string);
            }
            let first = &mut out[start];
            first.flags = first.flags & !flag::SPACED | item.flags & flag::SPACED;
            if joins_left {
                let right = out.remove(start);
                out[start - 1] = self.paste(out[start - 1], right, call)?;
            }
            joins_left = item.flags & flag::PASTED != 0;
        }
        Ok(())
    }

    fn fill_parameter(
        &mut self,
        index: usize,
        as_written: bool,
        call: &mut Call,
        out: &mut Vec<Token>,
    ) -> Result<()> {
        let argument = &mut call.arguments[index];
        if !as_written && argument.expanded.is_none() {
            argument.expanded = Some(self.expand_list(&argument.written, call.name)?);
        }
        let (tokens, end) = match argument.expanded.as_deref() {
            Some([tokens @ .., end]) if !as_written => (tokens, *end),
            _ => (&argument.written[..], Token::END),
        };
        self.spend(tokens.len(), call.name)?;
        out.extend_from_slice(tokens);
        if tokens.is_empty() || end.dependence != 0 {
            let flags = end.flags & flag::AFTER_GAP;
            out.push(Token {
                flags,
                dependence: end.dependence,
                ..PLACEMARKER
            });
        }
        Ok(())
    }

    fn fill_optional(
        &mut self,
        content: &[Token],
        call: &mut Call,
        out: &mut Vec<Token>,
    ) -> Result<()> {
        if !content.is_empty() {
            let mut variadic = Vec::new();
            self.fill_parameter(call.arguments.len() - 1, false, call, &mut variadic)?;
            call.dependence = call.dependence.max(variadic[0].dependence);
            if variadic[0].kind != Kind::Placemarker {
                return self.fill(content, call, out);
            }
        }
        out.push(PLACEMARKER);
        Ok(())
    }

    fn stringize(&mut self, tokens: &[Token], at: Token) -> Result<Token> {
        let mut string = Token {
            kind: Kind::String,
            flags: 0,
            ..at
        };
        let mut text = String::from('"');
        let mut is_spaced = false;
        for &token in tokens {
            is_spaced |= token.flags & flag::SPACED != 0;
            string.add_dependence(self.operand_dependence(token, "#"));
            if token.kind == Kind::Placemarker {
                continue;
            }
            if std::mem::take(&mut is_spaced) && text.len() > 1 {
                text.push(' ');
            }
            self.spend(self.sources.text(token).len(), at)?;
            let spelling = self.sources.text(token);
            match token.kind {
                Kind::String | Kind::Character => {
                    self.steps += spelling.len() * 2;
                    text += &spelling.replace('\\', "\\\\").replace('"', "\\\"");
                }
                _ => text += spelling,
            }
        }
        text.push('"');
        string.symbol = self.sources.symbols.intern(&text);
        self.make_slots();
        Ok(string)
    }

    fn paste(&mut self, mut left: Token, mut right: Token, call: &Call) -> Result<Token> {
        if let Kind::Placemarker = right.kind {
            left.add_dependence(right.dependence);
            return Ok(left);
        }
        if let Kind::Placemarker = left.kind {
            right.flags = right.flags & !flag::SPACED | left.flags & flag::SPACED;
            right.add_dependence(left.dependence);
            return Ok(right);
        }
        let text = [self.sources.text(left), self.sources.text(right)].concat();
        self.spend(text.len() + 8, call.name)?;
        let dependence = self
            .operand_dependence(left, "##")
            .max(self.operand_dependence(right, "##"));
        let mut joined = Token {
            flags: left.flags & flag::SPACED,
            dependence: 0,
            origin: call.origin,
            ..left
        };
        joined.add_dependence(dependence);
        joined.kind = match single_token(&text) {
            Some(kind) => kind,
            None if dependence != 0 => Kind::Name,
            None => {
                let (left, right) = (self.sources.text(left), self.sources.text(right));
                let message = format!("`##` joins `{left}` and `{right}`, which make no one token");
                return fail(
                    joined,
                    message,
                    "remove the `##`: tokens need none to stand side by side",
                );
            }
        };
        joined.symbol = self.sources.symbols.intern_token(&text);
        self.make_slots();
        Ok(joined)
    }

    fn operand_dependence(&mut self, operand: Token, operator: &'static str) -> DependenceId {
        match operand.kind {
            Kind::Open => self
                .sources
                .new_dependence(operand.symbol, operator, operand),
            _ => operand.dependence,
        }
    }
}
