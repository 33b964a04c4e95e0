//! What a tree knows of its types: their fields, scalars and layouts.

use super::{Definition, Members, Tree};
use clbind_model::{Layout, Length, Qualified, Qualifiers, Scalar, Space, Type};

impl Tree {
    /// Returns the fields of `ty`, if it is a struct or union with a valid definition.
    pub fn members(&self, ty: &Type) -> Option<&Members> {
        match ty {
            Type::Record(index) => match &self.definitions[*index] {
                Some(Ok(Definition::Record(members))) => Some(members),
                _ => None,
            },
            _ => None,
        }
    }

    /// Returns the scalar type that represents a number, a `bool` or an enum, and `None` for other
    /// types.
    pub fn scalar(&self, ty: &Type) -> Option<Scalar> {
        match ty {
            Type::Scalar(scalar) => Some(*scalar),
            Type::Spelled(name, scalar) if !name.starts_with("atomic") => Some(*scalar),
            Type::Enum(index) => match &self.definitions[*index] {
                Some(Ok(Definition::Enum(scalar, _))) => Some(*scalar),
                _ => None,
            },
            _ => None,
        }
    }

    /// Returns the address space that a pointer points to, given the qualifiers of its pointee.
    pub fn space(&self, qualifiers: Qualifiers) -> Space {
        let unstated = if self.has_generic_space {
            Space::Generic
        } else {
            Space::Private
        };
        qualifiers.space.unwrap_or(unstated)
    }

    /// Returns a type's size and alignment on a 64-bit device, if they are known.
    pub fn size_and_align(&self, ty: &Qualified) -> Option<(u64, u64)> {
        let aligned_to_size = |size: usize| (size as u64, size as u64);
        let (size, align) = match &ty.bare {
            Type::Vector(scalar, lanes) => aligned_to_size(scalar.vector_size(*lanes)),
            Type::Spelled(_, scalar) => aligned_to_size(scalar.size()),
            Type::Pointer(_) => aligned_to_size(8),
            Type::Array(element, Length::Fixed(length)) => {
                let (size, align) = self.size_and_align(element)?;
                (
                    size.checked_mul(*length)?.checked_next_multiple_of(align)?,
                    align,
                )
            }
            Type::Record(_) => match self.members(ty)?.layout {
                Layout::Fixed { size, align, .. } => (size, align),
                Layout::Open { .. } => return None,
            },
            _ => aligned_to_size(self.scalar(ty)?.size()),
        };
        Some((size, ty.align.unwrap_or(align)))
    }

    /// Gives `size_t` and its kin the size of the device's addresses. Any other type is returned as it is.
    pub(crate) fn sized_for_device(&self, ty: Type) -> Type {
        match ty {
            Type::Spelled(name, scalar) if self.has_narrow_addresses && name.ends_with("_t") => {
                let narrow = match scalar.is_signed_integer() {
                    true => Scalar::Int,
                    false => Scalar::Uint,
                };
                Type::Spelled(name, narrow)
            }
            other => other,
        }
    }

    /// Returns the offset in bytes of a field of a struct or union, if its layout is known.
    pub fn offset(&self, record: &Type, field: usize) -> Option<u64> {
        match &self.members(record)?.layout {
            Layout::Fixed { offsets, .. } => Some(offsets[field]),
            Layout::Open { .. } => None,
        }
    }
}
