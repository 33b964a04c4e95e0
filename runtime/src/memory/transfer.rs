//! Moving bytes into, out of and between regions.

use super::Region;
use super::staging::Transfer;
use crate::Queue;
use crate::driver::Command;
use crate::error::{Result, error};
use crate::types::Shape;
use std::mem::MaybeUninit;

/// The longest pattern that OpenCL fills with.
const MAX_PATTERN: usize = 128;

/// An empty vector with room for `len` elements. Running out of memory is an error, not an abort.
pub(crate) fn host_vec<T>(len: usize) -> Result<Vec<T>> {
    let mut vector = Vec::new();
    match vector.try_reserve_exact(len) {
        Ok(()) => Ok(vector),
        Err(_) => Err(error!(
            Limit,
            "the host has no memory for {len} elements of {} bytes. Work on a part at a time.",
            size_of::<T>()
        )),
    }
}

/// As many zeros as will divide `bytes`, since drivers fill faster with a longer pattern.
pub(super) fn zero_pattern(bytes: usize) -> &'static [MaybeUninit<u8>] {
    const ZEROS: &[MaybeUninit<u8>] = &[MaybeUninit::new(0); 16];
    &ZEROS[..1 << bytes.trailing_zeros().min(4)]
}

impl Region {
    /// # Safety
    /// `to` is valid for writing as many bytes as the region has.
    pub(crate) unsafe fn read(&self, to: *mut u8) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.transfer(to, true) }
    }

    /// Writes elements of `shape`, with zeros for their padding.
    ///
    /// # Safety
    /// `from` is valid for reading as many bytes as the region has.
    pub(crate) unsafe fn write(&self, shape: &Shape, mut from: *const u8) -> Result<()> {
        let bytes = self.bytes();
        let mut cleaned: Vec<MaybeUninit<u8>>;
        if shape.has_padding {
            cleaned = host_vec(bytes)?;
            // SAFETY: the caller's promise; `MaybeUninit` may hold padding.
            cleaned.extend_from_slice(unsafe { std::slice::from_raw_parts(from.cast(), bytes) });
            for element in cleaned.chunks_exact_mut(shape.size) {
                shape.zero_padding(element);
            }
            from = cleaned.as_ptr().cast();
        }
        // SAFETY: `from` has `bytes`, by the caller's promise or as copied above.
        unsafe { self.transfer(from.cast_mut(), false) }
    }

    /// # Safety
    /// `host` is valid for as many bytes as the region has, and for writing if `is_read`.
    unsafe fn transfer(&self, host: *mut u8, is_read: bool) -> Result<()> {
        let Some(device) = self.start() else {
            return Ok(());
        };
        let (order, bytes) = (self.order(), self.bytes());
        let transfer = Transfer {
            device,
            host,
            bytes,
            is_read,
        };
        let queue = order.home();
        let mut turn = queue.turn([if is_read {
            order.reading()
        } else {
            order.writing()
        }])?;
        // SAFETY: the caller's promise, and the memory is claimed. The turn ends early, so that
        // other threads go on, only if the caller's borrow keeps them off the whole allocation.
        unsafe {
            let Some(commands) = turn.untimed() else {
                return turn.enqueue(transfer.command());
            };
            if self.is_whole() {
                drop(turn);
            }
            match transfer.gains_by_staging(self.device()) {
                true => transfer.staged(self.device(), commands),
                false => commands.enqueue(transfer.command()),
            }
        }
    }

    /// Copies a region of the same size and device.
    pub(crate) fn copy_from(&self, queue: &Queue, source: &Self) -> Result<()> {
        let (Some(from), Some(to)) = (source.start(), self.start()) else {
            return Ok(());
        };
        let bytes = self.bytes();
        let mut turn = queue.turn([self.order().writing(), source.order().reading()])?;
        // SAFETY: a copy has no host pointers.
        unsafe { turn.enqueue(Command::Copy { from, to, bytes }) }
    }

    pub(crate) fn clear(&self) -> Result<()> {
        self.fill(zero_pattern(self.bytes()))
    }

    /// Repeats `pattern`, whose length divides the region's.
    pub(super) fn fill(&self, pattern: &[MaybeUninit<u8>]) -> Result<()> {
        let Some(to @ (memory, offset)) = self.start() else {
            return Ok(());
        };
        let (from, length, bytes) = (pattern.as_ptr().cast(), pattern.len(), self.bytes());
        let queue = self.order().home();
        let mut turn = queue.turn([self.order().writing()])?;
        if length.is_power_of_two() && length <= MAX_PATTERN && offset.is_multiple_of(length) {
            let pattern = (from, length);
            // SAFETY: the driver copies the pattern before it returns.
            return unsafe { turn.enqueue(Command::Fill { pattern, to, bytes }) };
        }
        // OpenCL has no fill for this pattern, so one copy of it is doubled until it is enough.
        let mut done = length;
        let first = Command::Write {
            from,
            to,
            bytes: done,
        };
        // SAFETY: `from` is `pattern`, which has that many bytes.
        unsafe { turn.enqueue(first) }?;
        while done < bytes {
            let step = done.min(bytes - done);
            let double = Command::Copy {
                from: to,
                to: (memory, offset + done),
                bytes: step,
            };
            // SAFETY: a copy has no host pointers.
            unsafe { turn.enqueue(double) }?;
            done += step;
        }
        Ok(())
    }
}
