//! A value as terms: one for each integer in it, four for a pointer, the sides of an image, and the
//! flags of a sampler. Floats, arrays and unions have none.

use super::Follower;
use crate::queries::Queries;
use crate::terms::{Id, Term, ZERO};
use clbind_model::checks::{BUFFER_ALIGNMENT, Known};
use clbind_model::{Qualified, Scalar, Space, Type};
use clbind_syntax::tree::VariableId;
use std::ops::Range;
use std::rc::Rc;

/// A struct with more integers is not followed.
const MAX_PARTS: usize = 256;

pub(super) type Value = Vec<Id>;

/// The type and the byte offset of each term of a value.
pub(super) type Layout = Rc<[(Scalar, u64)]>;

#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub base: Id,
    pub length: Id,
    /// What the base is a multiple of.
    pub align: Id,
    pub offset: Id,
}

impl Pointer {
    pub(super) const NULL: Self = Self {
        base: ZERO,
        length: ZERO,
        align: ZERO,
        offset: ZERO,
    };

    pub(super) fn of(value: &[Id]) -> Option<Self> {
        let [base, length, align, offset] = value.try_into().ok()?;
        Some(Self {
            base,
            length,
            align,
            offset,
        })
    }

    pub(super) fn value(self) -> Value {
        vec![self.base, self.length, self.align, self.offset]
    }
}

impl Follower<'_> {
    pub(super) fn layout(&mut self, ty: &Type) -> Layout {
        let (scalar, count) = match *ty {
            Type::Pointer(_) => (Scalar::Long, 4),
            Type::Image(_) => (Scalar::Long, 3),
            Type::Sampler => (Scalar::Uint, 1),
            Type::Record(index) => return self.record_layout(ty, index),
            _ => self
                .tree
                .number(ty)
                .filter(|it| !it.0.is_float())
                .unwrap_or((Scalar::Int, 0)),
        };
        (0..count.into())
            .map(|lane: u64| (scalar, lane * scalar.size() as u64))
            .collect()
    }

    /// The terms of a struct's field. Only integers have any there, since the offsets of a pointer's
    /// four terms would reach into the fields after it.
    fn field_layout(&mut self, ty: &Type) -> Layout {
        match ty {
            Type::Record(_) => self.layout(ty),
            _ if self.tree.number(ty).is_some() => self.layout(ty),
            _ => Layout::default(),
        }
    }

    fn record_layout(&mut self, ty: &Type, index: usize) -> Layout {
        if !self.layouts.contains_key(&index) {
            let members = self.tree.members(ty).filter(|members| !members.is_union);
            let mut parts = Vec::new();
            for (field, (_, own)) in members.iter().flat_map(|it| it.fields.iter().enumerate()) {
                let start = self.tree.offset(ty, field).unwrap_or(0);
                parts.extend(
                    self.field_layout(own)
                        .iter()
                        .map(|&(scalar, at)| (scalar, start + at)),
                );
            }
            if parts.len() > MAX_PARTS {
                parts.clear();
            }
            self.layouts.insert(index, parts.into());
        }
        self.layouts[&index].clone()
    }

    /// Where a field's terms are among its struct's. `None` if they are not.
    pub(super) fn field_range(&mut self, record: &Type, field: usize) -> Option<Range<usize>> {
        let (all, start) = (self.layout(record), self.tree.offset(record, field)?);
        let first = all.partition_point(|part| part.1 < start);
        let count = self
            .field_layout(&self.tree.members(record)?.fields[field].1)
            .len();
        (!all.is_empty()).then_some(first..first + count)
    }

    /// Any value of a type.
    pub(super) fn data(&mut self, ty: &Type) -> Value {
        let layout = self.layout(ty);
        layout
            .iter()
            .map(|part| self.terms.unique(Term::Data(part.0)))
            .collect()
    }

    pub(super) fn zeros(&mut self, ty: &Type) -> Value {
        vec![ZERO; self.layout(ty).len()]
    }

    /// The value of an arm whose condition holds.
    pub(super) fn choose(&mut self, ty: &Type, arms: &[(Id, Value)]) -> Value {
        let layout = self.layout(ty);
        if arms.iter().any(|arm| arm.1.len() != layout.len()) {
            return self.data(ty);
        }
        let part = |(index, &(scalar, _)): (usize, &_)| {
            self.terms.choice(
                scalar,
                arms.iter().map(|(when, value)| (*when, value[index])),
            )
        };
        layout.iter().enumerate().map(part).collect()
    }

    /// What the kernel is given for a parameter.
    pub(super) fn argument(&mut self, parameter: usize, id: VariableId) -> Value {
        let ty: &Qualified = &self.tree.variable(id).ty;
        match &ty.bare {
            Type::Pointer(to) => {
                let length = self.known(Known::Length(parameter), Scalar::Long);
                let (mut base, mut align) = (self.address_of(id), BUFFER_ALIGNMENT);
                if to.qualifiers.space == Some(Space::Local) {
                    align = self.tree.size_and_align(to).map_or(1, |it| it.1.min(64));
                } else if to.qualifiers.space == Some(Space::Global) {
                    // Empty memory is passed as null.
                    let is_some = self.make(Term::Less(ZERO, length));
                    base = self.make(Term::Multiply(is_some, base));
                }
                let align = self.terms.constant(align.into());
                Pointer {
                    base,
                    length,
                    align,
                    offset: ZERO,
                }
                .value()
            }
            Type::Image(_) => (0..3)
                .map(|axis| self.known(Known::Side(parameter, axis), Scalar::Long))
                .collect(),
            Type::Sampler => vec![self.known(Known::Flags(parameter), Scalar::Uint)],
            _ => {
                let layout = self.layout(ty);
                let part = |&(scalar, offset): &_| {
                    self.known(
                        Known::Integer {
                            parameter,
                            offset,
                            scalar,
                        },
                        scalar,
                    )
                };
                layout.iter().map(part).collect()
            }
        }
    }

    pub(super) fn address_of(&mut self, id: VariableId) -> Id {
        *self
            .addresses
            .entry(id)
            .or_insert_with(|| self.terms.unique(Term::Data(Scalar::Long)))
    }
}
