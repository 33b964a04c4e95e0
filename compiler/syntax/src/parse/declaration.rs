//! One declaration at file scope, and the way past one that cannot be read.

use super::declarator::Declarator;
use super::scope::{Meaning, Object};
use super::specifiers::Specifiers;
use super::types::{array, erroneous};
use super::{Parser, contain};
use crate::constant::{self, Operands};
use crate::error::{Error, ErrorKind, Result};
use crate::lex::{Kind, Token, symbol};
use clbind_model::{Length, Qualified, Space, Type};
use std::rc::Rc;
use std::sync::Arc;

impl Parser<'_> {
    pub(super) fn declare_or_pass_over(&mut self) -> Result<()> {
        (self.declaration, self.is_in_kernel, self.is_in_parameters) = (self.at, false, false);
        match contain(self.read_declaration())? {
            Ok(()) => Ok(()),
            Err(error) if self.is_in_kernel => {
                let error = self
                    .dependence_in(self.declaration..self.at + 1)
                    .unwrap_or(error);
                let message = format!("a kernel's declaration cannot be read: {}", error.message);
                Err(Arc::new(Error {
                    message,
                    ..Error::clone(&error)
                }))
            }
            Err(error) => {
                self.pass_over(&error);
                Ok(())
            }
        }
    }

    fn read_declaration(&mut self) -> Result<()> {
        if self.eat(symbol::SEMICOLON) {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        if self.eat(symbol::SEMICOLON) {
            return Ok(());
        }
        let mut objects = Vec::new();
        loop {
            let mut attributes = specifiers.attributes.clone();
            let Declarator { name, ty } =
                self.declarator(specifiers.ty.clone(), &mut attributes)?;
            let Some(index) = name else {
                return constant::unexpected(self, "a name");
            };
            let name = self.token(index);
            if specifiers.is_typedef {
                objects.push((name, self.attributed(ty, &attributes, name), None));
            } else if matches!(ty.bare, Type::Function(..)) {
                if self.function(&specifiers, index, ty)? {
                    return Ok(());
                }
            } else {
                let ty = self.completed(ty, name);
                let value = self
                    .variable(&ty)?
                    .map(|value| self.convert(value?, &ty, name));
                let object = Rc::new(Object {
                    ty: ty.clone(),
                    value: value.clone(),
                });
                self.declare(name, Meaning::Object(object));
                objects.push((name, ty, value));
            }
            if !self.eat(symbol::COMMA) {
                break;
            }
        }
        constant::expect(self, symbol::SEMICOLON)?;
        let dependence = self.dependence_in(self.declaration..self.at);
        for (name, ty, value) in objects {
            let ty = dependence.clone().map_or(ty, erroneous);
            if specifiers.is_typedef {
                self.declare_typedef(name, ty)?;
            } else if let Some(dependence) = &dependence {
                let value = value.map(|_| Err(dependence.clone()));
                self.declare(name, Meaning::Object(Rc::new(Object { ty, value })));
            }
        }
        Ok(())
    }

    /// Declares a function, and reads its body if it has one. Says whether it had.
    fn function(&mut self, specifiers: &Specifiers, index: usize, ty: Qualified) -> Result<bool> {
        let name = self.token(index);
        if self.is_in_kernel {
            self.declared_kernels.insert(name.symbol);
        }
        let has_body = self.peek().symbol == symbol::OPEN_BRACE;
        if has_body {
            let body = self.at + 1..self.end_of(self.at);
            if let (true, Type::Function(returns, open)) =
                (self.declared_kernels.contains(&name.symbol), &ty.bare)
            {
                self.is_in_kernel = true;
                self.kernel(specifiers, index, returns, *open, body.clone())?;
            }
            self.at = body.end + 1;
        }
        // What looks like a function may be a call of a macro that is not defined.
        if matches!(self.meaning(name), Meaning::Undeclared) {
            self.declare(name, Meaning::Object(Rc::new(Object { ty, value: None })));
        }
        Ok(has_body)
    }

    /// Gives an array of no stated length that of the initialiser ahead.
    fn completed(&self, ty: Qualified, name: Token) -> Qualified {
        let Type::Array(element, Length::Unstated) = &ty.bare else {
            return ty;
        };
        let count = self.count_items(element).map_or_else(
            || {
                let message = format!("the length of `{}` cannot be worked out", self.text(name));
                Length::Error(ErrorKind::Unsupported.at(name, message, "write it in the brackets"))
            },
            Length::Fixed,
        );
        array(Qualified::clone(element), count, name)
    }

    /// The items in `= { ... }`, if each is plainly one element.
    fn count_items(&self, element: &Qualified) -> Option<u64> {
        let (mut index, close) = (self.at + 2, self.end_of(self.at + 1));
        if (self.peek().symbol, self.token(self.at + 1).symbol)
            != (symbol::ASSIGN, symbol::OPEN_BRACE)
        {
            return None;
        }
        let mut count = 0;
        while index < close {
            match (self.tokens[index].symbol, &element.bare) {
                (symbol::OPEN_BRACKET, _) => return None,
                (symbol::OPEN_BRACE, _)
                | (symbol::OPEN_PAREN, Type::Vector(..))
                | (_, Type::Scalar(_) | Type::Spelled(..)) => count += 1,
                _ => return None,
            }
            index = self.item_end(index, close) + 1;
        }
        Some(count)
    }

    /// Reads a variable's initialiser, and gives its value if constant expressions may use it.
    fn variable(&mut self, ty: &Qualified) -> Result<Option<Result<constant::Value>>> {
        if !self.eat(symbol::ASSIGN) {
            return Ok(None);
        }
        let is_constant = ty.qualifiers.is_const || ty.qualifiers.space == Some(Space::Constant);
        if is_constant && self.peek().symbol != symbol::OPEN_BRACE {
            return self.initializer(self.tokens.len()).map(Some);
        }
        self.pass_initializer(self.tokens.len());
        Ok(None)
    }

    /// Goes on to the next `;`, the end of a function's body, or the next kernel.
    fn pass_over(&mut self, error: &Error) {
        let (start, reached) = (self.declaration, self.at);
        let mut is_typedef = false;
        self.at = start;
        while self.at < self.tokens.len() {
            let (index, token) = (self.at, self.peek());
            if index > start && matches!(token.symbol, symbol::KERNEL | symbol::RESERVED_KERNEL) {
                break;
            }
            self.at = self.end_of(index) + 1;
            is_typedef |= token.symbol == symbol::TYPEDEF;
            let is_body = token.symbol == symbol::OPEN_BRACE
                && !is_typedef
                && self.token(index.saturating_sub(1)).symbol == symbol::CLOSE_PAREN;
            if (is_body && self.at > reached) || token.symbol == symbol::SEMICOLON {
                break;
            }
        }
        if is_typedef {
            let message = format!(
                "the declaration of its type cannot be read: {}",
                error.message
            );
            let error = ErrorKind::Unsupported.at(error.span, message, &*error.help);
            self.invalidate_typedefs(self.dependence_in(start..self.at).unwrap_or(error));
        }
    }

    /// Any new name in a typedef that was passed over may be the one that it declares.
    fn invalidate_typedefs(&mut self, error: Arc<Error>) {
        let mut index = self.declaration;
        while index < self.at {
            let token = self.token(index);
            if token.kind == Kind::Name && matches!(self.meaning(token), Meaning::Undeclared) {
                self.declare(token, Meaning::Type(erroneous(error.clone())));
            }
            let is_declarator = token.symbol == symbol::OPEN_PAREN
                && matches!(self.token(index + 1).symbol, symbol::STAR | symbol::BIT_XOR);
            index = if is_declarator {
                index
            } else {
                self.end_of(index)
            } + 1;
        }
    }
}
