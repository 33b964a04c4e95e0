//! Records what a thread's commands write during one run of a tuner's closure, so that it can be compared and undone.
//!
//! Each operation that writes a user's memory calls [`note_write`] first. While no thread tunes, that costs one atomic load.

mod elements;
mod host;
mod inputs;
mod run;

pub(crate) use elements::{Elements, Lane, Lanes};
pub(crate) use inputs::{Inputs, Output, note_input, without_inputs};
pub(crate) use run::{Demands, Results, Run, Snapshot, Values, run};

use crate::error::error;
use crate::profile::Scope;
use crate::queue::Order;
use crate::{Queue, Result};
use clbind_model::shape::Fingerprint;
use host::HostWrites;
use rustc_hash::FxHashSet;
use std::cell::Cell;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// How many journals the process has.
static JOURNALS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// The journal that records this thread's commands.
    static OPEN: Cell<Option<Box<Journal>>> = const { Cell::new(None) };
}

/// A range of bytes in one of the driver's memory objects, or in the host's memory.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    /// The address of the memory object's handle, which is 0 for the host.
    pub handle: usize,
    pub bytes: Range<usize>,
}

/// A function that puts the saved contents of some memory back.
pub(crate) type Restore = Box<dyn FnOnce() -> Result<()>>;

/// Device memory that a command may write: a range of a buffer, or an image.
pub(crate) trait Target {
    fn order(&self) -> &Order;

    /// Returns where the memory lies, or `None` if it is empty.
    fn place(&self) -> Option<Place>;

    /// Returns another owner of the same memory.
    fn retained(&self) -> Result<Box<dyn Target>>;

    /// Reads the memory's bytes.
    fn contents(&self) -> Result<Vec<u8>>;

    /// Sets each bit of the memory, which makes its floats NaN.
    fn set_all_bits(&self) -> Result<()>;

    /// Copies the memory aside, on the device.
    fn save(&self) -> Result<Restore>;
}

/// Memory that a command has written.
pub(crate) struct Written {
    target: Box<dyn Target>,
    elements: Elements,
}

/// What a run has done so far.
pub(crate) struct Journal {
    /// A queue of the device whose work is timed.
    queue: Queue,
    /// The [generation](Order::generation) that began with the search. Memory of an earlier one outlasts the run.
    generation: u64,
    /// An address on the stack, beyond which the variables of the tuner's closure lie.
    stack_start: usize,
    /// Whether the run's results will be compared.
    keeps_results: bool,
    /// The written memory that outlasts the run, and its places.
    lasting: Vec<Written>,
    places: FxHashSet<Place>,
    /// How many of the first entries of `lasting` began the run with marks.
    marked_count: usize,
    /// What undoes the writes to that memory, if it is called from the last to the first.
    restores: Vec<Restore>,
    host: HostWrites,
    /// What the closure has read back from memory of its own, in order.
    returned: Vec<Values>,
    /// The memory of the closure's own that its last launch wrote.
    last_written: Vec<Written>,
    /// The memory whose contents a command may have used, if the run is to find that.
    inputs: Option<Inputs>,
    /// The kernels for which the checker could not tell what they read, so that it is not asked again.
    pub unanalysed: FxHashSet<u128>,
    /// The queues that may have work of the run.
    queues: Vec<Queue>,
    /// The fingerprints of the kernels that were launched.
    kernels: BTreeSet<u128>,
    /// The time of the journal's own commands.
    overhead: Duration,
}

/// Whether any thread may have a journal.
#[inline]
pub(crate) fn may_be_open() -> bool {
    JOURNALS.load(Relaxed) != 0
}

/// Whether this thread's commands are being recorded.
#[cfg(feature = "checked")]
pub(crate) fn is_open() -> bool {
    may_be_open() && Suspended::new().0.is_some()
}

/// The thread's journal, if it has one, which records nothing until this is dropped.
struct Suspended(Option<Box<Journal>>);

impl Suspended {
    fn new() -> Self {
        Self(OPEN.try_with(Cell::take).ok().flatten())
    }
}

impl Drop for Suspended {
    fn drop(&mut self) {
        if let Some(journal) = self.0.take() {
            OPEN.set(Some(journal));
        }
    }
}

/// Runs `work`, and returns its value with the time that the device of `queue` spent on this thread's commands.
fn time_of<T>(queue: &Queue, work: impl FnOnce() -> Result<T>) -> Result<(T, Duration)> {
    let scope = Scope::Thread(std::thread::current().id());
    queue.device().profiler().time(scope, work)
}

/// Runs `work` with the thread's journal, if it has one. The commands of `work` are neither recorded nor timed.
#[cold]
pub(crate) fn aside<T>(work: impl FnOnce(Option<&mut Journal>) -> Result<T>) -> Result<T> {
    let mut suspended = Suspended::new();
    let Some(journal) = &mut suspended.0 else {
        return work(None);
    };
    let queue = journal.queue.clone();
    let (outcome, time) = time_of(&queue, || Ok(work(Some(journal))))?;
    journal.overhead += time;
    outcome
}

/// Saves memory that a command is about to write, if the thread has a journal. The caller must hold no queue's lock.
#[inline]
pub(crate) fn note_write(
    target: &dyn Target,
    elements: impl FnOnce() -> Result<Elements>,
) -> Result<()> {
    if !may_be_open() {
        return Ok(());
    }
    aside(|journal| journal.map_or(Ok(()), |it| it.note_write(target, elements()?)))
}

