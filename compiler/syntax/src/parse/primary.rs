//! This module parses primary expressions: literals, names, calls, and operators on types such as
//! `sizeof`.

use super::Parser;
use super::scope::Meaning;
use super::undeclared::NameUse;
use crate::builtin;
use crate::check::plain_type;
use crate::constant::{Integer, Value};
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::keyword::Keyword;
use crate::lex::{Kind, Token, symbol};
use crate::operator::Unary;
use crate::tree::{Constant, ExpressionId, ExpressionKind, FunctionId};
use clbind_model::{Qualified, Scalar, Span, Type};
use std::sync::Arc;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<ExpressionId> {
        match self.next() {
            symbol::OPEN_PAREN if self.token(self.cursor + 1).symbol == symbol::OPEN_BRACE => {
                self.statement_expression()
            }
            symbol::OPEN_PAREN if self.is_at_enclosed_callee() => {
                self.advance();
                self.call()
            }
            symbol::OPEN_PAREN => {
                self.advance();
                let inner = self.expression()?;
                self.expect(symbol::CLOSE_PAREN).map(|()| inner)
            }
            symbol::EXTENSION => {
                self.advance();
                self.unary()
            }
            _ if self.token(self.cursor + 1).symbol == symbol::OPEN_PAREN
                && self.peek().kind == Kind::Name =>
            {
                self.call()
            }
            _ => self.leaf(),
        }
    }

    /// Returns whether the cursor is at a call of a function whose name is in parentheses, as in
    /// `(min)(a, b)`.
    fn is_at_enclosed_callee(&mut self) -> bool {
        let name = self.token(self.cursor + 1);
        self.token(self.cursor + 2).symbol == symbol::CLOSE_PAREN
            && self.token(self.cursor + 3).symbol == symbol::OPEN_PAREN
            && !self.is_pasted(name)
            && match self.meaning(name) {
                Meaning::Functions(_) => true,
                Meaning::Undeclared => builtin::find(self.text(name)).is_some(),
                _ => false,
            }
    }

    /// Reads a name or a literal.
    fn leaf(&mut self) -> Result<ExpressionId> {
        let token = self.peek();
        let text = self.text(token);
        let span = Span::from(token);
        match token.kind {
            Kind::Name => return self.name(token),
            Kind::String => {
                let count = self.tokens[self.cursor..]
                    .iter()
                    .take_while(|t| t.kind == Kind::String)
                    .count();
                let parts = Vec::from_iter(
                    self.tokens[self.cursor..][..count]
                        .iter()
                        .map(|&t| self.text(t)),
                );
                self.cursor += count;
                return Ok(self.checker.string(&parts, span));
            }
            Kind::Number | Kind::Character | Kind::Open => self.advance(),
            _ => return self.unexpected("an expression"),
        }
        if token.kind == Kind::Open || self.is_pasted(token) {
            let error = match token.kind {
                Kind::Open => decided_later(token, 0, text, "through a constant expression"),
                _ => self.sources.dependence_error(token, token.dependence),
            };
            self.non_constant_reason.get_or_insert(error.clone());
            return Ok(self.checker.add(
                ExpressionKind::Literal(text.into()),
                plain_type(Type::Error(error)),
                span,
            ));
        }
        let id = self.checker.literal(text, span);
        // Devices differ in the values of the `CLK_` macros, so the literal keeps the macro's name.
        let name = self
            .sources
            .symbols
            .text(self.sources.expansions[token.origin as usize].name);
        if token.origin != 0 && name.starts_with("CLK_") && self.sources.is_built_in(token.position)
        {
            self.checker.tree.expressions[id as usize].kind = ExpressionKind::Literal(name.into());
        }
        Ok(id)
    }

    /// Reads an expression that starts with the identifier or keyword `token`, which is at the
    /// cursor.
    fn name(&mut self, token: Token) -> Result<ExpressionId> {
        let span = token.into();
        let id = match self.meaning(token) {
            Meaning::Variable(id, dependence) => {
                let ty = dependence.map_or_else(
                    || self.checker.tree.variable(id).ty.clone(),
                    |error| plain_type(Type::Error(error)),
                );
                let read = self.checker.add(ExpressionKind::Variable(id), ty, span);
                if self.is_in_constant
                    && self.checker.tree[read].value.is_none()
                    && self.non_constant_reason.is_none()
                {
                    let recorded = self.non_constant_variables.get(&id).cloned();
                    self.non_constant_reason =
                        Some(recorded.unwrap_or_else(|| self.not_constant(token)));
                }
                read
            }
            Meaning::Constant(value) => self.value(value, span),
            Meaning::Keyword(keyword @ (Keyword::Sizeof | Keyword::Alignof | Keyword::VecStep)) => {
                return self.size_operator(keyword);
            }
            Meaning::Keyword(_) if matches!(token.symbol, symbol::TRUE | symbol::FALSE) => {
                let kind = ExpressionKind::Literal(self.text(token).into());
                let ty = Type::Spelled("bool", Scalar::Uchar);
                let value = Constant::Integer((token.symbol == symbol::TRUE).into());
                self.checker
                    .constant(kind, plain_type(ty), Some(value), span)
            }
            Meaning::Keyword(_) | Meaning::Type(_) => return self.unexpected("an expression"),
            Meaning::Functions(_) => {
                // A function's name may be called as `(*name)(...)`, or be the operand of
                // `__typeof__`.
                let is_enclosed = self.token(self.cursor + 1).symbol == symbol::CLOSE_PAREN
                    && (self.token(self.cursor + 2).symbol == symbol::OPEN_PAREN
                        || matches!(
                            self.keyword(self.token(self.cursor.saturating_sub(2))),
                            Some(Keyword::Typeof | Keyword::Sizeof)
                        ));
                if !is_enclosed && !self.input.enables_unknown_extension {
                    let message = format!("the function `{}` is not called here", self.text(token));
                    self.checker
                        .reject(span, message, "add its arguments in parentheses");
                }
                self.not_understood(span, "a function as a value")
            }
            Meaning::Undeclared => match self.checker.named_constant(self.text(token), span) {
                Some(id) => id,
                None => {
                    let is_cast = [1, 2].map(|n| self.token(self.cursor + n).symbol)
                        == [symbol::CLOSE_PAREN, symbol::OPEN_PAREN];
                    // An undeclared name in `(name)(...)` was most likely meant as the type of a
                    // cast.
                    let role = if is_cast {
                        NameUse::Type
                    } else {
                        NameUse::Value
                    };
                    self.undeclared_operand(token, role)
                }
            },
        };
        self.advance();
        Ok(id)
    }

    fn undeclared_operand(&mut self, name: Token, role: NameUse) -> ExpressionId {
        if self.is_in_constant && self.non_constant_reason.is_none() {
            self.non_constant_reason = Some(self.not_constant(name));
        }
        let error = self.undeclared(name, role);
        self.checker.unknown(error)
    }

    fn call(&mut self) -> Result<ExpressionId> {
        let name = self.peek();
        let text = self.text(name);
        let functions: Arc<[FunctionId]> = match self.meaning(name) {
            _ if self.is_pasted(name) => return self.unknown_call(),
            Meaning::Functions(functions) => functions,
            Meaning::Undeclared if matches!(text, "__builtin_offsetof" | "offsetof") => {
                return self.offsetof();
            }
            Meaning::Undeclared if builtin::find(text).is_some() => Arc::default(),
            Meaning::Undeclared => return self.unknown_call(),
            Meaning::Variable(id, None)
                if !matches!(
                    self.checker.tree.variable(id).ty.base(),
                    Type::Error(_) | Type::Function(..)
                ) =>
            {
                let message = format!("`{text}` is a variable here, not a function");
                return Err(ErrorKind::Invalid.at(
                    name,
                    message,
                    "rename the variable, or add an operator",
                ));
            }
            _ => return self.name(name),
        };
        if self.is_in_constant && self.non_constant_reason.is_none() {
            self.non_constant_reason = Some(self.not_constant(name));
        }
        self.advance();
        // The function's name may stand in parentheses.
        self.eat(symbol::CLOSE_PAREN);
        let arguments = self.arguments()?;
        Ok(self.checker.call(text, &functions, arguments, name.into()))
    }

    /// Reads a call of a function that is not declared, or whose name a generic decides.
    fn unknown_call(&mut self) -> Result<ExpressionId> {
        let name = self.peek();
        let result = self.undeclared_operand(name, NameUse::Function);
        self.advance();
        // The arguments of a compiler's intrinsic are skipped, since they may be types.
        match self.text(name).starts_with('_') {
            true => self.cursor = self.end_of(self.cursor) + 1,
            false => drop(self.arguments()?),
        }
        Ok(result)
    }

    /// Adds an expression for an integer constant. If `value` is an error, the expression has that
    /// error as its type.
    fn value(&mut self, value: Result<Value>, span: Span) -> ExpressionId {
        let (ty, value) = match value {
            Ok(value) if value.ty == Integer::SIZE => (
                plain_type(
                    self.checker
                        .tree
                        .sized_for_device(Type::Spelled("size_t", Scalar::Ulong)),
                ),
                Some(value.number),
            ),
            Ok(value) => (self.checker.integer_type(value.ty), Some(value.number)),
            Err(error) => {
                self.non_constant_reason.get_or_insert(error.clone());
                (plain_type(Type::Error(error)), None)
            }
        };
        self.checker.constant(
            ExpressionKind::Constant,
            ty,
            value.map(Constant::Integer),
            span,
        )
    }

    /// Adds an unknown expression for a construct that clbind does not support, which `what` names.
    pub(super) fn not_understood(&mut self, span: Span, what: &str) -> ExpressionId {
        self.checker.unknown(ErrorKind::Unsupported.at(
            span,
            format!("clbind does not understand {what}"),
            "write it in plain OpenCL C",
        ))
    }

    /// Reads the operand of `sizeof` or `__typeof__`, which is not evaluated, and returns its type.
    pub(super) fn type_of_operand(&mut self, is_typeof: bool) -> Result<Qualified> {
        if self.is_at_parenthesized_type()
            && self.token(self.end_of(self.cursor) + 1).symbol != symbol::OPEN_BRACE
        {
            let start = self.cursor;
            let ty = self.parenthesized_type()?;
            let is_literal = !is_typeof
                && matches!(ty.bare, Type::Vector(..))
                && self.next() == symbol::OPEN_PAREN;
            if !is_literal {
                return Ok(ty);
            }
            self.cursor = start;
        }
        let non_constant_reason = self.non_constant_reason.take();
        let operand = if is_typeof {
            self.primary()
        } else {
            self.unary()
        };
        let inner = std::mem::replace(&mut self.non_constant_reason, non_constant_reason);
        let ty = Qualified::clone(&self.checker.tree[operand?].ty);
        Ok(match (inner, &ty.bare) {
            (Some(error), Type::Error(_)) if error.kind == ErrorKind::DecidedLater => {
                Type::Error(error).into()
            }
            _ => ty,
        })
    }

    /// Reads `sizeof`, `_Alignof` or `vec_step` with its operand.
    fn size_operator(&mut self, keyword: Keyword) -> Result<ExpressionId> {
        let at = self.peek();
        self.advance();
        let ty = self.type_of_operand(false)?;
        self.checker.require_complete(&ty, at);
        let is_derived = matches!(
            ty.bare,
            Type::Array(..) | Type::Pointer(_) | Type::Record(_)
        );
        if keyword == Keyword::VecStep && is_derived {
            let message = "`vec_step` takes only a scalar or a vector";
            self.checker.reject(at, message, "use `sizeof`");
        }
        let extent = self.fixed_extent(&ty, at);
        self.needs_address_size |= extent
            .as_ref()
            .is_ok_and(|it| it.holds_pointer || it.unportable.is_some());
        Ok(self.value(
            extent.map(|extent| match (keyword, &ty.bare) {
                (Keyword::Sizeof, _) => Value::new(extent.size.into(), Integer::SIZE),
                (Keyword::Alignof, _) => Value::new(extent.align.into(), Integer::SIZE),
                (_, Type::Vector(_, lanes)) => {
                    Value::new(lanes.next_power_of_two().into(), Integer::SIZE)
                }
                _ => Value::new(1, Integer::SIZE),
            }),
            at.into(),
        ))
    }

    /// Reads `offsetof(type, member)` as the address of that member of an object at 0.
    fn offsetof(&mut self) -> Result<ExpressionId> {
        let at = self.peek();
        let span = self.take();
        self.advance();
        let ty = self.abstract_type()?;
        self.expect(symbol::COMMA)?;
        let extent = self.fixed_extent(&ty, at);
        self.needs_address_size |= extent
            .as_ref()
            .is_ok_and(|it| it.holds_pointer || it.unportable.is_some());
        let zero = self.checker.literal("0", span);
        let null = self
            .checker
            .cast(Type::Pointer(ty.into()).into(), zero, span);
        let first = self.member(null, true, span)?;
        let member = self.postfix(first)?;
        self.expect(symbol::CLOSE_PAREN)?;
        let address = self.checker.unary(Unary::Address, member, span);
        let offset = extent.and_then(|_| match self.checker.tree[address].value {
            Some(Constant::Integer(offset)) => Ok(Value::new(offset, Integer::SIZE)),
            _ => Err(self.not_constant(at)),
        });
        Ok(self.value(offset, span))
    }

    /// Returns the error for using `name` where an integer constant is needed.
    fn not_constant(&self, name: Token) -> Arc<Error> {
        let text = self.text(name);
        self.generic_dependence_error(name).unwrap_or_else(|| {
            let help = format!(
                "define it in the source, or from Rust with `define({text} = 16)` or \
                 `generic(const {text}: usize)`"
            );
            ErrorKind::Invalid.at(name, format!("`{text}` is not an integer constant"), help)
        })
    }
}
