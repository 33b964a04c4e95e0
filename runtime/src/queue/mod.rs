//! An in-order queue of work for one device.

mod acquisitions;
mod backlog;
mod event;
mod faults;
mod lease;
mod lock;
mod order;
mod submit;

pub use event::Event;
pub(crate) use faults::{CheckedLaunch, Footprint, Marks, ReadMarks};
pub(crate) use lease::{Borrow, Ownership};
pub(crate) use lock::QueueLock;
pub(crate) use order::{Claim, Order};

use crate::Device;
use crate::device::refuse_null;
use crate::driver::{CommandQueue, Memory};
use crate::error::{Result, error};
use crate::profile::Scope;
use lock::State;
use std::collections::VecDeque;
use std::ffi::c_void;
use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

/// Runs work on a [`Device`], in the order in which it was given.
///
/// Clones are the same queue, and threads may share it. Memory made by one queue may be used on
/// any other queue of the device: the work on it still happens in program order.
///
/// When the last clone and the last memory that used it are dropped, it waits for its work, unless
/// [a wait has timed out](Event::wait_timeout).
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let mut numbers = queue.upload(&[1, 2, 3])?;
/// numbers.slice_mut(1..)?.fill(7)?;
/// assert_eq!(numbers.to_vec()?, [1, 7, 7]);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue(Arc<Shared>);

/// A reference to a queue that does not keep the queue alive.
#[cfg(feature = "checked")]
pub(crate) struct WeakQueue(std::sync::Weak<Shared>);

#[cfg(feature = "checked")]
impl WeakQueue {
    pub(crate) fn of(queue: &Queue) -> Self {
        Self(Arc::downgrade(&queue.0))
    }

    /// Whether the queue referred to is still alive, and is not `queue`.
    pub(crate) fn is_alive_and_is_not(&self, queue: &Queue) -> bool {
        self.0.strong_count() > 0 && self.0.as_ptr() != Arc::as_ptr(&queue.0)
    }

    pub(crate) fn upgrade(&self) -> Option<Queue> {
        self.0.upgrade().map(Queue)
    }
}

/// A queue's unused scratch buffers. Any unfinished work on these buffers is ordered before that queue's later work.
#[derive(Default)]
pub(crate) struct SpareScratch {
    /// The buffers for `Queue::scratch`, with their sizes, smallest first.
    pub general: Mutex<Vec<(Memory, usize)>>,
    /// The buffers for `numbered_scratch`, each with its size and the last number that it was lent with.
    pub numbered: Mutex<Vec<(Memory, usize, u32)>>,
    /// The buffers in the host's memory, for `returned_value`.
    pub on_host: Mutex<Vec<Memory>>,
}

/// The small buffers that a queue keeps for reuse after they were dropped, with their sizes, oldest first. No other
/// queue has unfinished work on these buffers.
pub(crate) type DroppedBuffers = Mutex<VecDeque<(Memory, usize)>>;

/// The state that the clones of a [`Queue`] share.
struct Shared {
    state: Mutex<State>,
    spares: SpareScratch,
    dropped: DroppedBuffers,
    backlog: backlog::Backlog,
    /// Stands for this queue in the records of who has used opencl3's buffers and images. It is set when the queue
    /// first borrows or takes over such memory.
    leasing_queue: OnceLock<Arc<lease::LeasingQueue>>,
    faults: faults::QueueMarks,
    commands: CommandQueue,
    profiling: submit::Profiling,
    /// The number by which a profile tells this queue from the device's other queues.
    number: usize,
    device: Device,
}

impl Queue {
    /// Creates a queue on [`Device::best`].
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if there is no usable device. The text says what to install.
    pub fn new() -> Result<Self> {
        Self::on(&Device::best()?)
    }

    /// Creates a queue on `device`.
    ///
    /// ```
    /// use clbind::{Device, Queue, Result};
    ///
    /// let queues = Device::all()?.iter().map(Queue::on).collect::<Result<Vec<_>>>()?;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails.
    pub fn on(device: &Device) -> Result<Self> {
        let commands = CommandQueue::new(device.context()?, &device.driver().id, false)?;
        Ok(Self::with(commands, device.clone()))
    }

    fn with(commands: CommandQueue, device: Device) -> Self {
        Self(Arc::new(Shared {
            state: Mutex::default(),
            spares: SpareScratch::default(),
            dropped: DroppedBuffers::default(),
            profiling: submit::Profiling::default(),
            number: device.profiler().add_queue(),
            backlog: backlog::Backlog::default(),
            leasing_queue: OnceLock::new(),
            faults: faults::QueueMarks::default(),
            commands,
            device,
        }))
    }

    /// Returns the device that the queue runs on.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let beside_it = clbind::Queue::on(queue.device())?;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    #[inline]
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// Waits until all work given to this queue is done.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let zeros = queue.zeros::<u8>(1 << 20)?;
    /// queue.finish()?; // they have been written
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if some of that work failed, or a checked kernel had a
    /// [fault](crate::ErrorKind::Fault).
    pub fn finish(&self) -> Result<()> {
        let launches = self.launches()?;
        self.drain()?;
        launches.report_to_wait()
    }

    /// Waits until all work given to this queue is done. Unlike [`Self::finish`], it returns no fault of a
    /// checked kernel, and leaves those to the user's own waits.
    pub(crate) fn drain(&self) -> Result<()> {
        self.0.commands.finish()
    }

