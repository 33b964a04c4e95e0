//! This module parses declarators: names with their pointers, arrays and parameter lists.

use super::attribute::Attributes;
use super::types::{array, pointer, wrap};
use super::{Parser, propagate_fatal};
use crate::OpenKind;
use crate::error::{Cause, ErrorKind, Result};
use crate::keyword::Keyword;
use crate::lex::symbol;
use clbind_model::{Length, Qualified, Type};

pub(super) struct Declarator {
    /// The token index of the declared name, or `None` for an abstract declarator.
    pub name: Option<usize>,
    pub ty: Qualified,
}

impl Parser<'_> {
    /// Reads a declarator for the base type `ty`, and the attributes in and after it. Parameter
    /// lists are skipped.
    pub(super) fn declarator(
        &mut self,
        mut ty: Qualified,
        attributes: &mut Attributes,
    ) -> Result<Declarator> {
        self.count_declaration()?;
        self.attributes(attributes)?;
        while self.next() == symbol::STAR {
            self.check_derived_type(&ty, self.peek());
            ty = pointer(ty, self.peek());
            self.advance();
            self.pointer_qualifiers(&mut ty, attributes)?;
        }
        let start = self.cursor;
        let is_nested = self.next() == symbol::OPEN_PAREN && {
            let next = self.token(start + 1);
            next.symbol != symbol::CLOSE_PAREN
                && (!self.starts_type(next) || self.keyword(next) == Some(Keyword::Attribute))
        };
        let name = self.is_name(self.peek()).then_some(start);
        if is_nested || name.is_some() {
            self.cursor = self.end_of(start) + 1;
        }
        let ty = self.suffixes(ty)?;
        self.note_depth(&ty);
        self.attributes(attributes)?;
        if !is_nested {
            return Ok(Declarator { name, ty });
        }
        // What follows a nested declarator's parentheses binds first, so their content is read
        // last.
        let end = std::mem::replace(&mut self.cursor, start + 1);
        let inner = self.nested_type(|parser| parser.declarator(ty, attributes))?;
        self.expect(symbol::CLOSE_PAREN)?;
        self.cursor = end;
        Ok(inner)
    }

    /// Records the error of a type that is nested past the limit, if `ty` is the first such type.
    fn note_depth(&mut self, ty: &Qualified) {
        let innermost = std::iter::successors(Some(ty), |ty| ty.inner()).last();
        let error = match innermost.map(|ty| &ty.bare) {
            Some(Type::Error(error)) => error,
            Some(&Type::Record(index)) => match &self.checker.tree.definitions[index] {
                Some(Err(error)) => error,
                _ => return,
            },
            _ => return,
        };
        if error.cause == Some(Cause::TypeTooDeep) {
            self.declarations
                .too_deep
                .get_or_insert_with(|| error.clone());
        }
    }

    fn pointer_qualifiers(
        &mut self,
        pointer: &mut Qualified,
        attributes: &mut Attributes,
    ) -> Result<()> {
        loop {
            self.attributes(attributes)?;
            let token = self.peek();
            match self.keyword(token) {
                Some(Keyword::Qualifier(more)) => {
                    self.check_qualifiers(pointer, more, token);
                    self.add_qualifier(&mut pointer.qualifiers, more, token);
                }
                Some(Keyword::Inert) if self.text(token).starts_with("_N") => {}
                _ => return Ok(()),
            }
            self.advance();
        }
    }

    /// Reads the `[...]` and `(...)` after a declarator's name, and returns the array or function
    /// type that they derive from `ty`.
    fn suffixes(&mut self, mut ty: Qualified) -> Result<Qualified> {
        let mut openings = Vec::new();
        while matches!(self.next(), symbol::OPEN_BRACKET | symbol::OPEN_PAREN) {
            self.count_declaration()?;
            openings.push(self.cursor);
            self.cursor = self.end_of(self.cursor) + 1;
        }
        let end = self.cursor;
        for open in openings.into_iter().rev() {
            let at = self.token(open);
            self.check_derived_type(&ty, at);
            ty = match at.symbol {
                symbol::OPEN_PAREN => wrap(ty, at, |returns| Type::Function(returns, open)),
                _ => array(
                    ty,
                    propagate_fatal(self.array_length(open))?.unwrap_or_else(Length::Error),
                    at,
                ),
            };
        }
        self.cursor = end;
        Ok(ty)
    }

    /// Reads an array's length from the brackets that open at the token index `open`.
    fn array_length(&mut self, open: usize) -> Result<Length> {
        let mut first = open + 1;
        let mut close = self.end_of(open);
        if first == close {
            return Ok(Length::Unstated);
        }
        while self.token(first).symbol == symbol::OPEN_PAREN && self.end_of(first) + 1 == close {
            first += 1;
            close -= 1;
        }
        let token = self.token(first);
        if first + 1 == close && self.open_kind(token) == Some(OpenKind::Constant) {
            return Ok(Length::Generic(self.text(token).into()));
        }
        // A parameter's brackets may hold the qualifiers of the pointer that it becomes.
        let is_qualified = matches!(
            self.keyword(token),
            Some(Keyword::Static | Keyword::Qualifier(_))
        );
        self.cursor = first;
        if self.is_in_parameters && is_qualified {
            return self.unexpected("an expression");
        }
        self.cursor = open;
        let first_expression = self.checker.tree.expressions.len();
        let length = self.bracketed_constant("an array's length")?;
        self.checker.probe_length(first_expression);
        u64::try_from(length).map(Length::Fixed).map_err(|_| {
            let message = format!("an array cannot have {length} elements");
            let error = ErrorKind::Invalid.at(token, message, "fix its length");
            self.report_constant_error(&error);
            error
        })
    }
}
