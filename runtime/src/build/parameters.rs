//! Confirms a checked kernel's parameters. The `#if` branches that the device takes may give a
//! parameter another type than `#[kernel]` read.

use super::Signatures;
use super::mirror::Mirror;
use bumpalo::Bump;
use clbind_model::shape::{Form, Shape, has_same_bytes};
use clbind_model::{Access, Field, Passing, Qualified, Record, Space, Type, Types};
use clbind_syntax::tree::Tree;
use std::collections::HashMap;

/// Returns whether a kernel's parameter accepts the argument that `passing` describes. `ty` is the parameter's type
/// in the `#if` branches that the device takes.
pub(super) fn is_passed_as(
    tree: &Tree,
    ty: &Qualified,
    passing: &Passing<&Shape>,
    chosen: &Signatures,
) -> bool {
    let agrees = |ty: &Qualified, expected: &Shape| {
        let mut lowering = Lowering {
            tree,
            types: Types::default(),
            indices: HashMap::new(),
        };
        let Some(lowered) = lowering.lower(ty) else {
            return false;
        };
        let arena = Bump::new();
        let found = Mirror::new(&arena, &lowering.types, chosen).shape(&lowered);
        found.is_some_and(|found| has_same_bytes(expected, found))
    };
    match (&ty.bare, passing) {
        (Type::Pointer(to), Passing::Pointer(pointer)) => {
            to.qualifiers.space.unwrap_or(Space::Private) == pointer.space
                && (matches!(pointer.element.form, Form::Void) || agrees(to, pointer.element))
        }
        (Type::Image(kind), Passing::Image(read, access)) => {
            kind == read && ty.qualifiers.access.unwrap_or(Access::ReadOnly) == *access
        }
        (Type::Sampler, Passing::Sampler) => true,
        (Type::Pointer(_) | Type::Image(_) | Type::Sampler, _) => false,
        (_, Passing::Value(shape)) => agrees(ty, shape),
        _ => false,
    }
}

/// Copies the structs and unions that a type holds from the syntax tree into the table `types`. Each is added after
/// the structs and unions that it contains.
struct Lowering<'t> {
    tree: &'t Tree,
    types: Types,
    /// For each record that has been copied, its index in `types`, by its index in the tree.
    indices: HashMap<usize, usize>,
}

impl Lowering<'_> {
    /// Returns `ty` with indices into `self.types`. The result is `None` if the type has no size,
    /// or if a typedef's alignment pads it.
    fn lower(&mut self, ty: &Qualified) -> Option<Type> {
        let (size, _) = self.tree.size_and_align(ty)?;
        let lowered = match &ty.bare {
            Type::Array(element, length) => self.lower(element)?.array(length.clone()),
            Type::Enum(_) => Type::Spelled("enum", self.tree.scalar(ty)?),
            &Type::Record(index) => Type::Record(self.lower_record(index)?),
            other => other.clone(),
        };
        let (lowered_size, _) = self.types.size_and_align(&lowered)?;
        (lowered_size == size).then_some(lowered)
    }

    /// Copies the tree's record with this index, once, and returns its index in `self.types`.
    fn lower_record(&mut self, index: usize) -> Option<usize> {
        if let Some(&known) = self.indices.get(&index) {
            return Some(known);
        }
        let members = self.tree.members(&Type::Record(index))?;
        let mut fields = Vec::new();
        for (name, ty) in &members.fields {
            fields.push(Field {
                name: name.as_deref().map(str::to_owned),
                ty: self.lower(ty)?,
            });
        }
        let new_index = self.types.records.len();
        self.types.records.push(Record {
            names: Default::default(),
            is_union: members.is_union,
            fields,
            layout: members.layout.clone(),
            location: Default::default(),
            comment: None,
        });
        self.indices.insert(index, new_index);
        Some(new_index)
    }
}
