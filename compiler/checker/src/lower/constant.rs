//! Variables that last as long as the program. Only constants are allowed, and the device's compiler must be
//! able to evaluate their initializers.

use super::Lowerer;
use super::constant_lanes::{MAX_OPERATORS, by_lanes};
use super::function::refuse_unknown_attributes;
use super::types::numeric;
use crate::ir::{self, ExpressionId, ExpressionKind, Storage};
use crate::refusal::{Result, refuse};
use clbind_model::{Number, Scalar, Space, Span, Type};
use clbind_syntax::tree::{self, Constant};
use clbind_syntax::{Binary, Unary};

/// How many constants may be defined by each other in a chain.
const MAX_NESTED_CONSTANTS: usize = 64;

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
        if self.open_constants.len() == MAX_NESTED_CONSTANTS || self.open_constants.contains(&value)
        {
            let message = format!(
                "`{}` is defined by itself, or through more than {MAX_NESTED_CONSTANTS} other constants",
                variable.name
            );
            return refuse(span, message, "write its value as numbers");
        }
        self.open_constants.push(value);
        let initializer = self.braces(value, ty, Self::constant)?;
        self.open_constants.pop();
        let Some(initializer) = by_lanes(&mut self.ir, initializer) else {
            let name = &variable.name;
            let message = format!("a number in `{name}` takes more than {MAX_OPERATORS} operators");
            return refuse(span, message, "write its value as numbers");
        };
        Ok(Storage::Static {
            space: self.tree.space(qualifiers),
            initializer,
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
        if let Some(part) = self.part_of_constant(id)? {
            return Ok(part);
        }
        let Some(ty) = numeric(tree, &expression.ty) else {
            return cannot_evaluate();
        };
        let is_integer =
            |id: tree::ExpressionId| matches!(tree[id].value, Some(Constant::Integer(_)));
        let has_integers =
            |id: tree::ExpressionId| numeric(tree, &tree[id].ty).is_some_and(|it| !it.is_float());
        let kind = match (&expression.kind, expression.value) {
            (tree::ExpressionKind::Literal(_), _) => return self.value(id),
            (_, Some(Constant::Integer(_))) if !ty.is_vector() => return self.value(id),
            (_, Some(Constant::Float(value))) if !value.is_nan() && ty.scalar != Scalar::Half => {
                ExpressionKind::Literal(spell_float(value, ty.scalar).into())
            }
            (
                &(tree::ExpressionKind::Convert(operand) | tree::ExpressionKind::Cast(operand)),
                _,
            ) if ty.is_float() || is_integer(operand) || has_integers(operand) => {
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
            (&tree::ExpressionKind::Unary(Unary::Plus, operand), _) => {
                return self.constant(operand);
            }
            (&tree::ExpressionKind::Unary(Unary::Complement, operand), _) => {
                ExpressionKind::Unary(ir::Unary::Complement, self.constant(operand)?)
            }
            // The compiler evaluates these, so an integer operator is emitted as the source has it.
            (&tree::ExpressionKind::Unary(Unary::Minus, operand), _) => ExpressionKind::Binary {
                operator: Binary::Subtract,
                left: self.ir.number(0, ty),
                right: self.constant(operand)?,
                is_exact: true,
            },
            (&tree::ExpressionKind::Binary(operator, left, right), _)
                if operator != Binary::Comma =>
            {
                ExpressionKind::Binary {
                    operator,
                    left: self.constant(left)?,
                    right: self.constant(right)?,
                    is_exact: !ty.is_float(),
                }
            }
            _ => return cannot_evaluate(),
        };
        Ok(self.ir.expression(kind, ty))
    }

    /// Lowers an expression that names another constant, or a field, an element or lanes of one.
    fn part_of_constant(&mut self, id: tree::ExpressionId) -> Result<Option<ExpressionId>> {
        let tree = self.tree;
        let ty = self.type_of(id)?;
        if tree[id].value.is_some() || ty.pointer().is_some() {
            return Ok(None);
        }
        let kind = match tree[id].kind {
            tree::ExpressionKind::Variable(source) => {
                let variable = self.variable(source, tree[id].span)?;
                let storage = self.ir.module.variables[variable].storage;
                matches!(storage, Storage::Static { .. })
                    .then_some(ExpressionKind::Variable(variable))
            }
            tree::ExpressionKind::Member(whole, position) => self
                .part_of_constant(whole)?
                .map(|whole| ExpressionKind::Field(whole, position)),
            tree::ExpressionKind::Swizzle(vector, ref lanes) => Some(ExpressionKind::Swizzle(
                self.constant(vector)?,
                lanes[..].into(),
            )),
            tree::ExpressionKind::Index(pointer, index) => {
                match (&tree[pointer].kind, tree[index].value) {
                    (
                        &tree::ExpressionKind::Convert(array),
                        Some(Constant::Integer(index @ 0..)),
                    ) => self
                        .part_of_constant(array)?
                        .map(|array| ExpressionKind::Element(array, index as u64)),
                    _ => None,
                }
            }
            _ => None,
        };
        Ok(kind.map(|kind| self.ir.expression(kind, ty)))
    }
}

fn spell_float(value: f64, scalar: Scalar) -> String {
    let bits = match scalar {
        Scalar::Float => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    Number { scalar, bits }.to_string()
}