/// Keeps the contents of memory that is about to be read back, if the thread's journal counts them as results. It returns the
/// faults that the read would. The caller must hold no queue's lock.
#[inline]
pub(crate) fn note_read(
    target: &dyn Target,
    elements: impl FnOnce() -> Result<Elements>,
) -> Result<()> {
    if !may_be_open() {
        return Ok(());
    }
    aside(|journal| {
        if let Some(journal) = journal.filter(|it| it.keeps_results && !it.is_outlasted_by(target))
        {
            journal.returned.push(Values {
                bytes: target.contents()?,
                elements: elements()?,
            });
        }
        Ok(())
    })
}

/// Sets all bits of new memory whose contents are arbitrary, if the thread's run will have its results compared. Otherwise what an
/// earlier run left there could hide a candidate that writes too little. The caller must hold no queue's lock.
#[inline]
pub(crate) fn note_arbitrary(target: &dyn Target) -> Result<()> {
    if !may_be_open() {
        return Ok(());
    }
    aside(|journal| match journal {
        Some(journal) if journal.keeps_results => target.set_all_bits(),
        _ => Ok(()),
    })
}

impl Journal {
    /// Whether the memory was there before the search, or belongs to other code.
    fn is_outlasted_by(&self, target: &dyn Target) -> bool {
        let order = target.order();
        order.generation < self.generation || order.is_borrowed()
    }

    fn note_queue(&mut self, queue: Queue) {
        if !self.queues.iter().any(|known| known.is_same_as(&queue)) {
            self.queues.push(queue);
        }
    }

    /// Saves memory that is about to be written, unless the closure has made it or it has been saved.
    fn note_write(&mut self, target: &dyn Target, elements: Elements) -> Result<()> {
        self.note_queue(target.order().default_queue());
        let place = target.place().filter(|_| self.is_outlasted_by(target));
        let Some(place) = place.filter(|place| !self.places.contains(place)) else {
            return Ok(());
        };
        self.restores.push(target.save()?);
        self.places.insert(place);
        let target = target.retained()?;
        self.lasting.push(Written { target, elements });
        Ok(())
    }

    /// Notes a launch of the kernel that has this fingerprint. The memory that it may write must be noted next.
    pub(crate) fn note_launch(&mut self, queue: &Queue, kernel: Fingerprint) {
        self.note_queue(queue.clone());
        self.kernels.insert(kernel.0);
        self.last_written.clear();
    }

    /// Notes device memory that the last launch may write. Scratch memory has arbitrary values wherever the launch leaves it alone.
    pub(crate) fn note_output(
        &mut self,
        target: &dyn Target,
        elements: Elements,
        is_scratch: bool,
    ) -> Result<()> {
        if self.keeps_results && !is_scratch && !self.is_outlasted_by(target) {
            self.last_written.push(Written {
                target: target.retained()?,
                elements: elements.clone(),
            });
        }
        self.note_write(target, elements)
    }

    /// Whether the run is to find the memory whose contents its launches use.
    pub(crate) fn finds_inputs(&self) -> bool {
        self.inputs.is_some()
    }

    /// Notes device memory whose contents the last launch may use.
    pub(crate) fn note_device_input(&mut self, memory: &dyn Target) {
        if let Some(inputs) = &mut self.inputs {
            inputs.add_part(memory);
        }
    }

    /// Fails if the run has marked device memory among its inputs. An earlier run of the same candidate had not, but a closure may
    /// use other memory each time, and an unchecked kernel must never get marks in place of its data.
    pub(crate) fn expect_no_marked_input(&self) -> Result<()> {
        let is_input = |written: &&Written| {
            let inputs = self.inputs.as_ref();
            inputs.is_some_and(|it| it.may_include_on_device(&*written.target))
        };
        match self.lasting.iter().take(self.marked_count).find(is_input) {
            None => Ok(()),
            Some(written) => Err(error!(
                InvalidArgument,
                "the tuner's closure reads the memory that it only wrote as {} in an earlier run. Have it use the same memory in each run, \
                 and undo any swap of buffers.",
                written.elements.name
            )),
        }
    }

    /// Notes the addresses of host memory whose contents the last launch may use. It loses its marks, since another variable
    /// may have taken the place of the one that was marked.
    pub(crate) fn note_host_input(&mut self, bytes: Range<usize>) {
        let place = Place { handle: 0, bytes };
        self.host.unmark(&place);
        if let Some(inputs) = &mut self.inputs {
            inputs.host.insert(place);
        }
    }

    /// Returns what the host memory at `address`, which holds `actual`, would hold if launches had written it.
    pub(crate) fn host_input(&self, address: usize, actual: &[u8]) -> Option<Vec<u8>> {
        self.host.as_if_written(address, actual)
    }

    /// Takes a launch's results for the host memory at `address`, which holds `actual`. Returns whether they may be written there.
    ///
    /// Host memory is borrowed only for the launch, so a write could never be undone. Only the closure's own variables get the results.
    pub(crate) fn host_output(&mut self, address: usize, actual: Vec<u8>, results: Values) -> bool {
        let here = (&raw const address).addr();
        let is_variable_of_closure =
            (here.min(self.stack_start)..here.max(self.stack_start)).contains(&address);
        if !is_variable_of_closure {
            self.host.note(address, actual, results);
        } else if self.keeps_results {
            self.returned.push(results);
        }
        is_variable_of_closure
    }
}
