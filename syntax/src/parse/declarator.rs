//! Names with their pointers, arrays and parameter lists.

use super::attribute::Attributes;
use super::keyword::Keyword;
use super::types::{Count, Ty};
use super::{Parser, contain};
use crate::OpenKind;
use crate::constant::{self, Operands};
use crate::fault::{Cause, Outcome};
use crate::lex::symbol;

pub(super) struct Declarator {
    /// The index of the name, if there is one.
    pub name: Option<usize>,
    pub ty: Ty,
}

impl Parser<'_> {
    /// Reads a declarator and the attributes in and after it. Parameter lists are passed over.
    pub(super) fn declarator(
        &mut self,
        mut ty: Ty,
        attributes: &mut Attributes,
    ) -> Outcome<Declarator> {
        self.count_declaration()?;
        self.attributes(attributes)?;
        while self.peek().symbol == symbol::STAR {
            ty = ty.pointer(self.peek());
            self.advance();
            self.pointer_qualifiers(&mut ty, attributes)?;
        }
        let start = self.at;
        let is_nested = self.peek().symbol == symbol::OPEN_PAREN && {
            let next = self.token(start + 1);
            next.symbol != symbol::CLOSE_PAREN
                && (!self.starts_type(next) || self.keyword(next) == Some(Keyword::Attribute))
        };
        let name = self.is_name(self.peek()).then_some(start);
        if is_nested || name.is_some() {
            self.at = self.end_of(start) + 1;
        }
        let ty = self.suffixes(ty)?;
        self.attributes(attributes)?;
        if !is_nested {
            return Ok(Declarator { name, ty });
        }
        // What follows the parentheses binds first, so their content is read last.
        let end = std::mem::replace(&mut self.at, start + 1);
        let inner = self.nested(|parser| parser.declarator(ty, attributes))?;
        constant::expect(self, symbol::CLOSE_PAREN)?;
        self.at = end;
        Ok(inner)
    }

    fn pointer_qualifiers(&mut self, pointer: &mut Ty, attributes: &mut Attributes) -> Outcome<()> {
        loop {
            self.attributes(attributes)?;
            match self.keyword(self.peek()) {
                Some(Keyword::Qualifier(more)) => pointer.qualifiers.add(more),
                Some(Keyword::Inert) => {}
                _ => return Ok(()),
            }
            self.advance();
        }
    }

    fn suffixes(&mut self, mut ty: Ty) -> Outcome<Ty> {
        let mut openings = Vec::new();
        while matches!(
            self.peek().symbol,
            symbol::OPEN_BRACKET | symbol::OPEN_PAREN
        ) {
            self.count_declaration()?;
            openings.push(self.at);
            self.at = self.end_of(self.at) + 1;
        }
        let end = self.at;
        for open in openings.into_iter().rev() {
            let at = self.token(open);
            ty = match at.symbol {
                symbol::OPEN_PAREN => ty.function(open, at),
                _ => ty.array(contain(self.count(open))?.unwrap_or_else(Count::Flawed), at),
            };
        }
        self.at = end;
        Ok(ty)
    }

    /// The length in the brackets that open at this index.
    fn count(&mut self, open: usize) -> Outcome<Count> {
        let (mut first, mut close) = (open + 1, self.end_of(open));
        if first == close {
            return Ok(Count::Unstated);
        }
        while self.token(first).symbol == symbol::OPEN_PAREN && self.end_of(first) + 1 == close {
            (first, close) = (first + 1, close - 1);
        }
        let token = self.token(first);
        if first + 1 == close && self.open_kind(token) == Some(OpenKind::Constant) {
            return Ok(Count::Generic(token.symbol));
        }
        self.at = open;
        let length = self.bracketed_constant()?;
        u64::try_from(length).map(Count::Fixed).map_err(|_| {
            Cause::Invalid.at(
                token,
                format!("an array cannot have {length} elements"),
                "mend its length",
            )
        })
    }
}
