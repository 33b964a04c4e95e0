//! Transfers that do not block. Each owns its host memory, so `mem::forget` on a transfer only leaks that memory.

use super::{Pinned, Region, Slice};
use crate::driver::Command;
use crate::error::{Error, Result, counted, error};
use crate::queue::{Event, Marks, ReadMarks};
use crate::{DeviceType, Queue};
use std::fmt;
use std::mem::MaybeUninit;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// A transfer that is under way. It has the [`Pinned`] memory, and gives that back when it is
/// [waited for](Self::wait) or awaited. Dropping it waits too, unless
/// [a wait has timed out](Event::wait_timeout), in which case the memory is leaked.
///
/// ```
/// async fn there_and_back(queue: &clbind::Queue) -> clbind::Result<Vec<u32>> {
///     let mut host = queue.pinned(2)?;
///     let mut device = queue.zeros(2)?;
///     host.copy_from_slice(&[7, 8]);
///     host = queue.start_write(&mut device, host)?.await?;
///     host = queue.start_read(&device, host)?.await?;
///     Ok(host.to_vec())
/// }
/// ```
#[must_use = "dropping a transfer waits for it, and frees its pinned memory"]
pub struct Transfer<T> {
    /// The host's memory, or `None` once it has been given back.
    pinned: Option<Pinned<T>>,
    /// The events that are still to be waited for. First come the reads that fetch the faults of earlier checked
    /// launches from the device, and last comes the transfer itself.
    events: Vec<Event>,
    /// The launches whose faults the transfer returns.
    launches: ReadMarks,
    queue: Queue,
}

/// The error of a [`Transfer`], with its memory. `?` turns it into an [`Error`].
///
/// ```
/// let queue = clbind::Queue::new()?;
/// let error = queue.start_read(&queue.zeros::<u8>(9)?, queue.pinned(4)?).unwrap_err();
/// assert_eq!(error.error.kind(), clbind::ErrorKind::InvalidArgument);
/// assert_eq!(error.pinned.map(|pinned| pinned.len()), Some(4));
/// # Ok::<(), clbind::Error>(())
/// ```
#[non_exhaustive]
pub struct TransferError<T> {
    /// What went wrong.
    pub error: Error,
    /// The memory, unless the driver has failed in such a way that it may still be using it.
    pub pinned: Option<Pinned<T>>,
}

/// The result of a step of a transfer of elements of `T`, whose error gives the pinned memory back.
type Outcome<V, T> = std::result::Result<V, TransferError<T>>;

impl Queue {
    /// Starts to overwrite `to` with the first elements of `from`, on this queue, and does not wait. Later
    /// work on `to` comes after it, on any queue.
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// let mut host = queue.pinned(2)?;
    /// let mut device = queue.zeros(2)?;
    /// host.fill(5u8);
    /// let transfer = queue.start_write(&mut device, host)?;
    /// assert_eq!(device.to_vec()?, [5, 5]);
    /// host = transfer.wait()?;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if `from` is shorter than `to`, `to` is of another device, or the driver fails.
    pub fn start_write<T: DeviceType>(
        &self,
        to: &mut Slice<T>,
        from: Pinned<T>,
    ) -> Outcome<Transfer<T>, T> {
        self.start("start_write", to.region_to_write(), from, true)
    }

    /// Starts to copy `from` over the first elements of `to`, on this queue, and does not wait. It comes
    /// after earlier work on `from`, on any queue.
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// let transfer = queue.start_read(&queue.upload(&[1u8, 2])?, queue.pinned(3)?)?;
    /// assert_eq!(*transfer.wait()?, [1, 2, 0]);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if `to` is shorter than `from`, `from` is of another device, or the driver fails.
    pub fn start_read<T: DeviceType>(
        &self,
        from: &Slice<T>,
        to: Pinned<T>,
    ) -> Outcome<Transfer<T>, T> {
        self.start("start_read", from.region_to_read(), to, false)
    }

    /// Starts a transfer between `region` and `pinned`, which goes to the device if `writes` is set. Errors
    /// name `method`.
    fn start<T: DeviceType>(
        &self,
        method: &str,
        region: Result<&Region>,
        mut pinned: Pinned<T>,
        writes: bool,
    ) -> Outcome<Transfer<T>, T> {
        let mut events = Vec::new();
        let mut launches = ReadMarks::default();
        let enqueue = || {
            let region = region?;
            let bytes = region.bytes();
            self.device().check_owns(region.device())?;
            check_room(method, bytes / size_of::<T>(), pinned.len())?;
            let host = pinned.as_mut_ptr().cast::<u8>();
            let Some(device) = region.start() else {
                return Ok(());
            };
            let (command, claim) = if writes {
                // SAFETY: the pinned memory is owned, and has that many bytes.
                let elements = unsafe {
                    std::slice::from_raw_parts_mut(host.cast::<MaybeUninit<u8>>(), bytes)
                };
                super::zero_padding(T::SHAPE, elements);
                (
                    Command::Write {
                        from: host,
                        to: device,
                        bytes,
                    },
                    region.order().writing(),
                )
            } else {
                crate::journal::note_input(region.order());
                launches = region.order().marks.for_read(region.range().into());
                events = launches.close()?;
                (
                    Command::Read {
                        from: device,
                        to: host,
                        bytes,
                    },
                    region.order().reading(),
                )
            };
            // SAFETY: the lock is taken for the device memory, and the transfer owns the host memory until the event
            // completes.
            events.push(unsafe { self.lock([claim])?.enqueue_with_event(command, false) }?);
            if writes {
                region.note_overwritten();
            }
            // The transfer is enqueued even if the flush fails, and a wait for it flushes too.
            let _ = self.flush();
            Ok(())
        };
        let outcome = enqueue();
        let pinned = Some(pinned);
        if let Err(error) = outcome {
            return Err(TransferError { error, pinned });
        }
        let event = |event| Event::new(event, Marks::default(), self.clone());
        Ok(Transfer {
            pinned,
            events: events.into_iter().map(event).collect(),
            launches,
            queue: self.clone(),
        })
    }
}

