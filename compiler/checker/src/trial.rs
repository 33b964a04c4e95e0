//! The refusals that show before a program is built, with stand-ins for its generics.

use crate::check::check;
use crate::options::checked_options;
use clbind_model::{Diagnostic, ErrorKind, checks::Variant};
use clbind_syntax::{Define, Kernel, OpenKind, Request, Resolver, parse};

/// For each kernel of `request`, with whether Rust lends each parameter for writing, why it is refused.
pub fn refusals(
    (request, resolver): (&Request, &dyn Resolver),
    options: &str,
    kernels: &[(&Kernel, &[bool])],
    show: &dyn Fn(&Diagnostic) -> String,
) -> Vec<Option<String>> {
    let told = |kernel: &Kernel, reason: &str| {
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
    let mut first = trial(request.clone(), resolver, false, kernels);
    // What depends on a generic's value is left to the build.
    if !request.open_names.is_empty() && first.iter().any(Option::is_some) {
        for (first, second) in first
            .iter_mut()
            .zip(trial(request.clone(), resolver, true, kernels))
        {
            first.take_if(|first| second.is_none_or(|second| second.location != first.location));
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

/// Runs the checker with one of two sets of values for the generics.
fn trial(
    mut request: Request,
    resolver: &dyn Resolver,
    is_second: bool,
    kernels: &[(&Kernel, &[bool])],
) -> Vec<Option<Diagnostic>> {
    let is_whole = request.open_names.is_empty()
        && request.host_types.is_empty()
        && request.functions.is_empty();
    for open in std::mem::take(&mut request.open_names) {
        let bound = request.bounds.iter().find(|bound| bound.0 == open.name);
        let text = match (
            open.kind,
            bound.and_then(|bound| bound.1.get(usize::from(is_second))),
        ) {
            (OpenKind::Type, Some(ty)) => ty.name(),
            (OpenKind::Type, None) => ["float", "int"][usize::from(is_second)],
            _ => ["64", "1"][usize::from(is_second)],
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
        .filter(|parsed| parsed.errors.is_empty());
    let refusal = |(kernel, writes): &(&Kernel, &[bool])| {
        let parsed = parsed.as_ref()?;
        let id = parsed.tree.kernel(&kernel.name).or(parsed
            .tree
            .device_functions
            .last()
            .copied())?;
        let error = match check(&parsed.tree, id, Variant::Full) {
            Err(error) => Some(error).filter(|error| is_whole || error.kind == ErrorKind::Unsafe),
            Ok(checked) => {
                let parameters = checked.uses.iter().zip(&kernel.parameters).zip(*writes);
                let mut read_only = parameters.filter(|((_, it), writes)| {
                    !**writes && it.passing.as_ref().is_ok_and(|it| it.is_memory())
                });
                read_only.find_map(|((used, parameter), _)| used.refusal_of_write(&parameter.name))
            }
        };
        Some(parsed.diagnose(&*error?))
    };
    kernels.iter().map(refusal).collect()
}
