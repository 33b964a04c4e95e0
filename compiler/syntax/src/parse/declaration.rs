//! This module parses one declaration, and skips one at file scope that cannot be read.

use super::declarator::Declarator;
use super::scope::Meaning;
use super::specifiers::Specifiers;
use super::types::erroneous;
use super::{Parser, propagate_fatal};
use crate::error::{Error, ErrorKind, Result};
use crate::lex::{Kind, symbol};
use crate::tree::{Item, Statement, StatementKind, Storage};
use clbind_model::{Qualified, Type};
use std::sync::Arc;

impl Parser<'_> {
    /// Reads one declaration at file scope. If it cannot be read it is skipped, unless it declares
    /// a kernel, in which case the error is returned.
    pub(super) fn declare_or_skip(&mut self) -> Result<()> {
        self.declaration_start = self.cursor;
        self.is_in_kernel = false;
        self.is_in_parameters = false;
        while let Some(pragma) = self.next_pragma() {
            let is_kept = pragma.starts_with("OPENCL");
            self.checker
                .tree
                .items
                .extend(is_kept.then_some(Item::Pragma(pragma)));
        }
        let errors = self.checker.errors.len();
        self.nesting = 0;
        match propagate_fatal(self.declaration(&mut Vec::new()))? {
            Ok(()) => Ok(()),
            Err(error) if self.is_in_kernel => {
                let error = self
                    .dependence_in(self.declaration_start..self.cursor + 1)
                    .unwrap_or(error);
                let message = format!("a kernel's declaration cannot be read: {}", error.message);
                Err(Arc::new(Error {
                    message,
                    ..Error::clone(&error)
                }))
            }
            Err(error) => {
                self.skip_declaration(&error);
                self.recover_from(&error, self.declaration_start, errors);
                self.checker.tree.items.push(Item::Unknown(error));
                Ok(())
            }
        }
    }

    /// Reads one declaration. Inside a function, a statement for each declared variable is added to
    /// `statements`.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>) -> Result<()> {
        if self.next() == symbol::STATIC_ASSERT {
            self.static_assertion()?;
            return self.expect_semicolon();
        }
        if self.eat(symbol::SEMICOLON) {
            return Ok(());
        }
        let specifiers = self.specifiers()?;
        if self.eat(symbol::SEMICOLON) {
            return Ok(());
        }
        let storage = match (specifiers.is_extern, self.scope_depth, specifiers.is_static) {
            (true, ..) => Storage::Extern,
            (_, 0, _) => Storage::Program,
            (.., true) => Storage::Static,
            _ => Storage::Automatic,
        };
        let mut typedefs = Vec::new();
        let mut variables = Vec::new();
        loop {
            let mut attributes = specifiers.attributes.clone();
            let Declarator { name, ty } =
                self.declarator(specifiers.ty.clone(), &mut attributes)?;
            let Some(index) = name else {
                return self.unexpected("a name");
            };
            let name = self.token(index);
            if specifiers.is_typedef || !matches!(ty.bare, Type::Function(..) | Type::Error(_)) {
                self.forbid_function_words(&specifiers);
                self.check_attributes(&attributes, &ty);
            }
            if specifiers.is_typedef {
                // The tree has no typedefs, so it would lose the attribute `may_alias`.
                if attributes.others.iter().any(|it| &*it.name == "may_alias") {
                    let message = "clbind does not understand the attribute `may_alias`";
                    let error =
                        ErrorKind::Unsupported.at(name, message, "use `as_type` or a union");
                    self.checker.tree.items.push(Item::Unknown(error));
                }
                typedefs.push((name, self.attributed(ty, &attributes, name)));
            } else if self.is_in_kernel
                && self.sources.request.helper.is_some()
                && self.next() == symbol::OPEN_BRACE
            {
                // When the source is read to bind a helper function, the bodies of its kernels are
                // skipped. A kernel may use names that only its own Rust declaration supplies, such
                // as a generic that stands for this very helper.
                self.cursor = self.end_of(self.cursor) + 1;
                return Ok(());
            } else if let Type::Function(returns, open) = ty.bare {
                let has_body =
                    self.scope_depth == 0 && self.signature(&specifiers, index, &returns, open)?;
                let is_in_kernel = self.is_in_kernel;
                self.function(name, returns, open, &specifiers, attributes);
                self.is_in_kernel = is_in_kernel;
                if has_body {
                    return Ok(());
                }
            } else {
                let id = self.variable(name, ty, &specifiers, attributes, storage)?;
                let kind = StatementKind::Declaration(id);
                let span = name.into();
                statements.push(Statement { kind, span });
                if self.scope_depth == 0 {
                    self.checker.tree.items.push(Item::Variable(id));
                    variables.push((name, id));
                }
            }
            if !self.eat(symbol::COMMA) {
                break;
            }
        }
        self.expect_semicolon()?;
        // Only a declaration at file scope can affect a kernel's signature.
        let dependence = if self.scope_depth == 0 {
            self.dependence_in(self.declaration_start..self.cursor)
        } else {
            None
        };
        for (name, ty) in typedefs {
            self.declare_typedef(name, dependence.clone().map_or(ty, erroneous))?;
        }
        for (name, id) in variables.into_iter().filter(|_| dependence.is_some()) {
            self.non_constant_variables
                .extend(dependence.clone().map(|error| (id, error)));
            self.declare(name, Meaning::Variable(id, dependence.clone()));
        }
        Ok(())
    }

    /// Records a function's definition so that a Rust function can be generated for it, if it is a
    /// kernel or the function that `Request::helper` names. The function's name is at the token
    /// `index`, and its `(` at `open`. Returns whether a body follows.
    fn signature(
        &mut self,
        specifiers: &Specifiers,
        index: usize,
        returns: &Qualified,
        open: usize,
    ) -> Result<bool> {
        let name = self.token(index);
        let end = self.cursor;
        if self.is_in_kernel {
            self.declared_kernels.insert(name.symbol);
        }
        let has_body = self.next() == symbol::OPEN_BRACE;
        let is_bound = match &self.sources.request.helper {
            Some(helper) => helper == self.text(name),
            None => self.declared_kernels.contains(&name.symbol),
        };
        if has_body && is_bound {
            self.is_in_kernel = self.sources.request.helper.is_none();
            self.kernel(specifiers, index, returns, open, end + 1..self.end_of(end))?;
            self.cursor = end;
            self.is_in_parameters = false;
        }
        Ok(has_body)
    }

    /// Skips the declaration that failed with `error`, up to the next `;`, the end of a function's
    /// body, or the next kernel.
    fn skip_declaration(&mut self, error: &Error) {
        let start = self.declaration_start;
        let reached = self.cursor;
        let mut is_typedef = false;
        self.cursor = start;
        while self.cursor < self.tokens.len() {
            let index = self.cursor;
            let token = self.peek();
            if index > start && matches!(token.symbol, symbol::KERNEL | symbol::RESERVED_KERNEL) {
                break;
            }
            self.cursor = self.end_of(index) + 1;
            is_typedef |= token.symbol == symbol::TYPEDEF;
            let is_body = token.symbol == symbol::OPEN_BRACE
                && !is_typedef
                && self.token(index.saturating_sub(1)).symbol == symbol::CLOSE_PAREN;
            if (is_body && self.cursor > reached) || token.symbol == symbol::SEMICOLON {
                break;
            }
        }
        if is_typedef {
            let message = format!(
                "the declaration of its type cannot be read: {}",
                error.message
            );
            let error = ErrorKind::Unsupported.at(error.span, message, &*error.help);
            self.invalidate_typedefs(self.dependence_in(start..self.cursor).unwrap_or(error));
        }
    }

    /// Declares each new name in a skipped typedef as a type with this `error`, since the parser
    /// cannot tell which of those names the typedef was meant to declare.
    fn invalidate_typedefs(&mut self, error: Arc<Error>) {
        let mut index = self.declaration_start;
        while index < self.cursor {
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
