//! Replacing `__has_include(...)` by its answer, since the device has no files to ask about.

use super::{Embedder, Transcript};
use crate::lex::{Directive, DirectiveKind, Token, symbol};
use crate::source::HeaderName;

impl Embedder<'_, '_, '_> {
    pub(super) fn answer_has_include(&mut self, copy: &mut Transcript, directive: &Directive) {
        let file = copy.file.clone();
        let is_definition = directive.kind == DirectiveKind::Define;
        let mut rest = match (directive.kind, file.lexed.operands(directive)) {
            (DirectiveKind::Define, [_, rest @ ..])
            | (DirectiveKind::If | DirectiveKind::Elif, rest) => rest,
            _ => return,
        };
        let position = self.position(copy, &file.lexed.tokens[directive.hash]);
        let verdict = position.and_then(|at| self.preprocessor.trace.verdicts.get(&at).copied());
        if let (Some(verdict), [first, ..]) = (verdict, rest) {
            return self.overwrite(
                copy,
                first.position as usize,
                directive.newline,
                digit(verdict),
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
            // In a macro, any other operand may be a parameter.
            if is_definition
                && HeaderName::literal(operand, &self.preprocessor.sources.symbols).is_none()
            {
                continue;
            }
            let asked = self
                .position(copy, name)
                .and_then(|at| self.preprocessor.trace.answers.get(&at).copied());
            let answer = asked.unwrap_or_else(|| {
                let next = name.symbol == symbol::HAS_INCLUDE_NEXT;
                let header = self.untaken_name(operand);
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

/// The index of the `)` that matches the first token.
fn closing_parenthesis(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth += i64::from(token.symbol == symbol::OPEN_PAREN)
            - i64::from(token.symbol == symbol::CLOSE_PAREN);
        depth == 0
    })
}
