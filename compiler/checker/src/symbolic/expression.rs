//! Symbolic execution of expressions. Even operands whose values are not tracked, such as floats, are executed, since
//! they may contain integer operations that must be proved not to overflow.

use super::values::Value;
use super::{Executor, Outcome, Term, TermId};
use crate::ir::{ExpressionId, ExpressionKind, Numeric, Type};
use clbind_model::Scalar;

impl Executor<'_> {
    pub(super) fn value(&mut self, id: ExpressionId) -> Outcome<Value> {
        self.steps += 1;
        let ty = self.module.type_of(id);
        let value = self.compute(id, ty)?;
        Some(if value.len() == self.layout(ty).len() {
            value
        } else {
            self.any_value(ty)
        })
    }

    pub(super) fn values(&mut self, ids: &[ExpressionId]) -> Outcome<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// The terms of an expression of the type `ty`. The list is empty where nothing is known of the value.
    fn compute(&mut self, id: ExpressionId, ty: Type) -> Outcome<Value> {
        let module = self.module;
        Some(match module.expressions[id].kind {
            ExpressionKind::Integer(value) => vec![self.terms.constant(value)],
            ExpressionKind::Zero => self.zeros(ty),
            ExpressionKind::Literal(_) | ExpressionKind::Sampler(_) | ExpressionKind::Fences(_) => {
                Value::new()
            }
            ExpressionKind::Variable(variable) => {
                let terms = self.state.variables.get(&variable).into_iter().flatten();
                terms.map(|&term| self.terms.resolve(term)).collect()
            }
            ExpressionKind::Field(record, position) => {
                let all = self.value(record)?;
                let range = self.field_range(module.type_of(record), position);
                range
                    .and_then(|range| all.get(range))
                    .unwrap_or_default()
                    .to_vec()
            }
            ExpressionKind::Swizzle(vector, ref lanes) => {
                let all = self.value(vector)?;
                lanes
                    .iter()
                    .filter_map(|&lane| all.get(usize::from(lane)).copied())
                    .collect()
            }
            ExpressionKind::Element(array, index) => {
                let variable = module.root_variable(array);
                if let Some(element) = variable.and_then(|it| self.any_element(it, ty)) {
                    return Some(vec![element]);
                }
                let all = self.value(array)?;
                let range = self.field_range(module.type_of(array), index as usize);
                range
                    .and_then(|range| all.get(range))
                    .unwrap_or_default()
                    .to_vec()
            }
            ExpressionKind::Address(operand)
            | ExpressionKind::Pack(operand)
            | ExpressionKind::Part(_, operand) => {
                self.value(operand)?;
                Value::new()
            }
            ExpressionKind::Vector(ref parts) => match &self.values(parts)?.concat()[..] {
                &[only] => vec![only; ty.numeric()?.lanes.into()],
                lanes => lanes.to_vec(),
            },
            ExpressionKind::Aggregate(ref parts) => self.aggregate(ty, parts)?,
            ExpressionKind::Unary(operator, operand) => {
                self.unary(operator, operand, ty.numeric()?)?
            }
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } => self.binary(id, operator, left, right)?,
            ExpressionKind::Select {
                test,
                then,
                otherwise,
            } => self.select(ty, test, then, otherwise)?,
            ExpressionKind::Convert(operand) => {
                let value = self.value(operand)?;
                self.wrapped(&value, ty.numeric()?)
            }
            ExpressionKind::Call(ref call) => {
                let arguments = self.values(&call.arguments)?;
                self.pure_call(call, &arguments, ty).unwrap_or_default()
            }
            ExpressionKind::AddressOf(object) => self.start_of(object).into_value(),
            ExpressionKind::Offset(offset) => self.offset(id, offset)?.into_value(),
            ExpressionKind::Retype(pointer) => self.value(pointer)?,
            ExpressionKind::ChangeSpace(pointer) => {
                self.in_space(pointer, ty.pointer()?.space)?.into_value()
            }
            ExpressionKind::Difference(left, right) => vec![self.difference(left, right)?],
        })
    }

    /// Executes a scalar integer, and returns the condition that it is not zero.
    pub(super) fn truth(&mut self, id: ExpressionId) -> Outcome<TermId> {
        let number = self.value(id)?.first().copied();
        let number = number.unwrap_or_else(|| self.terms.unique(Term::Data(Scalar::Int)));
        Some(self.terms.truth(number))
    }

    /// Converts each lane to the type `to`. A float has no terms.
    pub(super) fn wrapped(&mut self, value: &[TermId], to: Numeric) -> Value {
        if to.is_float() {
            return Value::new();
        }
        value
            .iter()
            .map(|&lane| self.terms.wrap(to.scalar, lane))
            .collect()
    }

    fn aggregate(&mut self, ty: Type, parts: &[(u64, ExpressionId)]) -> Outcome<Value> {
        let mut all = self.zeros(ty);
        for &(position, part) in parts {
            let value = self.value(part)?;
            if let Some(range) = self.field_range(ty, position as usize) {
                all.splice(range, value);
            }
        }
        Some(all)
    }

    /// Executes an expression that is evaluated only where a condition holds.
    pub(super) fn only_if<T>(
        &mut self,
        condition: TermId,
        execute: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<(TermId, T)> {
        let outer = self.state.guard;
        let guard = self.make(Term::And(outer, condition));
        self.state.guard = guard;
        let result = execute(self)?;
        self.state.guard = outer;
        Some((guard, result))
    }

    fn select(
        &mut self,
        ty: Type,
        test: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
    ) -> Outcome<Value> {
        if self.module.type_of(test).numeric()?.is_vector() {
            let masks = self.value(test)?;
            let then = self.value(then)?;
            let otherwise = self.value(otherwise)?;
            let scalar = ty.numeric()?.scalar;
            return Some(
                self.choose_lanes(scalar, &masks, &then, &otherwise)
                    .unwrap_or_default(),
            );
        }
        let holds = self.truth(test)?;
        let fails = self.make(Term::Not(holds));
        let arms = [
            self.only_if(holds, |this| this.value(then))?,
            self.only_if(fails, |this| this.value(otherwise))?,
        ];
        Some(self.choose(ty, &arms))
    }

    /// Takes each lane from `then` where its mask is set, if all masks are results of comparisons.
    pub(super) fn choose_lanes(
        &mut self,
        scalar: Scalar,
        masks: &[TermId],
        then: &[TermId],
        otherwise: &[TermId],
    ) -> Option<Value> {
        let mut lanes = Value::new();
        for ((&mask, &then), &otherwise) in masks.iter().zip(then).zip(otherwise) {
            let holds = self.terms.condition_of_mask(mask)?;
            let fails = self.make(Term::Not(holds));
            lanes.push(
                self.terms
                    .choice(scalar, [(holds, then), (fails, otherwise)]),
            );
        }
        Some(lanes)
    }
}
