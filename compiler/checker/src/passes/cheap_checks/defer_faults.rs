//! Records the fault of an innermost loop after that loop.
//!
//! In the loop, each check becomes a comparison of 32 bits, and two variables select the first check that fails and its count.
//! So the loop has no branch that would keep a compiler from overlapping the loads of several iterations. Where some count is known
//! to be valid, a load whose check fails reads at that count, and its result is replaced by zero.

use super::counts::{CountedCheck, ValidCounts};
use super::loop_values::{Hoister, LoopValues};
use crate::ir::{
    Access, Block, Bound, Builder, Check, Condition, ExpressionId, Loop, Module, Numeric,
    Statement, StatementKind, Version, walk, walk_blocks_mut,
};
use clbind_model::Space;
use clbind_syntax::Binary;
use std::mem::{replace, take};

/// Each check needs registers for its limits, so a loop that has more is left as it is.
const MAX_CHECKS: usize = 8;

pub fn run(module: &mut Module) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, mut statement| {
            let later = match &mut statement.kind {
                StatementKind::Loop(repeated) => defer(builder, repeated),
                _ => None,
            };
            builder.block.push(statement);
            builder.block.extend(later.unwrap_or_default());
        });
    }
}

/// Rewrites a loop, if it suits. Adds the statements that must precede it, and returns those that must follow it.
fn defer(builder: &mut Builder<'_>, repeated: &mut Loop) -> Option<Vec<Statement>> {
    if repeated.version == Version::Cold
        || repeated.bound == Bound::ExitAfterFault
        || !repeated.is_innermost()
        || repeated.jumps_out()
    {
        return None;
    }
    let values = LoopValues::of(builder.module, &repeated.body, None);
    // A fault that is recorded at once would get ahead of an earlier one that is deferred.
    let mut checks = Vec::new();
    walk(&repeated.body, &mut |statement| match &statement.kind {
        StatementKind::Check(check) => {
            let counted = CountedCheck::of(builder.module, &values, check);
            checks.push(counted.map(|it| (check.clone(), it)));
        }
        StatementKind::Call { .. } => checks.push(None),
        _ => {}
    });
    let checks: Vec<_> = checks.into_iter().collect::<Option<_>>()?;
    if !(1..=MAX_CHECKS).contains(&checks.len()) {
        return None;
    }

    let zero = builder.number(0, Numeric::UINT);
    let fault = Fault {
        number: builder.copy(zero),
        count: builder.copy(zero),
    };
    let hoister = &mut Hoister::new(&values);
    let mut later = Vec::new();
    for (number, (check, counted)) in (1..).zip(checks) {
        let valid = counted.valid_counts(builder, hoister);
        let test = valid.narrow_test(builder, counted.count);
        let mut replacement =
            builder.nested(|it| fault.note(it, number, &check, test, counted.count));
        if repeated.version == Version::Hot {
            replacement.extend(select_counts(
                builder, repeated, &check, &counted, &valid, test,
            ));
        }
        walk_blocks_mut(&mut repeated.body, &mut |block| {
            let is_check =
                |it: &Statement| matches!(&it.kind, StatementKind::Check(it) if it.id == check.id);
            if let Some(position) = block.iter().position(is_check) {
                block.splice(position..=position, take(&mut replacement));
            }
        });
        later.extend(builder.nested(|it| fault.record(it, number, check, valid.base, &counted)));
    }
    Some(later)
}

/// Makes the loads that only `check` guards read at a valid count if its `test` fails. Returns the statements that must follow the
/// check.
fn select_counts(
    builder: &mut Builder<'_>,
    repeated: &mut Loop,
    check: &Check,
    counted: &CountedCheck,
    valid: &ValidCounts,
    test: ExpressionId,
) -> Block {
    let Some((checked_pointer, _)) = check.condition.only_bounds() else {
        return Block::new();
    };
    let suits = |module: &Module, access: &Access| {
        module.type_of(access.pointer).pointer().is_some_and(|ty| {
            let keeps_alignment = (counted.stride * ty.unit.size()).is_multiple_of(access.align);
            matches!(ty.space, Space::Global | Space::Constant) && keeps_alignment
        }) && !access.is_volatile
            && access.ty.numeric().is_some()
            && module.is_same_expression(access.pointer, checked_pointer)
    };
    let mut passes = test;
    let mut pointer = checked_pointer;
    let selection = builder.nested(|builder| {
        passes = builder.copy(test);
        let first = builder.convert(valid.first, builder.numeric_type(counted.count));
        let count = builder.select(passes, counted.count, first);
        let count = builder.copy(count);
        pointer = builder.offset(valid.base, count, counted.stride, false);
    });
    walk_blocks_mut(&mut repeated.body, &mut |block| {
        for mut statement in take(block) {
            let mut zeroing = None;
            if let StatementKind::Load {
                result,
                access,
                guards,
            } = &mut statement.kind
                && guards[..] == [check.id]
                && suits(builder.module, access)
            {
                guards.clear();
                access.pointer = pointer;
                let variable = replace(result, builder.temporary(access.ty));
                let [loaded, zero] = [builder.variable(*result), builder.zero(access.ty)];
                let value = builder.select(passes, loaded, zero);
                zeroing = Some(builder.statement(StatementKind::Declare { variable, value }));
            }
            block.push(statement);
            block.extend(zeroing);
        }
    });
    selection
}

/// The variables that hold a loop's first fault.
struct Fault {
    /// The position of the check among those of the loop, from 1. It is 0 while none has failed.
    number: ExpressionId,
    count: ExpressionId,
}

impl Fault {
    /// Adds the statements that take the place of a check in the loop.
    fn note(
        &self,
        builder: &mut Builder<'_>,
        number: i128,
        check: &Check,
        test: ExpressionId,
        count: ExpressionId,
    ) {
        let passes = builder.copy(test);
        builder.push(StatementKind::Check(Check {
            id: check.id,
            condition: Condition::Holds(passes),
            site: None,
        }));
        let count = builder.convert(count, Numeric::UINT);
        let kept = builder.select(self.number, self.count, count);
        builder.assign(self.count, kept);
        let [none, own] = [0, number].map(|it| builder.number(it, Numeric::UINT));
        let new = builder.select(passes, none, own);
        let kept = builder.select(self.number, self.number, new);
        builder.assign(self.number, kept);
    }

    /// Adds the statements that run a check after the loop, if it is the one that has failed there.
    fn record(
        &self,
        builder: &mut Builder<'_>,
        number: i128,
        mut check: Check,
        base: ExpressionId,
        counted: &CountedCheck,
    ) {
        if let Condition::Inside { pointer, .. } = &mut check.condition {
            let count = builder.convert(self.count, builder.numeric_type(counted.count));
            *pointer = builder.offset(base, count, counted.stride, false);
        }
        check.id = builder.module.checks.new_id();
        let has_failed = builder.with_constant(Binary::Equal, self.number, number);
        builder.when(has_failed, |it| it.push(StatementKind::Check(check)));
    }
}
