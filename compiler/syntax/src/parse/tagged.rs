//! This module parses what structs, unions and enums share: tags, forward declarations and
//! attributes.

use super::attribute::Attributes;
use super::scope::Shadowed;
use super::types::{Tagged, erroneous};
use super::{Parser, propagate_fatal};
use crate::error::{Cause, ErrorKind, Result};
use crate::keyword::Keyword;
use crate::lex::{Kind, Token, symbol};
use crate::tree::Definition;
use clbind_model::{Qualified, Type};

impl Parser<'_> {
    /// Reads a type that starts with `struct`, `union` or `enum`.
    pub(super) fn tagged(&mut self) -> Result<Qualified> {
        let start = self.cursor;
        let keyword = self.peek();
        self.advance();
        let after_keyword = self.cursor;
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let has_attributes = self.cursor > after_keyword;
        let tag = self.is_name(self.peek()).then(|| self.peek());
        self.cursor += usize::from(tag.is_some());
        let is_typed_enum = keyword.symbol == symbol::ENUM
            && self.next() == symbol::COLON
            && self.starts_type(self.token(self.cursor + 1));
        self.cursor += usize::from(is_typed_enum);
        let underlying = is_typed_enum
            .then(|| self.specifiers())
            .transpose()?
            .map(|read| read.ty);
        let is_definition = self.next() == symbol::OPEN_BRACE;
        match tag {
            None if !is_definition => return self.unexpected("a tag or `{`"),
            Some(tag) if tag.kind == Kind::Open && !is_definition => {
                return Ok(erroneous(self.generic_as_name_error(tag)));
            }
            Some(tag) if self.is_host_type(self.text(tag)) && is_definition => {
                return self.fail_on_host_type_definition(tag);
            }
            Some(tag) if self.is_host_type(self.text(tag)) => {
                return Ok(Type::Host(self.text(tag).into()).into());
            }
            _ => {}
        }
        let index = self.find_or_add(keyword, tag);
        let tagged = &mut self.declarations.tagged[index];
        if tagged.keyword != keyword.symbol {
            let message = format!(
                "the tag of `{}` belongs to another kind of type",
                self.checker.type_names[index]
            );
            let error = ErrorKind::Invalid.at(keyword, message, "rename one of the two");
            return Err(error.with_cause(Cause::UnexpectedToken));
        }
        attributes.is_packed |= tagged.attributes.is_packed;
        attributes.aligned = attributes.aligned.max(tagged.attributes.aligned);
        attributes.error = attributes.error.or(tagged.attributes.error.clone());
        if is_definition {
            let first = std::mem::replace(&mut tagged.at, tag.unwrap_or(keyword));
            tagged.declaration = (self.type_nesting == 1).then_some(self.declaration_start);
            self.define(index, start, first, attributes, underlying)?;
            self.probe_space_after_definition();
        } else if has_attributes {
            attributes.error = self.dependence_in(start..self.cursor).or(attributes.error);
            self.declarations.tagged[index].attributes = attributes;
        }
        Ok(match keyword.symbol {
            symbol::ENUM => Type::Enum(index).into(),
            _ => Type::Record(index).into(),
        })
    }

    /// Adds a probe if an address space follows the `}` of a type's definition. Some versions of
    /// clang take that for a missing `;`. A probe is a snippet that the device's compiler must
    /// accept, or else the source has an error.
    fn probe_space_after_definition(&mut self) {
        let word = self.peek();
        if let Some(Keyword::Qualifier(qualifiers)) = self.keyword(word)
            && let Some(space) = qualifiers.space
            && self.token(self.cursor - 1).symbol == symbol::CLOSE_BRACE
        {
            let text = format!("typedef struct {{ int field; }} {} @;", space.name());
            let message = "an address space cannot follow a type's definition";
            self.checker
                .probe(&text, word, message, "put it before the type");
        }
    }

    pub(super) fn is_untagged_record(&self, ty: &Qualified) -> bool {
        matches!(ty.bare, Type::Record(index) if self.declarations.tagged[index].tag.is_none())
    }

    /// Returns the index of the type that `tag` refers to here, and adds a new type if this is its
    /// first declaration.
    fn find_or_add(&mut self, keyword: Token, tag: Option<Token>) -> usize {
        let is_definition = self.next() == symbol::OPEN_BRACE;
        let starts_type = is_definition || self.next() == symbol::SEMICOLON;
        if let Some(&(index, depth)) = tag.and_then(|tag| self.tags.get(&tag.symbol))
            && !(is_definition && self.is_in_parameters || starts_type && depth < self.scope_depth)
        {
            return index;
        }
        let title = format!(
            "{} {}",
            self.text(keyword),
            tag.map_or("{ ... }", |tag| self.text(tag))
        );
        self.checker.type_names.push(title);
        self.checker.tree.definitions.push(None);
        let index = self.declarations.tagged.len();
        self.declarations.tagged.push(Tagged {
            keyword: keyword.symbol,
            tag: tag.map(|tag| tag.symbol),
            typedefs: Vec::new(),
            at: tag.unwrap_or(keyword),
            is_at_file_scope: self.scope_depth == 0,
            declaration: None,
            attributes: Attributes::default(),
        });
        if let Some(tag) = tag.filter(|_| !self.is_in_parameters) {
            let earlier = self.tags.insert(tag.symbol, (index, self.scope_depth));
            match self.scope_depth {
                0 => self.declarations.names.push(tag.symbol),
                _ => self.shadowed.push(Shadowed::Tag(tag.symbol, earlier)),
            }
        }
        index
    }

    /// Reads the definition of the type at `index`, from its `{` to the end of the attributes after
    /// its `}`. `start` is the index of its keyword, and `first` is where its tag was last defined,
    /// or else first declared.
    fn define(
        &mut self,
        index: usize,
        start: usize,
        first: Token,
        mut attributes: Attributes,
        underlying: Option<Qualified>,
    ) -> Result<()> {
        let open = self.cursor;
        let close = self.end_of(self.cursor);
        let Tagged { at, keyword, .. } = self.declarations.tagged[index];
        self.cursor = close + 1;
        self.attributes(&mut attributes)?;
        let end = std::mem::replace(&mut self.cursor, open + 1);
        // The token after the definition is included, since a macro whose value is not known yet
        // might add one more attribute just before that token.
        let dependence = self.dependence_in(start..end + 1);
        let errors = self.checker.errors.len();
        let content = propagate_fatal(match keyword {
            symbol::ENUM => self.enumerators(close, &attributes, underlying, dependence.clone()),
            _ => self.members(close, keyword == symbol::UNION, &attributes, at),
        })?;
        self.cursor = end;
        // After a syntax error, some of an enum's constants may not have been declared.
        if let Err(error) = &content
            && error.cause == Some(Cause::UnexpectedToken)
        {
            self.recover_from(error, open, errors);
        }
        let error = if at.kind == Kind::Open {
            Some(self.generic_as_name_error(at))
        } else if self.is_in_parameters {
            let message =
                "its type is defined inside the parameter list, where nothing else can name it";
            Some(ErrorKind::Unsupported.at(at, message, "define the type above the kernel"))
        } else if self.checker.tree.definitions[index].is_some() {
            let message = format!("`{}` is defined twice", self.text(at));
            let help = "remove one definition, or put `#pragma once` in its file";
            let error = ErrorKind::Invalid.at(at, message, help);
            if !self.is_decided_later(at) {
                self.checker
                    .report(error.with_note("the first is", first.into()));
            }
            Some(error)
        } else {
            attributes.error
        };
        if let Ok(Definition::Record(members)) = &content {
            let is_const =
                |ty: &Qualified| ty.qualifiers.is_const || self.checker.has_const_field(ty);
            if members.fields.iter().any(|(_, ty)| is_const(ty)) {
                self.checker.records_with_const.insert(index);
            }
        }
        self.checker.tree.completed.push(index);
        self.checker.tree.definitions[index] = Some(dependence.or(error).map_or(content, Err));
        Ok(())
    }
}
