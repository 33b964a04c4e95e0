//! This module parses the fields of a struct or union.

use super::Parser;
use super::attribute::Attributes;
use super::constraints::is_unknown;
use super::layout::{LayoutRules, Member, lay_out};
use super::redeclaration::redeclaration_error;
use crate::error::{Error, ErrorKind, Result, decided_later};
use crate::lex::{Kind, Symbol, Token, symbol};
use crate::tree::{Definition, Members};
use clbind_model::{Length, Qualified, Type};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

struct Field {
    name: Option<Token>,
    /// The token at which errors about the field are shown.
    at: Token,
    ty: Qualified,
    attributes: Attributes,
}

impl Parser<'_> {
    /// Reads the fields up to the `}` at `close`, and lays them out.
    pub(super) fn members(
        &mut self,
        close: usize,
        is_union: bool,
        attributes: &Attributes,
        at: Token,
    ) -> Result<Definition> {
        let packings = &self.input.packings;
        let packing = packings[..packings.partition_point(|&(from, _)| from < self.cursor)].last();
        let packing = packing.map(|&(_, packing)| packing).unwrap_or_default();
        let mut fields = Vec::new();
        while self.cursor < close {
            self.field_declaration(close, &mut fields)?;
        }
        self.check_fields(&fields, is_union);
        if packing.dependence != 0 {
            return Err(self.sources.dependence_error(at, packing.dependence));
        }
        let mut names = HashSet::new();
        let members = fields
            .iter()
            .map(|field| self.member_layout(field, &mut names));
        let members = members.collect::<Result<Vec<_>>>()?;
        let rules = LayoutRules {
            is_union,
            is_packed: attributes.is_packed,
            pack: packing.limit,
            aligned: attributes.aligned,
        };
        let (layout, extent) = lay_out(&members, rules, at)?;
        let mut by_name = rustc_hash::FxHashMap::default();
        let named = fields.into_iter().enumerate().map(|(index, field)| {
            let name = field.name.map(|name| Arc::<str>::from(self.text(name)));
            let inner = self
                .checker
                .tree
                .members(&field.ty)
                .filter(|_| name.is_none());
            let names = inner
                .iter()
                .flat_map(|inner| inner.by_name.keys())
                .chain(&name);
            by_name.extend(names.map(|name| (name.clone(), index)));
            (name, Arc::new(field.ty))
        });
        let fields = named.collect();
        Ok(Definition::Record(Members {
            is_union,
            fields,
            by_name,
            layout,
            extent,
        }))
    }

    fn field_declaration(&mut self, close: usize, fields: &mut Vec<Field>) -> Result<()> {
        let first = self.peek();
        if first.symbol == symbol::STATIC_ASSERT {
            self.static_assertion()?;
            return match self.cursor == close {
                true => Ok(()),
                false => self.expect(symbol::SEMICOLON),
            };
        }
        if self.eat(symbol::SEMICOLON) {
            return Ok(());
        }
        let start = self.cursor;
        let specifiers = self.specifiers()?;
        if self.cursor == start {
            return self.unexpected("a type");
        }
        self.forbid_storage_words(&specifiers, "a field");
        if self.cursor == close && !specifiers.is_anonymous_record && !is_unknown(&specifiers.ty) {
            return self.unexpected("a field's name");
        }
        if self.eat(symbol::SEMICOLON) || self.cursor == close {
            if specifiers.is_anonymous_record {
                fields.push(Field {
                    name: None,
                    at: first,
                    ty: specifiers.ty,
                    attributes: specifiers.attributes,
                });
            }
            return Ok(());
        }
        loop {
            let mut attributes = specifiers.attributes.clone();
            let declarator = self.declarator(specifiers.ty.clone(), &mut attributes)?;
            let name = declarator.name.map(|index| self.token(index));
            let at = name.unwrap_or(self.peek());
            if self.eat(symbol::COLON) {
                let help = "use a whole integer, and masks";
                let text = "struct @ { int field : 1; };";
                self.checker
                    .probe(text, at, "OpenCL C has no bit-fields", help);
                attributes.error =
                    Some(ErrorKind::Unsupported.at(at, "a bit-field has no portable layout", help));
                while self.cursor < close
                    && !matches!(self.next(), symbol::COMMA | symbol::SEMICOLON)
                {
                    self.cursor = self.end_of(self.cursor) + 1;
                }
            } else if name.is_none() {
                return self.unexpected("a field's name");
            }
            self.check_attributes(&attributes, &declarator.ty);
            // `aligned` on a field, unlike on a typedef, never lowers the alignment.
            let ty = self.attributed(
                declarator.ty,
                &Attributes {
                    aligned: None,
                    ..attributes.clone()
                },
                at,
            );
            fields.push(Field {
                name,
                at,
                ty,
                attributes,
            });
            if !self.eat(symbol::COMMA) {
                return if self.cursor == close {
                    Ok(())
                } else {
                    self.expect(symbol::SEMICOLON)
                };
            }
        }
    }

    /// Reports the fields that no compiler allows, and adds probes for the fields that only some
    /// compilers allow. A probe is a snippet that the device's compiler must accept, or else the
    /// source has an error.
    fn check_fields(&mut self, fields: &[Field], is_union: bool) {
        let mut places = HashMap::new();
        for (index, field) in fields.iter().enumerate() {
            let is_last = is_union || index + 1 == fields.len();
            self.check_field_type(field, is_last);
            if matches!(field.ty.bare, Type::Array(_, Length::Unstated)) && (is_union || index == 0)
            {
                let text = match is_union {
                    true => "union @ { int field; int rest[]; };",
                    false => "struct @ { int rest[]; };",
                };
                let message = "an array of no length must follow another field of a struct";
                self.checker
                    .probe(text, field.at, message, "write its length");
            }
            let names = match (field.name, self.checker.tree.members(&field.ty)) {
                (Some(name), _) if self.is_decided_later(name) => Vec::new(),
                (Some(name), _) => vec![Arc::from(self.text(name))],
                // The fields of an anonymous member count as its holder's.
                (None, Some(inner)) => inner.by_name.keys().cloned().collect(),
                (None, None) => Vec::new(),
            };
            for name in names {
                if let Some(first) = places.insert(name.clone(), field.at.into()) {
                    let message = format!("two fields are called `{name}`");
                    let error =
                        redeclaration_error(field.at, message, "rename one of them", Some(first));
                    self.checker.report(error);
                }
            }
        }
    }

    fn check_field_type(&mut self, field: &Field, is_last: bool) {
        let (message, help) = match &field.ty.bare {
            Type::Void | Type::Function(..) => (
                "a field cannot be `void` or a function",
                "give it another type",
            ),
            ty if matches!(
                ty.element(),
                Type::Image(_) | Type::Sampler | Type::Opaque("event_t")
            ) =>
            {
                (
                    "a field cannot be an image, a sampler or an event",
                    "pass it as a parameter of its own",
                )
            }
            Type::Array(_, Length::Unstated) if !is_last => (
                "only the last field can be an array of no length",
                "write its length",
            ),
            _ => {
                if let Some(space) = field.ty.qualifiers.space {
                    let text = format!("struct @ {{ {} int field; }};", space.name());
                    let message = "a field cannot have an address space";
                    self.checker
                        .probe(&text, field.at, message, "remove the address space");
                }
                return self.checker.require_complete(&field.ty, field.at);
            }
        };
        self.checker.reject(field.at, message, help);
    }

    /// Returns the properties that decide a field's offset. `names` collects the fields' names, to
    /// find one that is used twice.
    fn member_layout(&self, field: &Field, names: &mut HashSet<Symbol>) -> Result<Member> {
        match field.name {
            Some(name) if name.kind == Kind::Open => return Err(self.generic_as_name_error(name)),
            Some(name) if self.is_pasted(name) => {
                return Err(self.sources.dependence_error(name, name.dependence));
            }
            Some(name) if !names.insert(name.symbol) => {
                let message = format!("two fields are called `{}`", self.text(name));
                return Err(ErrorKind::Invalid.at(name, message, "rename one of them"));
            }
            _ => {}
        }
        let mut levels = std::iter::successors(Some(&field.ty), |ty| match &ty.bare {
            Type::Array(element, _) => Some(&**element),
            _ => None,
        });
        Ok(Member {
            extent: self
                .declarations
                .extent(&self.checker.tree, &field.ty, field.at)?,
            aligned: field.attributes.aligned,
            is_packed: field.attributes.is_packed,
            has_typedef_alignment: levels.any(|ty| ty.align.is_some()),
        })
    }

    /// Returns the error for a generic that stands where a name is declared. A generic is a macro
    /// that gets its value only when the program is built.
    pub(super) fn generic_as_name_error(&self, name: Token) -> Arc<Error> {
        let text = self.text(name);
        let mut error = Error::clone(&decided_later(name, 0, text, "as a name"));
        error.help =
            format!("rename one of the two, or fix the macro's text with `define({text} = ...)`");
        Arc::new(error)
    }
}
