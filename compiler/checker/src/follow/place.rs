//! Lvalues, and the pointers that lead to them.

use super::values::{Pointer, Value};
use super::{Follower, Outcome};
use crate::claims::{Check, Goal};
use crate::order::unsequenced_variables;
use crate::origins::{Origins, Root, Set, root};
use crate::queries::Queries;
use crate::reach::Reach;
use crate::terms::{Id, ONE, Term, ZERO};
use clbind_model::checks::FAR_OFFSET;
use clbind_model::{Qualified, Scalar, Space, Type};
use clbind_syntax::Unary;
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind, Tree, VariableId};
use rustc_hash::FxHashSet;

pub(super) enum Place {
    /// Some of a variable's terms. A lane that does not exist has an index past them.
    Variable(VariableId, Vec<usize>),
    Value(Value),
    /// It may hold anything.
    Other,
}

/// The private variables that may change in ways that are not followed: through a pointer, through
/// a lane that is chosen at run time, or in an order that C leaves open.
pub(super) fn unfollowed(
    tree: &Tree,
    reach: &Reach,
    origins: &Origins<'_>,
) -> FxHashSet<VariableId> {
    let written = origins
        .addressed
        .iter()
        .filter(|&&id| origins.is_written(id));
    let mut found = FxHashSet::from_iter(written.copied());
    found.extend(unsequenced_variables(tree, reach));
    for &function in &reach.functions {
        for id in tree.function(function).expressions.clone() {
            if tree.chooses_lane_late(id)
                && let Root::Variable(variable) = root(tree, id)
            {
                found.insert(variable);
            }
        }
    }
    found
}

