//! Tests the whole range of a counted loop's indices once, ahead of it.
//!
//! An index that is affine in the loop's counter passes its check in each iteration if it does in the first and in the last. If
//! all such indices do, a copy of the loop runs without their checks. Otherwise the loop runs as it was.

use super::counts::{CountedCheck, wide_test};
use super::loop_values::{Change, Hoister, LoopValues};
use super::remove_checks;
use super::speculate::speculate;
use crate::analysis::Calls;
use crate::ir::{
    Bound, Builder, CheckId, Copier, ExpressionId, ExpressionKind, Loop, Module, Numeric,
    Statement, StatementKind, Unary, VariableId, contains, count_statements, walk,
};
use clbind_model::Number;
use clbind_syntax::Binary;

/// A loop that has more statements than this is not copied.
const MAX_STATEMENTS: usize = 256;

/// The size of the largest variable that a copied loop may declare, since each copy has its own.
const MAX_VARIABLE_BYTES: u64 = 256;

/// A loop that does more work than this for each check would gain too little to pay for the test and the copy.
const MAX_OPERATORS_PER_CHECK: usize = 12;

pub fn run(module: &mut Module, calls: &Calls) {
    for id in module.functions.ids() {
        module.rewrite(id, &mut |builder, statement| {
            let is_versioned = matches!(&statement.kind, StatementKind::Loop(repeated)
                if may_be_copied(builder.module, calls, repeated) && version(builder, repeated).is_some());
            if !is_versioned {
                builder.block.push(statement);
            }
        });
    }
}

fn may_be_copied(module: &Module, calls: &Calls, repeated: &Loop) -> bool {
    let declares_array = |it: &Statement| {
        it.declared_variable()
            .is_some_and(|id| module.size_of(module.variables[id].ty) > MAX_VARIABLE_BYTES)
    };
    repeated.is_innermost()
        && count_statements(&repeated.body) <= MAX_STATEMENTS
        && calls.synchronized_group(&repeated.body).is_none()
        && !contains(&repeated.body, &mut { declares_array })
}

/// Estimates the work of some statements by their operators and calls.
fn count_operators(module: &Module, block: &[Statement]) -> usize {
    let mut count = 0;
    walk(block, &mut |statement| {
        for root in statement.expressions() {
            module.walk_expression(root, &mut |id| {
                let expression = &module.expressions[id];
                if let ExpressionKind::Binary { .. } | ExpressionKind::Call(_) = expression.kind {
                    count += expression
                        .ty
                        .numeric()
                        .map_or(1, |it| usize::from(it.lanes));
                }
            });
        }
    });
    count
}

/// The checks of a loop that can be tested ahead of it.
#[derive(Default)]
struct Hoisted {
    ids: Vec<CheckId>,
    /// The pointer and the count of bytes of each check that is the same in all iterations.
    invariant: Vec<(ExpressionId, u64)>,
    affine: Vec<CountedCheck>,
}

