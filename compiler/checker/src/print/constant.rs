//! Constants at program scope, whose initializers the compiler must be able to evaluate.

use super::Printer;
use super::pointer::keyword;
use crate::queries::Queries;
use crate::refusal::{Result, refuse};
use clbind_model::{Number, Scalar, Space, Span};
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind, VariableId};
use clbind_syntax::{Binary, Unary};

impl Printer<'_> {
    /// The name of a variable that lasts as long as the program. It is declared at its first use.
    pub(super) fn program_constant(&mut self, id: VariableId, span: Span) -> Result<String> {
        if let Some(name) = self.names.get(&id) {
            return Ok(name.clone());
        }
        let variable = self.tree.variable(id);
        variable.expect_definition(span)?;
        let qualifiers = variable.ty.qualifiers;
        let is_constant = qualifiers.is_const || qualifiers.space == Some(Space::Constant);
        let Some(value) = variable
            .initializer
            .filter(|_| is_constant && self.pointer_space(&variable.ty).is_none())
        else {
            let message = format!(
                "`{}` lasts from launch to launch, and is no plain constant",
                variable.name
            );
            return refuse(span, message, "pass it as a buffer");
        };
        self.check_attributes(&variable.attributes)?;
        let (name, space) = (self.variable_name(id), self.tree.space(qualifiers));
        let (declaration, value) = (
            self.declare_variable(id, &name)?,
            self.braces(value, Self::constant)?,
        );
        self.helpers += &format!("\n{}const {declaration} = {value};\n", keyword(space));
        Ok(name)
    }

    fn constant(&mut self, id: ExpressionId) -> Result<String> {
        let expression = &self.tree[id];
        let is_float = self
            .tree
            .number(&expression.ty)
            .is_some_and(|it| it.0.is_float());
        Ok(
            match (
                &expression.kind,
                expression.value,
                self.tree.scalar(&expression.ty),
            ) {
                (_, Some(Constant::Integer(_)), Some(_)) | (ExpressionKind::Literal(_), ..) => {
                    self.value(id)?
                }
                (_, Some(Constant::Float(x)), Some(scalar))
                    if !x.is_nan() && scalar != Scalar::Half =>
                {
                    let bits = if scalar == Scalar::Float {
                        (x as f32).to_bits().into()
                    } else {
                        x.to_bits()
                    };
                    Number { scalar, bits }.to_string()
                }
                (&(ExpressionKind::Convert(operand) | ExpressionKind::Cast(operand)), ..)
                    if is_float
                        || self.tree[operand]
                            .value
                            .is_some_and(|it| matches!(it, Constant::Integer(_))) =>
                {
                    format!(
                        "(({})({}))",
                        self.type_name(&expression.ty, expression.span)?,
                        self.constant(operand)?
                    )
                }
                (ExpressionKind::Vector(parts), ..) => {
                    let parts = parts
                        .iter()
                        .map(|&part| self.constant(part))
                        .collect::<Result<Vec<_>>>()?;
                    format!(
                        "(({})({}))",
                        self.type_name(&expression.ty, expression.span)?,
                        parts.join(", ")
                    )
                }
                (&ExpressionKind::Unary(Unary::Minus, operand), ..) if is_float => {
                    format!("(-{})", self.constant(operand)?)
                }
                (&ExpressionKind::Binary(operator, left, right), ..)
                    if is_float && operator != Binary::Comma =>
                {
                    format!(
                        "({} {} {})",
                        self.constant(left)?,
                        operator.sign(),
                        self.constant(right)?
                    )
                }
                _ => {
                    self.note_type(&expression.ty, expression.span)?;
                    return refuse(
                        expression.span,
                        "clbind cannot work out this constant",
                        "write its value as numbers",
                    );
                }
            },
        )
    }
}
