//! Program order for one allocation across queues.
//!
//! An allocation has one writing queue, which may read and write it, and any number of reading queues, which have
//! waited for the writer. A queue that lacks the right it needs first waits, on the device, for the other queues'
//! last conflicting uses. Each [acquisition](super::acquisitions) of a queue's lock has a number, and a use is
//! recorded as the number under which it was enqueued.
//!
//! A right is only taken from a queue under that queue's lock, so a right that is seen under the
//! lock lasts until the command is enqueued. Only the holder of the device's `handover_lock` lock takes
//! more than one queue's lock at a time, so they cannot deadlock.

use super::acquisitions::{NEVER, UNKNOWN};
use super::faults::AllocationMarks;
use super::lease::{Borrow, Lease, Ownership};
use super::{Queue, QueueLock};
use crate::Result;
use crate::driver::Memory;
use crate::lock::lock;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

/// The most queues that may read an allocation at once. This bounds the queues that a long-lived, read-only
/// allocation keeps alive.
const MAX_READERS: usize = 32;

/// The present [generation](Order::generation).
static GENERATION: AtomicU64 = AtomicU64::new(0);

/// Keeps the work on one allocation in program order, by recording which queues may use it without waiting.
pub(crate) struct Order {
    /// The id of the writing queue while there are no reading queues, and 0 otherwise. A typical launch needs
    /// to look at nothing else.
    sole_user: AtomicUsize,
    /// When the writing queue last wrote the allocation, as the count of times that its lock had been taken. The
    /// value changes only under that lock.
    last_write: AtomicU64,
    /// When the writing queue last read or wrote the allocation, as the count of times that its lock had been taken.
    /// The value changes only under that lock.
    last_use: AtomicU64,
    /// Whether other code has had the allocation's handle, and so may have enqueued work that clbind has not
    /// seen.
    is_exposed: AtomicBool,
    /// The checked launches whose faults could have affected each byte. This field is dropped before `users`, so
    /// that a queue which is dropped with the allocation prints all faults that no call returned in one message.
    pub marks: AllocationMarks,
    users: Mutex<Users>,
    /// How many searches tuners had begun when the allocation was made.
    pub generation: u64,
    /// If the memory came from opencl3, the registration that orders this use of it against other uses of the same
    /// bytes, and refuses conflicting ones.
    lease: OnceLock<Box<Lease>>,
}

impl Drop for Order {
    fn drop(&mut self) {
        self.end_lease();
    }
}

/// The queues that may use an allocation without waiting.
#[derive(Clone)]
struct Users {
    writer: Queue,
    /// The reading queues, each with the time of its last read, as the count of times that its lock had been taken.
    readers: Vec<(Queue, u64)>,
}

/// Declares that a command will read or write an allocation. `Queue::lock` takes claims, and orders the command
/// after conflicting work in other queues.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub order: &'a Order,
    pub writes: bool,
}

impl Order {
    /// Makes `queue` the writer of an allocation. Unless the memory `is_new`, any of the queue's work so far
    /// may have used it.
    pub(crate) fn new(queue: &Queue, is_new: bool) -> Self {
        let acquisition = if is_new { NEVER } else { UNKNOWN };
        Self {
            last_write: acquisition.into(),
            last_use: acquisition.into(),
            is_exposed: false.into(),
            sole_user: AtomicUsize::new(queue.id()),
            marks: AllocationMarks::default(),
            users: Mutex::new(Users {
                writer: queue.clone(),
                readers: Vec::new(),
            }),
            generation: GENERATION.load(Ordering::Relaxed),
            lease: OnceLock::new(),
        }
    }

    /// Returns a generation that no allocation so far has reached, and that each later one of this thread does.
    pub(crate) fn start_generation() -> u64 {
        GENERATION.fetch_add(1, Ordering::Relaxed) + 1
    }

    /// Takes a [lease](super::lease) on opencl3's `memory`, which orders this use after earlier uses of the same
    /// bytes, and fails if a conflicting use still lasts. `memory` has the size `bytes`, and is the allocation for
    /// which `self` has just been made.
    pub(crate) fn lease(
        &self,
        memory: &Memory,
        bytes: usize,
        ownership: Ownership,
        borrow: Option<Borrow>,
    ) -> Result<()> {
        let lease = Lease::begin(self, memory, bytes, ownership, borrow)?;
        self.lease.get_or_init(|| Box::new(lease));
        Ok(())
    }

    pub(super) fn end_lease(&self) {
        if let Some(lease) = self.lease.get() {
            lease.end(self);
        }
    }

    /// Whether other code owns the memory, and goes on using it after this order is dropped.
    pub(crate) fn is_borrowed(&self) -> bool {
        self.lease.get().is_some_and(|lease| lease.is_borrowed())
    }

    /// Returns the queue for calls that take no queue argument, such as a read. It is the queue that made or last
    /// wrote the allocation.
    pub(crate) fn default_queue(&self) -> Queue {
        lock(&self.users).writer.clone()
    }

    /// Whether other code has had the allocation's handle.
    pub(crate) fn is_exposed(&self) -> bool {
        self.is_exposed.load(Ordering::Acquire)
    }

    /// Records that other code has the allocation's handle.
    pub(crate) fn expose(&self) {
        self.is_exposed.store(true, Ordering::Release);
    }

    /// Returns the queue that has all work on the allocation, if there is one and no other code has the handle.
    pub(crate) fn only_user(&self) -> Option<Queue> {
        let users = lock(&self.users);
        let is_alone = users.readers.is_empty() && !self.is_exposed();
        is_alone.then(|| users.writer.clone())
    }

