//! What the parser found.

use super::{KernelDefinition, Tagged};
use crate::error::Error;
use crate::lex::Symbol;
use crate::preprocess::Output;
use crate::source::Sources;
use crate::tree::Tree;
use clbind_model::Diagnostic;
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
            typedefs: Vec::new(),
            names: Vec::new(),
            too_deep: None,
        }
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
