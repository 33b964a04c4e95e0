//! Checks whose pointer is an invariant one that is moved by a count of 32 bits. The counts that pass such a check are
//! consecutive, and their ends can be computed ahead of the loop. Each iteration then needs one comparison of 32 bits.

use super::loop_values::{Change, Hoister, LoopValues};
use crate::ir::{
    Builder, Check, ExpressionId, ExpressionKind, Module, Numeric, Offset, PointerPart, Statement,
    StatementKind, walk,
};
use clbind_model::Number;
use clbind_model::checks::FAR_OFFSET;
use clbind_syntax::Binary;

/// Below this stride, no count of 32 bits can bring an index that is as far as [`FAR_OFFSET`] back into an object.
const MAX_STRIDE: u64 = 1 << 28;

/// Each check needs registers for its limits, so a loop may have only this many.
const MAX_CHECKS: usize = 8;

/// A check of `bytes` bytes at `root + invariant offsets + count * stride`.
pub(super) struct CountedCheck {
    root: ExpressionId,
    invariant_offsets: Vec<Offset>,
    /// An `int` or a `uint`, which may be evaluated in the place of the check.
    pub count: ExpressionId,
    pub stride: u64,
    bytes: u64,
}

impl CountedCheck {
    /// Takes a check in a loop apart, if it has this form.
    pub(super) fn of(module: &Module, values: &LoopValues, check: &Check) -> Option<Self> {
        let (mut root, bytes) = check.condition.only_bounds()?;
        let mut invariant_offsets = Vec::new();
        let mut varying = None;
        // An offset in a variable's initializer was computed earlier, so its operands may have changed since.
        let mut is_earlier = false;
        while values.change(module, root) != Change::Invariant {
            root = match module.expressions[root].kind {
                ExpressionKind::Retype(inner) => inner,
                ExpressionKind::Variable(variable) if module.is_repeatable(root) => {
                    is_earlier = true;
                    values.initializer(variable)?
                }
                ExpressionKind::Offset(offset) => {
                    if values.change(module, offset.count) == Change::Invariant {
                        invariant_offsets.push(offset);
                    } else if varying.replace((offset, is_earlier)).is_some() {
                        return None;
                    }
                    offset.pointer
                }
                _ => return None,
            };
        }
        let (offset, is_earlier) = varying?;
        let count = narrow(module, offset.count)?;
        let mut is_usable = !offset.is_backward && (1..=MAX_STRIDE).contains(&offset.stride);
        module.walk_expression(count, &mut |id| {
            let is_stale = matches!(module.expressions[id].kind, ExpressionKind::Variable(it) if is_earlier && values.may_change_in_iteration(it));
            is_usable &= module.is_repeatable(id) && !is_stale;
        });
        is_usable.then_some(Self {
            root,
            invariant_offsets,
            count,
            stride: offset.stride,
            bytes,
        })
    }

    /// Returns all checks in a loop's body, if there are a few, each has this form, and no call can add others.
    pub(super) fn all_in(
        module: &Module,
        values: &LoopValues,
        body: &[Statement],
    ) -> Option<Vec<(Check, Self)>> {
        let mut checks = Vec::new();
        walk(body, &mut |statement| match &statement.kind {
            StatementKind::Check(check) => {
                checks.push(Self::of(module, values, check).map(|it| (check.clone(), it)));
            }
            StatementKind::Call { .. } => checks.push(None),
            _ => {}
        });
        let are_few = (1..=MAX_CHECKS).contains(&checks.len());
        are_few.then(|| checks.into_iter().collect())?
    }

    /// Adds the statements that compute the counts which pass the check. They belong ahead of the loop.
    pub(super) fn valid_counts(
        &self,
        builder: &mut Builder<'_>,
        hoister: &mut Hoister<'_>,
    ) -> ValidCounts {
        let mut base = hoister.value(builder, self.root);
        for offset in &self.invariant_offsets {
            let count = hoister.value(builder, offset.count);
            base = builder.offset(base, count, offset.stride, offset.is_backward);
        }
        // Unoptimised, a copy of a constant array's address becomes a constant itself, which Oclgrind cannot initialise.
        if !matches!(
            builder.module.expressions[base].kind,
            ExpressionKind::AddressOf(_)
        ) {
            base = builder.reusable(base);
        }
        let index = builder.expression(
            ExpressionKind::Part(PointerPart::Index, base),
            Numeric::ULONG,
        );
        let index = builder.convert(index, Numeric::LONG);
        let index = clamp(builder, index, -i128::from(FAR_OFFSET), FAR_OFFSET.into());
        let index = builder.copy(index);
        let ty = builder.numeric_type(self.count);
        let (least, most) = Number::range(ty.scalar);
        let first_count_from = |builder: &mut Builder<'_>, bound| {
            let distance = builder.binary(Binary::Subtract, bound, index);
            let count = quotient_rounded_up(builder, distance, self.stride);
            let count = clamp(builder, count, least, most + 1);
            builder.copy(count)
        };
        let start = builder.number(0, Numeric::LONG);
        let end = end_of_indices(builder, base, self.bytes);
        let end = builder.convert(end, Numeric::LONG);
        ValidCounts {
            base,
            ty,
            first: first_count_from(builder, start),
            end: first_count_from(builder, end),
        }
    }
}

/// The counts that pass a [`CountedCheck`].
pub(super) struct ValidCounts {
    /// The pointer for a count of 0.
    pub base: ExpressionId,
    /// The type of the count.
    ty: Numeric,
    /// The least valid count, as a `long`.
    first: ExpressionId,
    /// The count after the greatest valid one, as a `long`. It is not less than `first`.
    end: ExpressionId,
}

