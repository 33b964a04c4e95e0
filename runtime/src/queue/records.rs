//! The records in which checked launches note their faults, a block of them to a buffer.

use crate::build::Checks;
use crate::driver::{Command, CommandQueue, Event, Memory};
use crate::lock::lock;
use crate::{Device, Error, Result};
use clbind_model::checks::RECORD_WORDS;
use std::io::Write;
use std::mem::MaybeUninit;
use std::panic::Location;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, OnceLock};
use std::thread::{self, ThreadId};

/// One bit for each record of a block.
pub(super) type Slots = u128;

const RECORD_BYTES: usize = RECORD_WORDS * size_of::<u64>();

/// Buffers whose records are all zero.
pub(super) type Clean = Arc<Mutex<Vec<Memory>>>;

/// How many blocks have a fault, or have not been read.
static SUSPECTS: AtomicUsize = AtomicUsize::new(0);

/// While this is `false`, which it always is without checked functions, no mark need be looked at.
#[inline]
pub(crate) fn is_fault_possible() -> bool {
    SUSPECTS.load(SeqCst) != 0
}

pub(crate) struct Launch {
    pub checks: Arc<Checks>,
    pub dimensions: usize,
    pub caller: &'static Location<'static>,
}

pub(super) struct Fault {
    pub slot: usize,
    pub error: Error,
    pub launcher: ThreadId,
    pub got_by: Mutex<Vec<ThreadId>>,
}

impl Fault {
    pub(super) fn is_new_to_launcher(&self) -> bool {
        !lock(&self.got_by).contains(&self.launcher)
    }
}

pub(crate) struct Block {
    /// `None` once it has been read.
    pending: Mutex<Option<Pending>>,
    faults: OnceLock<Vec<Fault>>,
}

struct Pending {
    memory: Memory,
    commands: CommandQueue,
    clean: Clean,
    launches: Vec<(Launch, ThreadId)>,
    /// Once this is set, the block takes no more launches, and the driver may write to `words`.
    read: Option<Arc<Event>>,
    words: Vec<u64>,
}

impl Block {
    pub(super) fn new(device: &Device, commands: &CommandQueue, clean: &Clean) -> Result<Self> {
        let zeros = [MaybeUninit::new(0); Slots::BITS as usize * RECORD_BYTES];
        let spare = lock(clean).pop();
        let pending = Pending {
            memory: spare.map_or_else(|| Memory::copy_of(device.context()?, &zeros), Ok)?,
            // SAFETY: the handle is live.
            commands: unsafe { CommandQueue::retain(commands.raw()) }?,
            clean: Arc::clone(clean),
            launches: Vec::with_capacity(Slots::BITS as usize),
            read: None,
            words: Vec::new(),
        };
        SUSPECTS.fetch_add(1, SeqCst);
        Ok(Self {
            pending: Mutex::new(Some(pending)),
            faults: OnceLock::new(),
        })
    }

    /// Has `enqueue` use the next record, and gives its slot, unless the block takes no more.
    pub(super) fn add(
        &self,
        launch: &mut Option<Launch>,
        enqueue: &dyn Fn(&Memory, u32) -> Result<()>,
    ) -> Option<Result<usize>> {
        let mut pending = lock(&self.pending);
        let pending = pending.as_mut()?;
        let slot = pending.launches.len();
        if pending.read.is_some() || slot == Slots::BITS as usize {
            return None;
        }
        // Even after an error, a part of the launch may write to the record.
        pending
            .launches
            .push((launch.take()?, thread::current().id()));
        Some(enqueue(&pending.memory, slot as u32).map(|()| slot))
    }

    /// Enqueues the read of its records, and gives that read's event unless it is long over.
    pub(super) fn close(&self) -> Result<Option<Arc<Event>>> {
        let mut pending = lock(&self.pending);
        let Some(pending) = pending.as_mut() else {
            return Ok(None);
        };
        if pending.read.is_none() {
            pending.words = vec![0; pending.launches.len().max(1) * RECORD_WORDS];
            let (to, bytes) = (
                pending.words.as_mut_ptr().cast(),
                size_of_val(&pending.words[..]),
            );
            let read = Command::Read {
                from: (&pending.memory, 0),
                to,
                bytes,
            };
            // SAFETY: `words` is neither used nor freed until the event has been waited for.
            let read = unsafe { pending.commands.enqueue_with_event(read, false) }?;
            pending.read = Some(Arc::new(read));
            // The read is under way in any case, and a wait for it flushes too.
            let _ = pending.commands.flush();
        }
        Ok(pending.read.clone())
    }

    /// Its faults, if they have been read.
    pub(super) fn known(&self) -> Option<&[Fault]> {
        self.faults.get().map(Vec::as_slice)
    }

    /// Its faults, after a wait for its launches.
    pub(super) fn wait(&self) -> Result<&[Fault]> {
        let outcome = self.close()?.map_or(Ok(()), |read| read.wait());
        let mut pending = lock(&self.pending);
        let faults = self.faults.get_or_init(|| {
            let faults = match pending.take() {
                Some(pending) if outcome.is_ok() => pending.into_faults(),
                // The driver may still write to it, and the failure is reported in place of faults.
                failed => {
                    std::mem::forget(failed.map(|pending| pending.words));
                    Vec::new()
                }
            };
            SUSPECTS.fetch_sub(faults.is_empty().into(), SeqCst);
            faults
        });
        outcome.map(|()| &faults[..])
    }
}

impl Pending {
    fn into_faults(self) -> Vec<Fault> {
        let records = self
            .launches
            .iter()
            .zip(self.words.chunks(RECORD_WORDS))
            .enumerate();
        let faults = records.filter_map(|(slot, ((launch, launcher), record))| {
            let error = launch
                .checks
                .fault(record, launch.dimensions, launch.caller)?;
            Some(Fault {
                slot,
                error,
                launcher: *launcher,
                got_by: Mutex::default(),
            })
        });
        let faults = faults.collect();
        if self.words.iter().all(|&word| word == 0) {
            lock(&self.clean).push(self.memory);
        }
        faults
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let faults = self.wait().unwrap_or_default();
        if let Some(fault) = faults.iter().find(|fault| lock(&fault.got_by).is_empty()) {
            let _ = writeln!(
                std::io::stderr(),
                "clbind: nothing waited for this fault: {}",
                fault.error
            );
        }
        SUSPECTS.fetch_sub(
            self.known().is_none_or(|faults| !faults.is_empty()).into(),
            SeqCst,
        );
    }
}
