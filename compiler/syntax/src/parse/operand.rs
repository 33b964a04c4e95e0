//! Names, casts and `sizeof` in the constant expressions of declarations.

use super::Parser;
use super::scope::Meaning;
use super::types::{Content, Extent};
use crate::constant::{self, Integer, Operands, Value};
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::keyword::Keyword;
use crate::lex::{Kind, Symbols, Token, symbol};
use clbind_model::{Qualified, Type};
use std::sync::Arc;

impl Operands for Parser<'_> {
    const INT: Integer = Integer::INT;

    fn symbols(&self) -> &Symbols {
        &self.sources.symbols
    }

    fn peek(&self) -> Token {
        self.token(self.at)
    }

    fn advance(&mut self) {
        self.at += 1;
    }

    fn nesting(&mut self) -> &mut usize {
        &mut self.expression_nesting
    }

    fn operand(&mut self) -> Result<Option<Value>> {
        let token = self.peek();
        if let Some(ty) = self.parenthesized_type()? {
            return self.cast(&ty, token).map(Some);
        }
        if !matches!(token.kind, Kind::Name | Kind::Open) {
            return Ok(None);
        }
        self.advance();
        match self.meaning(token) {
            Meaning::Keyword(keyword @ (Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep)) => {
                self.measure(keyword, token)
            }
            Meaning::Keyword(_) if matches!(token.symbol, symbol::TRUE | symbol::FALSE) => {
                Ok(Value::new(
                    (token.symbol == symbol::TRUE).into(),
                    Integer::new(8, false),
                ))
            }
            Meaning::Object(object) => object
                .value
                .clone()
                .unwrap_or_else(|| Err(self.not_constant(token))),
            _ => Err(self.not_constant(token)),
        }
        .map(Some)
    }
}

impl Parser<'_> {
    pub(super) fn constant(&mut self) -> Result<Value> {
        let at = self.peek();
        let value = constant::expression(self)?;
        match value.is_undefined {
            true => {
                Err(ErrorKind::Invalid.at(at, "this constant divides by zero", "fix the divisor"))
            }
            false => Ok(value),
        }
    }

    /// Reads a constant with the brackets around it.
    pub(super) fn bracketed_constant(&mut self) -> Result<i128> {
        let close = self.token(self.end_of(self.at));
        self.advance();
        let value = self.constant()?;
        constant::expect(self, close.symbol)?;
        Ok(value.number)
    }

    /// Reads `(type)`, if that is what comes next.
    pub(super) fn parenthesized_type(&mut self) -> Result<Option<Qualified>> {
        if self.peek().symbol != symbol::OPEN_PAREN || !self.starts_type(self.token(self.at + 1)) {
            return Ok(None);
        }
        self.advance();
        self.nested(|parser| {
            let mut specifiers = parser.specifiers()?;
            let declarator = parser.declarator(specifiers.ty, &mut specifiers.attributes)?;
            constant::expect(parser, symbol::CLOSE_PAREN)?;
            Ok(Some(declarator.ty))
        })
    }

    /// Reads the operand of `sizeof` or `__typeof__`: a type, a variable, or a constant.
    pub(super) fn type_of_operand(&mut self) -> Result<Qualified> {
        if let Some(ty) = self.parenthesized_type()? {
            return Ok(ty);
        }
        let start = self.at;
        let is_parenthesized = self.eat(symbol::OPEN_PAREN);
        if let Meaning::Object(object) = self.meaning(self.peek()) {
            let mut ty = &object.ty;
            self.advance();
            while let (symbol::OPEN_BRACKET, Type::Array(element, _)) =
                (self.peek().symbol, &ty.bare)
            {
                ty = element;
                self.at = self.end_of(self.at) + 1;
            }
            if !is_parenthesized || self.eat(symbol::CLOSE_PAREN) {
                return Ok(ty.clone());
            }
        }
        self.at = start;
        let at = self.peek();
        let scalar = constant::unary(self)?.ty.scalar();
        let reserved =
            || ErrorKind::Unsupported.at(at, "OpenCL C reserves `long long`", "use `long`");
        Ok(Type::Scalar(scalar.ok_or_else(reserved)?).into())
    }

    /// The extent of a type whose size must be known now.
    pub(super) fn fixed_extent(&self, ty: &Qualified, at: Token) -> Result<Extent> {
        let extent = self.found.extent(ty, at)?;
        match &extent.open {
            None => Ok(extent),
            Some(open) if self.is_host_type(open) => Err(ErrorKind::Unsupported.at(
                at,
                format!("it depends on the size of `{open}`, which only Rust knows"),
                "write the number here, or declare that type in the source",
            )),
            Some(open) => Err(decided_later(at, 0, open, "through its size")),
        }
    }

    /// A value converted to a type, which must be an integer's.
    pub(super) fn convert(&self, value: Value, ty: &Qualified, at: Token) -> Result<Value> {
        self.fixed_extent(ty, at)?;
        let scalar = match &ty.bare {
            Type::Spelled("bool", _) => {
                return Ok(Value {
                    number: (value.number != 0).into(),
                    ..value
                }
                .cast(Integer::new(8, false)));
            }
            Type::Scalar(scalar) | Type::Spelled(_, scalar) => Some(*scalar),
            Type::Enum(index) => match self.found.tagged[*index].content {
                Some(Ok(Content::Enum(scalar, _))) => Some(scalar),
                _ => None,
            },
            _ => None,
        };
        match scalar.filter(|scalar| !scalar.is_float()) {
            Some(scalar) => Ok(value.cast(Integer::of(scalar))),
            None => Err(ErrorKind::Unsupported.at(
                at,
                "this constant is not all integers",
                "write its value as a number",
            )),
        }
    }

    fn cast(&mut self, ty: &Qualified, at: Token) -> Result<Value> {
        let operand = self.peek();
        let value =
            match constant::float(self.text(operand)).filter(|_| operand.kind == Kind::Number) {
                Some(float) => {
                    self.advance();
                    let is_bool = matches!(ty.bare, Type::Spelled("bool", _));
                    Value::new(
                        if is_bool { float.ceil() } else { float } as i128,
                        Integer::WIDEST,
                    )
                }
                None => constant::unary(self)?,
            };
        self.convert(value, ty, at)
    }

    fn measure(&mut self, keyword: Keyword, at: Token) -> Result<Value> {
        let ty = self.type_of_operand()?;
        let extent = self.fixed_extent(&ty, at)?;
        Ok(match (keyword, &ty.bare) {
            (Keyword::Sizeof, _) => Value::new(extent.size.into(), Integer::SIZE),
            (Keyword::Alignof, _) => Value::new(extent.align.into(), Integer::SIZE),
            (_, Type::Vector(_, lanes)) => {
                Value::new(lanes.next_power_of_two().into(), Integer::SIZE)
            }
            _ => Value::new(1, Integer::SIZE),
        })
    }

    fn not_constant(&self, name: Token) -> Arc<Error> {
        let text = self.text(name);
        if name.kind == Kind::Open {
            return decided_later(name, 0, text, "through a constant expression");
        }
        self.declared_later(name).unwrap_or_else(|| {
            ErrorKind::Invalid.at(
                name,
                format!("`{text}` is not an integer constant"),
                format!(
                    "define it in the source, or from Rust with `define({text} = 16)` or \
                 `generic(const {text}: usize)`"
                ),
            )
        })
    }
}
