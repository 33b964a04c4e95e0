//! Removes a check of bounds if the same one has run on every path to it. The earlier check then guards its accesses too.

use crate::ir::{
    Block, CheckId, ExpressionId, ExpressionKind, Module, Statement, StatementKind, VariableId,
};
use rustc_hash::FxHashMap;
use std::mem::take;
use std::slice;

/// How many of the latest checks are looked at for each check.
const MAX_AVAILABLE: usize = 32;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        let mut body = take(&mut module.functions[id].body);
        let mut merger = Merger {
            module,
            replacements: FxHashMap::default(),
        };
        merger.block(&mut body, Vec::new());
        module.functions[id].body = body;
    }
}

/// A check whose result is still that of its condition.
#[derive(Clone)]
struct Available {
    id: CheckId,
    pointer: ExpressionId,
    bytes: u64,
    /// The variables from which the pointer is computed.
    variables: Vec<VariableId>,
}

struct Merger<'a> {
    module: &'a Module,
    /// The check that takes the place of each one that was removed.
    replacements: FxHashMap<CheckId, CheckId>,
}

impl Merger<'_> {
    fn block(&mut self, block: &mut Block, mut available: Vec<Available>) {
        block.retain_mut(|statement| {
            if let Some(new) = self.as_available(statement) {
                let is_same = |it: &&Available| {
                    it.bytes == new.bytes && self.module.is_same_expression(it.pointer, new.pointer)
                };
                if let Some(earlier) = available.iter().find(is_same) {
                    self.replacements.insert(new.id, earlier.id);
                    return false;
                }
                available.insert(0, new);
                available.truncate(MAX_AVAILABLE);
                return true;
            }
            for guard in statement.guards_mut().into_iter().flatten() {
                *guard = self.replacements.get(guard).copied().unwrap_or(*guard);
            }
            if !available.is_empty() {
                let assigned = self.module.assigned_variables(slice::from_ref(statement));
                available.retain(|it| it.variables.iter().all(|id| !assigned.contains(id)));
            }
            for inner in statement.blocks_mut() {
                self.block(inner, available.clone());
            }
            true
        });
    }

    /// Describes a statement, if it is a check of bounds whose pointer only assignments can change.
    fn as_available(&self, statement: &Statement) -> Option<Available> {
        let StatementKind::Check(check) = &statement.kind else {
            return None;
        };
        let (pointer, bytes) = check.condition.only_bounds()?;
        let mut variables = Vec::new();
        let mut is_repeatable = true;
        self.module.walk_expression(pointer, &mut |id| {
            is_repeatable &= self.module.is_repeatable(id);
            if let ExpressionKind::Variable(variable) = self.module.expressions[id].kind {
                variables.push(variable);
            }
        });
        is_repeatable.then_some(Available {
            id: check.id,
            pointer,
            bytes,
            variables,
        })
    }
}
