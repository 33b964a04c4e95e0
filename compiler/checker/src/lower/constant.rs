//! Variables that last as long as the program. Only constants are allowed, and the device's compiler must be
//! able to evaluate their initializers.

use super::Lowerer;
use super::function::refuse_unknown_attributes;
use super::types::numeric;
use crate::ir::{self, ExpressionId, ExpressionKind, Storage};
use crate::refusal::{Result, refuse};
use clbind_model::{Number, Scalar, Space, Span, Type};
use clbind_syntax::tree::{self, Constant};
use clbind_syntax::{Binary, Unary};

impl Lowerer<'_> {
    /// The storage of a variable that is neither private nor local. `span` is its first use.
    pub(super) fn static_storage(
        &mut self,
        variable: &tree::Variable,
        span: Span,
    ) -> Result<Storage> {
        variable.expect_definition(span)?;
        let qualifiers = variable.ty.qualifiers;
        let is_constant = qualifiers.is_const || qualifiers.space == Some(Space::Constant);
        let is_pointer = matches!(variable.ty.bare, Type::Pointer(_));
        let Some(value) = variable.initializer.filter(|_| is_constant && !is_pointer) else {
            let name = &variable.name;
            let message = format!("`{name}` lasts from launch to launch, and is no plain constant");
            return refuse(span, message, "pass it as a buffer");
        };
        refuse_unknown_attributes(&variable.attributes)?;
        let ty = self.ty(&variable.ty, variable.span)?;
        Ok(Storage::Static {
            space: self.tree.space(qualifiers),
            initializer: self.braces(value, ty, Self::constant)?,
        })
    }

    /// Lowers a constant to a tree that needs no statement and no function.
    fn constant(&mut self, id: tree::ExpressionId) -> Result<ExpressionId> {
        let tree = self.tree;
        let expression = &tree[id];
        let cannot_evaluate = || {
            let help = "write its value as numbers";
            refuse(
                expression.span,
                "clbind cannot work out this constant",
                help,
            )
        };
        self.type_of(id)?;
        let Some(ty) = numeric(tree, &expression.ty) else {
            return cannot_evaluate();
        };
        let is_integer =
            |id: tree::ExpressionId| matches!(tree[id].value, Some(Constant::Integer(_)));
        let kind = match (&expression.kind, expression.value) {
            (tree::ExpressionKind::Literal(_), _) => return self.value(id),
            (_, Some(Constant::Integer(_))) if !ty.is_vector() => return self.value(id),
            (_, Some(Constant::Float(value))) if !value.is_nan() && ty.scalar != Scalar::Half => {
                ExpressionKind::Literal(spell_float(value, ty.scalar).into())
            }
            (
                &(tree::ExpressionKind::Convert(operand) | tree::ExpressionKind::Cast(operand)),
                _,
            ) if ty.is_float() || is_integer(operand) => {
                let value = self.constant(operand)?;
                return Ok(self.ir.convert(value, ty));
            }
            (tree::ExpressionKind::Vector(parts), _) => {
                let parts = parts.iter().map(|&part| self.constant(part));
                ExpressionKind::Vector(parts.collect::<Result<_>>()?)
            }
            (&tree::ExpressionKind::Unary(Unary::Minus, operand), _) if ty.is_float() => {
                ExpressionKind::Unary(ir::Unary::Negate, self.constant(operand)?)
            }
            (&tree::ExpressionKind::Binary(operator, left, right), _)
                if ty.is_float() && operator != Binary::Comma =>
            {
                let left = self.constant(left)?;
                let right = self.constant(right)?;
                return Ok(self.ir.binary(operator, left, right));
            }
            _ => return cannot_evaluate(),
        };
        Ok(self.ir.expression(kind, ty))
    }
}

fn spell_float(value: f64, scalar: Scalar) -> String {
    let bits = match scalar {
        Scalar::Float => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    Number { scalar, bits }.to_string()
}