    /// Whether the device still has work for which [a wait has timed out](Event::wait_timeout). While it has, no
    /// drop may wait for any queue of the device, since any queue's work may be held up by the timed-out work.
    #[inline]
    pub(crate) fn has_overdue_work(&self) -> bool {
        self.0.commands.has_overdue_work()
    }

    /// Starts the work given so far, and does not wait. A driver may otherwise hold the work back until somebody
    /// waits for it.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let zeros = queue.zeros::<u8>(1 << 20)?;
    /// queue.flush()?; // the device is at work, and the host is free
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails.
    pub fn flush(&self) -> Result<()> {
        self.0.commands.flush()
    }

    /// Starts the work given so far, and returns an [`Event`] that completes when it is done.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let zeros = queue.zeros::<u8>(1 << 20)?;
    /// let written = queue.fence()?;
    /// println!("the host is free meanwhile");
    /// written.wait()?;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the driver fails.
    pub fn fence(&self) -> Result<Event> {
        let launches = self.launches()?;
        Ok(Event::new(
            Arc::new(self.0.commands.marker()?),
            launches,
            self.clone(),
        ))
    }

    /// Runs `work`, and gives the time that the device spent on what this queue was given
    /// meanwhile, from any thread: launches, copies and transfers, but not builds or pauses.
    ///
    /// It waits for that work at the end. Work outside `timed` is not slowed. Methods of
    /// [`Slice`](crate::Slice) count only if this is the queue that made or last wrote the memory.
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// let mut numbers = queue.zeros::<u32>(1000)?;
    /// let time = queue.timed(|| numbers.fill(1))?;
    /// println!("filled in {time:?}");
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if `work` or the driver fails.
    pub fn timed(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let profiler = self.device().profiler();
        let ((), time) = profiler.time(Scope::Queue(self.0.number), work)?;
        self.launches()?.report_to_wait()?;
        Ok(time)
    }

    /// Limits the iterations that each work-item of a checked function may make, in all of its loops together, in this queue's
    /// later launches. One that starts another gets a [fault](crate::ErrorKind::Fault) at that loop, and leaves it. `None`
    /// takes the limit away.
    ///
    /// Under a limit, each kernel is built once more, and runs with all of its checks.
    ///
    /// ```
    /// #[clbind::kernel(src = "kernel void spin(global int *x) { while (*x == 0) {} }")]
    /// fn spin(x: &mut i32);
    ///
    /// # fn main() -> clbind::Result<()> {
    /// let queue = clbind::Queue::new()?;
    /// queue.set_loop_limit(Some(1000));
    /// let error = spin(&queue, 1, &mut 0).unwrap_err();
    /// assert_eq!(error.kind(), clbind::ErrorKind::Fault);
    /// # Ok(())
    /// # }
    /// ```
    #[cfg(feature = "checked")]
    pub fn set_loop_limit(&self, limit: Option<u64>) {
        QueueLock::new(self).state.loop_limit = limit;
    }

    /// Returns the queue's `cl_command_queue`, which is valid while this `Queue` lives. Retain it to keep it
    /// longer. [`from_raw`](Self::from_raw) has an example.
    #[must_use]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.profiling.is_exposed.store(true, Relaxed);
        self.0.commands.raw()
    }

    /// Wraps a queue that other code made, on the [`Device`] of its context. The handle is retained, so the
    /// caller keeps its own reference.
    ///
    /// ```
    /// use clbind::Queue;
    ///
    /// let queue = Queue::new()?;
    /// // SAFETY: the handle is live.
    /// let again = unsafe { Queue::from_raw(queue.as_raw()) }?;
    /// assert_eq!(again.device(), queue.device());
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Safety
    /// `queue` is a live `cl_command_queue`.
    ///
    /// # Errors
    /// Returns an error if the handle is null, or the queue runs out of order.
    pub unsafe fn from_raw(queue: *mut c_void) -> Result<Self> {
        refuse_null(queue, "cl_command_queue")?;
        // SAFETY: the caller guarantees that the handle is a live `cl_command_queue`.
        let commands = unsafe { CommandQueue::retain(queue) }?;
        if !commands.is_in_order()? {
            return Err(error!(
                InvalidArgument,
                "the queue runs out of order, but clbind relies on order. Make it without \
                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE."
            ));
        }
        let (context, device) = commands.context_and_device()?;
        // SAFETY: a queue keeps its context and device alive.
        let queue = Self::with(commands, unsafe { Device::from_raw(context, device) }?);
        queue.0.profiling.is_exposed.store(true, Relaxed);
        Ok(queue)
    }

    pub(crate) fn spares(&self) -> &SpareScratch {
        &self.0.spares
    }

    pub(crate) fn dropped(&self) -> &DroppedBuffers {
        &self.0.dropped
    }

    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.id() == other.id()
    }

    /// Returns a number for the queue, which is never 0 and is unique while the queue lives.
    #[inline]
    fn id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        let may_wait = !self.commands.has_overdue_work();
        if may_wait {
            // CPU drivers crash if the process ends while their threads still compile or run.
            let _ = self.commands.finish();
        } else {
            // The unfinished work may use the device's samplers, which not every driver keeps alive by itself.
            std::mem::forget(self.device.clone());
            // Nothing else will wait for this queue, so its unfinished work is treated like work for which a wait
            // has timed out: no drop waits for the device until that work is done.
            if let Ok(marker) = self.commands.marker() {
                let _ = self.commands.note_overdue(&Arc::new(marker));
            }
        }
        self.faults.read_all(may_wait);
        self.device.profiler().remove_queue(&self.device, may_wait);
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("device", self.device())
            .finish_non_exhaustive()
    }
}
