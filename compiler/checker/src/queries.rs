//! What the prover and the printer must agree on.

use clbind_model::{Length, Qualified, Scalar, Space, Type};
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind, Storage, Tree, VariableId};
use clbind_syntax::{Binary, Effect};

pub trait Queries {
    /// The scalar and the lanes of a number.
    fn number(&self, ty: &Type) -> Option<(Scalar, u8)>;

    /// What an expression points to, if it is a pointer.
    fn pointee(&self, id: ExpressionId) -> Option<&Qualified>;
    /// Whether a variable is one of a work-item's own that a declaration makes.
    fn is_private(&self, id: VariableId) -> bool;

    /// The size and the alignment of a type in the printed program.
    fn stored_size_and_align(&self, ty: &Qualified) -> Option<(u64, u64)>;

    /// The alignment that an lvalue must have, which is less than its type's in a packed struct.
    fn alignment(&self, id: ExpressionId) -> u64;

    /// Whether this is `vector[lane]`, with a lane that is not plainly one of the vector's.
    fn chooses_lane_late(&self, id: ExpressionId) -> bool;

    /// The type in which a compound assignment, `++` or `--` computes.
    fn computed_as(
        &self,
        target: &Type,
        operator: Binary,
        right: Option<ExpressionId>,
    ) -> (Scalar, u8);

    /// For `vload` and `vstore`, the lanes that are moved, and those that the offset counts in.
    fn moved_lanes(
        &self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Option<(u64, u64)>;
}

impl Queries for Tree {
    fn number(&self, ty: &Type) -> Option<(Scalar, u8)> {
        match *ty {
            Type::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => Some((self.scalar(ty)?, 1)),
        }
    }

    fn pointee(&self, id: ExpressionId) -> Option<&Qualified> {
        match &self[id].ty.bare {
            Type::Pointer(to) => Some(to),
            _ => None,
        }
    }

    fn is_private(&self, id: VariableId) -> bool {
        let variable = self.variable(id);
        variable.storage == Storage::Automatic
            && variable.ty.qualifiers.space == Some(Space::Private)
            && variable.ty.bare != Type::Sampler
    }

    fn stored_size_and_align(&self, ty: &Qualified) -> Option<(u64, u64)> {
        self.size_and_align(ty).or(match &ty.bare {
            // As in GNU C.
            Type::Void => Some((1, 1)),
            Type::Opaque("event_t") => Some((4, 4)),
            Type::Array(element, Length::Fixed(length))
                if element.bare == Type::Opaque("event_t") =>
            {
                length.checked_mul(4).map(|size| (size, 4))
            }
            _ => None,
        })
    }

    fn alignment(&self, id: ExpressionId) -> u64 {
        let (size, own) = self.stored_size_and_align(&self[id].ty).unwrap_or((1, 1));
        let (whole, offset) = match self[id].kind {
            ExpressionKind::Member(record, field) => {
                (record, self.offset(&self[record].ty, field).unwrap_or(0))
            }
            ExpressionKind::Index(base, _) => match self[base].kind {
                _ if matches!(self[base].ty.bare, Type::Vector(..)) => (base, size),
                ExpressionKind::Convert(array)
                    if matches!(self[array].ty.bare, Type::Array(..)) =>
                {
                    (array, size)
                }
                _ => return own,
            },
            _ => return own,
        };
        own.min(1 << (offset | self.alignment(whole)).trailing_zeros())
    }

    fn chooses_lane_late(&self, id: ExpressionId) -> bool {
        let ExpressionKind::Index(vector, lane) = self[id].kind else {
            return false;
        };
        match (&self[vector].ty.bare, self[lane].value) {
            (&Type::Vector(_, count), Some(Constant::Integer(lane))) => {
                !(0..count.into()).contains(&lane)
            }
            (ty, _) => matches!(ty, Type::Vector(..)),
        }
    }

    fn computed_as(
        &self,
        target: &Type,
        operator: Binary,
        right: Option<ExpressionId>,
    ) -> (Scalar, u8) {
        let stated = right
            .filter(|_| !operator.shifts())
            .and_then(|right| self.number(&self[right].ty));
        let is_promoted =
            |&(scalar, lanes): &(Scalar, u8)| lanes == 1 && !scalar.is_float() && scalar.size() < 4;
        stated
            .or(self.number(target).filter(|own| !is_promoted(own)))
            .unwrap_or((Scalar::Int, 1))
    }

    fn moved_lanes(
        &self,
        id: ExpressionId,
        effect: Effect,
        name: &str,
        arguments: &[ExpressionId],
    ) -> Option<(u64, u64)> {
        let data = match effect {
            Effect::Load => id,
            Effect::Store => arguments[0],
            _ => return None,
        };
        let lanes = u64::from(self.number(&self[data].ty)?.1);
        Some((
            lanes,
            if name.contains("a_half") {
                lanes.next_power_of_two()
            } else {
                lanes
            },
        ))
    }
}
