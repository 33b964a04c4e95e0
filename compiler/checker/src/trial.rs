//! The refusals that show before a program is built, with stand-ins for its generics.

use crate::check::uses_of_parameters;
use crate::options::checked_options;
use clbind_model::{Diagnostic, ErrorKind, Scalar};
use clbind_syntax::{Define, KernelDefinition, OpenKind, Request, Resolver, parse};

/// What stands for a const generic or a `#[define]`.
const NUMBERS: [&str; 2] = ["64", "1"];

/// What stands for a type that may be any: one of each size.
const ANY_TYPE: [Scalar; 5] = [
    Scalar::Float,
    Scalar::Int,
    Scalar::Char,
    Scalar::Short,
    Scalar::Long,
];

/// For each kernel of `request`, with whether Rust lends each parameter for writing, why it is refused.
pub fn refusals(
    (request, resolver): (&Request, &dyn Resolver),
    options: &str,
    kernels: &[(&KernelDefinition, &[bool])],
    show: &dyn Fn(&Diagnostic) -> String,
) -> Vec<Option<String>> {
    let told = |kernel: &KernelDefinition, reason: &str| {
        format!(
            "{} `{}` cannot be checked: {reason}",
            kernel.noun(),
            kernel.name
        )
    };
    if let Err(reason) = checked_options(options) {
        return kernels
            .iter()
            .map(|(kernel, _)| Some(told(kernel, &format!("{reason}, or write `unsafe fn`."))))
            .collect();
    }
    let none = || vec![None; kernels.len()];
    let mut first = trial(request.clone(), resolver, 0, kernels).unwrap_or_else(none);
    // What depends on a generic's value is left to the build.
    let has_types = request
        .open_names
        .iter()
        .any(|it| it.kind == OpenKind::Type);
    let rounds = match (request.open_names.is_empty(), has_types) {
        (true, _) => 1,
        (false, false) => NUMBERS.len(),
        (false, true) => Scalar::ALL.len(),
    };
    for round in 1..rounds {
        if first.iter().all(Option::is_none) {
            break;
        }
        // A source that is no C with one of the rarer types says nothing of the others.
        let outcome = trial(request.clone(), resolver, round, kernels);
        let others = outcome.or_else(|| (round < NUMBERS.len()).then(none));
        for (first, other) in first.iter_mut().zip(others.into_iter().flatten()) {
            first.take_if(|first| other.is_none_or(|other| other.location != first.location));
        }
    }
    let texts = first
        .into_iter()
        .zip(kernels)
        .map(|(refusal, (kernel, _))| {
            let mut refusal = refusal?;
            if let (Some(help), None) = (&mut refusal.help, &request.helper) {
                *help += ", or declare it as an `unsafe fn`";
            }
            Some(told(kernel, &show(&refusal)))
        });
    texts.collect()
}

/// Runs the checker with one set of values for the generics, unless the source then has errors.
fn trial(
    mut request: Request,
    resolver: &dyn Resolver,
    round: usize,
    kernels: &[(&KernelDefinition, &[bool])],
) -> Option<Vec<Option<Diagnostic>>> {
    let is_whole = request.open_names.is_empty()
        && request.host_types.is_empty()
        && request.functions.is_empty();
    for open in std::mem::take(&mut request.open_names) {
        let bound = request.bounds.iter().find(|bound| bound.0 == open.name);
        let types = bound.map_or(&ANY_TYPE[..], |bound| &bound.1);
        let text = match open.kind {
            OpenKind::Type => types[round % types.len()].name(),
            _ => NUMBERS[round % NUMBERS.len()],
        };
        request.defines.insert(
            0,
            Define {
                head: open.name,
                text: text.into(),
            },
        );
    }
    // A typo is the business of the check of bodies, or of the device's compiler.
    let parsed = parse(&request, resolver)
        .ok()
        .filter(|parsed| parsed.errors.is_empty())?;
    let refusal = |(kernel, writes): &(&KernelDefinition, &[bool])| {
        let id = parsed.tree.kernel(&kernel.name).or(parsed
            .tree
            .device_functions
            .last()
            .copied())?;
        let error = match uses_of_parameters(&parsed.tree, id) {
            Err(error) => Some(error).filter(|error| is_whole || error.kind == ErrorKind::Unsafe),
            Ok(uses) => {
                let parameters = uses.iter().zip(&kernel.parameters).zip(*writes);
                let mut read_only = parameters.filter(|((_, it), writes)| {
                    !**writes && it.passing.as_ref().is_ok_and(|it| it.is_memory())
                });
                read_only.find_map(|((used, parameter), _)| used.refusal_of_write(&parameter.name))
            }
        };
        Some(parsed.diagnose(&*error?))
    };
    Some(kernels.iter().map(refusal).collect())
}
