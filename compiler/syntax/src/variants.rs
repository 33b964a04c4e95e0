//! What holds of a source for every device and every instantiation.
//!
//! A variant is the source with a type for each bounded generic, and an outcome for each conditional
//! that a device or a generic decides. Variants are read only while something still holds in all.

use crate::error::{ErrorKind, Result};
use crate::parse::Declarations;
use crate::preprocess::Preprocessor;
use crate::source::Sources;
use crate::split::kernels_that_ignore_groups;
use crate::{Define, limits};
use clbind_model::{Diagnostic, Scalar};
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// What one variant shows.
#[derive(Clone, Default)]
pub struct Findings {
    errors: Vec<Diagnostic>,
    ignoring_groups: FxHashSet<String>,
    /// The conditionals that could have gone the other way, in order.
    choices: Vec<String>,
    /// `false` if no device would build it.
    is_possible: bool,
}

impl Findings {
    pub fn of(found: &Declarations) -> Self {
        Self {
            errors: found.diagnostics(),
            ignoring_groups: kernels_that_ignore_groups(&found.tree)
                .map(str::to_owned)
                .collect(),
            choices: found.input.choices.clone(),
            is_possible: true,
        }
    }
}

pub struct Variants<'a> {
    pub sources: &'a Sources<'a>,
    /// Those of the source as it is bound, with its generics open.
    pub open: Findings,
    pub tokens: usize,
}

impl Variants<'_> {
    /// The kernels that ignore their work-groups. Types matter only if they reach `#if` or `##`.
    pub fn ignoring_groups(&self, types_matter: bool) -> FxHashSet<String> {
        let mut common = None::<FxHashSet<String>>;
        let is_complete = self.visit(types_matter, &mut |findings| {
            let common = common.get_or_insert_with(|| findings.ignoring_groups.clone());
            common.retain(|name| findings.ignoring_groups.contains(name));
            !common.is_empty()
        });
        common.filter(|_| is_complete).unwrap_or_default()
    }

    /// The errors that every variant has. `text` is the whole source.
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
        // No variant can declare a name that the text has only once.
        errors.retain(|error| is_complete || matches!(&error.kind, ErrorKind::UnknownType(name) if text.matches(name).count() == 1));
        errors
    }

    /// Hands over variants while `wants_more`. Gives `false` if there were too many.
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
                true => &self.open,
                false => {
                    read = self.read(&types, &flips);
                    &read
                }
            };
            if findings.is_possible && !wants_more(findings) {
                return true;
            }
            // Only later choices are flipped, so that each combination comes once.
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
        let (mut sources, mut choices) = (self.sources.again(&request), Vec::new());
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
