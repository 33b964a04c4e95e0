//! This module parses expressions.

use super::Parser;
use crate::error::{Result, expression_too_deep};
use crate::lex::symbol;
use crate::limits;
use crate::operator::{Binary, Unary};
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Span, Type};

impl Parser<'_> {
    /// Enters one more level of expressions or statements, and fails past the limit. The caller
    /// must decrement `nesting` afterwards, and code that recovers from an error must restore
    /// `nesting` itself.
    pub(super) fn descend(&mut self) -> Result<()> {
        self.nesting += 1;
        if self.nesting <= limits::NESTING {
            return Ok(());
        }
        expression_too_deep(self.peek())
    }

    pub(super) fn expression(&mut self) -> Result<ExpressionId> {
        let mut left = self.assignment()?;
        while self.next() == symbol::COMMA {
            let span = self.take();
            let right = self.assignment()?;
            left = self.checker.binary(Binary::Comma, left, right, span);
        }
        Ok(left)
    }

    pub(super) fn assignment(&mut self) -> Result<ExpressionId> {
        let left = self.conditional()?;
        let operator = Binary::assigning(self.next());
        if operator.is_none() && self.next() != symbol::ASSIGN {
            return Ok(left);
        }
        let span = self.take();
        self.descend()?;
        let right = self.assignment()?;
        self.nesting -= 1;
        Ok(self.checker.assign(operator, left, right, span))
    }

    pub(super) fn conditional(&mut self) -> Result<ExpressionId> {
        let test = self.binary(Binary::WEAKEST)?;
        if self.next() == symbol::QUESTION {
            self.branches(test)
        } else {
            Ok(test)
        }
    }

    /// Reads the rest of `test ? a : b`, and loops over a chain of further `?:` in the last operand.
    fn branches(&mut self, first_test: ExpressionId) -> Result<ExpressionId> {
        let mut links = Vec::new();
        let mut last = first_test;
        self.descend()?;
        while self.next() == symbol::QUESTION {
            let span = self.take();
            let then = match self.next() {
                symbol::COLON => None,
                _ => Some(self.expression()?),
            };
            self.expect(symbol::COLON)?;
            links.push((last, then, span));
            last = self.binary(Binary::WEAKEST)?;
        }
        self.nesting -= 1;
        for (test, then, span) in links.into_iter().rev() {
            // GNU C lets the test stand for a middle operand that is left out.
            last = self
                .checker
                .conditional([test, then.unwrap_or(test), last], span);
            if then.is_none() {
                last = self.not_understood(span, "`?:` without a middle operand");
            }
        }
        Ok(last)
    }

    /// Reads a chain of binary operators whose precedence is at least `weakest`.
    fn binary(&mut self, weakest: u8) -> Result<ExpressionId> {
        let mut left = self.unary()?;
        while let Some(operator) = Binary::of(self.next()) {
            if operator.precedence() < weakest {
                break;
            }
            let span = self.take();
            self.descend()?;
            let right = self.binary(operator.precedence() + 1)?;
            self.nesting -= 1;
            left = self.checker.binary(operator, left, right, span);
        }
        Ok(left)
    }

    /// Reads an operand with its casts, its prefix operators and its postfix ones.
    pub(super) fn unary(&mut self) -> Result<ExpressionId> {
        self.descend()?;
        let result = match Unary::prefix(self.next()) {
            Some(operator) => {
                let span = self.take();
                let operand = self.unary()?;
                self.checker.unary(operator, operand, span)
            }
            None if self.is_at_parenthesized_type() => self.cast()?,
            None => {
                let primary = self.primary()?;
                self.postfix(primary)?
            }
        };
        self.nesting -= 1;
        Ok(result)
    }

    pub(super) fn is_at_parenthesized_type(&mut self) -> bool {
        self.next() == symbol::OPEN_PAREN
            && self.starts_type(self.token(self.cursor + 1))
            && self.token(self.cursor + 1).symbol != symbol::EXTENSION
    }

    /// Reads a type name in parentheses.
    pub(super) fn parenthesized_type(&mut self) -> Result<Qualified> {
        self.advance();
        let ty = self.abstract_type()?;
        self.expect(symbol::CLOSE_PAREN).map(|()| ty)
    }

    /// Reads a type name as in a cast: specifiers, and a declarator without a name.
    pub(super) fn abstract_type(&mut self) -> Result<Qualified> {
        self.nested_type(|parser| {
            let mut specifiers = parser.specifiers()?;
            parser.forbid_storage_words(&specifiers, "the type in a cast");
            let declarator = parser.declarator(specifiers.ty, &mut specifiers.attributes)?;
            if let Some(name) = declarator.name {
                parser.cursor = name;
                return parser.unexpected("`)`");
            }
            Ok(declarator.ty)
        })
    }

    /// Reads a cast, a vector literal or a compound literal, each of which starts with a type in
    /// parentheses.
    fn cast(&mut self) -> Result<ExpressionId> {
        let span = self.peek().into();
        let ty = self.parenthesized_type()?;
        if let Type::Generic(_) | Type::Host(_) = ty.bare {
            self.non_constant_reason = self
                .non_constant_reason
                .take()
                .or(self.fixed_extent(&ty, self.peek()).err());
        }
        let may_be_vector = matches!(
            ty.bare,
            Type::Vector(..) | Type::Generic(_) | Type::Host(_) | Type::Error(_)
        );
        let literal = match (self.next(), self.token(self.cursor + 1).symbol) {
            (symbol::OPEN_BRACE, _) => {
                self.probe_space_of_literal(&ty, span);
                self.compound_literal(ty, span)?
            }
            (symbol::OPEN_PAREN, first)
                if may_be_vector
                    && first != symbol::OPEN_BRACE
                    && !self.is_at_parenthesized_type() =>
            {
                let parts = self.arguments()?;
                if let [only] = parts[..]
                    && let Type::Record(_) | Type::Pointer(_) | Type::Array(..) =
                        self.checker.tree[only].ty.bare
                {
                    let operand = self.postfix(only)?;
                    return Ok(self.checker.cast(ty, operand, span));
                }
                if parts.len() > 1 {
                    self.probe_space_of_literal(&ty, span);
                }
                self.checker.vector(ty, parts, span)
            }
            _ => {
                let operand = self.unary()?;
                return Ok(self.checker.cast(ty, operand, span));
            }
        };
        self.postfix(literal)
    }

    fn compound_literal(&mut self, mut ty: Qualified, span: Span) -> Result<ExpressionId> {
        self.checker.require_complete(&ty, span);
        let value = self.braces(ty.clone().into())?;
        ty.bare = self.checker.tree[value].ty.bare.clone();
        ty.qualifiers
            .space
            .get_or_insert(clbind_model::Space::Private);
        Ok(self
            .checker
            .add(ExpressionKind::CompoundLiteral(value), ty.into(), span))
    }

    /// Reads a list of expressions in parentheses, separated by commas.
    pub(super) fn arguments(&mut self) -> Result<Vec<ExpressionId>> {
        self.advance();
        let mut arguments = Vec::new();
        while !self.eat(symbol::CLOSE_PAREN) {
            if !arguments.is_empty() && !self.eat(symbol::COMMA) {
                return self.unexpected("`,` or `)`");
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    /// Reads the postfix operators that follow the operand `base`.
    pub(super) fn postfix(&mut self, mut base: ExpressionId) -> Result<ExpressionId> {
        loop {
            base = match self.next() {
                symbol::OPEN_BRACKET => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(symbol::CLOSE_BRACKET)?;
                    self.checker
                        .index(base, index, self.checker.tree[base].span)
                }
                symbol::DOT | symbol::ARROW => {
                    let is_arrow = self.next() == symbol::ARROW;
                    let sign = self.take();
                    self.member(base, is_arrow, sign)?
                }
                symbol::INCREMENT | symbol::DECREMENT => {
                    let operator = match self.next() {
                        symbol::INCREMENT => Unary::PostIncrement,
                        _ => Unary::PostDecrement,
                    };
                    let span = self.take();
                    self.checker.unary(operator, base, span)
                }
                symbol::OPEN_PAREN if matches!(self.checker.tree[base].ty.bare, Type::Error(_)) => {
                    self.arguments()?;
                    self.not_understood(self.checker.tree[base].span, "this call")
                }
                _ => return Ok(base),
            }
        }
    }

    /// Reads the name after the `.` or `->` at `sign`, and adds the access to that member of
    /// `base`.
    pub(super) fn member(
        &mut self,
        base: ExpressionId,
        is_arrow: bool,
        sign: Span,
    ) -> Result<ExpressionId> {
        let name = self.peek();
        if !self.is_name(name) {
            return self.unexpected("the name of a field or of lanes");
        }
        self.advance();
        Ok(match self.is_decided_later(name) {
            true => self.not_understood(name.into(), "a field that a generic names"),
            false => self
                .checker
                .member(base, is_arrow, self.text(name), sign, name.into()),
        })
    }
}
