//! Where in a queue's work an allocation was last used.
//!
//! Each taking of the lock is a turn, and an allocation notes the number of its last. Another queue then waits
//! for the first event from that turn on, or else for all work so far. So events only spare waits, and need
//! not be made for each turn. They are made while the device has other queues, until this one has long
//! had nothing to do with them, since an event makes a launch a quarter slower.

use super::QueueLock;
use crate::Result;
use crate::driver::Event;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::Arc;

/// Stands for no use.
pub(super) const NEVER: u64 = 0;

/// Stands for a use at any time so far.
pub(super) const UNKNOWN: u64 = u64::MAX;

/// The events that are made after memory has last changed hands.
const MAX_UNASKED: u32 = 1024;

const MAX_KEPT: usize = 256;

#[derive(Default)]
pub(super) struct Turns {
    now: u64,
    /// Each completes after all work of the turns up to its own.
    events: RefCell<VecDeque<(u64, Arc<Event>)>>,
    /// Whether there is work after the last of those.
    has_later_work: Cell<bool>,
    unasked: Cell<u32>,
}

impl Turns {
    /// Returns whether another queue is likely to ask for the turn's event.
    #[inline]
    pub(super) fn begin(&mut self) -> bool {
        self.now += 1;
        self.unasked.get() < MAX_UNASKED
    }

    #[inline]
    pub(super) fn note_no_event(&self) {
        self.has_later_work.set(true);
    }

    fn keep(&self, turn: u64, event: Arc<Event>) {
        let mut events = self.events.borrow_mut();
        if events.back().is_some_and(|last| last.0 == turn) {
            events.pop_back();
        } else if events.len() == MAX_KEPT {
            events.pop_front();
        }
        events.push_back((turn, event));
        self.has_later_work.set(false);
        self.unasked.set(self.unasked.get().saturating_add(1));
    }
}

impl QueueLock<'_> {
    #[inline]
    pub(super) fn turn(&self) -> u64 {
        self.state.turns.now
    }

    /// Has `enqueue` make a command with an event, which then stands for this turn.
    pub(super) fn with_event(
        &self,
        enqueue: impl FnOnce() -> Result<Arc<Event>>,
    ) -> Result<Arc<Event>> {
        let turns = &self.state.turns;
        if !self.keeps_events {
            turns.note_no_event();
            return enqueue();
        }
        if turns.has_later_work.get() {
            turns.keep(turns.now - 1, self.marker()?);
        }
        enqueue().inspect(|event| turns.keep(turns.now, Arc::clone(event)))
    }

    /// Makes work that did not go through this lock part of this turn.
    pub(crate) fn note_work_so_far(&self) {
        let turns = &self.state.turns;
        match self.keeps_events.then(|| self.marker()) {
            Some(Ok(marker)) => turns.keep(turns.now, marker),
            _ => turns.note_no_event(),
        }
    }

    /// Holds this queue's later work back until `other` has done that of `turn`.
    pub(super) fn wait_for(&self, other: &QueueLock<'_>, turn: u64) -> Result<()> {
        let theirs = &other.state.turns;
        self.state.turns.unasked.set(0);
        theirs.unasked.set(0);
        if turn == NEVER {
            return Ok(());
        }
        let events = theirs.events.borrow();
        let event = match events.get(events.partition_point(|event| event.0 < turn)) {
            Some((_, event)) => other.queue.flush().map(|()| Arc::clone(event))?,
            None => other.marker()?,
        };
        self.queue.barrier(&event)
    }

    fn marker(&self) -> Result<Arc<Event>> {
        self.queue.0.commands.marker().map(Arc::new)
    }
}
