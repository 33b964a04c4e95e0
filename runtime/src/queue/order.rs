//! Program order for one allocation across queues.
//!
//! An allocation has one writing queue, and any number of reading queues that have waited for it. A queue that
//! lacks the right it needs first waits, on the device, for their last uses that conflict. Each use is recorded
//! as the number of an [acquisition](super::acquisitions) of its queue's lock.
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

/// Keeps the work on one allocation in program order, by recording which queues may use it without waiting.
pub(crate) struct Order {
    /// The id of the writing queue while there are no reading queues, and 0 otherwise. A typical launch needs
    /// to look at nothing else.
    sole_user: AtomicUsize,
    /// The acquisition of the writing queue's lock in which that queue last wrote the allocation. It changes
    /// only under that lock.
    last_write: AtomicU64,
    /// The acquisition of the writing queue's lock in which that queue last read or wrote the allocation. It
    /// changes only under that lock.
    last_use: AtomicU64,
    /// Whether other code has had the allocation's handle, and so may have enqueued work that clbind has not
    /// seen.
    is_exposed: AtomicBool,
    /// The allocation's fault marks. They are dropped ahead of `users`, so that a queue which ends prints all
    /// unreturned faults as one.
    pub marks: AllocationMarks,
    users: Mutex<Users>,
    /// The lease on the allocation's memory, if that came from opencl3.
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
    /// The reading queues, each with the acquisition of its lock in which it last read the allocation.
    readers: Vec<(Queue, u64)>,
}

/// A command's use of an allocation.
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
            lease: OnceLock::new(),
        }
    }

    /// Takes a [lease](super::lease) on `memory`, which has `bytes` and is the allocation of this new order.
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

    /// Returns the queue for work that names none, such as a read. It is the queue that made or last wrote the
    /// allocation.
    pub(crate) fn default_queue(&self) -> Queue {
        lock(&self.users).writer.clone()
    }

    /// Records that other code has the allocation's handle.
    pub(crate) fn expose(&self) {
        self.is_exposed.store(true, Ordering::Release);
    }

    /// Returns the queue that has all work on the allocation, if there is one and no other code has the handle.
    pub(crate) fn only_user(&self) -> Option<Queue> {
        let users = lock(&self.users);
        let is_alone = users.readers.is_empty() && !self.is_exposed.load(Ordering::Acquire);
        is_alone.then(|| users.writer.clone())
    }

    /// Adds the allocation, which is being dropped, to the backlog of each queue that may still use it.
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

    /// Waits for all work on the allocation, on behalf of a drop. Returns `false` at once if the device has
    /// overdue work, and the caller must then leak whatever that work may use.
    #[must_use]
    pub(crate) fn wait_for_drop(&self) -> bool {
        let may_wait = !self.default_queue().has_overdue_work();
        if may_wait {
            self.wait_until_unused();
        }
        may_wait
    }

    /// Records a read by the locked queue and returns `true`, if that queue already has the right to read.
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
    /// Records the use and returns `true`, if the locked queue already has the right to it. The right lasts as
    /// long as the lock.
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

    /// Gives the locked queue the right to this use, and makes it wait for conflicting work in other queues.
    /// Returns the earlier users, which may be the last references to their queues.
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
                _ if order.is_exposed.load(Ordering::Acquire) => UNKNOWN,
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
    /// Takes the queue's lock. Commands that are enqueued under it come after all conflicting work on the
    /// claimed memory, which must be of this queue's device.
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

    /// Takes the queue's lock where some claimed memory must first be handed over from other queues.
    #[cold]
    fn lock_after_handover(
        &self,
        claims: &mut dyn Iterator<Item = Claim<'_>>,
    ) -> Result<QueueLock<'_>> {
        // A queue's drop waits for its work, so the earlier users are dropped only after the device's lock.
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
