//! [`Shape`], a description of a type that constants can hold, unlike [`Type`](crate::Type).
//!
//! Each Rust type that implements `DeviceType` has a shape, and `#[kernel]` writes one for each type that
//! it reads. Shapes are used to compare those two, to declare Rust structs for the device, and to write ABI
//! assertions.

mod check;
mod compare;
mod fingerprint;
mod message;
mod recipe;

pub use check::{ComparisonContext, compare_types};
pub use compare::{has_same_bytes, is_padding_on_both_sides, may_be_padding};
pub use fingerprint::Fingerprint;
pub use message::Message;
pub use recipe::{FieldRecipe, Recipe, RecordRecipe, RecordSize};

use crate::{Placer, Scalar};
use std::mem::MaybeUninit;

/// A type's size, alignment and parts.
#[derive(Clone, Copy, Debug)]
pub struct Shape<'a> {
    pub size: usize,
    pub align: usize,
    pub form: Form<'a>,
    /// Whether the type has bytes that belong to no field and must be zeroed. It is false for a union.
    pub has_padding: bool,
    /// Whether the type holds a union that a Rust value may leave partly uninitialised.
    pub has_uneven_union: bool,
    /// Whether the type holds a `double`, which not every device has.
    pub has_double: bool,
    /// Whether the type holds a `half`, which not every device has.
    pub has_half: bool,
    /// Whether the type holds a `long` or a `ulong`, which not every device has.
    pub has_long: bool,
    /// Whether the type is a struct whose name OpenCL C reserves.
    pub has_reserved_name: bool,
    /// A hash of all that is compared between the host's type and the device's. Two types with different
    /// hashes may still agree, if they declare their padding differently.
    pub layout: Fingerprint,
    /// A hash of all that a declaration of the type in OpenCL C would say, including its name.
    pub identity: Fingerprint,
}

/// The kind of type that a [`Shape`] describes, with its parts.
#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// A type such as `size_t` or an enum, which the device's compiler knows by this name, and which the
    /// host passes as this scalar.
    Spelled(&'a str, Scalar),
    /// A pointer or a nameless enum. Code that is appended to the source cannot name such a type, so the assertions for
    /// the device's compiler test only its size.
    Opaque(Scalar),
    Array(&'a Shape<'a>, usize),
    Record(Record<'a>),
    /// A Rust type inside the device's type, which is a generic or is listed in `types(...)`.
    Host(&'a Shape<'a>),
}

/// The names and fields of a struct or union.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub name: &'a str,
    /// How OpenCL C that is appended to the source can name the type. It is empty for a Rust struct and for a nameless
    /// one.
    pub spelling: &'a str,
    pub is_union: bool,
    /// Whether this is a Rust type that stands for any struct or union of its size.
    pub stands_for_any: bool,
    pub fields: &'a [Field<'a>],
}

/// A field of a struct or union.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    /// A hash of the field's name, by which fields are matched.
    pub key: Fingerprint,
    /// Whether the source gives the field no name, so that `name` is only that of the Rust field.
    pub is_anonymous: bool,
    pub offset: usize,
    pub shape: &'a Shape<'a>,
}

impl<'a> Field<'a> {
    pub const fn new(name: &'a str, offset: usize, shape: &'a Shape<'a>) -> Self {
        Self {
            name,
            key: Fingerprint::START.with_text(name),
            is_anonymous: false,
            offset,
            shape,
        }
    }

    /// Marks the field as an anonymous struct or union member.
    pub const fn anonymous(mut self) -> Self {
        self.is_anonymous = true;
        self
    }

    /// Sets each field's offset as C lays out a struct, with no field aligned to more than `pack` bytes.
    pub const fn placed<const N: usize>(mut fields: [Self; N], pack: usize) -> [Self; N] {
        let mut i = 0;
        let mut placer = Placer::new(false, 1);
        while i < N {
            fields[i].offset = fields[i].place(&mut placer, pack);
            i += 1;
        }
        fields
    }

    /// Adds this field to `placer`, aligned to at most `pack` bytes, and returns its offset.
    pub const fn place(&self, placer: &mut Placer, pack: usize) -> usize {
        let align = if pack < self.shape.align {
            pack
        } else {
            self.shape.align
        };
        placer.place(self.shape.size as u64, align as u64) as usize
    }

    /// Returns the offset of the first byte after the field.
    pub const fn end(&self) -> usize {
        self.offset + self.shape.size
    }
}

impl<'a> Shape<'a> {
    /// Returns the shape of a type that has the size of `lanes` scalars, and no fields or elements.
    const fn leaf(form: Form<'a>, scalar: Scalar, lanes: u8) -> Self {
        let size = scalar.vector_size(lanes);
        let layout = Fingerprint((lanes as u128) << 8 | scalar as u128);
        Self {
            layout,
            identity: layout,
            has_long: matches!(form, Form::Scalar(_) | Form::Vector(..))
                && matches!(scalar, Scalar::Long | Scalar::Ulong),
            size,
            align: size,
            form,
            has_padding: false,
            has_reserved_name: false,
            has_uneven_union: false,
            has_double: matches!(scalar, Scalar::Double),
            has_half: matches!(scalar, Scalar::Half),
        }
    }

    pub const fn void() -> Self {
        Self::leaf(Form::Void, Scalar::Uchar, 1)
    }

    pub const fn scalar(scalar: Scalar) -> Self {
        Self::leaf(Form::Scalar(scalar), scalar, 1)
    }