impl ValidCounts {
    /// Returns the test that a `long` is a valid count.
    pub(super) fn contain(&self, builder: &mut Builder<'_>, count: ExpressionId) -> ExpressionId {
        let is_not_before = builder.binary(Binary::AtLeast, count, self.first);
        let is_before_end = builder.binary(Binary::Less, count, self.end);
        builder.binary(Binary::BitAnd, is_not_before, is_before_end)
    }

    /// Adds the statements that narrow these counts to 32 bits. They belong ahead of the loop.
    pub(super) fn narrow(&self, builder: &mut Builder<'_>) -> NarrowCounts {
        let number = builder.binary(Binary::Subtract, self.end, self.first);
        let [first, number] = [self.first, number].map(|it| {
            let narrow = builder.convert(it, Numeric::UINT);
            builder.copy(narrow)
        });
        // A compiler can rule this out where an `int` moves a pointer from its object's start, since the first test is then of
        // constants.
        let (least, most) = Number::range(self.ty.scalar);
        let has_least = builder.with_constant(Binary::Equal, self.first, least);
        let has_most = builder.with_constant(Binary::Greater, self.end, most);
        let are_all_valid = builder.binary(Binary::BitAnd, has_least, has_most);
        NarrowCounts {
            first,
            number,
            are_all_valid: builder.copy(are_all_valid),
        }
    }
}

/// The counts that pass a [`CountedCheck`], as `uint`s.
pub(super) struct NarrowCounts {
    first: ExpressionId,
    number: ExpressionId,
    /// Whether every value of the count's type is valid, in which case their number does not fit.
    are_all_valid: ExpressionId,
}

impl NarrowCounts {
    /// Returns how far a count is past the first valid one, as a `uint` that wraps.
    pub(super) fn position(&self, builder: &mut Builder<'_>, count: ExpressionId) -> ExpressionId {
        let count = builder.convert(count, Numeric::UINT);
        builder.binary(Binary::Subtract, count, self.first)
    }

    /// Returns the test that the count at this position is valid.
    pub(super) fn have_position(
        &self,
        builder: &mut Builder<'_>,
        position: ExpressionId,
    ) -> ExpressionId {
        let is_among = builder.binary(Binary::Less, position, self.number);
        builder.binary(Binary::BitOr, is_among, self.are_all_valid)
    }

    /// Returns the test that a count is valid.
    pub(super) fn contain(&self, builder: &mut Builder<'_>, count: ExpressionId) -> ExpressionId {
        let position = self.position(builder, count);
        self.have_position(builder, position)
    }
}

/// Returns the test that a pointer has this many bytes of its object ahead of it.
pub(super) fn wide_test(
    builder: &mut Builder<'_>,
    pointer: ExpressionId,
    bytes: u64,
) -> ExpressionId {
    let index = builder.expression(
        ExpressionKind::Part(PointerPart::Index, pointer),
        Numeric::ULONG,
    );
    let end = end_of_indices(builder, pointer, bytes);
    builder.binary(Binary::Less, index, end)
}

/// Returns the least index from which a pointer's object has fewer than `bytes` bytes left, as a `ulong`.
fn end_of_indices(builder: &mut Builder<'_>, pointer: ExpressionId, bytes: u64) -> ExpressionId {
    let unit = builder
        .type_of(pointer)
        .pointer()
        .map_or(1, |it| it.unit.size());
    let length = builder.expression(
        ExpressionKind::Part(PointerPart::Length, pointer),
        Numeric::ULONG,
    );
    let mut room = length;
    if bytes != unit {
        let padded = builder.with_constant(Binary::Add, length, unit.into());
        let bytes = builder.number(bytes.into(), Numeric::ULONG);
        let taken = builder.call("min", &[bytes, padded], Numeric::ULONG.into());
        room = builder.binary(Binary::Subtract, padded, taken);
    }
    builder.with_constant(Binary::Divide, room, unit.into())
}

/// Returns the `int` or the `uint` whose value a count has, if there is one.
fn narrow(module: &Module, count: ExpressionId) -> Option<ExpressionId> {
    match (
        module
            .type_of(count)
            .numeric()
            .filter(|it| !it.is_float())?
            .size(),
        &module.expressions[count].kind,
    ) {
        (4, _) => Some(count),
        (8, &ExpressionKind::Convert(inner)) => narrow(module, inner),
        _ => None,
    }
}

fn clamp(builder: &mut Builder<'_>, value: ExpressionId, least: i128, most: i128) -> ExpressionId {
    let [least, most] = [least, most].map(|it| builder.number(it, Numeric::LONG));
    let raised = builder.call("max", &[value, least], Numeric::LONG.into());
    builder.call("min", &[raised, most], Numeric::LONG.into())
}

fn quotient_rounded_up(
    builder: &mut Builder<'_>,
    dividend: ExpressionId,
    divisor: u64,
) -> ExpressionId {
    if divisor == 1 {
        return dividend;
    }
    let dividend = builder.copy(dividend);
    let quotient = builder.with_constant(Binary::Divide, dividend, divisor.into());
    let remainder = builder.with_constant(Binary::Remainder, dividend, divisor.into());
    let is_inexact = builder.with_constant(Binary::Greater, remainder, 0);
    let carry = builder.convert(is_inexact, Numeric::LONG);
    builder.binary(Binary::Add, quotient, carry)
}
