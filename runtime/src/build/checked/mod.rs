//! Building kernels as checked programs, now that their generics and the device's macros are known.

mod analyse;
mod link;

pub(super) use link::Linked;

use super::checks::{Checks, Places};
use super::disk::DiskCache;
use super::request::{Answers, refusal};
use super::text::Builder;
use super::{Built, Compiled, KernelSignature};
use crate::debug::DEBUG;
use crate::error::{Error, Result, error};
use analyse::Analysis;
use clbind_checker::checked_options;
use clbind_model::checks::{BUFFER_ALIGNMENT, Variant};
use clbind_model::{Diagnostic, ErrorKind, Span, first_error_in};
use clbind_syntax::{NoFiles, Parsed, Request, Standard, parse};
use std::sync::Arc;

/// The build of one kernel as a checked program, which clbind prints from the source with run-time checks added.
/// `variant` says which checks the program has.
pub(super) struct CheckedBuild<'a> {
    pub builder: &'a Builder<'a>,
    pub kernel: &'a KernelSignature<'a>,
    /// Other kernels of the source, which are built in the same program if they can be.
    pub companions: &'a [&'a KernelSignature<'a>],
    pub variant: Variant,
    /// The source with its ABI assertions, which stand for the kernels' signatures.
    pub asserted: &'a str,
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
    /// Returns the kernel's program, and then those of the companions that were built with it. `answers` caches the small
    /// programs that were built to find out which `#if` branches the device takes. `linked` is given for a source that may be
    /// reloaded.
    pub(super) fn run(&self, answers: &Answers, linked: Option<&Linked>) -> Result<Vec<Built>> {
        let builder = self.builder;
        self.check_device()?;
        let advice = self.builder.alternative_to_checks();
        let options = checked_options(builder.instance.source.options)
            .map_err(|reason| self.refusal(format!("{reason}{advice}.")))?;
        if self.has_plain_form() && !builder.instance.exported.is_empty() {
            (self.build_plain)()?;
        }

        let (request, places) = builder
            .request(answers)
            .map_err(|error| self.plain_error_or(error))?;
        let places = Arc::new(places);
        let cache = DiskCache::of_data(builder.device, || self.key(&request, &places));
        let stored = cache.as_ref().and_then(DiskCache::read);
        if let Some(analysis) = stored.and_then(|bytes| postcard::from_bytes(&bytes).ok())
            && let Ok(programs) = self.link(&analysis, &options, linked)?
        {
            return Ok(self.finish(analysis, programs, &places));
        }

        let newer = in_version_3(request.clone());
        let reading = self.read([&request, &newer], &places, &options, answers)?;
        builder.confirm_constants(&request)?;
        if !self.has_plain_form() {
            builder.confirm_exported_types(&request)?;
        }
        // Only the device's compiler can find an error in code that clbind's parser did not understand.
        if reading.has_all_extensions && self.has_plain_form() && !reading.parsed.is_understood {
            match (self.build_plain)() {
                Err(error) if error.kind() != crate::ErrorKind::Mismatch => return Err(error),
                _ => {}
            }
        }
        let mut analysis = self.analyse(&reading)?;
        let programs = self.compile(&reading, &mut analysis, linked)?;
        if let Some(cache) = cache {
            cache.write("", || postcard::to_allocvec(&analysis).ok());
        }
        Ok(self.finish(analysis, programs, &places))
    }

    /// Returns all that the analysis depends on, apart from the device.
    fn key(&self, request: &Request, places: &Places) -> String {
        let names = Vec::from_iter(self.companions.iter().map(|it| it.name));
        let kernels = (self.kernel.name, names, self.variant);
        let settings = (
            self.builder.instance.is_loaded,
            DEBUG.proofs,
            &self.builder.options,
        );
        let checker = (env!("CARGO_PKG_VERSION"), env!("CLBIND_SOURCES"));
        format!(
            "{:?}\0{}",
            (checker, kernels, settings, request, places),
            self.asserted
        )
    }

    /// Parses the source. The second request reads it as OpenCL C 3.0.
    fn read<'r>(
        &self,
        [request, newer]: [&'r Request; 2],
        places: &'r Places,
        options: &'r str,
        answers: &Answers,
    ) -> Result<Reading<'r>> {
        let builder = self.builder;
        let readers_error = |diagnostic| self.plain_error_or(self.error_of(diagnostic, places));
        let mut parsed = parse(request, &NoFiles).map_err(|error| readers_error(*error))?;
        // A source that has chosen its branches for a newer language must be read as that language.
        if !parsed.errors.is_empty()
            && request.standard < Standard::Cl20
            && builder.has_generic_space(answers).unwrap_or(false)
        {
            parsed = parse(newer, &NoFiles).map_err(|error| readers_error(*error))?;
        }
        if let Some(error) = parsed.errors.first() {
            return Err(readers_error(error.clone()));
        }
        let has_all_extensions = parsed
            .probes
            .extensions()
            .all(|name| builder.device.has_extension(name));
        Ok(Reading {
            parsed,
            places,
            options,
            has_all_extensions,
        })
    }

    /// Has the device build the analysed kernels. What is not needed of them and may be the cause of a failure is taken out of
    /// `analysis`.
    fn compile(
        &self,
        reading: &Reading<'_>,
        analysis: &mut Analysis,
        linked: Option<&Linked>,
    ) -> Result<Vec<Compiled>> {
        let mut outcome = self.link(analysis, reading.options, linked)?;
        if outcome.is_err() && analysis.kernels.len() > 1 {
            analysis.kernels.truncate(1);
            outcome = self.link(analysis, reading.options, linked)?;
        }
        // The failure may come from a probe alone. If the user's original source fails too, its error is returned.
        // Otherwise the checked program is built again without the probes.
        if outcome.is_err() && self.has_plain_form() && !analysis.probes.is_empty() {
            (self.build_plain)()?;
            analysis.probes.clear();
            outcome = self.link(analysis, reading.options, linked)?;
        }
        outcome.map_err(|log| self.compilers_error_or(reading, self.error_of_log(log)))
    }

    /// Pairs each analysed kernel with the program that holds it.
    fn finish(
        &self,
        analysis: Analysis,
        programs: Vec<Compiled>,
        places: &Arc<Places>,
    ) -> Vec<Built> {
        let pairs = analysis.kernels.into_iter().zip(programs);
        let built = pairs.map(|(kernel, compiled)| Built {
            checks: Some(Arc::new(Checks {
                places: Arc::clone(places),
                ..kernel.checks
            })),
            ..Built::new(self.builder, compiled)
        });
        built.collect()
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
            Variant::Lean | Variant::Partial(_) | Variant::Full | Variant::Instrumented(_) => {
                refusal(reason)
            }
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
        let advice = self.builder.alternative_to_checks();
        Err(self.refusal(format!(
            "`{device}` lacks 64-bit integers, or aligns its buffers too little. Use another device{advice}."
        )))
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
}

/// Makes a request, and those of its device functions, read their sources as OpenCL C 3.0.
fn in_version_3(request: Request) -> Request {
    Request {
        standard: Standard::Cl30,
        libraries: request.libraries.into_iter().map(in_version_3).collect(),
        ..request
    }
}
