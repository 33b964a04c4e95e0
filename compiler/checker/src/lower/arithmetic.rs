//! Operators, and conversions of values.

use super::Lowerer;
use super::types::{is_array, numeric, pointee};
use crate::ir::{self, ExpressionId, ExpressionKind, Numeric};
use crate::refusal::{Result, refuse_unknown};
use clbind_model::Type;
use clbind_syntax::tree;
use clbind_syntax::{Binary, Unary};

/// How high an expression tree may grow before its value goes into a temporary. Each operator may take a
/// few levels of parentheses, of which clang allows 256, and later stages recurse on operands.
const MAX_HEIGHT: usize = 32;

impl Lowerer<'_> {
    /// Puts an expression into a temporary if its tree is too deep. A product of floats is left as it is, since a
    /// compiler may yet fuse it with an addition.
    pub(super) fn limit_height(&mut self, value: ExpressionId) -> ExpressionId {
        if self.is_float_product(value) {
            value
        } else {
            self.limit_any_height(value)
        }
    }

    fn limit_any_height(&mut self, value: ExpressionId) -> ExpressionId {
        if self.ir.module.expressions[value].height < MAX_HEIGHT {
            value
        } else {
            self.ir.copy(value)
        }
    }

    fn is_float_product(&self, value: ExpressionId) -> bool {
        let expressions = &self.ir.module.expressions;
        let positive = match expressions[value].kind {
            ExpressionKind::Unary(ir::Unary::Negate, operand) => operand,
            _ => value,
        };
        let is_product = matches!(expressions[positive].kind, ExpressionKind::Binary { operator, .. } if operator == Binary::Multiply);
        is_product && self.ir.numeric_type(value).is_float()
    }

    pub(super) fn unary(
        &mut self,
        id: tree::ExpressionId,
        operator: Unary,
        operand: tree::ExpressionId,
    ) -> Result<ExpressionId> {
        let mut value = self.value(operand)?;
        let operator = match operator {
            Unary::Plus => return Ok(value),
            Unary::Minus => ir::Unary::Negate,
            Unary::Complement => ir::Unary::Complement,
            Unary::Not => ir::Unary::Not,
            _ => return refuse_unknown(self.tree[id].span),
        };
        if operator == ir::Unary::Not && !self.ir.numeric_type(value).is_vector() {
            value = self.as_condition(value);
        }
        Ok(self.at(id).unary(operator, value))
    }

    /// Lowers a binary operator. It loops over left operands, of which a sum may have thousands.
    pub(super) fn chain_of_operators(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let tree = self.tree;
        let mut links = Vec::new();
        let mut first = id;
        while let tree::ExpressionKind::Binary(operator, left, right) = tree[first].kind {
            links.push((first, operator, [left, right]));
            first = left;
            let is_integer_constant = matches!(tree[left].value, Some(tree::Constant::Integer(_)));
            if is_integer_constant || matches!(tree[left].ty.bare, Type::Error(_)) {
                break;
            }
        }
        let mut value = self.value(first)?;
        for (link, operator, operands) in links.into_iter().rev() {
            value = self.binary(link, operator, operands, value)?;
            value = self.limit_height(value);
        }
        Ok(value)
    }

    /// Lowers a binary operator whose left operand has been lowered to `first`.
    fn binary(
        &mut self,
        id: tree::ExpressionId,
        operator: Binary,
        [left, right]: [tree::ExpressionId; 2],
        mut first: ExpressionId,
    ) -> Result<ExpressionId> {
        let tree = self.tree;
        if operator == Binary::Comma {
            return self.value(right);
        }
        if operator.is_logical() {
            if !self.ir.numeric_type(first).is_vector() {
                return self.short_circuit(operator, first, right, tree[left].span);
            }
            let comparison = match operator {
                Binary::And => Binary::Unequal,
                _ => Binary::Equal,
            };
            first = self.note_chosen_lanes(first, &[(right, comparison)]);
        }
        let second = self.value(right)?;
        self.ir.span = tree[id].span;
        match (pointee(tree, left), pointee(tree, right)) {
            (None, None) => Ok(self.arithmetic(id, operator, first, second)),
            (Some(to), Some(_)) => self.pointer_comparison(operator, first, second, to),
            (Some(to), None) => self.step(first, to, operator, second),
            (None, Some(to)) => self.step(second, to, operator, first),
        }
    }

    /// Applies an operator to two numbers. `id` is the operator or the compound assignment in the tree.
    pub(super) fn arithmetic(
        &mut self,
        id: tree::ExpressionId,
        operator: Binary,
        mut left: ExpressionId,
        mut right: ExpressionId,
    ) -> ExpressionId {
        match operator {
            Binary::Divide | Binary::Remainder if !self.ir.numeric_type(left).is_float() => {
                return self.division(id, operator, left, right);
            }
            // `limit_height` never puts a product of floats into a temporary, so the depth of the factors is limited
            // here.
            Binary::Multiply => {
                left = self.limit_any_height(left);
                right = self.limit_any_height(right);
            }
            _ => {}
        }
        self.ir.binary(operator, left, right)
    }

    /// Lowers a cast or an implicit conversion.
    pub(super) fn conversion(
        &mut self,
        id: tree::ExpressionId,
        operand: tree::ExpressionId,
    ) -> Result<ExpressionId> {
        let tree = self.tree;
        let from = &tree[operand].ty;
        let to = &tree[id].ty;
        match &to.bare {
            _ if is_array(tree, operand) => return self.address(operand),
            Type::Void => return self.value(operand).map(|_| self.no_value()),
            Type::Pointer(pointee) => return self.conversion_to_pointer(id, operand, pointee),
            _ => {}
        }
        let value = self.value(operand)?;
        let ty = self.type_of(id)?;
        self.ir.span = tree[id].span;
        if let Some(target) = numeric(tree, to) {
            return self.convert_to_number(value, to, target);
        }
        // A struct of one source becomes its counterpart in another through a function that copies it.
        let types = self.type_printer();
        match self.conversions.function(types, from, to)? {
            Some(name) => Ok(self.ir.call(&name, &[value], ty)),
            None if self.ir.type_of(value) == ty || matches!(ty, ir::Type::Image(..)) => Ok(value),
            None => refuse_unknown(tree[id].span),
        }
    }

    /// Converts a number or a pointer to the source's type `to`, whose type in the IR is `target`.
    pub(super) fn convert_to_number(
        &mut self,
        mut value: ExpressionId,
        to: &Type,
        target: Numeric,
    ) -> Result<ExpressionId> {
        match self.ir.type_of(value) {
            ir::Type::Numeric(from) if from.is_vector() && from != target => {
                return refuse_unknown(self.ir.span);
            }
            ir::Type::Numeric(_) | ir::Type::Pointer(_) if to.is_bool() => {
                value = self.as_boolean(value);
            }
            ir::Type::Numeric(_) => {}
            ir::Type::Pointer(_) => {
                value = self
                    .ir
                    .expression(ExpressionKind::Address(value), Numeric::ULONG);
            }
            _ => return refuse_unknown(self.ir.span),
        }
        Ok(self.ir.convert(value, target))
    }
}
