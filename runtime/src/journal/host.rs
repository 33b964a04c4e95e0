//! The results of launches for host memory, which are kept here in place of being written.

use super::{Place, Snapshot, Values};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(super) struct HostWrites {
    /// Each range of host memory that launches were to write, in the order of the first such launch.
    pub ranges: Vec<Snapshot>,
    /// The memory that launches were given for writing. A range that began with marks may not be among it.
    pub arguments: FxHashSet<Place>,
    /// The indices of the ranges that began with marks.
    marked: Vec<usize>,
}

impl HostWrites {
    /// Lets launches find all bits set in some memory, as if an earlier launch had written that.
    pub(super) fn mark(&mut self, memory: &Snapshot) {
        let mut marked = memory.clone();
        marked.after.bytes.fill(u8::MAX);
        self.marked.push(self.ranges.len());
        self.ranges.push(marked);
    }

    /// Gives the marked ranges that overlap `place` the host's own contents again.
    pub(super) fn unmark(&mut self, place: &Place) {
        self.marked.retain(|&index| {
            let range = &mut self.ranges[index];
            let is_apart = range.place.overlap(place).is_none();
            if !is_apart {
                range.after.bytes.clone_from(&range.before);
            }
            is_apart
        });
    }

    /// Returns the bytes at `address`, which are `actual`, with the kept results in their place, or `None` if there are none for them.
    /// Results count only where the host has not changed the memory since.
    pub(super) fn as_if_written(&self, address: usize, actual: &[u8]) -> Option<Vec<u8>> {
        let place = place_of(address, actual);
        let mut current = None;
        for written in &self.ranges {
            if let Some((ours, theirs)) = place.overlap(&written.place)
                && actual[ours.clone()] == written.before[theirs.clone()]
            {
                let current = current.get_or_insert_with(|| actual.to_vec());
                current[ours].copy_from_slice(&written.after.bytes[theirs]);
            }
        }
        current
    }

    /// Keeps the results for the memory at `address`, which holds `actual`.
    pub(super) fn note(&mut self, address: usize, actual: Vec<u8>, results: Values) {
        let place = place_of(address, &actual);
        self.arguments.insert(place.clone());
        for written in &mut self.ranges {
            if let Some((ours, theirs)) = place.overlap(&written.place) {
                written.before[theirs.clone()].copy_from_slice(&actual[ours.clone()]);
                written.after.bytes[theirs].copy_from_slice(&results.bytes[ours]);
            }
        }
        if self.ranges.iter().all(|written| written.place != place) {
            self.ranges.push(Snapshot {
                place,
                before: actual,
                after: results,
            });
        }
    }
}

fn place_of(address: usize, bytes: &[u8]) -> Place {
    Place {
        handle: 0,
        bytes: address..address + bytes.len(),
    }
}
