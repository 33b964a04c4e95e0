//! Building one kernel as a checked program, now that its generics and the device's macros are known.

use super::checks::{Checks, ParameterUse, Places};
use super::condition::{Condition, Fallbacks};
use super::parameters::is_passed_as;
use super::request::{Answers, refusal};
use super::text::Builder;
use super::{Built, KernelSignature};
use crate::debug::DEBUG;
use crate::error::{Error, Result, error};
use clbind_checker::{Checked, Cpu, SubGroupSize, check, checked_options};
use clbind_model::checks::{BUFFER_ALIGNMENT, ExtraParameter, OFFSETS_CLASS, Variant};
use clbind_model::{Diagnostic, ErrorKind, Span, first_error_in};
use clbind_syntax::tree::FunctionId;
use clbind_syntax::{
    NoFiles, Parsed, Request, Standard, kernels_that_ignore_groups, kernels_with_barriers, parse,
};
use opencl3::device::CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT;
use std::io::Write;
use std::sync::Arc;

/// The pragma that makes clang inline each function that follows, for drivers that crash without inlining.
const INLINE_ALL: &str =
    "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)";

/// The build of one kernel as a checked program, which clbind prints from the source with run-time checks added.
/// `variant` says which checks the program has.
pub(super) struct CheckedBuild<'a> {
    pub builder: &'a Builder<'a>,
    pub kernel: &'a KernelSignature<'a>,
    pub variant: Variant,
    /// Builds the user's original source. This is called only to learn whether the device's compiler refuses that
    /// source: after another step has failed, if clbind's parser did not understand a part of the source, or if the
    /// layouts of exported types must be confirmed.
    pub build_plain: &'a dyn Fn() -> Result<Arc<Built>>,
}

/// A kernel's source, parsed with the `#if` branches that the device takes.
struct Reading<'a> {
    parsed: Parsed<'a>,
    places: &'a Places,
    /// The options for the checked program.
    options: &'a str,
    /// Whether the device has each extension that the source uses. If not, its compiler would refuse the original
    /// source, perhaps for code that the kernel never reaches. The compiler is then given only the checked program,
    /// which leaves such code out.
    has_all_extensions: bool,
}

impl Reading<'_> {
    /// Returns a diagnostic that has no message, and only holds the place of `span` in the joined text that was
    /// parsed.
    fn at(&self, span: Span) -> Diagnostic {
        self.parsed.diagnose(&ErrorKind::Unsafe.at(span, "", ""))
    }

    /// Returns the place of `span` in the user's files.
    fn location(&self, span: Span) -> Option<clbind_model::Location> {
        self.places.locate(self.at(span)).location
    }
}

