//! Order, faults and exclusive access for memory that belongs to other code.
//!
//! Such memory gets a new [`Order`] each time that clbind is given it, and several handles can reach the same bytes.
//! So each `Order` takes a lease, which registers its use of a range of the underlying memory object. The leases on
//! one object are recorded in a history, which outlasts them. Only queues and leases own a history. A history holds
//! no reference to the memory, so the memory's owner can free it.

use super::faults::AllocationMarks;
use super::{Order, Queue};
use crate::Device;
use crate::driver::{CommandQueue, Context, Memory};
use crate::error::{Result, error};
use crate::lock::lock;
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, Weak};
use std::time::{Duration, Instant};

/// The record of clbind's uses of each memory object that it got from opencl3, by the address of the object's
/// handle.
static HISTORIES: LazyLock<Mutex<FxHashMap<usize, Registered>>> = LazyLock::new(Mutex::default);

/// An entry of [`HISTORIES`], which does not keep its history alive.
struct Registered {
    lifetime: Lifetime,
    history: Weak<History>,
}

/// Tells whether the driver has freed a memory object, after which its handle may name another.
#[derive(Clone)]
struct Lifetime(Weak<()>);

impl Lifetime {
    fn of(memory: &Memory) -> Result<Self> {
        let token = Arc::new(());
        let lifetime = Self(Arc::downgrade(&token));
        memory.keep_until_freed(token)?;
        Ok(lifetime)
    }

    fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }

    /// Waits until each memory object that the driver has freed so far is known to be freed.
    ///
    /// A driver that `reuses_handles_early` calls the destructor callbacks in order on a thread of its own. So this
    /// frees one more buffer, and waits for that buffer's callback.
    fn wait_for_earlier_frees(context: &Context) -> Result<()> {
        /// The wait is limited, since this code may itself run in a callback on the driver's thread.
        const LONGEST_WAIT: Duration = Duration::from_secs(1);
        let last = Self::of(&Memory::buffer(context, 1)?)?;
        let start = Instant::now();
        while last.is_alive() && start.elapsed() < LONGEST_WAIT {
            std::thread::yield_now();
        }
        Ok(())
    }
}

/// clbind's current and past uses of one memory object of opencl3's, and of the sub-buffers and images made of it.
struct History {
    lifetime: Lifetime,
    /// The checked launches whose faults could have affected the memory. Views and buffers record them here when they
    /// are dropped.
    marks: AllocationMarks,
    uses: Mutex<Uses>,
}

/// clbind's uses of one memory object of opencl3's: the views and buffers that are still live, and those that are
/// gone but whose work may still be under way.
#[derive(Default)]
struct Uses {
    current: Vec<(Access, Option<Borrow>)>,
    ended: Vec<EndedUse>,
}

/// The borrow behind a view of a buffer.
///
/// Rust ends such a borrow at the view's last use, which may be long before the view's drop. A conflicting borrow of
/// the same variable proves that the earlier borrow is over, so the earlier view then gives up its right to the
/// memory.
pub(crate) struct Borrow {
    /// The address of the borrowed variable.
    pub address: usize,
    /// The allocation behind the view, through which the view's right to the memory can be ended early.
    pub allocation: Weak<dyn AsRef<Order> + Send + Sync>,
}

/// The bytes of opencl3's memory object that one view or buffer of clbind's uses, and whether it may write them.
#[derive(Clone)]
struct Access {
    /// The serial number of the `Memory` through which the bytes are used, which identifies this access.
    serial: u64,
    bytes: Range<usize>,
    writes: bool,
}

impl Access {
    fn conflicts_with(&self, other: &Self) -> bool {
        let overlaps = self.bytes.start < other.bytes.end && other.bytes.start < self.bytes.end;
        overlaps && (self.writes || other.writes)
    }
}

/// The reads or the writes of opencl3's memory that may still be under way in one queue, although the views or
/// buffers that they went through are gone.
struct EndedUse {
    leasing_queue: Weak<LeasingQueue>,
    writes: bool,
    /// The queues that have waited for this work already.
    followers: Vec<Weak<LeasingQueue>>,
}

