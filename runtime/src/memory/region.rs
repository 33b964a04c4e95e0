//! A range of bytes in an allocation, and how a kernel gets to see it.

use super::reuse;
use super::room::{allocation_size, max_capacity};
use super::scratch::Loan;
use super::sub_buffer::SubBuffers;
use crate::Result;
use crate::driver::Memory;
use crate::queue::{Borrow, Order, Ownership};
use crate::{Device, Queue};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

/// Drivers allocate no less than about this many bytes, so a smaller allocation saves nothing.
const SMALL_BYTES: usize = 1024;

/// One buffer of the driver's, which all regions in it share.
struct Allocation {
    /// The driver's buffer, or `None` if the allocation is empty, which OpenCL cannot express.
    memory: Option<Memory>,
    bytes: usize,
    /// The size of `memory`, which may have more than is in use.
    capacity: usize,
    /// The sub-buffers that views have needed. This is `None` for a raw handle that is a sub-buffer itself, or
    /// whose owner may have sub-buffers of its own.
    sub_buffers: Option<SubBuffers>,
    /// Whether OpenCL forbids kernels to read `memory`, so that they must get a copy.
    is_write_only: bool,
    /// This lock is held for each map and unmap, since an unmap in PoCL can take the driver's record of another map
    /// that is still under way. It guards the number of mappings.
    mapping: Mutex<usize>,
    order: Order,
    device: Device,
    /// The queue that gets the memory back, if it is scratch memory.
    loan: Option<Loan>,
}

/// Where an allocation's memory comes from.
pub(super) enum Origin {
    New,
    /// The memory is that of an allocation that was dropped.
    Reused,
    /// The memory is a queue's scratch memory.
    Lent(Loan),
    /// Other code made the memory. OpenCL does not nest sub-buffers, so it matters whether this is one.
    Adopted {
        is_sub_buffer: bool,
    },
    /// Other code made the memory, and goes on owning it.
    Borrowed {
        is_write_only: bool,
    },
}

impl AsRef<Order> for Allocation {
    fn as_ref(&self) -> &Order {
        &self.order
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if let Some(sub_buffers) = self.sub_buffers.take() {
            sub_buffers.release(&self.order);
        }
        match (self.loan.take(), self.memory.take()) {
            (Some(loan), Some(memory)) => loan.give_back(memory, &self.order),
            (_, memory) => {
                memory
                    .into_iter()
                    .for_each(|it| reuse::offer(it, self.capacity, &self.order));
                self.order.note_dropped(self.capacity);
            }
        }
    }
}

/// A range of bytes in an allocation. The typed owners and views that hold a region decide who may write it.
pub(crate) struct Region {
    /// The sub-buffer for the region, which is made at the first launch if the region is only part of its
    /// allocation.
    sub_buffer: OnceLock<Arc<Memory>>,
    allocation: Arc<Allocation>,
    offset: usize,
    bytes: usize,
    /// Whether the region lies in one half from `split_at_mut`, so that the other half may be written while this
    /// region is borrowed.
    is_in_split: bool,
}

/// How a region is passed to a kernel.
pub(crate) enum Binding<'a> {
    /// The kernel gets this buffer, or a null pointer for an empty region.
    Direct(Option<&'a Memory>),
    /// The device cannot point at the region, so the kernel gets a copy.
    ThroughCopy,
}

impl Region {
    /// Allocates `len` elements of `element` bytes, which are not initialised, and returns the region of all of
    /// them.
    pub(crate) fn allocate(queue: &Queue, len: usize, element: usize) -> Result<Self> {
        let bytes = allocation_size(queue.device(), len as u128, element)?;
        if let Some(memory) = reuse::take(queue, bytes) {
            return Ok(Self::whole(queue, Some(memory), bytes, Origin::Reused));
        }
        queue.check_host_has(bytes)?;
        let memory = match bytes {
            0 => None,
            _ => Some(Memory::buffer(queue.device().context()?, bytes)?),
        };
        Ok(Self::whole(queue, memory, bytes, Origin::New))
    }

    /// Returns the region of a whole buffer that other code made.
    pub(super) fn adopt(queue: &Queue, memory: Memory) -> Result<Self> {
        let bytes = memory.bytes()?;
        let is_sub_buffer = memory.is_sub_buffer()?;
        let region = Self::whole(
            queue,
            Some(memory),
            bytes,
            Origin::Adopted { is_sub_buffer },
        );
        region.order().expose();
        Ok(region)
    }

