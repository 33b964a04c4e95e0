//! The lock under which a thread enqueues.

use super::acquisitions::Acquisitions;
use super::faults::LaunchState;
use super::{Claim, Queue};
use crate::Result;
use crate::build::KernelCache;
use crate::driver::{Command, Event};
use crate::lock::lock;
use std::cell::Cell;
use std::sync::{Arc, MutexGuard};

/// The part of a queue that its lock guards.
#[derive(Default)]
pub(crate) struct State {
    /// The queue's kernel objects, which are kept here so that a launch takes a single lock.
    pub kernels: KernelCache,
    /// The most iterations that a work-item of a checked function may make, if that is limited.
    #[cfg(feature = "checked")]
    pub loop_limit: Option<u64>,
    pub(super) acquisitions: Acquisitions,
    pub(super) faults: LaunchState,
}

/// A held lock on a queue. While it lives, no other thread enqueues on the queue or takes memory from it.
pub(crate) struct QueueLock<'q> {
    pub queue: &'q Queue,
    pub state: MutexGuard<'q, State>,
    /// Whether commands get events that other queues can wait for. This is fixed while the lock is held, because the
    /// one event that is kept for that time must be the event of the last command.
    pub(super) keeps_events: bool,
    /// Whether a launch has been enqueued with an event under this lock. A profile counts further launches under the
    /// same lock as parts of that first launch.
    has_launched: Cell<bool>,
}

impl<'q> QueueLock<'q> {
    #[inline]
    pub(crate) fn new(queue: &'q Queue) -> Self {
        let mut state = lock(&queue.0.state);
        let keeps_events = state.acquisitions.begin() && queue.device().profiler().queues() > 1;
        Self {
            queue,
            state,
            keeps_events,
            has_launched: Cell::new(false),
        }
    }

    /// Enqueues a command. A command that touches host memory blocks.
    ///
    /// # Safety
    /// The command's host pointers are valid for its size, a launch is sound to run, and the command's device memory
    /// was claimed under this lock: passed to `Queue::lock`, so that conflicting work comes first.
    #[inline]
    pub(crate) unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller vouches for the command's host pointers and its launch, and the command blocks.
        unsafe {
            if self.keeps_events || self.queue.device().profiler().is_on() {
                return self.enqueue_with_event(command, true).map(drop);
            }
            self.state.acquisitions.note_no_event();
            self.queue.on_main(|main| main.enqueue(command))
        }
    }

    /// Enqueues a command, and returns its event.
    ///
    /// # Safety
    /// The conditions of [`Self::enqueue`] hold. Unless `blocks` is set, the command's host pointers stay valid
    /// until the event completes.
    #[inline(never)]
    pub(crate) unsafe fn enqueue_with_event(
        &self,
        command: Command<'_>,
        blocks: bool,
    ) -> Result<Arc<Event>> {
        let is_part = matches!(command, Command::Launch(..)) && self.has_launched.replace(true);
        // SAFETY: the caller keeps the command's host pointers valid while it runs, and vouches for its launch.
        self.with_event(|| unsafe { self.queue.submit(command, blocks, is_part) })
    }

    /// Releases the lock and then runs `work`, which blocks, so that other threads can go on meanwhile.
    ///
    /// `work` uses the memory of `claim`. `claim` must have been passed to the `Queue::lock` call that took this
    /// lock, and a Rust borrow must keep conflicting work off that memory.
    pub(crate) fn unlock_and_run(
        self,
        claim: Claim<'_>,
        work: impl FnOnce(&Queue) -> Result<()>,
    ) -> Result<()> {
        let queue = self.queue;
        drop(self);
        let outcome = work(queue);
        // A write may return before the device has done it, and other threads may have taken and released the lock
        // before the write was enqueued. So the use of the memory is recorded again, as coming after all of the
        // queue's work so far.
        queue.lock([claim])?.note_work_so_far();
        outcome
    }
}
