//! Where in a queue's work an allocation was last used.
//!
//! The acquisitions of a queue's lock are numbered, and an allocation records the last acquisition in which it was
//! used. Another queue that needs the allocation waits for the first event kept from that acquisition or a later
//! one, or for all work so far if there is no such event. So events only shorten waits, and not every acquisition
//! needs an event. Since an event makes a launch a quarter slower, events are made only while the device has other
//! queues, and stop when this queue has long exchanged no memory with other queues.

use super::QueueLock;
use crate::Result;
use crate::driver::Event;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

/// A use of memory is recorded as the count of times that the queue's lock had been taken. This value means that the
/// queue has never used the memory.
pub(super) const NEVER: u64 = 0;

/// A use of memory is recorded as the count of times that the queue's lock had been taken. This value means that any
/// of the queue's work so far may have used the memory.
pub(super) const UNKNOWN: u64 = u64::MAX;

/// A queue makes events so that other queues can wait for just a part of its work. It stops, to save time, once it
/// has made this many since memory last moved between it and another queue.
const MAX_EVENTS_SINCE_HANDOVER: u32 = 1024;

/// How many of its latest events a queue keeps for other queues to wait for.
const MAX_KEPT_EVENTS: usize = 256;

/// Numbers the acquisitions of a queue's lock, and keeps the events of the latest ones.
#[derive(Default)]
pub(super) struct Acquisitions {
    /// The number of the current acquisition.
    current: u64,
    /// Events, oldest first, each with the number of an acquisition of the queue's lock. Each event completes after
    /// all work that was enqueued up to and in that acquisition.
    events: RefCell<VecDeque<(u64, Arc<Event>)>>,
    /// Whether work has been enqueued after the last of `events`.
    has_later_work: Cell<bool>,
    /// How many events have been made since memory last moved between this queue and another.
    events_since_handover: Cell<u32>,
}

impl Acquisitions {
    /// Counts a new acquisition of the queue's lock, and returns whether another queue is likely to want an event
    /// for the work that is enqueued in it.
    #[inline]
    pub(super) fn begin(&mut self) -> bool {
        self.current += 1;
        self.events_since_handover.get() < MAX_EVENTS_SINCE_HANDOVER
    }

    /// Records that a command was enqueued whose event is not kept.
    #[inline]
    pub(super) fn note_no_event(&self) {
        self.has_later_work.set(true);
    }

    /// Keeps `event` for other queues to wait for. It completes after the work that was enqueued when the queue's
    /// lock was taken for the `acquisition`th time.
    fn keep(&self, acquisition: u64, event: Arc<Event>) {
        let mut events = self.events.borrow_mut();
        if events.back().is_some_and(|last| last.0 == acquisition) {
            events.pop_back();
        } else if events.len() == MAX_KEPT_EVENTS {
            events.pop_front();
        }
        events.push_back((acquisition, event));
        self.has_later_work.set(false);
        self.events_since_handover
            .set(self.events_since_handover.get().saturating_add(1));
    }
}

impl QueueLock<'_> {
    /// Returns the number of this acquisition of the queue's lock.
    #[inline]
    pub(super) fn acquisition(&self) -> u64 {
        self.state.acquisitions.current
    }

    /// Calls `enqueue`, which enqueues a command with an event. If events are being kept, other queues then wait for
    /// that event when they need the work that was enqueued under this lock.
    pub(super) fn with_event(
        &self,
        enqueue: impl FnOnce() -> Result<Arc<Event>>,
    ) -> Result<Arc<Event>> {
        let acquisitions = &self.state.acquisitions;
        if !self.keeps_events {
            acquisitions.note_no_event();
            return enqueue();
        }
        if acquisitions.has_later_work.get() {
            acquisitions.keep(acquisitions.current - 1, self.marker()?);
        }
        enqueue().inspect(|event| acquisitions.keep(acquisitions.current, Arc::clone(event)))
    }

    /// Treats all of the queue's work so far as enqueued under this lock, even if it was enqueued without the lock.
    /// Another queue that waits for this lock's work then waits for that work too.
    pub(crate) fn note_work_so_far(&self) {
        let acquisitions = &self.state.acquisitions;
        match self.keeps_events.then(|| self.marker()) {
            Some(Ok(marker)) => acquisitions.keep(acquisitions.current, marker),
            _ => acquisitions.note_no_event(),
        }
    }

    /// Holds this queue's later work back until the queue of `other` has done the work that was enqueued when its
    /// lock was taken for the `acquisition`th time.
    pub(super) fn wait_for(&self, other: &QueueLock<'_>, acquisition: u64) -> Result<()> {
        let other_acquisitions = &other.state.acquisitions;
        self.state.acquisitions.events_since_handover.set(0);
        other_acquisitions.events_since_handover.set(0);
        if acquisition == NEVER {
            return Ok(());
        }
        let events = other_acquisitions.events.borrow();
        let event = match events.get(events.partition_point(|event| event.0 < acquisition)) {
            Some((_, event)) => other.queue.flush().map(|()| Arc::clone(event))?,
            None => other.marker()?,
        };
        self.queue.barrier(&event)
    }

    fn marker(&self) -> Result<Arc<Event>> {
        self.queue.0.commands.marker().map(Arc::new)
    }
}
