//! No pointer may last longer than the private variable that it points to.

use super::{Holder, PointsTo};
use crate::ir::{Block, Module, ObjectKind, VariableId};
use crate::refusal::{Result, refuse};
use clbind_model::Span;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The scope of each variable of one function. Blocks are numbered as they are entered, so a scope is the range
/// of its own block's number and of those inside it.
type Scopes = BTreeMap<VariableId, RangeInclusive<usize>>;

pub fn check(module: &Module, points_to: &PointsTo) -> Result<()> {
    for (id, function) in module.functions.iter() {
        let mut scopes = Scopes::new();
        add_scopes(&function.body, &mut 0, &mut scopes);
        scopes.extend(function.parameters.iter().map(|&id| (id, 0..=usize::MAX)));

        // The function's own variables that `holder`, a pointer variable or a function's result, may point to. Each
        // comes with its scope.
        let own_targets = |holder: Holder| {
            let objects = points_to.of_holder(holder).objects.into_iter();
            objects.filter_map(|object| match module.objects[object].kind {
                ObjectKind::Variable(variable) => scopes.get_key_value(&variable),
                ObjectKind::Argument(_) | ObjectKind::String => None,
            })
        };
        if let Some((&target, _)) = own_targets(Holder::Result(id)).next() {
            return refuse_escape(module, function.span, target);
        }
        // A temporary lasts for one expression, in which no scope ends.
        for (&holder, holders_scope) in &scopes {
            let variable = &module.variables[holder];
            if variable.name.is_none() {
                continue;
            }
            let mut targets = own_targets(Holder::Variable(holder));
            if let Some((&target, _)) = targets.find(|it| !it.1.contains(holders_scope.start())) {
                return refuse_escape(module, variable.span, target);
            }
        }
    }
    Ok(())
}

fn add_scopes(block: &Block, next_number: &mut usize, scopes: &mut Scopes) {
    let number = *next_number;
    *next_number += 1;
    for inner in block.iter().flat_map(|statement| statement.blocks()) {
        add_scopes(inner, next_number, scopes);
    }
    for variable in block
        .iter()
        .filter_map(|statement| statement.declared_variable())
    {
        scopes.insert(variable, number..=*next_number - 1);
    }
}

fn refuse_escape(module: &Module, span: Span, target: VariableId) -> Result<()> {
    let name = module.variables[target].name.as_deref().unwrap_or_default();
    refuse(
        span,
        format!("this pointer may outlive `{name}`"),
        "declare that variable further out, or return its value",
    )
}
