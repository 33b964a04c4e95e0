//! Adds a check to each barrier at which a work-item may be out of step, so that it gets a site like any other check.
//!
//! The checks always pass until `predicate_barriers` gives them their operands.

use crate::analysis::Divergence;
use crate::ir::{Builder, Collective, Condition, Module, Numeric, StatementKind};
use std::sync::Arc;

pub fn run(module: &mut Module, divergence: Divergence) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, statement| {
            let name = statement.synchronizing_function().cloned();
            // Each work-item copies a share, so a copy cannot do without one that has returned.
            if let StatementKind::Converge(name) = statement.kind.clone() {
                builder.block.push(statement);
                return add_check(builder, name);
            }
            // The work-items of a sub-group need not all take part in a shuffle.
            if let Some(name) = name
                && divergence == Divergence::Any
                && Collective::named(&name) != Some(Collective::Shuffle)
            {
                add_check(builder, name);
            }
            builder.block.push(statement);
        });
    }
}

fn add_check(builder: &mut Builder<'_>, name: Arc<str>) {
    let lapse = builder.number(0, Numeric::UINT);
    builder.check(Condition::InStep { name, lapse });
}
