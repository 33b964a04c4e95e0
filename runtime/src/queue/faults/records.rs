//! The records in which checked launches note their faults on the device. The records of consecutive launches share
//! one buffer, which is called a block.
//!
//! A block takes launches until it is full or somebody waits. It is then closed, which enqueues the one
//! read of its records. When that read is done, the block's faults go to the [ledger](super::ledger).

use super::PossibleFault;
use super::ledger::{FaultId, FaultSet, NewFault};
use super::recipients::ThreadKey;
use crate::build::Checks;
use crate::driver::{Command, CommandQueue, Event, Memory, Range};
use crate::lock::lock;
use crate::{Device, Error, Result};
use clbind_model::checks::{RANKS, RECORD_WORDS};
use rustc_hash::FxHashMap;
use std::mem::MaybeUninit;
use std::panic::Location;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// A set of the launches that share one device buffer of fault records, with one bit for each.
pub(super) type Slots = u128;

const LAUNCHES_PER_BLOCK: usize = Slots::BITS as usize;
const RECORDS_PER_BLOCK: usize = LAUNCHES_PER_BLOCK * RANKS;
const RECORD_BYTES: usize = RECORD_WORDS * size_of::<u64>();

/// Device buffers for fault records that are still all zero, which a queue keeps for later checked launches.
pub(super) type SpareBuffers = Arc<Mutex<Vec<Memory>>>;

/// A function that enqueues a checked launch, given a buffer of fault records and the index of the record in which
/// that launch is to note a fault.
pub(crate) type Enqueue<'a> = &'a dyn Fn(&Memory, u32) -> Result<()>;

/// Returns the next number for a checked launch or a buffer of fault records. All queues share the counter, so that
/// faults are reported in program order.
fn next_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// What is needed to turn the fault that a checked launch has noted on the device into an error.
#[derive(Clone, Copy)]
pub(crate) struct CheckedLaunch<'a> {
    pub checks: &'a Arc<Checks>,
    pub range: &'a Range,
    pub caller: &'static Location<'static>,
}

/// A checked launch whose fault record has not been read back from the device.
struct UnreadLaunch {
    number: u64,
    launcher: ThreadKey,
    checks: Arc<Checks>,
    range: Range,
    caller: &'static Location<'static>,
}

/// A device buffer in which consecutive checked launches of one queue note their faults, in records of their own. Once
/// the buffer has been read back, the block holds the faults that were found.
pub(super) struct Block {
    pub number: u64,
    /// The fault records and their launches, or `None` once the records have been read back and `outcome` is set.
    unread: Mutex<Option<Unread>>,
    outcome: OnceLock<Outcome>,
}

/// The part of a `Block` that is only needed until its fault records have been read back from the device.
struct Unread {
    memory: Memory,
    commands: CommandQueue,
    spares: SpareBuffers,
    launches: Vec<UnreadLaunch>,
    /// How many records those launches have.
    record_count: usize,
    /// The event of the read of the records. Once it is set, the block takes no more launches, and the driver
    /// may write to `words`.
    read: Option<Arc<Event>>,
    /// The host's copy of the records.
    words: Vec<u64>,
    _possible_fault: PossibleFault,
}

/// The faults that were found in one buffer of fault records, after it was read back from the device.
#[derive(Default)]
pub(super) struct Outcome {
    /// The id of each fault, with a mask whose one set bit is the index of the faulty launch in its buffer of
    /// records.
    faults: Vec<(Slots, FaultId)>,
    set: Option<FaultSet>,
    /// The results of `faults_of` so far, by the bit mask of their faulty launches, so that requests for the same
    /// faults share one set.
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
            launches: Vec::with_capacity(LAUNCHES_PER_BLOCK),
            record_count: 0,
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

    /// Calls `enqueue` with the next unused fault record, and returns the launch's bit with the result of
    /// `enqueue`. Returns `None` if the block is full, or their read has already been enqueued.
    pub(super) fn add(
        &self,
        launch: CheckedLaunch<'_>,
        enqueue: Enqueue<'_>,
    ) -> Option<(Slots, Result<()>)> {
        let mut unread = lock(&self.unread);
        let unread = unread.as_mut()?;
        let slot = unread.launches.len();
        if unread.read.is_some() || slot == LAUNCHES_PER_BLOCK {
            return None;
        }
        unread.launches.push(UnreadLaunch {
            number: next_number(),
            launcher: ThreadKey::current(),
            checks: Arc::clone(launch.checks),
            range: *launch.range,
            caller: launch.caller,
        });
        let first_record = unread.record_count;
        unread.record_count += launch.checks.record_count();
        Some((1 << slot, enqueue(&unread.memory, first_record as u32)))
    }

    /// Enqueues the read of the fault records if that has not been done, after which no launch can be added. Returns
    /// the read's event, or `None` if the records have already been read and decoded.
    pub(super) fn close(&self) -> Result<Option<Arc<Event>>> {
        let mut unread = lock(&self.unread);
        let Some(unread) = unread.as_mut() else {
            return Ok(None);
        };
        if unread.read.is_none() {
            unread.words = vec![0; unread.record_count.max(1) * RECORD_WORDS];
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

    /// Enqueues the read of the fault records if needed, waits for that read, and stores the faults in `outcome`.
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

    /// Enqueues the read of the fault records if needed, and stores the faults in `outcome` if that read has ended.
    /// Returns whether it has ended, and does not block.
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
        let mut words = &self.words[..];
        let mut faults = Vec::new();
        for (slot, launch) in self.launches.iter().enumerate() {
            let checks = &launch.checks;
            let own = words.split_off(..checks.record_count() * RECORD_WORDS);
            if let Some(error) = checks.fault(own.unwrap_or_default(), &launch.range, launch.caller)
            {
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

    /// Leaks `words`, since the driver may still write to that memory.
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
    /// Leaks the host's copy of fault records that are still unread, since the driver may yet write to it. A queue
    /// reads all its records when it is dropped, so this happens only if the driver fails, or if the queue could not
    /// wait because work for which a wait has timed out was still running.
    fn drop(&mut self) {
        if let Some(unread) = lock(&self.unread).as_mut() {
            unread.leak_words();
        }
    }
}
