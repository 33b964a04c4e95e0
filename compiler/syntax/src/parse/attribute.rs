//! This module parses `__attribute__((...))` and `_Alignas`.

use super::types::erroneous;
use super::{Parser, propagate_fatal};
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::keyword::Keyword;
use crate::lex::{Kind, Token, symbol};
use crate::limits;
use crate::tree::Attribute;
use clbind_model::{Qualified, Scalar, Type};
use std::sync::Arc;

/// The alignment in bytes that the attribute `aligned` asks for if it has no argument.
const GREATEST_ALIGNMENT: u64 = 16;

/// The attributes of one declaration or type.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    /// The greatest alignment that `aligned` or `_Alignas` asks for, in bytes.
    pub aligned: Option<u64>,
    /// The `_Alignas` token, if the alignment was asked for in that way.
    pub alignas_word: Option<Token>,
    pub is_packed: bool,
    /// The lane count that the attribute `ext_vector_type` gives.
    pub lanes: Option<i128>,
    /// The error of the first attribute that is invalid or not understood.
    pub error: Option<Arc<Error>>,
    /// The attributes that change no type.
    pub others: Vec<Attribute>,
}

impl Parser<'_> {
    /// Reads the attributes at the cursor, if there are any, and adds them to `into`.
    pub(super) fn attributes(&mut self, into: &mut Attributes) -> Result<()> {
        while let Some(keyword @ (Keyword::Attribute | Keyword::Alignas | Keyword::Asm)) =
            self.keyword(self.peek())
        {
            if keyword == Keyword::Alignas {
                into.alignas_word = Some(self.peek());
            }
            self.advance();
            let open = self.cursor;
            let close = self.end_of(open);
            if self.next() != symbol::OPEN_PAREN {
                return self.unexpected("`(`");
            }
            let read = match keyword {
                Keyword::Attribute => self.attribute_list(into),
                Keyword::Alignas => self.alignas(into),
                _ => {
                    let name = "asm".into();
                    let span = self.peek().into();
                    into.others.push(Attribute {
                        name,
                        arguments: None,
                        string: None,
                        span,
                    });
                    Ok(())
                }
            };
            if let Err(error) = propagate_fatal(read)? {
                self.report_syntax(&error, open..close);
                into.error.get_or_insert(error);
            }
            self.cursor = close + 1;
        }
        Ok(())
    }

    /// Reads the double parentheses after `__attribute__`, and adds the attributes in them to
    /// `into`.
    fn attribute_list(&mut self, into: &mut Attributes) -> Result<()> {
        self.advance();
        let close = self.end_of(self.cursor);
        self.expect(symbol::OPEN_PAREN)?;
        while self.cursor < close {
            let name = self.peek();
            if !matches!(name.kind, Kind::Name | Kind::Open) && name.symbol != symbol::COMMA {
                return self.unexpected("an attribute's name");
            }
            self.cursor = self.end_of(self.cursor) + 1;
            let has_arguments = self.next() == symbol::OPEN_PAREN;
            match self.text(name).trim_matches('_') {
                "packed" => into.is_packed = true,
                "aligned" if has_arguments => {
                    let bytes = self.bracketed_constant("an alignment")?;
                    into.aligned = into.aligned.max(Some(self.alignment(bytes, name)?));
                }
                "aligned" => into.aligned = into.aligned.max(Some(GREATEST_ALIGNMENT)),
                "ext_vector_type" if has_arguments => {
                    into.lanes = Some(self.bracketed_constant("a count of lanes")?)
                }
                "ext_vector_type" => return self.unexpected("`(` and a count of lanes"),
                text @ ("vector_size" | "mode" | "address_space" | "matrix_type" | "ms_struct") => {
                    let message =
                        format!("the attribute `{text}` makes a type that has no host type");
                    return Err(ErrorKind::Unsupported.at(
                        name,
                        message,
                        "use one of OpenCL C's own types",
                    ));
                }
                "," => continue,
                text => {
                    let first = self.tokens.get(self.cursor + 1).filter(|_| has_arguments);
                    let first = first.filter(|it| it.kind == Kind::String);
                    let string = first.map(|&it| self.text(it).into());
                    let arguments =
                        if matches!(text, "reqd_work_group_size" | "work_group_size_hint") {
                            self.work_group_size(name)?
                        } else if has_arguments {
                            self.numbers()
                        } else {
                            Some(Vec::new())
                        };
                    let span = name.into();
                    let name = text.into();
                    into.others.push(Attribute {
                        name,
                        arguments,
                        string,
                        span,
                    });
                }
            }
            // Older compilers accept two attributes without a comma between them, so the device's
            // compiler is given a test snippet to decide whether this is an error.
            if self.cursor < close && self.next() != symbol::COMMA {
                let text = "void @(void) __attribute__((unused unused));";
                let message = "a `,` must stand between two attributes";
                self.checker.probe(text, self.peek(), message, "add it");
            }
        }
        self.advance();
        self.expect(symbol::CLOSE_PAREN)
    }

    /// Reads the three sizes of a work-group, and returns them if they are known.
    fn work_group_size(&mut self, name: Token) -> Result<Option<Vec<i128>>> {
        let open = self.cursor;
        let close = self.end_of(open);
        let mut sizes = Vec::new();
        while self.next() == symbol::OPEN_PAREN && self.cursor == open || self.cursor < close {
            let end = self.item_end(self.cursor + 1, close);
            self.advance();
            let size = propagate_fatal(self.constant("a work-group's size"))?.and_then(|size| {
                match self.cursor == end {
                    true => Ok(size.number),
                    false => self.unexpected("`,` or `)`"),
                }
            });
            sizes.push(
                size.inspect_err(|error| self.report_syntax(error, open..close))
                    .ok(),
            );
            self.cursor = end;
        }
        self.cursor += usize::from(!sizes.is_empty());
        let is_in_range = |size: &i128| (1..=u32::MAX.into()).contains(size);
        // A macro that is not known yet may stand for several sizes.
        let is_known = sizes.iter().all(Option::is_some);
        if is_known && (sizes.len() != 3 || !sizes.iter().flatten().all(is_in_range)) {
            let message = format!("`{}` takes three sizes of at least 1", self.text(name));
            self.checker
                .reject(name, message, "write them as in `(64, 1, 1)`");
        }
        Ok(sizes.into_iter().collect())
    }

    /// Reads an attribute's arguments, and returns their values if all are integer constants. No
    /// error is reported, since an argument may be a word that only this attribute knows.
    fn numbers(&mut self) -> Option<Vec<i128>> {
        let close = self.end_of(self.cursor);
        let errors = self.checker.errors.len();
        let probes = self.checker.probes.count();
        let mut numbers = Some(Vec::new());
        while let Some(list) = numbers.as_mut().filter(|_| self.cursor < close) {
            self.advance();
            match self.constant("an argument") {
                Ok(value) if matches!(self.next(), symbol::COMMA | symbol::CLOSE_PAREN) => {
                    list.push(value.number)
                }
                _ => numbers = None,
            }
        }
        self.checker.errors.truncate(errors);
        self.checker.probes.truncate(probes);
        self.cursor = close + 1;
        numbers
    }

    /// Reads the operand of `_Alignas`, which is a type or a number of bytes.
    fn alignas(&mut self, into: &mut Attributes) -> Result<()> {
        let at = self.peek();
        let bytes = match self.is_at_parenthesized_type() {
            true => self
                .parenthesized_type()
                .and_then(|ty| self.fixed_extent(&ty, at))?
                .align
                .into(),
            false => self.bracketed_constant("an alignment")?,
        };
        if bytes != 0 {
            into.aligned = into.aligned.max(Some(self.alignment(bytes, at)?));
        }
        Ok(())
    }

    /// Returns the type `ty` with the lanes and the alignment that `attributes` give it, as in a
    /// typedef.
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
            // A vector does not take over its lanes' alignment or address space.
            ty.align = None;
            ty.qualifiers.space = None;
        }
        ty.align = attributes.aligned.or(ty.align);
        ty
    }

    /// Returns `bytes` as an alignment, or an error unless it is a power of two within the limit.
    fn alignment(&mut self, bytes: i128, at: Token) -> Result<u64> {
        let power = u64::try_from(bytes).ok().filter(|n| n.is_power_of_two());
        power.filter(|&n| n <= limits::ALIGNMENT).ok_or_else(|| {
            let help = format!("use a power of two, up to {}", limits::ALIGNMENT);
            let error = ErrorKind::Invalid.at(at, format!("{bytes} is not an alignment"), help);
            if power.is_none() {
                self.report_constant_error(&error);
            }
            error
        })
    }
}
