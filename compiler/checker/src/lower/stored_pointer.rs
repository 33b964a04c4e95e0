//! Pointers that are kept in private memory: in a struct, in an array, or in a variable whose address is taken.
//!
//! Such a pointer is stored as a `ulong` that holds an offset and the number of an object, but no bounds. A load looks the
//! object up again, so no bytes can forge an address or a length. The stage `unpack` adds those lookups, once it is known
//! which objects are stored.

use super::Lowerer;
use crate::ir::{self, ExpressionId, ExpressionKind, Numeric, StatementKind, VariableId};
use crate::refusal::{Result, refuse};
use clbind_model::{Qualified, Space, Span, Type};
use clbind_syntax::Unary;
use clbind_syntax::tree;

/// What the type of a stored pointer says of the objects that it may refer to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PointerKind {
    pub space: Space,
    pub is_const: bool,
}

/// The stores and the loads of pointers in a module.
#[derive(Default)]
pub struct StoredPointers {
    /// Each pointer that is stored.
    pub stores: Vec<(ExpressionId, PointerKind)>,
    pub loads: Vec<PointerLoad>,
}

/// A pointer that is loaded. Lowering declares its variable as null.
#[derive(Clone, Copy)]
pub struct PointerLoad {
    pub variable: VariableId,
    /// The `ulong` that memory held. It may be evaluated more than once.
    pub bits: ExpressionId,
    pub kind: PointerKind,
}

pub(super) fn refuse_shared_pointer<T>(span: Span) -> Result<T> {
    refuse(
        span,
        "a pointer can be kept only in private memory",
        "keep an index here, and add it to the pointer",
    )
}

impl Lowerer<'_> {
    /// The kind of a type that is a pointer.
    pub(super) fn pointer_kind(&self, ty: &Qualified) -> Option<PointerKind> {
        let Type::Pointer(to) = &ty.bare else {
            return None;
        };
        Some(PointerKind {
            space: self.space_of(to),
            is_const: to.qualifiers.is_const,
        })
    }

    /// The kind of the pointer that an expression names, if memory holds that pointer.
    pub(super) fn stored_pointer_at(&self, id: tree::ExpressionId) -> Option<PointerKind> {
        let is_stored = match self.tree[id].kind {
            tree::ExpressionKind::Variable(variable) => self.is_stored_pointer(variable),
            tree::ExpressionKind::Member(..)
            | tree::ExpressionKind::Index(..)
            | tree::ExpressionKind::Unary(Unary::Dereference, _) => true,
            _ => false,
        };
        self.pointer_kind(&self.tree[id].ty).filter(|_| is_stored)
    }

    /// Whether a variable is a pointer that other pointers may reach.
    pub(super) fn is_stored_pointer(&self, id: tree::VariableId) -> bool {
        let ty = &self.tree.variable(id).ty;
        matches!(ty.bare, Type::Pointer(_))
            && (self.function.addressed.contains(&id) || ty.qualifiers.space == Some(Space::Local))
    }

    /// Turns the value that initializes a variable into the form that the variable holds.
    pub(super) fn as_held_by(&mut self, id: tree::VariableId, value: ExpressionId) -> ExpressionId {
        match self.pointer_kind(&self.tree.variable(id).ty) {
            Some(kind) if self.is_stored_pointer(id) => self.pack(value, kind),
            _ => value,
        }
    }

    pub(super) fn pack(&mut self, pointer: ExpressionId, kind: PointerKind) -> ExpressionId {
        if self.ir.type_of(pointer).pointer().is_none() {
            // The value is the zero of an empty initializer, or a placeholder.
            return self.ir.number(0, Numeric::ULONG);
        }
        self.stored_pointers.stores.push((pointer, kind));
        self.ir
            .expression(ExpressionKind::Pack(pointer), Numeric::ULONG)
    }

    pub(super) fn unpack(&mut self, bits: ExpressionId, kind: PointerKind) -> ExpressionId {
        let bits = self.ir.reusable(bits);
        let ty = ir::Type::byte_pointer(kind.space);
        let variable = self.ir.temporary(ty);
        let value = self.ir.zero(ty);
        self.ir.push(StatementKind::Declare { variable, value });
        self.stored_pointers.loads.push(PointerLoad {
            variable,
            bits,
            kind,
        });
        self.ir.variable(variable)
    }
}
