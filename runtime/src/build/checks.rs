//! What launches need to know of a checked program.

use crate::error::{Error, error};
use clbind_model::checks::{Origin, RECORD_WORDS, Site, Use};
use clbind_model::{Anchor, Diagnostic, Embedded, Note};
use std::panic::Location;

pub(crate) struct Checks {
    /// The kernel's name in its source.
    pub(super) kernel: String,
    /// Its name in the checked program.
    pub(super) name: String,
    /// Each with its place in the whole text.
    pub(super) sites: Vec<(Site, Diagnostic)>,
    /// The place of each call of a function that has sites.
    pub(super) calls: Vec<Option<clbind_model::Location>>,
    pub(super) origins: Vec<Origin>,
    /// What may happen to each parameter, and where it may be written.
    pub uses: Vec<(Use, Option<Diagnostic>)>,
    pub(super) private_bytes: u64,
    /// Decided on the text that was checked, since the proof rests on it.
    pub(super) ignores_groups: bool,
    pub(super) has_barrier: bool,
    /// Whether the kernel's own code is checked, and not only its device functions.
    pub checks_kernel: bool,
    pub(super) places: Places,
    /// Set if it is the lean variant.
    #[cfg(feature = "checked")]
    pub condition: Option<super::condition::Condition>,
}

/// Leads from the whole texts of a kernel and of its device functions to the user's files.
#[derive(Default)]
pub(super) struct Places(pub Vec<Whole>);

pub(super) struct Whole {
    /// What the reader calls it.
    pub name: String,
    pub embedded: Embedded,
    pub inline: (String, Vec<Anchor>),
}

impl Places {
    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let file = diagnostic.location.as_ref().map(|at| &at.file);
        let Some(whole) = self.0.iter().find(|whole| Some(&whole.name) == file) else {
            return diagnostic;
        };
        let mut diagnostic = whole.embedded.locate(diagnostic);
        diagnostic.relocate(&whole.inline.0, &whole.inline.1);
        diagnostic
    }
}

impl Checks {
    /// Whether a launch needs lengths and a record.
    pub(crate) fn has_sites(&self) -> bool {
        !self.sites.is_empty()
    }

    /// The fault in a launch's record, if it has one.
    pub(crate) fn fault(
        &self,
        record: &[u64],
        dimensions: usize,
        caller: &Location<'_>,
    ) -> Option<Error> {
        let [first, offset, length, ids @ ..]: [u64; RECORD_WORDS] = record.try_into().ok()?;
        let [site, origin]: [u32; 2] = bytemuck::cast(first);
        // The record has the site from 1, plus the number of the call times the count of sites.
        let number = site.checked_sub(1)? as usize;
        let (site, place) = &self.sites[number.checked_rem(self.sites.len())?];
        let call = (number / self.sites.len()).checked_sub(1);
        let origin = (origin as usize).checked_sub(1);
        let ids = Vec::from_iter(ids[..dimensions].iter().map(u64::to_string)).join(", ");
        let item = if dimensions == 1 {
            ids
        } else {
            format!("({ids})")
        };
        let what = site.describe(origin.and_then(|it| self.origins.get(it)), offset, length);
        let mut told = self.places.locate(Diagnostic {
            message: format!("work-item {item} {what}"),
            help: None,
            ..place.clone()
        });
        told.notes
            .extend(call.and_then(|it| self.calls.get(it)).map(|location| Note {
                message: "called".into(),
                location: location.clone(),
            }));
        told.notes.push(Note {
            message: format!("launched at {caller}"),
            location: None,
        });
        Some(error!(Fault, "{told}").in_kernel(&self.kernel))
    }
}
