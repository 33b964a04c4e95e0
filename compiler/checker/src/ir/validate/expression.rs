//! The rules for expressions: their variables are in scope, and their types fit their operands'.

use super::{Outcome, Validator, require};
use crate::ir::{ExpressionId, ExpressionKind, Numeric, ObjectKind, Storage, Type, VariableId};
use clbind_model::Number;
use clbind_syntax::Binary;

impl Validator<'_> {
    pub(super) fn expression(&self, id: ExpressionId) -> Outcome {
        let mut outcome = Ok(());
        self.module.walk_expression(id, &mut |part| {
            if outcome.is_ok() {
                outcome = self.node(part);
            }
        });
        outcome
    }

    fn is_in_scope(&self, id: VariableId) -> Outcome {
        let is_in_scope = match self.module.variables[id].storage {
            Storage::Private => self.in_scope.contains(&id),
            Storage::PerWorkItem | Storage::Interleaved => !self.runs_for_group,
            Storage::Local | Storage::Static { .. } => true,
        };
        require(is_in_scope, "a variable is used outside its scope")
    }

    fn node(&self, id: ExpressionId) -> Outcome {
        let module = self.module;
        require(
            !(self.runs_for_group && module.expressions[id].depends_on_work_item()),
            "a work-group asks for the id of a work-item",
        )?;
        let ty = module.type_of(id);
        let numeric = |id| module.type_of(id).numeric();
        let pointer = |id| module.type_of(id).pointer();
        let fits = match module.expressions[id].kind {
            ExpressionKind::Integer(value) => numeric(id)
                .is_some_and(|it| !it.is_vector() && Number::integer(it.scalar, value).is_some()),
            ExpressionKind::Literal(_) | ExpressionKind::Zero => ty != Type::Void,
            ExpressionKind::Sampler(_) => ty == Type::Sampler,
            ExpressionKind::Fences(_) => ty == Numeric::UINT.into(),
            ExpressionKind::Variable(variable) => {
                self.is_in_scope(variable)?;
                let variable = &module.variables[variable];
                variable.ty == ty && variable.storage != Storage::Local
            }
            ExpressionKind::Field(record, position) => match module.type_of(record) {
                Type::Record(record) => {
                    let field = module.records[record].fields.get(position);
                    field.is_some_and(|field| field.ty == ty)
                }
                _ => false,
            },
            ExpressionKind::Element(array, index) => match module.type_of(array) {
                Type::Array(array) => {
                    let array = &module.arrays[array];
                    index < array.length && array.element == ty
                }
                _ => false,
            },
            ExpressionKind::Swizzle(vector, ref lanes) => numeric(vector).is_some_and(|whole| {
                whole.is_vector()
                    && lanes.iter().all(|&lane| lane < whole.lanes)
                    && ty == whole.with_lanes(lanes.len() as u8).into()
            }),
            ExpressionKind::Vector(ref parts) => numeric(id).is_some_and(|whole| {
                let lanes = |&part| numeric(part).filter(|it| it.scalar == whole.scalar);
                let counts = parts.iter().map(|part| lanes(part).map(|it| it.lanes));
                let count: Option<u8> = counts.sum();
                whole.is_vector() && (count == Some(1) || count == Some(whole.lanes))
            }),
            ExpressionKind::Aggregate(_) => matches!(ty, Type::Array(_) | Type::Record(_)),
            ExpressionKind::Unary(_, operand) => numeric(operand).is_some(),
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } => match (numeric(left), numeric(right)) {
                _ if operator == Binary::Comma => false,
                (Some(_), Some(count)) if operator.shifts() => !count.is_float(),
                (Some(a), Some(b)) if operator.is_logical() => a.lanes == b.lanes,
                (Some(a), Some(b)) => a == b,
                _ => false,
            },
            ExpressionKind::Select {
                test,
                then,
                otherwise,
            } => {
                numeric(test).is_some()
                    && numeric(id).is_some()
                    && [then, otherwise].map(|arm| module.type_of(arm)) == [ty, ty]
            }
            ExpressionKind::Convert(operand) => [id, operand]
                .into_iter()
                .all(|scalar| numeric(scalar).is_some_and(|it| !it.is_vector())),
            ExpressionKind::Call(ref call) => {
                let mut arguments = call.arguments.iter();
                pointer(id).is_none() && arguments.all(|&argument| pointer(argument).is_none())
            }
            ExpressionKind::AddressOf(object) => {
                let object = &module.objects[object];
                if let ObjectKind::Variable(variable) = object.kind {
                    self.is_in_scope(variable)?;
                }
                pointer(id).is_some_and(|it| it.space == object.space)
                    && !matches!(object.kind, ObjectKind::Argument(_))
            }
            ExpressionKind::Offset(offset) => {
                self.is_scalar_integer(offset.count)?;
                pointer(id).is_some() && module.type_of(offset.pointer) == ty
            }
            ExpressionKind::Retype(operand) => {
                pointer(id).is_some() && module.type_of(operand) == ty
            }
            ExpressionKind::ChangeSpace(operand) => {
                let pair = pointer(id).zip(pointer(operand));
                pair.is_some_and(|(to, from)| to.unit == from.unit)
            }
            ExpressionKind::Difference(left, right) => {
                pointer(left).and(pointer(right)).is_some() && ty == Numeric::LONG.into()
            }
            ExpressionKind::Address(operand)
            | ExpressionKind::Pack(operand)
            | ExpressionKind::Part(_, operand) => {
                pointer(operand).is_some() && ty == Numeric::ULONG.into()
            }
        };
        if fits {
            return Ok(());
        }
        let ty = module.show_type(ty);
        Err(format!("{} does not fit its type, {ty}", module.show(id)))
    }
}
