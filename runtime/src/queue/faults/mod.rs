//! How the fault of a checked launch reaches those who wait for its queue, and those who read its results.
//!
//! A launch gets a [record](records), which is a place in device memory where its kernel notes a failed check. It
//! leaves a [mark](marks), which is a reference to that record, on its queue and on each [range](ranges) of memory
//! that it may write. Later launches and copies pass the marks of their inputs on to their outputs. Once a record
//! has been read, its marks turn into a fault in the process-wide [ledger], or vanish if no check failed.
//! [`recipients`] says which calls return that fault.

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

/// Checked launches note their faults in device buffers, called blocks, which each serve many launches. If a queue
/// has more blocks than this that the host has not read back, a launch waits for the oldest.
const MAX_UNREAD_BLOCKS: usize = 64;

/// How many kernel faults the process holds, plus how many buffers of fault records it has yet to read back.
static POSSIBLE_FAULTS: AtomicUsize = AtomicUsize::new(0);

/// Whether the process holds any kernel fault, or any buffer of fault records that has not been read back. If not,
/// as is always so without checked functions, all tracking of faults through memory can be skipped.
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
    /// The buffer of fault records that the queue's last checked launch used.
    block: RefCell<Weak<Block>>,
    /// Working space in which a launch collects the earlier launches whose faults could affect its memory. It is
    /// empty between launches, and is kept so that they need not allocate.
    gathered: RefCell<Marks>,
}

impl QueueMarks {
    /// Returns the queue's checked launches so far, except those whose fault no wait for the queue would return.
    fn current(&self) -> Marks {
        let mut marks = lock(&self.marks);
        marks.retain_faults(Recipients::is_due_to_a_wait);
        marks.clone()
    }

    /// Reads back the fault records of a queue that is being dropped, so that memory which its launches wrote need
    /// not keep their device buffers alive. Unless `may_wait` is set, unfinished reads are not waited for.
    pub(super) fn read_all(&self, may_wait: bool) {
        let mut marks = lock(&self.marks);
        for block in marks.unread_blocks() {
            // If these records cannot be read now, a later read of memory that their launches wrote tries again.
            let _ = match may_wait {
                true => block.wait(),
                false => block.poll().map(drop),
            };
        }
        marks.update();
    }
}

impl QueueLock<'_> {
    /// Passes possible faults on from a launch's arguments to its results. Each range that the launch may write gets
    /// the marks (references to checked launches that may have faulted) of all of `memory`, and `own_mark`, which
    /// refers to this launch.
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
        // Memory that passes through many queues would otherwise keep a buffer of fault records alive for each
        // queue, until somebody waits.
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

    /// Calls `enqueue` with an unused fault record, in which the kernel can note a failed check. Returns a reference
    /// to that record even if `enqueue` fails, together with the result of `enqueue`, since a part of the launch may
    /// run even after an error.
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

    /// Gives the queue a new block, which is a device buffer for the fault records of many launches. First it reads
    /// back the earlier blocks whose launches are done, and waits for the oldest if too many are unread.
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
    /// Returns the checked launches so far that may have a fault to return, and enqueues the reads of the device
    /// buffers in which they note their faults.
    pub(super) fn launches(&self) -> Result<Marks> {
        if !is_fault_possible() {
            return Ok(Marks::default());
        }
        let launches = self.0.faults.current();
        launches.close()?;
        Ok(launches)
    }
}
