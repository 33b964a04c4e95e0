//! This module parses the integer constants that declarations need.

use super::{Parser, propagate_fatal};
use crate::constant::{Integer, Value};
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::lex::{Kind, Token, symbol};
use crate::operator::Binary;
use crate::tree::{Constant, ExpressionId, ExpressionKind, Extent};
use clbind_model::{Qualified, Type};
use std::mem::replace;
use std::sync::Arc;

impl Parser<'_> {
    /// Runs `read` on an expression that may have to be a constant. Returns the expression, and an
    /// error for the first part of it that is not constant.
    pub(super) fn read_possible_constant(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<ExpressionId>,
    ) -> Result<(ExpressionId, Option<Arc<Error>>)> {
        let outer_reason = self.non_constant_reason.take();
        let was_in_constant = replace(&mut self.is_in_constant, true);
        let outer_nesting = self.nesting;
        let read = read(self);
        let non_constant_reason = replace(&mut self.non_constant_reason, outer_reason);
        self.is_in_constant = was_in_constant;
        self.nesting = outer_nesting;
        Ok((read?, non_constant_reason))
    }

    /// Reads an integer constant expression. `subject` names its role in error messages, such as
    /// "an array's length".
    pub(super) fn constant(&mut self, subject: &str) -> Result<Value> {
        let at = self.peek();
        let first = self.checker.tree.expressions.len();
        self.needs_address_size &= self.is_in_constant;
        let (id, non_constant_reason) = self.read_possible_constant(Self::conditional)?;
        self.checker.require_integer(id, subject);
        self.checker.require_constant(id, subject);
        let tree = &self.checker.tree;
        let divides_by_zero = |kind: &ExpressionKind| matches!(*kind, ExpressionKind::Binary(Binary::Divide | Binary::Remainder, _, by) if tree[by].value == Some(Constant::Integer(0)));
        match (
            tree[id].value,
            tree.scalar(&tree[id].ty),
            non_constant_reason,
            &tree[id].ty.bare,
        ) {
            (Some(Constant::Integer(number)), Some(scalar), ..) => {
                Ok(Value::new(number, Integer::of(scalar)))
            }
            (.., Some(error), _) => Err(error),
            (.., Type::Error(error)) => Err(error.clone()),
            _ if tree.expressions[first..]
                .iter()
                .any(|e| divides_by_zero(&e.kind)) =>
            {
                let error =
                    ErrorKind::Invalid.at(at, "this constant divides by zero", "fix the divisor");
                self.report_constant_error(&error);
                Err(error)
            }
            _ => Err(ErrorKind::Invalid.at(
                at,
                "this is not an integer constant",
                "cast it to `int`, or write its value as a number",
            )),
        }
    }

    /// Reads an integer constant expression with the brackets around it. `subject` names its role
    /// in error messages.
    pub(super) fn bracketed_constant(&mut self, subject: &str) -> Result<i128> {
        let open = self.cursor;
        let close = self.end_of(open);
        self.advance();
        let value = self.constant(subject).and_then(|value| {
            self.expect(self.token(close).symbol)?;
            Ok(value.number)
        });
        value.inspect_err(|error| self.report_syntax(error, open..close))
    }

    /// Reports an error that follows from the value of the last constant. That value assumes 64-bit
    /// addresses, so if the constant uses the size of an address, the error is not reported now. It
    /// is attached to a test snippet that the device's compiler refuses only if `size_t` has 64
    /// bits.
    pub(super) fn report_constant_error(&mut self, error: &Arc<Error>) {
        if self.needs_address_size {
            let text = "typedef char @[sizeof(size_t) == 8 ? -1 : 1];";
            self.checker.probes.add(text, || error.clone());
        } else {
            self.checker.report(error.clone());
        }
    }

    /// Reads `_Static_assert(...)`, and reports it if it fails.
    pub(super) fn static_assertion(&mut self) -> Result<()> {
        let keyword = self.take();
        let open = self.cursor;
        let close = self.end_of(open);
        self.expect(symbol::OPEN_PAREN)?;
        if self.item_end(self.cursor, close) == close && self.token(close - 1).kind == Kind::String
        {
            let message = "this static assertion has its message inside its condition";
            let text = r#"_Static_assert(1 && "message");"#;
            self.checker
                .probe(text, keyword, message, "put a `,` between the two");
        }
        let holds = propagate_fatal(self.constant("a static assertion"))?.and_then(|value| {
            let has_text = self.eat(symbol::COMMA);
            if has_text && self.peek().kind != Kind::String {
                return self.unexpected("a string");
            }
            while has_text && self.peek().kind == Kind::String {
                self.advance();
            }
            self.expect(symbol::CLOSE_PAREN)?;
            Ok(value.number != 0)
        });
        match holds {
            Ok(true) => {}
            Ok(false) => {
                let last = self.token(close - 1);
                let message = match last.kind {
                    Kind::String => format!("this static assertion fails: {}", self.text(last)),
                    _ => "this static assertion fails".to_owned(),
                };
                let help = "change what it tests, or remove it";
                self.report_constant_error(&ErrorKind::Invalid.at(keyword, message, help));
            }
            Err(error) => {
                self.report_syntax(&error, open..close);
                self.declarations.has_unread_parts = true;
            }
        }
        self.cursor = close + 1;
        Ok(())
    }

    /// Returns the size and alignment of `ty`, or an error if they depend on a generic or a Rust
    /// type.
    pub(super) fn fixed_extent(&self, ty: &Qualified, at: Token) -> Result<Extent> {
        let extent = self.declarations.extent(&self.checker.tree, ty, at)?;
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
}
