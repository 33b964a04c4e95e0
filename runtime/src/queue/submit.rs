//! Handing a command to the driver, by way of the profiling queue while a profile is being taken.

use super::Queue;
use crate::Result;
use crate::driver::{Command, CommandQueue, Event};
use std::sync::Arc;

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
            return unsafe { main.enqueue_with_event(command, blocks) }.map(Arc::new);
        }
        // The two queues wait for each other on the device, so the command keeps its place in the main one.
        let profiling = self.profiling()?;
        profiling.barrier(&main.marker()?)?;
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
                false => self.0.commands.enqueue(command),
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

    fn profiling(&self) -> Result<&CommandQueue> {
        if let Some(profiling) = self.0.profiling.get() {
            return Ok(profiling);
        }
        let made = CommandQueue::new(self.device().context()?, &self.device().driver().id, true)?;
        Ok(self.0.profiling.get_or_init(|| made))
    }
}
