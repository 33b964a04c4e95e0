//! A kernel's definition: its parameters, and what is wrong with it as a whole.

use super::specifiers::Specifiers;
use super::types::{Shape, Ty};
use super::{Parser, contain};
use crate::constant::{self, Operands};
use crate::fault::{Cause, Fault, Outcome, fail};
use crate::lex::{Kind, symbol};
use crate::{Standard, limits};
use std::{collections::HashSet, ops::Range, rc::Rc};

/// All numbers are indices of tokens.
pub struct KernelDefinition {
    pub start: usize,
    pub name: usize,
    pub parameters: Vec<ParameterDeclaration>,
    pub body: Range<usize>,
    pub faults: Vec<Rc<Fault>>,
}

pub struct ParameterDeclaration {
    pub tokens: Range<usize>,
    pub name: Option<usize>,
    /// An array has decayed to a pointer.
    pub ty: Ty,
}

impl Parser<'_> {
    /// Reads the parameter list whose `(` is at `open`.
    pub(super) fn kernel(
        &mut self,
        specifiers: &Specifiers,
        name: usize,
        returns: &Ty,
        open: usize,
        body: Range<usize>,
    ) -> Outcome<()> {
        let at = self.token(name);
        let mut kernel = KernelDefinition {
            start: self.declaration,
            name,
            parameters: Vec::new(),
            body,
            faults: Vec::new(),
        };
        // Doubts before the name can only be about attributes, which the host does not need.
        let doubt = match at.kind {
            Kind::Open => Some(self.open_as_name(at)),
            _ => self.doubt_in(name..name + 1),
        };
        let close = self.end_of(open);
        if let Some(doubt) = doubt {
            kernel.faults.push(doubt);
        } else if open < name {
            return constant::unexpected(self, "a parameter list");
        } else {
            self.is_in_parameters = true;
            self.parameters(open, &mut kernel)?;
            let is_later = |parameter: &ParameterDeclaration| {
                self.doubt_in(parameter.tokens.clone()).is_some()
            };
            if !kernel.parameters.iter().any(is_later) {
                kernel.faults.extend(self.doubt_in(name..close + 1));
            }
        }
        match &*returns.shape {
            Shape::Void => {}
            Shape::Flawed(fault) if matches!(fault.cause, Cause::DecidedLater(_)) => {}
            Shape::Flawed(fault) if matches!(fault.cause, Cause::UnknownType(_)) => {
                kernel.faults.push(fault.clone())
            }
            _ => kernel.faults.push(Cause::Invalid.at(
                at,
                "it does not return `void`",
                "make it `void`, and write the result through a `global` pointer",
            )),
        }
        if specifiers.is_static && self.sources.request.standard >= Standard::Cl12 {
            kernel.faults.push(Cause::Invalid.at(
                at,
                "a kernel cannot be `static`",
                "remove `static`",
            ));
        }
        self.found.kernels.push(kernel);
        Ok(())
    }

    fn parameters(&mut self, open: usize, kernel: &mut KernelDefinition) -> Outcome<()> {
        let close = self.end_of(open);
        let list_doubt = self.doubt_in(open..close + 1);
        let mut names = HashSet::new();
        self.at = open + 1;
        while self.at < close || (self.at == close && close > open + 1) {
            let end = self.item_end(self.at, close);
            if kernel.parameters.len() == limits::PARAMETERS {
                let message = format!(
                    "this kernel passes the limit of {} parameters",
                    limits::PARAMETERS
                );
                return fail(self.peek(), message, "gather them in a struct");
            }
            if self.peek().symbol == symbol::ELLIPSIS {
                let fault =
                    Cause::Invalid.at(self.peek(), "a kernel cannot be variadic", "remove `...`");
                kernel.faults.push(fault);
                return Ok(());
            }
            match contain(self.parameter(end, &mut names))? {
                Ok(parameter) => kernel.parameters.push(parameter),
                // The list may well be sound under the value that the open name gets.
                Err(_) if list_doubt.is_some() => {}
                Err(fault) => return Err(fault),
            }
            self.at = end + 1;
        }
        if let [ParameterDeclaration { name: None, ty, .. }] = &kernel.parameters[..]
            && matches!(*ty.shape, Shape::Void)
        {
            kernel.parameters.clear();
        }
        Ok(())
    }

    fn parameter(&mut self, end: usize, names: &mut HashSet<u32>) -> Outcome<ParameterDeclaration> {
        let tokens = self.at..end;
        let first = self.peek();
        let mut specifiers = self.specifiers()?;
        // Only an attribute that makes another type matters here: an alignment does not cross.
        let attributes = &mut specifiers.attributes;
        attributes.aligned = None;
        attributes
            .flaw
            .take_if(|flaw| flaw.cause != Cause::Unsupported);
        let ty = self.attributed(specifiers.ty, attributes, first);
        let declarator = self.declarator(ty, attributes)?;
        if self.at != end {
            return constant::unexpected(
                self,
                if declarator.name.is_some() {
                    "`,` or `)`"
                } else {
                    "a parameter's name"
                },
            );
        }
        let flaw = match declarator.name.map(|index| self.token(index)) {
            Some(name) if name.kind == Kind::Open => Some(self.open_as_name(name)),
            Some(name) if !names.insert(name.symbol) => Some(Cause::Invalid.at(
                name,
                "an earlier parameter has the same name",
                "rename one of them",
            )),
            _ => None,
        };
        let flaw = self.doubt_in(tokens.clone()).or(flaw);
        let ty = flaw.map_or_else(|| declarator.ty.decayed(first), Ty::flawed);
        Ok(ParameterDeclaration {
            tokens,
            name: declarator.name,
            ty,
        })
    }
}