    pub const fn vector(scalar: Scalar, lanes: u8) -> Self {
        Self::leaf(Form::Vector(scalar, lanes), scalar, lanes)
    }

    /// Returns the shape of a type that the device knows as `spelling`, and the host as `scalar`.
    pub const fn spelled(spelling: &'a str, scalar: Scalar) -> Self {
        Self::leaf(Form::Spelled(spelling, scalar), scalar, 1)
    }

    /// Returns the shape of a type that cannot be named, and that the host passes as `scalar`.
    pub const fn opaque(scalar: Scalar) -> Self {
        Self::leaf(Form::Opaque(scalar), scalar, 1)
    }

    pub const fn array(element: &'a Self, len: usize) -> Self {
        Self {
            size: element.size * len,
            form: Form::Array(element, len),
            layout: Fingerprint::START.with(element.layout.0).with(len as u128),
            identity: Fingerprint::START
                .with(element.identity.0)
                .with(len as u128),
            ..*element
        }
    }

    /// Marks `shape` as a Rust type that stands inside a device's type.
    pub const fn host(shape: &'a Self) -> Self {
        Self {
            form: Form::Host(shape),
            ..*shape
        }
    }

    /// Returns the shape of a struct or union whose size and alignment are known.
    pub const fn record(
        name: &'a str,
        spelling: &'a str,
        is_union: bool,
        fields: &'a [Field<'a>],
        size: usize,
        align: usize,
    ) -> Self {
        assert!(
            size > 0,
            "OpenCL C has no empty structs: give this one's arrays a length"
        );
        let mut shape = Self::void();
        shape.size = size;
        shape.align = align;
        shape.form = Form::Record(Record {
            name,
            spelling,
            is_union,
            stands_for_any: false,
            fields,
        });
        shape.layout = Fingerprint(is_union as u128)
            .with(1 << 127)
            .with(size as u128)
            .with(align as u128);
        shape.identity = shape.layout.with_text(name);
        let mut rest = fields;
        let mut covered = 0;
        while let [field, after @ ..] = rest {
            let part = field.shape;
            let place = field.key.with(field.offset as u128).0;
            shape.identity = shape.identity.with(place).with(part.identity.0);
            if !field.is_always_padding() {
                shape.layout = shape.layout.with(place).with(part.layout.0);
            }
            let is_uneven = is_union && (part.size < size || part.has_padding);
            shape.has_uneven_union |= part.has_uneven_union || is_uneven;
            shape.has_padding |= part.has_padding;
            shape.has_double |= part.has_double;
            shape.has_half |= part.has_half;
            shape.has_long |= part.has_long;
            rest = after;
            covered += part.size;
        }
        shape.has_padding = !is_union && (shape.has_padding || covered < size);
        shape
    }

    /// Returns the shape of a struct or union whose size follows from its fields by C's rule. No field is
    /// aligned to more than `pack` bytes, and the whole is aligned to at least `align`.
    pub const fn open_record(
        name: &'a str,
        spelling: &'a str,
        is_union: bool,
        fields: &'a [Field<'a>],
        pack: usize,
        align: u64,
    ) -> Self {
        let mut rest = fields;
        let mut placer = Placer::new(is_union, align);
        while let [field, after @ ..] = rest {
            field.place(&mut placer, pack);
            rest = after;
        }
        let size = placer.size() as usize;
        let align = placer.align as usize;
        Self::record(name, spelling, is_union, fields, size, align)
    }

    /// Returns the shape of a Rust type that stands for any struct or union of its size. Where it must be declared, it is a struct of this
    /// one field.
    pub const fn any_record(field: &'a [Field<'a>; 1], align: usize) -> Self {
        let mut shape = Self::record("Opaque", "", false, field, field[0].shape.size, align);
        if let Form::Record(record) = &mut shape.form {
            record.stands_for_any = true;
        }
        shape.identity = shape.identity.with(1);
        shape
    }

    /// Returns whether this is a Rust type that stands for any struct or union of its size.
    pub const fn stands_for_any_record(&self) -> bool {
        matches!(self.plain_form(), Form::Record(record) if record.stands_for_any)
    }

    /// Gives a nameless struct an identity that differs from those of the others in its source.
    pub const fn numbered(mut self, number: usize) -> Self {
        self.identity = self.identity.with(number as u128);
        self
    }

    /// Notes that OpenCL C reserves this struct's name, so that its declaration needs another.
    pub const fn with_reserved_name(mut self) -> Self {
        self.has_reserved_name = true;
        self
    }

    /// Returns the form that the host sees, in which `size_t`, an enum or a pointer is just a scalar.
    pub const fn plain_form(&self) -> Form<'a> {
        match self.form {
            Form::Host(shape) => shape.plain_form(),
            Form::Spelled(_, scalar) | Form::Opaque(scalar) => Form::Scalar(scalar),
            form => form,
        }
    }

    /// Returns the innermost element type of an array, or this shape if it is no array.
    pub const fn element(&self) -> &Self {
        let mut element = self;
        while let Form::Array(inner, _) = element.plain_form() {
            element = inner;
        }
        element
    }

    /// Returns the integer type that this shape describes, or `None` for any other type.
    pub const fn integer(&self) -> Option<Scalar> {
        match self.plain_form() {
            Form::Scalar(scalar) if !scalar.is_float() => Some(scalar),
            _ => None,
        }
    }

    /// Zeroes the bytes of one value that belong to no field, so that none of the host's memory
    /// leaks to the device.
    pub fn zero_padding(&self, value: &mut [MaybeUninit<u8>]) {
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
