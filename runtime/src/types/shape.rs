//! A description of a type's bytes, usable in constants.
//!
//! Host types carry one through [`DeviceType`](super::DeviceType), and `#[kernel]` writes one for
//! each type that it read. Comparing the two, declaring structs for the device and guarding a
//! program all work on these.

#![allow(missing_docs, reason = "public only for generated code")]

use clbind_syntax::Scalar;
use std::mem::MaybeUninit;

/// A type's size, alignment and parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub(crate) size: usize,
    pub(crate) align: usize,
    pub(crate) form: Form,
    pub(crate) has_padding: bool,
    /// It holds a union that a Rust value may leave partly uninitialised.
    pub(crate) has_uneven_union: bool,
    pub(crate) has_double: bool,
    pub(crate) has_half: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Form {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// A type of its own to the device's compiler that crosses as a scalar.
    Spelled(&'static str, Scalar),
    /// One that cannot be spelt, so that only its size is known: a pointer, a nameless enum.
    Opaque(Scalar),
    Array(&'static Shape, usize),
    Record(Record),
    /// A Rust type in the device's type: a generic, or one of `types(...)`.
    Host(&'static Shape),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Record {
    pub name: &'static str,
    /// How its source names it. Empty for a Rust struct, or one without a name.
    pub spelling: &'static str,
    pub is_union: bool,
    pub fields: &'static [Field],
}

/// A field of a struct or union.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Field {
    pub(crate) name: &'static str,
    /// Its source gives it no name: `name` is only the Rust field's.
    pub(crate) is_anonymous: bool,
    pub(crate) offset: usize,
    pub(crate) shape: &'static Shape,
}

const fn min(a: usize, b: usize) -> usize {
    if a < b { a } else { b }
}

const fn max(a: usize, b: usize) -> usize {
    if a > b { a } else { b }
}

impl Field {
    pub const fn new(name: &'static str, offset: usize, shape: &'static Shape) -> Self {
        Self {
            name,
            is_anonymous: false,
            offset,
            shape,
        }
    }

    pub const fn anonymous(mut self) -> Self {
        self.is_anonymous = true;
        self
    }

    /// Gives a struct's fields the offsets of C's rule, with none aligned to more than `pack`.
    pub const fn placed<const N: usize>(mut fields: [Self; N], pack: usize) -> [Self; N] {
        let (mut i, mut end) = (0, 0usize);
        while i < N {
            fields[i].offset = end.next_multiple_of(min(fields[i].shape.align, pack));
            end = fields[i].end();
            i += 1;
        }
        fields
    }

    pub(crate) const fn end(&self) -> usize {
        self.offset + self.shape.size
    }
}

impl Shape {
    const fn leaf(form: Form, scalar: Scalar, size: usize) -> Self {
        Self {
            size,
            align: size,
            form,
            has_padding: false,
            has_uneven_union: false,
            has_double: matches!(scalar, Scalar::Double),
            has_half: matches!(scalar, Scalar::Half),
        }
    }

    pub const fn void() -> Self {
        Self::leaf(Form::Void, Scalar::Uchar, 1)
    }

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::leaf(Form::Scalar(scalar), scalar, scalar.size())
    }

    pub const fn vector(scalar: Scalar, lanes: u8) -> Self {
        let size = scalar.vector_size(lanes);
        Self::leaf(Form::Vector(scalar, lanes), scalar, size)
    }

    pub const fn spelled(spelling: &'static str, scalar: Scalar) -> Self {
        Self::leaf(Form::Spelled(spelling, scalar), scalar, scalar.size())
    }

    pub const fn opaque(scalar: Scalar) -> Self {
        Self::leaf(Form::Opaque(scalar), scalar, scalar.size())
    }

    pub const fn array(element: &'static Self, len: usize) -> Self {
        Self {
            size: element.size * len,
            form: Form::Array(element, len),
            ..*element
        }
    }

    pub const fn host(shape: &'static Self) -> Self {
        Self {
            form: Form::Host(shape),
            ..*shape
        }
    }

    /// A struct or union whose size and alignment are known.
    pub const fn record(
        (name, spelling): (&'static str, &'static str),
        is_union: bool,
        fields: &'static [Field],
        size: usize,
        align: usize,
    ) -> Self {
        assert!(
            size > 0,
            "OpenCL C has no empty structs: give this one's arrays a length"
        );
        let mut shape = Self::void();
        (shape.size, shape.align) = (size, align);
        shape.form = Form::Record(Record {
            name,
            spelling,
            is_union,
            fields,
        });
        let (mut i, mut covered) = (0, 0);
        while i < fields.len() {
            let part = fields[i].shape;
            let is_uneven = is_union && (part.size < size || part.has_padding);
            shape.has_uneven_union |= part.has_uneven_union || is_uneven;
            shape.has_padding |= part.has_padding;
            shape.has_double |= part.has_double;
            shape.has_half |= part.has_half;
            covered += part.size;
            i += 1;
        }
        shape.has_padding = !is_union && (shape.has_padding || covered < size);
        shape
    }

    /// A struct or union whose size and alignment follow from its fields by C's rule.
    pub const fn open_record(
        names: (&'static str, &'static str),
        is_union: bool,
        fields: &'static [Field],
        pack: usize,
        mut align: usize,
    ) -> Self {
        let (mut i, mut end) = (0, 0);
        while i < fields.len() {
            align = max(align, min(fields[i].shape.align, pack));
            end = max(end, fields[i].end());
            i += 1;
        }
        Self::record(names, is_union, fields, end.next_multiple_of(align), align)
    }

    /// What it is on the host's side, where spellings mean nothing.
    pub(crate) const fn plain_form(&self) -> Form {
        match self.form {
            Form::Host(shape) => shape.plain_form(),
            Form::Spelled(_, scalar) | Form::Opaque(scalar) => Form::Scalar(scalar),
            form => form,
        }
    }

    /// The integer type that it is, if it is one.
    pub(crate) const fn integer(&self) -> Option<Scalar> {
        match self.plain_form() {
            Form::Scalar(scalar) if !scalar.is_float() => Some(scalar),
            _ => None,
        }
    }

    /// The bytes of `value`, after zeros are written over its padding.
    ///
    /// # Safety
    /// `T` is a `DeviceType` of this shape.
    #[inline]
    pub(crate) unsafe fn bytes_without_padding<'a, T>(
        &self,
        value: &'a mut T,
    ) -> &'a [MaybeUninit<u8>] {
        let start = std::ptr::from_mut(value).cast::<MaybeUninit<u8>>();
        // SAFETY: these are the bytes of `value`, and only zeros are written to them.
        let bytes = unsafe { std::slice::from_raw_parts_mut(start, size_of::<T>()) };
        if self.has_padding {
            self.zero_padding(bytes);
        }
        bytes
    }

    /// Zeroes the bytes of one value that belong to no field, so that none of the host's memory
    /// leaks to the device.
    pub(crate) fn zero_padding(&self, value: &mut [MaybeUninit<u8>]) {
        match self.plain_form() {
            _ if !self.has_padding => {}
            Form::Array(element, _) => value
                .chunks_exact_mut(element.size)
                .for_each(|bytes| element.zero_padding(bytes)),
            Form::Record(record) => {
                let mut end = 0;
                for field in record.fields {
                    value[end..field.offset].fill(MaybeUninit::new(0));
                    end = field.end();
                    field.shape.zero_padding(&mut value[field.offset..end]);
                }
                value[end..].fill(MaybeUninit::new(0));
            }
            _ => {}
        }
    }
}
