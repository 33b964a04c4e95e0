//! This module defines the parser's output.

use super::{ParsedKernel, Tagged};
use crate::error::Error;
use crate::lex::Symbol;
use crate::preprocess::Output;
use crate::probe::Probes;
use crate::source::Sources;
use crate::tree::Tree;
use clbind_model::{Diagnostic, Length, Type};
use std::sync::Arc;

/// All that the parser found in a source.
pub struct Declarations<'a> {
    pub sources: &'a Sources<'a>,
    /// The preprocessed tokens that were parsed.
    pub input: &'a Output,
    pub kernels: Vec<ParsedKernel>,
    /// The structs, unions and enums, in the order of the tree's definitions.
    pub tagged: Vec<Tagged>,
    /// The name by which errors refer to each struct, union and enum.
    pub type_names: Vec<String>,
    pub tree: Tree,
    /// The errors that every compiler would report.
    pub errors: Vec<Arc<Error>>,
    pub probes: Probes,
    /// Whether some part of the source was not understood and left no trace in the tree.
    pub has_unread_parts: bool,
    /// The names of the typedefs at file scope.
    pub typedefs: Vec<Symbol>,
    /// Every name that is declared at file scope. A name may occur more than once.
    pub names: Vec<Symbol>,
    /// The error of the first type that is nested past the limit.
    pub too_deep: Option<Arc<Error>>,
}

impl<'a> Declarations<'a> {
    pub(super) fn new(sources: &'a Sources<'a>, input: &'a Output) -> Self {
        Self {
            sources,
            input,
            kernels: Vec::new(),
            tagged: Vec::new(),
            type_names: Vec::new(),
            tree: Tree::default(),
            errors: Vec::new(),
            probes: Probes::default(),
            has_unread_parts: false,
            typedefs: Vec::new(),
            names: Vec::new(),
            too_deep: None,
        }
    }

    /// Returns whether all of the source was understood, so that no error can hide in a part that
    /// was skipped.
    pub fn is_understood(&self) -> bool {
        let is_known = |ty: &Type| {
            let mut levels = std::iter::successors(Some(ty), |ty| Some(&ty.inner()?.bare));
            !levels.any(|ty| matches!(ty, Type::Error(_) | Type::Array(_, Length::Error(_))))
        };
        let tree = &self.tree;
        !self.has_unread_parts
            && tree.expressions.iter().all(|it| is_known(&it.ty))
            && tree.variables.iter().all(|it| is_known(&it.ty))
            && tree.functions.iter().all(|it| is_known(&it.returns))
            && tree.definitions.iter().flatten().all(Result::is_ok)
    }

    /// Returns the errors in the order of the text, with at most one for each line.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut errors = self.errors.clone();
        errors.sort_by_key(|error| self.sources.call_site(error.span));
        let mut placed = Vec::from_iter(errors.iter().map(|error| self.sources.diagnose(error)));
        placed.dedup_by_key(|error| error.location.clone().map(|at| (at.file, at.line)));
        placed
    }
}
