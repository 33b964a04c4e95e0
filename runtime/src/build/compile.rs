//! Building a program, and saying why the source was refused.

use super::disk::DiskCache;
use super::signature::{FP16, FP64, INT64, missing_extension};
use super::text::{Builder, Text};
use super::{Checks, mismatch};
use crate::driver;
use crate::error::{Error, Result, counted, error};
use clbind_model::Diagnostic;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// How many of the compiler's errors are shown. Later ones are mostly consequences of the first.
const MAX_ERRORS_SHOWN: usize = 5;

/// A program that a device's compiler accepted. Several checked kernels may share one.
#[derive(Clone)]
pub(crate) struct Compiled {
    pub program: Arc<driver::Program>,
    pub source: Arc<str>,
    pub log: Arc<str>,
}

impl Compiled {
    pub(super) fn new(program: driver::Program, source: Arc<str>, log: String) -> Self {
        Self {
            program: Arc::new(program),
            source,
            log: log.into(),
        }
    }
}

/// A program as a device's cache keeps it.
pub(crate) struct Built {
    pub compiled: Compiled,
    pub options: String,
    /// What launches need to know of the checks, if this is the checked program of one kernel.
    pub checks: Option<Arc<Checks>>,
    /// Whether the program has variables at program scope, whose values a second build would not have. The
    /// cache sets this for the programs that it might evict.
    pub(super) has_state: bool,
    /// The time on the cache's clock at which the program was last used.
    pub(super) last_used: AtomicU64,
    /// Whether the device's cache has dropped the program, so that queues should drop it too.
    pub(super) is_evicted: AtomicBool,
}

impl Built {
    pub(super) fn new(builder: &Builder<'_>, compiled: Compiled) -> Self {
        Self {
            has_state: false,
            compiled,
            options: builder.options.clone(),
            checks: None,
            last_used: AtomicU64::new(0),
            is_evicted: AtomicBool::new(false),
        }
    }
}

impl Builder<'_> {
    /// Compiles `text`. Returns the program unless the compiler refuses it, and the compiler's log.
    pub(super) fn compile(
        &self,
        text: &str,
        options: &str,
    ) -> Result<(Option<driver::Program>, String)> {
        let context = self.device.context()?;
        let device = &self.device.id;
        driver::Program::compile(context, device, text, options)
            .map_err(|error| error.followed_by(&format!("The options were `{options}`.")))
    }

    /// Loads the program and its log from the cache on disk, or else [compiles](Self::compile) and stores them.
    pub(super) fn compile_or_load(
        &self,
        text: &str,
        options: &str,
    ) -> Result<(Option<driver::Program>, String)> {
        let cache = DiskCache::of(self.device, text, options);
        if let Some((program, log)) = cache.as_ref().and_then(DiskCache::load) {
            return Ok((Some(program), log));
        }
        let (program, log) = self.compile(text, options)?;
        if let (Some(cache), Some(program)) = (cache, &program) {
            cache.store(program, &log);
        }
        Ok((program, log))
    }

    /// Builds the unchecked program that has all of the source's kernels, or explains why that fails. `source` has
    /// the same characters as `text`, in the allocation that the program cache's key shares.
    pub(super) fn build(&self, text: &Text, source: Arc<str>) -> Result<Built> {
        let log = match self.compile_or_load(&source, &self.options)? {
            (Some(program), log) => {
                return Ok(Built::new(self, Compiled::new(program, source, log)));
            }
            (None, log) => log,
        };
        match text.embedded.explain(&log).first() {
            Some(first) if first.location.is_some() && text.subject_of(first).is_none() => {
                Err(self.refusal(text, log))
            }
            _ => mismatch::investigate(self),
        }
    }

    /// Turns the compiler's log into the error for a mistake in the source itself.
    pub(super) fn refusal(&self, text: &Text, log: String) -> Error {
        let device = self.device;
        let missing = self.needs.iter().find(|need| !device.has_extension(need.1));
        if let Some((name, extension)) = missing {
            return missing_extension(device, &format!("`{name}`"), extension).with_log(log);
        }
        let mut errors = text.embedded.explain(&log);
        errors.retain(|error| text.subject_of(error).is_none());
        let mut report = format!("the compiler of `{device}` refused the source:");
        let is_in_source = errors.iter().any(|error| error.location.is_some());
        if !is_in_source && !self.options.is_empty() {
            report = format!(
                "the compiler of `{device}` refused the build, and names no place in the source. \
                 It may not know one of the options, which were `{}`:",
                self.options
            );
        }
        if errors.is_empty() {
            let message = log.trim_end().to_owned();
            errors.push(Diagnostic {
                message,
                ..Diagnostic::default()
            });
        }
        let (file, anchors) = self.instance.source.inline;
        for error in errors.iter_mut().take(MAX_ERRORS_SHOWN) {
            error.relocate(file, anchors);
            error.note_instantiation(self.macros.iter().map(|(name, value)| (*name, &**value)));
            report += &format!("\nerror: {error}");
        }
        if errors.len() > MAX_ERRORS_SHOWN {
            let more = counted(errors.len() - MAX_ERRORS_SHOWN, "more error");
            report += &format!("\nand {more}: `Error::log` has them all.");
        }
        for (extension, ty) in [(FP64, "double"), (FP16, "half")] {
            let is_named = log.contains(extension) || log.contains(&format!("'{ty}"));
            if is_named && !device.has_extension(extension) {
                report += &format!("\n{}", missing_extension(device, "The source", extension));
            }
        }
        if !device.info.has_long && log.contains("long") {
            report += &format!("\n{}", missing_extension(device, "The source", INT64));
        }
        error!(Build, "{report}").with_log(log)
    }
}
