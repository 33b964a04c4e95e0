//! Handing a command to the driver, by way of the profiling queue while a profile is being taken.

use super::Queue;
use crate::Result;
use crate::driver::{Command, CommandQueue, Event};
use crate::lock::lock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// Profiled work runs on a queue of its own, since NVIDIA takes a quarter longer for each launch on one that
/// profiles. The main queue waits for each such command, and this one for the main one's.
#[derive(Default)]
pub(super) struct Profiling {
    commands: OnceLock<CommandQueue>,
    /// Whether the main queue has work that this one has not waited for. A marker for each command would
    /// spare this, but NVIDIA's driver then runs all queues in series.
    is_behind: AtomicBool,
    /// Whether other code has the main queue's handle, so that it may always have such work.
    pub is_exposed: AtomicBool,
    catching_up: Mutex<()>,
}

impl Queue {
    /// A profile does not count a command that `is_part` of the one before.
    ///
    /// # Safety
    /// As for [`CommandQueue::enqueue_with_event`].
    pub(super) unsafe fn submit(
        &self,
        command: Command<'_>,
        blocks: bool,
        is_part: bool,
    ) -> Result<Arc<Event>> {
        let (main, profiler) = (&self.0.commands, self.device().profiler());
        if !profiler.is_on() {
            // SAFETY: the caller's promise.
            return self
                .on_main(|main| unsafe { main.enqueue_with_event(command, blocks) })
                .map(Arc::new);
        }
        let profiling = self.profiling()?;
        self.catch_up(profiling)?;
        // SAFETY: the caller's promise.
        let event = Arc::new(unsafe { profiling.enqueue_with_event(command, blocks) }?);
        if profiling
            .flush()
            .and_then(|()| main.barrier(&event))
            .is_err()
        {
            // The command is under way, so no error may be returned. Waiting keeps the order too.
            let _ = profiling.finish();
        }
        profiler.note(self.0.number, command.describe(), is_part, &event);
        Ok(event)
    }

    /// As [`CommandQueue::enqueue`], for a command whose memory has been claimed, and whose turn is noted after.
    ///
    /// # Safety
    /// As for that.
    pub(crate) unsafe fn run(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.device().profiler().is_on() {
                true => self.submit(command, true, false).map(drop),
                false => self.on_main(|main| main.enqueue(command)),
            }
        }
    }

    /// As [`Self::run`], but blocks on the command's event. NVIDIA's driver runs one blocking call of a queue
    /// at a time, and leaves the bus idle between them.
    ///
    /// # Safety
    /// As for [`Self::run`].
    pub(crate) unsafe fn run_beside_others(
        &self,
        command: Command<'_>,
        is_part: bool,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the command is waited for.
        let event = unsafe { self.submit(command, false, is_part) }?;
        event.wait().inspect_err(|_| drop(self.drain()))
    }

    /// Holds later work back until `event` completes.
    pub(super) fn barrier(&self, event: &Event) -> Result<()> {
        if !self.device().profiler().is_on() {
            return self.on_main(|main| main.barrier(event));
        }
        self.0.commands.barrier(event)?;
        self.profiling()?.barrier(event)
    }

    #[inline]
    pub(super) fn on_main<T>(&self, enqueue: impl FnOnce(&CommandQueue) -> T) -> T {
        let outcome = enqueue(&self.0.commands);
        self.0.profiling.is_behind.store(true, Relaxed);
        outcome
    }

    fn catch_up(&self, profiling: &CommandQueue) -> Result<()> {
        let state = &self.0.profiling;
        let _alone = lock(&state.catching_up);
        if !state.is_behind.swap(false, Relaxed) && !state.is_exposed.load(Relaxed) {
            return Ok(());
        }
        let outcome = self
            .0
            .commands
            .marker()
            .and_then(|so_far| profiling.barrier(&so_far));
        outcome.inspect_err(|_| state.is_behind.store(true, Relaxed))
    }

    fn profiling(&self) -> Result<&CommandQueue> {
        if let Some(profiling) = self.0.profiling.commands.get() {
            return Ok(profiling);
        }
        let made = CommandQueue::new(self.device().context()?, &self.device().driver().id, true)?;
        Ok(self.0.profiling.commands.get_or_init(|| made))
    }
}