    /// Counts the allocation, which is being dropped, towards the memory that each of its queues has yet to free.
    /// This may wait if a queue has too much such memory.
    pub(crate) fn note_dropped(&self, bytes: usize) {
        if self.is_borrowed() {
            return;
        }
        let users = lock(&self.users);
        for queue in users
            .readers
            .iter()
            .map(|reader| &reader.0)
            .chain([&users.writer])
        {
            queue.note_dropped(bytes);
        }
    }

    /// Waits for all work on the allocation. After a failure there is nothing more to wait for.
    pub(crate) fn wait_until_unused(&self) {
        let queue = self.default_queue();
        let _ = queue
            .lock([self.writing()])
            .map(drop)
            .and_then(|()| queue.drain());
    }

    /// Waits for all work on the allocation, on behalf of a drop. Returns `false` at once if the device is still
    /// running work for which a wait has timed out. The caller must then leak whatever the device may still use.
    #[must_use]
    pub(crate) fn wait_for_drop(&self) -> bool {
        let may_wait = !self.default_queue().has_overdue_work();
        if may_wait {
            self.wait_until_unused();
        }
        may_wait
    }

    /// Records a read by the locked queue and returns `true`, if that queue may read without first waiting for
    /// another queue.
    #[inline(never)]
    fn note_read(&self, locked: &QueueLock<'_>) -> bool {
        let mut users = lock(&self.users);
        let id = locked.queue.id();
        let acquisition = locked.acquisition();
        if users.writer.id() == id {
            self.last_use.store(acquisition, Ordering::Relaxed);
            return true;
        }
        let reader = users.readers.iter_mut().find(|reader| reader.0.id() == id);
        reader.map(|reader| reader.1 = acquisition).is_some()
    }

    pub(crate) fn reading(&self) -> Claim<'_> {
        Claim {
            order: self,
            writes: false,
        }
    }

    pub(crate) fn writing(&self) -> Claim<'_> {
        Claim {
            order: self,
            writes: true,
        }
    }
}

impl Claim<'_> {
    /// Records this read or write and returns `true`, if the locked queue may do it without first waiting for
    /// another queue. That stays true for as long as the lock is held.
    #[inline]
    pub(crate) fn try_use(self, locked: &QueueLock<'_>) -> bool {
        let order = self.order;
        if order.sole_user.load(Ordering::Acquire) != locked.queue.id() {
            return !self.writes && order.note_read(locked);
        }
        order
            .last_use
            .store(locked.acquisition(), Ordering::Relaxed);
        if self.writes {
            order
                .last_write
                .store(locked.acquisition(), Ordering::Relaxed);
        }
        true
    }

    /// Makes the locked queue wait for conflicting work in other queues, and records it as a reader or as the writer
    /// of the allocation. Returns the earlier reading and writing queues, since these may be the last references to
    /// them, and dropping a queue waits.
    fn grant(self, locked: &QueueLock<'_>) -> Result<Users> {
        let order = self.order;
        let queue = locked.queue;
        let acquisition = locked.acquisition();
        let before = lock(&order.users).clone();
        let takes_over = self.writes || before.readers.len() >= MAX_READERS;
        let readers = before.readers.iter().filter(|_| takes_over);
        let others = readers.map(|reader| &reader.0).chain([&before.writer]);
        let others = others.filter(|other| other.id() != queue.id());
        let locks: Vec<_> = others.map(QueueLock::new).collect();

        // The numbers of the other queues' last uses cannot change now that those queues are locked.
        let mut users = lock(&order.users);
        let writers_last_conflict = if takes_over {
            &order.last_use
        } else {
            &order.last_write
        };
        for other in &locks {
            let reader = users
                .readers
                .iter()
                .find(|it| it.0.id() == other.queue.id());
            let last = match reader {
                _ if order.is_exposed() => UNKNOWN,
                Some(reader) => reader.1,
                None => writers_last_conflict.load(Ordering::Relaxed),
            };
            locked.wait_for(other, last)?;
        }
        if takes_over {
            users.writer = queue.clone();
            users.readers.clear();
            order.last_write.store(acquisition, Ordering::Relaxed);
            order.last_use.store(acquisition, Ordering::Relaxed);
        } else {
            users.readers.push((queue.clone(), acquisition));
        }
        let sole_user = if takes_over { queue.id() } else { 0 };
        order.sole_user.store(sole_user, Ordering::Release);
        drop((users, locks));
        Ok(before)
    }
}

impl Queue {
    /// Takes the queue's lock. `claims` lists the allocations that the caller's commands will read or write, which
    /// must be of this queue's device. Commands that are enqueued under the lock come after all conflicting work on
    /// those allocations.
    #[inline]
    pub(crate) fn lock<'a, C>(&self, claims: C) -> Result<QueueLock<'_>>
    where
        C: IntoIterator<Item = Claim<'a>> + Clone,
    {
        let locked = QueueLock::new(self);
        if claims.clone().into_iter().all(|c| c.try_use(&locked)) {
            return Ok(locked);
        }
        drop(locked);
        self.lock_after_handover(&mut claims.into_iter())
    }

    /// Takes the queue's lock in the slow case, where this queue must first wait for other queues' work on some of
    /// the allocations in `claims`.
    #[cold]
    fn lock_after_handover(
        &self,
        claims: &mut dyn Iterator<Item = Claim<'_>>,
    ) -> Result<QueueLock<'_>> {
        // A queue's drop waits for its work, so the queues that used the memory before are dropped only after
        // `handover_lock` has been released.
        let mut earlier_users = Vec::new();
        let _guard = lock(&self.device().driver().handover_lock);
        let locked = QueueLock::new(self);
        for claim in claims {
            if !claim.try_use(&locked) {
                earlier_users.push(claim.grant(&locked)?);
            }
        }
        Ok(locked)
    }
}
