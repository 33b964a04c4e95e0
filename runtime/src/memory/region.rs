//! A range of bytes in an allocation, and how a kernel gets to see it.

use super::scratch::Loan;
use super::sub_buffer::SubBuffers;
use crate::driver::Memory;
use crate::error::{Result, counted, error};
use crate::queue::Order;
use crate::{Device, Queue};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Drivers give no less than about this, so a smaller allocation saves nothing.
const SMALL_BYTES: usize = 1024;

struct Allocation {
    /// `None` when empty, which OpenCL cannot express.
    memory: Option<Memory>,
    bytes: usize,
    /// The size of `memory`, which may have more than is in use.
    capacity: usize,
    /// `None` for a raw handle that is a sub-buffer itself: OpenCL does not nest them.
    sub_buffers: Option<SubBuffers>,
    order: Order,
    device: Device,
    loan: Option<Loan>,
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(sub_buffers) = self.sub_buffers.take() {
            sub_buffers.release(&self.order);
        }
        match (self.loan.take(), self.memory.take()) {
            (Some(loan), Some(memory)) => loan.repay(memory, &self.order),
            _ => self.order.note_dropped(self.capacity),
        }
    }
}

/// Part of an allocation. The typed layer above decides who may write it.
pub struct Region {
    /// Made at the first launch on part of an allocation.
    sub_buffer: OnceLock<Arc<Memory>>,
    allocation: Arc<Allocation>,
    offset: usize,
    bytes: usize,
}

/// How a region is passed to a kernel.
pub(crate) enum Binding<'a> {
    /// By this buffer, or as null for an empty region.
    Direct(Option<&'a Memory>),
    /// The device cannot point at it.
    ThroughCopy,
}

/// The bytes of `len` elements, if the device allows one allocation of that size.
pub(crate) fn allocation_size(device: &Device, len: u128, element: usize) -> Result<usize> {
    let limit = device.limits().max_allocation.min(isize::MAX as u64);
    let bytes = len.saturating_mul(element as u128);
    if bytes > u128::from(limit) {
        return Err(error!(
            Limit,
            "{len} elements of {} are {bytes} bytes, but `{device}` allows {limit} in one \
             allocation. Split the data.",
            counted(element, "byte")
        ));
    }
    Ok(bytes as usize)
}

impl Region {
    /// All of a new allocation, not initialised.
    pub(crate) fn allocate(queue: &Queue, len: usize, element: usize) -> Result<Self> {
        let bytes = allocation_size(queue.device(), len as u128, element)?;
        queue.check_host_has(bytes)?;
        let memory = match bytes {
            0 => None,
            _ => Some(Memory::buffer(queue.device().context()?, bytes)?),
        };
        Ok(Self::whole(queue, memory, bytes, true, None))
    }

    /// All of a buffer that other code made.
    pub(super) fn adopt(queue: &Queue, memory: Memory) -> Result<Self> {
        let (bytes, has_sub_buffers) = (memory.bytes()?, !memory.is_sub_buffer()?);
        Ok(Self::whole(
            queue,
            Some(memory),
            bytes,
            has_sub_buffers,
            None,
        ))
    }

    pub(super) fn whole(
        queue: &Queue,
        memory: Option<Memory>,
        bytes: usize,
        has_sub_buffers: bool,
        loan: Option<Loan>,
    ) -> Self {
        let allocation = Arc::new(Allocation {
            memory,
            bytes,
            capacity: loan.as_ref().map_or(bytes, |loan| loan.capacity),
            sub_buffers: has_sub_buffers.then(SubBuffers::default),
            order: Order::new(queue),
            device: queue.device().clone(),
            loan,
        });
        Self {
            sub_buffer: OnceLock::new(),
            allocation,
            offset: 0,
            bytes,
        }
    }

