//! This module replaces `__has_include(...)` by its result, since the device has no files to ask
//! about.

use super::{Embedder, FileCopy};
use crate::lex::{Directive, DirectiveKind, Token, symbol};
use crate::source::HeaderName;

impl Embedder<'_, '_, '_> {
    /// Replaces each `__has_include(...)` in a directive by 0 or 1. If a macro supplied the
    /// operand, the whole condition is replaced by its value.
    pub(super) fn answer_has_include(&mut self, copy: &mut FileCopy, directive: &Directive) {
        let file = copy.file.clone();
        let is_definition = directive.kind == DirectiveKind::Define;
        let mut rest = match (directive.kind, file.lexed.operands(directive)) {
            (DirectiveKind::Define, [_, rest @ ..])
            | (DirectiveKind::If | DirectiveKind::Elif, rest) => rest,
            _ => return,
        };
        let position = self.position(copy, &file.lexed.tokens[directive.hash]);
        let value =
            position.and_then(|at| self.preprocessor.trace.condition_values.get(&at).copied());
        if let Some(value) = value
            && let [first, ..] = rest
        {
            return self.overwrite(
                copy,
                first.position as usize,
                directive.newline,
                digit(value),
            );
        }
        while let [name, after @ ..] = rest {
            rest = after;
            let (symbol::HAS_INCLUDE | symbol::HAS_INCLUDE_NEXT) = name.symbol else {
                continue;
            };
            if after
                .first()
                .is_none_or(|open| open.symbol != symbol::OPEN_PAREN)
            {
                continue;
            }
            let Some(close) = closing_parenthesis(after) else {
                return;
            };
            rest = &after[close + 1..];
            let operand = &after[1..close];
            // In a macro's definition, an operand that is not a literal file name may be a
            // parameter.
            if is_definition
                && HeaderName::literal(operand, &self.preprocessor.sources.symbols).is_none()
            {
                continue;
            }
            let recorded = self.position(copy, name).and_then(|at| {
                self.preprocessor
                    .trace
                    .has_include_results
                    .get(&at)
                    .copied()
            });
            let answer = recorded.unwrap_or_else(|| {
                let next = name.symbol == symbol::HAS_INCLUDE_NEXT;
                let header = self.header_name_in_untaken_branch(operand);
                header.is_some_and(|header| {
                    self.preprocessor
                        .sources
                        .find(&header, copy.id, next)
                        .is_some()
                })
            });
            self.overwrite(
                copy,
                name.position as usize,
                after[close].position as usize + 1,
                digit(answer),
            );
        }
    }
}

fn digit(truth: bool) -> &'static str {
    if truth { "1" } else { "0" }
}

/// Returns the index of the `)` that matches the `(` at the start of `tokens`.
fn closing_parenthesis(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i64::from(token.symbol == symbol::OPEN_PAREN)
            - i64::from(token.symbol == symbol::CLOSE_PAREN);
        depth == 0
    })
}
