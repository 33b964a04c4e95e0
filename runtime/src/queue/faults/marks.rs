//! The launches whose faults concern a queue, an event or a range of memory.

use super::ledger::FaultSet;
use super::recipients::{Call, Recipients};
use super::records::{Block, Slots};
use crate::Result;
use crate::driver::Event;
use std::sync::Arc;

/// Refers to some of the checked launches that share one block, which is a device buffer of fault records. Memory,
/// queues and events carry marks for the launches whose faults would affect them.
#[derive(Clone)]
pub(crate) struct Mark {
    pub(super) block: Arc<Block>,
    pub(super) slots: Slots,
}

impl PartialEq for Mark {
    fn eq(&self, other: &Self) -> bool {
        self.block.number == other.block.number && self.slots == other.slots
    }
}

/// A set of launches that have faulted, or may have.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Marks {
    /// The launches whose fault records had not been read from the device at the last call of `update`, sorted by
    /// `block.number`.
    unread: Vec<Mark>,
    /// The faults of the launches whose records have been read. [`Self::update`] unites them into one set at
    /// most.
    faults: Vec<FaultSet>,
}

impl Marks {
    pub(super) fn is_empty(&self) -> bool {
        self.unread.is_empty() && self.faults.is_empty()
    }

    /// Empties the set, and keeps its allocated capacity.
    pub(super) fn clear(&mut self) {
        self.unread.clear();
        self.faults.clear();
    }

    pub(super) fn add(&mut self, mark: &Mark) {
        let number = |mark: &Mark| mark.block.number;
        match self.unread.binary_search_by_key(&number(mark), number) {
            Ok(index) => self.unread[index].slots |= mark.slots,
            Err(index) => self.unread.insert(index, mark.clone()),
        }
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        for mark in &other.unread {
            self.add(mark);
        }
        for set in &other.faults {
            if self.faults.last() != Some(set) {
                self.faults.push(set.clone());
            }
        }
    }

    /// Makes the set equal to `other`, and reuses its allocated capacity.
    pub(super) fn assign(&mut self, other: &Self) {
        self.unread.clone_from(&other.unread);
        self.faults.clone_from(&other.faults);
    }

    /// Replaces each launch whose fault record has been read from the device with its fault, or drops the launch if
    /// it had none.
    #[inline]
    pub(super) fn update(&mut self) {
        let is_read = |mark: &Mark| mark.block.outcome().is_some();
        if self.faults.len() > 1 || self.unread.iter().any(is_read) {
            self.take_outcomes();
        }
    }

    #[cold]
    fn take_outcomes(&mut self) {
        self.unread.retain(|mark| match mark.block.outcome() {
            Some(outcome) => {
                self.faults.extend(outcome.faults_of(mark.slots));
                false
            }
            None => true,
        });
        if self.faults.len() > 1 {
            let union = FaultSet::union(&self.faults);
            self.faults.clear();
            self.faults.push(union);
        }
    }

    /// Calls `update`, and then keeps only the faults for which `passes` is true. `passes` is given the record of
    /// which threads have received a fault.
    #[inline]
    pub(super) fn retain_faults(&mut self, passes: impl Fn(&Recipients) -> bool) {
        self.update();
        if let Some(set) = self.faults.pop() {
            self.faults.extend(set.filter(passes));
        }
    }

    /// Returns the buffers of fault records that had not been read back at the last call of `update`, oldest first.
    pub(super) fn unread_blocks(&self) -> impl ExactSizeIterator<Item = &Arc<Block>> {
        self.unread.iter().map(|mark| &mark.block)
    }

    /// Enqueues the reads of the device buffers in which the launches note their faults, and returns the events of
    /// those reads.
    pub(super) fn close(&self) -> Result<Vec<Arc<Event>>> {
        let reads = self.unread_blocks().map(|block| block.close());
        reads.filter_map(Result::transpose).collect()
    }

    /// Waits for the launches, and returns their faults, except those that this kind of call need not return again
    /// on this thread.
    pub(super) fn report(&self, call: Call<'_>) -> Result<()> {
        let mut faults = self.faults.clone();
        for mark in &self.unread {
            mark.block.wait()?;
            let outcome = mark.block.outcome();
            faults.extend(outcome.and_then(|outcome| outcome.faults_of(mark.slots)));
        }
        match &faults[..] {
            [] => Ok(()),
            [only] => only.report(call),
            several => FaultSet::union(several).report(call),
        }
    }

    /// Returns the launches' faults to a call that has blocked on their queue.
    pub(crate) fn report_to_wait(&self) -> Result<()> {
        self.report(Call::Wait)
    }

    /// Returns the launches' faults to a call that has awaited or polled an event.
    pub(crate) fn report_to_poll(&self) -> Result<()> {
        self.report(Call::Poll)
    }
}
