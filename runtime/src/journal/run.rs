//! One run of a tuner's closure, from the opening of its journal until its writes have been undone.

use super::{
    Elements, Inputs, JOURNALS, Journal, OPEN, Output, Place, Written, aside, note_write, time_of,
};
use crate::Queue;
use crate::error::{Result, error};
use clbind_model::shape::Fingerprint;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// A run that has succeeded.
pub(crate) struct Run {
    /// The time that the queue spent on the closure's commands.
    pub time: Duration,
    /// A fingerprint of the kernels that were launched.
    pub kernels: Fingerprint,
    /// The results, if they were asked for.
    pub results: Option<Results>,
}

/// All that a run has computed.
pub(crate) struct Results {
    /// The written device memory that outlasts the run.
    pub device: Vec<Snapshot>,
    /// The host memory that launches were to write.
    pub host: Vec<Snapshot>,
    /// The host memory that launches were given for writing, which leaves out what was only marked.
    pub host_arguments: FxHashSet<Place>,
    /// What the closure read back from memory of its own. If it has no other results, this is what its last launch wrote.
    pub returned: Vec<Values>,
    /// The memory that each snapshot in `device` is of.
    pub written: Vec<Written>,
    /// The memory whose contents the run may have used, if that was asked for.
    pub inputs: Option<Inputs>,
}

/// What is asked of a run.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demands<'a> {
    pub keeps_results: bool,
    /// Whether the results are to say what memory the run uses. That takes a checked program of each unchecked kernel.
    pub finds_inputs: bool,
    /// Memory that has all of its bits set at the start, so that the results show where it was written.
    pub marked: &'a [&'a Output],
}

/// The contents of some memory before and after a run.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub place: Place,
    pub before: Vec<u8>,
    pub after: Values,
}

/// The contents of some memory.
#[derive(Clone)]
pub(crate) struct Values {
    pub bytes: Vec<u8>,
    pub elements: Elements,
}

impl Results {
    /// Takes the written memory whose snapshots pass a test.
    pub(crate) fn take_outputs(&mut self, test: impl Fn(&Snapshot) -> bool) -> Vec<Output> {
        let written = std::mem::take(&mut self.written).into_iter();
        let on_device = written.zip(&self.device).filter(|it| test(it.1));
        let on_host = self.host.iter().filter(|it| test(it)).cloned();
        let on_device = on_device.map(|it| Output::Device(it.0));
        on_device.chain(on_host.map(Output::Host)).collect()
    }

    /// Whether the run may have used the contents of this memory.
    pub(crate) fn may_depend_on(&self, output: &Output) -> bool {
        let inputs = self.inputs.as_ref();
        inputs.is_none_or(|it| it.may_include(output))
    }
}

impl Place {
    /// Returns the bytes that two places share, as offsets from the start of each.
    pub(crate) fn overlap(&self, other: &Self) -> Option<(Range<usize>, Range<usize>)> {
        let start = self.bytes.start.max(other.bytes.start);
        let end = self.bytes.end.min(other.bytes.end);
        let within = |place: &Self| start - place.bytes.start..end - place.bytes.start;
        (self.handle == other.handle && start < end).then(|| (within(self), within(other)))
    }
}

impl Written {
    fn values(&self) -> Result<Values> {
        Ok(Values {
            bytes: self.target.contents()?,
            elements: self.elements.clone(),
        })
    }
}

impl Output {
    /// Sets all bits of the memory until the end of the thread's run.
    fn mark(&self) -> Result<()> {
        match self {
            Self::Device(Written { target, elements }) => {
                note_write(&**target, || Ok(elements.clone()))?;
                aside(|journal| {
                    journal
                        .into_iter()
                        .for_each(|it| it.marked_count = it.lasting.len());
                    target.set_all_bits()
                })
            }
            Self::Host(memory) => aside(|journal| {
                journal.into_iter().for_each(|it| it.host.mark(memory));
                Ok(())
            }),
        }
    }
}

/// Takes the journal away from the thread, even if the closure panics.
struct Opening;

impl Drop for Opening {
    fn drop(&mut self) {
        OPEN.take();
    }
}

