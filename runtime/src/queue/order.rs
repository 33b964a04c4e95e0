//! Program order for one allocation across queues.
//!
//! An allocation has one writing queue, and any number of reading queues that have waited for it.
//! A queue that lacks the right it needs first waits, on the device, for those that conflict.
//!
//! A right is only taken from a queue under that queue's lock, so a right that is seen under the
//! lock lasts until the command is enqueued. Only the holder of the device's `changes` lock takes
//! more than one queue's lock at a time, so they cannot deadlock.

use super::records::is_fault_possible;
use super::{Marks, Queue, QueueLock};
use crate::Result;
use crate::lock::lock;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Bounds the queues that a long-lived, read-only allocation keeps alive.
const MAX_READERS: usize = 32;

/// Which queues may use an allocation without waiting.
pub(crate) struct Order {
    /// The writer's id while there are no readers, else 0: the usual launch looks no further.
    sole_user: AtomicUsize,
    users: Mutex<Users>,
    /// The checked launches that could have affected the allocation.
    pub(super) marks: Mutex<Marks>,
}

#[derive(Clone)]
struct Users {
    writer: Queue,
    readers: Vec<Queue>,
}

/// A command's use of an allocation.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub order: &'a Order,
    pub writes: bool,
}

impl Order {
    pub(crate) fn new(queue: &Queue) -> Self {
        Self {
            sole_user: AtomicUsize::new(queue.id()),
            marks: Mutex::default(),
            users: Mutex::new(Users {
                writer: queue.clone(),
                readers: Vec::new(),
            }),
        }
    }

    /// The queue for work that names none, such as a read.
    pub(crate) fn home(&self) -> Queue {
        lock(&self.users).writer.clone()
    }

    /// Waits for the launches that could have affected the allocation, and returns their fault.
    pub(crate) fn report_fault(&self) -> Result<()> {
        if !is_fault_possible() {
            return Ok(());
        }
        let marks = lock(&self.marks).clone();
        marks.report_to_reader()
    }

    /// Notes that all of the allocation has been overwritten.
    pub(crate) fn forget_faults(&self) {
        if is_fault_possible() {
            let _earlier = std::mem::take(&mut *lock(&self.marks));
        }
    }

    /// Counts the allocation, which is being dropped, for each queue that may still use it.
    pub(crate) fn note_dropped(&self, bytes: usize) {
        let users = lock(&self.users);
        for queue in users.readers.iter().chain([&users.writer]) {
            queue.note_dropped(bytes);
        }
    }

    /// Waits for all work on the allocation. After a failure there is nothing more to wait for.
    pub(crate) fn wait_until_unused(&self) {
        let queue = self.home();
        let _ = queue
            .lock([self.writing()])
            .map(drop)
            .and_then(|()| queue.drain());
    }

    #[inline(never)]
    fn may_read(&self, queue: &Queue) -> bool {
        let users = lock(&self.users);
        users
            .readers
            .iter()
            .chain([&users.writer])
            .any(|user| user.id() == queue.id())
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
    /// An answer that is given under the queue's lock holds until that is released.
    #[inline]
    pub(crate) fn is_held_by(self, queue: &Queue) -> bool {
        self.order.sole_user.load(Ordering::Acquire) == queue.id()
            || !self.writes && self.order.may_read(queue)
    }

    /// Returns the earlier users, which may be the last references to their queues.
    fn grant(self, locked: &QueueLock<'_>) -> Result<Users> {
        let queue = locked.queue;
        let before = lock(&self.order.users).clone();
        let takes_over = self.writes || before.readers.len() >= MAX_READERS;
        let readers = before.readers.iter().filter(|_| takes_over);
        let others = readers.chain([&before.writer]);
        let others = others.filter(|other| other.id() != queue.id());
        let locks: Vec<_> = others.map(QueueLock::new).collect();
        for other in &locks {
            let done = other.queue.0.commands.marker()?;
            queue.0.commands.barrier(&done)?;
        }
        let mut users = lock(&self.order.users);
        if takes_over {
            users.writer = queue.clone();
            users.readers.clear();
        } else {
            users.readers.push(queue.clone());
        }
        let sole_user = if takes_over { queue.id() } else { 0 };
        self.order.sole_user.store(sole_user, Ordering::Release);
        drop(locks);
        Ok(before)
    }
}

impl Queue {
    /// Takes the lock, under which commands come after all conflicting work on the claimed memory,
    /// which must be of this queue's device.
    #[inline]
    pub(crate) fn lock<'a, C>(&self, claims: C) -> Result<QueueLock<'_>>
    where
        C: IntoIterator<Item = Claim<'a>> + Clone,
    {
        let locked = QueueLock::new(self);
        if claims.clone().into_iter().all(|c| c.is_held_by(self)) {
            return Ok(locked);
        }
        drop(locked);
        self.lock_after_handover(&mut claims.into_iter())
    }

    #[cold]
    fn lock_after_handover(
        &self,
        claims: &mut dyn Iterator<Item = Claim<'_>>,
    ) -> Result<QueueLock<'_>> {
        // A queue's drop waits for its work, so these outlive the device's lock.
        let mut earlier_users = Vec::new();
        let _alone = lock(&self.device().driver().changes);
        let locked = QueueLock::new(self);
        for claim in claims {
            if !claim.is_held_by(self) {
                earlier_users.push(claim.grant(&locked)?);
            }
        }
        Ok(locked)
    }
}
