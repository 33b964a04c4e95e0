//! Device functions: the libraries that are read ahead of a source, and the generics that name them.

use super::scope::Meaning;
use super::types::agree;
use super::{Declarations, Parser, Tagged};
use crate::FunctionGeneric;
use crate::error::{ErrorKind, Result};
use crate::keyword::builtin_type;
use crate::lex::Token;
use crate::probe::Probes;
use crate::tree::{Function, FunctionId, Item, Storage, Tree, VariableId};
use clbind_model::{Qualified, Span, Type};
use std::sync::Arc;

/// What the next source's parser goes on with.
pub struct Libraries {
    tree: Tree,
    tagged: Vec<Tagged>,
    titles: Vec<String>,
    probes: Probes,
}

impl Declarations<'_> {
    /// Fails if the request names a helper that the source has not defined.
    pub fn expect_helper(&self) -> Result<()> {
        match &self.sources.request.helper {
            Some(name) if self.tree.device_functions.len() != self.tree.library_ends.len() + 1 => Err(ErrorKind::Fatal.at(
                Span::default(),
                format!("with these generics and this device's macros, `{name}` is not defined just once"),
                "see what its `#if` asks for",
            )),
            _ => Ok(()),
        }
    }

    pub fn into_libraries(self) -> Libraries {
        let Self {
            mut tree,
            tagged,
            titles,
            probes,
            ..
        } = self;
        tree.library_ends.push(tree.definitions.len());
        if tree
            .items
            .iter()
            .any(|item| matches!(item, Item::Pragma(it) if it.contains("FP_CONTRACT")))
        {
            tree.items
                .push(Item::Pragma("OPENCL FP_CONTRACT ON".into()));
        }
        Libraries {
            tree,
            tagged,
            titles,
            probes,
        }
    }
}

impl Parser<'_> {
    /// Declares the generics that are device functions.
    pub(super) fn link(&mut self, libraries: Option<Libraries>) {
        if let Some(Libraries {
            tree,
            tagged,
            titles,
            probes,
        }) = libraries
        {
            (self.checker.tree, self.found.tagged, self.checker.titles) = (tree, tagged, titles);
            self.checker.probes = probes;
        }
        for (name, function) in &self.sources.request.functions {
            let Some(&token) = self.tokens.iter().find(|&&token| self.text(token) == name) else {
                continue;
            };
            let id = match function {
                FunctionGeneric::Defined(library) => {
                    self.checker.tree.device_functions.get(*library).copied()
                }
                FunctionGeneric::Declared(types) => self.stand_in(token, types),
                FunctionGeneric::Unknown => None,
            };
            match id {
                Some(id) => self.declare(token, Meaning::Functions([id].into())),
                None => drop(self.forgiven.insert(token.symbol)),
            }
        }
    }

    /// Notes a function that has a body, if it is the helper or has a generic's name.
    pub(super) fn note_definition(&mut self, name: Token, id: FunctionId) {
        let (request, text) = (self.sources.request, self.text(name));
        if request.helper.as_deref() == Some(text) {
            self.checker.tree.device_functions.push(id);
        } else if request.functions.iter().any(|function| function.0 == text) {
            self.checker.report(ErrorKind::Invalid.at(
                name,
                format!("Rust gives `{text}` as a generic, and the source defines it too"),
                format!("remove this definition, or put it under `#ifndef {text}`"),
            ));
        }
    }

    /// A call converts by the generic's own types, so a prototype with others would mislead.
    pub(super) fn compare_prototype(&mut self, name: Token, prototype: &Function, id: FunctionId) {
        let (tree, text) = (&self.checker.tree, self.text(name));
        if !self.sources.request.functions.iter().any(|it| it.0 == text) {
            return;
        }
        let types = |function: &Function| {
            let parameters = function.parameters.iter().map(|&id| &tree.variable(id).ty);
            Vec::from_iter(parameters.chain([&function.returns]).cloned())
        };
        let (stated, real) = (types(prototype), types(tree.function(id)));
        // Each source has its own structs and enums, which calls compare.
        let is_tagged = |ty: &Type| matches!(ty, Type::Record(_) | Type::Enum(_) | Type::Host(_));
        let mut pairs = stated.iter().zip(&real);
        if stated.len() != real.len()
            || pairs.any(|(a, b)| !is_tagged(a) && !is_tagged(b) && !agree(a, b))
        {
            self.checker.report(ErrorKind::Invalid.at(
                name,
                format!("this prototype of `{text}` has other types than its `Function` bound"),
                "make the two the same, or remove the prototype",
            ));
        }
    }

    /// A function of these types that does nothing.
    fn stand_in(&mut self, name: Token, types: &[Option<Type>]) -> Option<FunctionId> {
        let (result, parameters) = types.split_first()?;
        let first = self.checker.tree.variables.len() as VariableId;
        for ty in parameters {
            self.add_variable(
                name,
                self.stated(ty, name),
                Default::default(),
                Storage::Parameter,
            );
        }
        let variables = first..self.checker.tree.variables.len() as VariableId;
        let function = Function {
            name: self.text(name).into(),
            span: name.into(),
            returns: Arc::new(self.stated(result, name)),
            parameters: variables.clone().collect(),
            is_kernel: false,
            attributes: Vec::new(),
            body: Some(Vec::new()),
            expressions: 0..0,
            variables,
        };
        self.checker.tree.functions.push(function);
        Some(self.checker.tree.functions.len() as FunctionId - 1)
    }

    fn stated(&self, ty: &Option<Type>, at: Token) -> Qualified {
        let request = self.sources.request;
        let known = match ty {
            Some(Type::Generic(name)) => {
                let define = request.defines.iter().find(|define| *define.head == **name);
                define.and_then(|define| builtin_type(&define.text, request.standard))
            }
            other => other.clone(),
        };
        let later =
            || ErrorKind::Unsupported.at(at, "only Rust knows this type", "launch the kernel");
        known.unwrap_or_else(|| Type::Error(later())).into()
    }
}