/// Runs and times `work`, and then undoes its writes to memory that is older than `generation`. The thread must have no journal.
///
/// The inner error is that of `work` or of its commands. The outer one says that memory could not be read or put back.
// This function and `call` have stack frames of their own, so that only the closure's variables lie beyond `stack_start`.
#[inline(never)]
pub(crate) fn run(
    queue: &Queue,
    generation: u64,
    demands: Demands<'_>,
    work: &mut dyn FnMut() -> Result<()>,
) -> Result<Result<Run>> {
    #[inline(never)]
    fn call(work: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        work()
    }

    let stack_start = (&raw const generation).addr();
    JOURNALS.fetch_add(1, Relaxed);
    OPEN.set(Some(Box::new(Journal {
        queue: queue.clone(),
        generation,
        stack_start,
        keeps_results: demands.keeps_results,
        inputs: demands.finds_inputs.then(Inputs::default),
        unanalysed: Default::default(),
        lasting: Vec::new(),
        marked_count: 0,
        places: Default::default(),
        restores: Vec::new(),
        host: Default::default(),
        returned: Vec::new(),
        last_written: Vec::new(),
        queues: vec![queue.clone()],
        kernels: Default::default(),
        overhead: Duration::ZERO,
    })));
    let _opening = Opening;
    let timed = time_of(queue, || {
        demands.marked.iter().try_for_each(|it| it.mark())?;
        call(work)
    });
    let timed = timed.map(|((), time)| time);
    let journal = OPEN.take();
    let journal = journal.ok_or_else(|| {
        error!(
            Unsupported,
            "a tuner's closure must end on the thread on which it began."
        )
    })?;
    journal.close(timed)
}

impl Journal {
    /// Waits for the run, whose closure had the outcome `timed`, gathers its results and undoes its writes.
    fn close(mut self: Box<Self>, timed: Result<Duration>) -> Result<Result<Run>> {
        let finished = self.finish_queues();
        let time = match timed.and_then(|time| finished.map(|()| time)) {
            Ok(time) => time.saturating_sub(self.overhead),
            Err(error) => return self.undo().map(|()| Err(error)),
        };
        let results = self.keeps_results.then(|| self.results()).transpose()?;
        self.undo()?;
        let kernels = self.kernels.iter();
        Ok(Ok(Run {
            time,
            kernels: kernels.fold(Fingerprint::START, |all, &kernel| all.with(kernel)),
            results,
        }))
    }

    /// Waits for every queue of the run, so that none keeps a fault of it, and returns the first error.
    fn finish_queues(&self) -> Result<()> {
        let outcomes = Vec::from_iter(self.queues.iter().map(Queue::finish));
        outcomes.into_iter().collect()
    }

    /// Reads the results. This undoes the writes, to learn what the memory held before.
    fn results(&mut self) -> Result<Results> {
        let afters: Result<Vec<_>> = self.lasting.iter().map(Written::values).collect();
        let afters = afters?;
        self.undo()?;
        let mut device = Vec::new();
        let mut written = Vec::new();
        for (memory, after) in self.lasting.drain(..).zip(afters) {
            if let Some(place) = memory.target.place() {
                let before = memory.target.contents()?;
                device.push(Snapshot {
                    place,
                    before,
                    after,
                });
                written.push(memory);
            }
        }
        let host = std::mem::take(&mut self.host.ranges);
        let mut returned = std::mem::take(&mut self.returned);
        if device.is_empty() && host.is_empty() && returned.is_empty() {
            let last = self.last_written.iter().map(Written::values);
            returned = last.collect::<Result<_>>()?;
        }
        Ok(Results {
            device,
            host,
            host_arguments: std::mem::take(&mut self.host.arguments),
            returned,
            written,
            inputs: self.inputs.take(),
        })
    }

    /// Puts all saved memory back, as far as it can, and returns the first error. The run's work must be done.
    fn undo(&mut self) -> Result<()> {
        // Each copy is waited for, since memory that other code has lent several times has a separate order each time.
        let restore = |restore: super::Restore| {
            restore()?;
            self.queues.iter().try_for_each(Queue::drain)
        };
        let restores = std::mem::take(&mut self.restores).into_iter().rev();
        Vec::from_iter(restores.map(restore)).into_iter().collect()
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Memory is left to put back only after a panic or an error, which the caller gets in any case.
        if !self.restores.is_empty() && !self.queue.has_overdue_work() {
            let _ = self.finish_queues();
            let _ = self.undo();
        }
        JOURNALS.fetch_sub(1, Relaxed);
    }
}
