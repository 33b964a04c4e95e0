//! The integer constants that declarations need.

use super::Parser;
use crate::constant::{Integer, Value};
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::lex::Token;
use crate::operator::Binary;
use crate::tree::{Constant, ExpressionId, ExpressionKind, Extent};
use clbind_model::{Qualified, Type};
use std::mem::replace;
use std::sync::Arc;

impl Parser<'_> {
    /// Reads what may be a constant, and notes the first thing in it that is none.
    pub(super) fn with_obstacle(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<ExpressionId>,
    ) -> Result<(ExpressionId, Option<Arc<Error>>)> {
        let outer = (
            self.obstacle.take(),
            replace(&mut self.is_in_constant, true),
            self.nesting,
        );
        let (read, obstacle) = (read(self), self.obstacle.take());
        (self.obstacle, self.is_in_constant, self.nesting) = outer;
        Ok((read?, obstacle))
    }

    pub(super) fn constant(&mut self) -> Result<Value> {
        let (at, first) = (self.peek(), self.checker.tree.expressions.len());
        let (id, obstacle) = self.with_obstacle(Self::conditional)?;
        let tree = &self.checker.tree;
        let divides_by_zero = |kind: &ExpressionKind| matches!(*kind, ExpressionKind::Binary(Binary::Divide | Binary::Remainder, _, by) if tree[by].value == Some(Constant::Integer(0)));
        match (
            tree[id].value,
            tree.scalar(&tree[id].ty),
            obstacle,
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
                Err(ErrorKind::Invalid.at(at, "this constant divides by zero", "fix the divisor"))
            }
            _ => Err(ErrorKind::Invalid.at(
                at,
                "this is not an integer constant",
                "cast it to `int`, or write its value as a number",
            )),
        }
    }

    /// Reads a constant with the brackets around it.
    pub(super) fn bracketed_constant(&mut self) -> Result<i128> {
        let close = self.token(self.end_of(self.at));
        self.advance();
        let value = self.constant()?;
        self.expect(close.symbol)?;
        Ok(value.number)
    }

    /// The extent of a type whose size must be known now.
    pub(super) fn fixed_extent(&self, ty: &Qualified, at: Token) -> Result<Extent> {
        let extent = self.found.extent(&self.checker.tree, ty, at)?;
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
