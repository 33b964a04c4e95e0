//! The tree's types as the IR's.

use super::Lowerer;
use crate::ir::{self, Field, Numeric, Record};
use crate::refusal::{Result, refuse};
use clbind_model::{ErrorKind, Layout, Length, Qualified, Space, Span, Type};
use clbind_syntax::TypePrinter;
use clbind_syntax::tree::{self, Members, Tree};

/// What stands for a type that is not understood.
const PLACEHOLDER: ir::Type = ir::Type::Numeric(Numeric::INT);

/// The numeric type that a number, a `bool` or an enum computes as.
pub(super) fn numeric(tree: &Tree, ty: &Type) -> Option<Numeric> {
    match *ty {
        Type::Vector(scalar, lanes) => Some(Numeric { scalar, lanes }),
        // These live only on the device, where each fits an `int`.
        Type::Opaque("event_t" | "memory_order" | "memory_scope") => Some(Numeric::INT),
        _ => tree.scalar(ty).map(Numeric::scalar),
    }
}

/// The type that an expression points to, if it is a pointer.
pub(super) fn pointee(tree: &Tree, id: tree::ExpressionId) -> Option<&Qualified> {
    match &tree[id].ty.bare {
        Type::Pointer(to) => Some(to),
        _ => None,
    }
}

pub(super) fn is_array(tree: &Tree, id: tree::ExpressionId) -> bool {
    matches!(tree[id].ty.bare, Type::Array(..))
}

/// Whether a variable of this type stays `volatile` in the IR. A pointer, an image or a sampler does not, since
/// dropping the qualifier there cannot change any result.
pub(super) fn is_volatile(ty: &Qualified) -> bool {
    match &ty.bare {
        Type::Pointer(_) | Type::Image(_) | Type::Sampler => false,
        Type::Array(element, _) => ty.qualifiers.is_volatile || is_volatile(element),
        _ => ty.qualifiers.is_volatile,
    }
}

impl<'a> Lowerer<'a> {
    /// What names and defines the records of the emitted program.
    pub(super) fn type_printer(&self) -> TypePrinter<'a> {
        TypePrinter {
            tree: self.tree,
            prefix: "f_",
            is_plain: true,
        }
    }

    pub(super) fn type_of(&mut self, id: tree::ExpressionId) -> Result<ir::Type> {
        let expression = &self.tree[id];
        self.ty(&expression.ty, expression.span)
    }

    /// The type of a variable or a value. `span` is where an error is reported.
    pub(super) fn ty(&mut self, ty: &Qualified, span: Span) -> Result<ir::Type> {
        match &ty.bare {
            Type::Pointer(to) => Ok(ir::Type::byte_pointer(self.space_of(to))),
            _ => self.stored_type(ty, span),
        }
    }

    /// The address space of what a pointer points to.
    pub(super) fn space_of(&self, pointee: &Qualified) -> Space {
        self.tree.space(pointee.qualifiers)
    }

    /// A type as memory holds it. A pointer there is a `ulong`.
    pub(super) fn stored_type(&mut self, ty: &Qualified, span: Span) -> Result<ir::Type> {
        if let Some(numeric) = numeric(self.tree, ty) {
            return Ok(numeric.into());
        }
        Ok(match &ty.bare {
            Type::Void => ir::Type::Void,
            Type::Pointer(_) => Numeric::ULONG.into(),
            Type::Spelled(name, scalar) => ir::Type::Opaque(name, scalar.size() as u8),
            Type::Image(kind) => ir::Type::Image(*kind, ty.qualifiers.access),
            Type::Sampler => ir::Type::Sampler,
            Type::Array(element, length) => {
                let element = self.stored_type(element, span)?;
                match length {
                    Length::Fixed(length) => self.ir.module.array_type(element, *length),
                    Length::Unstated => self.ir.module.array_type(element, 0),
                    Length::Generic(_) | Length::Error(_) => self.unknown_type(ty, span),
                }
            }
            &Type::Record(index) => match self.records.get(&index) {
                Some(&id) => ir::Type::Record(id),
                None => self.record(ty, index, span)?,
            },
            Type::Opaque(name) => {
                let message = format!("the uses of `{name}` cannot be checked");
                return refuse(span, message, "use buffers and plain images");
            }
            Type::Scalar(_)
            | Type::Vector(..)
            | Type::Enum(_)
            | Type::Generic(_)
            | Type::Host(_)
            | Type::Function(..)
            | Type::Error(_) => self.unknown_type(ty, span),
        })
    }

    /// Notes a type whose layout is not known, and returns a placeholder for it. The kernel is not refused, since the
    /// type may be a Rust struct, whose layout the macro does not know but the build at run time does.
    fn unknown_type(&mut self, ty: &Qualified, span: Span) -> ir::Type {
        let readers_error = self.type_printer().declare(ty, "").err();
        self.note_gap(readers_error.unwrap_or_else(|| {
            let message = "the size of this type is not known";
            ErrorKind::Unsupported.at(span, message, "give it a complete type")
        }));
        PLACEHOLDER
    }

    fn record(&mut self, ty: &Qualified, index: usize, span: Span) -> Result<ir::Type> {
        let Some(Members {
            is_union,
            fields: declared,
            layout:
                Layout::Fixed {
                    size,
                    align,
                    offsets,
                    ..
                },
            ..
        }) = self.tree.members(ty)
        else {
            return Ok(self.unknown_type(ty, span));
        };
        let mut fields = Vec::new();
        for (position, ((_, field), &offset)) in declared.iter().zip(offsets).enumerate() {
            fields.push(Field {
                name: self.type_printer().field(ty, position),
                ty: self.stored_type(field, span)?,
                offset,
            });
        }

        let module = &self.ir.module;
        let sizes = fields.iter().map(|field| module.size_of(field.ty));
        let filled = if *is_union {
            sizes.min().unwrap_or(0)
        } else {
            sizes.sum()
        };
        let has_padding = filled < *size || fields.iter().any(|it| module.has_padding(it.ty));
        let record = Record {
            name: self.type_printer().declare(&ty.bare.clone().into(), "")?,
            fields,
            is_union: *is_union,
            size: *size,
            align: *align,
            has_padding,
        };
        let id = self.ir.module.records.add(record);
        self.records.insert(index, id);
        Ok(ir::Type::Record(id))
    }

    /// The size and the alignment of what a pointer points to. `void` has one byte, as in GNU C.
    pub(super) fn size_and_align(&mut self, ty: &Qualified, span: Span) -> Result<(u64, u64)> {
        if let Some(known) = self.tree.size_and_align(ty) {
            return Ok(known);
        }
        Ok(match self.stored_type(ty, span)? {
            ir::Type::Void => (1, 1),
            stored => (
                self.ir.module.size_of(stored),
                self.ir.module.align_of(stored),
            ),
        })
    }
}
