//! This module parses a variable's declarator and its initializer.

use super::Parser;
use super::attribute::Attributes;
use super::redeclaration::Entity;
use super::scope::Meaning;
use super::specifiers::Specifiers;
use crate::check::Initializer;
use crate::error::{ErrorKind, Result};
use crate::lex::{Token, symbol};
use crate::tree::{ExpressionId, Storage, Variable, VariableId};
use clbind_model::{Length, Qualified, Space, Type};
use std::sync::Arc;

impl Parser<'_> {
    /// Adds a variable to the tree, with its alignment and its implied address space, without
    /// declaring its name.
    pub(super) fn add_variable(
        &mut self,
        name: Token,
        ty: Qualified,
        attributes: Attributes,
        storage: Storage,
    ) -> VariableId {
        let align = attributes.aligned.max(ty.align);
        let mut ty = self.attributed(ty, &attributes, name);
        let natural = self.checker.tree.size_and_align(&ty.bare.clone().into());
        ty.align = align.filter(|&align| natural.is_none_or(|(_, natural)| align > natural));
        let is_automatic = matches!(storage, Storage::Parameter | Storage::Automatic);
        let unstated = if is_automatic {
            Space::Private
        } else {
            Space::Global
        };
        ty.qualifiers
            .space
            .get_or_insert(if ty.bare == Type::Sampler && !is_automatic {
                Space::Constant
            } else {
                unstated
            });
        self.checker.tree.variables.push(Variable {
            name: self.text(name).into(),
            span: name.into(),
            ty: Arc::new(ty),
            storage,
            initializer: None,
            attributes: attributes.others,
        });
        self.checker.tree.variables.len() as VariableId - 1
    }

    /// Declares a variable, and reads its initializer if it has one.
    pub(super) fn variable(
        &mut self,
        name: Token,
        ty: Qualified,
        specifiers: &Specifiers,
        attributes: Attributes,
        storage: Storage,
    ) -> Result<VariableId> {
        let has_initializer = self.next() == symbol::ASSIGN;
        let storage = if self.scope_depth == 0 && has_initializer {
            Storage::Program
        } else {
            storage
        };
        let entity = match storage {
            Storage::Program | Storage::Extern => Entity::LinkedVariable,
            _ => Entity::Unique,
        };
        // If any other token follows the declarator, the syntax error for it is more helpful than
        // these checks.
        if has_initializer || matches!(self.next(), symbol::COMMA | symbol::SEMICOLON) {
            self.check_variable(name, &ty, storage, has_initializer);
        }
        self.check_name_is_free(name, entity);
        let id = self.add_variable(name, ty, attributes, storage);
        if entity == Entity::LinkedVariable {
            self.check_linked_variable(name, id, specifiers, has_initializer);
        }
        self.declare(name, Meaning::Variable(id, None));
        if !self.eat(symbol::ASSIGN) {
            if entity == Entity::Unique || !self.is_initialized(name) {
                self.checker.run_time_constants.insert(id);
            }
            return Ok(id);
        }
        let ty = self.checker.tree.variable(id).ty.clone();
        let read = |parser: &mut Self| match parser.next() {
            symbol::OPEN_BRACE => parser.braces(ty.clone()),
            _ => parser
                .assignment()
                .map(|value| parser.checker.initial_value(value, &ty, name.into())),
        };
        let value = if self.scope_depth == 0 {
            self.initializer_at_file_scope(id, read)
        } else {
            read(self)?
        };
        if storage != Storage::Automatic || ty.qualifiers.space == Some(Space::Constant) {
            let subject = format!("the value of `{}`", self.text(name));
            self.checker.require_constant(value, &subject);
            self.checker.probe_elements(value);
        } else if ty.qualifiers.is_const && self.checker.part_known_at_run_time(value).is_some() {
            self.checker.run_time_constants.insert(id);
        }
        let tree = &mut self.checker.tree;
        if let Type::Array(element, Length::Unstated) = &ty.bare {
            let length = match &tree[value].ty.bare {
                Type::Array(_, length) => length.clone(),
                _ => {
                    let message = format!(
                        "the length of `{}` cannot be worked out",
                        tree.variable(id).name
                    );
                    Length::Error(ErrorKind::Unsupported.at(
                        name,
                        message,
                        "write it in the brackets",
                    ))
                }
            };
            let bare = Type::Array(element.clone(), length);
            tree.variables[id as usize].ty = Arc::new(Qualified { bare, ..*ty });
        }
        tree.variables[id as usize].initializer = Some(value);
        Ok(id)
    }

    /// Reads the initializer of the variable `id` at file scope with `read`. An error in it does
    /// not stop the declaration, since a kernel's signature may not need the value.
    fn initializer_at_file_scope(
        &mut self,
        id: VariableId,
        read: impl FnOnce(&mut Self) -> Result<ExpressionId>,
    ) -> ExpressionId {
        let start = self.cursor;
        let errors = self.checker.errors.len();
        let read = self
            .read_possible_constant(read)
            .and_then(|read| self.check_depth().map(|()| read));
        let (value, non_constant_reason) = read.unwrap_or_else(|error| {
            self.cursor = start;
            self.skip_initializer(self.tokens.len());
            self.recover_from(&error, start, errors);
            (self.checker.unknown(error.clone()), Some(error))
        });
        let open = self
            .fixed_extent(&self.checker.tree.variable(id).ty, self.token(start))
            .err();
        self.non_constant_variables
            .extend(non_constant_reason.or(open).map(|error| (id, error)));
        value
    }

    /// Reads an initializer in braces.
    pub(super) fn braces(&mut self, ty: Arc<Qualified>) -> Result<ExpressionId> {
        self.descend()?;
        let mut list = Initializer::new(ty, self.take());
        while !self.eat(symbol::CLOSE_BRACE) {
            if matches!(self.next(), symbol::DOT | symbol::OPEN_BRACKET)
                || self.token(self.cursor + 1).symbol == symbol::COLON
            {
                self.designators(&mut list)?;
            }
            let value = match self.next() {
                symbol::OPEN_BRACE => self.braces(self.checker.next_type(&list))?,
                _ => self.assignment()?,
            };
            self.checker.push_value(&mut list, value);
            if !self.eat(symbol::COMMA) && self.next() != symbol::CLOSE_BRACE {
                return self.unexpected("`,` or `}`");
            }
        }
        self.nesting -= 1;
        Ok(self.checker.finish(list))
    }

    /// Reads the designators before a value in an initializer list, such as `.x[2] =`, and applies
    /// them to `list`.
    fn designators(&mut self, list: &mut Initializer) -> Result<()> {
        list.restart();
        let start = self.cursor;
        loop {
            // GNU C also allows a designator of the form `name: value`.
            let is_gnu_form = self.token(self.cursor + 1).symbol == symbol::COLON;
            if self.next() == symbol::OPEN_BRACKET {
                let close = self.end_of(self.cursor);
                let span = self.peek().into();
                let index = super::propagate_fatal(self.bracketed_constant("an element's index"))?;
                if let Ok(index) = index {
                    self.checker.check_designated_index(list, index, span);
                }
                list.designate_element(index.ok().and_then(|index| index.try_into().ok()));
                self.cursor = close + 1;
            } else if is_gnu_form || self.eat(symbol::DOT) {
                let name = self.peek();
                if !self.is_name(name) {
                    return self.unexpected("a field's name");
                } else if self.is_decided_later(name) {
                    list.designate_element(None);
                } else {
                    self.checker
                        .designate_field(list, self.text(name), name.into());
                }
                self.cursor += 1 + usize::from(is_gnu_form);
                if is_gnu_form {
                    return Ok(());
                }
            } else if self.end_of(start) + 1 == self.cursor {
                // GNU C needs no `=` after one index.
                self.eat(symbol::ASSIGN);
                return Ok(());
            } else {
                return self.expect(symbol::ASSIGN);
            }
        }
    }
}