/// Adds the two versions of a loop and the test that chooses one. If the loop does not suit, it adds nothing.
fn version(builder: &mut Builder<'_>, repeated: &Loop) -> Option<()> {
    let module = &*builder.module;
    let body = &repeated.body[..];
    let counting = Counting::of(module, repeated)?;
    let values = LoopValues::of(module, body, Some(counting.counter));
    let is_invariant = |id| values.change(module, id) == Change::Invariant;
    if !is_invariant(counting.limit) || !is_invariant(counting.step) {
        return None;
    }
    let mut hoisted = Hoisted::default();
    walk(body, &mut |statement| {
        let StatementKind::Check(check) = &statement.kind else {
            return;
        };
        let is_affine = |it: &CountedCheck| values.change(module, it.count) == Change::Affine;
        if let Some(bounds) = check
            .condition
            .only_bounds()
            .filter(|it| is_invariant(it.0))
        {
            hoisted.invariant.push(bounds);
        } else if let Some(counted) = CountedCheck::of(module, &values, check).filter(is_affine) {
            hoisted.affine.push(counted);
        } else {
            return;
        }
        hoisted.ids.push(check.id);
    });
    if hoisted.ids.len() * MAX_OPERATORS_PER_CHECK < count_operators(module, body).max(1) {
        return None;
    }

    let all_pass = test_range(builder, &values, &counting, &hoisted);
    let mut unchecked = Loop {
        bound: Bound::None,
        ..repeated.clone()
    };
    remove_checks(&mut unchecked.body, &hoisted.ids);
    let mut may_run_again = false;
    let faster = builder.nested(|builder| {
        let later = speculate(builder, &values, &mut unchecked, all_pass);
        may_run_again = later.is_some();
        let mut copy = vec![builder.statement(StatementKind::Loop(unchecked))];
        Copier::default().renew(builder.module, &mut copy);
        builder.block.extend(copy);
        builder.block.extend(later.unwrap_or_default());
    });
    let checked = vec![builder.statement(StatementKind::Loop(Loop {
        is_cold: true,
        ..repeated.clone()
    }))];
    if may_run_again {
        builder.branch(all_pass, faster, Vec::new());
        let has_failed = builder.unary(Unary::Not, all_pass);
        builder.branch(has_failed, checked, Vec::new());
    } else {
        builder.branch(all_pass, faster, checked);
    }
    Some(())
}

/// The way in which a loop counts: it starts with the test `compared < limit` or the like, and ends with
/// `counter = counter + step` or the like.
struct Counting {
    counter: VariableId,
    /// The counter as the test has it, which is an `int` or a `uint`.
    compared: ExpressionId,
    comparison: Binary,
    limit: ExpressionId,
    step: ExpressionId,
    /// The counter's next value.
    next: ExpressionId,
}

impl Counting {
    fn of(module: &Module, repeated: &Loop) -> Option<Self> {
        let [test, middle @ .., last] = &repeated.body[..] else {
            return None;
        };
        let condition = test.condition_to_go_on(module, repeated.label)?;
        let ExpressionKind::Binary {
            operator:
                comparison @ (Binary::Less | Binary::AtMost | Binary::Greater | Binary::AtLeast),
            left: compared,
            right: limit,
            ..
        } = module.expressions[condition].kind
        else {
            return None;
        };
        let StatementKind::Assign {
            target,
            value: next,
        } = last.kind
        else {
            return None;
        };
        let ExpressionKind::Binary {
            operator: Binary::Add | Binary::Subtract,
            left: previous,
            right: step,
            ..
        } = module.expressions[low_bits(module, next)].kind
        else {
            return None;
        };
        let ExpressionKind::Variable(counter) = module.expressions[target].kind else {
            return None;
        };
        let is_counter =
            |id| module.expressions[low_bits(module, id)].kind == ExpressionKind::Variable(counter);
        let is_word = |id| {
            [Numeric::INT, Numeric::UINT]
                .map(Some)
                .contains(&module.type_of(id).numeric())
        };
        let is_counting = [compared, previous].into_iter().all(is_counter)
            && [compared, target].into_iter().all(is_word)
            && module.is_repeatable(target)
            && test.blocks().iter().map(|it| it.len()).sum::<usize>() == 1
            && !module.assigned_variables(middle).contains(&counter);
        is_counting.then_some(Self {
            counter,
            compared,
            comparison,
            limit,
            step,
            next,
        })
    }
}

/// Looks through the conversions that keep an integer's low 32 bits.
fn low_bits(module: &Module, id: ExpressionId) -> ExpressionId {
    let is_wide = |id| {
        module
            .type_of(id)
            .numeric()
            .is_some_and(|it| !it.is_float() && it.size() >= 4)
    };
    match module.expressions[id].kind {
        ExpressionKind::Convert(inner) if is_wide(id) && is_wide(inner) => low_bits(module, inner),
        _ => id,
    }
}

