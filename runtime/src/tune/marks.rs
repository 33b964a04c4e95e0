//! Finds a candidate that leaves out a part of an output which was right before it ran.
//!
//! Such an output is *marked*: all of its bits are set before the run. That is done only if no command of the run can read it.

use super::compare::first_unwritten;
use crate::journal::{Output, Place, Results, Snapshot};

/// The outputs that the first candidate does not read, with its results when they are marked.
pub(super) struct MarkedRun {
    pub outputs: Vec<Output>,
    pub results: Results,
}

impl MarkedRun {
    /// Returns the outputs that another candidate, which gave these results, does not read either.
    pub(super) fn outputs_for(&self, unmarked: &Results) -> Vec<&Output> {
        let outputs = self.outputs.iter();
        outputs.filter(|it| !unmarked.may_depend_on(it)).collect()
    }

    /// Describes the first element that this run wrote, and that a run with marks in `outputs` did not.
    pub(super) fn omission(&self, outputs: &[&Output], found: &Results) -> Option<String> {
        outputs.iter().find_map(|output| {
            let place = output.place()?;
            let expected = &snapshot_at(&self.results, &place)?.after;
            let written = &snapshot_at(found, &place)?.after;
            if matches!(output, Output::Host(_)) && self.may_have_moved(&place, found) {
                return None;
            }
            let index = first_unwritten(expected, written)?;
            Some(format!(
                "element {index} of {} is not written",
                expected.elements.name
            ))
        })
    }

    /// Whether the marks in some host memory may have missed it, in this run or the other. What the closure allocates may lie
    /// elsewhere in each run.
    fn may_have_moved(&self, place: &Place, other: &Results) -> bool {
        let ours = &self.results.host_arguments;
        let is_within_ours = |theirs: &Place| {
            let mut overlaps = ours.iter().filter_map(|it| theirs.overlap(it));
            overlaps.any(|(shared, _)| shared.len() == theirs.bytes.len())
        };
        let theirs = &other.host_arguments;
        !ours.contains(place) || !theirs.contains(place) && !theirs.iter().all(is_within_ours)
    }
}

fn snapshot_at<'a>(results: &'a Results, place: &Place) -> Option<&'a Snapshot> {
    let mut snapshots = results.device.iter().chain(&results.host);
    snapshots.find(|it| it.place == *place)
}
