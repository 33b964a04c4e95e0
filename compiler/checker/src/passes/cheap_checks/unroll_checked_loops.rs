//! Asks the compiler to unroll short loops that still have checks, and not to unroll cold ones.
//!
//! Checks keep a compiler from unrolling a short loop by itself, and so from overlapping its loads. An unrolled cold loop would
//! only take registers and time to compile.

use crate::ir::{Condition, Loop, Module, Statement, StatementKind, contains, walk};
use clbind_model::Space;

/// A loop that has more checks than this would grow too large.
const MAX_CHECKS: usize = 4;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Loop(repeated) = &mut statement.kind
                && repeated.pragma.is_none()
            {
                let pragma = match repeated.is_cold {
                    true => (!may_need_unrolling(builder.module, repeated)).then_some("unroll 1"),
                    false => is_short_and_checked(builder.module, repeated).then_some("unroll 8"),
                };
                repeated.pragma = pragma.map(Into::into);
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
            // The compiler unrolls a loop whose faults are deferred as it would a plain one.
            StatementKind::Check(ref check) => {
                checks += usize::from(!matches!(check.condition, Condition::Holds(_)));
            }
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

/// Whether a loop may index a private array, which stays in registers only if the loop is unrolled.
fn may_need_unrolling(module: &Module, repeated: &Loop) -> bool {
    contains(&repeated.body, &mut |statement| {
        let mut pointers = statement
            .expressions()
            .into_iter()
            .filter_map(|it| module.type_of(it).pointer());
        pointers.any(|it| matches!(it.space, Space::Private | Space::Generic))
    })
}
