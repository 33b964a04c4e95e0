//! This module notes what a skipped group might change, when another value of a generic could make
//! the device's compiler take that `#if` branch. A generic is a macro that gets its value only when
//! the program is built.

use super::{Packing, Preprocessor};
use crate::error::Result;
use crate::lex::{DependenceId, Directive, DirectiveKind, Kind, Token, flag, symbol};
use crate::source::{FileId, HeaderName};
use std::{collections::HashSet, ops::Range};

impl Preprocessor<'_, '_> {
    /// Handles an `#if` branch that was skipped, but that another value of a generic could select.
    /// Every macro, type name and kernel that the branch or its includes could define is tagged
    /// with `dependence`, which identifies that use of the generic.
    pub(super) fn mark_skipped_group(
        &mut self,
        tokens: Range<usize>,
        directives: Range<usize>,
        dependence: DependenceId,
        hash: Token,
    ) -> Result<()> {
        let mut parts = vec![(self.frame.id, Some(self.frame.base), tokens, directives)];
        let mut seen = HashSet::new();
        while let Some((id, base, tokens, directives)) = parts.pop() {
            self.count_steps(tokens.len(), hash)?;
            let file = self.sources.files[id].clone();
            let mut text = Vec::new();
            let mut next = tokens.start;
            for directive in &file.lexed.directives[directives] {
                text.extend_from_slice(&file.lexed.tokens[next..directive.hash]);
                next = directive.end;
                let included = self.mark_skipped_directive(id, directive, dependence);
                if let Some(id) =
                    included.filter(|&id| !self.is_already_included(id) && seen.insert(id))
                {
                    let lexed = &self.sources.files[id].lexed;
                    parts.push((id, None, 0..lexed.tokens.len(), 0..lexed.directives.len()));
                }
            }
            text.extend_from_slice(&file.lexed.tokens[next..tokens.end]);
            for token in &mut text {
                // The preprocessor has not entered a file that is included here, so its tokens have
                // no positions of their own. They get the position of the conditional directive.
                token.position = base.map_or(hash.position, |base| base + token.position);
                token.add_dependence(dependence);
            }
            self.mark_skipped_text(&text, dependence);
        }
        Ok(())
    }

    /// Tags with `dependence` the macro or the `#pragma pack` state that a skipped directive would
    /// change, since another value of a generic could make the directive run. Returns the file that
    /// the directive includes, if it names one.
    fn mark_skipped_directive(
        &mut self,
        id: FileId,
        directive: &Directive,
        dependence: DependenceId,
    ) -> Option<FileId> {
        let file = self.sources.files[id].clone();
        let operands = file.lexed.operands(directive);
        match (directive.kind, file.lexed.subject(directive)) {
            // A `#define` that gives a generic a default under `#ifndef` never takes effect, since
            // Rust always defines the generic.
            (DirectiveKind::Define, Some(name)) if self.open_kind(name).is_some() => {}
            (DirectiveKind::Define | DirectiveKind::Undef, Some(name)) => {
                self.slots[name as usize].dependence = dependence;
            }
            (DirectiveKind::Pragma, Some(symbol::PACK)) => {
                self.set_packing(Packing {
                    dependence,
                    ..self.packing()
                });
            }
            (DirectiveKind::Pragma, Some(symbol::POP_MACRO)) => {
                let name = self.quoted_macro(&operands[1..])?;
                self.slots[name as usize].dependence = dependence;
            }
            (DirectiveKind::Include | DirectiveKind::IncludeNext, _) => {
                let name = HeaderName::literal(operands, &self.sources.symbols)?;
                let next = directive.kind == DirectiveKind::IncludeNext;
                let included = self.sources.include(&name, id, next, Token::END);
                self.add_missing_slots();
                return included.ok();
            }
            _ => {}
        }
        None
    }

    /// Records the type names and the kernels that the skipped tokens `text` may declare.
    fn mark_skipped_text(&mut self, text: &[Token], dependence: DependenceId) {
        if !text.is_empty() {
            self.pending_spacing.flags |= flag::AFTER_GAP;
            self.pending_spacing.dependence = dependence;
        }
        let declares = |token: &Token| {
            matches!(
                token.symbol,
                symbol::TYPEDEF | symbol::STRUCT | symbol::UNION | symbol::ENUM
            )
        };
        if text.iter().any(declares) {
            let names = text.iter().filter(|token| token.kind == Kind::Name);
            self.output
                .skipped_names
                .extend(names.map(|name| (name.symbol, dependence)));
        }
        let mut is_kernel = false;
        let mut candidate = None;
        let mut depth = 0usize;
        for (index, token) in text.iter().enumerate() {
            match token.symbol {
                symbol::KERNEL | symbol::RESERVED_KERNEL => is_kernel = true,
                symbol::OPEN_PAREN => {
                    let name = text[..index].last().filter(|name| self.is_plain_name(name));
                    if is_kernel && depth == 0 && candidate.is_none() {
                        candidate = name.copied();
                    }
                    depth += 1;
                }
                symbol::CLOSE_PAREN => depth = depth.saturating_sub(1),
                symbol::SEMICOLON => {
                    is_kernel = false;
                    candidate = None;
                }
                symbol::OPEN_BRACE => {
                    let place = self.output.tokens.len();
                    self.output
                        .skipped_kernels
                        .extend(candidate.take().map(|name| (place, name)));
                    is_kernel = false;
                }
                _ => {}
            }
        }
    }

    /// Returns whether the token is an identifier that is not `__attribute__` and cannot be a
    /// macro.
    fn is_plain_name(&self, token: &Token) -> bool {
        let slot = &self.slots[token.symbol as usize];
        token.kind == Kind::Name
            && !matches!(token.symbol, symbol::ATTRIBUTE | symbol::SHORT_ATTRIBUTE)
            && slot.meaning.is_none()
            && slot.dependence == 0
    }
}