/// A queue that has used opencl3's memory, with the records of that memory's uses, which the queue keeps alive. This
/// value is dropped only after the queue has waited for its work.
pub(super) struct LeasingQueue {
    commands: CommandQueue,
    histories: Mutex<Vec<Arc<History>>>,
}

/// How clbind holds the memory of other code.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Ownership {
    /// The memory is borrowed for reading.
    Shared,
    /// The memory is borrowed for reading and writing.
    Exclusive,
    /// clbind has taken the memory over.
    Owned,
}

/// The right of one view, image or buffer, represented by its [`Order`], to use a range of a memory object that came
/// from opencl3. While it lasts, conflicting uses of that range are refused.
pub(super) struct Lease {
    history: Arc<History>,
    leasing_queue: Arc<LeasingQueue>,
    access: Access,
    /// The size of the buffer or of the image's pixels, in bytes. An image's `access` may cover more.
    marked_bytes: usize,
    ownership: Ownership,
    queue: Queue,
    has_ended: AtomicBool,
}

impl History {
    /// Returns the history of `root`, and starts one if it has none. `root` must have no parent memory object.
    fn of(root: &Memory, device: &Device) -> Result<Arc<Self>> {
        let handle = root.raw().addr();
        if device.info().workarounds.reuses_handles_early && lock(&HISTORIES).contains_key(&handle)
        {
            Lifetime::wait_for_earlier_frees(device.context()?)?;
        }
        let mut histories = lock(&HISTORIES);
        let known = histories.get(&handle).filter(|it| it.lifetime.is_alive());
        if let Some(history) = known.and_then(|it| it.history.upgrade()) {
            return Ok(history);
        }
        let lifetime = match known {
            Some(known) => known.lifetime.clone(),
            None => Lifetime::of(root)?,
        };
        let history = Arc::new(Self {
            lifetime: lifetime.clone(),
            marks: AllocationMarks::default(),
            uses: Mutex::default(),
        });
        // Freed memory is forgotten only when the table is full, which costs a constant time on average.
        if histories.len() == histories.capacity() {
            histories.retain(|_, it| it.lifetime.is_alive());
            let kept = histories.len();
            histories.reserve(kept);
        }
        let registered = Registered {
            lifetime,
            history: Arc::downgrade(&history),
        };
        histories.insert(handle, registered);
        Ok(history)
    }

    /// Ends the right to the memory of each earlier view that borrowed the same variable as `borrow` and conflicts
    /// with `access`. Rust's borrow rules prove that such a view can no longer be used.
    fn end_expired(&self, access: &Access, borrow: &Borrow) {
        let uses = lock(&self.uses);
        let conflicting = uses.current.iter().filter(|it| it.0.conflicts_with(access));
        let expired: Vec<_> = conflicting
            .filter_map(|it| it.1.as_ref())
            .filter(|earlier| earlier.address == borrow.address)
            .filter_map(|earlier| earlier.allocation.upgrade())
            .collect();
        drop(uses);
        for allocation in expired {
            (*allocation).as_ref().end_lease();
        }
    }
}

impl LeasingQueue {
    fn of(queue: &Queue) -> Result<&Arc<Self>> {
        if let Some(leasing_queue) = queue.0.leasing_queue.get() {
            return Ok(leasing_queue);
        }
        let leasing_queue = Arc::new(Self {
            // SAFETY: `queue` holds a reference to the handle, so the handle is live.
            commands: unsafe { CommandQueue::retain(queue.0.commands.raw()) }?,
            histories: Mutex::default(),
        });
        Ok(queue.0.leasing_queue.get_or_init(|| leasing_queue))
    }

    /// Keeps `history` alive until this queue ends or the history's memory is freed.
    fn keep(&self, history: &Arc<History>) {
        let mut histories = lock(&self.histories);
        if histories.len() == histories.capacity() {
            histories.retain(|it| it.lifetime.is_alive());
            let kept = histories.len();
            histories.reserve(kept);
        }
        histories.push(Arc::clone(history));
    }
}

