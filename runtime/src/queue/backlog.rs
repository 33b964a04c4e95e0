//! A bound on the memory that has been dropped while queued work may still use it.
//!
//! A driver frees such memory only when the work is done, so a loop that makes, uses and drops a
//! buffer could otherwise run ahead of the device until no memory is left.

use super::Queue;
use crate::driver::Event;
use crate::lock::lock;
use std::sync::Mutex;

/// A queue enqueues a marker each time that this much of its memory has been dropped, and waits for the previous
/// marker. So twice this much, and two more allocations, can be waiting to be freed.
const STEP_BYTES: u64 = 128 << 20;

/// Counts the dropped memory that a queue's work may still use, since the last marker that was enqueued to bound it.
#[derive(Default)]
pub(super) struct Backlog(Mutex<Step>);

/// The memory that has been dropped since the queue's backlog last enqueued a marker.
#[derive(Default)]
struct Step {
    /// A marker that completes when all memory that was dropped before the memory in `dropped_bytes` is free.
    start: Option<Event>,
    dropped_bytes: u64,
}

impl Queue {
    /// Counts dropped memory that the queue's work may still use. Each time that enough has added up, it enqueues a
    /// marker and waits for the previous marker, so that memory is not dropped much faster than it is freed.
    pub(super) fn note_dropped(&self, bytes: usize) {
        let most = STEP_BYTES.min(self.device().limits().global_memory / 16);
        let mut step = lock(&self.0.backlog.0);
        step.dropped_bytes += bytes as u64;
        if step.dropped_bytes < most || self.has_overdue_work() {
            return;
        }
        step.dropped_bytes = 0;
        let earlier = std::mem::replace(&mut step.start, self.0.commands.marker().ok());
        drop(step);
        // If the work before that marker has failed, the user's next call that waits reports the failure.
        let _ = earlier.map(|event| event.wait());
    }
}
