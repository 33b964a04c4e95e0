//! A bound on the memory that has been dropped while queued work may still use it.
//!
//! A driver frees such memory only when the work is done, so a loop that makes, uses and drops a
//! buffer could otherwise run ahead of the device until no memory is left.

use super::Queue;
use crate::driver::Event;
use crate::lock::lock;
use std::sync::Mutex;

/// Twice this much, and two more allocations, can be waiting to be freed.
const STEP_BYTES: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct Backlog(Mutex<Step>);

#[derive(Default)]
struct Step {
    /// Completes when all that was dropped before this step is free.
    start: Option<Event>,
    dropped_bytes: u64,
}

impl Queue {
    /// Counts memory that is dropped, and waits if the device is two steps behind.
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
        // A failure of that work is for the next call that waits to report.
        let _ = earlier.map(|event| event.wait());
    }
}
