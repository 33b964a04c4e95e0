//! This module keeps probes: lines of OpenCL C that test constructs which only a device's compiler
//! can judge.
//!
//! Whether a source is valid can depend on the device's extensions, on the version of OpenCL C that
//! its driver chooses, and on the age of its compiler. A checked program, which is the copy of a
//! kernel to which clbind adds run-time checks, leaves most of the source out and rewrites the
//! rest, so it would hide such an error. This crate therefore notes a probe for each such
//! construct: an unused declaration that is valid just if the construct is. Probes go ahead of the
//! checked program, so they cost no second build. They hold types and operators, and none of the
//! source's own names.

use crate::error::Error;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The probes of a source, in the order of its text. A probe is an unused declaration that a
/// device's compiler accepts only if a construct of the source is valid there.
#[derive(Default)]
pub struct Probes {
    probes: Vec<Probe>,
    /// Each pragma that enables or disables an extension, paired with the number of test snippets
    /// in `probes` that come before it.
    pragmas: Vec<(usize, Arc<str>)>,
    /// The texts of the probes that were added since the last pragma, so that none is added twice.
    known: FxHashSet<Arc<str>>,
    /// The extensions whose types or functions the source uses.
    extensions: FxHashSet<&'static str>,
}

struct Probe {
    /// The declarations to compile, at file scope. Each `@` in them is replaced by a name that is
    /// unique to the probe.
    text: Arc<str>,
    /// The error to report if the compiler refuses `text`.
    error: Arc<Error>,
}

impl Probes {
    pub fn count(&self) -> usize {
        self.probes.len()
    }

    /// Returns the extensions whose types or functions the source uses. A device that lacks one of
    /// them refuses some of these test snippets even if the source has no mistake.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        self.extensions.iter().copied()
    }

    pub(crate) fn note_extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    /// Returns the first `count` probes as OpenCL C.
    pub fn text(&self, count: usize) -> String {
        let mut text = String::new();
        let mut pragmas = self.pragmas.iter().peekable();
        for (index, probe) in self.probes.iter().enumerate().take(count) {
            while let Some((_, pragma)) = pragmas.next_if(|(before, _)| *before <= index) {
                text += &format!("#pragma {pragma}\n");
            }
            text += &probe.text.replace('@', &format!("clbind_probe_{index}"));
            text += "\n";
        }
        text
    }

    /// Returns the error that the source has if a compiler refuses the probe at this index.
    pub fn error(&self, index: usize) -> &Error {
        &self.probes[index].error
    }

    /// Adds a probe, unless one with the same text was added since the last pragma.
    pub(crate) fn add(&mut self, text: &str, error: impl FnOnce() -> Arc<Error>) {
        if !self.known.contains(text) {
            let text = Arc::<str>::from(text);
            self.known.insert(text.clone());
            let error = error();
            self.probes.push(Probe { text, error });
        }
    }

    /// Records a pragma that sets an extension, so that later probes are compiled with the
    /// extensions that the source has at their place.
    pub(crate) fn note_pragma(&mut self, pragma: &Arc<str>) {
        // A pragma that disables an extension matters only for `half`, since compilers refuse no
        // other type after one.
        let is_for_half = pragma.starts_with("OPENCL EXTENSION cl_khr_fp16 :");
        if is_for_half || pragma.ends_with(": enable") {
            self.pragmas.push((self.probes.len(), pragma.clone()));
            self.known = FxHashSet::default();
        }
    }

    /// Forgets all but the first `count` probes.
    pub(crate) fn truncate(&mut self, count: usize) {
        for probe in self.probes.drain(count..) {
            self.known.remove(&probe.text);
        }
        let later = self.pragmas.iter_mut().rev();
        for (before, _) in later.take_while(|(before, _)| *before > count) {
            *before = count;
        }
    }
}
