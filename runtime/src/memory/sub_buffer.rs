//! An allocation's sub-buffers. No two overlap, and they are only made and released while no work on
//! the allocation is under way. NVIDIA's driver corrupts its own memory otherwise.

use crate::Result;
use crate::driver::Memory;
use crate::lock::lock;
use crate::queue::Order;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

/// Each time that the number of an allocation's sub-buffers reaches a multiple of this, the sub-buffers that no view
/// uses are released.
const RELEASE_INTERVAL: usize = 256;

/// Sub-buffers by their first byte, each with its end. Views hold the other references to them.
type ByStart = BTreeMap<usize, (usize, Arc<Memory>)>;

/// The sub-buffers of one allocation. Each stays after its views are gone, for the next view of the same bytes.
#[derive(Default)]
pub(super) struct SubBuffers {
    all: Mutex<ByStart>,
    /// Transfers that go on outside their queue's lock hold this for reading, so that no sub-buffer is made or
    /// released meanwhile.
    transfers: RwLock<()>,
}

/// What the existing sub-buffers mean for a request for a range of bytes.
enum Lookup {
    /// A sub-buffer has exactly the requested bytes.
    Found(Arc<Memory>),
    /// A sub-buffer that has a view overlaps the requested bytes.
    Blocked,
    /// A sub-buffer can be made. If `needs_clearing` is set, the existing sub-buffers that no view uses must be
    /// released first.
    Free { needs_clearing: bool },
}

fn look_up(all: &ByStart, bytes: &Range<usize>) -> Lookup {
    let mut needs_clearing = all.len().is_multiple_of(RELEASE_INTERVAL);
    let before_its_end = all.range(..bytes.end).rev();
    for (&start, (end, other)) in before_its_end.take_while(|(_, (end, _))| *end > bytes.start) {
        if *bytes == (start..*end) {
            return Lookup::Found(Arc::clone(other));
        }
        if Arc::strong_count(other) > 1 {
            return Lookup::Blocked;
        }
        needs_clearing = true;
    }
    Lookup::Free { needs_clearing }
}

impl SubBuffers {
    pub(super) fn find(&self, bytes: Range<usize>) -> Option<Arc<Memory>> {
        match look_up(&lock(&self.all), &bytes) {
            Lookup::Found(memory) => Some(memory),
            _ => None,
        }
    }

    /// Returns the sub-buffer for these bytes of `parent`, and makes it if needed. Returns `None` if another
    /// view's sub-buffer overlaps them. The caller must hold no queue's lock.
    pub(super) fn find_or_make(
        &self,
        parent: &Memory,
        order: &Order,
        bytes: Range<usize>,
    ) -> Result<Option<Arc<Memory>>> {
        if matches!(look_up(&lock(&self.all), &bytes), Lookup::Blocked) {
            return Ok(None);
        }
        let queue = order.default_queue();
        let _lock = queue.lock([order.writing()])?;
        let _no_transfers = self.transfers.write();
        queue.drain()?;

        let mut all = lock(&self.all);
        match look_up(&all, &bytes) {
            Lookup::Found(memory) => return Ok(Some(memory)),
            Lookup::Blocked => return Ok(None),
            Lookup::Free {
                needs_clearing: true,
            } => all.retain(|_, (_, memory)| Arc::strong_count(memory) > 1),
            Lookup::Free { .. } => {}
        }
        let made = Arc::new(parent.sub_buffer(bytes.start, bytes.len())?);
        all.insert(bytes.start, (bytes.end, Arc::clone(&made)));
        Ok(Some(made))
    }

    /// Keeps sub-buffers from being made or released while the guard lives. A transfer that goes on after it has
    /// released its queue's lock must take this guard before releasing that lock.
    pub(super) fn hold(&self) -> RwLockReadGuard<'_, ()> {
        self.transfers
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for the work on an allocation that is being dropped, and releases its sub-buffers. They are leaked
    /// instead if the device is still running work for which a wait has timed out.
    pub(super) fn release(self, order: &Order) {
        let is_empty = lock(&self.all).is_empty();
        if !is_empty && !order.wait_for_drop() {
            std::mem::forget(self);
        }
    }
}
