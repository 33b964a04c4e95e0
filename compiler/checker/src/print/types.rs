//! Types in the checked program: a `bool` is a byte, and a pointer is a struct.

use super::Printer;
use crate::reach::Reach;
use crate::refusal::{Result, refuse};
use clbind_model::{Length, Qualified, Qualifiers, Scalar, Space, Span, Type};
use clbind_syntax::tree::{ExpressionKind, Tree};
use clbind_syntax::{TypePrinter, Unary};
use std::collections::HashMap;

/// What the kernel's types say about all of its memory.
pub(super) struct Facts {
    /// The greatest alignment of what is pointed to, for each [`Space`].
    alignments: [u64; 5],
    /// Whether a cast or a pointer to a field could show bytes that belong to no field or lane, and so have no value.
    pub shows_padding: bool,
}

impl Facts {
    pub(super) fn of(tree: &Tree, reach: &Reach) -> Self {
        let (mut alignments, mut leaves_types, mut has_padding) = ([1; 5], false, false);
        let mut known = HashMap::new();
        for &id in &reach.functions {
            let function = tree.function(id);
            for expression in tree.expressions_of(function) {
                has_padding |= is_padded(tree, &expression.ty, &mut known);
                let Type::Pointer(to) = &expression.ty.bare else {
                    continue;
                };
                let space = to.qualifiers.space.unwrap_or(Space::Generic) as usize;
                alignments[space] =
                    alignments[space].max(tree.size_and_align(to).map_or(1, |it| it.1));
                use ExpressionKind::{Cast, Convert, Member};
                leaves_types |= match expression.kind {
                    Cast(from) | Convert(from) => {
                        let is_field = matches!(
                            (&tree[from].kind, &tree[from].ty.bare),
                            (Member(..), Type::Array(..))
                        );
                        is_field
                            || tree[from]
                                .ty
                                .inner()
                                .is_some_and(|from| from.bare != to.bare)
                    }
                    ExpressionKind::Unary(Unary::Address, of) => {
                        matches!(tree[of].kind, Member(..))
                    }
                    _ => false,
                };
            }
        }
        Self {
            alignments,
            shows_padding: leaves_types && has_padding,
        }
    }

    pub(super) fn alignment(&self, space: Space) -> u64 {
        self.alignments[space as usize].max(self.alignments[Space::Generic as usize])
    }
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

pub(super) fn is_bool(ty: &Type) -> bool {
    matches!(ty, Type::Spelled("bool", _))
}

pub(super) fn number_name(scalar: Scalar, lanes: u8) -> String {
    if lanes == 1 {
        scalar.name().into()
    } else {
        format!("{}{lanes}", scalar.name())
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

    /// The scalar and the lanes of a number.
    pub(super) fn number(&self, ty: &Type) -> Option<(Scalar, u8)> {
        match *ty {
            Type::Vector(scalar, lanes) => Some((scalar, lanes)),
            _ => Some((self.tree.scalar(ty)?, 1)),
        }
    }

    /// Declares a private variable, or with no name, names a type.
    pub(super) fn declare(&mut self, ty: &Qualified, name: &str, span: Span) -> Result<String> {
        let qualifiers = Qualifiers {
            access: ty.qualifiers.access,
            ..Qualifiers::NONE
        };
        if let Type::Pointer(to) = &ty.bare {
            let pointer = self.pointer_type(self.space(to.qualifiers));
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
        match (&ty.bare, self.tree.size_and_align(ty)) {
            (_, Some(known)) => Ok(known),
            // As in GNU C.
            (Type::Void, _) => Ok((1, 1)),
            (Type::Opaque("event_t"), _) => Ok((4, 4)),
            (Type::Array(element, Length::Fixed(length)), _)
                if element.bare == Type::Opaque("event_t") =>
            {
                Ok((4 * length, 4))
            }
            _ => {
                self.type_printer().declare(ty, "")?;
                refuse(
                    span,
                    "the size of this type is not known",
                    "give it a complete type",
                )
            }
        }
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
