//! Finds the kernels that the checker will refuse, before their program is built.
//!
//! The values of generics are not known yet, so the source is checked in rounds, each with other sample values.

use crate::check::uses_of_parameters;
use crate::options::checked_options;
use clbind_model::{Diagnostic, ErrorKind, Scalar};
use clbind_syntax::{Define, KernelDefinition, OpenKind, Request, Resolver, parse};

/// The sample values for a const generic or a `#[define]`.
const SAMPLE_NUMBERS: [&str; 2] = ["64", "1"];

/// The sample types for a type generic that has no bound. They include a type of each size.
const SAMPLE_TYPES: [Scalar; 5] = [
    Scalar::Float,
    Scalar::Int,
    Scalar::Char,
    Scalar::Short,
    Scalar::Long,
];

/// A kernel that is to become a checked function.
pub struct KernelToCheck<'a> {
    pub definition: &'a KernelDefinition,
    /// For each parameter, whether Rust lends it for writing.
    pub writes: &'a [bool],
}

/// Returns, for each of the `kernels` of `request`, the message that refuses it, or `None` if no refusal shows yet.
///
/// `options` are the source's compiler options, and `show` formats a diagnostic for a message.
pub fn refusals(
    request: &Request,
    resolver: &dyn Resolver,
    options: &str,
    kernels: &[KernelToCheck<'_>],
    show: &dyn Fn(&Diagnostic) -> String,
) -> Vec<Option<String>> {
    let message = |kernel: &KernelDefinition, reason: &str| {
        format!(
            "{} `{}` cannot be checked: {reason}",
            kernel.noun(),
            kernel.name
        )
    };
    if let Err(reason) = checked_options(options) {
        let reason = format!("{reason}, or write `unsafe fn`.");
        return kernels
            .iter()
            .map(|kernel| Some(message(kernel.definition, &reason)))
            .collect();
    }
    let no_refusals = || vec![None; kernels.len()];
    let mut refusals =
        refusals_in_round(request.clone(), resolver, 0, kernels).unwrap_or_else(no_refusals);
    // A kernel is refused only if every round, each with other sample values for the generics, finds unsafe code at the
    // same place. An error that depends on a generic's value is reported when the program is built.
    let has_types = request
        .open_names
        .iter()
        .any(|it| it.kind == OpenKind::Type);
    let rounds = match (request.open_names.is_empty(), has_types) {
        (true, _) => 1,
        (false, false) => SAMPLE_NUMBERS.len(),
        (false, true) => Scalar::ALL.len(),
    };
    for round in 1..rounds {
        if refusals.iter().all(Option::is_none) {
            break;
        }
        // If the source has errors in one of the first rounds, all refusals are withdrawn. A later round only tries a
        // rarer type, so errors there say nothing about the other types, and the round is skipped.
        let outcome = refusals_in_round(request.clone(), resolver, round, kernels);
        let others = outcome.or_else(|| (round < SAMPLE_NUMBERS.len()).then(no_refusals));
        for (refusal, other) in refusals.iter_mut().zip(others.into_iter().flatten()) {
            refusal.take_if(|refusal| other.is_none_or(|other| other.location != refusal.location));
        }
    }
    let texts = refusals.into_iter().zip(kernels).map(|(refusal, kernel)| {
        let mut refusal = refusal?;
        if let (Some(help), None) = (&mut refusal.help, &request.helper) {
            *help += ", or declare it as an `unsafe fn`";
        }
        Some(message(kernel.definition, &show(&refusal)))
    });
    texts.collect()
}

/// Checks the kernels with one round's sample values for the generics, and returns each kernel's refusal, if it has
/// one. Returns `None` if the source has errors with those values.
fn refusals_in_round(
    mut request: Request,
    resolver: &dyn Resolver,
    round: usize,
    kernels: &[KernelToCheck<'_>],
) -> Option<Vec<Option<Diagnostic>>> {
    // If the build will add nothing to the source, every error is final. Otherwise only unsafe code is reported.
    let is_complete = request.open_names.is_empty()
        && request.host_types.is_empty()
        && request.functions.is_empty();
    for open in std::mem::take(&mut request.open_names) {
        let bound = request.bounds.iter().find(|(name, _)| *name == open.name);
        let types = bound.map_or(&SAMPLE_TYPES[..], |(_, types)| types);
        let text = match open.kind {
            OpenKind::Type => types[round % types.len()].name(),
            _ => SAMPLE_NUMBERS[round % SAMPLE_NUMBERS.len()],
        };
        request.defines.insert(
            0,
            Define {
                head: open.name,
                text: text.into(),
            },
        );
    }
    // Errors in the source are reported by the check of function bodies, or by the device's compiler.
    let parsed = parse(&request, resolver)
        .ok()
        .filter(|parsed| parsed.errors.is_empty())?;
    let refusal = |kernel: &KernelToCheck<'_>| {
        let KernelToCheck { definition, writes } = *kernel;
        let id = parsed.tree.kernel(&definition.name).or(parsed
            .tree
            .device_functions
            .last()
            .copied())?;
        let error = match uses_of_parameters(&parsed.tree, id) {
            Err(error) => {
                Some(error).filter(|error| is_complete || error.kind == ErrorKind::Unsafe)
            }
            Ok(uses) => {
                let parameters = uses.iter().zip(&definition.parameters).zip(writes);
                let mut read_only = parameters.filter(|((_, parameter), is_writable)| {
                    !**is_writable && parameter.passing.as_ref().is_ok_and(|it| it.is_memory())
                });
                read_only.find_map(|((used, parameter), _)| used.refusal_of_write(&parameter.name))
            }
        };
        Some(parsed.diagnose(&*error?))
    };
    Some(kernels.iter().map(refusal).collect())
}
