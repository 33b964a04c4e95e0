//! What becomes of a kernel that is too large to follow. The execution stops, and the claims about the code before that
//! point stand. Each safeguard that the rest of the kernel may reach stays, unless constants alone show it to be needless.

use super::{Executor, Goal, ONE, Precaution, Topic, ZERO};
use crate::ir::{
    Check, CheckId, Condition, ExpressionId, ExpressionKind, FunctionId, Module, ObjectKind,
    Statement, StatementKind, walk,
};
use clbind_model::Span;
use rustc_hash::{FxHashMap, FxHashSet};
use std::slice;

#[derive(Default)]
pub(super) struct Unfollowed {
    /// The safeguards that may run without having been executed here. It is empty until the execution gives up.
    precautions: FxHashSet<Precaution>,
    /// The functions whose safeguards are among those.
    functions: FxHashSet<FunctionId>,
    /// The checks that were passed over, but that constants show to be needless, with their places.
    evident: FxHashMap<CheckId, Span>,
}

impl Executor<'_> {
    pub(super) fn has_given_up(&self) -> bool {
        !self.unfollowed.precautions.is_empty()
    }

    /// Gives up on a statement, with all that it calls.
    pub(super) fn pass_over(&mut self, statement: &Statement) {
        let module = self.module;
        self.unfollowed.precautions.insert(Precaution::Vote);
        let mut pending = vec![slice::from_ref(statement)];
        while let Some(block) = pending.pop() {
            walk(block, &mut |inner| {
                match &inner.kind {
                    StatementKind::Check(check) => self.pass_over_check(check, inner),
                    StatementKind::Loop(repeated) => {
                        let bound = Precaution::Bound(repeated.label);
                        self.unfollowed.precautions.insert(bound);
                    }
                    StatementKind::Call { function, .. }
                        if self.unfollowed.functions.insert(*function) =>
                    {
                        pending.push(&module.functions[*function].body);
                    }
                    _ => {}
                }
                for root in inner.expressions() {
                    module.walk_expression(root, &mut |id| {
                        self.unfollowed.precautions.insert(Precaution::Wrapping(id));
                    });
                }
            });
        }
    }

    fn pass_over_check(&mut self, check: &Check, statement: &Statement) {
        self.unfollowed
            .precautions
            .insert(Precaution::Alignment(check.id));
        self.unfollowed
            .precautions
            .insert(Precaution::Check(check.id));
        if passes_by_constants(self.module, &check.condition) {
            self.unfollowed.evident.insert(check.id, statement.span);
        }
    }

    pub(super) fn drop_unfollowed_claims(&mut self) {
        let Unfollowed {
            precautions,
            evident,
            ..
        } = std::mem::take(&mut self.unfollowed);
        self.claims
            .retain(|claim| !precautions.contains(&claim.precaution));
        self.state.guard = ONE;
        self.innermost_loop = None;
        for (id, span) in evident {
            let goal = Goal::Inside {
                offset: ZERO,
                most: ZERO,
            };
            self.claim(Precaution::Check(id), Topic::Memory, span, goal);
        }
    }
}

/// Whether a check is of an access at a constant offset inside a variable.
fn passes_by_constants(module: &Module, condition: &Condition) -> bool {
    let Condition::Inside {
        pointer,
        bytes,
        needs_alignment: false,
        ..
    } = *condition
    else {
        return false;
    };
    room_ahead(module, pointer).is_some_and(|room| room >= bytes)
}

/// How many bytes of its variable are ahead of a pointer, if all of its offsets are constants that stay inside.
fn room_ahead(module: &Module, id: ExpressionId) -> Option<u64> {
    match module.expressions[id].kind {
        ExpressionKind::AddressOf(object) => match module.objects[object].kind {
            ObjectKind::Variable(variable) => Some(module.size_of(module.variables[variable].ty)),
            ObjectKind::Argument(_) | ObjectKind::String => None,
        },
        ExpressionKind::Offset(offset) if !offset.is_backward => {
            let count = u64::try_from(module.integer_value(offset.count)?).ok()?;
            let unit = module.type_of(id).pointer()?.unit.size();
            let step = count.checked_mul(offset.stride)?.checked_mul(unit)?;
            room_ahead(module, offset.pointer)?.checked_sub(step)
        }
        ExpressionKind::Retype(pointer) | ExpressionKind::ChangeSpace(pointer) => {
            room_ahead(module, pointer)
        }
        _ => None,
    }
}
