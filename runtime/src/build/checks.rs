//! What launches need to know of a checked program.

use crate::error::{Error, error};
use clbind_model::checks::{Origin, RECORD_WORDS, Site, Use};
use clbind_model::{Anchor, Diagnostic, Embedded, Note};
use std::panic::Location;

pub(crate) struct Checks {
    /// The kernel's name in its source.
    pub(super) kernel: &'static str,
    /// Its name in the checked program.
    pub(super) name: String,
    /// Each with its place in the whole text.
    pub(super) sites: Vec<(Site, Diagnostic)>,
    pub(super) origins: Vec<Origin>,
    /// What may happen to each parameter, and where it may be written.
    pub uses: Vec<(Use, Option<Diagnostic>)>,
    pub(super) private_bytes: u64,
    /// Decided on the text that was checked, since the proof rests on it.
    pub(super) ignores_groups: bool,
    pub(super) places: Places,
    /// Set if it is the lean variant.
    #[cfg(feature = "checked")]
    pub condition: Option<super::condition::Condition>,
}

/// Leads from the whole text to the user's files.
pub(super) struct Places {
    pub embedded: Embedded,
    pub inline: (String, Vec<Anchor>),
}

impl Places {
    pub(super) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let mut diagnostic = self.embedded.locate(diagnostic);
        diagnostic.relocate(&self.inline.0, &self.inline.1);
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
        let (site, place) = self.sites.get(site.checked_sub(1)? as usize)?;
        let ids = Vec::from_iter(ids[..dimensions].iter().map(u64::to_string)).join(", ");
        let item = if dimensions == 1 {
            ids
        } else {
            format!("({ids})")
        };
        let what = site.describe(self.origins.get(origin as usize), offset, length);
        let mut told = self.places.locate(Diagnostic {
            message: format!("work-item {item} {what}"),
            help: None,
            ..place.clone()
        });
        told.notes.push(Note {
            message: format!("launched at {caller}"),
            location: None,
        });
        Some(error!(Fault, "{told}").in_kernel(self.kernel))
    }
}
