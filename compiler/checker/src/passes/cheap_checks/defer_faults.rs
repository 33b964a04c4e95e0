//! Records the fault of an innermost loop after that loop.
//!
//! In the loop, each check becomes a comparison of 32 bits, and two variables select the first check that fails and its count.
//! So the loop has no branch that would keep a compiler from overlapping the loads of several iterations.

use super::counts::CountedCheck;
use super::loop_values::{Hoister, LoopValues};
use super::replace_check;
use crate::ir::{
    Bound, Builder, Check, Condition, ExpressionId, Loop, Module, Numeric, Statement, StatementKind,
};
use clbind_syntax::Binary;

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
    if repeated.is_cold
        || repeated.bound == Bound::ExitAfterFault
        || !repeated.is_innermost()
        || repeated.jumps_out()
    {
        return None;
    }
    let values = LoopValues::of(builder.module, &repeated.body, None);
    // A fault that is recorded at once would get ahead of an earlier one that is deferred.
    let checks = CountedCheck::all_in(builder.module, &values, &repeated.body)?;

    let zero = builder.number(0, Numeric::UINT);
    let fault = Fault {
        number: builder.copy(zero),
        count: builder.copy(zero),
    };
    let hoister = &mut Hoister::new(&values);
    let mut later = Vec::new();
    for (number, (check, counted)) in (1..).zip(checks) {
        let valid = counted.valid_counts(builder, hoister);
        let test = valid.narrow(builder).contain(builder, counted.count);
        let noting = builder.nested(|it| fault.note(it, number, &check, test, counted.count));
        replace_check(&mut repeated.body, check.id, noting);
        later.extend(builder.nested(|it| fault.record(it, number, check, valid.base, &counted)));
    }
    Some(later)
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
