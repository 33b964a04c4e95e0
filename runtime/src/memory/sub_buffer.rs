//! An allocation's sub-buffers. No two overlap, and they are only made and released while no work on
//! the allocation is under way. NVIDIA's driver corrupts its own memory otherwise.

use crate::Result;
use crate::driver::Memory;
use crate::lock::lock;
use crate::queue::Order;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};

/// Each time that there are this many more, those without a view are released.
const BATCH: usize = 256;

/// By their first byte, each with its end. Views hold the other references.
type ByStart = BTreeMap<usize, (usize, Arc<Memory>)>;

/// One stays after its views are gone, for the next view of the same bytes.
#[derive(Default)]
pub(super) struct SubBuffers {
    all: Mutex<ByStart>,
    /// Shared by the transfers that go on outside their queue's lock.
    transfers: RwLock<()>,
}

enum Place {
    Taken(Arc<Memory>),
    /// A sub-buffer that has a view lies in the way.
    Blocked,
    Free {
        needs_clearing: bool,
    },
}

fn place_of(all: &ByStart, bytes: &Range<usize>) -> Place {
    let mut needs_clearing = all.len().is_multiple_of(BATCH);
    let before_its_end = all.range(..bytes.end).rev();
    for (&start, (end, other)) in before_its_end.take_while(|(_, (end, _))| *end > bytes.start) {
        if *bytes == (start..*end) {
            return Place::Taken(Arc::clone(other));
        }
        if Arc::strong_count(other) > 1 {
            return Place::Blocked;
        }
        needs_clearing = true;
    }
    Place::Free { needs_clearing }
}

impl SubBuffers {
    pub(super) fn find(&self, bytes: Range<usize>) -> Option<Arc<Memory>> {
        match place_of(&lock(&self.all), &bytes) {
            Place::Taken(memory) => Some(memory),
            _ => None,
        }
    }

    /// The sub-buffer for these bytes of `parent`, unless a view has one with some of them. The
    /// caller holds no queue's lock.
    pub(super) fn find_or_make(
        &self,
        parent: &Memory,
        order: &Order,
        bytes: Range<usize>,
    ) -> Result<Option<Arc<Memory>>> {
        if matches!(place_of(&lock(&self.all), &bytes), Place::Blocked) {
            return Ok(None);
        }
        let queue = order.home();
        let _lock = queue.lock([order.writing()])?;
        let _no_transfers = self.transfers.write();
        queue.drain()?;

        let mut all = lock(&self.all);
        match place_of(&all, &bytes) {
            Place::Taken(memory) => return Ok(Some(memory)),
            Place::Blocked => return Ok(None),
            Place::Free {
                needs_clearing: true,
            } => all.retain(|_, (_, memory)| Arc::strong_count(memory) > 1),
            Place::Free { .. } => {}
        }
        let made = Arc::new(parent.sub_buffer(bytes.start, bytes.len())?);
        all.insert(bytes.start, (bytes.end, Arc::clone(&made)));
        Ok(Some(made))
    }

    /// Keeps them as they are. It is taken under a queue's lock, by a transfer that outlasts that.
    pub(super) fn hold(&self) -> RwLockReadGuard<'_, ()> {
        self.transfers
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Releases them, once nothing else refers to the allocation.
    pub(super) fn release(self, order: &Order) {
        let is_empty = lock(&self.all).is_empty();
        if !is_empty && !order.wait_for_drop() {
            std::mem::forget(self);
        }
    }
}
