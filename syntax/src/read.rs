//! The stages, in order: load, preprocess, embed, parse, bind.

use crate::body::Stream;
use crate::fault::Outcome;
use crate::lex::Token;
use crate::preprocess::Preprocessor;
use crate::source::Sources;
use crate::{Failure, Request, Unit, bind::bind, embed::embed, parse::parse};
use std::sync::Arc;

/// Reads a source.
///
/// ```
/// use clbind_syntax::{Input, Request, read};
///
/// let text = "kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }";
/// let input = Input::Text { name: "scale.cl".into(), text: text.into(), folder: ".".into() };
/// let unit = read(&Request { inputs: vec![input], ..Request::default() }).unwrap();
/// assert_eq!(unit.kernels[0].parameters[0].spelling, "global float *");
/// ```
///
/// # Errors
///
/// If a file is missing, the preprocessor or a kernel's declaration meets an error, brackets do not
/// match, or a limit is passed. A kernel that is read but cannot be bound is no error: it has a
/// [`Problem`](crate::Problem).
pub fn read(request: &Request) -> Result<Unit, Failure> {
    let mut sources = Sources::new(request);
    match run_stages(&mut sources) {
        Ok((mut unit, tokens)) => {
            let stream = Arc::new(Stream {
                tokens,
                symbols: sources.symbols,
            });
            for kernel in &mut unit.kernels {
                kernel.body.stream = stream.clone();
            }
            Ok(Unit {
                files: sources.opened,
                ..unit
            })
        }
        Err(fault) => Err(Failure {
            diagnostics: vec![sources.diagnose(&fault)],
            files: sources.opened,
        }),
    }
}

fn run_stages(sources: &mut Sources) -> Outcome<(Unit, Vec<Token>)> {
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

fn read_roots(sources: &mut Sources, roots: &[usize]) -> Outcome<(Unit, Vec<Token>)> {
    let mut preprocessor = Preprocessor::new(sources)?;
    let roots = roots
        .iter()
        .map(|&file| Ok((file, preprocessor.read(file)?)));
    let roots = roots.collect::<Outcome<Vec<_>>>()?;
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
