//! The results of launches for host memory, which are kept here in place of being written.

use super::{Place, Snapshot, Values};

/// Each range of host memory that launches were to write, in the order of the first such launch.
#[derive(Default)]
pub(super) struct HostWrites(pub Vec<Snapshot>);

impl HostWrites {
    /// Returns the bytes at `address`, which are `actual`, with the kept results in their place, or `None` if there are none for them.
    /// Results count only where the host has not changed the memory since.
    pub(super) fn as_if_written(&self, address: usize, actual: &[u8]) -> Option<Vec<u8>> {
        let place = place_of(address, actual);
        let mut current = None;
        for written in &self.0 {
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
        for written in &mut self.0 {
            if let Some((ours, theirs)) = place.overlap(&written.place) {
                written.before[theirs.clone()].copy_from_slice(&actual[ours.clone()]);
                written.after.bytes[theirs].copy_from_slice(&results.bytes[ours]);
            }
        }
        if self.0.iter().all(|written| written.place != place) {
            self.0.push(Snapshot {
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