/// Fails if the pinned memory has fewer elements than the device memory.
fn check_room(method: &str, on_device: usize, on_host: usize) -> Result<()> {
    if on_device <= on_host {
        return Ok(());
    }
    Err(error!(
        InvalidArgument,
        "`{method}` got device memory of {}, but the pinned memory has {on_host}. Pin more, or take a \
         part with `slice` or `slice_mut`.",
        counted(on_device, "element")
    ))
}

impl<T> Transfer<T> {
    /// Blocks until the transfer is done, and gives the memory back. [`Queue::start_read`] has an example.
    ///
    /// # Errors
    /// Returns an error if the transfer or earlier work failed, or a checked kernel had a
    /// [fault](crate::ErrorKind::Fault) that could have affected what was read.
    pub fn wait(mut self) -> Outcome<Pinned<T>, T> {
        let outcome = self.events.iter().try_for_each(Event::wait);
        self.end(outcome, ReadMarks::report_to_wait)
    }

    /// Returns whether [`wait`](Self::wait) would return at once. A failure counts as complete, so that `wait`
    /// can return the error together with the memory.
    ///
    /// ```
    /// # let queue = clbind::Queue::new()?;
    /// let transfer = queue.start_read(&queue.zeros::<u8>(9)?, queue.pinned(9)?)?;
    /// while !transfer.is_complete() {
    ///     std::thread::yield_now();
    /// }
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn is_complete(&self) -> bool {
        let mut events = self.events.iter();
        events.all(|event| event.is_complete().unwrap_or(true))
    }

    /// Ends the transfer, and gives the pinned memory back with any error. `waited` is the outcome of a wait
    /// for all events, and `report` returns the faults of what was read.
    fn end(
        &mut self,
        waited: Result<()>,
        report: fn(&ReadMarks) -> Result<()>,
    ) -> Outcome<Pinned<T>, T> {
        self.events.clear();
        if waited.is_err() && self.queue.drain().is_err() {
            std::mem::forget(self.pinned.take());
        }
        let outcome = waited.and_then(|()| report(&std::mem::take(&mut self.launches)));
        let spent = || {
            error!(
                InvalidArgument,
                "the transfer has given its memory back. Await it once only."
            )
        };
        match (outcome, self.pinned.take()) {
            (Ok(()), Some(pinned)) => Ok(pinned),
            (outcome, pinned) => {
                let error = outcome.err().unwrap_or_else(spent);
                Err(TransferError { error, pinned })
            }
        }
    }
}

impl<T> Unpin for Transfer<T> {}

impl<T> Future for Transfer<T> {
    type Output = Outcome<Pinned<T>, T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        while let Some(event) = self.events.first_mut() {
            if let failure @ Err(_) = ready!(Pin::new(event).poll(context)) {
                return Poll::Ready(self.end(failure, ReadMarks::report_to_await));
            }
            drop(self.events.remove(0));
        }
        Poll::Ready(self.end(Ok(()), ReadMarks::report_to_await))
    }
}

impl<T> Drop for Transfer<T> {
    fn drop(&mut self) {
        let transfer_event = self.events.last();
        if self.queue.has_overdue_work()
            && transfer_event.is_some_and(|event| !matches!(event.is_complete(), Ok(true)))
        {
            // The device may yet use the pinned memory, so it is never freed.
            return std::mem::forget(self.pinned.take());
        }
        let waited = transfer_event.map_or(Ok(()), Event::wait);
        // A drop cannot return a kernel's fault, so any fault is left for a later wait on the queue to return.
        let _ = self.end(waited, |_| Ok(()));
    }
}

impl<T> fmt::Debug for Transfer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transfer").finish_non_exhaustive()
    }
}

impl<T> From<TransferError<T>> for Error {
    fn from(failure: TransferError<T>) -> Self {
        failure.error
    }
}

impl<T> fmt::Display for TransferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<T> fmt::Debug for TransferError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<T> std::error::Error for TransferError<T> {}