impl Follower<'_> {
    /// An lvalue that is read or assigned to. If it is in memory, that is claimed to be inside.
    pub(super) fn accessed(&mut self, id: ExpressionId) -> Outcome<Place> {
        let tree = self.tree;
        if !self.is_in_memory(id) {
            return self.place(id);
        }
        // Chosen lanes are read as the whole vector.
        let mut whole = id;
        while let ExpressionKind::Swizzle(vector, _) | ExpressionKind::Index(vector, _) =
            tree[whole].kind
            && matches!(tree[vector].ty.bare, Type::Vector(..))
            && !tree.chooses_lane_late(whole)
        {
            whole = vector;
        }
        let pointer = self.address(whole)?;
        let bytes = self
            .terms
            .constant(self.size(&tree[whole].ty.bare.clone().into())?.into());
        self.claim_inside(
            id,
            self.origins.objects(id),
            pointer,
            bytes,
            tree.alignment(whole),
        );
        Some(Place::Other)
    }

    pub(super) fn claim_inside(
        &mut self,
        id: ExpressionId,
        objects: Set,
        pointer: Pointer,
        bytes: Id,
        align: u64,
    ) {
        let (tree, most) = (self.tree, self.make(Term::Subtract(pointer.length, bytes)));
        let goal = Goal::Inside {
            offset: pointer.offset,
            most,
            base: pointer.align,
            align,
        };
        let first = objects.first().map(|&id| &*tree.variable(id).ty);
        let element = first.and_then(|ty| tree.size_and_align(ty.inner().unwrap_or(ty)));
        self.claim(Check::Access(id), tree[id].span, goal).object = (
            self.origins.names(objects),
            element.map_or(1, |it| it.0.max(1)),
        );
    }

    fn is_in_memory(&self, id: ExpressionId) -> bool {
        let tree = self.tree;
        match tree[id].kind {
            ExpressionKind::Variable(id) => {
                tree.variable(id).ty.qualifiers.space == Some(Space::Local)
            }
            ExpressionKind::Unary(Unary::Dereference, _) => true,
            ExpressionKind::Index(base, _) if !matches!(tree[base].ty.bare, Type::Vector(..)) => {
                true
            }
            ExpressionKind::Index(base, _) => tree.chooses_lane_late(id) || self.is_in_memory(base),
            ExpressionKind::Member(base, _) | ExpressionKind::Swizzle(base, _) => {
                self.is_in_memory(base)
            }
            _ => false,
        }
    }

    fn place(&mut self, id: ExpressionId) -> Outcome<Place> {
        let tree = self.tree;
        let (base, chosen) = match tree[id].kind {
            ExpressionKind::Variable(variable) => {
                return Some(match self.state.variables.get(&variable) {
                    Some(value) => Place::Variable(variable, (0..value.len()).collect()),
                    None => self.constant(variable),
                });
            }
            ExpressionKind::Member(record, field) => (
                record,
                self.field_range(&tree[record].ty, field)
                    .map(Vec::from_iter),
            ),
            ExpressionKind::Swizzle(vector, ref lanes) => (
                vector,
                Some(lanes.iter().map(|&lane| lane.into()).collect()),
            ),
            ExpressionKind::Index(vector, lane) => match tree[lane].value? {
                Constant::Integer(lane) => (vector, Some(vec![lane as usize])),
                Constant::Float(_) => return None,
            },
            _ => return self.value(id).map(Place::Value),
        };
        fn pick<T: Copy>(all: &[T], chosen: &[usize], missing: T) -> Vec<T> {
            chosen
                .iter()
                .map(|&index| all.get(index).copied().unwrap_or(missing))
                .collect()
        }
        Some(match (self.place(base)?, chosen) {
            _ if self.layout(&tree[id].ty).is_empty() => Place::Other,
            (Place::Variable(id, all), Some(chosen)) => {
                Place::Variable(id, pick(&all, &chosen, usize::MAX))
            }
            (Place::Value(all), Some(chosen)) => Place::Value(pick(&all, &chosen, ZERO)),
            _ => Place::Other,
        })
    }

    /// A variable that is not followed has a known value only if it is a constant sampler.
    fn constant(&mut self, id: VariableId) -> Place {
        let variable = self.tree.variable(id);
        match variable
            .initializer
            .and_then(|value| self.tree[value].value)
        {
            Some(Constant::Integer(flags)) if variable.ty.bare == Type::Sampler => {
                Place::Value(vec![self.terms.constant(flags)])
            }
            _ => Place::Other,
        }
    }

    pub(super) fn read(&mut self, place: &Place, ty: &Type) -> Outcome<Value> {
        let mut value = match place {
            Place::Variable(id, indices) => {
                let all = self.state.variables.get(id)?;
                indices
                    .iter()
                    .map(|&index| all.get(index).map_or(ZERO, |&it| self.terms.resolve(it)))
                    .collect()
            }
            Place::Value(value) => value.clone(),
            Place::Other => self.data(ty),
        };
        if ty.is_bool() {
            value = vec![self.terms.truth(*value.first()?)];
        }
        Some(value)
    }

    pub(super) fn write(&mut self, place: &Place, value: &[Id]) -> Outcome {
        if let Place::Variable(id, indices) = place {
            let mut all = self.state.variables.get(id)?.clone();
            for (position, &index) in indices.iter().enumerate() {
                if let Some(part) = all.get_mut(index) {
                    *part = *value.get(position)?;
                }
            }
            self.set(*id, all);
        }
        Some(())
    }

    pub(super) fn size(&self, ty: &Qualified) -> Outcome<u64> {
        self.tree.stored_size_and_align(ty).map(|it| it.0)
    }

    pub(super) fn pointer(&mut self, id: ExpressionId) -> Outcome<Pointer> {
        Pointer::of(&self.value(id)?)
    }

    /// A pointer to an lvalue.
    pub(super) fn address(&mut self, id: ExpressionId) -> Outcome<Pointer> {
        let tree = self.tree;
        let (start, bytes) = match tree[id].kind {
            ExpressionKind::Variable(variable) => {
                let ty = &tree.variable(variable).ty;
                let align = tree
                    .stored_size_and_align(ty)?
                    .1
                    .max(self.origins.alignment(variable));
                let [length, align] =
                    [self.size(ty)?, align].map(|n| self.terms.constant(n.into()));
                return Some(Pointer {
                    base: self.address_of(variable),
                    length,
                    align,
                    offset: ZERO,
                });
            }
            // A driver may count a literal's bytes in its own way.
            ExpressionKind::Literal(_) => {
                let [base, length] = [(); 2].map(|()| self.terms.unique(Term::Data(Scalar::Long)));
                return Some(Pointer {
                    base,
                    length,
                    align: ONE,
                    offset: ZERO,
                });
            }
            ExpressionKind::Unary(Unary::Dereference, pointer) => return self.pointer(pointer),
            ExpressionKind::Index(vector, lane) if tree.chooses_lane_late(id) => {
                (self.address(vector)?, self.lane_bytes(id, vector, lane)?)
            }
            ExpressionKind::Index(pointer, index)
                if matches!(tree[pointer].ty.bare, Type::Pointer(_)) =>
            {
                (
                    self.pointer(pointer)?,
                    self.bytes(index, self.size(&tree[id].ty)?)?,
                )
            }
            ExpressionKind::Member(record, field) => {
                let offset = tree.offset(&tree[record].ty, field)?;
                (self.address(record)?, self.terms.constant(offset.into()))
            }
            _ => return None,
        };
        Some(self.moved(start, Term::Add, bytes))
    }

    fn lane_bytes(
        &mut self,
        id: ExpressionId,
        vector: ExpressionId,
        lane: ExpressionId,
    ) -> Outcome<Id> {
        let ((scalar, count), lane) = (
            self.tree.number(&self.tree[vector].ty)?,
            *self.value(lane)?.first()?,
        );
        self.claim_within(
            Check::Lane(id),
            self.tree[id].span,
            lane,
            (0, i128::from(count) - 1),
        );
        let (lane, count) = (
            self.terms.wrap(Scalar::Ulong, lane),
            self.terms.constant(count.into()),
        );
        let (exists, bytes) = (
            self.make(Term::Less(lane, count)),
            self.make(Term::Bytes(lane, scalar.size() as u64)),
        );
        let bytes = self.terms.wrap(Scalar::Long, bytes);
        let (is_missing, far) = (
            self.make(Term::Not(exists)),
            self.terms.constant(FAR_OFFSET.into()),
        );
        Some(
            self.terms
                .choice(Scalar::Long, [(exists, bytes), (is_missing, far)]),
        )
    }

    /// The bytes of as many elements as an expression counts.
    pub(super) fn bytes(&mut self, index: ExpressionId, size: u64) -> Outcome<Id> {
        let count = *self.value(index)?.first()?;
        let count = self.terms.wrap(Scalar::Long, count);
        if self.tree.scalar(&self.tree[index].ty)?.size() == 8 && size > 1 {
            let most = i128::from(FAR_OFFSET / size);
            self.claim_within(
                Check::Bytes(index),
                self.tree[index].span,
                count,
                (-most, most),
            );
        }
        Some(self.make(Term::Bytes(count, size)))
    }

    pub(super) fn moved(
        &mut self,
        pointer: Pointer,
        operator: fn(Id, Id) -> Term,
        bytes: Id,
    ) -> Pointer {
        let offset = self.make(operator(pointer.offset, bytes));
        Pointer {
            offset: self.terms.wrap(Scalar::Long, offset),
            ..pointer
        }
    }
}
