//! An estimate of how values differ between the work-items of a work-group. It only decides what is worth vectorising,
//! so a wrong estimate costs no more than time.

use crate::ir::{ExpressionId, ExpressionKind, Module, Storage, VariableId};
use clbind_syntax::Binary;
use rustc_hash::FxHashMap;

/// How a value differs between work-items. A *row* is the work-items that differ only in their first local id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variation {
    Uniform,
    SameInRow,
    /// Neighbours in a row have values that are close to each other.
    Gradual,
    Scattered,
}

/// The greatest factor by which a gradual value stays gradual.
const MAX_GRADUAL_FACTOR: i128 = 4;

/// The variation of each variable that has been met so far.
#[derive(Default)]
pub(super) struct Variations(FxHashMap<VariableId, Variation>);

impl Variations {
    pub(super) fn set(&mut self, variable: VariableId, variation: Variation) {
        self.0.insert(variable, variation);
    }

    pub(super) fn of_variable(&self, module: &Module, id: VariableId) -> Variation {
        match module.variables[id].storage {
            Storage::Local | Storage::Static { .. } => Variation::Uniform,
            _ if module.variables[id].object.is_some() => Variation::Scattered,
            _ => self.0.get(&id).copied().unwrap_or(Variation::Scattered),
        }
    }

    pub(super) fn of(&self, module: &Module, id: ExpressionId) -> Variation {
        let kind = &module.expressions[id].kind;
        let mut most = Variation::Uniform;
        kind.for_each_operand(&mut |operand| most = most.max(self.of(module, operand)));
        let is_at_most = |id, limit| module.integer_value(id).is_some_and(|it| it.abs() <= limit);
        match *kind {
            ExpressionKind::Variable(variable) => self.of_variable(module, variable),
            ExpressionKind::Call(ref call) if call.depends_on_work_item => {
                match call
                    .arguments
                    .first()
                    .and_then(|&it| module.integer_value(it))
                {
                    Some(1..) => Variation::SameInRow,
                    _ => Variation::Gradual,
                }
            }
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } if most == Variation::Gradual => {
                let stays_gradual = match operator {
                    Binary::Multiply => [left, right]
                        .into_iter()
                        .any(|it| is_at_most(it, MAX_GRADUAL_FACTOR)),
                    Binary::ShiftLeft => is_at_most(right, MAX_GRADUAL_FACTOR.ilog2().into()),
                    _ => true,
                };
                if stays_gradual {
                    most
                } else {
                    Variation::Scattered
                }
            }
            _ => most,
        }
    }
}
