//! Temporary buffers, whose memory goes back to their queue.

use super::region::Origin;
use super::room::max_capacity;
use super::{Buffer, Region, allocation_size, fill, zero_pattern};
use crate::driver::Memory;
use crate::lock::lock;
use crate::queue::Order;
use crate::{DeviceType, Queue, Result};

/// Records which queue gets an allocation's scratch memory back when the allocation is dropped.
pub(super) struct Loan {
    pub lender: Queue,
    pub capacity: usize,
    pool: Pool,
}

/// Which of a queue's lists of spare buffers a loan goes back to.
pub(super) enum Pool {
    General,
    /// The buffers of `numbered_scratch`, with the number of this loan.
    Numbered(u32),
    /// The buffers in the host's memory, for `returned_value`.
    OnHost,
}

impl Queue {
    /// Returns a buffer of `len` elements with arbitrary values, for temporary results.
    ///
    /// When the buffer is dropped, the queue keeps its memory for the next call, so work that is repeated
    /// allocates nothing. [`free_scratch`](Self::free_scratch) frees what is kept, and so does the end of the
    /// queue.
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// for round in 0..100 {
    ///     let mut temporary = queue.scratch::<u32>(1000)?; // allocated once
    ///     temporary.fill(round)?;
    /// }
    /// queue.free_scratch();
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the device cannot hold the buffer, or the driver fails.
    pub fn scratch<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = allocation_size(self.device(), len as u128, T::SHAPE.size)?;
        // A union whose fields do not all fill it could leave uninitialised bytes to the next borrower.
        if bytes == 0 || T::SHAPE.has_uneven_union {
            return self.zeros(len);
        }
        let most = max_capacity(self.device(), bytes);
        let region = self.lend(bytes, most)?;
        crate::journal::note_arbitrary(&region)?;
        Ok(Buffer::new(region))
    }

    /// Returns a scratch region of `bytes` whose capacity is at most `most`. `bytes` must be from 1 to `most`.
    pub(super) fn lend(&self, bytes: usize, most: usize) -> Result<Region> {
        let small = self.device().limits().constant_memory;
        let (memory, capacity) =
            match self.take_spare(bytes, most, small.try_into().unwrap_or(usize::MAX)) {
                Some(spare) => spare,
                None => self.new_spare(bytes, most)?,
            };
        Ok(self.lend_memory(memory, capacity, Pool::General, bytes))
    }

    /// Returns a region of the first `bytes` of `memory`, which goes back to `pool` when the region is dropped.
    pub(super) fn lend_memory(
        &self,
        memory: Memory,
        capacity: usize,
        pool: Pool,
        bytes: usize,
    ) -> Region {
        let origin = Origin::Lent(Loan {
            lender: self.clone(),
            capacity,
            pool,
        });
        Region::whole(self, Some(memory), bytes, origin)
    }

    /// Allocates a zeroed scratch buffer, and returns it with its capacity. That is up to an eighth more than
    /// `bytes`, so that a size that grows slowly is not allocated each time.
    pub(super) fn new_spare(&self, bytes: usize, most: usize) -> Result<(Memory, usize)> {
        let with_headroom = bytes.next_multiple_of((bytes.next_power_of_two() / 16).max(256));
        let bytes = with_headroom.min(most);
        self.check_host_has(bytes)?;
        let memory = Memory::buffer(self.device().context()?, bytes)?;
        // SAFETY: no other queue has seen the new buffer, which has `bytes` that the pattern divides.
        unsafe { fill(&self.lock([])?, &memory, 0, bytes, zero_pattern(bytes)) }?;
        Ok((memory, bytes))
    }

    /// Frees the memory that the queue has kept from dropped buffers of [`scratch`](Self::scratch),
    /// which has an example.
    pub fn free_scratch(&self) {
        lock(&self.spares().general).clear();
        lock(&self.spares().numbered).clear();
        lock(&self.spares().on_host).clear();
        lock(self.dropped()).clear();
    }

    /// Takes the smallest spare buffer whose capacity is from `bytes` to `most`. If there is none, it frees a spare
    /// buffer that is too small, so that the number of spares stays bounded. `small` is the device's limit for
    /// `constant` memory.
    fn take_spare(&self, bytes: usize, most: usize, small: usize) -> Option<(Memory, usize)> {
        let mut spares = lock(&self.spares().general);
        let fitting = spares.partition_point(|&(_, capacity)| capacity < bytes);
        if spares
            .get(fitting)
            .is_some_and(|&(_, capacity)| capacity <= most)
        {
            return Some(spares.remove(fitting));
        }
        // A spare that is small enough for `constant` memory is freed only for a request that is that small too.
        // Otherwise small and large requests would keep evicting each other's buffers.
        if fitting > 0 && (bytes <= small || spares[fitting - 1].1 > small) {
            spares.remove(fitting - 1);
        }
        None
    }
}

impl Loan {
    /// Gives `memory` back to the lending queue as a spare buffer, or frees it if that would need a wait or
    /// fails.
    pub(super) fn give_back(self, memory: Memory, order: &Order) {
        // While work for which a wait has timed out is still running, another thread may be blocked on that work
        // with the queue's lock held, and a drop must not wait for it.
        if self.lender.has_overdue_work() {
            return;
        }
        // The work of the memory's next user must come after any work that other queues still have on this memory.
        if self.lender.lock([order.writing()]).is_err() {
            return;
        }
        let spares = self.lender.spares();
        match self.pool {
            Pool::General => {
                let mut spares = lock(&spares.general);
                let place = spares.partition_point(|&(_, capacity)| capacity < self.capacity);
                spares.insert(place, (memory, self.capacity));
            }
            Pool::Numbered(number) => lock(&spares.numbered).push((memory, self.capacity, number)),
            Pool::OnHost => lock(&spares.on_host).push(memory),
        }
    }
}
