//! This module executes `#include` and `#line`, which enter, leave and rename files.

use super::{Frame, Preprocessor};
use crate::error::{Result, fail, past_limit};
use crate::lex::{DependenceId, Kind, Symbol, Token};
use crate::limits;
use crate::source::{FileId, HeaderName, Renumbering, Sources};

/// Starts a pass of the preprocessor through the file `id`, which is included at the token `at`,
/// and returns the state for reading it.
pub(super) fn frame(
    sources: &mut Sources,
    id: FileId,
    at: Token,
    outer_dependence: DependenceId,
) -> Result<Frame> {
    let visit = sources.visit(id, at)?;
    let file = sources.files[id].clone();
    let base = sources.visits[visit].base;
    if let Some(offset) = file.lexed.open_comment {
        return fail(
            Token::at(base + offset),
            "this comment never ends",
            "close it with `*/`",
        );
    }
    let mut frame = Frame {
        file,
        id,
        visit,
        base,
        next: 0,
        directive: 0,
        stop: 0,
        conditionals: Vec::new(),
        outer_dependence,
    };
    frame.set_next_directive(0);
    Ok(frame)
}

impl Preprocessor<'_, '_> {
    /// Executes an `#include`, or an `#include_next` if `next` is set.
    pub(super) fn include(&mut self, hash: Token, operands: &[Token], next: bool) -> Result<()> {
        const SEARCH_STEPS: usize = 60;
        self.count_steps(SEARCH_STEPS, hash)?;
        let at = *operands.first().unwrap_or(&hash);
        let found = self.header_name(at, operands);
        let found = found.and_then(|name| self.sources.include(&name, self.frame.id, next, at));
        self.add_missing_slots();
        let file = match found {
            Ok(file) => file,
            // Whether this branch is taken depends on a macro that has no value yet, so the error
            // is not reported now. The text for the driver gets an `#error` here instead.
            Err(_) if self.dependence != 0 => return Ok(()),
            Err(error) => return Err(error),
        };
        if self.is_already_included(file) {
            self.trace.includes.insert(hash.position, (file, None));
            return Ok(());
        }
        if self.includers.len() + 1 >= limits::INCLUDE_DEPTH {
            let name = &self.sources.files[file].name;
            let limit = limits::INCLUDE_DEPTH;
            let is_cycle = self.includers.iter().any(|frame| frame.id == file);
            let cycle = if is_cycle {
                format!("`{name}` includes itself, so ")
            } else {
                String::new()
            };
            return fail(
                at,
                format!("{cycle}`#include` is nested past the limit of {limit}"),
                format!("put `#pragma once` at the top of `{name}`, or remove this line"),
            );
        }
        let entered = frame(self.sources, file, hash, self.dependence)?;
        self.trace
            .includes
            .insert(hash.position, (file, Some(entered.visit)));
        self.includers
            .push(std::mem::replace(&mut self.frame, entered));
        Ok(())
    }

    /// Goes back to the including file, and returns whether there is one.
    pub(super) fn leave_file(&mut self) -> Result<bool> {
        if let Some(open) = self.frame.conditionals.last() {
            return fail(
                open.opened_at,
                "this `#if` never ends",
                "add `#endif` in the same file",
            );
        }
        self.dependence = self.frame.outer_dependence;
        Ok(self
            .includers
            .pop()
            .map(|includer| self.frame = includer)
            .is_some())
    }

    /// Returns whether including a file again would certainly add nothing.
    pub(super) fn is_already_included(&self, file: FileId) -> bool {
        let guard = self.sources.files[file].guard.name;
        let guard = guard.and_then(|name| self.slots.get(name as usize));
        self.trace.once.contains(&file)
            || guard.is_some_and(|slot| slot.meaning.is_some() && slot.dependence == 0)
    }

    /// Returns the file name that the operands of an `#include` give, after expanding macros if
    /// they are not a literal name.
    pub(super) fn header_name(&mut self, at: Token, operands: &[Token]) -> Result<HeaderName> {
        if let Some(name) = HeaderName::literal(operands, &self.sources.symbols) {
            self.count_steps(name.path.len(), at)?;
            return Ok(name);
        }
        let tokens = self.expand_list(operands, at)?;
        for token in &tokens {
            let open_name = match token.kind {
                Kind::Open => token.symbol,
                _ if token.dependence != 0 && self.dependence == 0 => {
                    self.sources.dependence(token.dependence).open_name
                }
                _ => continue,
            };
            let name = self.sources.symbols.text(open_name);
            return fail(
                at,
                format!(
                    "`{name}` decides which file is included, but has no value until the \
                     program is built"
                ),
                format!(
                    "fix its value with `define({name} = ...)`, or write each `#include` \
                     under an `#if`"
                ),
            );
        }
        let text = self.spell(&tokens, at)?;
        match HeaderName::computed(&tokens, &self.sources.symbols) {
            Some(name) => Ok(name),
            None => fail(
                at,
                format!("expected a file's name, but found `{}`", text.trim_end()),
                "write `\"file\"` or `<file>`, or a macro that `define(...)` or the source \
                 makes one of them",
            ),
        }
    }

    /// Returns the file name that a computed `#include` gives with the macros as they are now, and
    /// the macros that were expanded for it.
    pub fn try_header_name(&mut self, operands: &[Token]) -> Option<(HeaderName, Vec<Symbol>)> {
        self.add_missing_slots();
        let first = self.sources.expansions.len();
        let name = self.header_name(Token::END, operands).ok()?;
        Some((
            name,
            self.sources.expansions[first..]
                .iter()
                .map(|used| used.name)
                .collect(),
        ))
    }

    /// Executes a `#line` directive, which ends at the offset `newline`.
    pub(super) fn renumber(
        &mut self,
        hash: Token,
        operands: &[Token],
        newline: usize,
    ) -> Result<()> {
        let tokens = self.expand_list(operands, hash)?;
        let Ok(number) = self.sources.text(tokens[0]).parse() else {
            return fail(
                hash,
                "`#line` needs a line number",
                "write `#line 12` or `#line 12 \"file\"`",
            );
        };
        if tokens
            .iter()
            .any(|token| self.sources.text(*token).len() > limits::WORD_BYTES)
        {
            return past_limit(
                hash,
                "this name's bytes pass",
                limits::WORD_BYTES,
                "shorten it",
            );
        }
        let marks = &mut self.sources.visits[self.frame.visit].renumberings;
        let name = tokens.get(1).filter(|name| name.kind == Kind::String);
        marks.push(Renumbering {
            from_line: self.frame.file.line(newline) + 1,
            number,
            name: name
                .map(|name| name.symbol)
                .or(marks.last().and_then(|mark| mark.name)),
        });
        Ok(())
    }
}
