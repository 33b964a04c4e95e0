//! What the parser found.

use super::{KernelDefinition, Tagged};
use crate::error::Error;
use crate::lex::Symbol;
use crate::preprocess::Output;
use crate::probe::Probes;
use crate::source::Sources;
use crate::tree::Tree;
use clbind_model::{Diagnostic, Length, Type};
use std::sync::Arc;

pub struct Declarations<'a> {
    pub sources: &'a Sources<'a>,
    pub input: &'a Output,
    pub kernels: Vec<KernelDefinition>,
    pub tagged: Vec<Tagged>,
    /// How errors name each of those.
    pub titles: Vec<String>,
    pub tree: Tree,
    /// Those that no compiler would let pass.
    pub errors: Vec<Arc<Error>>,
    pub probes: Probes,
    /// Whether a part of the source that the tree does not keep was not understood.
    pub has_unread_parts: bool,
    pub typedefs: Vec<Symbol>,
    /// Every name that is declared, with repeats.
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
            titles: Vec::new(),
            tree: Tree::default(),
            errors: Vec::new(),
            probes: Probes::default(),
            has_unread_parts: false,
            typedefs: Vec::new(),
            names: Vec::new(),
            too_deep: None,
        }
    }

    /// Whether the reader understood all of the source, so that no error can hide in what it skipped.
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

    /// The errors in the order of the text, with at most one a line.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut errors = self.errors.clone();
        errors.sort_by_key(|error| self.sources.site(error.span));
        let mut placed = Vec::from_iter(errors.iter().map(|error| self.sources.diagnose(error)));
        placed.dedup_by_key(|error| error.location.clone().map(|at| (at.file, at.line)));
        placed
    }
}
