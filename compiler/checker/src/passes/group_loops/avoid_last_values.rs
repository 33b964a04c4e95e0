//! Forbids the compiler to vectorise a loop of which only the last iteration's result may be needed.
//!
//! Intel's CPU runtime crashes on such a loop if a built-in function computes that result, as one may in any helper.
//! The loop over the work-items is one if they all store to the same place.

use super::variation::{Variation, Variations};
use crate::ir::{Block, Module, Statement, StatementKind, Storage, contains, walk};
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
        let is_fixed = pointers.any(|id| of(id) <= Variation::SameInRow);
        if let Some(variable) = statement.declared_variable() {
            let variation = statement.expressions().into_iter().map(of).max();
            variations.set(variable, variation.unwrap_or(Variation::Uniform));
        }
        is_fixed
    };
    blocks.into_iter().any(|block| contains(block, &mut visit))
}
