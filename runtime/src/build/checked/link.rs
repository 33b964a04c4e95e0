//! Joining checked kernels into one program for the driver, whose builds each have a fixed cost.

use super::CheckedBuild;
use super::analyse::{AnalysedKernel, Analysis};
use crate::build::Compiled;
use crate::debug::DEBUG;
use crate::error::Result;
use crate::lock::lock;
use clbind_model::checks::{OFFSETS_CLASS, OVERLAP_CLASS, Variant};
use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};

/// The pragma that makes clang inline each function that follows, for drivers that crash without inlining.
const INLINE_ALL: &str =
    "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)";

/// The driver's programs that hold a loaded source's checked kernels, by the options, the probes and the text of each
/// kernel. A reload builds only the kernels that it does not find here.
#[derive(Default)]
pub(in crate::build) struct Linked {
    own: Mutex<HashMap<Key, Compiled>>,
    /// The programs of the version that a reload is replacing.
    inherited: Mutex<HashMap<Key, Compiled>>,
}

type Key = (String, Arc<str>, String);

impl Linked {
    /// Makes the programs of `earlier` available while `work` runs, and keeps those that it uses.
    pub(in crate::build) fn inheriting<T>(&self, earlier: &Self, work: impl FnOnce() -> T) -> T {
        *lock(&self.inherited) = lock(&earlier.own).clone();
        let result = work();
        lock(&self.inherited).clear();
        result
    }
}

impl CheckedBuild<'_> {
    /// Returns the program that holds each of the analysed kernels, or else the log of the compiler's refusal.
    pub(super) fn link(
        &self,
        analysis: &Analysis,
        options: &str,
        linked: Option<&Linked>,
    ) -> Result<Result<Vec<Compiled>, String>> {
        let probes = Arc::<str>::from(&*analysis.probes);
        // An edit moves the lines of all kernels after it, which is no reason to build those again.
        let key_of = |kernel: &AnalysedKernel| {
            let lines = kernel.text.split_inclusive('\n');
            let code = lines.filter(|line| !line.starts_with("#line "));
            (options.to_owned(), Arc::clone(&probes), code.collect())
        };
        let find = |kernel| lock(&linked?.inherited).get(&key_of(kernel)).cloned();
        let found = Vec::from_iter(analysis.kernels.iter().map(find));
        let pairs = analysis.kernels.iter().zip(&found);
        let missing = Vec::from_iter(pairs.filter(|it| it.1.is_none()).map(|it| it.0));
        let mut new = None;
        if !missing.is_empty() {
            let source = analysis.probes.clone() + &self.join(&missing);
            match self.builder.compile_or_load(&source, options)? {
                (Some(program), log) => new = Some(Compiled::new(program, source.into(), log)),
                (None, log) => return Ok(Err(log)),
            }
        }
        let programs = Vec::from_iter(found.into_iter().filter_map(|it| it.or(new.clone())));
        if let Some(linked) = linked {
            let keys = analysis.kernels.iter().map(key_of);
            lock(&linked.own).extend(keys.zip(programs.iter().cloned()));
        }
        Ok(Ok(programs))
    }

    /// Returns one text for several kernels. Macros give each kernel after the first its own names at file scope.
    fn join(&self, kernels: &[&AnalysedKernel]) -> String {
        let mut joined = String::new();
        for (position, kernel) in kernels.iter().enumerate() {
            if DEBUG.source {
                self.print(kernel);
            }
            let renamed = kernel.shared_names.iter().filter(|_| position > 0);
            joined.extend(
                renamed
                    .clone()
                    .map(|it| format!("#define {it} k{position}_{it}\n")),
            );
            joined += &kernel.text;
            joined.extend(renamed.map(|it| format!("#undef {it}\n")));
        }
        match self
            .builder
            .device
            .info
            .workarounds
            .crashes_without_inlining
        {
            true => format!("{INLINE_ALL}\n{joined}#pragma clang attribute pop\n"),
            false => joined,
        }
    }

    /// Writes a checked program to stderr, for `CLBIND_DEBUG=source`.
    fn print(&self, kernel: &AnalysedKernel) {
        let what = match self.variant {
            Variant::Lean => "the lean variant",
            Variant::Partial(OFFSETS_CLASS) => "the lean variant, for views",
            Variant::Partial(OVERLAP_CLASS) => "the lean variant, for arguments that overlap",
            Variant::Partial(_) => "the lean variant, with some checks put back",
            Variant::Full => "the full variant",
            Variant::Instrumented(_) => "the instrumented variant",
            Variant::Functions => "the program with checked device functions",
        };
        // A closed stderr must not fail the launch.
        let _ = writeln!(
            std::io::stderr(),
            "// clbind: kernel `{}`: {what}\n{}",
            kernel.checks.kernel,
            kernel.text
        );
    }
}
