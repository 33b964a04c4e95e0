//! This module substitutes arguments into a macro's replacement list, and applies `#` and `##`.

use super::Preprocessor;
use crate::error::{Result, fail};
use crate::lex::{DependenceId, Kind, Token, flag, single_token, symbol};

/// A macro call that is being expanded.
pub(super) struct Call {
    pub name: Token,
    /// The call's index in `Sources::expansions`.
    pub origin: u32,
    /// The id of the place where a generic influences this call, and so all that it expands to, or
    /// 0 if none does. A generic is a macro that gets its value only when the program is built.
    pub dependence: DependenceId,
    pub arguments: Vec<Argument>,
    pub is_variadic: bool,
    /// Whether the call leaves out the arguments for `...`, together with the comma before them.
    pub omits_variadic: bool,
}

pub(super) struct Argument {
    /// The argument's tokens as the call has them.
    pub written: Vec<Token>,
    /// The argument after macro expansion, which is computed when first needed. It ends in a
    /// [`Kind::End`].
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
    /// Returns the tokens that replace a macro call, and a dummy token whose `flags` and
    /// `dependence` the token after the call must inherit.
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
        let mut spacing = call.name;
        if spacing.flags & flag::AFTER_GAP == 0 {
            spacing.dependence = 0;
        }
        let mut index = 0;
        let mut kept = 0;
        while index < list.len() {
            let mut token = list[index];
            index += 1;
            if spacing.flags != 0 {
                token.inherit_spacing(spacing);
                spacing = Token::END;
            }
            if let Kind::Placemarker = token.kind {
                spacing = token;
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
            None => spacing.dependence = spacing.dependence.max(call.dependence),
        }
        Ok((tokens, spacing))
    }

    /// Appends the replacement list `items` to `out`, with the call's arguments substituted. Each
    /// item gives at least one token, so that `##` always has its operands.
    fn fill(&mut self, items: &[Token], call: &mut Call, out: &mut Vec<Token>) -> Result<()> {
        self.count_steps(items.len(), call.name)?;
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
                    // GNU C's `, ## __VA_ARGS__` pastes nothing, and drops the comma if the call
                    // omits the variadic arguments.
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

    /// Appends the call's argument at `index` to `out`. Its macros are expanded first, unless
    /// `as_written`.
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
        self.count_steps(tokens.len(), call.name)?;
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

    /// Appends the `content` of a `__VA_OPT__` to `out` if the call has variadic arguments, and
    /// otherwise a placemarker.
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

    /// Applies the operator `#`, and returns the string literal that spells `tokens`.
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
            self.count_steps(self.sources.text(token).len(), at)?;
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
        self.add_missing_slots();
        Ok(string)
    }

    /// Applies the operator `##`, and returns the token that `left` and `right` make together.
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
        self.count_steps(text.len() + 8, call.name)?;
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
                let left = self.sources.text(left);
                let right = self.sources.text(right);
                let message = format!("`##` joins `{left}` and `{right}`, which make no one token");
                return fail(
                    joined,
                    message,
                    "remove the `##`: tokens need none to stand side by side",
                );
            }
        };
        joined.symbol = self.sources.symbols.intern_token(&text);
        self.add_missing_slots();
        Ok(joined)
    }

    /// Returns the id of the place where a generic influences an operand of `#` or `##`, or 0. If
    /// the operand is itself a generic, this use is recorded under a new id. A generic is a macro
    /// that gets its value only when the program is built.
    fn operand_dependence(&mut self, operand: Token, operator: &'static str) -> DependenceId {
        match operand.kind {
            Kind::Open => self
                .sources
                .new_dependence(operand.symbol, operator, operand),
            _ => operand.dependence,
        }
    }
}
