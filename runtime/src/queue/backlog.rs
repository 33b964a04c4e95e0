//! A bound on the memory that has been dropped while queued work may still use it.
//!
//! A driver frees such memory only when the work is done, so a loop that makes, uses and drops a
//! buffer could otherwise run ahead of the device until no memory is left.

use super::Queue;
use crate::driver::Event;
use crate::error::{Result, error};
use crate::lock::lock;
use std::sync::Mutex;

/// Twice this much, and two more allocations, can be waiting to be freed.
const STEP_BYTES: u64 = 128 << 20;

/// Smaller allocations are not worth asking the host about.
const MIN_PROBED_BYTES: usize = 1 << 20;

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
        if step.dropped_bytes < most {
            return;
        }
        step.dropped_bytes = 0;
        let earlier = std::mem::replace(&mut step.start, self.0.commands.marker().ok());
        drop(step);
        // A failure of that work is for the next call that waits to report.
        let _ = earlier.map(|event| event.wait());
    }

    /// Fails if the device's memory is the host's, and the host cannot give `bytes` of it. PoCL
    /// would abort.
    pub(crate) fn check_host_has(&self, bytes: usize) -> Result<()> {
        let can_reserve = || {
            let mut probe = Vec::<u8>::new();
            let is_reserved = probe.try_reserve_exact(bytes).is_ok();
            // Or the compiler may take an unused allocation to succeed.
            std::hint::black_box(&probe);
            is_reserved
        };
        if bytes < MIN_PROBED_BYTES || !self.device().info().shares_host_memory || can_reserve() {
            return Ok(());
        }
        self.drain()?;
        match can_reserve() {
            true => Ok(()),
            false => Err(error!(
                Limit,
                "`{}` takes its memory from the host, which cannot give {bytes} more bytes. Drop \
                 buffers, or work on a part at a time.",
                self.device()
            )),
        }
    }
}
