//! Who is told of a fault: those who wait for its queue, and those who read memory with its mark.

use super::records::{Block, Clean, Fault, Launch, Slots, is_fault_possible};
use super::{Claim, Queue, QueueLock};
use crate::Result;
use crate::driver::{Event, Memory};
use crate::error::counted;
use crate::lock::lock;
use std::sync::{Arc, Mutex};
use std::thread;

/// Past this many unread blocks, a launch waits for the oldest.
const MAX_UNREAD: usize = 64;

/// A queue or an allocation keeps this many blocks with faults.
const MAX_FAULTY: usize = 16;

/// Launches whose faults matter to a queue, an event or an allocation.
#[derive(Clone, Default)]
pub(crate) struct Marks(Vec<Mark>);

type Mark = (Arc<Block>, Slots);

/// A queue's launches, as long as they may have a fault to tell.
#[derive(Default)]
pub(super) struct Faults {
    marks: Mutex<Marks>,
    clean: Clean,
    /// Empty between commands, and kept for its memory.
    spreading: Mutex<Marks>,
}

fn among(faults: &[Fault], slots: Slots) -> impl Iterator<Item = &Fault> {
    faults
        .iter()
        .filter(move |fault| slots >> fault.slot & 1 == 1)
}

impl Marks {
    fn add(&mut self, block: &Arc<Block>, slots: Slots) {
        match self
            .0
            .iter_mut()
            .rfind(|(known, _)| Arc::ptr_eq(known, block))
        {
            Some((_, known)) => *known |= slots,
            None => self.0.push((Arc::clone(block), slots)),
        }
    }

    fn extend(&mut self, marks: &[Mark]) {
        marks
            .iter()
            .for_each(|(block, slots)| self.add(block, *slots));
    }

    /// Keeps the launches that may have a fault that `matters`. Of too many, those that somebody
    /// has been told of go first, and then the latest.
    fn keep(&mut self, matters: impl Fn(&Fault) -> bool) {
        self.0.retain(|(block, slots)| {
            block
                .known()
                .is_none_or(|faults| among(faults, *slots).any(&matters))
        });
        while self
            .0
            .iter()
            .filter(|mark| mark.0.known().is_some())
            .count()
            > MAX_FAULTY
        {
            let is_told =
                |faults: &[Fault]| faults.iter().all(|fault| !lock(&fault.got_by).is_empty());
            let told = self
                .0
                .iter()
                .position(|mark| mark.0.known().is_some_and(is_told));
            let latest = self.0.iter().rposition(|mark| mark.0.known().is_some());
            self.0.remove(told.or(latest).unwrap_or(0));
        }
    }

    /// Has the launches' records read, and gives the events of those reads.
    pub(crate) fn close(&self) -> Result<Vec<Arc<Event>>> {
        let reads = self.0.iter().map(|(block, _)| block.close());
        reads.filter_map(Result::transpose).collect()
    }

    /// Waits for the launches, and returns the first fault that is new to this thread.
    pub(crate) fn report_to_reader(&self) -> Result<()> {
        self.report(|_, _| true)
    }

    /// Likewise, but leaves out other threads' faults that somebody has been told of.
    pub(super) fn report_to_waiter(&self) -> Result<()> {
        self.report(|fault, is_told| !is_told || fault.launcher == thread::current().id())
    }

    fn report(&self, concerns: impl Fn(&Fault, bool) -> bool) -> Result<()> {
        let mut new = Vec::new();
        for (block, slots) in &self.0 {
            for fault in among(block.wait()?, *slots) {
                let (mut got_by, this) = (lock(&fault.got_by), thread::current().id());
                if !got_by.contains(&this) && concerns(fault, !got_by.is_empty()) {
                    got_by.push(this);
                    new.push(&fault.error);
                }
            }
        }
        match new[..] {
            [] => Ok(()),
            [only] => Err(only.clone()),
            [first, ref others @ ..] => Err(first.clone().with_line(&format!(
                "There were also {}.",
                counted(others.len(), "other fault")
            ))),
        }
    }
}

impl QueueLock<'_> {
    /// Marks what a command writes with the marks of what it reads, and with its own.
    #[inline]
    pub(crate) fn spread<'a>(
        &self,
        claims: impl Iterator<Item = Claim<'a>> + Clone,
        own: Option<Mark>,
    ) {
        if is_fault_possible() {
            self.spread_now(claims, own);
        }
    }

    #[inline(never)]
    fn spread_now<'a>(&self, claims: impl Iterator<Item = Claim<'a>> + Clone, own: Option<Mark>) {
        let mut all = lock(&self.queue.0.faults.spreading);
        claims
            .clone()
            .for_each(|claim| all.extend(&lock(&claim.order.marks).0));
        all.extend(own.as_slice());
        // A thread that has been told of a fault goes on knowingly.
        all.keep(|fault| !lock(&fault.got_by).contains(&thread::current().id()));
        for claim in claims.filter(|claim| claim.writes) {
            let mut marks = lock(&claim.order.marks);
            marks.extend(&all.0);
            marks.keep(|_| true);
        }
        all.0.clear();
    }

    /// Has `enqueue` launch with a record of its own, and gives the launch's mark.
    pub(crate) fn record(
        &self,
        launch: Launch,
        enqueue: &dyn Fn(&Memory, u32) -> Result<()>,
    ) -> Result<Mark> {
        let (shared, mut launch) = (&self.queue.0, Some(launch));
        let mut last = lock(&shared.faults.marks)
            .0
            .last()
            .map(|mark| Arc::clone(&mark.0));
        loop {
            if let Some(block) = last
                && let Some(slot) = block.add(&mut launch, enqueue)
            {
                return Ok((block, 1 << slot?));
            }
            let earlier = self.queue.launches()?.0;
            for (index, (block, _)) in earlier.iter().enumerate() {
                let is_over = block.close()?.map_or(Ok(true), |read| read.is_complete());
                if is_over.unwrap_or(true) || earlier.len() - index > MAX_UNREAD {
                    // A failure of the driver shows again when the queue is waited for.
                    let _ = block.wait();
                }
            }
            let block = Arc::new(Block::new(
                &shared.device,
                &shared.commands,
                &shared.faults.clean,
            )?);
            let mut marks = lock(&shared.faults.marks);
            marks.keep(Fault::is_new_to_launcher);
            marks.add(&block, Slots::MAX);
            last = Some(block);
        }
    }
}

impl Queue {
    /// The checked launches so far that may have a fault to tell. Their records are read next.
    pub(super) fn launches(&self) -> Result<Marks> {
        if !is_fault_possible() {
            return Ok(Marks::default());
        }
        let mut marks = lock(&self.0.faults.marks);
        marks.keep(Fault::is_new_to_launcher);
        let launches = marks.clone();
        drop(marks);
        launches.close()?;
        Ok(launches)
    }
}