    /// Returns the region of a whole buffer that other code goes on owning.
    pub(crate) fn borrow(queue: &Queue, memory: Memory) -> Result<Self> {
        let bytes = memory.bytes()?;
        let is_write_only = memory.flags()? & opencl3::memory::CL_MEM_WRITE_ONLY != 0;
        let origin = Origin::Borrowed { is_write_only };
        let region = Self::whole(queue, Some(memory), bytes, origin);
        region.order().expose();
        Ok(region)
    }

    /// Registers this region's use of a buffer that came from opencl3, which orders it after earlier uses of the
    /// same bytes, and fails if a conflicting use still lasts. If the buffer is borrowed, `address` is that of the
    /// borrowed variable.
    pub(crate) fn lease(&self, ownership: Ownership, address: Option<usize>) -> Result<()> {
        let Some((memory, _)) = self.start() else {
            return Ok(());
        };
        let borrow = address.map(|address| Borrow {
            address,
            allocation: Arc::<Allocation>::downgrade(&self.allocation),
        });
        self.order().lease(memory, self.bytes, ownership, borrow)
    }

    /// Makes an allocation of `memory`, and returns the region of its first `bytes`.
    pub(super) fn whole(
        queue: &Queue,
        memory: Option<Memory>,
        bytes: usize,
        origin: Origin,
    ) -> Self {
        let (can_have_sub_buffers, is_write_only) = match origin {
            Origin::New | Origin::Reused | Origin::Lent(_) => (true, false),
            Origin::Adopted { is_sub_buffer } => (!is_sub_buffer, false),
            Origin::Borrowed { is_write_only } => (false, is_write_only),
        };
        let order = Order::new(queue, matches!(origin, Origin::New));
        let loan = match origin {
            Origin::Lent(loan) => Some(loan),
            _ => None,
        };
        let allocation = Arc::new(Allocation {
            memory,
            bytes,
            capacity: loan.as_ref().map_or(bytes, |loan| loan.capacity),
            sub_buffers: can_have_sub_buffers.then(SubBuffers::default),
            is_write_only,
            mapping: Mutex::default(),
            order,
            device: queue.device().clone(),
            loan,
        });
        Self {
            sub_buffer: OnceLock::new(),
            allocation,
            offset: 0,
            bytes,
            is_in_split: false,
        }
    }

    /// Returns the `bytes` of this region from `start` on, which the caller has checked to lie inside it.
    pub(super) fn part(&self, start: usize, bytes: usize) -> Self {
        Self {
            sub_buffer: OnceLock::new(),
            allocation: Arc::clone(&self.allocation),
            offset: self.offset + start,
            bytes,
            is_in_split: self.is_in_split,
        }
    }

    /// Flags the region as one half from `split_at_mut`. Regions that are taken from it inherit the flag.
    pub(super) fn into_half(self) -> Self {
        Self {
            is_in_split: true,
            ..self
        }
    }

    /// Whether a borrow of the region keeps conflicting work off the whole allocation.
    pub(super) fn borrows_whole_allocation(&self) -> bool {
        (!self.is_in_split || self.is_whole()) && !self.order().is_borrowed()
    }

    /// Changes the region's size to `bytes`, and has `fill` write the bytes that are added. The region moves to
    /// a new allocation if the old one is too small, would be mostly unused, or is too large to be `constant`
    /// memory while `bytes` is not.
    pub(super) fn resize(
        &mut self,
        bytes: usize,
        fill: impl FnOnce(Self) -> Result<()>,
    ) -> Result<()> {
        let capacity = self.allocation.capacity;
        let most = max_capacity(self.device(), bytes);
        let most = most.min(bytes.saturating_mul(4).max(SMALL_BYTES));
        let kept = bytes.min(self.bytes);
        let is_sole_owner = self.is_whole() && Arc::get_mut(&mut self.allocation).is_some();
        let mut moved = None;
        if !(is_sole_owner && bytes > 0 && (bytes..=most).contains(&capacity)) {
            let queue = self.order().default_queue();
            let with_headroom = self.bytes + self.bytes / 4;
            let capacity = if bytes > self.bytes {
                with_headroom.min(most).max(bytes)
            } else {
                bytes
            };
            // Scratch memory is replaced by scratch memory, so that work which is repeated allocates nothing.
            let new = moved.insert(match &self.allocation.loan {
                Some(loan) if bytes > 0 => loan.lender.lend(capacity, most)?,
                _ => Self::allocate(&queue, capacity, 1)?,
            });
            new.part(0, kept).copy_from(&queue, &self.part(0, kept))?;
        }
        fill(moved.as_ref().unwrap_or(self).part(kept, bytes - kept))?;
        if let Some(moved) = moved {
            *self = moved;
        }
        if let Some(allocation) = Arc::get_mut(&mut self.allocation) {
            allocation.bytes = bytes;
            self.bytes = bytes;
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
    pub(crate) fn is_whole(&self) -> bool {
        self.bytes == self.allocation.bytes && self.offset == 0
    }

    /// Whether the driver's buffer has no bytes beside this region, and nothing else will use it.
    pub(crate) fn is_all_of_its_buffer(&self) -> bool {
        let allocation = &self.allocation;
        self.bytes == allocation.capacity
            && allocation.loan.is_none()
            && Arc::strong_count(allocation) == 1
    }

    /// Whether the region lies in a queue's scratch memory.
    pub(crate) fn is_scratch(&self) -> bool {
        self.allocation.loan.is_some()
    }

    pub(super) fn shares_allocation_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.allocation, &other.allocation)
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.shares_allocation_with(other)
            && (self.offset, self.bytes) == (other.offset, other.bytes)
    }

