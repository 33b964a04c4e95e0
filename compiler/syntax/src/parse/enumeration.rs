//! This module parses the constants of an enum, and chooses the integer type that clang gives it.

use super::attribute::Attributes;
use super::redeclaration::Entity;
use super::scope::Meaning;
use super::{Parser, propagate_fatal};
use crate::constant::{Integer, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::lex::{Kind, Token, symbol};
use crate::tree::Definition;
use clbind_model::{Qualified, Scalar, Type};
use std::sync::Arc;

impl Parser<'_> {
    /// Reads an enum's constants up to the `}` at `close`. `dependence` is set if the enum's text
    /// depends on a macro whose value is not known yet. Every constant then gets that error in
    /// place of a value.
    pub(super) fn enumerators(
        &mut self,
        close: usize,
        attributes: &Attributes,
        underlying: Option<Qualified>,
        dependence: Option<Arc<Error>>,
    ) -> Result<Definition> {
        let at = self.peek();
        if self.cursor == close {
            self.checker
                .reject(at, "this enum has no constants", "add one");
        }
        let mut constants = Vec::new();
        let mut next = Ok(Value::new(0, Integer::INT));
        while self.cursor < close {
            self.count_declaration()?;
            let name = self.peek();
            if !self.is_name(name) {
                return self.unexpected("a constant's name");
            }
            self.advance();
            self.attributes(&mut Attributes::default())?;
            let value = if self.eat(symbol::ASSIGN) {
                self.initializer(close)?
            } else {
                next
            };
            let error = dependence
                .clone()
                .or_else(|| (name.kind == Kind::Open).then(|| self.generic_as_name_error(name)));
            let value = error
                .map_or(value, Err)
                .map(|value| narrowed(value, value.ty));
            if !self.is_in_parameters {
                self.check_name_is_free(name, Entity::Unique);
            }
            self.declare_constant(name, value.clone());
            next = value.clone().map(successor);
            constants.push((name, value));
            if self.cursor < close {
                self.expect(symbol::COMMA)?;
            }
        }
        let values = constants
            .iter()
            .map(|(name, value)| Ok((self.text(*name).into(), value.clone()?.number)));
        let values = values.collect::<Result<Vec<_>>>()?;
        let candidates = match underlying.as_ref().map(|ty| &ty.bare) {
            Some(&Type::Scalar(scalar) | &Type::Spelled(_, scalar)) => vec![scalar],
            Some(Type::Error(error)) => return Err(error.clone()),
            Some(_) => Vec::new(),
            None => candidates(
                values.iter().any(|&(_, number)| number < 0),
                attributes.is_packed,
            ),
        };
        let holds_all = |&scalar: &Scalar| {
            !scalar.is_float()
                && values
                    .iter()
                    .all(|&(_, number)| Integer::of(scalar).holds(number))
        };
        let scalar = candidates.into_iter().find(holds_all);
        let Some(scalar) = scalar.filter(|_| !values.is_empty() && attributes.aligned.is_none())
        else {
            let help = "give it constants that one integer type holds, and no `aligned`";
            return Err(ErrorKind::Unsupported.at(at, "this enum is no plain integer", help));
        };
        let integer = Integer::of(scalar);
        for (name, value) in constants {
            let typed = |value: Value| {
                if underlying.is_some() {
                    value.cast(integer)
                } else {
                    narrowed(value, integer)
                }
            };
            self.declare_constant(name, value.map(typed));
        }
        Ok(Definition::Enum(scalar, values))
    }

    /// Reads the value after an enum constant's `=`, up to a comma, a semicolon or `end`. The outer
    /// error is fatal, and the inner one says why the value is not a constant.
    fn initializer(&mut self, end: usize) -> Result<Result<Value>> {
        let start = self.cursor;
        self.skip_initializer(end);
        let end = std::mem::replace(&mut self.cursor, start);
        let value = self
            .constant("the value of an enum's constant")
            .and_then(|value| match self.cursor == end {
                true => Ok(value),
                false => self.unexpected("an operator"),
            });
        self.cursor = end;
        propagate_fatal(value.inspect_err(|error| self.report_syntax(error, start..end)))
    }

    /// Moves the cursor to the next `,`, `;` or `kernel` outside brackets, but not past `end`.
    pub(super) fn skip_initializer(&mut self, end: usize) {
        use symbol::{COMMA, KERNEL, RESERVED_KERNEL, SEMICOLON};
        while self.cursor < end
            && !matches!(self.next(), COMMA | SEMICOLON | KERNEL | RESERVED_KERNEL)
        {
            self.cursor = self.end_of(self.cursor) + 1;
        }
    }

    fn declare_constant(&mut self, name: Token, value: Result<Value>) {
        if !self.is_in_parameters {
            self.declare(name, Meaning::Constant(value));
        }
    }
}

/// Converts an enum's constant to `int` if it fits, and to the type `otherwise` if not.
fn narrowed(value: Value, otherwise: Integer) -> Value {
    value.cast(if Integer::INT.holds(value.number) {
        Integer::INT
    } else {
        otherwise
    })
}

/// Returns the value of an enum's constant that follows `value` and has no `=`, in a wider type if
/// it needs one.
fn successor(value: Value) -> Value {
    let number = value.number.saturating_add(1);
    let types = [value.ty, Integer::new(64, value.ty.is_signed)];
    Value::new(
        number,
        types
            .into_iter()
            .find(|ty| ty.holds(number))
            .unwrap_or(Integer::WIDEST),
    )
}

/// Returns the integer types that an enum may have, narrowest first.
fn candidates(is_signed: bool, is_packed: bool) -> Vec<Scalar> {
    let all = match is_signed {
        true => [Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long],
        false => [Scalar::Uchar, Scalar::Ushort, Scalar::Uint, Scalar::Ulong],
    };
    all[if is_packed { 0 } else { 2 }..].to_vec()
}
