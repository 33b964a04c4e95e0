//! Forbids the compiler to vectorise a loop of which only the last iteration's result may be needed.
//!
//! Intel's CPU runtime crashes on such a loop if a built-in function computes that result, as one may in any helper.
//! The loop over the work-items is one if they all store to the same place.

use super::variation::{Variation, Variations};
use crate::analysis::{Base, base_of};
use crate::ir::{
    Block, Expression, ExpressionId, ExpressionKind, Module, Numeric, ObjectKind, Statement,
    StatementKind, Storage, VariableId, contains, walk,
};
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            let module = &*builder.module;
            match &mut statement.kind {
                StatementKind::Loop(repeated) => {
                    repeated.is_sequential |= overwrites_result(module, &repeated.body);
                }
                StatementKind::WorkItems {
                    filter,
                    is_sequential,
                    body,
                    ..
                } => {
                    let operands = filter.as_ref().map_or(&[][..], |it| &it.operands);
                    *is_sequential = stores_to_one_place(module, [operands, body]);
                }
                _ => {}
            }
            builder.block.push(statement);
        });
    }
}

/// Whether an iteration replaces what the one before has left: in a variable from outside the loop that it does not read, or
/// at an address that does not change.
fn overwrites_result(module: &Module, body: &Block) -> bool {
    let mut declared = FxHashSet::default();
    walk(body, &mut |statement| {
        declared.extend(statement.declared_variable())
    });
    let assigned = module.assigned_variables(body);
    contains(body, &mut |statement| match statement.kind {
        StatementKind::Assign { value, .. } => {
            let target = module.assigned_variable(statement);
            let mut reads_target = false;
            module.for_each_variable_in(value, &mut |it| reads_target |= Some(it) == target);
            !reads_target && target.is_some_and(|it| !declared.contains(&it))
        }
        StatementKind::Store { access, .. } => {
            let mut moves = false;
            module.for_each_variable_in(access.pointer, &mut |it| {
                moves |= declared.contains(&it) || assigned.contains(&it);
            });
            !moves
        }
        _ => false,
    })
}

/// Whether the work-items of a row may all store to one place in these blocks, which run one after the other.
fn stores_to_one_place(module: &Module, blocks: [&[Statement]; 2]) -> bool {
    let mut variations = Variations::default();
    let mut declared = FxHashSet::default();
    for block in blocks {
        walk(block, &mut |statement| {
            declared.extend(statement.declared_variable())
        });
    }
    let calls_builtin = blocks
        .into_iter()
        .any(|it| contains(it, &mut |it| may_call_builtin(module, it)));
    // Each work-item has its own copy of an interleaved array. A variable of the region is no result of it either, but the compiler
    // may not see that.
    let is_harmless = |id: VariableId| {
        module.variables[id].storage == Storage::Interleaved
            || declared.contains(&id) && !calls_builtin
    };
    let mut visit = |statement: &Statement| {
        // The work-group's own variables are the private ones that the region does not declare.
        module.for_each_mention(statement, &mut |id| {
            if !declared.contains(&id) && module.variables[id].storage == Storage::Private {
                variations.set(id, Variation::Uniform);
            }
        });
        let of = |id| variations.of(module, id);
        let pointers = match &statement.kind {
            StatementKind::Store { access, .. } => vec![access.pointer],
            StatementKind::Call { arguments, .. } => arguments.clone(),
            _ => Vec::new(),
        };
        let mut pointers = pointers
            .into_iter()
            .filter(|&id| module.type_of(id).pointer().is_some());
        let is_fixed = pointers.any(|id| {
            of(id) <= Variation::SameInRow && !variable_at(module, id).is_some_and(is_harmless)
        });
        if let Some(variable) = statement.declared_variable() {
            let variation = statement.expressions().into_iter().map(of).max();
            variations.set(variable, variation.unwrap_or(Variation::Uniform));
        }
        is_fixed
    };
    blocks.into_iter().any(|block| contains(block, &mut visit))
}

/// The variable that a pointer is computed from the address of, if there is one.
fn variable_at(module: &Module, pointer: ExpressionId) -> Option<VariableId> {
    let Base::Object(object) = base_of(module, pointer) else {
        return None;
    };
    match module.objects[object].kind {
        ObjectKind::Variable(id) => Some(id),
        ObjectKind::Argument(_) | ObjectKind::String => None,
    }
}

/// Whether a statement may call a built-in function of the driver's. The functions for ids are the program's own.
fn may_call_builtin(module: &Module, statement: &Statement) -> bool {
    let is_call = |it: &Expression| match &it.kind {
        ExpressionKind::Call(call) => {
            !call.name.starts_with("get_") || call.name.starts_with("get_image")
        }
        &ExpressionKind::Convert(from) => module
            .type_of(from)
            .numeric()
            .is_some_and(Numeric::is_float),
        _ => false,
    };
    matches!(
        statement.kind,
        StatementKind::Builtin(_) | StatementKind::Call { .. } | StatementKind::Check(_)
    ) || statement
        .expressions()
        .into_iter()
        .any(|it| module.any_part(it, &is_call))
}
