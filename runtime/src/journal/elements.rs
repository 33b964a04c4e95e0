//! Where the floats lie in each element of some memory, so that results can be compared within a tolerance.

use crate::types::Shape;
use clbind_model::Scalar;
use clbind_model::shape::Form;

/// A description of the elements of some memory.
#[derive(Clone)]
pub(crate) struct Elements {
    /// The words by which an error names the memory.
    pub name: String,
    pub size: usize,
    /// The parts of an element that are not padding, in order.
    pub parts: Vec<Lanes>,
}

/// Consecutive numbers of one kind within an element.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    pub offset: usize,
    pub bytes: usize,
    pub kind: Lane,
}

/// How a number is compared.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lane {
    /// It is an integer, or a part of a union.
    Exact,
    Half,
    Float,
    Double,
}

impl Elements {
    /// Describes memory whose elements have this shape.
    pub(crate) fn of(shape: &Shape) -> Self {
        let mut elements = Self {
            name: "a buffer".into(),
            size: shape.size,
            parts: Vec::new(),
        };
        elements.add(shape, 0);
        elements
    }

    /// Describes pixels of `size` bytes, whose channels are all of one kind.
    pub(crate) fn of_pixels(size: usize, kind: Lane) -> Self {
        Self {
            name: "an image".into(),
            size,
            parts: vec![Lanes {
                offset: 0,
                bytes: size,
                kind,
            }],
        }
    }

    /// Names the memory after the kernel's parameter that it is passed for.
    pub(crate) fn passed_as(self, parameter: &str) -> Self {
        let name = format!("`{parameter}`");
        Self { name, ..self }
    }

    /// Adds the parts of a value that lies at `offset`.
    fn add(&mut self, shape: &Shape, offset: usize) {
        let kind_of = |scalar| match scalar {
            Scalar::Half => Lane::Half,
            Scalar::Float => Lane::Float,
            Scalar::Double => Lane::Double,
            _ => Lane::Exact,
        };
        let (kind, bytes) = match shape.plain_form() {
            Form::Scalar(scalar) => (kind_of(scalar), shape.size),
            Form::Vector(scalar, lanes) => (kind_of(scalar), usize::from(lanes) * scalar.size()),
            Form::Array(element, len) => {
                return (0..len).for_each(|i| self.add(element, offset + i * element.size));
            }
            Form::Record(record) if !record.is_union => {
                let fields = record.fields.iter().filter(|it| !it.is_always_padding());
                return fields.for_each(|field| self.add(field.shape, offset + field.offset));
            }
            _ => (Lane::Exact, shape.size),
        };
        match self.parts.last_mut() {
            Some(last) if last.kind == kind && last.offset + last.bytes == offset => {
                last.bytes += bytes;
            }
            _ => self.parts.push(Lanes {
                offset,
                bytes,
                kind,
            }),
        }
    }
}
