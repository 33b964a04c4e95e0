//! What launches need to know of a checked program.

use clbind_model::checks::{Channels, ExtraParameter, GroupLayout, Origin, RANKS, Site};
use clbind_model::instruments::Instrumentation;
use clbind_model::{Anchor, Diagnostic, Embedded, Location};
use std::sync::Arc;

/// What launches need to know of a checked program, which is one kernel with run-time checks added: what it demands
/// of its arguments, and how to turn a failed check into an error.
#[cfg_attr(feature = "checked", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Checks {
    /// The kernel's name in its source.
    pub(super) kernel: String,
    /// The kernel's name in the checked program.
    pub(super) name: String,
    /// The parameters that the program's kernel has after those of the source's kernel.
    pub extra_parameters: Vec<ExtraParameter>,
    /// The program's run-time checks, each with its place in the joined text that was parsed.
    pub(super) sites: Vec<(Site, Diagnostic)>,
    /// The place in the user's files of each call of a function that has run-time checks.
    pub(super) calls: Vec<Option<Location>>,
    /// The objects, such as arguments and variables, that the device can name by number when it reports a failed
    /// check.
    pub(super) origins: Vec<Origin>,
    /// What the kernel may do with each of its parameters.
    pub uses: Vec<ParameterUse>,
    /// The memory of a work-group, if the program runs each work-group as loops in one work-item of the driver.
    pub layout: Option<GroupLayout>,
    /// The private memory that a driver may give one work-item.
    pub(super) private_bytes: u64,
    /// Whether the kernel cannot tell one launch from several that cover the same grid. This is decided on the text
    /// that was checked, not on the macro's reading, since the proof that accesses are in bounds rests on it.
    pub(super) ignores_groups: bool,
    pub(super) has_barrier: bool,
    /// What a launch must give to the program's instruments, if it has any.
    pub instrumentation: Option<Instrumentation>,
    /// Whether the kernel's own code is checked, and not only its device functions.
    pub checks_kernel: bool,
    /// A bit for each dimension in which the kernel asks for an id, unless it may suit any number of dimensions.
    #[cfg(feature = "checked")]
    pub dimensions: Option<u8>,
    /// How many launches of a debug build have been looked at for warnings. It is the greatest number once one has been proved or
    /// watched.
    #[cfg(feature = "checked")]
    #[serde(skip)]
    pub inspections: std::sync::atomic::AtomicU8,
    #[cfg_attr(feature = "checked", serde(skip))]
    pub(super) places: Arc<Places>,
    /// What a launch must meet to run this program. The lean variant has a condition, since it leaves out the
    /// checks that a launch's lengths, integer arguments and grid are expected to prove needless. That of an instrumented
    /// variant only says where there may be races.
    #[cfg(feature = "checked")]
    pub condition: Option<super::condition::Condition>,
}

/// What a kernel may do with one parameter.
#[cfg_attr(feature = "checked", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct ParameterUse {
    /// If the kernel may write the parameter, the error for a launch that lends it only for reading.
    pub refusal_of_write: Option<Diagnostic>,
    /// Whether the kernel may read the parameter's memory. This is not known for an image.
    pub is_read: bool,
    /// For an image, each type as which the kernel reads or writes its channels (float, signed or unsigned), with the
    /// name of a built-in function that does so.
    pub channels: Vec<(Channels, String)>,
    /// If the program can be given the whole buffer of a view, the number of which the view's offset must be a multiple.
    pub offset_alignment: Option<u64>,
}

/// Maps places in the joined texts that were parsed back to the user's files. There is one text for the kernel, and
/// one for each device function.
#[derive(Debug, Default)]
pub(super) struct Places(pub Vec<ReadText>);

/// One source as clbind's parser was given it, with all of its files joined into one text.
#[derive(Debug)]
pub(super) struct ReadText {
    /// The made-up file name under which the text was parsed.
    pub name: String,
    pub embedded: Embedded,
    /// The Rust file in which the source is written as a string, if it is.
    pub rust_file: String,
    /// Where the lines of that string are in the Rust file.
    pub anchors: Vec<Anchor>,
}

impl Places {
    /// Moves a diagnostic from one of the joined texts to the user's file.
    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let file = diagnostic.location.as_ref().map(|at| &at.file);
        let Some(text) = self.0.iter().find(|text| Some(&text.name) == file) else {
            return diagnostic;
        };
        let mut diagnostic = text.embedded.locate(diagnostic);
        diagnostic.relocate(&text.rust_file, &text.anchors);
        diagnostic
    }
}

impl Checks {
    /// Whether the program has any run-time check. If so, a launch must pass the lengths of its memory, and a record
    /// in which the device can report a failed check.
    pub(crate) fn has_sites(&self) -> bool {
        !self.sites.is_empty()
    }

    /// Returns the place in the user's files of a check.
    pub(super) fn place_of(&self, site: &(Site, Diagnostic)) -> Diagnostic {
        self.places.locate(site.1.clone())
    }

    /// The number of consecutive fault records that a launch needs.
    #[inline]
    pub(crate) fn record_count(&self) -> usize {
        if self.instrumentation.is_some() {
            RANKS
        } else {
            1
        }
    }
}
