//! The stages, in order: load, preprocess, embed, parse, bind.

use crate::body::Stream;
use crate::error::Result;
use crate::lex::Token;
use crate::preprocess::Preprocessor;
use crate::source::Sources;
use crate::{Request, Resolver, Unit, bind::bind, embed::embed, parse::parse};
use clbind_model::Diagnostic;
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
    let mut preprocessor = Preprocessor::new(sources)?;
    let roots = roots
        .iter()
        .map(|&file| Ok((file, preprocessor.read(file)?)));
    let roots = roots.collect::<Result<Vec<_>>>()?;
    let output = preprocessor.take_output();
    let (embedded, macro_names) = embed(&mut preprocessor, &roots)?;
    let unit = bind(&parse(sources, &output)?)?;
    Ok((
        Unit {
            embedded,
            macro_names,
            ..unit
        },
        output.tokens,
    ))
}
