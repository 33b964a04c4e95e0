//! Makes each work-item count the barriers that it passes, for each kind of memory that is watched for races. Two accesses in
//! a work-group have a barrier between them if their counts differ.

use crate::analysis::barrier_of;
use crate::ir::{
    Builder, BuiltinKind, Condition, ExpressionKind, Group, Module, Numeric, Statement, Unary,
};
use clbind_model::checks::Operation;
use clbind_model::instruments::Severity;
use clbind_syntax::Binary;
use std::collections::BTreeSet;

pub(super) fn run(module: &mut Module, severity: Severity) {
    let cells = module
        .instrumented()
        .into_iter()
        .flat_map(|it| it.cells.values());
    let fences = BTreeSet::from_iter(cells.map(|it| it.fence));
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, statement| {
            for &fence in &fences {
                count(builder, &statement, fence, severity);
            }
            builder.block.push(statement);
        });
    }
}

/// Adds the statements that count a statement as a barrier for one kind of memory, if it is one.
fn count(builder: &mut Builder<'_>, statement: &Statement, fence: usize, severity: Severity) {
    let Some((group, flags)) = barrier_of(statement) else {
        // A collective function promises no fence, but most drivers give it one.
        if let Some(name) = statement.synchronizing_function()
            && statement.is_builtin(BuiltinKind::Collective)
            && severity == Severity::Warning
        {
            advance_clock(builder, Group::of_function(name), fence);
        }
        return;
    };
    match builder.module.expressions[flags].kind {
        ExpressionKind::Fences(flags) if flags >> fence & 1 == 0 => {}
        ExpressionKind::Fences(_) => advance_clock(builder, group, fence),
        _ => {
            // Flags that are no constant have the values of clbind's own macros.
            let flags = builder.convert(flags, Numeric::UINT);
            let has_fence = builder.with_constant(Binary::BitAnd, flags, 1 << fence);
            builder.when(has_fence, |builder| advance_clock(builder, group, fence));
        }
    }
}

fn advance_clock(builder: &mut Builder<'_>, group: Group, fence: usize) {
    let is_of_sub_group = group == Group::SubGroup;
    let arguments = [fence as u64, is_of_sub_group.into()].map(|it| builder.ulong(it));
    let greatest_count = builder.instrument("pass_barrier", &arguments);
    let condition = Condition::Expected {
        test: builder.unary(Unary::Not, greatest_count),
        offset: greatest_count,
        length: builder.ulong(0),
        operation: Operation::CountedBarrier,
    };
    builder.check(condition);
    if let Some(instrumented) = builder.module.instrumented_mut() {
        instrumented.interface.has_groups = true;
        instrumented.counts_sub_group_barriers |= is_of_sub_group;
        instrumented.counts_group_barriers |= !is_of_sub_group;
    }
}
