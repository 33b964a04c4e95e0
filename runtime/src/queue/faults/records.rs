//! The records in which checked launches note their faults, a block of them to a buffer.
//!
//! A block takes launches until it is full or somebody waits. It is then closed, which enqueues the one
//! read of its records. When that read is done, the block's faults go to the [ledger](super::ledger).

use super::PossibleFault;
use super::ledger::{FaultId, FaultSet, NewFault};
use super::recipients::ThreadKey;
use crate::build::Checks;
use crate::driver::{Command, CommandQueue, Event, Memory};
use crate::lock::lock;
use crate::{Device, Error, Result};
use clbind_model::checks::RECORD_WORDS;
use rustc_hash::FxHashMap;
use std::mem::MaybeUninit;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// A set of a block's records, with one bit for each.
pub(super) type Slots = u128;

const RECORDS_PER_BLOCK: usize = Slots::BITS as usize;
const RECORD_BYTES: usize = RECORD_WORDS * size_of::<u64>();

/// Buffers whose records are all zero, which a queue keeps for its next blocks.
pub(super) type SpareBuffers = Arc<Mutex<Vec<Memory>>>;

/// A function that enqueues a launch, given the buffer of records and the index of the launch's record.
pub(crate) type Enqueue<'a> = &'a dyn Fn(&Memory, u32) -> Result<()>;

/// Numbers the blocks and the launches of all queues, so that faults are reported in program order.
fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// What is needed to turn the record of a checked launch into an error.
#[derive(Clone, Copy)]
pub(crate) struct CheckedLaunch<'a> {
    pub checks: &'a Arc<Checks>,
    pub dimensions: usize,
    pub caller: &'static Location<'static>,
}

/// A launch whose record has not been read.
struct UnreadLaunch {
    number: u64,
    launcher: ThreadKey,
    checks: Arc<Checks>,
    dimensions: usize,
    caller: &'static Location<'static>,
}

/// The records of consecutive launches of one queue.
pub(super) struct Block {
    pub number: u64,
    /// The records and their launches, or `None` once the block has an outcome.
    unread: Mutex<Option<Unread>>,
    outcome: OnceLock<Outcome>,
}

/// The part of a block that is only needed until its records have been read.
struct Unread {
    memory: Memory,
    commands: CommandQueue,
    spares: SpareBuffers,
    launches: Vec<UnreadLaunch>,
    /// The event of the read of the records. Once it is set, the block takes no more launches, and the driver
    /// may write to `words`.
    read: Option<Arc<Event>>,
    /// The host's copy of the records.
    words: Vec<u64>,
    _possible_fault: PossibleFault,
}

/// The faults of a block that has been read.
#[derive(Default)]
pub(super) struct Outcome {
    /// The id of each fault, with the bit of its launch.
    faults: Vec<(Slots, FaultId)>,
    set: Option<FaultSet>,
    /// The sets that have been asked for, by the bits of their faults, so that equal marks share one.
    subsets: Mutex<FxHashMap<Slots, FaultSet>>,
}

impl Outcome {
    fn new(faults: Vec<(Slots, NewFault)>) -> Self {
        if faults.is_empty() {
            return Self::default();
        }
        Self {
            faults: faults.iter().map(|(slots, new)| (*slots, new.id)).collect(),
            set: Some(FaultSet::enter(
                faults.into_iter().map(|(_, new)| new).collect(),
            )),
            subsets: Mutex::default(),
        }
    }

    /// Returns the faults of these launches, if they had any.
    pub(super) fn faults_of(&self, launches: Slots) -> Option<FaultSet> {
        let set = self.set.as_ref()?;
        let faults = self.faults.iter().filter(|fault| fault.0 & launches != 0);
        let faulty = faults.clone().fold(0, |slots, fault| slots | fault.0);
        if faulty == 0 {
            return None;
        }
        let select = || set.select(faults.map(|fault| fault.1).collect());
        let mut subsets = lock(&self.subsets);
        Some(subsets.entry(faulty).or_insert_with(select).clone())
    }
}

impl Block {
    pub(super) fn new(
        device: &Device,
        commands: &CommandQueue,
        spares: &SpareBuffers,
    ) -> Result<Self> {
        let spare = lock(spares).pop();
        let memory = match spare {
            Some(memory) => memory,
            None => {
                let zeros = [MaybeUninit::new(0); RECORDS_PER_BLOCK * RECORD_BYTES];
                Memory::copy_of(device.context()?, &zeros)?
            }
        };
        let unread = Unread {
            memory,
            // SAFETY: `commands` holds a reference to the handle, so the handle is live.
            commands: unsafe { CommandQueue::retain(commands.raw()) }?,
            spares: Arc::clone(spares),
            launches: Vec::with_capacity(RECORDS_PER_BLOCK),
            read: None,
            words: Vec::new(),
            _possible_fault: PossibleFault::new(),
        };
        Ok(Self {
            number: next_number(),
            unread: Mutex::new(Some(unread)),
            outcome: OnceLock::new(),
        })
    }