    /// `bytes` of it from `start`, which the caller has checked to lie inside.
    pub(super) fn part(&self, start: usize, bytes: usize) -> Self {
        Self {
            sub_buffer: OnceLock::new(),
            allocation: Arc::clone(&self.allocation),
            offset: self.offset + start,
            bytes,
        }
    }

    /// Keeps its first `bytes`, unless that would leave most of the allocation unused, or too large to
    /// be `constant`. Then they move to a new one.
    pub(super) fn truncate(&mut self, bytes: usize) -> Result<()> {
        let (capacity, is_whole) = (self.allocation.capacity, self.is_whole());
        let constant_memory = self.device().limits().constant_memory;
        let is_worth_keeping = capacity <= bytes.saturating_mul(4).max(SMALL_BYTES)
            && (capacity as u64 <= constant_memory || bytes as u64 > constant_memory);
        match Arc::get_mut(&mut self.allocation) {
            Some(allocation) if is_whole && is_worth_keeping && bytes > 0 => {
                (allocation.bytes, self.bytes) = (bytes, bytes);
            }
            _ => {
                let queue = self.order().home();
                let smaller = Self::allocate(&queue, bytes, 1)?;
                smaller.copy_from(&queue, &self.part(0, bytes))?;
                *self = smaller;
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub(crate) fn device(&self) -> &Device {
        &self.allocation.device
    }

    #[inline]
    pub(crate) fn order(&self) -> &Order {
        &self.allocation.order
    }

    #[inline]
    pub(super) fn is_whole(&self) -> bool {
        self.bytes == self.allocation.bytes
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && (self.offset, self.bytes) == (other.offset, other.bytes)
    }

    #[cfg(feature = "checked")]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
            && self.offset.max(other.offset) < self.range().end.min(other.range().end)
    }

    /// The buffer and the offset in it. `None` when empty.
    #[inline]
    pub(super) fn start(&self) -> Option<(&Memory, usize)> {
        let memory = self.allocation.memory.as_ref().filter(|_| self.bytes > 0)?;
        Some((memory, self.offset))
    }

    /// Once this has been `Direct`, it stays so.
    #[inline]
    pub(crate) fn binding(&self) -> Binding<'_> {
        match self.start() {
            None => Binding::Direct(None),
            Some((memory, _)) if self.is_whole() => Binding::Direct(Some(memory)),
            Some((memory, _)) => self.partial_binding(memory),
        }
    }

    /// Even a part at offset 0 gets a sub-buffer: OpenCL leaves it undefined to use a buffer
    /// beside one of its sub-buffers, as the two halves of a split would.
    #[inline(never)]
    fn partial_binding<'a>(&'a self, memory: &'a Memory) -> Binding<'a> {
        if self.device().info().workarounds.avoids_sub_buffers && self.offset == 0 {
            return Binding::Direct(Some(memory));
        }
        let found = || {
            let found = self.sub_buffers()?.find(self.range())?;
            Some(self.sub_buffer.get_or_init(|| found))
        };
        match self.sub_buffer.get().or_else(found) {
            Some(sub_buffer) => Binding::Direct(Some(sub_buffer)),
            None => Binding::ThroughCopy,
        }
    }

    /// Makes the binding direct if that can be done. It may wait, and the caller holds no queue's
    /// lock.
    pub(crate) fn prepare_binding(&self) -> Result<()> {
        let info = self.device().info();
        if matches!(self.binding(), Binding::ThroughCopy)
            && !info.workarounds.avoids_sub_buffers
            && self.offset.is_multiple_of(info.alignment)
            && let (Some((memory, _)), Some(all)) = (self.start(), self.sub_buffers())
            && let Some(made) = all.find_or_make(memory, self.order(), self.range())?
        {
            // If another thread came first, it has the same one.
            let _ = self.sub_buffer.set(made);
        }
        Ok(())
    }

    pub(super) fn sub_buffers(&self) -> Option<&SubBuffers> {
        self.allocation.sub_buffers.as_ref()
    }

    fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }
}
