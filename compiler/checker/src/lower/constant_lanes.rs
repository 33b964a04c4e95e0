//! Rewrites the initializer of a constant so that it computes only with scalars, and names no other constant. NVIDIA's
//! compiler evaluates neither operators on vectors nor the parts of other constants.

use crate::ir::{Builder, ExpressionId, ExpressionKind, Numeric, Storage, Type, Unary};
use clbind_syntax::Binary;

/// How many operators and numbers one lane may have. A chain of constants could otherwise double them at each link.
pub(super) const MAX_OPERATORS: usize = 4096;

/// Returns the rewritten initializer, or `None` if a lane would have more than [`MAX_OPERATORS`].
pub(super) fn by_lanes(builder: &mut Builder<'_>, id: ExpressionId) -> Option<ExpressionId> {
    let id = defining_expression(builder, id);
    let ty = builder.type_of(id);
    let kind = match (builder.module.expressions[id].kind.clone(), ty) {
        (ExpressionKind::Aggregate(mut parts), _) => {
            for (_, part) in &mut parts {
                *part = by_lanes(builder, *part)?;
            }
            ExpressionKind::Aggregate(parts)
        }
        (_, Type::Numeric(numeric)) => {
            let lane = |lane| {
                let room = MAX_OPERATORS;
                Splitter { builder, room }.lane(id, lane)
            };
            let lanes: Box<[_]> = (0..numeric.lanes).map(lane).collect::<Option<_>>()?;
            if let [only] = *lanes {
                return Some(only);
            }
            ExpressionKind::Vector(lanes)
        }
        _ => return Some(id),
    };
    Some(builder.expression(kind, ty))
}

/// If an expression names a constant, or a field or an element of one, returns the initializer of that.
fn defining_expression(builder: &mut Builder<'_>, id: ExpressionId) -> ExpressionId {
    let (whole, position) = match builder.module.expressions[id].kind {
        ExpressionKind::Variable(variable) => match builder.module.variables[variable].storage {
            Storage::Static { initializer, .. } => return initializer,
            _ => return id,
        },
        ExpressionKind::Field(record, position) => (record, position as u64),
        ExpressionKind::Element(array, index) => (array, index),
        _ => return id,
    };
    let whole = defining_expression(builder, whole);
    let is_union = matches!(builder.type_of(whole), Type::Record(record)
        if builder.module.records[record].is_union);
    let part = match &builder.module.expressions[whole].kind {
        ExpressionKind::Aggregate(parts) => parts.iter().rfind(|part| part.0 == position).copied(),
        ExpressionKind::Zero => None,
        _ => return id,
    };
    match part {
        Some((_, part)) => part,
        None if is_union => id,
        None => builder.zero(builder.type_of(id)),
    }
}

struct Splitter<'a, 'm> {
    builder: &'a mut Builder<'m>,
    /// How many more operators and numbers the lane may have.
    room: usize,
}

impl Splitter<'_, '_> {
    /// Returns one lane of a number. A scalar stands for each lane.
    fn lane(&mut self, id: ExpressionId, lane: u8) -> Option<ExpressionId> {
        self.room = self.room.checked_sub(1)?;
        let id = defining_expression(self.builder, id);
        let whole = self.builder.numeric_type(id);
        let lane = if whole.is_vector() { lane } else { 0 };
        let value = match self.builder.module.expressions[id].kind.clone() {
            ExpressionKind::Zero => self.builder.zero(whole.lane().into()),
            ExpressionKind::Swizzle(vector, lanes) => {
                self.lane(vector, lanes[usize::from(lane)])?
            }
            ExpressionKind::Vector(parts) => self.lane_of_parts(&parts, lane)?,
            ExpressionKind::Convert(operand) => self.lane(operand, 0)?,
            ExpressionKind::Unary(operator @ (Unary::Negate | Unary::Complement), operand) => {
                let operand = self.promoted_lane(operand, lane)?;
                self.builder.unary(operator, operand)
            }
            ExpressionKind::Binary {
                operator,
                left,
                right,
                ..
            } => {
                let left = self.promoted_lane(left, lane)?;
                let mut right = self.promoted_lane(right, lane)?;
                if operator.shifts() {
                    let mask = 8 * whole.lane().size() - 1;
                    right = self
                        .builder
                        .with_constant(Binary::BitAnd, right, mask.into());
                }
                let result = self.as_in_source(operator, left, right);
                // A comparison of vectors gives -1 where that of scalars gives 1.
                if whole.is_vector() && (operator.compares() || operator.is_logical()) {
                    let zero = self.builder.number(0, Numeric::INT);
                    self.as_in_source(Binary::Subtract, zero, result)
                } else {
                    result
                }
            }
            _ => self.builder.lane(id, lane),
        };
        Some(self.builder.convert(value, whole.lane()))
    }

    /// Returns one lane of the vector that is made of these scalars and vectors.
    fn lane_of_parts(&mut self, parts: &[ExpressionId], mut lane: u8) -> Option<ExpressionId> {
        let (&last, others) = parts.split_last()?;
        for &part in others {
            match lane.checked_sub(self.builder.numeric_type(part).lanes) {
                Some(rest) => lane = rest,
                None => return self.lane(part, lane),
            }
        }
        self.lane(last, lane)
    }

    /// Returns a lane in a type that is no narrower than `int`, as an operator on scalars needs.
    fn promoted_lane(&mut self, id: ExpressionId, lane: u8) -> Option<ExpressionId> {
        let value = self.lane(id, lane)?;
        let ty = self.builder.numeric_type(value);
        if ty.is_float() || ty.size() >= Numeric::INT.size() {
            return Some(value);
        }
        Some(self.builder.convert(value, Numeric::INT))
    }

    /// Applies an operator that is emitted as C's own, since the compiler could not evaluate a helper function.
    fn as_in_source(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionId {
        let is_integer = !self.builder.numeric_type(left).is_float();
        let result = self.builder.binary(operator, left, right);
        let kind = &mut self.builder.module.expressions[result].kind;
        if let ExpressionKind::Binary { is_exact, .. } = kind {
            *is_exact = is_integer;
        }
        result
    }
}
