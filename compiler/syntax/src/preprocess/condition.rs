//! This module evaluates the condition of an `#if` or a similar directive.

use super::Preprocessor;
use super::define::macro_name;
use crate::OpenKind;
use crate::error::{ErrorKind, Result, fail};
use crate::lex::{DependenceId, DirectiveKind, Kind, Token, flag, symbol};

impl Preprocessor<'_, '_> {
    /// Returns whether the group under a conditional directive is taken, and the id of the place
    /// where a generic influences that outcome, or 0. A generic is a macro that gets its value only
    /// when the program is built.
    pub(super) fn condition(
        &mut self,
        kind: DirectiveKind,
        hash: Token,
        operands: &[Token],
    ) -> Result<(bool, DependenceId)> {
        let wants_defined = match kind {
            DirectiveKind::Else => return Ok((true, 0)),
            DirectiveKind::Ifdef | DirectiveKind::Elifdef => true,
            DirectiveKind::Ifndef | DirectiveKind::Elifndef => false,
            _ => return self.evaluate(hash, operands),
        };
        let name = macro_name(hash, operands)?.symbol;
        Ok((
            self.is_defined(name) == wants_defined,
            self.slots[name as usize].dependence,
        ))
    }

    /// Expands and evaluates the expression of an `#if` or `#elif`. Returns its truth, and the id
    /// of the place where a generic influences that outcome, or 0. A generic is a macro that gets
    /// its value only when the program is built.
    fn evaluate(&mut self, hash: Token, operands: &[Token]) -> Result<(bool, DependenceId)> {
        self.has_include_used_macro = false;
        let mut tokens = self.read_list(operands, hash, Self::next_in_condition)?;
        self.count_steps(tokens.len() * 2, hash)?;
        // An operand that depends on a macro with no value yet makes only the results computed from
        // it uncertain. If an operator depends on such a macro, or tokens might be inserted, the
        // whole condition is uncertain.
        let mut any_dependence = 0;
        let mut shape_dependence = 0;
        for token in &mut tokens {
            if token.kind == Kind::Open {
                token.add_dependence(self.sources.new_dependence(token.symbol, "#if", hash));
                let is_type = self.open_kind(token.symbol) == Some(OpenKind::Type);
                token.symbol = if is_type { symbol::ZERO } else { symbol::ONE };
                token.kind = Kind::Number;
            }
            any_dependence = any_dependence.max(token.dependence);
            if token.kind == Kind::Punctuator || token.flags & flag::AFTER_GAP != 0 {
                shape_dependence = shape_dependence.max(token.dependence);
            }
        }
        let (truth, dependence) = match super::arithmetic::value(&tokens, &self.sources.symbols) {
            Ok(value) if !value.is_undefined || value.dependence != 0 => {
                (value.number != 0, value.dependence.max(shape_dependence))
            }
            Ok(_) => {
                return fail(
                    hash,
                    "this condition divides by zero",
                    "define the divisor, or test it first",
                );
            }
            Err(error) if any_dependence != 0 && error.kind != ErrorKind::Fatal => {
                (false, any_dependence)
            }
            Err(error) => return Err(error),
        };
        if self.has_include_used_macro && dependence == 0 {
            self.trace.condition_values.insert(hash.position, truth);
        }
        Ok((truth, dependence))
    }

    /// Returns the next expanded token of a condition, with `defined NAME` replaced by 0 or 1.
    fn next_in_condition(&mut self) -> Result<Token> {
        let mut token = self.next_expanded()?;
        if token.symbol != symbol::DEFINED {
            return Ok(token);
        }
        let is_parenthesized = self.is_at_parenthesis();
        if is_parenthesized {
            self.next_unexpanded()?;
        }
        let name = self.next_unexpanded()?;
        if !matches!(name.kind, Kind::Name | Kind::Open)
            || (is_parenthesized && self.next_unexpanded()?.symbol != symbol::CLOSE_PAREN)
        {
            return fail(
                token,
                "`defined` needs the name of one macro",
                "write `defined(NAME)`",
            );
        }
        token.kind = Kind::Number;
        token.symbol = if self.is_defined(name.symbol) {
            symbol::ONE
        } else {
            symbol::ZERO
        };
        token.add_dependence(
            self.slots[name.symbol as usize]
                .dependence
                .max(name.dependence),
        );
        Ok(token)
    }
}
