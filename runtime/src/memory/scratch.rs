//! Temporary buffers, whose memory goes back to their queue.

use super::region::Origin;
use super::room::max_capacity;
use super::{Buffer, Region, allocation_size, fill, zero_pattern};
use crate::driver::Memory;
use crate::lock::lock;
use crate::queue::Order;
use crate::{DeviceType, Queue, Result};

/// Where an allocation's memory goes when it is dropped.
pub(super) struct Loan {
    pub lender: Queue,
    pub capacity: usize,
}

impl Queue {
    /// A buffer of `len` elements with arbitrary values, for temporary results.
    ///
    /// When it is dropped, the queue keeps its memory for the next call, so work that is repeated
    /// allocates nothing. [`free_scratch`](Self::free_scratch) frees what is kept, and so does the
    /// end of the queue.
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
    /// If the device cannot hold it, or the driver fails.
    pub fn scratch<T: DeviceType>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = allocation_size(self.device(), len as u128, T::SHAPE.size)?;
        // Such a union could leave bytes that were never initialised to the next borrower.
        if bytes == 0 || T::SHAPE.has_uneven_union {
            return self.zeros(len);
        }
        let most = max_capacity(self.device(), bytes);
        self.lend(bytes, most).map(Buffer::new)
    }

    /// `bytes` is from 1 to `most`, which the memory's capacity does not pass.
    pub(super) fn lend(&self, bytes: usize, most: usize) -> Result<Region> {
        let small = self.device().limits().constant_memory;
        let (memory, capacity) =
            match self.take_spare(bytes, most, small.try_into().unwrap_or(usize::MAX)) {
                Some(spare) => spare,
                None => self.new_spare(bytes, most)?,
            };
        let lender = self.clone();
        let origin = Origin::Lent(Loan { lender, capacity });
        Ok(Region::whole(self, Some(memory), bytes, origin))
    }

    /// With up to an eighth more, so that a size that creeps up is not allocated each time.
    fn new_spare(&self, bytes: usize, most: usize) -> Result<(Memory, usize)> {
        let roomy = bytes.next_multiple_of((bytes.next_power_of_two() / 16).max(256));
        let bytes = roomy.min(most);
        self.check_host_has(bytes)?;
        let memory = Memory::buffer(self.device().context()?, bytes)?;
        // SAFETY: no other queue has seen the memory.
        unsafe { fill(&self.lock([])?, (&memory, 0), bytes, zero_pattern(bytes)) }?;
        Ok((memory, bytes))
    }

    /// Frees the memory that the queue has kept from dropped buffers of [`scratch`](Self::scratch),
    /// which has an example.
    pub fn free_scratch(&self) {
        lock(self.spares()).clear();
        lock(self.dropped()).clear();
    }

    /// The smallest that has from `bytes` to `most`. Failing that, a smaller one makes way, so their
    /// number stays bounded.
    fn take_spare(&self, bytes: usize, most: usize, small: usize) -> Option<(Memory, usize)> {
        let mut spares = lock(self.spares());
        let fitting = spares.partition_point(|&(_, capacity)| capacity < bytes);
        if spares
            .get(fitting)
            .is_some_and(|&(_, capacity)| capacity <= most)
        {
            return Some(spares.remove(fitting));
        }
        // One that could be `constant` makes way only for another, or the two sorts would take turns.
        if fitting > 0 && (bytes <= small || spares[fitting - 1].1 > small) {
            spares.remove(fitting - 1);
        }
        None
    }
}

impl Loan {
    pub(super) fn repay(self, memory: Memory, order: &Order) {
        // Another thread may hold the queue's lock for as long as overdue work lasts.
        if self.lender.has_overdue_work() {
            return;
        }
        // The next borrower's work must come after what other queues still have to do with it.
        if self.lender.lock([order.writing()]).is_ok() {
            let mut spares = lock(self.lender.spares());
            let place = spares.partition_point(|&(_, capacity)| capacity < self.capacity);
            spares.insert(place, (memory, self.capacity));
        }
    }
}
