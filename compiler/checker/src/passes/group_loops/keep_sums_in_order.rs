//! Forbids the compiler to vectorise a work-item's loop that may accumulate floats.
//!
//! Intel's CPU runtime would add the terms in another order, which changes the rounding. The loop over the work-items
//! may still be vectorised, since that keeps the order of each work-item's terms.

use crate::ir::{Loop, Module, Numeric, StatementKind, Type, contains, walk};
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            if let StatementKind::Loop(repeated) = &mut statement.kind {
                repeated.is_sequential = may_accumulate(builder.module, repeated);
            }
            builder.block.push(statement);
        });
    }
}

/// Whether an iteration may hand a float to the next: in a variable from outside the loop, through memory that it both
/// reads and writes, or in a function that it calls.
fn may_accumulate(module: &Module, repeated: &Loop) -> bool {
    let mut declared = FxHashSet::default();
    let mut loads_floats = false;
    walk(&repeated.body, &mut |statement| {
        declared.extend(statement.declared_variable());
        loads_floats |= statement
            .accesses()
            .iter()
            .any(|it| !it.writes && may_hold_floats(it.ty));
    });
    contains(&repeated.body, &mut |statement| match &statement.kind {
        StatementKind::Assign { value, .. } => {
            may_hold_floats(module.type_of(*value))
                && module
                    .assigned_variable(statement)
                    .is_none_or(|it| !declared.contains(&it))
        }
        StatementKind::Call { arguments, .. } => arguments
            .iter()
            .any(|&it| module.type_of(it).pointer().is_some()),
        _ => {
            loads_floats
                && statement
                    .accesses()
                    .iter()
                    .any(|it| it.writes && may_hold_floats(it.ty))
        }
    })
}

fn may_hold_floats(ty: Type) -> bool {
    matches!(ty, Type::Record(_)) || ty.numeric().is_some_and(Numeric::is_float)
}
