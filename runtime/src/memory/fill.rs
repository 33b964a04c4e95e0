//! Repeating a pattern over memory.

use super::Region;
use crate::Result;
use crate::driver::{Command, Memory};
use crate::queue::QueueLock;
use std::mem::MaybeUninit;

/// The longest pattern that `clEnqueueFillBuffer` takes, in bytes.
const MAX_PATTERN: usize = 128;

/// The offset in a buffer up to which `clEnqueueFillBuffer` is used. On NVIDIA's driver that call hangs or faults
/// once it counts past 2^31.
const MAX_DRIVER_FILL: usize = 1 << 30;

impl Region {
    pub(crate) fn clear(&self) -> Result<()> {
        self.fill(zero_pattern(self.bytes()))
    }

    /// Fills the region with copies of `pattern`, whose length divides the region's.
    pub(crate) fn fill(&self, pattern: &[MaybeUninit<u8>]) -> Result<()> {
        let Some((memory, offset)) = self.start() else {
            return Ok(());
        };
        let queue = self.order().default_queue();
        let locked = queue.lock([self.order().writing()])?;
        // SAFETY: `locked` was taken for writing this memory, and the region lies inside the memory and holds whole
        // patterns.
        unsafe { fill(&locked, memory, offset, self.bytes(), pattern) }?;
        self.note_overwritten();
        Ok(())
    }
}

/// Returns up to 16 zeros whose number divides `bytes`, since drivers fill faster with a longer pattern.
pub(crate) fn zero_pattern(bytes: usize) -> &'static [MaybeUninit<u8>] {
    const ZEROS: &[MaybeUninit<u8>] = &[MaybeUninit::new(0); 16];
    &ZEROS[..1 << bytes.trailing_zeros().min(4)]
}

/// Fills `bytes` of `memory` from `offset` on with copies of `pattern`. The driver fills what it can, or else
/// one pattern is written. Copies then double the filled part until it is long enough.
///
/// # Safety
/// The memory was passed to the `Queue::lock` call that gave `locked`, or no other queue has seen it. The bytes lie
/// inside the memory, and are at least as many as the pattern has.
pub(crate) unsafe fn fill(
    locked: &QueueLock<'_>,
    memory: &Memory,
    offset: usize,
    bytes: usize,
    pattern: &[MaybeUninit<u8>],
) -> Result<()> {
    let start = (memory, offset);
    let from = pattern.as_ptr().cast();
    let length = pattern.len();
    let workarounds = &locked.queue.device().info().workarounds;
    let suits_driver = !workarounds.fills_wrongly
        && length.is_power_of_two()
        && length <= MAX_PATTERN
        && offset.is_multiple_of(length);
    let (first, mut done) = match bytes.min(MAX_DRIVER_FILL.saturating_sub(offset)) {
        bytes @ 1.. if suits_driver => (
            Command::Fill {
                pattern: (from, length),
                to: start,
                bytes,
            },
            bytes,
        ),
        _ => (
            Command::Write {
                from,
                to: start,
                bytes: length,
            },
            length,
        ),
    };
    // SAFETY: the caller vouches for the memory and the range, and the driver copies the pattern before it
    // returns.
    unsafe { locked.enqueue(first) }?;
    while done < bytes {
        let to = (memory, offset + done);
        let bytes = done.min(bytes - done);
        // SAFETY: the caller vouches for the memory and the range, and a copy has no host pointers.
        unsafe {
            locked.enqueue(Command::Copy {
                name: "copy",
                from: start,
                to,
                bytes,
            })
        }?;
        done += bytes;
    }
    Ok(())
}
