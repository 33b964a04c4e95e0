//! The lock under which a thread enqueues.

use super::faults::LaunchState;
use super::turns::Turns;
use super::{Claim, Queue};
use crate::Result;
use crate::build::KernelCache;
use crate::driver::{Command, Event};
use crate::lock::lock;
use std::cell::Cell;
use std::sync::{Arc, MutexGuard};

#[derive(Default)]
pub(crate) struct State {
    /// Kept here, so that a launch takes a single lock.
    pub kernels: KernelCache,
    pub(super) turns: Turns,
    pub(super) faults: LaunchState,
}

/// While it lives, no other thread enqueues on the queue or takes memory from it.
pub(crate) struct QueueLock<'q> {
    pub queue: &'q Queue,
    pub state: MutexGuard<'q, State>,
    /// It holds for the whole turn, whose event must be that of its last command.
    pub(super) keeps_events: bool,
    has_launched: Cell<bool>,
}

impl<'q> QueueLock<'q> {
    #[inline]
    pub(crate) fn new(queue: &'q Queue) -> Self {
        let mut state = lock(&queue.0.state);
        let keeps_events = state.turns.begin() && queue.device().profiler().queues() > 1;
        Self {
            queue,
            state,
            keeps_events,
            has_launched: Cell::new(false),
        }
    }

    /// # Safety
    /// As for [`CommandQueue::enqueue`](crate::driver::CommandQueue::enqueue). The command's memory was
    /// claimed under this lock.
    #[inline]
    pub(crate) unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.keeps_events || self.queue.device().profiler().is_on() {
                return self.enqueue_with_event(command, true).map(drop);
            }
            self.state.turns.note_no_event();
            self.queue.on_main(|main| main.enqueue(command))
        }
    }

    /// # Safety
    /// As for [`Self::enqueue`], and unless it `blocks`, until the event completes.
    #[inline(never)]
    pub(crate) unsafe fn enqueue_with_event(
        &self,
        command: Command<'_>,
        blocks: bool,
    ) -> Result<Arc<Event>> {
        let is_part = matches!(command, Command::Launch(..)) && self.has_launched.replace(true);
        // SAFETY: the caller's promise.
        self.with_event(|| unsafe { self.queue.submit(command, blocks, is_part) })
    }

    /// Releases the lock and then runs `work`, which blocks, so that other threads go on meanwhile. It
    /// uses the memory of `claim`, which was claimed under this lock, and which a borrow keeps conflicting
    /// work off.
    pub(crate) fn end_with(
        self,
        claim: Claim<'_>,
        work: impl FnOnce(&Queue) -> Result<()>,
    ) -> Result<()> {
        let queue = self.queue;
        drop(self);
        let outcome = work(queue);
        // A write may return before it is done, and later turns may have ended before it was enqueued.
        queue.lock([claim])?.note_work_so_far();
        outcome
    }
}
