//! This module handles device functions, which are OpenCL C functions that Rust passes to a kernel
//! as generic arguments. Their sources, called libraries, are parsed into the same tree ahead of
//! the kernel's source.

use super::scope::Meaning;
use super::types::are_compatible;
use super::{Declarations, Parser, Tagged};
use crate::FunctionGeneric;
use crate::error::{ErrorKind, Result};
use crate::keyword::builtin_type;
use crate::lex::Token;
use crate::probe::Probes;
use crate::tree::{Function, FunctionId, Item, Storage, Tree, VariableId};
use clbind_model::{Qualified, Span, Type};
use std::sync::Arc;

/// The state that the parser of a library hands to the parser of the next source. A library is the
/// source of a function that Rust passes to a kernel as a generic argument.
pub struct Libraries {
    tree: Tree,
    tagged: Vec<Tagged>,
    type_names: Vec<String>,
    probes: Probes,
}

impl Declarations<'_> {
    /// Fails if the request names a device function that the source has not defined exactly once.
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

    /// Ends a library's source, and returns the state with which the next source is parsed. A
    /// library is the source of a function that Rust passes to a kernel as a generic argument.
    pub fn into_libraries(self) -> Libraries {
        let Self {
            mut tree,
            tagged,
            type_names,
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
            type_names,
            probes,
        }
    }
}

impl Parser<'_> {
    /// Takes over the tree of the `libraries` that were read before, and declares each generic that
    /// stands for a function. A library is the source of a function that Rust passes to a kernel as
    /// a generic argument.
    pub(super) fn link(&mut self, libraries: Option<Libraries>) {
        if let Some(Libraries {
            tree,
            tagged,
            type_names,
            probes,
        }) = libraries
        {
            self.checker.tree = tree;
            self.declarations.tagged = tagged;
            self.checker.type_names = type_names;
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
                FunctionGeneric::Declared(types) => self.add_stub_function(token, types),
                FunctionGeneric::Unknown => None,
            };
            match id {
                Some(id) => self.declare(token, Meaning::Functions([id].into())),
                None => drop(self.possibly_declared.insert(token.symbol)),
            }
        }
    }

    /// Records the definition of the function `id` if it is the one that `Request::helper` names.
    /// Otherwise, reports an error if Rust also supplies a function of this name as a generic
    /// argument.
    pub(super) fn note_definition(&mut self, name: Token, id: FunctionId) {
        let request = self.sources.request;
        let text = self.text(name);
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

    /// If `name` is a generic for which Rust supplies the function `id`, reports an error when the
    /// source's `prototype` of that name has other types. Calls convert their arguments to the
    /// types of `id`, so such a prototype would mislead.
    pub(super) fn compare_prototype(&mut self, name: Token, prototype: &Function, id: FunctionId) {
        let tree = &self.checker.tree;
        let text = self.text(name);
        if !self.sources.request.functions.iter().any(|it| it.0 == text) {
            return;
        }
        let types = |function: &Function| {
            let parameters = function.parameters.iter().map(|&id| &tree.variable(id).ty);
            Vec::from_iter(parameters.chain([&function.returns]).cloned())
        };
        let stated = types(prototype);
        let real = types(tree.function(id));
        // Structs and enums are skipped here, since the kernel's source and the supplied function's
        // source each declare their own. Such types are compared at each call.
        let is_tagged = |ty: &Type| matches!(ty, Type::Record(_) | Type::Enum(_) | Type::Host(_));
        let mut pairs = stated.iter().zip(&real);
        if stated.len() != real.len()
            || pairs.any(|(a, b)| !is_tagged(a) && !is_tagged(b) && !are_compatible(a, b))
        {
            self.checker.report(ErrorKind::Invalid.at(
                name,
                format!("this prototype of `{text}` has other types than its `Function` bound"),
                "make the two the same, or remove the prototype",
            ));
        }
    }

    /// Adds a function with an empty body, to stand for a function that Rust will supply later, and
    /// of which only the `types` are known. The first type is the result's.
    fn add_stub_function(&mut self, name: Token, types: &[Option<Type>]) -> Option<FunctionId> {
        let (result, parameters) = types.split_first()?;
        let first = self.checker.tree.variables.len() as VariableId;
        for ty in parameters {
            self.add_variable(
                name,
                self.type_from_bound(ty, name),
                Default::default(),
                Storage::Parameter,
            );
        }
        let variables = first..self.checker.tree.variables.len() as VariableId;
        let function = Function {
            name: self.text(name).into(),
            span: name.into(),
            returns: Arc::new(self.type_from_bound(result, name)),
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

    /// Returns the OpenCL C type for the result or one parameter in a generic's `Function` bound,
    /// or an error type if only the Rust compiler knows that type.
    fn type_from_bound(&self, ty: &Option<Type>, at: Token) -> Qualified {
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
