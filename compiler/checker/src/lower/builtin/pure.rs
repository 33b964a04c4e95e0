//! Built-in functions that only compute. Each gets a result for all of its arguments.

use super::Call;
use crate::ir::{ExpressionId, ExpressionKind, Numeric, PureCall};
use crate::lower::Lowerer;
use crate::lower::division::lanewise_divisions;
use crate::lower::function::has_companion;
use crate::lower::order::has_side_effect;
use crate::lower::types::numeric;
use crate::refusal::{Result, refuse, refuse_unknown};
use clbind_model::Type;
use clbind_syntax::{Binary, Effect};

impl Lowerer<'_> {
    pub(super) fn pure_call(&mut self, call: Call<'_>) -> Result<ExpressionId> {
        let tree = self.tree;
        let id = call.id;
        let span = tree[id].span;
        let Some(result) = self.type_of(call.id)?.numeric() else {
            return refuse_unknown(span);
        };
        let arguments = self.pure_arguments(call)?;
        let first = arguments
            .first()
            .and_then(|&id| self.ir.type_of(id).numeric());
        self.ir.span = span;

        let name = match (call.builtin.effect, first) {
            (Effect::Reinterpret, Some(from)) if from.lanes == 3 && result.lanes != 3 => {
                let message = "this shows the fourth lane of three, which has no value";
                return refuse(span, message, "give the vector four lanes");
            }
            (Effect::Reinterpret, _) => format!("as_{result}"),
            (Effect::Convert, Some(from)) if from.is_float() && !result.is_float() => {
                let rounding = call.name.rfind("_rt").map_or("", |at| &call.name[at..]);
                format!("convert_{result}_sat{rounding}")
            }
            (Effect::Pure, Some(from)) if !from.is_float() => {
                if let Some(value) = self.in_plain_arithmetic(call.name, &arguments, result) {
                    return Ok(value);
                }
                call.name.to_string()
            }
            _ if &**call.name == "get_image_width"
                && has_companion(&tree[call.arguments[0]].ty) =>
            {
                let width = self.companion(call.arguments[0])?;
                return Ok(self.ir.convert(width, result));
            }
            _ => call.name.to_string(),
        };
        let call = PureCall {
            name: name.into(),
            arguments: arguments.into(),
            depends_on_work_item: matches!(
                call.builtin.effect,
                Effect::GlobalId | Effect::WorkItem
            ),
        };
        // In the IR, an id or a size is a `ulong` on every device.
        let is_size = matches!(tree[id].ty.bare, Type::Spelled("size_t", _));
        let computed = if is_size { Numeric::ULONG } else { result };
        let value = self.ir.expression(ExpressionKind::Call(call), computed);
        Ok(self.ir.convert(value, result))
    }

    /// Lowers the arguments. If an operand of `select` has an integer division, the test is lowered first, so that the
    /// division is checked only in the lanes that are chosen.
    fn pure_arguments(&mut self, call: Call<'_>) -> Result<Vec<ExpressionId>> {
        let tree = self.tree;
        let ("select", &[otherwise, then, test]) = (&**call.name, call.arguments) else {
            return self.values(call.arguments);
        };
        let lanes = numeric(tree, &tree[test].ty).map_or(1, |ty| ty.lanes);
        let has_division = |id| !lanewise_divisions(tree, id, lanes).is_empty();
        // With a side effect in the call, evaluating the test first could change the result.
        if !has_division(otherwise) && !has_division(then) || has_side_effect(tree, call.id) {
            return self.values(call.arguments);
        }
        let uses = match lanes {
            1 => [(then, Binary::Unequal), (otherwise, Binary::Equal)],
            _ => [(then, Binary::Less), (otherwise, Binary::AtLeast)],
        };
        let test = self.value(test)?;
        let test = self.note_chosen_lanes(test, &uses);
        Ok(vec![self.value(otherwise)?, self.value(then)?, test])
    }

    /// Replaces a function of integers that a driver may compute with undefined cases: one that drops
    /// high bits, that overflows, or that may do anything for bounds in the wrong order. A hint is dropped.
    fn in_plain_arithmetic(
        &mut self,
        name: &str,
        arguments: &[ExpressionId],
        ty: Numeric,
    ) -> Option<ExpressionId> {
        let builder = &mut self.ir;
        Some(match (name, arguments) {
            ("__builtin_expect", &[value, _]) => value,
            ("mul24", &[a, b]) => builder.binary(Binary::Multiply, a, b),
            ("mad24", &[a, b, c]) => {
                let product = builder.binary(Binary::Multiply, a, b);
                builder.binary(Binary::Add, product, c)
            }
            ("clamp", &[value, least, most]) => {
                let raised = builder.call("max", &[value, least], ty.into());
                builder.call("min", &[raised, most], ty.into())
            }
            ("mad_hi", &[a, b, c]) if ty.is_signed() => {
                // Scalars narrower than `int` are added as `int`.
                let computed = if ty.is_vector() || ty.size() >= 4 {
                    ty
                } else {
                    Numeric::INT
                };
                let high = builder.call("mul_hi", &[a, b], ty.into());
                let high = builder.convert(high, computed);
                let addend = builder.convert(c, computed);
                let sum = builder.binary(Binary::Add, high, addend);
                builder.convert(sum, ty)
            }
            _ => return None,
        })
    }
}
