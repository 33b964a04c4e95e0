//! Makes a work-item leave a loop at once when a check of bounds fails, if it would leave at the next iteration anyway.
//!
//! The accesses then need no guards, and a fault's record takes no registers inside the loop. The prover has assumed that a
//! work-item leaves only between iterations. So the loop's variables get back the values that they had when the iteration began.

use super::counts::{CountedCheck, wide_test};
use super::loop_values::{Hoister, LoopValues, Saved};
use super::remove_guards;
use crate::ir::{
    Block, Bound, Builder, CheckId, ExpressionId, LabelId, Loop, Module, Statement, StatementKind,
    Unary, VariableId, contains,
};
use clbind_syntax::Binary;
use std::mem::take;

/// The most checks of one loop that get limits of 32 bits, for which they need registers.
const MAX_NARROW_CHECKS: usize = 16;

/// The most checks that share one branch.
const MAX_MERGED_CHECKS: usize = 8;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, statement| match statement.kind {
            StatementKind::Loop(repeated) if suits(&repeated) => {
                rewrite(builder, repeated);
            }
            _ => builder.block.push(statement),
        });
    }
}

fn suits(repeated: &Loop) -> bool {
    let mut is_check = |it: &Statement| matches!(it.kind, StatementKind::Check(_));
    repeated.bound == Bound::ExitAfterFault
        && !repeated.is_cold
        && repeated.pragma.is_none()
        && contains(&repeated.body, &mut is_check)
}

fn rewrite(builder: &mut Builder<'_>, mut repeated: Loop) {
    let values = LoopValues::of(builder.module, &repeated.body, None);
    let Some(carried) = values.carried(builder.module) else {
        return builder.push(StatementKind::Loop(repeated));
    };
    let [failed, done] = [(); 2].map(|()| builder.module.labels.new_id());
    let mut rewriter = Rewriter {
        values: &values,
        hoister: Hoister::new(&values),
        failed,
        rewritten: Vec::new(),
    };
    rewriter.block(builder, &mut repeated.body);
    remove_guards(&mut repeated.body, &rewriter.rewritten);
    if rewriter.rewritten.is_empty() {
        return builder.push(StatementKind::Loop(repeated));
    }

    let saved = Saved::declare(builder, &carried);
    let saving = builder.nested(|it| saved.save(it));
    repeated.body.splice(0..0, saving);
    let attempt = builder.nested(|builder| {
        builder.push(StatementKind::Loop(repeated));
        builder.push(StatementKind::Exit(done));
    });
    let whole = builder.nested(|builder| {
        builder.labelled_block(failed, attempt);
        saved.restore(builder);
    });
    builder.labelled_block(done, whole);
}

struct Rewriter<'a> {
    values: &'a LoopValues,
    hoister: Hoister<'a>,
    /// The label to which a work-item exits after a fault.
    failed: LabelId,
    rewritten: Vec<CheckId>,
}

/// Checks that share one branch.
struct Merged {
    /// The position of the branch in its block.
    position: usize,
    all_pass: ExpressionId,
    checks: Block,
    /// The variables that have got a value since the branch.
    changed: Vec<VariableId>,
}

impl Rewriter<'_> {
    /// Rewrites the checks in a block, but not those of inner loops. What belongs ahead of the loop is added to `builder`.
    fn block(&mut self, builder: &mut Builder<'_>, block: &mut Block) {
        let mut open: Option<Merged> = None;
        for mut statement in take(block) {
            let Some((test, pointer)) = self.test_of(builder, &statement) else {
                match (&statement.kind, &mut open) {
                    (
                        StatementKind::Declare { .. }
                        | StatementKind::Load { .. }
                        | StatementKind::Assign { .. },
                        Some(merged),
                    ) => {
                        merged.changed.extend(statement.declared_variable());
                        merged
                            .changed
                            .extend(builder.module.assigned_variable(&statement));
                    }
                    _ => self.close(builder, block, open.take()),
                }
                if !matches!(statement.kind, StatementKind::Loop(_)) {
                    for inner in statement.blocks_mut() {
                        self.block(builder, inner);
                    }
                }
                block.push(statement);
                continue;
            };
            match &mut open {
                Some(merged) if merged.can_take(builder.module, pointer) => {
                    merged.all_pass = builder.binary(Binary::BitAnd, merged.all_pass, test);
                    merged.checks.push(statement);
                }
                _ => {
                    self.close(builder, block, open.take());
                    open = Some(Merged {
                        position: block.len(),
                        all_pass: test,
                        checks: vec![statement],
                        changed: Vec::new(),
                    });
                }
            }
        }
        self.close(builder, block, open);
    }

    /// If a statement is a check of bounds, returns an expression for whether it passes, and its pointer.
    fn test_of(
        &mut self,
        builder: &mut Builder<'_>,
        statement: &Statement,
    ) -> Option<(ExpressionId, ExpressionId)> {
        let StatementKind::Check(check) = &statement.kind else {
            return None;
        };
        let (pointer, bytes) = check.condition.only_bounds()?;
        let counted = CountedCheck::of(builder.module, self.values, check);
        self.rewritten.push(check.id);
        let test = match counted.filter(|_| self.rewritten.len() <= MAX_NARROW_CHECKS) {
            Some(counted) => {
                let valid = counted.valid_counts(builder, &mut self.hoister);
                valid.narrow(builder).contain(builder, counted.count)
            }
            None => wide_test(builder, pointer, bytes),
        };
        Some((test, pointer))
    }

    /// Inserts the branch for some checks, in which they run to record the fault.
    fn close(&self, builder: &mut Builder<'_>, block: &mut Block, merged: Option<Merged>) {
        let Some(mut merged) = merged else {
            return;
        };
        let has_failed = builder.unary(Unary::Not, merged.all_pass);
        merged
            .checks
            .push(builder.statement(StatementKind::Exit(self.failed)));
        let branch = builder.nested(|it| it.branch(has_failed, merged.checks, Block::new()));
        block.splice(merged.position..merged.position, branch);
    }
}

impl Merged {
    /// Whether the check of a pointer can move up to this branch.
    fn can_take(&self, module: &Module, pointer: ExpressionId) -> bool {
        let mut is_ready = self.checks.len() < MAX_MERGED_CHECKS;
        module.walk_expression(pointer, &mut |id| is_ready &= module.is_repeatable(id));
        module.for_each_variable_in(pointer, &mut |id| is_ready &= !self.changed.contains(&id));
        is_ready
    }
}
