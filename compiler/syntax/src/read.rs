//! The stages, in order: load, preprocess, embed, parse and check, bind, depth, variants.

use crate::body::Stream;
use crate::depth::past_limit;
use crate::error::{Error, Result};
use crate::lex::Token;
use crate::preprocess::Preprocessor;
use crate::probe::Probes;
use crate::source::Sources;
use crate::split::kernels_with_barriers;
use crate::tree::Tree;
use crate::variants::{Findings, Variants};
use crate::{Kernel, Request, Resolver, Unit, bind::bind, embed::embed};
use clbind_model::Diagnostic;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Reads a source.
///
/// ```
/// use clbind_syntax::{FileSystem, Input, Request, read};
///
/// let text = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";
/// let input = Input::Text { name: "scale.cl".into(), text: text.into(), folder: ".".into() };
/// let request = Request { inputs: vec![input], ..Request::default() };
/// let unit = read(&request, &FileSystem::default()).unwrap();
/// assert_eq!(unit.kernels[0].parameters[0].spelling, "global float *");
/// ```
///
/// # Errors
///
/// If a file is missing, the preprocessor or a kernel's declaration meets an error, brackets do not
/// match, or a limit is passed. A kernel that is read but cannot be bound has its errors in itself.
pub fn read(request: &Request, resolver: &dyn Resolver) -> Result<Unit, Box<Diagnostic>> {
    let mut sources = Sources::new(request, resolver);
    let (mut unit, tokens) = run_stages(&mut sources).map_err(|error| sources.diagnose(&error))?;
    let symbols = sources.symbols;
    let stream = Arc::new(Stream { tokens, symbols });
    for kernel in &mut unit.kernels {
        kernel.body.stream = stream.clone();
    }
    Ok(unit)
}

fn run_stages(sources: &mut Sources) -> Result<(Unit, Vec<Token>)> {
    let roots = sources.load_roots()?;
    let outcome = read_roots(sources, &roots);
    if !outcome
        .as_ref()
        .is_ok_and(|(unit, _)| !unit.kernels.is_empty())
    {
        sources.refuse_foreign(&roots)?;
    }
    outcome
}

fn read_roots(sources: &mut Sources, roots: &[usize]) -> Result<(Unit, Vec<Token>)> {
    let mut preprocessor = Preprocessor::new(sources, &[])?;
    let roots = roots
        .iter()
        .map(|&file| Ok((file, preprocessor.read(file)?)));
    let roots = roots.collect::<Result<Vec<_>>>()?;
    let output = preprocessor.take_output();
    let (embedded, macro_names) = embed(&mut preprocessor, &roots)?;
    let found = crate::parse::parse(sources, &output, None)?;
    let (mut unit, open) = (bind(&found)?, Findings::of(&found));
    if sources.request.is_loaded {
        unit.past_limit = past_limit(&found).map(|error| sources.diagnose(&error));
    }
    let with_barriers = FxHashSet::from_iter(kernels_with_barriers(&found.tree));
    for kernel in &mut unit.kernels {
        kernel.has_barrier = with_barriers.contains(&*kernel.name);
    }
    drop(found);

    let (request, tokens) = (sources.request, output.tokens.len());
    let variants = Variants {
        sources,
        open,
        tokens,
    };
    let mut bounded = request.bounds.iter();
    let ignoring =
        variants.ignoring_groups(bounded.any(|bound| sources.has_dependence_on(&bound.0)));
    for kernel in &mut unit.kernels {
        kernel.ignores_groups = ignoring.contains(&kernel.name);
    }
    if request.checks_bodies {
        unit.body_errors = variants.errors(&embedded.text);
        prefer_errors_of_kernels(&mut unit);
    }
    Ok((
        Unit {
            embedded,
            macro_names,
            ..unit
        },
        output.tokens,
    ))
}

/// Where a kernel cannot be bound for an error that was also found in the source as a whole, keeps
/// the kernel's wording, which names the parameter.
fn prefer_errors_of_kernels(unit: &mut Unit) {
    for error in &mut unit.body_errors {
        let mut of_kernels = unit.kernels.iter().flat_map(Kernel::all_errors);
        if let Some(same) = of_kernels.find(|it| it.location == error.location) {
            *error = same.clone();
        }
    }
}

/// A source as a tree.
pub struct Parsed<'a> {
    pub tree: Tree,
    /// Those of this one variant.
    pub errors: Vec<Diagnostic>,
    /// What a device's compiler must accept too, for the source to be valid there.
    pub probes: Probes,
    /// Whether the reader understood all of the source. If not, an error may hide in the rest.
    pub is_understood: bool,
    sources: Sources<'a>,
}

impl Parsed<'_> {
    /// Places an error of the tree in its file.
    pub fn diagnose(&self, error: &Error) -> Diagnostic {
        self.sources.diagnose(error)
    }
}

/// Reads a source to its typed tree.
///
/// # Errors
/// As [`read`].
pub fn parse<'a>(
    request: &'a Request,
    resolver: &'a dyn Resolver,
) -> Result<Parsed<'a>, Box<Diagnostic>> {
    let mut sources = Sources::new(request, resolver);
    let (mut errors, mut libraries) = (Vec::new(), None);
    let mut run = || -> Result<_> {
        let mut rest = request.libraries.iter();
        loop {
            let library = rest.next();
            sources.turn_to(library.unwrap_or(request));
            let roots = sources.load_roots()?;
            let mut preprocessor = Preprocessor::new(&mut sources, &[])?;
            roots
                .iter()
                .try_for_each(|&file| preprocessor.read(file).map(drop))?;
            let output = preprocessor.take_output();
            let found = crate::parse::parse(&sources, &output, libraries.take())?;
            found.expect_helper()?;
            errors.extend(found.diagnostics());
            match library {
                Some(_) => libraries = Some(found.into_libraries()),
                None => return Ok((found.is_understood(), found.tree, found.probes)),
            }
        }
    };
    let (is_understood, tree, probes) = run().map_err(|error| sources.diagnose(&error))?;
    Ok(Parsed {
        tree,
        errors,
        probes,
        is_understood,
        sources,
    })
}
