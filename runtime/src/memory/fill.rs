//! Repeating a pattern over memory.

use super::Region;
use crate::Result;
use crate::driver::{Command, Memory};
use crate::queue::QueueLock;
use std::mem::MaybeUninit;

/// The longest pattern that OpenCL fills with.
const MAX_PATTERN: usize = 128;

/// How far into a buffer the driver may fill. NVIDIA's hangs or faults once it counts past 2^31.
const MAX_DRIVER_FILL: usize = 1 << 30;

impl Region {
    pub(crate) fn clear(&self) -> Result<()> {
        self.fill(zero_pattern(self.bytes()))
    }

    /// Repeats `pattern`, whose length divides the region's.
    pub(crate) fn fill(&self, pattern: &[MaybeUninit<u8>]) -> Result<()> {
        let Some(start) = self.start() else {
            return Ok(());
        };
        let queue = self.order().home();
        let locked = queue.lock([self.order().writing()])?;
        // SAFETY: the memory is claimed.
        unsafe { fill(&locked, start, self.bytes(), pattern) }?;
        self.note_overwritten();
        Ok(())
    }
}

/// As many zeros as will divide `bytes`, since drivers fill faster with a longer pattern.
pub(crate) fn zero_pattern(bytes: usize) -> &'static [MaybeUninit<u8>] {
    const ZEROS: &[MaybeUninit<u8>] = &[MaybeUninit::new(0); 16];
    &ZEROS[..1 << bytes.trailing_zeros().min(4)]
}

/// Has the driver fill what it can, or else writes one pattern, and doubles that until it is enough.
///
/// # Safety
/// The memory was claimed under this lock, or no other queue has seen it. `bytes` lie inside it, and are
/// one pattern or more.
pub(crate) unsafe fn fill(
    locked: &QueueLock<'_>,
    start @ (memory, offset): (&Memory, usize),
    bytes: usize,
    pattern: &[MaybeUninit<u8>],
) -> Result<()> {
    let (from, length, to) = (pattern.as_ptr().cast(), pattern.len(), start);
    let workarounds = &locked.queue.device().info().workarounds;
    let suits_driver = !workarounds.fills_wrongly
        && length.is_power_of_two()
        && length <= MAX_PATTERN
        && offset.is_multiple_of(length);
    let (first, mut done) = match bytes.min(MAX_DRIVER_FILL.saturating_sub(offset)) {
        bytes @ 1.. if suits_driver => (
            Command::Fill {
                pattern: (from, length),
                to,
                bytes,
            },
            bytes,
        ),
        _ => (
            Command::Write {
                from,
                to,
                bytes: length,
            },
            length,
        ),
    };
    // SAFETY: the caller's promise, and the driver copies the pattern before it returns.
    unsafe { locked.enqueue(first) }?;
    while done < bytes {
        let (to, bytes) = ((memory, offset + done), done.min(bytes - done));
        // SAFETY: the caller's promise, and a copy has no host pointers.
        unsafe {
            locked.enqueue(Command::Copy {
                from: start,
                to,
                bytes,
            })
        }?;
        done += bytes;
    }
    Ok(())
}
