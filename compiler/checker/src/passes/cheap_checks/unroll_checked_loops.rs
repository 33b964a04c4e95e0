//! Asks the compiler to unroll short loops that still have checks.
//!
//! Checks keep a compiler from unrolling such a loop by itself, and so from overlapping its loads.

use crate::ir::{Loop, Module, Statement, StatementKind, Version, walk};

const PRAGMA: &str = "unroll 8";

/// A loop that has more checks than this would grow too large.
const MAX_CHECKS: usize = 4;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Loop(repeated) = &mut statement.kind
                && repeated.pragma.is_none()
                && repeated.version != Version::Cold
                && is_short_and_checked(builder.module, repeated)
            {
                repeated.pragma = Some(PRAGMA.into());
            }
            builder.block.push(statement);
        });
    }
}

/// Whether a loop's body, without its test and its step, has a few checks and no more than one simple effect.
fn is_short_and_checked(module: &Module, repeated: &Loop) -> bool {
    let is_body = |statement: &&Statement| matches!(statement.kind, StatementKind::Block { .. });
    let Some(body) = repeated.body.iter().find(is_body) else {
        return false;
    };
    let is_named = |variable| module.variables[variable].name.is_some();
    let mut checks = 0;
    let mut effects = 0;
    let mut is_simple = true;
    for block in body.blocks() {
        walk(block, &mut |statement| match statement.kind {
            StatementKind::Check(_) => checks += 1,
            StatementKind::Store { .. } => effects += 1,
            StatementKind::Assign { target, .. } => {
                effects += usize::from(module.root_variable(target).is_some_and(is_named));
            }
            StatementKind::Declare { variable, .. } => is_simple &= !is_named(variable),
            StatementKind::Load { .. } | StatementKind::Builtin(_) | StatementKind::Call { .. } => {
            }
            _ => is_simple = false,
        });
    }
    is_simple && effects <= 1 && (1..=MAX_CHECKS).contains(&checks)
}
