//! Turns the fully checked program into the lean one. It removes the checks, the protection against overflow and the
//! safeguards of loops that each launch will have to prove needless.

use crate::ir::{Bound, Condition, ExpressionId, ExpressionKind, Module, StatementKind};
use crate::symbolic::Precaution;
use rustc_hash::FxHashSet;

pub fn run(module: &mut Module, spared: &FxHashSet<Precaution>) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            match &mut statement.kind {
                StatementKind::Check(check) if spared.contains(&Precaution::Check(check.id)) => {
                    if let Condition::HasQuotient { division, .. } = check.condition {
                        mark_as_exact(builder.module, division);
                    }
                    return;
                }
                StatementKind::Loop(repeated)
                    if spared.contains(&Precaution::Bound(repeated.label)) =>
                {
                    repeated.bound = Bound::None;
                }
                _ => {}
            }
            let mut checks = statement.guards().iter();
            if checks.any(|&check| spared.contains(&Precaution::Alignment(check))) {
                for access in statement.accesses_mut() {
                    access.may_be_misaligned = false;
                }
            }
            if let Some(guards) = statement.guards_mut() {
                guards.retain(|&check| !spared.contains(&Precaution::Check(check)));
            }
            builder.block.push(statement);
        });
    }
    for precaution in spared {
        if let Precaution::Wrapping(id) = *precaution {
            mark_as_exact(module, id);
        }
    }
    module.accesses_may_lack_checks = true;
}

fn mark_as_exact(module: &mut Module, id: ExpressionId) {
    match &mut module.expressions[id].kind {
        ExpressionKind::Binary { is_exact, .. } => *is_exact = true,
        ExpressionKind::Offset(offset) => offset.is_exact = true,
        _ => {}
    }
}
