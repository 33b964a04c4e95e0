//! A point in a queue's work that can be waited for.

use super::Marks;
use crate::error::error;
use crate::lock::lock;
use crate::{Queue, Result, driver};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};
use std::{fmt, thread};

/// The longest time for which [`Event::wait_timeout`] sleeps before it asks the driver again.
const MAX_SLEEP: Duration = Duration::from_millis(2);

/// Completes when the work before a [`Queue::fence`] is done.
///
/// Block on it with [`wait`](Self::wait), or `.await` it under any executor. Each way returns the
/// [faults](crate::ErrorKind::Fault) of that work. Since tasks share threads, a fault that was only awaited
/// or polled is returned again by a read of the memory that it affects.
///
/// ```
/// async fn zeros(queue: &clbind::Queue) -> clbind::Result<Vec<u32>> {
///     let buffer = queue.zeros(1000)?;
///     queue.fence()?.await?; // other tasks run meanwhile
///     buffer.to_vec()
/// }
///
/// clbind::Queue::new()?.fence()?.wait()?;
/// # Ok::<(), clbind::Error>(())
/// ```
#[must_use = "an event holds nothing back unless it is waited for"]
pub struct Event {
    marker: Arc<driver::Event>,
    /// The checked launches that were enqueued before the event, whose faults it returns.
    launches: Marks,
    /// The state that the event shares with the driver's callback. It is made when the event is first polled.
    signal: Option<Arc<Mutex<Signal>>>,
    /// The event keeps its queue alive, because dropping a queue would wait for its work.
    queue: Queue,
}

/// Tells a task that awaits an event that the event has completed or failed.
#[derive(Default)]
struct Signal {
    has_ended: bool,
    waker: Option<Waker>,
}

impl Event {
    pub(crate) fn new(marker: Arc<driver::Event>, launches: Marks, queue: Queue) -> Self {
        Self {
            marker,
            launches,
            signal: None,
            queue,
        }
    }

    /// Blocks until the work is done.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// queue.fence()?.wait()?;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the work failed.
    pub fn wait(&self) -> Result<()> {
        self.marker.wait()?;
        self.launches.report_to_wait()
    }

    /// Blocks until the work is done or `timeout` has passed, and returns whether it is done.
    ///
    /// OpenCL cannot stop a kernel. So that a program can give up on a kernel and end, no drop waits for this device
    /// between a timeout and the end of the work: releases are put off until then, and a few kinds of memory are
    /// leaked. Calls that ask for results, such as a read or [`Queue::finish`], still wait.
    ///
    /// With glibc, an exit during that time skips the C exit handlers that were registered before the first
    /// timeout, since a driver's handler may hang.
    ///
    /// ```
    /// use clbind::{Error, ErrorKind};
    /// use std::time::Duration;
    ///
    /// # let queue = clbind::Queue::new()?;
    /// if !queue.fence()?.wait_timeout(Duration::from_secs(60))? {
    ///     return Err(Error::new(ErrorKind::Limit, "the device took more than a minute"));
    /// }
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the work failed. A fault is returned as by [`wait`](Self::wait), or for a timeout of
    /// zero as by [`is_complete`](Self::is_complete).
    pub fn wait_timeout(&self, timeout: Duration) -> Result<bool> {
        let start = Instant::now();
        // OpenCL has no wait with a timeout. Sleeps that grow with the time so far add little to a short wait.
        while !self.marker.is_complete()? {
            let elapsed = start.elapsed();
            if elapsed >= timeout {
                self.queue.0.commands.note_overdue(&self.marker)?;
                return Ok(false);
            }
            thread::sleep((elapsed / 8).min(MAX_SLEEP).min(timeout - elapsed));
        }
        if timeout.is_zero() {
            self.launches.report_to_poll()?;
        } else {
            self.launches.report_to_wait()?;
        }
        Ok(true)
    }

    /// Returns whether the work is done, without blocking.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let event = queue.fence()?;
    /// while !event.is_complete()? {
    ///     std::thread::yield_now();
    /// }
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if the work failed.
    pub fn is_complete(&self) -> Result<bool> {
        let is_complete = self.marker.is_complete()?;
        if is_complete {
            self.launches.report_to_poll()?;
        }
        Ok(is_complete)
    }

    /// Returns the state through which an awaiting task learns that the event has ended. The first call registers
    /// the driver callback that causes this state to be set.
    fn signal(&mut self) -> Result<&Mutex<Signal>> {
        if self.signal.is_none() {
            let signal = Arc::<Mutex<Signal>>::default();
            let shared = Arc::clone(&signal);
            let wakeups = wakeups()?;
            self.marker
                .on_completion(Box::new(move || drop(wakeups.send(shared))))?;
            self.signal = Some(signal);
        }
        Ok(self.signal.get_or_insert_default())
    }
}

/// Returns the channel to the thread that wakes tasks, and starts that thread at the first call.
///
/// A waker may poll or drop its task, and so wait for a queue. Such a wait must not happen in the driver's callback,
/// so wakers run on a thread of their own.
fn wakeups() -> Result<Sender<Arc<Mutex<Signal>>>> {
    static WAKEUPS: Mutex<Option<Sender<Arc<Mutex<Signal>>>>> = Mutex::new(None);
    let mut wakeups = lock(&WAKEUPS);
    if let Some(sender) = &*wakeups {
        return Ok(sender.clone());
    }
    let (sender, signals) = channel::<Arc<Mutex<Signal>>>();
    let wake_all = move || {
        for signal in signals {
            lock(&signal).has_ended = true;
            let waker = lock(&signal).waker.take();
            // One task's panic must not leave the others asleep.
            let _ = catch_unwind(AssertUnwindSafe(|| waker.map(Waker::wake)));
        }
    };
    match thread::Builder::new()
        .name("clbind wakeups".into())
        .spawn(wake_all)
    {
        Ok(_) => Ok(wakeups.insert(sender).clone()),
        Err(cause) => Err(error!(
            Limit,
            "no thread could be started to await an event: {cause}. Use `Event::wait`."
        )),
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<()>> {
        if self.is_complete()? {
            return Poll::Ready(Ok(()));
        }
        let waker = context.waker().clone();
        let (has_ended, _previous) = {
            let mut signal = lock(self.signal()?);
            (signal.has_ended, signal.waker.replace(waker))
        };
        if has_ended {
            // The callback may run just before the status changes; only a failure matters here.
            return Poll::Ready(
                self.marker
                    .is_complete()
                    .and_then(|_| self.launches.report_to_poll()),
            );
        }
        Poll::Pending
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").finish_non_exhaustive()
    }
}
