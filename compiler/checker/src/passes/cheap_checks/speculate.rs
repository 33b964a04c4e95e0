//! Lets the faster copy of a loop that writes no memory run on the guess that no check fails.
//!
//! Each of its checks keeps only the greatest position that its count has had. If one of those turns out to be invalid, the
//! loop's variables are put back, and the other copy runs from the start and finds the first fault.

use super::counts::CountedCheck;
use super::loop_values::{Hoister, LoopValues, Saved, may_write};
use super::replace_check;
use crate::ir::{
    Block, Builder, Check, Condition, ExpressionId, Loop, Numeric, StatementKind, Unary,
};
use clbind_syntax::Binary;

/// Rewrites a loop, if it suits. Adds the statements that must precede it, and returns those that must follow it. These set the
/// variable `has_passed` to 0 if the loop must run again.
pub(super) fn speculate(
    builder: &mut Builder<'_>,
    values: &LoopValues,
    repeated: &mut Loop,
    has_passed: ExpressionId,
) -> Option<Block> {
    if repeated.jumps_out() || may_write(builder.module, &repeated.body) {
        return None;
    }
    let checks = CountedCheck::all_in(builder.module, values, &repeated.body)?;
    let saved = Saved::declare(builder, &values.carried(builder.module)?);
    let hoister = &mut Hoister::new(values);
    let mut all_pass = builder.number(1, Numeric::INT);
    for (check, counted) in checks {
        let valid = counted.valid_counts(builder, hoister).narrow(builder);
        let zero = builder.number(0, Numeric::UINT);
        let greatest = builder.copy(zero);
        let replacement = builder.nested(|builder| {
            let position = valid.position(builder, counted.count);
            let position = builder.copy(position);
            let greater = builder.call("max", &[greatest, position], Numeric::UINT.into());
            builder.assign(greatest, greater);
            let condition = Condition::Holds(valid.have_position(builder, position));
            builder.push(StatementKind::Check(Check {
                id: check.id,
                condition,
                site: None,
            }));
        });
        replace_check(&mut repeated.body, check.id, replacement);
        let passes = valid.have_position(builder, greatest);
        all_pass = builder.binary(Binary::BitAnd, all_pass, passes);
    }
    let has_failed = builder.unary(Unary::Not, all_pass);
    Some(builder.nested(|builder| {
        builder.when(has_failed, |builder| {
            saved.restore(builder);
            builder.assign_number(has_passed, 0);
        });
    }))
}
