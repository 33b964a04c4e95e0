//! Building one kernel as a checked program, now that its generics and the device's macros are known.

use super::checks::Checks;
use super::condition::Condition;
use super::parameters::is_passed_as;
use super::request::{Answers, refusal};
use super::text::Builder;
use super::{Built, KernelSignature};
use crate::debug::DEBUG;
use crate::error::{Error, Result, error};
use clbind_checker::{Cuts, check, checked_options};
use clbind_model::checks::{BUFFER_ALIGNMENT, Variant};
use clbind_model::{Diagnostic, ErrorKind, first_error_in};
use clbind_syntax::{NoFiles, kernels_that_ignore_groups, kernels_with_barriers, parse};
use std::sync::Arc;

const INLINE_ALL: &str =
    "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)";

impl Builder<'_> {
    /// `build_plain` is only called for its error: where something else has failed, where the reader
    /// skipped a part of the source, or where there are exported types to confirm.
    pub(super) fn build_checked(
        &self,
        (kernel, variant): (&KernelSignature, Variant),
        answers: &Answers,
        build_plain: &dyn Fn() -> Result<Arc<Built>>,
    ) -> Result<Built> {
        let (device, source) = (self.device, self.instance.source);
        let refusal = |reason: String| match variant {
            Variant::Functions => error!(Unsupported, "it cannot take a device function: {reason}"),
            _ => refusal(reason),
        };
        if device.info.address_bits != 64
            || !device.info.has_long
            || (device.info.alignment as u64) < BUFFER_ALIGNMENT
        {
            return Err(refusal(format!(
                "`{device}` lacks 64-bit addresses, or aligns its buffers too little. Use another device, or write `unsafe fn`."
            )));
        }
        // A device's compiler knows no device function, and a stranger's text could crash it.
        let has_functions = self.instance.functions().next().is_some();
        let has_plain = !has_functions && !self.instance.is_loaded;
        let or_plain = |error: Error| {
            has_plain
                .then(build_plain)
                .and_then(Result::err)
                .unwrap_or(error)
        };
        let advice = if has_functions {
            ""
        } else {
            ", or write `unsafe fn`"
        };
        let options = checked_options(source.options)
            .map_err(|reason| refusal(format!("{reason}{advice}.")))?;
        if has_plain && !self.instance.exported.is_empty() {
            build_plain()?;
        }
        let (request, places) = self.request(answers).map_err(or_plain)?;
        let refused = |diagnostic: Diagnostic| match diagnostic.kind {
            ErrorKind::Invalid | ErrorKind::UnknownType(_) | ErrorKind::Fatal if !has_plain => {
                error!(Build, "{}", places.locate(diagnostic))
            }
            _ => refusal(places.locate(diagnostic).to_string()),
        };

        let parsed = parse(&request, &NoFiles).map_err(|error| or_plain(refused(*error)))?;
        if let Some(error) = parsed.errors.first() {
            return Err(or_plain(refused(error.clone())));
        }
        // A compiler that lacks an extension would refuse the source for code that the kernel may never
        // reach. The kernel runs there if its own printed program builds.
        let mut extensions = parsed.probes.extensions();
        let can_judge_source = extensions.all(|name| device.has_extension(name));
        // Only the device's compiler can find an error in what the reader did not understand.
        if can_judge_source && has_plain && !parsed.is_understood {
            match build_plain() {
                Err(error) if error.kind() != crate::ErrorKind::Mismatch => return Err(error),
                _ => {}
            }
        }
        let or_compilers = |error: Error| match has_plain {
            true => or_plain(error),
            false => self
                .error_of_probes(&parsed, &places, &options)
                .unwrap_or(error),
        };
        let tree = &parsed.tree;
        let id = tree
            .kernel(kernel.name)
            .ok_or_else(|| or_plain(super::left_out(device)))?;
        let workarounds = &device.info.workarounds;
        let cuts = if workarounds.adds_barriers_to_loops {
            Cuts::WithBarriersOrLoops {
                allows_assembly: !workarounds.aborts_on_inline_assembly,
            }
        } else if workarounds.loses_checks_at_barriers {
            Cuts::WithBarriers
        } else {
            Cuts::None
        };
        let checked = check(tree, id, variant, cuts).map_err(|error| match error.kind {
            ErrorKind::Unsafe if has_plain => refused(parsed.diagnose(&error)),
            _ => or_compilers(refused(parsed.diagnose(&error))),
        })?;
        let types = tree
            .function(id)
            .parameters
            .iter()
            .map(|&id| &*tree.variable(id).ty);
        if types.len() != kernel.parameters.len()
            || !types
                .zip(kernel.parameters)
                .all(|(ty, it)| is_passed_as(tree, ty, &it.passing, self.instance))
        {
            return Err(or_plain(super::mismatch::mismatch(
                self,
                &format!("kernel `{}`", kernel.name),
                "its parameters are not as read",
            )));
        }

        let at =
            |span, message: &str, help| parsed.diagnose(&ErrorKind::Unsafe.at(span, message, help));
        let mut emitted = checked
            .text
            .with_lines(&mut |span| places.locate(at(span, "", "")).location);
        if workarounds.crashes_without_inlining {
            emitted = format!("{INLINE_ALL}\n{emitted}#pragma clang attribute pop\n");
        }
        let probe_count = if can_judge_source {
            parsed.probes.count()
        } else {
            0
        };
        let mut text = parsed.probes.text(probe_count) + &emitted;
        let mut outcome = self.compile_or_load(&text, &options)?;
        // The compiler's verdict on the source itself counts for more than that on the probes.
        if outcome.0.is_none() && has_plain && probe_count > 0 {
            build_plain()?;
            text = emitted;
            outcome = self.compile_or_load(&text, &options)?;
        }
        let (program, log) = outcome;
        let Some(program) = program else {
            let cause = first_error_in(&log).unwrap_or(log.trim());
            let error = match has_plain {
                true => refusal(format!(
                    "the compiler of `{device}` refused the checked program: {cause}. Write `unsafe fn`."
                )),
                false => error!(
                    Build,
                    "the compiler of `{device}` refused the program that clbind printed from the source, most likely for a mistake there that clbind does not look for: {cause}"
                ),
            };
            return Err(or_compilers(error.with_log(log)));
        };
        let sites = checked.sites.into_iter().map(|site| {
            let place = at(site.span, "", "");
            (site, place)
        });
        let calls = checked.calls.iter();
        let calls = calls.map(|&span| places.locate(at(span, "", "")).location);
        let uses = checked
            .uses
            .into_iter()
            .zip(kernel.parameters)
            .map(|(used, parameter)| {
                let write = used
                    .refusal_of_write(parameter.name)
                    .map(|error| places.locate(parsed.diagnose(&error)));
                (used, write)
            });
        let proof = checked.proof.map(|proof| {
            let spans = proof.spans().filter(|_| DEBUG.proofs);
            let places = spans
                .map(|span| places.locate(at(span, "", "")).location)
                .collect();
            Condition {
                proof,
                places,
                accesses: checked.accesses,
                has_restrict: checked.has_restrict,
            }
        });
        let checks = Checks {
            condition: proof,
            kernel: kernel.name.into(),
            name: checked.name,
            sites: sites.collect(),
            calls: calls.collect(),
            origins: checked.origins,
            uses: uses.collect(),
            private_bytes: checked.private_bytes,
            ignores_groups: kernels_that_ignore_groups(tree).any(|name| name == kernel.name),
            has_barrier: kernels_with_barriers(tree).any(|name| name == kernel.name),
            checks_kernel: variant != Variant::Functions,
            places,
        };
        let built = Built::new(self, program, text.into(), log);
        Ok(Built {
            checks: Some(Arc::new(checks)),
            ..built
        })
    }
}
