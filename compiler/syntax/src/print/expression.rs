//! This module prints expressions as OpenCL C, with the parentheses that precedence requires.

use super::Printer;
use crate::error::{ErrorKind, Result};
use crate::operator::{Binary, Unary};
use crate::tree::{Callee, Constant, ExpressionId, ExpressionKind};
use clbind_model::{Number, Scalar, Type};

// These levels of precedence extend the scale of `Binary::precedence`.
pub(super) const COMMA: u8 = 0;
pub(super) const ASSIGNMENT: u8 = 1;
pub(super) const CONDITIONAL: u8 = 2;
const PREFIX: u8 = 13;
const POSTFIX: u8 = 14;

fn precedence(kind: &ExpressionKind) -> u8 {
    match kind {
        ExpressionKind::Binary(operator, ..) => operator.precedence(),
        ExpressionKind::Assign(..) => ASSIGNMENT,
        ExpressionKind::Conditional(..) => CONDITIONAL,
        ExpressionKind::Unary(operator, _) if !operator.is_postfix() => PREFIX,
        ExpressionKind::Cast(_) | ExpressionKind::Vector(_) => PREFIX,
        _ => POSTFIX,
    }
}

impl Printer<'_> {
    /// Prints an expression, in parentheses if its operator's precedence is below `weakest`.
    pub(super) fn expression(&mut self, mut id: ExpressionId, weakest: u8) -> Result<()> {
        let tree = self.tree;
        while let ExpressionKind::Convert(operand) = tree[id].kind {
            self.expect_known_type(id)?;
            if let Some(name) =
                self.conversions
                    .function(self.types, &tree[operand].ty, &tree[id].ty)?
            {
                self.text += &name;
                return self.list(&[operand], "");
            }
            id = operand;
        }
        let is_enclosed = precedence(&tree[id].kind) < weakest;
        self.text += if is_enclosed { "(" } else { "" };
        match tree[id].kind {
            ExpressionKind::Binary(..) => self.chain(id)?,
            ExpressionKind::Assign(..)
            | ExpressionKind::Conditional(..)
            | ExpressionKind::Unary(..) => self.operation(id)?,
            ExpressionKind::Index(..)
            | ExpressionKind::Member(..)
            | ExpressionKind::Swizzle(..) => self.access(id)?,
            ExpressionKind::Cast(_)
            | ExpressionKind::Vector(_)
            | ExpressionKind::CompoundLiteral(_) => self.cast_or_literal(id)?,
            _ => self.primary(id)?,
        }
        self.text += if is_enclosed { ")" } else { "" };
        Ok(())
    }

    /// Fails if the expression's type is an error.
    fn expect_known_type(&self, id: ExpressionId) -> Result<()> {
        match &self.tree[id].ty.bare {
            Type::Error(error) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Prints a chain of binary operators. It loops over the left operands, since a sum may have
    /// thousands of terms.
    fn chain(&mut self, mut id: ExpressionId) -> Result<()> {
        let mut links = Vec::new();
        while let ExpressionKind::Binary(operator, left, right) = self.tree[id].kind {
            let is_enclosed = links.last().is_some_and(|&(outer, ..): &(Binary, _, _)| {
                operator.precedence() < outer.precedence()
            });
            self.text += if is_enclosed { "(" } else { "" };
            links.push((operator, right, is_enclosed));
            id = left;
        }
        self.expression(id, links.last().map_or(COMMA, |link| link.0.precedence()))?;
        for (operator, right, is_enclosed) in links.into_iter().rev() {
            self.text.extend([
                if operator == Binary::Comma { "" } else { " " },
                operator.sign(),
                " ",
            ]);
            self.expression(right, operator.precedence() + 1)?;
            self.text += if is_enclosed { ")" } else { "" };
        }
        Ok(())
    }

    /// Prints an assignment, a `?:` or a unary operator.
    fn operation(&mut self, id: ExpressionId) -> Result<()> {
        match self.tree[id].kind {
            ExpressionKind::Assign(operator, left, right) => {
                self.expression(left, PREFIX)?;
                self.text
                    .extend([" ", operator.map_or("", Binary::sign), "= "]);
                self.expression(right, ASSIGNMENT)
            }
            ExpressionKind::Conditional(..) => {
                // This loops over the last operands, since a chain may have thousands of `?:`.
                let mut rest = id;
                while let ExpressionKind::Conditional(test, then, otherwise) = self.tree[rest].kind
                {
                    self.expression(test, CONDITIONAL + 1)?;
                    self.between(" ? ", then, " : ")?;
                    rest = otherwise;
                }
                self.expression(rest, CONDITIONAL)
            }
            ExpressionKind::Unary(operator, operand) if operator.is_postfix() => {
                self.expression(operand, POSTFIX)?;
                self.text += operator.sign();
                Ok(())
            }
            ExpressionKind::Unary(operator, operand) => {
                self.text += operator.sign();
                // The operand of a sign gets parentheses, so that `- -x` does not become `--x`.
                self.expression(
                    operand,
                    if matches!(operator, Unary::Plus | Unary::Minus) {
                        POSTFIX
                    } else {
                        PREFIX
                    },
                )
            }
            _ => Ok(()),
        }
    }

    /// Prints a subscript, a field access or a swizzle.
    fn access(&mut self, id: ExpressionId) -> Result<()> {
        match &self.tree[id].kind {
            &ExpressionKind::Index(base, index) => {
                self.expression(base, POSTFIX)?;
                return self.between("[", index, "]");
            }
            &ExpressionKind::Member(base, field) => {
                self.expression(base, POSTFIX)?;
                self.text
                    .extend([".", &self.types.field(&self.tree[base].ty, field)]);
            }
            ExpressionKind::Swizzle(base, lanes) => {
                self.expect_known_type(id)?;
                self.expression(*base, POSTFIX)?;
                self.text += &self.types.swizzle(&self.tree[*base].ty, lanes);
            }
            _ => {}
        }
        Ok(())
    }

    /// Prints `items` in parentheses with commas between them, followed by the arguments in
    /// `added`.
    fn list(&mut self, items: &[ExpressionId], added: &str) -> Result<()> {
        self.text += "(";
        for (index, &item) in items.iter().enumerate() {
            self.text += if index == 0 { "" } else { ", " };
            self.expression(item, ASSIGNMENT)?;
        }
        self.text.extend([
            if items.is_empty() || added.is_empty() {
                ""
            } else {
                ", "
            },
            added,
            ")",
        ]);
        Ok(())
    }

    /// Prints a cast, a vector literal or a compound literal, each of which starts with a type in
    /// parentheses.
    fn cast_or_literal(&mut self, id: ExpressionId) -> Result<()> {
        let expression = &self.tree[id];
        self.text
            .extend(["(", &self.types.declare(&expression.ty, "")?, ")"]);
        match &expression.kind {
            ExpressionKind::Vector(parts) => self.list(parts, ""),
            &ExpressionKind::Cast(operand)
                if matches!(expression.ty.bare, Type::Vector(..) | Type::Generic(_)) =>
            {
                self.list(&[operand], "")
            }
            &ExpressionKind::Cast(operand) => self.expression(operand, PREFIX),
            &ExpressionKind::CompoundLiteral(value) => match self.tree[value].kind {
                ExpressionKind::List(_) => self.expression(value, COMMA),
                _ => self.between("{", value, "}"),
            },
            _ => Ok(()),
        }
    }

    fn primary(&mut self, id: ExpressionId) -> Result<()> {
        let tree = self.tree;
        let expression = &self.tree[id];
        match (&expression.kind, expression.value) {
            (ExpressionKind::Literal(text), _) => self.text += text,
            (&ExpressionKind::Variable(id), _) => self.text += &self.variable_name(id),
            (ExpressionKind::Call(callee, arguments), _) => {
                let (name, has_body) = match *callee {
                    Callee::Function(id) => (
                        self.linked.function_name(tree, id),
                        tree.function(id).body.is_some(),
                    ),
                    Callee::Builtin(_, ref name) => (name.to_string(), false),
                };
                self.text += &name;
                return self.list(arguments, if has_body { self.linked.arguments } else { "" });
            }
            (ExpressionKind::List(items), _) => {
                return self
                    .expect_known_type(id)
                    .and_then(|()| self.braces(&expression.ty, items));
            }
            (ExpressionKind::Block(statements, last), _) => {
                self.text += "({";
                self.statements(statements)?;
                self.new_line();
                return self.between(
                    "",
                    *last,
                    if last.is_some() {
                        "; })"
                    } else {
                        "(void)0; })"
                    },
                );
            }
            (ExpressionKind::Constant, Some(Constant::Integer(value))) => {
                let scalar = tree.scalar(&expression.ty).unwrap_or(Scalar::Int);
                let bits = value as u64;
                self.text += &Number { scalar, bits }.to_string();
            }
            _ => {
                self.expect_known_type(id)?;
                return Err(ErrorKind::Unsupported.at(
                    expression.span,
                    "clbind does not understand this",
                    "write it in plain OpenCL C",
                ));
            }
        }
        Ok(())
    }

    /// Prints an initializer list for an object of type `ty`.
    fn braces(&mut self, ty: &Type, items: &[(u64, ExpressionId)]) -> Result<()> {
        self.text += "{";
        let mut next = 0;
        for (position, &(index, value)) in items.iter().enumerate() {
            self.text += if position == 0 { "" } else { ", " };
            self.text += &self.types.designator(ty, index, next);
            self.expression(value, ASSIGNMENT)?;
            next = index + 1;
        }
        self.text += "}";
        Ok(())
    }
}
