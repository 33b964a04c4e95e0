//! `__attribute__((...))` and `_Alignas`.

use super::types::erroneous;
use super::{Parser, contain};
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::keyword::Keyword;
use crate::lex::{Token, symbol};
use crate::limits;
use crate::tree::Attribute;
use clbind_model::{Qualified, Scalar, Type};
use std::sync::Arc;

/// What `aligned` means without a number.
const GREATEST_ALIGNMENT: u64 = 16;

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub aligned: Option<u64>,
    pub is_packed: bool,
    /// From `ext_vector_type`.
    pub lanes: Option<i128>,
    /// Why one of them cannot be followed.
    pub error: Option<Arc<Error>>,
    pub others: Vec<Attribute>,
}

impl Parser<'_> {
    /// Reads any attributes ahead.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while let Some(keyword @ (Keyword::Attribute | Keyword::Alignas | Keyword::Asm)) =
            self.keyword(self.peek())
        {
            self.advance();
            let close = self.end_of(self.at);
            if self.next() != symbol::OPEN_PAREN {
                return self.unexpected("`(`");
            }
            let read = match keyword {
                Keyword::Attribute => self.attribute_list(into),
                Keyword::Alignas => self.alignas(into),
                _ => {
                    let (name, span) = ("asm".into(), self.peek().into());
                    into.others.push(Attribute {
                        name,
                        arguments: None,
                        span,
                    });
                    Ok(())
                }
            };
            if let Err(error) = contain(read)? {
                into.error.get_or_insert(error);
            }
            self.at = close + 1;
        }
        Ok(())
    }

    fn attribute_list(&mut self, into: &mut Attributes) -> Result<()> {
        self.advance();
        let close = self.end_of(self.at);
        self.expect(symbol::OPEN_PAREN)?;
        while self.at < close {
            let name = self.peek();
            self.at = self.end_of(self.at) + 1;
            let has_arguments = self.next() == symbol::OPEN_PAREN;
            match self.text(name).trim_matches('_') {
                "packed" => into.is_packed = true,
                "aligned" if has_arguments => {
                    let bytes = self.bracketed_constant()?;
                    into.aligned = into.aligned.max(Some(alignment(bytes, name)?));
                }
                "aligned" => into.aligned = into.aligned.max(Some(GREATEST_ALIGNMENT)),
                "ext_vector_type" if has_arguments => into.lanes = Some(self.bracketed_constant()?),
                text @ ("vector_size" | "mode" | "address_space" | "matrix_type" | "ms_struct") => {
                    let message =
                        format!("the attribute `{text}` makes a type that has no host type");
                    return Err(ErrorKind::Unsupported.at(
                        name,
                        message,
                        "use one of OpenCL C's own types",
                    ));
                }
                "," => {}
                text => {
                    let arguments = if has_arguments {
                        self.numbers()
                    } else {
                        Some(Vec::new())
                    };
                    let (name, span) = (text.into(), name.into());
                    into.others.push(Attribute {
                        name,
                        arguments,
                        span,
                    });
                }
            }
        }
        Ok(())
    }

    /// Reads an attribute's arguments, if they are constants. They may be words of its own.
    fn numbers(&mut self) -> Option<Vec<i128>> {
        let (close, errors) = (self.end_of(self.at), self.checker.errors.len());
        let mut numbers = Some(Vec::new());
        while let Some(list) = numbers.as_mut().filter(|_| self.at < close) {
            self.advance();
            match self.constant() {
                Ok(value) if matches!(self.next(), symbol::COMMA | symbol::CLOSE_PAREN) => {
                    list.push(value.number)
                }
                _ => numbers = None,
            }
        }
        self.checker.errors.truncate(errors);
        self.at = close + 1;
        numbers
    }

    fn alignas(&mut self, into: &mut Attributes) -> Result<()> {
        let at = self.peek();
        let bytes = match self.is_at_parenthesized_type() {
            true => self
                .parenthesized_type()
                .and_then(|ty| self.fixed_extent(&ty, at))?
                .align
                .into(),
            false => self.bracketed_constant()?,
        };
        if bytes != 0 {
            into.aligned = into.aligned.max(Some(alignment(bytes, at)?));
        }
        Ok(())
    }

    /// The type that a typedef with these attributes names.
    pub(super) fn attributed(
        &self,
        mut ty: Qualified,
        attributes: &Attributes,
        at: Token,
    ) -> Qualified {
        if let Some(error) = &attributes.error {
            return erroneous(error.clone());
        }
        if let Some(lanes) = attributes.lanes {
            let width = Scalar::WIDTHS
                .into_iter()
                .find(|&width| i128::from(width) == lanes);
            ty.bare = match (&ty.bare, width) {
                (&Type::Scalar(scalar), Some(width)) => Type::Vector(scalar, width),
                (Type::Error(error), _) => Type::Error(error.clone()),
                (Type::Generic(name), _) => {
                    Type::Error(decided_later(at, 0, name, "as the lanes of a vector"))
                }
                _ => Type::Error(ErrorKind::Unsupported.at(
                    at,
                    format!("`{}` is not one of OpenCL C's vector types", self.text(at)),
                    "use 2, 3, 4, 8 or 16 lanes of a scalar type",
                )),
            };
            ty.align = None;
        }
        ty.align = attributes.aligned.or(ty.align);
        ty
    }
}

fn alignment(bytes: i128, at: Token) -> Result<u64> {
    let usable = u64::try_from(bytes)
        .ok()
        .filter(|n| n.is_power_of_two() && *n <= limits::ALIGNMENT);
    usable.ok_or_else(|| {
        let help = format!("use a power of two, up to {}", limits::ALIGNMENT);
        ErrorKind::Invalid.at(at, format!("{bytes} is not an alignment"), help)
    })
}
