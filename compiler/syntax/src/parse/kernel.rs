//! This module parses a kernel's definition as far as its Rust binding needs: the parameters, and
//! the errors that concern the whole kernel.

use super::specifiers::Specifiers;
use super::types::{decayed, erroneous};
use super::{Parser, propagate_fatal};
use crate::error::{Error, ErrorKind, Result, past_limit};
use crate::lex::{Kind, symbol};
use crate::{Standard, limits};
use clbind_model::{Qualified, Type};
use std::{collections::HashSet, ops::Range, sync::Arc};

/// A kernel, or the function that `Request::helper` names, as the parser found it. It is not yet
/// decided whether and how the host can pass its parameters.
pub struct ParsedKernel {
    /// The index of the declaration's first token.
    pub start: usize,
    /// The index of the token that names the kernel.
    pub name: usize,
    pub parameters: Vec<ParameterDeclaration>,
    /// The result type of a device function. A kernel has none.
    pub result: Option<Qualified>,
    /// The indices of the tokens between the body's braces.
    pub body: Range<usize>,
    pub errors: Vec<Arc<Error>>,
}

pub struct ParameterDeclaration {
    /// The indices of the tokens that declare the parameter.
    pub tokens: Range<usize>,
    /// The index of the token that names the parameter, if it has a name.
    pub name: Option<usize>,
    /// The parameter's type, in which an array has decayed to a pointer.
    pub ty: Qualified,
}

impl Parser<'_> {
    /// Reads a kernel's parameter list, whose `(` is at the token index `open`, and records the
    /// kernel for binding.
    pub(super) fn kernel(
        &mut self,
        specifiers: &Specifiers,
        name: usize,
        returns: &Qualified,
        open: usize,
        body: Range<usize>,
    ) -> Result<()> {
        let at = self.token(name);
        let mut kernel = ParsedKernel {
            start: self.declaration_start,
            name,
            parameters: Vec::new(),
            result: self
                .sources
                .request
                .helper
                .is_some()
                .then(|| returns.clone()),
            body,
            errors: Vec::new(),
        };
        // Before the name, a generic can only affect attributes, which the host does not need.
        let dependence = match at.kind {
            Kind::Open => Some(self.generic_as_name_error(at)),
            _ => self.dependence_in(name..name + 1),
        };
        let close = self.end_of(open);
        if let Some(dependence) = dependence {
            kernel.errors.push(dependence);
        } else if open < name {
            return self.unexpected("a parameter list");
        } else {
            self.is_in_parameters = true;
            self.parameters(open, &mut kernel)?;
            let depends_on_generic = |parameter: &ParameterDeclaration| {
                self.dependence_in(parameter.tokens.clone()).is_some()
            };
            if !kernel.parameters.iter().any(depends_on_generic) {
                kernel.errors.extend(self.dependence_in(name..close + 1));
            }
        }
        match &returns.bare {
            _ if kernel.result.is_some() => {}
            Type::Void => {}
            Type::Error(error) if error.kind == ErrorKind::DecidedLater => {}
            Type::Error(error) if matches!(error.kind, ErrorKind::UnknownType(_)) => {
                kernel.errors.push(error.clone())
            }
            _ => kernel.errors.push(ErrorKind::Invalid.at(
                at,
                "it does not return `void`",
                "make it `void`, and write the result through a `global` pointer",
            )),
        }
        if specifiers.is_static
            && kernel.result.is_none()
            && self.sources.request.standard >= Standard::Cl12
        {
            kernel.errors.push(ErrorKind::Invalid.at(
                at,
                "a kernel cannot be `static`",
                "remove `static`",
            ));
        }
        self.declarations.kernels.push(kernel);
        Ok(())
    }

    fn parameters(&mut self, open: usize, kernel: &mut ParsedKernel) -> Result<()> {
        let close = self.end_of(open);
        let list_dependence = self.dependence_in(open..close + 1);
        let mut names = HashSet::new();
        self.cursor = open + 1;
        while self.cursor < close || (self.cursor == close && close > open + 1) {
            let end = self.item_end(self.cursor, close);
            if kernel.parameters.len() == limits::PARAMETERS {
                let help = "gather them in a struct";
                return past_limit(
                    self.peek(),
                    "this kernel's parameters pass",
                    limits::PARAMETERS,
                    help,
                );
            }
            if self.next() == symbol::ELLIPSIS {
                let error = ErrorKind::Invalid.at(
                    self.peek(),
                    "a kernel cannot be variadic",
                    "remove `...`",
                );
                kernel.errors.push(error);
                return Ok(());
            }
            match propagate_fatal(self.parameter(end, &mut names))? {
                Ok(parameter) => kernel.parameters.push(parameter),
                // The parameter list depends on a macro whose value is not known yet, and may well
                // be valid with that value, so the error is dropped.
                Err(_) if list_dependence.is_some() => {}
                Err(error) => return Err(error),
            }
            self.cursor = end + 1;
        }
        if let [ParameterDeclaration { name: None, ty, .. }] = &kernel.parameters[..]
            && matches!(ty.bare, Type::Void)
        {
            kernel.parameters.clear();
        }
        Ok(())
    }

    /// Reads one parameter of a kernel, which ends at the token index `end`. `names` collects the
    /// parameters' names, to find one that is used twice.
    fn parameter(&mut self, end: usize, names: &mut HashSet<u32>) -> Result<ParameterDeclaration> {
        let tokens = self.cursor..end;
        let first = self.peek();
        let mut specifiers = self.specifiers()?;
        // Only an attribute that changes the type matters here, since a parameter's alignment does
        // not affect the host.
        let attributes = &mut specifiers.attributes;
        attributes.aligned = None;
        attributes
            .error
            .take_if(|error| error.kind != ErrorKind::Unsupported);
        let ty = self.attributed(specifiers.ty, attributes, first);
        let declarator = self.declarator(ty, attributes)?;
        if self.cursor != end {
            return self.unexpected(if declarator.name.is_some() {
                "`,` or `)`"
            } else {
                "a parameter's name"
            });
        }
        let error = match declarator.name.map(|index| self.token(index)) {
            Some(name) if name.kind == Kind::Open => Some(self.generic_as_name_error(name)),
            Some(name) if !names.insert(name.symbol) => Some(ErrorKind::Invalid.at(
                name,
                "an earlier parameter has the same name",
                "rename one of them",
            )),
            _ => None,
        };
        let error = self.dependence_in(tokens.clone()).or(error);
        let ty = error.map_or_else(|| decayed(declarator.ty, first), erroneous);
        Ok(ParameterDeclaration {
            tokens,
            name: declarator.name,
            ty,
        })
    }
}
