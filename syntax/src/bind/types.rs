//! Turning declared types into those of the model.

use super::Binder;
use crate::lex::symbol;
use crate::parse::{Content, Count, Shape, Ty};
use crate::{Enum, Field, Length, Names, Record, Type};

impl Binder<'_> {
    /// `ty` must have an extent, which also bounds the depth of this walk.
    pub(super) fn lower(&mut self, ty: &Ty) -> Type {
        match &*ty.shape {
            Shape::Scalar(scalar) => Type::Scalar(*scalar),
            Shape::Vector(scalar, lanes) => Type::Vector(*scalar, *lanes),
            Shape::Spelled(name, scalar) => Type::Spelled(name, *scalar),
            Shape::Generic(name) => Type::Generic(self.text(*name).to_owned()),
            Shape::Host(name) => Type::Host(self.text(*name).to_owned()),
            Shape::Tagged(index) => self.lower_tagged(*index),
            Shape::Pointer(pointee) => {
                if let Shape::Tagged(index) = *pointee.base().shape {
                    self.pointed_to.push(index);
                }
                Type::Address
            }
            Shape::Array(element, count) => {
                let length = match count {
                    Count::Fixed(length) => Length::Fixed(*length),
                    Count::Generic(name) => Length::Generic(self.text(*name).to_owned()),
                    Count::Unstated | Count::Flawed(_) => Length::Fixed(0),
                };
                Type::Array(Box::new(self.lower(element)), length)
            }
            Shape::Void
            | Shape::Function(..)
            | Shape::Image(_)
            | Shape::Sampler
            | Shape::Flawed(_) => Type::Void,
        }
    }

    /// Adds the types that stored pointers lead to, since the host fills their buffers too.
    pub(super) fn lower_pointees(&mut self) {
        while let Some(index) = self.pointed_to.pop() {
            let tagged = &self.found.tagged[index];
            if tagged.tag.is_some() || !tagged.typedefs.is_empty() {
                self.lower_tagged(index);
            }
        }
    }

    fn lower_tagged(&mut self, index: usize) -> Type {
        if let Some(ty) = self.lowered.get(&index) {
            return ty.clone();
        }
        let (tagged, sources) = (&self.found.tagged[index], self.found.sources);
        let Some(Ok(content)) = &tagged.content else {
            return Type::Void;
        };
        let own = |symbol| sources.symbols.text(symbol).to_owned();
        let names = Names {
            tag: tagged.tag.map(own),
            typedefs: tagged.typedefs.iter().copied().map(own).collect(),
        };
        let location = sources
            .location(sources.site(tagged.at))
            .unwrap_or_default();
        let comment = tagged
            .declaration
            .and_then(|declaration| self.comment(declaration));
        let ty = match content {
            Content::Record(members) => {
                let fields = members.fields.iter();
                let fields = fields
                    .map(|(name, ty)| Field {
                        name: name.map(own),
                        ty: self.lower(ty),
                    })
                    .collect();
                let (is_union, layout) = (tagged.keyword == symbol::UNION, members.layout.clone());
                self.unit.records.push(Record {
                    names,
                    is_union,
                    fields,
                    layout,
                    location,
                    comment,
                });
                Type::Record(self.unit.records.len() - 1)
            }
            &Content::Enum(integer, ref constants) => {
                let constants = constants
                    .iter()
                    .map(|&(name, number)| (own(name), number))
                    .collect();
                self.unit.enums.push(Enum {
                    names,
                    integer,
                    constants,
                    location,
                    comment,
                });
                Type::Enum(self.unit.enums.len() - 1)
            }
        };
        self.lowered.insert(index, ty.clone());
        ty
    }
}
