//! The rules by which a source's [`Type`] becomes a [`Shape`](super::Shape).
//!
//! A recipe names the constructor of a shape and its arguments. `#[kernel]` writes that call into a constant, since
//! only rustc knows the generics. The runtime calls the constructor directly.

use crate::{Layout, Length, Scalar, Type, Types};

/// How to construct the shape of a type.
pub enum Recipe<'t> {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    /// The arguments of [`Shape::spelled`](super::Shape::spelled).
    Spelled(String, Scalar),
    /// The argument of [`Shape::opaque`](super::Shape::opaque).
    Opaque(Scalar),
    Array(&'t Type, &'t Length),
    /// The struct or union with this index, which has a [`RecordRecipe`].
    Record(usize),
    /// The Rust type that was chosen for the generic of this name.
    Generic(&'t str),
    /// The Rust type that `types(...)` lists under this name.
    Host(&'t str),
}

/// How to construct the shape of a struct or union.
pub struct RecordRecipe<'t> {
    /// The name that messages use.
    pub name: &'t str,
    /// How OpenCL C that is appended to the source can name the type. It is empty if the type has no name.
    pub spelling: String,
    pub is_union: bool,
    pub fields: Vec<FieldRecipe<'t>>,
    pub size: RecordSize,
    /// For a type with no name, the number that distinguishes it from the others in its source.
    pub number: Option<usize>,
}

/// How to construct one field of a shape.
pub struct FieldRecipe<'t> {
    /// The field's name, which is made up for an anonymous member.
    pub name: String,
    pub is_anonymous: bool,
    /// The field's offset in bytes. It is 0 where the offset is still to be computed.
    pub offset: u64,
    pub ty: &'t Type,
}

/// The size and alignment of a struct or union, or the rule that gives them.
#[derive(Clone, Copy)]
pub enum RecordSize {
    /// The size and the alignment in bytes, which follow from the OpenCL C source alone.
    Fixed { size: u64, align: u64 },
    /// The layout depends on Rust types, and follows C's rule. No field is aligned to more than
    /// `pack` bytes, and the whole is aligned to at least `min_align`.
    Computed { pack: u64, min_align: u64 },
}

/// A limit on the alignment of fields that no type reaches.
const NO_PACKING: u64 = 1 << 30;

impl Types {
    /// Returns how to construct the shape of a type that a kernel can be bound with.
    pub fn recipe<'t>(&self, ty: &'t Type) -> Recipe<'t> {
        match ty {
            &Type::Scalar(scalar) => Recipe::Scalar(scalar),
            &Type::Vector(scalar, lanes) => Recipe::Vector(scalar, lanes),
            &Type::Spelled(spelling, scalar) => Recipe::Spelled(spelling.to_owned(), scalar),
            Type::Pointer(_) => Recipe::Opaque(Scalar::Ulong),
            &Type::Enum(index) => {
                let definition = &self.enums[index];
                match definition.names.in_source("enum") {
                    Some(spelling) => Recipe::Spelled(spelling, definition.integer),
                    None => Recipe::Opaque(definition.integer),
                }
            }
            Type::Array(element, length) => Recipe::Array(element, length),
            &Type::Record(index) => Recipe::Record(index),
            Type::Generic(name) => Recipe::Generic(name),
            Type::Host(name) => Recipe::Host(name),
            _ => Recipe::Void,
        }
    }

    /// Returns how to construct the shape of the struct or union with this index.
    pub fn record_recipe(&self, index: usize) -> RecordRecipe<'_> {
        let record = &self.records[index];
        let keyword = if record.is_union { "union" } else { "struct" };
        let spelling = record.names.in_source(keyword);
        let named_fields = record.field_names().into_iter().zip(&record.fields);
        let fields = named_fields
            .enumerate()
            .map(|(position, (name, field))| FieldRecipe {
                name,
                is_anonymous: field.name.is_none(),
                offset: match &record.layout {
                    Layout::Fixed { offsets, .. } => offsets[position],
                    Layout::Open { .. } => 0,
                },
                ty: &field.ty,
            });
        RecordRecipe {
            name: record.names.title().unwrap_or(keyword),
            number: spelling.is_none().then_some(index),
            spelling: spelling.unwrap_or_default(),
            is_union: record.is_union,
            fields: fields.collect(),
            size: match record.layout {
                Layout::Fixed { size, align, .. } => RecordSize::Fixed { size, align },
                Layout::Open { pack, min_align } => RecordSize::Computed {
                    pack: pack.unwrap_or(NO_PACKING),
                    min_align: min_align.unwrap_or(1),
                },
            },
        }
    }
}
