//! Declares a new variable in place of each assignment that replaces an index or a pointer in the block that declares it.
//!
//! Code such as `int i; i = get_global_id(0);` then has a variable that never changes, which a later region can compute
//! again and need not store.

use super::isolate_counters::replaced_index;
use crate::ir::{Block, Copier, FunctionId, Module, StatementKind};
use rustc_hash::FxHashSet;
use std::mem::take;

pub fn run(module: &mut Module, kernel: FunctionId) {
    let mut body = take(&mut module.functions[kernel].body);
    split(module, &mut Copier::default(), &mut body);
    module.functions[kernel].body = body;
}

fn split(module: &mut Module, copier: &mut Copier, block: &mut Block) {
    let mut declared = FxHashSet::default();
    for statement in block {
        let replaced = replaced_index(module, statement).filter(|it| declared.contains(it));
        declared.extend(statement.declared_variable());
        copier.update_expressions(module, statement);
        if let (Some(old), &StatementKind::Assign { value, .. }) = (replaced, &statement.kind) {
            let variable = copier.rename(module, old);
            statement.kind = StatementKind::Declare { variable, value };
        }
        for inner in statement.blocks_mut() {
            split(module, copier, inner);
        }
    }
}
