//! Asks the compiler to unroll the loops that have a few iterations, whatever the launch.
//!
//! A compiler vectorises only innermost loops. Once these are unrolled, the loop over the work-items is the innermost.

use crate::analysis::trip_count;
use crate::ir::{Loop, Module, Statement, StatementKind, VariableId};

const PRAGMA: &str = "unroll";

/// The most statements that a loop may have once it is unrolled.
const MAX_STATEMENTS: u64 = 256;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Loop(repeated) = &mut statement.kind
                && repeated.pragma.is_none()
                && unrolled_loop_size(builder.module, &builder.block, repeated).is_some()
            {
                repeated.pragma = Some(PRAGMA.into());
            }
            builder.block.push(statement);
        });
    }
}

/// Whether this pass or the source has asked for a loop to be unrolled.
pub(super) fn is_unrolled(repeated: &Loop) -> bool {
    repeated.pragma.as_deref() == Some(PRAGMA)
}

/// Returns the number of statements in a loop once it is unrolled, or `None` if it is not short. `before` has the
/// statements ahead of the loop in its block.
fn unrolled_loop_size(module: &Module, before: &[Statement], repeated: &Loop) -> Option<u64> {
    let count = trip_count(module, repeated, |counter| {
        initial_value(module, before, counter)
    })?;
    let size = count.checked_mul(unrolled_size(module, &repeated.body)?)?;
    (size <= MAX_STATEMENTS).then_some(size)
}

/// Returns the number of statements in a block once its loops are unrolled. Returns `None` if the block has something
/// that would keep the compiler from vectorising it anyway.
fn unrolled_size(module: &Module, block: &[Statement]) -> Option<u64> {
    let mut total = 0;
    for (position, statement) in block.iter().enumerate() {
        total += match &statement.kind {
            StatementKind::Loop(repeated) => {
                unrolled_loop_size(module, &block[..position], repeated)?
            }
            StatementKind::Check(_) | StatementKind::Builtin(_) | StatementKind::Call { .. } => {
                return None;
            }
            _ => {
                let inner = statement.blocks().into_iter();
                1 + inner
                    .map(|it| unrolled_size(module, it))
                    .sum::<Option<u64>>()?
            }
        };
    }
    Some(total)
}

/// The constant that the last of some statements gives a variable, if it does.
fn initial_value(module: &Module, before: &[Statement], counter: VariableId) -> Option<i128> {
    let last = before.last()?;
    let (StatementKind::Declare { value, .. } | StatementKind::Assign { value, .. }) = last.kind
    else {
        return None;
    };
    let written = last.declared_variable().or(module.assigned_variable(last));
    module
        .integer_value(value)
        .filter(|_| written == Some(counter))
}