impl CheckedBuild<'_> {
    /// Parses the source, adds the checks to the kernel, and builds the result. `answers` caches the small programs
    /// that were built to find out which `#if` branches the device takes.
    pub(super) fn run(&self, answers: &Answers) -> Result<Built> {
        let builder = self.builder;
        self.check_device()?;
        let advice = if self.has_functions() {
            ""
        } else {
            ", or write `unsafe fn`"
        };
        let options = checked_options(builder.instance.source.options)
            .map_err(|reason| self.refusal(format!("{reason}{advice}.")))?;
        if self.has_plain_form() && !builder.instance.exported.is_empty() {
            (self.build_plain)()?;
        }

        let (request, places) = builder
            .request(answers)
            .map_err(|error| self.plain_error_or(error))?;
        let readers_error = |diagnostic| self.plain_error_or(self.error_of(diagnostic, &places));
        let newer;
        let mut parsed = parse(&request, &NoFiles).map_err(|error| readers_error(*error))?;
        // A source that has chosen its branches for a newer language must be read as that language.
        if !parsed.errors.is_empty()
            && request.standard < Standard::Cl20
            && builder.has_generic_space(answers).unwrap_or(false)
        {
            newer = in_version_3(request.clone());
            parsed = parse(&newer, &NoFiles).map_err(|error| readers_error(*error))?;
        }
        if let Some(error) = parsed.errors.first() {
            return Err(readers_error(error.clone()));
        }
        let has_all_extensions = parsed
            .probes
            .extensions()
            .all(|name| builder.device.has_extension(name));
        let reading = Reading {
            parsed,
            places: &places,
            options: &options,
            has_all_extensions,
        };
        // Only the device's compiler can find an error in code that clbind's parser did not understand.
        if has_all_extensions && self.has_plain_form() && !reading.parsed.is_understood {
            match (self.build_plain)() {
                Err(error) if error.kind() != crate::ErrorKind::Mismatch => return Err(error),
                _ => {}
            }
        }

        let checked = self.check(&reading)?;
        let built = self.compile(&reading, &checked)?;
        let mut checks = self.checks(&reading, checked);
        drop(reading);
        checks.places = places;
        Ok(Built {
            checks: Some(Arc::new(checks)),
            ..built
        })
    }

    fn has_functions(&self) -> bool {
        self.builder.instance.functions().next().is_some()
    }

    /// Whether a driver may be given the user's original source. It may not if the source takes device functions,
    /// whose definitions are not in that source, or if the source was loaded at run time, since such text could crash
    /// the driver's compiler.
    fn has_plain_form(&self) -> bool {
        !self.has_functions() && !self.builder.instance.is_loaded
    }

    fn refusal(&self, reason: String) -> Error {
        match self.variant {
            Variant::Functions => error!(Unsupported, "it cannot take a device function: {reason}"),
            Variant::Lean | Variant::Partial(_) | Variant::Full => refusal(reason),
        }
    }

    /// Returns the error for a diagnostic from clbind's parser or checker, with its place in the user's files.
    fn error_of(&self, diagnostic: Diagnostic, places: &Places) -> Error {
        let is_mistake = matches!(
            diagnostic.kind,
            ErrorKind::Invalid | ErrorKind::UnknownType(_) | ErrorKind::Fatal
        );
        let located = places.locate(diagnostic);
        if is_mistake && !self.has_plain_form() {
            error!(Build, "{located}")
        } else {
            self.refusal(located.to_string())
        }
    }

    /// Returns the driver's error for the source as it is written, if there is one, and otherwise `error`.
    fn plain_error_or(&self, error: Error) -> Error {
        let plain = self.has_plain_form().then(self.build_plain);
        plain.and_then(Result::err).unwrap_or(error)
    }

    /// Returns the error that the device's compiler finds in the user's source, or `error` if it finds none. If the
    /// driver may not be given that source, it gets the source's probes, which are small declarations that each
    /// compile only if the compiler accepts one construct that the source uses.
    fn compilers_error_or(&self, reading: &Reading<'_>, error: Error) -> Error {
        if self.has_plain_form() {
            return self.plain_error_or(error);
        }
        let found = self
            .builder
            .error_of_probes(&reading.parsed, reading.places, reading.options);
        found.unwrap_or(error)
    }

    /// Fails unless the device has the 64-bit integers and the alignment of buffers that checked programs need.
    fn check_device(&self) -> Result<()> {
        let device = self.builder.device;
        let info = &device.info;
        if info.has_long && info.alignment as u64 >= BUFFER_ALIGNMENT {
            return Ok(());
        }
        Err(self.refusal(format!(
            "`{device}` lacks 64-bit integers, or aligns its buffers too little. Use another device, or write `unsafe fn`."
        )))
    }

    /// Describes the device, if the kernel is to run its work-groups as loops there.
    fn cpu(&self) -> Result<Option<Cpu>> {
        let device = self.builder.device;
        let Some(loops) = device.info.workarounds.group_loops else {
            return Ok(None);
        };
        let sub_group_size = if loops.has_rows_as_sub_groups {
            SubGroupSize::Row
        } else {
            let lanes: u32 = device.id.value(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT)?;
            SubGroupSize::Fixed(lanes.max(1).into())
        };
        Ok(Some(Cpu {
            stack_bytes: loops.stack_bytes as u64,
            max_group_size: device.info.limits.max_group_size as u64,
            sub_group_size,
            reorders_sums: device.info.workarounds.reorders_sums,
            crashes_on_last_values: device.info.workarounds.crashes_on_last_values,
        }))
    }

    /// Runs the checker, which prints the kernel with its run-time checks, and then confirms the kernel's parameters.
    fn check(&self, reading: &Reading<'_>) -> Result<Checked> {
        let tree = &reading.parsed.tree;
        let Some(id) = tree.kernel(self.kernel.name) else {
            return Err(self.plain_error_or(super::left_out(self.builder.device)));
        };
        let checked = check(tree, id, self.variant, self.cpu()?).map_err(|found| {
            let error = self.error_of(reading.parsed.diagnose(&found), reading.places);
            match found.kind {
                ErrorKind::Unsafe if self.has_plain_form() => error,
                _ => self.compilers_error_or(reading, error),
            }
        })?;
        self.check_parameters(reading, id)?;
        // Another compiler could take the text for instructions of its own, or abort on it.
        let device = self.builder.device;
        if checked.has_assembly && !device.has_extension("cl_nv_compiler_options") {
            return Err(self.refusal(format!(
                "its inline assembly is PTX, which `{device}` does not run. Choose the source's portable branch, with `define` or `undefine`."
            )));
        }
        Ok(checked)
    }

    /// Fails unless the kernel's parameters have the types that `#[kernel]` read. They may differ if the device takes
    /// other `#if` branches than the macro did.
    fn check_parameters(&self, reading: &Reading<'_>, id: FunctionId) -> Result<()> {
        let tree = &reading.parsed.tree;
        let read = &tree.function(id).parameters;
        let declared = self.kernel.parameters;
        let mut pairs = read.iter().zip(declared);
        if read.len() == declared.len()
            && pairs.all(|(&id, it)| {
                is_passed_as(
                    tree,
                    &tree.variable(id).ty,
                    &it.passing,
                    self.builder.instance,
                )
            })
        {
            return Ok(());
        }
        let subject = format!("kernel `{}`", self.kernel.name);
        let error =
            super::mismatch::mismatch(self.builder, &subject, "its parameters are not as read");
        Err(self.plain_error_or(error))
    }

    /// Has the device build the checked program, with the source's probes ahead of it in the same text. A probe is an
    /// unused declaration that compiles only if the compiler accepts one construct of the user's source. The probes
    /// reveal errors in code that the checked program leaves out or rewrites.
    fn compile(&self, reading: &Reading<'_>, checked: &Checked) -> Result<Built> {
        let builder = self.builder;
        let mut emitted = checked.text.with_lines(&mut |span| reading.location(span));
        if builder.device.info.workarounds.crashes_without_inlining {
            emitted = format!("{INLINE_ALL}\n{emitted}#pragma clang attribute pop\n");
        }
        if DEBUG.source {
            self.print(&emitted);
        }
        let probes = &reading.parsed.probes;
        let probe_count = if reading.has_all_extensions {
            probes.count()
        } else {
            0
        };
        let mut text = probes.text(probe_count) + &emitted;
        let mut outcome = builder.compile_or_load(&text, reading.options)?;
        // The failure may come from a probe alone. If the user's original source fails too, its error is returned.
        // Otherwise the checked program is built again without the probes.
        if outcome.0.is_none() && self.has_plain_form() && probe_count > 0 {
            (self.build_plain)()?;
            text = emitted;
            outcome = builder.compile_or_load(&text, reading.options)?;
        }
        match outcome {
            (Some(program), log) => Ok(Built::new(builder, program, text.into(), log)),
            (None, log) => Err(self.compilers_error_or(reading, self.error_of_log(log))),
        }
    }

    /// Writes a checked program to stderr, for `CLBIND_DEBUG=source`.
    fn print(&self, program: &str) {
        let what = match self.variant {
            Variant::Lean => "the lean variant",
            Variant::Partial(OFFSETS_CLASS) => "the lean variant, for views",
            Variant::Partial(_) => "the lean variant, with some checks put back",
            Variant::Full => "the full variant",
            Variant::Functions => "the program with checked device functions",
        };
        // A closed stderr must not fail the launch.
        let _ = writeln!(
            std::io::stderr(),
            "// clbind: kernel `{}`: {what}\n{program}",
            self.kernel.name
        );
    }

    /// The error for a checked program that the device's compiler has refused with this log.
    fn error_of_log(&self, log: String) -> Error {
        let device = self.builder.device;
        let cause = first_error_in(&log).unwrap_or(log.trim());
        let error = if self.has_plain_form() {
            self.refusal(format!("the compiler of `{device}` refused the checked program: {cause}. Write `unsafe fn`."))
        } else {
            error!(
                Build,
                "the compiler of `{device}` refused the program that clbind printed from the source, most likely for a mistake there that clbind does not look for: {cause}"
            )
        };
        error.with_log(log)
    }

    /// Collects what launches need to know of the checked program. The field `places` is left empty, for the caller
    /// to fill in.
    fn checks(&self, reading: &Reading<'_>, checked: Checked) -> Checks {
        let tree = &reading.parsed.tree;
        let name = self.kernel.name;
        let uses = checked
            .uses
            .into_iter()
            .zip(self.kernel.parameters)
            .map(|(used, parameter)| {
                let write = used.refusal_of_write(parameter.name);
                ParameterUse {
                    refusal_of_write: write
                        .map(|error| reading.places.locate(reading.parsed.diagnose(&error))),
                    channels: used.channels,
                    offset_alignment: used.offset_alignment,
                }
            });
        let condition = checked.proof.map(|proof| {
            let spans = proof.spans().filter(|_| DEBUG.proofs);
            Condition {
                claim_locations: spans.map(|span| reading.location(span)).collect(),
                proof,
                accesses: checked.accesses,
                has_restrict: checked.has_restrict,
                cleared: match checked
                    .extra_parameters
                    .contains(&ExtraParameter::Uncleared)
                {
                    true => checked.cleared,
                    false => Vec::new(),
                },
                fallbacks: Fallbacks::of(self.variant),
            }
        });
        let sites = checked.sites.into_iter().map(|site| {
            let place = reading.at(site.span);
            (site, place)
        });
        Checks {
            condition,
            kernel: name.into(),
            name: checked.name,
            extra_parameters: checked.extra_parameters,
            sites: sites.collect(),
            calls: checked
                .calls
                .iter()
                .map(|&span| reading.location(span))
                .collect(),
            origins: checked.origins,
            uses: uses.collect(),
            layout: checked.layout,
            private_bytes: checked.private_bytes,
            ignores_groups: kernels_that_ignore_groups(tree).any(|other| other == name),
            has_barrier: kernels_with_barriers(tree).any(|other| other == name),
            places: Places::default(),
        }
    }
}

/// Makes a request, and those of its device functions, read their sources as OpenCL C 3.0.
fn in_version_3(request: Request) -> Request {
    Request {
        standard: Standard::Cl30,
        libraries: request.libraries.into_iter().map(in_version_3).collect(),
        ..request
    }
}
