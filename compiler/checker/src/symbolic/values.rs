//! A value as terms: one for each integer in it, four for a pointer, and three for the sides of an image.
//! Floats, large arrays, unions and samplers have none.

use super::{Executor, Term, TermId, ZERO};
use crate::ir::{Array, Input, ObjectKind, RecordId, Type};
use clbind_model::Scalar;
use clbind_model::checks::Known;
use std::ops::Range;
use std::rc::Rc;

/// A struct that has more integers than this is not followed.
const MAX_PARTS: usize = 256;

/// An array that has more integers than this is not followed.
const MAX_ARRAY_PARTS: u64 = 16;

/// How many sides an image may have.
const IMAGE_AXES: usize = 3;

pub(super) type Value = Vec<TermId>;

/// The integers inside a type that symbolic execution tracks, in order.
pub(super) type Layout = Rc<[Part]>;

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub scalar: Scalar,
    /// Where the part is in its value, in bytes.
    pub offset: u64,
}

impl Executor<'_> {
    pub(super) fn layout(&mut self, ty: Type) -> Layout {
        let (scalar, count) = match ty {
            Type::Numeric(numeric) if !numeric.is_float() => (numeric.scalar, numeric.lanes.into()),
            Type::Pointer(_) => (Scalar::Long, super::pointer::PARTS),
            Type::Image(..) => (Scalar::Long, IMAGE_AXES),
            Type::Record(id) => return self.record_layout(id),
            Type::Array(id) => return self.array_layout(&self.module.arrays[id]),
            Type::Numeric(_) | Type::Void | Type::Sampler | Type::Opaque(..) => (Scalar::Int, 0),
        };
        let part = |position: usize| Part {
            scalar,
            offset: (position * scalar.size()) as u64,
        };
        (0..count).map(part).collect()
    }

    fn array_layout(&mut self, array: &Array) -> Layout {
        let element = self.layout(array.element);
        let size = self.module.size_of(array.element);
        let part_count = array.length.saturating_mul(element.len() as u64);
        let length = if (1..=MAX_ARRAY_PARTS).contains(&part_count) {
            array.length
        } else {
            0
        };
        let parts_at = |index: u64| {
            element.iter().map(move |part| Part {
                scalar: part.scalar,
                offset: index * size + part.offset,
            })
        };
        (0..length).flat_map(parts_at).collect()
    }

    fn record_layout(&mut self, id: RecordId) -> Layout {
        if let Some(known) = self.layouts.get(&id) {
            return known.clone();
        }
        let record = &self.module.records[id];
        let mut parts = Vec::new();
        for field in &record.fields {
            parts.extend(self.layout(field.ty).iter().map(|part| Part {
                scalar: part.scalar,
                offset: field.offset + part.offset,
            }));
        }
        if record.is_union || parts.len() > MAX_PARTS {
            parts.clear();
        }
        let layout = Layout::from(parts);
        self.layouts.insert(id, layout.clone());
        layout
    }

    /// The positions of a field's or an element's terms among those of the `whole`, unless that has no terms.
    pub(super) fn field_range(&mut self, whole: Type, position: usize) -> Option<Range<usize>> {
        let (ty, offset) = match whole {
            Type::Record(id) => {
                let field = &self.module.records[id].fields[position];
                (field.ty, field.offset)
            }
            Type::Array(id) => {
                let element = self.module.arrays[id].element;
                (element, position as u64 * self.module.size_of(element))
            }
            _ => return None,
        };
        let all = self.layout(whole);
        let first = all.partition_point(|part| part.offset < offset);
        let count = self.layout(ty).len();
        (!all.is_empty()).then_some(first..first + count)
    }

    /// Any value of a type.
    pub(super) fn any_value(&mut self, ty: Type) -> Value {
        let layout = self.layout(ty);
        let any = |part: &Part| self.terms.unique(Term::Data(part.scalar));
        layout.iter().map(any).collect()
    }

    pub(super) fn zeros(&mut self, ty: Type) -> Value {
        vec![ZERO; self.layout(ty).len()]
    }

    /// Merges the values of several paths into the value of whichever path was taken. Each arm is a path condition and
    /// a value of the type `ty`.
    pub(super) fn choose(&mut self, ty: Type, arms: &[(TermId, Value)]) -> Value {
        let layout = self.layout(ty);
        if arms.iter().any(|(_, value)| value.len() != layout.len()) {
            return self.any_value(ty);
        }
        let choice = |(position, part): (usize, &Part)| {
            let arms = arms.iter().map(|(guard, value)| (*guard, value[position]));
            self.terms.choice(part.scalar, arms)
        };
        layout.iter().enumerate().map(choice).collect()
    }

    /// What a launch gives to a parameter of the type `ty`.
    pub(super) fn input(&mut self, input: Input, ty: Type) -> Value {
        match input {
            Input::Memory(memory) => self.pointer_argument(memory).into_value(),
            Input::Image(object) => match self.module.objects[object].kind {
                ObjectKind::Argument(position) => {
                    let side = |axis| self.known(Known::Side(position, axis), Scalar::Long);
                    (0..IMAGE_AXES).map(side).collect()
                }
                ObjectKind::Variable(_) | ObjectKind::String => self.any_value(ty),
            },
            Input::SamplerFlags(position) => vec![self.known(Known::Flags(position), Scalar::Uint)],
            Input::BufferWidth(position) => {
                let width = self.known(Known::Side(position, 0), Scalar::Long);
                vec![self.terms.wrap(Scalar::Uint, width)]
            }
            Input::Value(parameter) => {
                let layout = self.layout(ty);
                let known = |&Part { scalar, offset }: &Part| {
                    let integer = Known::Integer {
                        parameter,
                        offset,
                        scalar,
                    };
                    self.known(integer, scalar)
                };
                layout.iter().map(known).collect()
            }
        }
    }
}
