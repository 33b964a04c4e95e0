//! The IR's types. A `bool` is a `uchar` here, and an enum or a `size_t` is its integer.

use super::{ExpressionId, Id, Module};
use clbind_model::checks::BUFFER_ALIGNMENT;
use clbind_model::{Access, ImageKind, Scalar, Space};
use std::fmt;

pub type ArrayId = Id<Array>;
pub type RecordId = Id<Record>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Void,
    Numeric(Numeric),
    Pointer(Pointer),
    Array(ArrayId),
    Record(RecordId),
    Image(ImageKind, Option<Access>),
    Sampler,
    /// A type that only built-in functions look into, such as `atomic_int`, with its name and size.
    Opaque(&'static str, u8),
}

/// A scalar type, which has one lane, or a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Numeric {
    pub scalar: Scalar,
    pub lanes: u8,
}

/// The type of a pointer that carries its bounds.
///
/// Its value is an [`Object`](super::Object) and an index, which is a `ulong` that wraps. Arithmetic
/// changes only the index, and an address is formed only by an access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    pub space: Space,
    /// The type in whose size the pointer's index counts. An access through the pointer may read or write another type.
    pub unit: Numeric,
}

#[derive(PartialEq, Eq)]
pub struct Array {
    pub element: Type,
    pub length: u64,
}

/// A struct or a union.
pub struct Record {
    /// The type's name in the emitted program, with its keyword.
    pub name: String,
    pub fields: Vec<Field>,
    pub is_union: bool,
    pub size: u64,
    pub align: u64,
    /// Whether some of its bytes, at any depth, belong to no field.
    pub has_padding: bool,
}

pub struct Field {
    /// The field's name in the emitted program.
    pub name: String,
    pub ty: Type,
    pub offset: u64,
}

impl Pointer {
    /// Whether each object in this pointer's address space starts at a multiple of `align`, if it is accessed with that
    /// alignment.
    pub fn has_base_aligned_to(self, align: u64) -> bool {
        matches!(self.space, Space::Private | Space::Global) && align <= BUFFER_ALIGNMENT
    }
}

impl Numeric {
    pub const BYTE: Self = Self::scalar(Scalar::Uchar);
    pub const INT: Self = Self::scalar(Scalar::Int);
    pub const UINT: Self = Self::scalar(Scalar::Uint);
    pub const LONG: Self = Self::scalar(Scalar::Long);
    pub const ULONG: Self = Self::scalar(Scalar::Ulong);

    pub const fn scalar(scalar: Scalar) -> Self {
        Self { scalar, lanes: 1 }
    }

    pub fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub fn is_float(self) -> bool {
        self.scalar.is_float()
    }

    pub fn is_signed(self) -> bool {
        self.scalar.is_signed_integer()
    }

    /// The size in bytes, in which a vector of three lanes counts as one of four.
    pub fn size(self) -> u64 {
        self.scalar.vector_size(self.lanes) as u64
    }

    /// The type of one lane.
    pub fn lane(self) -> Self {
        Self::scalar(self.scalar)
    }

    pub fn with_lanes(self, lanes: u8) -> Self {
        Self { lanes, ..self }
    }

    /// The signed integers of the same size and number of lanes.
    pub fn signed(self) -> Self {
        self.sized_among([Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long])
    }

    /// The unsigned integers of the same size and number of lanes.
    pub fn unsigned(self) -> Self {
        self.sized_among([Scalar::Uchar, Scalar::Ushort, Scalar::Uint, Scalar::Ulong])
    }

    fn sized_among(self, scalars: [Scalar; 4]) -> Self {
        let scalar = scalars[self.scalar.size().ilog2() as usize];
        Self { scalar, ..self }
    }

    /// The type of a comparison of two such values: `int` for scalars, and signed lanes for vectors.
    pub fn comparison(self) -> Self {
        if self.is_vector() {
            self.signed()
        } else {
            Self::INT
        }
    }
}

/// Writes the type's name in OpenCL C.
impl fmt::Display for Numeric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.scalar.name())?;
        if self.is_vector() {
            write!(f, "{}", self.lanes)?;
        }
        Ok(())
    }
}

impl From<Numeric> for Type {
    fn from(numeric: Numeric) -> Self {
        Self::Numeric(numeric)
    }
}

impl Type {
    /// A pointer whose index counts bytes.
    pub fn byte_pointer(space: Space) -> Self {
        let unit = Numeric::BYTE;
        Self::Pointer(Pointer { space, unit })
    }

    pub fn numeric(self) -> Option<Numeric> {
        match self {
            Self::Numeric(numeric) => Some(numeric),
            _ => None,
        }
    }

    pub fn pointer(self) -> Option<Pointer> {
        match self {
            Self::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }

    /// Whether a value of this type refers to an [`Object`](super::Object).
    pub fn refers_to_object(self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Image(..))
    }
}

impl Module {
    pub fn array_type(&mut self, element: Type, length: u64) -> Type {
        let array = Array { element, length };
        let known = self.arrays.iter().find(|(_, other)| **other == array);
        let known = known.map(|(id, _)| id);
        Type::Array(known.unwrap_or_else(|| self.arrays.add(array)))
    }

    /// The innermost element type of an array. Any other type is returned as it is.
    pub fn innermost_element(&self, mut ty: Type) -> Type {
        while let Type::Array(id) = ty {
            ty = self.arrays[id].element;
        }
        ty
    }

    /// The bytes that a value takes in memory. A type that is never kept in memory counts as 8.
    pub fn size_of(&self, ty: Type) -> u64 {
        match ty {
            Type::Numeric(numeric) => numeric.size(),
            Type::Array(id) => {
                let array = &self.arrays[id];
                self.size_of(array.element).saturating_mul(array.length)
            }
            Type::Record(id) => self.records[id].size,
            Type::Opaque(_, size) => size.into(),
            Type::Void | Type::Pointer(_) | Type::Image(..) | Type::Sampler => 8,
        }
    }

    /// The alignment that a type has when nothing raises or lowers it.
    pub fn align_of(&self, ty: Type) -> u64 {
        match self.innermost_element(ty) {
            Type::Record(id) => self.records[id].align,
            element => self.size_of(element),
        }
    }

    /// Whether a pointer's type alone shows that its address is a multiple of `align`. Global memory and private variables
    /// are aligned for all the accesses that may reach them.
    pub fn is_aligned_by_type(&self, pointer: ExpressionId, align: u64) -> bool {
        let is_aligned = |ty: Pointer| ty.has_base_aligned_to(align) && ty.unit.size() >= align;
        align == 1 || self.type_of(pointer).pointer().is_some_and(is_aligned)
    }

    /// Whether the emitted program must be ready for a misaligned address in an access.
    pub fn may_be_misaligned(&self, access: &super::Access) -> bool {
        access.may_be_misaligned && !self.is_aligned_by_type(access.pointer, access.align)
    }

    /// Whether some bytes of a value of this type belong to no lane and no field.
    pub fn has_padding(&self, ty: Type) -> bool {
        match self.innermost_element(ty) {
            Type::Record(id) => self.records[id].has_padding,
            Type::Numeric(numeric) => numeric.lanes == 3,
            _ => false,
        }
    }
}
