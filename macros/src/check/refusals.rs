//! The kernels that cannot be checked functions, as far as that shows before their program is built.

use crate::parse::Options;
use crate::read::{Reading, Readings};
use clbind_syntax::Kernel;

/// For each kernel, with whether Rust lends each parameter for writing, why it is refused.
#[cfg(not(feature = "checked"))]
pub fn refusals(
    _: &Options,
    _: &Readings,
    _: &Reading,
    kernels: &[(&Kernel, &[bool])],
) -> Vec<Option<String>> {
    let text =
        "a checked function needs clbind's feature `checked`: turn it on, or write `unsafe fn`";
    vec![Some(text.to_owned()); kernels.len()]
}

/// For each kernel, with whether Rust lends each parameter for writing, why it is refused.
#[cfg(feature = "checked")]
pub fn refusals(
    options: &Options,
    readings: &Readings,
    reading: &Reading,
    kernels: &[(&Kernel, &[bool])],
) -> Vec<Option<String>> {
    let show = |kernel: &Kernel, reason: &str| {
        format!("kernel `{}` cannot be checked: {reason}", kernel.name)
    };
    if let Err(reason) = clbind_checker::checked_options(&options.compiler) {
        return kernels
            .iter()
            .map(|(kernel, _)| Some(show(kernel, &reason)))
            .collect();
    }
    let mut first = trial::refusals(reading, false, kernels);
    // What depends on a generic's value is left to the build.
    if !reading.request.open_names.is_empty() && first.iter().any(Option::is_some) {
        for (first, second) in first
            .iter_mut()
            .zip(trial::refusals(reading, true, kernels))
        {
            first.take_if(|first| second.is_none_or(|second| second.location != first.location));
        }
    }
    let texts = first
        .into_iter()
        .zip(kernels)
        .map(|(refusal, (kernel, _))| {
            let mut refusal = refusal?;
            refusal.help = refusal
                .help
                .map(|help| format!("{help}, or declare it as an `unsafe fn`"));
            Some(show(kernel, &readings.show(&refusal)))
        });
    texts.collect()
}

#[cfg(feature = "checked")]
mod trial {
    use super::{Kernel, Reading};
    use clbind_model::{Diagnostic, ErrorKind, checks::Variant};
    use clbind_syntax::{Define, FileSystem, OpenKind, parse};

    /// Runs the checker with one of two sets of values for the generics.
    pub fn refusals(
        reading: &Reading,
        is_second: bool,
        kernels: &[(&Kernel, &[bool])],
    ) -> Vec<Option<Diagnostic>> {
        let (mut request, files) = (reading.request.clone(), FileSystem::default());
        let is_whole = request.open_names.is_empty() && request.host_types.is_empty();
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
        let parsed = parse(&request, &files)
            .ok()
            .filter(|parsed| parsed.errors.is_empty());
        let refusal = |(kernel, writes): &(&Kernel, &[bool])| {
            let parsed = parsed.as_ref()?;
            let error = match clbind_checker::check(
                &parsed.tree,
                parsed.tree.kernel(&kernel.name)?,
                Variant::Full,
            ) {
                Err(error) => {
                    Some(error).filter(|error| is_whole || error.kind == ErrorKind::Unsafe)
                }
                Ok(checked) => {
                    let parameters = checked.uses.iter().zip(&kernel.parameters).zip(*writes);
                    let mut read_only = parameters.filter(|((_, it), writes)| {
                        !**writes && it.passing.as_ref().is_ok_and(|it| it.is_memory())
                    });
                    read_only
                        .find_map(|((used, parameter), _)| used.refusal_of_write(&parameter.name))
                }
            };
            Some(parsed.diagnose(&*error?))
        };
        kernels.iter().map(refusal).collect()
    }
}
