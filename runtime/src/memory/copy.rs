//! Moving bytes into, out of and between regions.

use super::Region;
use super::sub_buffer::SubBuffers;
use crate::driver::Command;
use crate::error::{Result, error};
use crate::journal;
use crate::queue::{Claim, Footprint, Order};
use crate::staging::HostCopy;
use crate::types::Shape;
use crate::{Device, Queue};
use std::mem::MaybeUninit;

/// Returns an empty vector with room for `len` elements. Running out of memory is an error, not an abort.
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

/// Zeroes the padding of each element in `bytes`, so that the host's memory does not leak to the device through
/// it.
pub(super) fn zero_padding(element: &Shape, bytes: &mut [MaybeUninit<u8>]) {
    if element.has_padding {
        let elements = bytes.chunks_exact_mut(element.size);
        elements.for_each(|bytes| element.zero_padding(bytes));
    }
}

/// The source or the target of a copy on the device.
pub(crate) struct CopySide<'a> {
    pub order: &'a Order,
    pub footprint: Footprint,
}

/// Enqueues a copy, and records that any kernel fault which affected the source now affects the target too.
///
/// # Safety
/// `command` has no host pointers, reads only the memory of `from`, and writes only that of `to`.
pub(crate) unsafe fn copy_on(
    queue: &Queue,
    from: CopySide<'_>,
    to: CopySide<'_>,
    command: Command<'_>,
) -> Result<()> {
    journal::note_input(from.order);
    let locked = queue.lock([to.order.writing(), from.order.reading()])?;
    // SAFETY: the caller guarantees that the command uses only these two allocations, and the lock was taken for
    // both.
    unsafe { locked.enqueue(command) }?;
    let marks = &to.order.marks;
    marks.note_copied(to.footprint, &from.order.marks, from.footprint);
    Ok(())
}

impl Region {
    /// Waits for the checked launches that could have affected the region, and returns their faults.
    pub(crate) fn report_faults(&self) -> Result<()> {
        self.order().marks.report(self.range().into())
    }

    /// Describes the region as one side of a copy, whose other side has rows and slices of this size.
    pub(crate) fn as_copy_side(&self, size: [usize; 3]) -> CopySide<'_> {
        CopySide {
            order: self.order(),
            footprint: Footprint::dense(self.range().start, size),
        }
    }

    /// Copies the region to the host, unless a fault has affected it.
    ///
    /// # Safety
    /// `to` is valid for writing as many bytes as the region has.
    pub(crate) unsafe fn read(&self, to: *mut u8) -> Result<()> {
        self.report_faults()?;
        // SAFETY: the caller guarantees that `to` is valid for writing as many bytes as the region has.
        unsafe { self.transfer(to, true) }
    }

    /// Overwrites the region with elements of `shape` from the host, with zeros for their padding.
    ///
    /// # Safety
    /// `from` is valid for reading as many bytes as the region has.
    pub(crate) unsafe fn write(&self, shape: &Shape, mut from: *const u8) -> Result<()> {
        let bytes = self.bytes();
        let mut cleaned: Vec<MaybeUninit<u8>>;
        if shape.has_padding {
            cleaned = host_vec(bytes)?;
            // SAFETY: the caller guarantees that `from` is valid for `bytes`, and `MaybeUninit` may hold
            // padding.
            cleaned.extend_from_slice(unsafe { std::slice::from_raw_parts(from.cast(), bytes) });
            zero_padding(shape, &mut cleaned);
            from = cleaned.as_ptr().cast();
        }
        // SAFETY: `from` is valid for `bytes`, as the caller's pointer or as that of `cleaned`.
        unsafe { self.transfer(from.cast_mut(), false) }?;
        self.note_overwritten();
        Ok(())
    }

    /// Forgets the kernel faults that may have affected the region, since all of its bytes get new values.
    pub(super) fn note_overwritten(&self) {
        self.order().marks.note_overwritten(self.range().into());
    }

    /// Reads the region into `host` or writes it from there, and blocks until `host` is no longer needed.
    ///
    /// # Safety
    /// `host` is valid for as many bytes as the region has, and for writing if `is_read`.
    unsafe fn transfer(&self, host: *mut u8, is_read: bool) -> Result<()> {
        let Some(device) = self.start() else {
            return Ok(());
        };
        let driver = self.device().driver();
        let staging = self.device().staging();
        let bytes = self.bytes();
        let copy = HostCopy {
            device,
            host,
            bytes,
            is_read,
        };
        // SAFETY: the caller guarantees that `host` is valid for the whole region, and so for each part of it.
        self.block_on(!is_read, |queue| unsafe {
            match copy.gains_by_staging(driver, staging) {
                true => copy.staged(driver, staging, &|part, is_part| {
                    queue.run_concurrently(part, is_part)
                }),
                false => queue.run(copy.command()),
            }
        })
    }

    /// Runs `work`, which blocks, on the queue that made or last wrote the region, after conflicting work in other
    /// queues. If `writes` is set, the caller must have borrowed the region exclusively.
    pub(super) fn block_on(
        &self,
        writes: bool,
        work: impl FnOnce(&Queue) -> Result<()>,
    ) -> Result<()> {
        let order = self.order();
        journal::note_input(order);
        let claim = Claim { order, writes };
        let queue = order.default_queue();
        let locked = queue.lock([claim])?;
        let held = self.sub_buffers().map(SubBuffers::hold);
        // The queue's lock may be released during `work` only if the caller's borrow keeps other threads'
        // conflicting work off the whole allocation.
        if self.is_whole() {
            return locked.unlock_and_run(claim, |queue| {
                let outcome = work(queue);
                drop(held);
                outcome
            });
        }
        let outcome = work(&queue);
        locked.note_work_so_far();
        outcome
    }

    /// Overwrites the region with `source`, which has the same size and device.
    pub(crate) fn copy_from(&self, queue: &Queue, source: &Self) -> Result<()> {
        self.copy_as("copy", queue, source)
    }

    /// Does what [`Self::copy_from`] does, with a command that a profile shows under this `name`.
    pub(crate) fn copy_as(&self, name: &str, queue: &Queue, source: &Self) -> Result<()> {
        let bytes = self.bytes();
        let Some(from) = source.start() else {
            return Ok(());
        };
        let Some(to) = self.start() else {
            return Ok(());
        };
        let command = Command::Copy {
            from,
            to,
            bytes,
            name,
        };
        let size = [bytes, 1, 1];
        // SAFETY: the command has no host pointers, reads only `source` and writes only this region.
        unsafe {
            copy_on(
                queue,
                source.as_copy_side(size),
                self.as_copy_side(size),
                command,
            )
        }
    }

    /// Fails unless memory of `device` can be copied to this region.
    pub(crate) fn check_source(&self, device: &Device) -> Result<()> {
        let owned = self.device().check_owns(device);
        owned.map_err(|error| error.in_parameter("source"))
    }
}
