//! Constructs that only a device's compiler can judge, each as a line for it to compile.
//!
//! Whether a source is valid can depend on the device's extensions, on the version of OpenCL C that
//! its driver chooses, and on the age of its compiler. A checked program leaves most of the source
//! out and rewrites the rest, so it would hide such an error. The reader therefore notes a probe for
//! each such construct: an unused declaration that is valid just if the construct is. Probes go ahead
//! of the checked program, so they cost no second build. They hold types and operators, and none of
//! the source's own names.

use crate::error::Error;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The probes of a source, in the order of its text.
#[derive(Default)]
pub struct Probes {
    probes: Vec<Probe>,
    /// Each pragma that sets an extension, and the number of probes that come before it.
    pragmas: Vec<(usize, Arc<str>)>,
    /// The texts of the probes since the last pragma.
    known: FxHashSet<Arc<str>>,
    extensions: FxHashSet<&'static str>,
}

struct Probe {
    /// Declarations at file scope, in which `@` stands for a name of the probe's own.
    text: Arc<str>,
    error: Arc<Error>,
}

impl Probes {
    pub fn count(&self) -> usize {
        self.probes.len()
    }

    /// The extensions whose types or functions the source uses. A device that lacks one of them
    /// refuses some probes even if the source has no mistake.
    pub fn extensions(&self) -> impl Iterator<Item = &'static str> {
        self.extensions.iter().copied()
    }

    pub(crate) fn note_extension(&mut self, name: &'static str) {
        self.extensions.insert(name);
    }

    /// The first `count` probes as OpenCL C.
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

    /// The error that the source has if a compiler refuses the probe at this index.
    pub fn error(&self, index: usize) -> &Error {
        &self.probes[index].error
    }

    /// Adds a probe, unless an earlier one asks the same.
    pub(crate) fn add(&mut self, text: &str, error: impl FnOnce() -> Arc<Error>) {
        if !self.known.contains(text) {
            let text = Arc::<str>::from(text);
            self.known.insert(text.clone());
            let error = error();
            self.probes.push(Probe { text, error });
        }
    }

    /// Lets later probes see the extensions that the source has at their place.
    pub(crate) fn note_pragma(&mut self, pragma: &Arc<str>) {
        // Of the extensions that a source may disable, compilers then refuse only `half`.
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
