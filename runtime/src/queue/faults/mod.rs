//! How the fault of a checked launch reaches those who wait for its queue, and those who read its results.
//!
//! A launch gets a [record](records) on the device, and leaves a [mark](marks) on its queue and on each
//! [range](ranges) that it may write. Later launches and copies hand marks on. Once a record has been read, its
//! marks turn into a fault in the [ledger], or vanish. [`recipients`] says which calls return that fault.

mod allocation;
mod footprint;
mod ledger;
mod marks;
mod ranges;
mod recipients;
mod records;

pub(crate) use allocation::{AllocationMarks, ReadMarks};
pub(crate) use footprint::Footprint;
pub(crate) use marks::{Mark, Marks};
pub(crate) use records::CheckedLaunch;

use super::{Claim, Queue, QueueLock};
use crate::Result;
use crate::lock::lock;
use recipients::{Recipients, ThreadKey};
use records::{Block, Enqueue, Slots, SpareBuffers};
use std::cell::RefCell;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, Weak};

/// If a queue has more unread blocks than this, a launch waits for the oldest.
const MAX_UNREAD_BLOCKS: usize = 64;

/// How many faults and unread blocks the process has.
static POSSIBLE_FAULTS: AtomicUsize = AtomicUsize::new(0);

/// Whether the process has any fault or unread block. If not, as is always so without checked functions, no
/// mark needs to be looked at.
#[inline]
fn is_fault_possible() -> bool {
    POSSIBLE_FAULTS.load(SeqCst) != 0
}

/// A guard that keeps [`is_fault_possible`] true for as long as it lives.
struct PossibleFault(());

impl PossibleFault {
    fn new() -> Self {
        POSSIBLE_FAULTS.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for PossibleFault {
    fn drop(&mut self) {
        POSSIBLE_FAULTS.fetch_sub(1, SeqCst);
    }
}

/// The launches of a queue that may still have a fault for a wait to return.
#[derive(Default)]
pub(super) struct QueueMarks {
    marks: Mutex<Marks>,
    spares: SpareBuffers,
}

/// The state for recording faults that launches keep under their queue's lock.
#[derive(Default)]
pub(super) struct LaunchState {
    /// The block that took the last launch.
    block: RefCell<Weak<Block>>,
    /// A buffer for the marks of a launch's memory. It is empty between launches, and is kept so that they need
    /// not allocate.
    gathered: RefCell<Marks>,
}

impl QueueMarks {
    /// Returns the queue's launches so far, without those whose fault no wait would return.
    fn current(&self) -> Marks {
        let mut marks = lock(&self.marks);
        marks.retain_faults(Recipients::is_due_to_a_wait);
        marks.clone()
    }

    /// Reads the records of a queue that ends, so that the memory that it has marked need not keep them.
    pub(super) fn read_all(&self, may_wait: bool) {
        let mut marks = lock(&self.marks);
        for block in marks.unread_blocks() {
            // A block that cannot be read now is tried again by a read of the memory that it has marked.
            let _ = match may_wait {
                true => block.wait(),
                false => block.poll().map(drop),
            };
        }
        marks.update();
    }
}

impl QueueLock<'_> {
    /// Marks the memory that a launch may write with the marks of all of the launch's memory, and with the
    /// launch's own mark.
    #[inline]
    pub(crate) fn mark_results<'a>(
        &self,
        memory: impl Iterator<Item = (Claim<'a>, Range<usize>)> + Clone,
        own_mark: Option<&Mark>,
    ) {
        if is_fault_possible() {
            self.gather_and_mark(memory, own_mark);
        }
    }

    /// Does the work of [`Self::mark_results`] when a fault is possible.
    #[inline(never)]
    fn gather_and_mark<'a>(
        &self,
        memory: impl Iterator<Item = (Claim<'a>, Range<usize>)> + Clone,
        own_mark: Option<&Mark>,
    ) {
        let mut gathered = self.state.faults.gathered.borrow_mut();
        for (claim, bytes) in memory.clone() {
            claim.order.marks.gather(&bytes, &mut gathered);
        }
        if let Some(own_mark) = own_mark {
            gathered.add(own_mark);
        }
        if gathered.is_empty() {
            return;
        }
        // Memory that passes through many queues would otherwise keep a block of each until somebody waits.
        let blocks = gathered.unread_blocks();
        let excess = blocks.len().saturating_sub(2 * MAX_UNREAD_BLOCKS);
        for block in blocks.take(excess) {
            let _ = block.poll();
        }
        gathered.retain_faults(|recipients| !recipients.is_handled_on(&ThreadKey::current()));
        for (claim, bytes) in memory {
            if claim.writes {
                claim.order.marks.replace(bytes, &gathered);
            }
        }
        gathered.clear();
    }

    /// Has `enqueue` launch with a record of its own. Returns the launch's mark with the result of `enqueue`,
    /// since a part of the launch may run even after an error.
    pub(crate) fn record(
        &self,
        launch: CheckedLaunch<'_>,
        enqueue: Enqueue<'_>,
    ) -> Result<(Mark, Result<()>)> {
        let mut last = self.state.faults.block.borrow().upgrade();
        loop {
            if let Some(block) = last
                && let Some((slots, enqueued)) = block.add(launch, enqueue)
            {
                return Ok((Mark { block, slots }, enqueued));
            }
            last = Some(self.start_block()?);
        }
    }

    /// Reads the queue's earlier blocks as far as they are done, and gives the queue a new block.
    #[cold]
    fn start_block(&self) -> Result<Arc<Block>> {
        let shared = &self.queue.0;
        let earlier = Vec::from_iter(lock(&shared.faults.marks).unread_blocks().cloned());
        if let Some(last) = earlier.last() {
            last.close()?;
        }
        for (index, block) in earlier.iter().enumerate() {
            if earlier.len() - index > MAX_UNREAD_BLOCKS {
                block.wait()?;
            } else if !block.poll()? {
                break;
            }
        }

        let block = Block::new(&shared.device, &shared.commands, &shared.faults.spares)?;
        let mark = Mark {
            block: Arc::new(block),
            slots: Slots::MAX,
        };
        let mut marks = lock(&shared.faults.marks);
        marks.retain_faults(Recipients::is_due_to_a_wait);
        marks.add(&mark);
        self.state.faults.block.replace(Arc::downgrade(&mark.block));
        Ok(mark.block)
    }
}

impl Queue {
    /// Returns the checked launches so far that may have a fault to return, and enqueues the reads of their
    /// records.
    pub(super) fn launches(&self) -> Result<Marks> {
        if !is_fault_possible() {
            return Ok(Marks::default());
        }
        let launches = self.0.faults.current();
        launches.close()?;
        Ok(launches)
    }
}