/// Returns a new variable that says whether a loop starts, whether its counter reaches the limit without wrapping, and whether the checks pass in each
/// iteration.
fn test_range(
    builder: &mut Builder<'_>,
    values: &LoopValues,
    counting: &Counting,
    hoisted: &Hoisted,
) -> ExpressionId {
    let first = &mut Hoister::new(values);
    let next = first.value(builder, counting.next);
    let next = builder.copy(next);
    let second = &mut Hoister::with_counter(values, next);
    let limit = first.value(builder, counting.limit);
    let (further_iterations, mut tests) = count_iterations(builder, counting, limit, next);
    for &(pointer, bytes) in &hoisted.invariant {
        let pointer = first.value(builder, pointer);
        tests.push(wide_test(builder, pointer, bytes));
    }
    for check in &hoisted.affine {
        let valid = check.valid_counts(builder, first);
        let first_count = first.value(builder, check.count);
        let first_count = builder.copy(first_count);
        let second_count = second.value(builder, check.count);
        let step = signed_difference(builder, second_count, first_count);
        let travel = builder.binary(Binary::Multiply, step, further_iterations);
        let first_count = builder.convert(first_count, Numeric::LONG);
        let last_count = builder.binary(Binary::Add, first_count, travel);
        let last_count = builder.copy(last_count);
        tests.extend([first_count, last_count].map(|it| valid.contain(builder, it)));
    }
    let mut all = builder.number(1, Numeric::INT);
    for test in tests {
        let both = builder.binary(Binary::BitAnd, all, test);
        all = builder.copy(both);
    }
    all
}

/// Returns the most iterations that a loop makes after its first, as a `long`, with the tests under which that is so. `limit` and
/// the counter's `next` value are computed ahead of the loop.
fn count_iterations(
    builder: &mut Builder<'_>,
    counting: &Counting,
    limit: ExpressionId,
    next: ExpressionId,
) -> (ExpressionId, Vec<ExpressionId>) {
    let (least, most) = Number::range(builder.numeric_type(counting.compared).scalar);
    let rises = matches!(counting.comparison, Binary::Less | Binary::AtMost);
    let is_strict = matches!(counting.comparison, Binary::Less | Binary::Greater);
    let start = builder.convert(counting.compared, Numeric::LONG);
    let limit = builder.convert(limit, Numeric::LONG);
    let step = signed_difference(builder, next, counting.compared);
    // A loop that counts down is mirrored into one that counts up.
    let [start, limit, step] = [start, limit, step].map(|value| {
        let mirrored = builder.with_constant(Binary::Multiply, value, if rises { 1 } else { -1 });
        builder.copy(mirrored)
    });
    let last = builder.with_constant(Binary::Subtract, limit, is_strict.into());
    let distance = builder.binary(Binary::Subtract, last, start);
    let past_last = builder.binary(Binary::Add, last, step);
    let tests = vec![
        builder.with_constant(Binary::AtLeast, distance, 0),
        builder.with_constant(Binary::Greater, step, 0),
        builder.with_constant(Binary::AtMost, past_last, if rises { most } else { -least }),
    ];
    let [distance, step] = [distance, step].map(|it| builder.convert(it, Numeric::UINT));
    let count = builder.binary(Binary::Divide, distance, step);
    let count = builder.convert(count, Numeric::LONG);
    (builder.copy(count), tests)
}

/// Returns the `long` of least magnitude that is `left - right` in its low 32 bits.
fn signed_difference(
    builder: &mut Builder<'_>,
    left: ExpressionId,
    right: ExpressionId,
) -> ExpressionId {
    let [left, right] = [left, right].map(|it| builder.convert(it, Numeric::INT));
    let difference = builder.binary(Binary::Subtract, left, right);
    builder.convert(difference, Numeric::LONG)
}
