//! Makes the check of a field or a lane test its whole element, so that the checks of one element become the same.
//!
//! That is safe in any case. It finds the same faults if both the pointer's offset and its object's length are multiples of
//! the element's size.

use crate::ir::{
    Builder, Condition, ExpressionId, ExpressionKind, Input, Module, StatementKind, VariableId,
};
use crate::prove::gcd;
use rustc_hash::FxHashMap;

/// After this many rounds, the search for the variables' divisors gives up.
const MAX_ROUNDS: usize = 16;

pub fn run(module: &mut Module) {
    let Some(divisors) = Divisors::of(module) else {
        return;
    };
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Check(check) = &mut statement.kind
                && let Condition::Inside {
                    pointer,
                    bytes,
                    needs_alignment: false,
                    ..
                } = &mut check.condition
                && let Some(element) = whole_element(builder, &divisors, *pointer, *bytes)
            {
                (*pointer, *bytes) = element;
            }
            builder.block.push(statement);
        });
    }
}

/// Returns the pointer and the size of the element in which an access of `bytes` lies, if that is larger.
fn whole_element(
    builder: &mut Builder<'_>,
    divisors: &Divisors,
    mut pointer: ExpressionId,
    bytes: u64,
) -> Option<(ExpressionId, u64)> {
    let module = &*builder.module;
    let unit = module.type_of(pointer).pointer()?.unit.size();
    let mut displacement = 0u64;
    loop {
        pointer = match module.expressions[pointer].kind {
            ExpressionKind::Retype(inner) => inner,
            ExpressionKind::Offset(offset) if !offset.is_backward => {
                let Some(count @ 0..0x8000_0000) = module.integer_value(offset.count) else {
                    break;
                };
                let step = offset.stride.checked_mul(count as u64)?.checked_mul(unit)?;
                displacement = displacement.checked_add(step).filter(|&it| it < 1 << 32)?;
                offset.pointer
            }
            _ => break,
        };
    }
    let size = divisors.of_pointer(module, pointer);
    if size <= bytes || !size.is_multiple_of(unit) || displacement % size + bytes > size {
        return None;
    }
    let start = displacement - displacement % size;
    Some((builder.offset_by(pointer, start / unit), size))
}

/// For each variable that holds pointers, a number of bytes that divides their offsets and their objects' elements. It
/// is 0 for one that is only ever null.
#[derive(Default)]
struct Divisors(FxHashMap<VariableId, u64>);

impl Divisors {
    fn of(module: &Module) -> Option<Self> {
        let mut divisors = Self::default();
        let kernel = module.checked_kernel()?;
        let parameters = &module.functions[kernel.function].parameters;
        for (input, &parameter) in kernel.inputs.iter().zip(parameters) {
            if let Input::Memory(memory) = input {
                let size = module.objects[memory.object].element_bytes;
                divisors.0.insert(parameter, size.max(1));
            }
        }
        let mut assignments = Vec::new();
        module.for_each_statement(&mut |statement| match &statement.kind {
            &StatementKind::Declare { variable, value } => assignments.push((variable, value)),
            &StatementKind::Assign { value, .. } => {
                assignments.extend(module.assigned_variable(statement).map(|it| (it, value)));
            }
            StatementKind::Call {
                result,
                function,
                arguments,
            } => {
                let parameters = module.functions[*function].parameters.iter();
                assignments.extend(parameters.copied().zip(arguments.iter().copied()));
                divisors.0.extend(result.map(|it| (it, 1)));
            }
            _ => {}
        });
        assignments.retain(|&(_, value)| module.type_of(value).pointer().is_some());
        for _ in 0..MAX_ROUNDS {
            let mut has_changed = false;
            for &(variable, value) in &assignments {
                let new = divisors.of_pointer(module, value);
                let known = divisors.0.entry(variable).or_default();
                let common = gcd(*known, new);
                has_changed |= std::mem::replace(known, common) != common;
            }
            if !has_changed {
                return Some(divisors);
            }
        }
        None
    }

    fn of_pointer(&self, module: &Module, id: ExpressionId) -> u64 {
        match module.expressions[id].kind {
            ExpressionKind::Zero => 0,
            ExpressionKind::Variable(variable) => self.0.get(&variable).copied().unwrap_or(0),
            ExpressionKind::AddressOf(object) => module.objects[object].element_bytes.max(1),
            ExpressionKind::Retype(inner) | ExpressionKind::ChangeSpace(inner) => {
                self.of_pointer(module, inner)
            }
            ExpressionKind::Offset(offset) => {
                let unit = module.type_of(id).pointer().map_or(1, |it| it.unit.size());
                let step = offset.stride.checked_mul(unit).unwrap_or(1);
                gcd(self.of_pointer(module, offset.pointer), step)
            }
            _ => 1,
        }
    }
}
