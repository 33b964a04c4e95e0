//! This module finds what holds of a source for every device and every instantiation.
//!
//! A variant is the source with a type for each bounded generic, and an outcome for each
//! conditional that a device or a generic decides. The search is for errors, or properties of
//! kernels, that all variants share, so it stops as soon as the variants read so far share none.

use crate::error::{ErrorKind, Result};
use crate::parse::Declarations;
use crate::preprocess::Preprocessor;
use crate::source::Sources;
use crate::split::kernels_that_ignore_groups;
use crate::{Define, limits};
use clbind_model::{Diagnostic, Scalar};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// The results of reading one variant of a source, that is, one choice of its generics' types and
/// its device-dependent conditionals.
#[derive(Clone, Default)]
pub struct Findings {
    errors: Vec<Diagnostic>,
    /// The names of the kernels that do not observe their work-groups.
    ignoring_groups: FxHashSet<String>,
    /// A key for each conditional that another device or another value of a generic could decide
    /// the other way, in order. The keys are used to read the source again with those conditionals
    /// inverted.
    choices: Vec<String>,
    /// Whether a device could build this variant. It is `false` after a fatal error, such as an
    /// `#error`.
    is_possible: bool,
}

impl Findings {
    pub fn of(declarations: &Declarations) -> Self {
        Self {
            errors: declarations.diagnostics(),
            ignoring_groups: kernels_that_ignore_groups(&declarations.tree)
                .map(str::to_owned)
                .collect(),
            choices: declarations.input.choices.clone(),
            is_possible: true,
        }
    }
}

/// A source to be read again with other types for its generics and other outcomes for its
/// device-dependent conditionals.
pub struct Variants<'a> {
    pub sources: &'a Sources<'a>,
    /// The results of the first reading of the source, in which the generics had no values.
    pub uninstantiated: Findings,
    /// The number of tokens in the first reading, which limits how many variants are read.
    pub tokens: usize,
}

impl Variants<'_> {
    /// Returns the names of the kernels that do not observe their work-groups, whichever way the
    /// device-dependent conditionals go. The generics' types are varied too if `types_matter`,
    /// which the caller sets when a type generic is used by `#if` or `##`.
    pub fn ignoring_groups(&self, types_matter: bool) -> FxHashSet<String> {
        let mut common = None::<FxHashSet<String>>;
        let is_complete = self.visit(types_matter, &mut |findings| {
            let common = common.get_or_insert_with(|| findings.ignoring_groups.clone());
            common.retain(|name| findings.ignoring_groups.contains(name));
            !common.is_empty()
        });
        common.filter(|_| is_complete).unwrap_or_default()
    }

    /// Returns the errors that occur for every type of the generics and every outcome of the
    /// device-dependent conditionals. `text` is the whole source.
    pub fn errors(&self, text: &str) -> Vec<Diagnostic> {
        let mut common = None::<Vec<Diagnostic>>;
        let is_complete = self.visit(true, &mut |findings| {
            let common = common.get_or_insert_with(|| findings.errors.clone());
            common.retain(|error| {
                findings
                    .errors
                    .iter()
                    .any(|other| other.location == error.location)
            });
            !common.is_empty()
        });
        let mut errors = common.unwrap_or_default();
        // If there were too many combinations of types and branches to read them all, the only
        // certain error is an undeclared name that occurs once in the text, since no other branch
        // can declare it.
        errors.retain(|error| is_complete || matches!(&error.kind, ErrorKind::UnknownType(name) if text.matches(name).count() == 1));
        errors
    }

    /// Calls `wants_more` with the results of each variant of the source, until `wants_more`
    /// returns `false`. A variant is one choice of the generics' types and of the undecided
    /// conditionals' outcomes. The generics' types are varied only if `instantiates`. Returns
    /// `false` if there were too many variants to read.
    fn visit(&self, instantiates: bool, wants_more: &mut dyn FnMut(&Findings) -> bool) -> bool {
        let bounds = if instantiates {
            &self.sources.request.bounds[..]
        } else {
            &[]
        };
        let count = bounds
            .iter()
            .fold(1usize, |count, bound| count.saturating_mul(bound.1.len()));
        let most = limits::VARIANTS.min(2 + limits::VARIANT_TOKENS / self.tokens.max(1));
        let mut pending =
            VecDeque::from_iter((0..count.min(most + 1)).map(|index| (index, Vec::new())));
        for _ in 0..most {
            let Some((mut index, flips)) = pending.pop_front() else {
                return true;
            };
            let instantiation = index;
            let types = Vec::from_iter(bounds.iter().map(|(name, types)| {
                let ty = types[index % types.len()];
                index /= types.len();
                (&**name, ty)
            }));
            let read;
            let findings = match types.is_empty() && flips.is_empty() {
                true => &self.uninstantiated,
                false => {
                    read = self.read(&types, &flips);
                    &read
                }
            };
            if findings.is_possible && !wants_more(findings) {
                return true;
            }
            // Each new reading inverts one more conditional. Only the conditionals after the last
            // inverted one are tried, so that each combination is read once.
            let later = findings
                .choices
                .rsplit(|choice| Some(choice) == flips.last())
                .next();
            for choice in later.unwrap_or_default().iter().take(most) {
                pending.push_back((
                    instantiation,
                    [&flips[..], std::slice::from_ref(choice)].concat(),
                ));
            }
        }
        pending.is_empty()
    }

    /// Reads the source again, with these `types` for the generics, and with the assumed outcome
    /// inverted for each conditional that `flips` names. The names are keys from
    /// `Findings::choices`.
    fn read(&self, types: &[(&str, Scalar)], flips: &[String]) -> Findings {
        let mut request = self.sources.request.clone();
        for &(name, ty) in types {
            request.open_names.retain(|open| open.name != name);
            request.defines.insert(
                0,
                Define {
                    head: name.into(),
                    text: ty.name().into(),
                },
            );
        }
        let mut sources = self.sources.for_rereading(&request);
        let mut choices = Vec::new();
        let mut read = || -> Result<Findings> {
            let roots = sources.load_roots()?;
            let mut preprocessor = Preprocessor::new(&mut sources, flips)?;
            let outcome = roots
                .iter()
                .try_for_each(|&file| preprocessor.read(file).map(drop));
            let output = preprocessor.take_output();
            choices.clone_from(&output.choices);
            outcome?;
            Ok(Findings::of(&crate::parse::parse(&sources, &output, None)?))
        };
        let mut findings = read().unwrap_or_else(|error| Findings {
            is_possible: error.kind != ErrorKind::Fatal,
            ..Findings::default()
        });
        for error in &mut findings.errors {
            error.note_instantiation(types.iter().map(|&(name, ty)| (name, ty.name())));
        }
        Findings {
            choices,
            ..findings
        }
    }
}
