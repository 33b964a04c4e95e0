//! A variable's declarator and its initializer.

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
        let is_own = matches!(storage, Storage::Parameter | Storage::Automatic);
        let unstated = if is_own {
            Space::Private
        } else {
            Space::Global
        };
        ty.qualifiers
            .space
            .get_or_insert(if ty.bare == Type::Sampler && !is_own {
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
        let storage = if self.depth == 0 && has_initializer {
            Storage::Program
        } else {
            storage
        };
        let entity = match storage {
            Storage::Program | Storage::Extern => Entity::LinkedVariable,
            _ => Entity::Unique,
        };
        // Anything else that follows is a syntax error, which says more.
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
        let value = if self.depth == 0 {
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

    /// No error in it stops the declaration, since a signature may not need the value.
    fn initializer_at_file_scope(
        &mut self,
        id: VariableId,
        read: impl FnOnce(&mut Self) -> Result<ExpressionId>,
    ) -> ExpressionId {
        let (start, errors) = (self.at, self.checker.errors.len());
        let read = self
            .with_obstacle(read)
            .and_then(|read| self.check_depth().map(|()| read));
        let (value, obstacle) = read.unwrap_or_else(|error| {
            self.at = start;
            self.pass_initializer(self.tokens.len());
            self.give_up(&error, start, errors);
            (self.checker.unknown(error.clone()), Some(error))
        });
        let open = self
            .fixed_extent(&self.checker.tree.variable(id).ty, self.token(start))
            .err();
        self.obstacles
            .extend(obstacle.or(open).map(|error| (id, error)));
        value
    }

    /// Reads an initializer in braces.
    pub(super) fn braces(&mut self, ty: Arc<Qualified>) -> Result<ExpressionId> {
        self.descend()?;
        let mut list = Initializer::new(ty, self.take());
        while !self.eat(symbol::CLOSE_BRACE) {
            if matches!(self.next(), symbol::DOT | symbol::OPEN_BRACKET)
                || self.token(self.at + 1).symbol == symbol::COLON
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

    fn designators(&mut self, list: &mut Initializer) -> Result<()> {
        list.restart();
        let start = self.at;
        loop {
            // GNU C also writes `name: value`.
            let is_old = self.token(self.at + 1).symbol == symbol::COLON;
            if self.next() == symbol::OPEN_BRACKET {
                let close = self.end_of(self.at);
                let span = self.peek().into();
                let index = super::contain(self.bracketed_constant("an element's index"))?;
                if let Ok(index) = index {
                    self.checker.check_designated_index(list, index, span);
                }
                list.designate_element(index.ok().and_then(|index| index.try_into().ok()));
                self.at = close + 1;
            } else if is_old || self.eat(symbol::DOT) {
                let name = self.peek();
                if !self.is_name(name) {
                    return self.unexpected("a field's name");
                } else if self.is_decided_later(name) {
                    list.designate_element(None);
                } else {
                    self.checker
                        .designate_field(list, self.text(name), name.into());
                }
                self.at += 1 + usize::from(is_old);
                if is_old {
                    return Ok(());
                }
            } else if self.end_of(start) + 1 == self.at {
                // GNU C needs no `=` after one index.
                self.eat(symbol::ASSIGN);
                return Ok(());
            } else {
                return self.expect(symbol::ASSIGN);
            }
        }
    }
}