impl Lease {
    /// Registers the use of `memory` by `order`, or fails if a conflicting use still lasts. Makes the queue of
    /// `order` wait for conflicting work in other queues, and passes the memory's possible faults on to `order`.
    pub(super) fn begin(
        order: &Order,
        memory: &Memory,
        marked_bytes: usize,
        ownership: Ownership,
        borrow: Option<Borrow>,
    ) -> Result<Self> {
        let queue = order.default_queue();
        let leasing_queue = Arc::clone(LeasingQueue::of(&queue)?);
        let (parent, bytes) = memory.place_in_root()?;
        let history = History::of(parent.as_ref().unwrap_or(memory), queue.device())?;
        let access = Access {
            serial: memory.serial(),
            bytes,
            writes: ownership != Ownership::Shared,
        };
        if let Some(borrow) = &borrow {
            history.end_expired(&access, borrow);
        }

        let mut uses = lock(&history.uses);
        if uses.current.iter().any(|it| it.0.conflicts_with(&access)) {
            return Err(error!(
                InvalidArgument,
                "this memory overlaps other memory of opencl3's that clbind is using, and one of the two may be \
                 written. Drop the other view or `Buffer` first, or use sub-buffers that do not overlap."
            ));
        }
        let this_queue = Arc::downgrade(&leasing_queue);
        for ended in &mut uses.ended {
            let is_ordered = ended.leasing_queue.ptr_eq(&this_queue)
                || ended.followers.iter().any(|it| it.ptr_eq(&this_queue));
            if !is_ordered
                && (ended.writes || access.writes)
                && let Some(other) = ended.leasing_queue.upgrade()
            {
                queue.barrier(&other.commands.marker()?)?;
                ended.followers.retain(|it| it.strong_count() > 0);
                ended.followers.push(Weak::clone(&this_queue));
            }
        }
        uses.current.push((access.clone(), borrow));
        drop(uses);

        let lease = Self {
            history,
            leasing_queue,
            access,
            marked_bytes,
            ownership,
            queue,
            has_ended: AtomicBool::new(false),
        };
        let (in_order, in_history) = lease.marked_ranges();
        let marks = &lease.history.marks;
        order
            .marks
            .note_copied(in_order.into(), marks, in_history.into());
        Ok(lease)
    }

    /// Ends this use of opencl3's memory. The queue on which the use began is made to wait for all work on `order`,
    /// since the memory's owner goes on in that queue.
    pub(super) fn end(&self, order: &Order) {
        if self.has_ended.swap(true, Ordering::Relaxed) {
            return;
        }
        if self.queue.lock([order.writing()]).is_err() {
            let _ = order.wait_for_drop();
        }
        if self.access.writes {
            let (in_order, in_history) = self.marked_ranges();
            let marks = &self.history.marks;
            marks.note_copied(in_history.into(), &order.marks, in_order.into());
        }

        let mut uses = lock(&self.history.uses);
        uses.current.retain(|it| it.0.serial != self.access.serial);
        let this_queue = Arc::downgrade(&self.leasing_queue);
        let writes = self.access.writes;
        let is_kept = uses
            .ended
            .iter()
            .any(|it| it.leasing_queue.ptr_eq(&this_queue));
        uses.ended.retain(|ended| {
            let is_replaced = ended.leasing_queue.ptr_eq(&this_queue) && ended.writes == writes;
            !is_replaced && ended.leasing_queue.strong_count() > 0
        });
        uses.ended.push(EndedUse {
            leasing_queue: this_queue,
            writes,
            followers: Vec::new(),
        });
        drop(uses);
        if !is_kept {
            self.leasing_queue.keep(&self.history);
        }
    }

    /// Whether other code still owns the leased memory.
    pub(super) fn is_borrowed(&self) -> bool {
        self.ownership != Ownership::Owned
    }

    /// Returns the range whose faults are tracked in two forms: relative to clbind's allocation, and relative to the
    /// outermost memory object that contains it.
    fn marked_ranges(&self) -> (Range<usize>, Range<usize>) {
        let start = self.access.bytes.start;
        (0..self.marked_bytes, start..start + self.marked_bytes)
    }
}
