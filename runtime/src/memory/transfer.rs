//! Moving bytes into, out of and between regions.

use super::Region;
use super::sub_buffer::SubBuffers;
use crate::Queue;
use crate::driver::Command;
use crate::error::{Result, error};
use crate::staging::Transfer;
use crate::types::Shape;
use std::mem::MaybeUninit;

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

impl Region {
    /// # Safety
    /// `to` is valid for writing as many bytes as the region has.
    pub(crate) unsafe fn read(&self, to: *mut u8) -> Result<()> {
        self.order().report_fault()?;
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
        unsafe { self.transfer(from.cast_mut(), false) }?;
        self.note_overwritten();
        Ok(())
    }

    pub(super) fn note_overwritten(&self) {
        if self.is_whole() {
            self.order().forget_faults();
        }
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
        let locked = queue.lock([if is_read {
            order.reading()
        } else {
            order.writing()
        }])?;
        // SAFETY: the caller's promise, and the memory is claimed. The lock is released early, so
        // that other threads go on, only if the caller's borrow keeps them off the whole
        // allocation.
        unsafe {
            let Some(commands) = locked.untimed() else {
                return locked.enqueue(transfer.command());
            };
            let _held = self.sub_buffers().map(SubBuffers::hold);
            if self.is_whole() {
                drop(locked);
            }
            let (device, staging) = (self.device().driver(), self.device().staging());
            match transfer.gains_by_staging(device, staging) {
                true => transfer.staged(device, staging, commands),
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
        let claims = [self.order().writing(), source.order().reading()];
        let locked = queue.lock(claims)?;
        self.note_overwritten();
        locked.spread(claims.into_iter(), None);
        // SAFETY: a copy has no host pointers.
        unsafe { locked.enqueue(Command::Copy { from, to, bytes }) }
    }
}