    #[cfg(feature = "checked")]
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.shares_allocation_with(other)
            && self.offset.max(other.offset) < self.range().end.min(other.range().end)
    }

    /// Returns the driver's buffer and the region's offset in it, or `None` if the region is empty.
    #[inline]
    pub(crate) fn start(&self) -> Option<(&Memory, usize)> {
        let memory = self.allocation.memory.as_ref().filter(|_| self.bytes > 0)?;
        Some((memory, self.offset))
    }

    /// Returns how a kernel gets the region. Once the result has been `Direct`, it stays so.
    #[inline]
    pub(crate) fn binding(&self) -> Binding<'_> {
        match self.start() {
            None => Binding::Direct(None),
            Some(_) if self.allocation.is_write_only => Binding::ThroughCopy,
            Some((memory, _)) if self.is_whole() => Binding::Direct(Some(memory)),
            Some((memory, _)) => self.partial_binding(memory),
        }
    }

    /// Returns how a kernel gets the region if it is also told the region's offset, which must be a multiple of
    /// `alignment`. The whole buffer must have at most `room` bytes.
    ///
    /// Such a kernel never gets a sub-buffer, since another of its arguments may be the whole buffer.
    pub(crate) fn binding_with_offset(&self, alignment: u64, room: u64) -> Binding<'_> {
        let Some((memory, offset)) = self.start() else {
            return Binding::Direct(None);
        };
        let capacity = self.allocation.capacity as u64;
        if self.allocation.is_write_only
            || !(offset as u64).is_multiple_of(alignment)
            || capacity > room
        {
            return Binding::ThroughCopy;
        }
        Binding::Direct(Some(memory))
    }

    /// Returns how a kernel gets a region that is only part of `memory`.
    ///
    /// Even a part at offset 0 gets a sub-buffer: OpenCL leaves it undefined to use a buffer at the same time as one
    /// of its sub-buffers, which could otherwise happen with the two halves from `split_at_mut`.
    #[inline(never)]
    fn partial_binding<'a>(&'a self, memory: &'a Memory) -> Binding<'a> {
        if self.device().info().workarounds.aborts_on_freed_sub_buffers && self.offset == 0 {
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

    /// Makes a sub-buffer for the region if it needs one and can have one, so that kernels get the region itself and
    /// not a copy. This may wait, so the caller must hold no queue's lock.
    pub(crate) fn prepare_binding(&self) -> Result<()> {
        let info = self.device().info();
        if matches!(self.binding(), Binding::ThroughCopy)
            && !info.workarounds.aborts_on_freed_sub_buffers
            && self.offset.is_multiple_of(info.alignment)
            && let (Some((memory, _)), Some(all)) = (self.start(), self.sub_buffers())
            && let Some(made) = all.find_or_make(memory, self.order(), self.range())?
        {
            // If another thread has set the field first, it has set the same sub-buffer.
            let _ = self.sub_buffer.set(made);
        }
        Ok(())
    }

    /// Takes the lock that keeps the allocation's maps and unmaps apart, and guards the number of its mappings. It must be taken
    /// before any queue's lock.
    pub(super) fn lock_mapping(&self) -> MutexGuard<'_, usize> {
        crate::lock::lock(&self.allocation.mapping)
    }

    pub(super) fn sub_buffers(&self) -> Option<&SubBuffers> {
        self.allocation.sub_buffers.as_ref()
    }

    /// Returns the region's range of bytes within its allocation.
    #[inline]
    pub(crate) fn range(&self) -> Range<usize> {
        self.offset..self.offset + self.bytes
    }
}