    /// Has `enqueue` use the next record, and gives that record's bit with the result of `enqueue`.
    /// Returns `None` if the block is full or closed.
    pub(super) fn add(
        &self,
        launch: CheckedLaunch<'_>,
        enqueue: Enqueue<'_>,
    ) -> Option<(Slots, Result<()>)> {
        let mut unread = lock(&self.unread);
        let unread = unread.as_mut()?;
        let slot = unread.launches.len();
        if unread.read.is_some() || slot == RECORDS_PER_BLOCK {
            return None;
        }
        unread.launches.push(UnreadLaunch {
            number: next_number(),
            launcher: ThreadKey::current(),
            checks: Arc::clone(launch.checks),
            dimensions: launch.dimensions,
            caller: launch.caller,
        });
        Some((1 << slot, enqueue(&unread.memory, slot as u32)))
    }

    /// Enqueues the read of the records if that has not been done. Returns the read's event, or `None` if the
    /// block already has an outcome.
    pub(super) fn close(&self) -> Result<Option<Arc<Event>>> {
        let mut unread = lock(&self.unread);
        let Some(unread) = unread.as_mut() else {
            return Ok(None);
        };
        if unread.read.is_none() {
            unread.words = vec![0; unread.launches.len().max(1) * RECORD_WORDS];
            let read = Command::Read {
                from: (&unread.memory, 0),
                to: unread.words.as_mut_ptr().cast(),
                bytes: size_of_val(&unread.words[..]),
            };
            // SAFETY: `words` is neither used nor freed until the event has completed.
            let read = unsafe { unread.commands.enqueue_with_event(read, false) }?;
            unread.read = Some(Arc::new(read));
            // The read is under way in any case, and a wait for it flushes too.
            let _ = unread.commands.flush();
        }
        Ok(unread.read.clone())
    }

    /// Returns the block's faults, if its records have been read.
    #[inline]
    pub(super) fn outcome(&self) -> Option<&Outcome> {
        self.outcome.get()
    }

    /// Closes the block, and waits until it has an outcome.
    pub(super) fn wait(&self) -> Result<()> {
        let Some(read) = self.close()? else {
            return Ok(());
        };
        let waited = read.wait();
        let mut guard = lock(&self.unread);
        if let Some(mut unread) = guard.take() {
            let faults = match waited {
                Ok(()) => unread.faults(),
                Err(error) => unread.failure(&error),
            };
            self.outcome.get_or_init(|| Outcome::new(faults));
            unread.recycle();
        }
        Ok(())
    }

    /// Closes the block, and gives it its outcome if that takes no wait. Returns whether it has one.
    pub(super) fn poll(&self) -> Result<bool> {
        let has_ended = match self.close()? {
            Some(read) => read.is_complete().unwrap_or(true),
            None => true,
        };
        if has_ended {
            self.wait()?;
        }
        Ok(has_ended)
    }
}

impl Unread {
    /// Returns the faults in the records, whose read must have completed.
    fn faults(&self) -> Vec<(Slots, NewFault)> {
        let records = self.words.chunks(RECORD_WORDS);
        let mut faults = Vec::new();
        for (slot, (launch, record)) in self.launches.iter().zip(records).enumerate() {
            let checks = &launch.checks;
            if let Some(error) = checks.fault(record, launch.dimensions, launch.caller) {
                faults.push((1 << slot, launch.fault(error)));
            }
        }
        faults
    }

    /// Returns the driver's `error` as a fault of each launch, since any of them may have faulted if the read
    /// failed.
    fn failure(&mut self, error: &Error) -> Vec<(Slots, NewFault)> {
        self.leak_words();
        let launches = self.launches.iter().enumerate();
        Vec::from_iter(launches.map(|(slot, launch)| (1 << slot, launch.fault(error.clone()))))
    }

    /// Leaves `words` to the driver, which may still write to them.
    fn leak_words(&mut self) {
        std::mem::forget(std::mem::take(&mut self.words));
    }

    /// Gives the buffer back to the queue if its records are known to be zero.
    fn recycle(self) {
        if !self.words.is_empty() && self.words.iter().all(|&word| word == 0) {
            lock(&self.spares).push(self.memory);
        }
    }
}

impl UnreadLaunch {
    fn fault(&self, error: Error) -> NewFault {
        NewFault {
            id: FaultId(self.number),
            error,
            launcher: self.launcher.clone(),
        }
    }
}

impl Drop for Block {
    /// Leaks the host's copy of records that are still unread, since the driver may yet write to it. A queue
    /// reads its blocks before it ends, so this happens only if its work is overdue or the driver fails.
    fn drop(&mut self) {
        if let Some(unread) = lock(&self.unread).as_mut() {
            unread.leak_words();
        }
    }
}
