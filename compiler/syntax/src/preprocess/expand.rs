//! This module finds macro calls, and rescans their replacements.
//!
//! A replacement is pushed on `pending` above a [`Kind::MacroEnd`]. Until that marker is popped the
//! macro is active, and each occurrence of its name is marked never to be expanded.

use super::Preprocessor;
use super::define::{Macro, MacroDefinition};
use super::substitute::{Argument, Call};
use crate::error::{Result, fail, past_limit};
use crate::lex::{Kind, Token, flag, symbol};
use crate::limits;
use crate::source::Expansion;
use clbind_model::counted;

/// The cost of one macro call apart from its tokens, in steps of macro expansion.
const CALL_STEPS: usize = 6;

impl Preprocessor<'_, '_> {
    pub(super) fn next_unexpanded(&mut self) -> Result<Token> {
        loop {
            let mut token = match self.pending.pop() {
                Some(token) => token,
                None => self.next_in_file()?,
            };
            if let Kind::MacroEnd = token.kind {
                self.end_macro(token);
                continue;
            }
            if self.pending_spacing.flags != 0 {
                token.inherit_spacing(self.pending_spacing);
                self.pending_spacing = Token::END;
            }
            return Ok(token);
        }
    }

    pub(super) fn next_expanded(&mut self) -> Result<Token> {
        loop {
            let mut token = self.next_unexpanded()?;
            if !matches!(token.kind, Kind::Name) || token.flags & flag::PAINTED != 0 {
                return Ok(token);
            }
            let slot = &self.slots[token.symbol as usize];
            if slot.dependence != 0 {
                token.add_dependence(slot.dependence);
            }
            let Some(meaning) = &slot.meaning else {
                return Ok(token);
            };
            if slot.is_active {
                token.flags |= flag::PAINTED;
                return Ok(token);
            }
            match &*meaning.clone() {
                Macro::Open(_) => {
                    return Ok(Token {
                        kind: Kind::Open,
                        ..token
                    });
                }
                Macro::Builtin(builtin) => {
                    if let Some(result) = self.expand_builtin(*builtin, token)? {
                        return Ok(result);
                    }
                }
                Macro::Written(definition) => {
                    if definition.parameters.is_some() && !self.is_at_parenthesis() {
                        return Ok(token);
                    }
                    self.expand(token, definition)?;
                }
            }
        }
    }

    /// Expands tokens as if nothing followed them. The result ends in a [`Kind::End`].
    pub(super) fn expand_list(&mut self, tokens: &[Token], at: Token) -> Result<Vec<Token>> {
        self.read_list(tokens, at, Self::next_expanded)
    }

    /// Reads `tokens` as if nothing followed them, by calling `next` until it returns a
    /// [`Kind::End`]. Returns all that it gave, including that end.
    pub(super) fn read_list(
        &mut self,
        tokens: &[Token],
        at: Token,
        next: fn(&mut Self) -> Result<Token>,
    ) -> Result<Vec<Token>> {
        if self.nesting >= limits::NESTING {
            let help = "give the inner calls a function or a variable of their own";
            return past_limit(at, "macro calls are nested past", limits::NESTING, help);
        }
        self.count_steps(tokens.len() + CALL_STEPS, at)?;
        let outer_spacing = std::mem::replace(&mut self.pending_spacing, Token::END);
        let floor = self.pending.len();
        self.pending.push(Token::at(self.sources.call_site(at)));
        self.push_pending(tokens);
        self.nesting += 1;
        let mut list = Vec::with_capacity(tokens.len() + 1);
        let result = loop {
            match next(self) {
                Ok(token) => list.push(token),
                Err(error) => break Err(error),
            }
            if let Some(Token {
                kind: Kind::End, ..
            }) = list.last()
            {
                break Ok(list);
            }
        };
        // A caller may recover from an error, so none of the list's tokens may stay pending.
        while self.pending.len() > floor {
            if let Some(Token {
                kind: Kind::MacroEnd,
                symbol,
                ..
            }) = self.pending.pop()
            {
                self.slots[symbol as usize].is_active = false;
            }
        }
        self.nesting -= 1;
        self.pending_spacing = outer_spacing;
        result
    }

    /// Handles a [`Kind::MacroEnd`] marker, after which its macro may be expanded again.
    fn end_macro(&mut self, marker: Token) {
        self.slots[marker.symbol as usize].is_active = false;
        if marker.flags != 0 || marker.dependence != 0 {
            self.pending_spacing.inherit_spacing(marker);
        }
    }

