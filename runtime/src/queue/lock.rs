//! The lock under which a thread enqueues, and the timing of what it enqueues.

use super::Queue;
use crate::Result;
use crate::build::KernelCache;
use crate::driver::{Command, CommandQueue};
use crate::lock::lock;
use std::cell::Cell;
use std::sync::MutexGuard;
use std::time::Duration;

#[derive(Default)]
pub(crate) struct State {
    /// Kept here, so that a launch takes a single lock.
    pub kernels: KernelCache,
    /// How many calls of [`Queue::timed`] are under way.
    stopwatches: usize,
    /// Timed work runs here, so that the main queue never pays for profiling.
    profiling: Option<CommandQueue>,
    timed_so_far: Cell<Duration>,
}

/// While it lives, no other thread enqueues on the queue or takes memory from it.
pub(crate) struct QueueLock<'q> {
    pub queue: &'q Queue,
    pub state: MutexGuard<'q, State>,
}

impl<'q> QueueLock<'q> {
    #[inline]
    pub(crate) fn new(queue: &'q Queue) -> Self {
        let state = lock(&queue.0.state);
        Self { queue, state }
    }

    /// # Safety
    /// As for [`CommandQueue::enqueue`]. The command's memory was claimed under this lock.
    #[inline]
    pub(crate) unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        let (main, state) = (&self.queue.0.commands, &*self.state);
        let Some(profiling) = state.profiling.as_ref().filter(|_| state.stopwatches > 0) else {
            // SAFETY: the caller's promise.
            return unsafe { main.enqueue(command) };
        };
        // Waiting on both sides keeps the command at its place in the main queue's order.
        main.finish()?;
        // SAFETY: the caller's promise.
        let event = unsafe { profiling.enqueue_with_event(command) }?;
        if let Err(error) = event.wait() {
            let _ = profiling.finish();
            return Err(error);
        }
        state
            .timed_so_far
            .set(state.timed_so_far.get() + event.duration()?);
        Ok(())
    }

    /// The driver's queue, unless commands are being timed and must go through [`Self::enqueue`].
    pub(crate) fn untimed(&self) -> Option<&'q CommandQueue> {
        (self.state.stopwatches == 0).then_some(&self.queue.0.commands)
    }

    /// Releases the lock and then runs a command that blocks, so that other threads go on meanwhile.
    ///
    /// # Safety
    /// As for [`Self::enqueue`], and a borrow keeps conflicting work off all of the command's
    /// allocation until this returns.
    pub(crate) unsafe fn end_with(self, command: Command<'_>) -> Result<()> {
        let Some(commands) = self.untimed() else {
            // SAFETY: the caller's promise.
            return unsafe { self.enqueue(command) };
        };
        drop(self);
        // SAFETY: the caller's promise.
        unsafe { commands.enqueue(command) }
    }
}

/// Has the queue time its commands, until dropped.
pub(super) struct Stopwatch<'q> {
    queue: &'q Queue,
    start: Duration,
}

impl<'q> Stopwatch<'q> {
    pub(super) fn start(queue: &'q Queue) -> Result<Self> {
        let (device, context) = (&queue.device().driver().id, queue.device().context()?);
        let mut state = lock(&queue.0.state);
        if state.profiling.is_none() {
            state.profiling = Some(CommandQueue::new(context, device, true)?);
        }
        state.stopwatches += 1;
        let start = state.timed_so_far.get();
        Ok(Self { queue, start })
    }

    pub(super) fn elapsed(&self) -> Duration {
        let now = lock(&self.queue.0.state).timed_so_far.get();
        now.saturating_sub(self.start)
    }
}

impl Drop for Stopwatch<'_> {
    fn drop(&mut self) {
        lock(&self.queue.0.state).stopwatches -= 1;
    }
}
