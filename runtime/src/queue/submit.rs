//! Handing a command to the driver, by way of the profiling queue while a profile is being taken.

use super::Queue;
use crate::Result;
use crate::driver::{Command, CommandQueue, Event};
use crate::lock::lock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// The state of a queue's second command queue, which runs its commands while a profile is being taken.
///
/// Profiled work has a queue of its own because NVIDIA's driver takes a quarter longer for each launch on a
/// queue that profiles. The main queue waits for each profiled command, and the profiling queue waits for the
/// main queue's work.
#[derive(Default)]
pub(super) struct Profiling {
    commands: OnceLock<CommandQueue>,
    /// Whether the main queue has work that the profiling queue has not waited for. A marker for each command
    /// would make this flag needless, but NVIDIA's driver then runs all queues in series.
    is_behind: AtomicBool,
    /// Whether other code has the main queue's handle, and so may enqueue work on it at any time.
    pub is_exposed: AtomicBool,
    /// This lock is held while the profiling queue is made to wait for the main queue.
    catching_up: Mutex<()>,
}

impl Queue {
    /// Enqueues a command, on the profiling queue if a profile is being taken, and returns its event. `is_part` says
    /// that the command continues the previous one, so a profile adds its time but does not count another run.
    ///
    /// # Safety
    /// The command's host pointers are valid for its size while it runs, and a launch is sound to run.
    pub(super) unsafe fn submit(
        &self,
        command: Command<'_>,
        blocks: bool,
        is_part: bool,
    ) -> Result<Arc<Event>> {
        let main = &self.0.commands;
        let profiler = self.device().profiler();
        if !profiler.is_on() {
            // SAFETY: the caller keeps the command's host pointers valid while it runs, and vouches for its
            // launch.
            return self
                .on_main(|main| unsafe { main.enqueue_with_event(command, blocks) })
                .map(Arc::new);
        }
        let profiling = self.profiling()?;
        self.catch_up(profiling)?;
        // SAFETY: the caller keeps the command's host pointers valid while it runs, and vouches for its launch.
        let event = Arc::new(unsafe { profiling.enqueue_with_event(command, blocks) }?);
        if profiling
            .flush()
            .and_then(|()| main.barrier(&event))
            .is_err()
        {
            // The command is under way, so no error may be returned. Waiting for it on the host keeps it ahead of
            // the main queue's later work, as the barrier would have.
            let _ = profiling.finish();
        }
        let (name, bytes) = command.describe();
        profiler.note(self.0.number, name, bytes, is_part, &event);
        Ok(event)
    }

    /// Enqueues a command without the queue's lock, and blocks if it touches host memory. The caller has ordered
    /// this queue after conflicting work on the command's memory with `Queue::lock`, and records the use of that
    /// memory afterwards.
    ///
    /// # Safety
    /// The command's host pointers are valid for its size, and a launch is sound to run.
    pub(crate) unsafe fn run(&self, command: Command<'_>) -> Result<()> {
        // SAFETY: the caller vouches for the command's host pointers and its launch, and the command blocks.
        unsafe {
            match self.device().profiler().is_on() {
                true => self.submit(command, true, false).map(drop),
                false => self.on_main(|main| main.enqueue(command)),
            }
        }
    }

    /// Enqueues a command without the queue's lock, and waits for its event instead of making a blocking call.
    /// NVIDIA's driver runs one blocking call of a queue at a time, and leaves the bus idle between them.
    ///
    /// # Safety
    /// The command's host pointers are valid for its size, and a launch is sound to run.
    pub(crate) unsafe fn run_concurrently(
        &self,
        command: Command<'_>,
        is_part: bool,
    ) -> Result<()> {
        // SAFETY: the caller vouches for the command's host pointers, and the command is waited for below.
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

    /// Calls `enqueue` with the main command queue, and records that the profiling queue is now behind it.
    #[inline]
    pub(super) fn on_main<T>(&self, enqueue: impl FnOnce(&CommandQueue) -> T) -> T {
        let outcome = enqueue(&self.0.commands);
        self.0.profiling.is_behind.store(true, Relaxed);
        outcome
    }

    /// Makes the profiling queue wait for the main queue's work so far, unless it already does.
    fn catch_up(&self, profiling: &CommandQueue) -> Result<()> {
        let state = &self.0.profiling;
        let _guard = lock(&state.catching_up);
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

    /// Returns the profiling queue, which the first call creates.
    fn profiling(&self) -> Result<&CommandQueue> {
        if let Some(profiling) = self.0.profiling.commands.get() {
            return Ok(profiling);
        }
        let made = CommandQueue::new(self.device().context()?, &self.device().driver().id, true)?;
        Ok(self.0.profiling.commands.get_or_init(|| made))
    }
}
