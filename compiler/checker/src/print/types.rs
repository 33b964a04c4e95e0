//! Types in the checked program: a `bool` is a byte, and a pointer is a struct.

use super::Printer;
use crate::origins::{Origins, Set};
use crate::queries::Queries;
use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use clbind_model::{ErrorKind, Qualified, Qualifiers, Scalar, Span, Type};
use clbind_syntax::tree::{ExpressionKind, Tree};
use clbind_syntax::{TypePrinter, Unary};
use std::collections::HashMap;

/// The objects whose bytes a cast, a union or a pointer to a field could show as another type, and
/// those of them that could so show padding, which has no value.
pub(super) fn retyped(tree: &Tree, reach: &Reach, origins: &Origins<'_>) -> (Set, Set) {
    use ExpressionKind::{Cast, Convert, Member};
    let (mut retyped, mut has_padding, mut known) = (Set::new(), false, HashMap::new());
    let mut in_unions = Set::new();
    for id in reach
        .functions
        .iter()
        .flat_map(|&id| tree.function(id).expressions.clone())
    {
        has_padding |= is_padded(tree, &tree[id].ty, &mut known);
        let leaves_type = match (&tree[id].ty.bare, &tree[id].kind) {
            (Type::Pointer(to), &(Cast(from) | Convert(from))) => {
                matches!(
                    (&tree[from].kind, &tree[from].ty.bare),
                    (Member(..), Type::Array(..))
                ) || tree[from]
                    .ty
                    .inner()
                    .is_some_and(|from| from.bare != to.bare)
            }
            (_, &ExpressionKind::Unary(Unary::Address, of)) => matches!(tree[of].kind, Member(..)),
            _ => false,
        };
        if leaves_type {
            retyped.extend(origins.pointed_to(id));
        }
        if let Member(of, _) = tree[id].kind
            && tree
                .members(&tree[of].ty)
                .is_some_and(|members| members.is_union)
        {
            in_unions.extend(origins.objects(of));
        }
    }
    // A compiler knows nothing of a buffer's bytes but what the kernel writes there.
    let is_buffer = |&id: &_| matches!(tree.variable(id).ty.bare, Type::Pointer(_));
    retyped.retain(|id| !is_buffer(id) || origins.is_written(*id));
    (
        &retyped | &in_unions,
        if has_padding { retyped } else { Set::new() },
    )
}

fn is_padded(tree: &Tree, ty: &Type, known: &mut HashMap<usize, bool>) -> bool {
    let (&Type::Record(index), Some(members)) = (ty.element(), tree.members(ty.element())) else {
        return matches!(ty.element(), Type::Vector(_, 3));
    };
    if !known.contains_key(&index) {
        let sizes = members
            .fields
            .iter()
            .map(|field| tree.size_and_align(&field.1).map_or(0, |it| it.0));
        let filled = if members.is_union {
            sizes.min().unwrap_or(0)
        } else {
            sizes.sum()
        };
        let is = filled < members.extent.size
            || members
                .fields
                .iter()
                .any(|field| is_padded(tree, &field.1, known));
        known.insert(index, is);
    }
    known[&index]
}

pub(super) fn number_name(scalar: Scalar, lanes: u8) -> String {
    if lanes == 1 {
        scalar.name().into()
    } else {
        format!("{}{lanes}", scalar.name())
    }
}

/// Whether a variable of this type is `volatile` in the printed program. A pointer is not, since no
/// result can show that.
pub(super) fn is_volatile(ty: &Qualified) -> bool {
    match &ty.bare {
        Type::Pointer(_) | Type::Image(_) | Type::Sampler => false,
        Type::Array(element, _) => ty.qualifiers.is_volatile || is_volatile(element),
        _ => ty.qualifiers.is_volatile,
    }
}

pub(super) fn refuse_stored_pointer<T>(span: Span) -> Result<T> {
    refuse(
        span,
        "a pointer that is kept in memory could be overwritten",
        "keep it in a variable of its own, or keep an index",
    )
}

impl<'a> Printer<'a> {
    pub(super) fn type_printer(&self) -> TypePrinter<'a> {
        TypePrinter {
            tree: self.tree,
            prefix: "f_",
            is_plain: true,
        }
    }

    /// Declares a private variable, or with no name, names a type.
    pub(super) fn declare(&mut self, ty: &Qualified, name: &str, span: Span) -> Result<String> {
        let qualifiers = Qualifiers {
            access: ty.qualifiers.access,
            ..Qualifiers::NONE
        };
        if let Type::Pointer(to) = &ty.bare {
            let pointer = self.pointer_type(self.tree.space(to.qualifiers));
            return Ok(format!("{pointer} {name}").trim_end().to_owned());
        }
        if let Type::Pointer(_) = ty.element() {
            return refuse_stored_pointer(span);
        }
        self.note_type(ty, span)?;
        let bare = unqualified(ty);
        self.type_printer().declare(
            &Qualified {
                bare,
                qualifiers,
                align: None,
            },
            name,
        )
    }

    pub(super) fn type_name(&mut self, ty: &Qualified, span: Span) -> Result<String> {
        self.declare(ty, "", span)
    }

    /// Has the structs in a type defined, or refuses it.
    pub(super) fn note_type(&mut self, ty: &Type, span: Span) -> Result<()> {
        match ty.element() {
            &Type::Record(index) if self.records.insert(index) => {
                let Some(members) = self.tree.members(ty.element()) else {
                    return self
                        .type_printer()
                        .declare(&ty.clone().into(), "")
                        .map(drop);
                };
                if members.is_union {
                    self.size_and_align(&ty.element().clone().into(), span)?;
                }
                if members.is_union && is_padded(self.tree, ty, &mut HashMap::new()) {
                    return refuse(
                        span,
                        "this union's fields do not all fill it, so one could show bytes that have no value",
                        "pad them to one size, with no gaps",
                    );
                }
                members
                    .fields
                    .iter()
                    .try_for_each(|field| self.note_type(&field.1, span))
            }
            Type::Opaque(name) if !matches!(*name, "event_t" | "memory_order" | "memory_scope") => {
                refuse(
                    span,
                    format!("the uses of `{name}` cannot be checked"),
                    "use buffers and plain images",
                )
            }
            Type::Error(error) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    pub(super) fn size_and_align(&self, ty: &Qualified, span: Span) -> Result<(u64, u64)> {
        self.tree.stored_size_and_align(ty).map_or_else(
            || {
                self.type_printer().declare(ty, "")?;
                // Not a refusal, since the build knows the size of a Rust struct, which the macro does not.
                Err(ErrorKind::Unsupported.at(
                    span,
                    "the size of this type is not known",
                    "give it a complete type",
                ))
            },
            Ok,
        )
    }

    /// The initializer that makes a variable zero.
    pub(super) fn zero(&self, ty: &Type) -> &'static str {
        if matches!(ty, Type::Array(..) | Type::Record(_) | Type::Pointer(_)) {
            "{0}"
        } else {
            "0"
        }
    }
}

fn unqualified(ty: &Type) -> Type {
    match ty {
        Type::Array(element, length) => unqualified(element).array(length.clone()),
        _ => ty.clone(),
    }
}
