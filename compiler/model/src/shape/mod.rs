//! The mirror of [`Type`](crate::Type) that constants can hold.
//!
//! Host types carry one through `DeviceType`, and `#[kernel]` writes one for each type that it
//! read. Comparing the two, declaring structs for the device and the ABI assertions work on these.

mod check;
mod compare;
mod fingerprint;
mod message;
mod recipe;

pub use check::{Site, compare_types};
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
    pub has_padding: bool,
    /// It holds a union that a Rust value may leave partly uninitialised.
    pub has_uneven_union: bool,
    pub has_double: bool,
    pub has_half: bool,
    pub has_long: bool,
    pub has_reserved_name: bool,
    /// Of what is compared between the host and the device. Types that differ in it may still
    /// agree, if one declares padding.
    pub layout: Fingerprint,
    /// Of what a declaration of it in OpenCL C would say.
    pub identity: Fingerprint,
}

#[derive(Clone, Copy, Debug)]
pub enum Form<'a> {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// A type of its own to the device's compiler that crosses as a scalar.
    Spelled(&'a str, Scalar),
    /// One that cannot be spelt, so that only its size is known: a pointer, a nameless enum.
    Opaque(Scalar),
    Array(&'a Shape<'a>, usize),
    Record(Record<'a>),
    /// A Rust type in the device's type: a generic, or one of `types(...)`.
    Host(&'a Shape<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub name: &'a str,
    /// How its source names it. Empty for a Rust struct, or one without a name.
    pub spelling: &'a str,
    pub is_union: bool,
    pub fields: &'a [Field<'a>],
}

/// A field of a struct or union.
#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    pub name: &'a str,
    /// Of its name.
    pub key: Fingerprint,
    /// Its source gives it no name: `name` is only the Rust field's.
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

    pub const fn anonymous(mut self) -> Self {
        self.is_anonymous = true;
        self
    }

    /// Gives a struct's fields the offsets of C's rule, with none aligned to more than `pack`.
    pub const fn placed<const N: usize>(mut fields: [Self; N], pack: usize) -> [Self; N] {
        let (mut i, mut placer) = (0, Placer::new(false, 1));
        while i < N {
            fields[i].offset = fields[i].place(&mut placer, pack);
            i += 1;
        }
        fields
    }

    /// Its offset by C's rule, if it comes next.
    pub const fn place(&self, placer: &mut Placer, pack: usize) -> usize {
        let align = if pack < self.shape.align {
            pack
        } else {
            self.shape.align
        };
        placer.place(self.shape.size as u64, align as u64) as usize
    }

    pub const fn end(&self) -> usize {
        self.offset + self.shape.size
    }
}

impl<'a> Shape<'a> {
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

    pub const fn spelled(spelling: &'a str, scalar: Scalar) -> Self {
        Self::leaf(Form::Spelled(spelling, scalar), scalar, 1)
    }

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

    pub const fn host(shape: &'a Self) -> Self {
        Self {
            form: Form::Host(shape),
            ..*shape
        }
    }

    /// A struct or union whose size and alignment are known.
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
        (shape.size, shape.align) = (size, align);
        shape.form = Form::Record(Record {
            name,
            spelling,
            is_union,
            fields,
        });
        shape.layout = Fingerprint(is_union as u128)
            .with(1 << 127)
            .with(size as u128)
            .with(align as u128);
        shape.identity = shape.layout.with_text(name);
        let (mut rest, mut covered) = (fields, 0);
        while let [field, after @ ..] = rest {
            let (part, place) = (field.shape, field.key.with(field.offset as u128).0);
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
            (rest, covered) = (after, covered + part.size);
        }
        shape.has_padding = !is_union && (shape.has_padding || covered < size);
        shape
    }

    /// A struct or union whose size and alignment follow from its fields by C's rule.
    pub const fn open_record(
        name: &'a str,
        spelling: &'a str,
        is_union: bool,
        fields: &'a [Field<'a>],
        pack: usize,
        align: u64,
    ) -> Self {
        let (mut rest, mut placer) = (fields, Placer::new(is_union, align));
        while let [field, after @ ..] = rest {
            field.place(&mut placer, pack);
            rest = after;
        }
        let (size, align) = (placer.size() as usize, placer.align as usize);
        Self::record(name, spelling, is_union, fields, size, align)
    }

    /// Tells a struct that has no name from the others in its source.
    pub const fn numbered(mut self, number: usize) -> Self {
        self.identity = self.identity.with(number as u128);
        self
    }

    /// Notes that a struct's name cannot be a typedef's in OpenCL C.
    pub const fn with_reserved_name(mut self) -> Self {
        self.has_reserved_name = true;
        self
    }

    /// What it is on the host's side, where spellings mean nothing.
    pub const fn plain_form(&self) -> Form<'a> {
        match self.form {
            Form::Host(shape) => shape.plain_form(),
            Form::Spelled(_, scalar) | Form::Opaque(scalar) => Form::Scalar(scalar),
            form => form,
        }
    }

    /// It without its array lengths.
    pub const fn element(&self) -> &Self {
        let mut element = self;
        while let Form::Array(inner, _) = element.plain_form() {
            element = inner;
        }
        element
    }

    /// The integer type that it is, if it is one.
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