    /// Puts `tokens` back, so that they are read next and in order.
    fn push_pending(&mut self, tokens: &[Token]) {
        let mut index = tokens.len();
        while index > 0 {
            index -= 1;
            self.pending.push(tokens[index]);
        }
    }

    /// Returns whether `(` comes next. As in clang, a directive or the end of a file hides it.
    pub(super) fn is_at_parenthesis(&mut self) -> bool {
        while let Some(&token) = self.pending.last() {
            if !matches!(token.kind, Kind::MacroEnd) {
                return token.symbol == symbol::OPEN_PAREN;
            }
            self.end_macro(token);
            self.pending.pop();
        }
        let frame = &self.frame;
        frame.next < frame.stop && frame.file.lexed.tokens[frame.next].symbol == symbol::OPEN_PAREN
    }

    /// Reads the arguments of the macro call at `name`, and pushes its replacement to be rescanned.
    fn expand(&mut self, name: Token, definition: &MacroDefinition) -> Result<()> {
        self.count_steps(CALL_STEPS, name)?;
        let mut call = Call {
            name,
            origin: self.sources.expansions.len() as u32,
            dependence: name.own_dependence(),
            arguments: Vec::new(),
            is_variadic: definition.is_variadic,
            omits_variadic: false,
        };
        self.sources.expansions.push(Expansion {
            name: name.symbol,
            defined_at: definition.position,
            parent: name.origin,
            call_site: self.sources.call_site(name),
        });
        if let Some(parameters) = definition.parameters {
            self.read_arguments(&mut call, parameters)?;
            self.check_count(&mut call, parameters)?;
        }
        let (tokens, trailing) = self.substitute(&definition.replacement, &mut call)?;
        self.pending.push(Token {
            kind: Kind::MacroEnd,
            symbol: name.symbol,
            ..trailing
        });
        self.slots[name.symbol as usize].is_active = true;
        self.push_pending(&tokens);

        Ok(())
    }

    /// Reads a macro call's arguments, from `(` to `)`, into `call`. `parameters` is the number
    /// that the macro has.
    pub(super) fn read_arguments(&mut self, call: &mut Call, parameters: usize) -> Result<()> {
        self.next_unexpanded()?;
        let mut tokens = Vec::new();
        let mut depth = 0usize;
        loop {
            let mut token = self.next_unexpanded()?;
            let is_last = call.is_variadic && call.arguments.len() + 1 >= parameters;
            match token.symbol {
                symbol::OPEN_PAREN => depth += 1,
                symbol::CLOSE_PAREN if depth > 0 => depth -= 1,
                symbol::COMMA if depth > 0 || is_last => {}
                symbol::COMMA | symbol::CLOSE_PAREN => {
                    self.count_steps(tokens.len() + CALL_STEPS, call.name)?;
                    call.dependence = call.dependence.max(token.dependence);
                    call.arguments
                        .push(Argument::new(std::mem::take(&mut tokens)));
                    if token.symbol == symbol::CLOSE_PAREN {
                        return Ok(());
                    }
                    continue;
                }
                symbol::EMPTY => {
                    let name = self.sources.text(call.name);
                    let message = format!("this call of the macro `{name}` never ends");
                    return fail(call.name, message, "add the missing `)`");
                }
                name if self.slots[name as usize].is_active => token.flags |= flag::PAINTED,
                _ => {}
            }
            tokens.push(token);
        }
    }

    /// Checks that a macro call has an argument for each of the `parameters`, and adds empty ones
    /// where they may be left out.
    fn check_count(&self, call: &mut Call, parameters: usize) -> Result<()> {
        let given = call.arguments.len();
        if call.is_variadic && given + 1 == parameters {
            call.omits_variadic = true;
        } else if given != parameters && call.dependence == 0 {
            if parameters == 0 && given == 1 && call.arguments[0].is_empty() {
                return Ok(());
            }
            let name = self.sources.text(call.name);
            let needed = counted(parameters - usize::from(call.is_variadic), "argument");
            let least = if call.is_variadic { "at least " } else { "" };
            return fail(
                call.name,
                format!("the macro `{name}` takes {least}{needed}, not {given}"),
                "pass one for each parameter, and put parentheses around any that holds a comma",
            );
        }
        call.arguments
            .resize_with(parameters, || Argument::new(Vec::new()));
        Ok(())
    }
}
