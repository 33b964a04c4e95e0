//! This module copies the types that kernels use into the output `Unit`. It drops their qualifiers,
//! and lists each struct and enum after the types that it holds.

use super::Binder;
use crate::tree::Definition;
use clbind_model::{Enum, Field, Length, Names, Record, Type};
use std::sync::Arc;

impl Binder<'_> {
    /// Returns `ty` as the output `Unit` stores it, without qualifiers, and adds the structs,
    /// unions and enums that it holds to the unit. The size of `ty` must have been worked out
    /// without an error, which also bounds the depth of this recursion.
    pub(super) fn lower(&mut self, ty: &Type) -> Type {
        match ty {
            Type::Record(index) | Type::Enum(index) => self.lower_tagged(*index),
            Type::Pointer(pointee) => {
                if let Type::Record(index) | Type::Enum(index) = *pointee.base() {
                    self.pointed_to.push(index);
                }
                Type::Pointer(Arc::new(Type::Void.into()))
            }
            Type::Array(element, Length::Unstated) => self.lower(element).array(Length::Fixed(0)),
            Type::Array(element, length) => self.lower(element).array(length.clone()),
            _ => ty.clone(),
        }
    }

    /// Adds to the output `Unit` the named structs, unions and enums that pointer fields point to,
    /// since the host fills buffers of those types too.
    pub(super) fn lower_pointees(&mut self) {
        while let Some(index) = self.pointed_to.pop() {
            let tagged = &self.declarations.tagged[index];
            if tagged.tag.is_some() || !tagged.typedefs.is_empty() {
                self.lower_tagged(index);
            }
        }
    }

    /// Adds the struct, union or enum at this index to the output `Unit`, unless it is already
    /// there, and returns its type.
    fn lower_tagged(&mut self, index: usize) -> Type {
        if let Some(ty) = self.lowered.get(&index) {
            return ty.clone();
        }
        let tagged = &self.declarations.tagged[index];
        let sources = self.declarations.sources;
        let Some(Ok(content)) = &self.declarations.tree.definitions[index] else {
            return Type::Void;
        };
        let to_text = |symbol| sources.symbols.text(symbol).to_owned();
        let names = Names {
            tag: tagged.tag.map(to_text),
            typedefs: tagged.typedefs.iter().copied().map(to_text).collect(),
        };
        let location = sources
            .location(sources.call_site(tagged.at))
            .unwrap_or_default();
        let comment = tagged
            .declaration
            .and_then(|declaration| self.comment(declaration));
        let ty = match content {
            Definition::Record(members) => {
                let fields = members.fields.iter();
                let fields = fields
                    .map(|(name, ty)| Field {
                        name: name.as_deref().map(str::to_owned),
                        ty: self.lower(ty),
                    })
                    .collect();
                let is_union = members.is_union;
                let layout = members.layout.clone();
                self.unit.types.records.push(Record {
                    names,
                    is_union,
                    fields,
                    layout,
                    location,
                    comment,
                });
                Type::Record(self.unit.types.records.len() - 1)
            }
            &Definition::Enum(integer, ref constants) => {
                let constants = constants
                    .iter()
                    .map(|(name, number)| (name.to_string(), *number))
                    .collect();
                self.unit.types.enums.push(Enum {
                    names,
                    integer,
                    constants,
                    location,
                    comment,
                });
                Type::Enum(self.unit.types.enums.len() - 1)
            }
        };
        self.lowered.insert(index, ty.clone());
        ty
    }
}
