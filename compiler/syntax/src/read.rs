//! This module runs the stages in order: it loads the files, preprocesses them, joins them into one
//! text for the driver, parses and type-checks, works out how each kernel's parameters are passed,
//! and checks the depth of nesting. Last, it reads the source again for other devices and other
//! types of the generics.

use crate::body::Stream;
use crate::depth::past_limit;
use crate::error::{Error, Result};
use crate::lex::Token;
use crate::parse::Declarations;
use crate::preprocess::Preprocessor;
use crate::probe::Probes;
use crate::source::Sources;
use crate::split::kernels_with_barriers;
use crate::tree::Tree;
use crate::variants::{Findings, Variants};
use crate::{KernelDefinition, Request, Resolver, Unit, bind::bind, embed::embed};
use clbind_model::{Diagnostic, Embedded};
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// Reads a source, and returns its kernels and the types that they take.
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
/// Fails if a file is missing, the preprocessor or a kernel's declaration meets an error, brackets
/// do not match, or a limit is passed. A kernel that is read but cannot be bound is returned, and
/// holds its own errors.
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

/// Joins a source's files into one text, without parsing them.
///
/// # Errors
/// If a file is missing, the preprocessor meets an error, or a limit is passed.
pub fn embed_only(request: &Request, resolver: &dyn Resolver) -> Result<Embedded, Box<Diagnostic>> {
    let mut sources = Sources::new(request, resolver);
    let mut run = || -> Result<_> {
        let files = sources.load_roots()?;
        let mut preprocessor = Preprocessor::new(&mut sources, &[])?;
        let mut roots = Vec::new();
        for file in files {
            roots.push((file, preprocessor.read(file)?));
        }
        Ok(embed(&mut preprocessor, &roots)?.0)
    };
    run().map_err(|error| Box::new(sources.diagnose(&error)))
}

/// Loads and reads the inputs. If that fails or gives no kernel, and an input looks like another
/// language such as CUDA, the error says so instead, since that is more helpful.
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

/// Runs all stages after loading on the files `roots`. Returns the unit and the preprocessed
/// tokens.
fn read_roots(sources: &mut Sources, roots: &[usize]) -> Result<(Unit, Vec<Token>)> {
    let mut preprocessor = Preprocessor::new(sources, &[])?;
    let roots = roots
        .iter()
        .map(|&file| Ok((file, preprocessor.read(file)?)));
    let roots = roots.collect::<Result<Vec<_>>>()?;
    let output = preprocessor.take_output();
    let (embedded, macro_names) = embed(&mut preprocessor, &roots)?;
    let declarations = crate::parse::parse(sources, &output, None)?;
    let mut unit = bind(&declarations)?;
    let uninstantiated = Findings::of(&declarations);
    if sources.request.is_loaded {
        unit.past_limit = past_limit(&declarations).map(|error| sources.diagnose(&error));
    }
    let with_barriers = FxHashSet::from_iter(kernels_with_barriers(&declarations.tree));
    for kernel in &mut unit.kernels {
        kernel.has_barrier = with_barriers.contains(&*kernel.name);
    }
    drop(declarations);

    let request = sources.request;
    let tokens = output.tokens.len();
    let variants = Variants {
        sources,
        uninstantiated,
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

/// Picks the better message for a mistake that was found twice. A bad kernel parameter may be
/// reported both by the type checker, in `unit.body_errors`, and in the errors of its entry in
/// `unit.kernels`. Where two such errors have the same location, the one in `body_errors` is
/// overwritten with the kernel's, whose message names the parameter.
fn prefer_errors_of_kernels(unit: &mut Unit) {
    for error in &mut unit.body_errors {
        let mut of_kernels = unit.kernels.iter().flat_map(KernelDefinition::all_errors);
        if let Some(same) = of_kernels.find(|it| it.location == error.location) {
            *error = same.clone();
        }
    }
}

/// A source's typed tree, with the errors that were found while it was built, and the test snippets
/// (probes) for constructs that only a device's compiler can judge.
pub struct Parsed<'a> {
    pub tree: Tree,
    /// The errors of the source as it was read. No other values of its generics or of the device's
    /// macros were tried.
    pub errors: Vec<Diagnostic>,
    /// The declarations that a device's compiler must also accept, for the source to be valid
    /// there.
    pub probes: Probes,
    /// Whether all of the source was understood. If not, an error may hide in the rest.
    pub is_understood: bool,
    sources: Sources<'a>,
}

impl Parsed<'_> {
    /// Returns the diagnostic for an error in the tree, with its file, line and notes.
    pub fn diagnose(&self, error: &Error) -> Diagnostic {
        self.sources.diagnose(error)
    }
}

/// Reads a source into one typed tree, together with `request.libraries`, which are the sources of
/// the functions that Rust passes to it as generic arguments.
///
/// # Errors
/// Fails if a file is missing, the preprocessor or a kernel's declaration meets an error, brackets
/// do not match, a limit is passed, or a requested device function is not defined exactly once.
pub fn parse<'a>(
    request: &'a Request,
    resolver: &'a dyn Resolver,
) -> Result<Parsed<'a>, Box<Diagnostic>> {
    let mut errors = Vec::new();
    let take = |declarations: Declarations<'_>| {
        (
            declarations.is_understood(),
            declarations.tree,
            declarations.probes,
        )
    };
    let ((is_understood, tree, probes), sources) =
        parse_with(request, resolver, &mut errors, take)?;
    Ok(Parsed {
        tree,
        errors,
        probes,
        is_understood,
        sources,
    })
}

/// Does the work of [`parse`], adds the errors that do not stop it to `errors`, and returns what `take` makes of the declarations.
pub(crate) fn parse_with<'a, T>(
    request: &'a Request,
    resolver: &'a dyn Resolver,
    errors: &mut Vec<Diagnostic>,
    take: impl FnOnce(Declarations<'_>) -> T,
) -> Result<(T, Sources<'a>), Box<Diagnostic>> {
    let mut sources = Sources::new(request, resolver);
    let mut libraries = None;
    let run = || -> Result<_> {
        let mut rest = request.libraries.iter();
        loop {
            let library = rest.next();
            sources.switch_request(library.unwrap_or(request));
            let roots = sources.load_roots()?;
            let mut preprocessor = Preprocessor::new(&mut sources, &[])?;
            roots
                .iter()
                .try_for_each(|&file| preprocessor.read(file).map(drop))?;
            let output = preprocessor.take_output();
            let declarations = crate::parse::parse(&sources, &output, libraries.take())?;
            declarations.expect_helper()?;
            errors.extend(declarations.diagnostics());
            match library {
                Some(_) => libraries = Some(declarations.into_libraries()),
                None => return Ok(take(declarations)),
            }
        }
    };
    let taken = run().map_err(|error| sources.diagnose(&error))?;
    Ok((taken, sources))
}
