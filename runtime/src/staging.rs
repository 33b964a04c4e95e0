//! Large transfers of ordinary memory to and from a device that has memory of its own.
//!
//! A driver copies such memory through a pinned buffer on one thread, and that copy is several
//! times slower than the bus. Here several threads do it, each through a pinned block.

use crate::Result;
use crate::driver::{Command, Device, DeviceKind, Mapping, Memory};
use crate::lock::lock;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};
use std::thread;

/// Each command costs NVIDIA's driver as long as a megabyte or two takes, so blocks are large.
const BLOCK_BYTES: usize = 4 << 20;
const MIN_PART_BYTES: usize = 2 << 20;
const MAX_THREADS: usize = 16;

/// Below this, starting the threads takes as long as they save.
const MIN_BYTES: usize = 16 << 20;

/// Pinning the blocks is repaid by about this much, so it waits until that has been asked for.
const BYTES_BEFORE_PINNING: usize = 128 << 20;

/// A device's pinned memory.
#[derive(Default)]
pub(crate) struct Staging {
    /// A block for each thread. They are kept, since pinning is slower than any transfer.
    blocks: Mutex<Option<Mapping>>,
    /// The bytes of large transfers while there were no blocks.
    demand: AtomicUsize,
    /// The addresses of each [`Pinned`](crate::Pinned), which needs no staging.
    pinned: Mutex<Vec<Range<usize>>>,
}

/// Runs a command and waits for it. The flag is set for each part of a transfer but the first.
pub(crate) type Run<'r> = &'r (dyn Fn(Command<'_>, bool) -> Result<()> + Sync);

/// A transfer between a buffer and the host.
#[derive(Clone, Copy)]
pub(crate) struct HostCopy<'a> {
    pub device: (&'a Memory, usize),
    pub host: *mut u8,
    pub bytes: usize,
    pub is_read: bool,
}

// SAFETY: whoever runs it vouches for `host`, and threads take separate parts of it.
unsafe impl Sync for HostCopy<'_> {}

impl Staging {
    pub(crate) fn note_pinned(&self, start: usize, bytes: usize) {
        lock(&self.pinned).push(start..start + bytes);
    }

    pub(crate) fn forget_pinned(&self, start: usize) {
        lock(&self.pinned).retain(|range| range.start != start);
    }
}

impl<'a> HostCopy<'a> {
    /// As one command.
    pub(crate) fn command(self) -> Command<'a> {
        let Self {
            device,
            host,
            bytes,
            is_read,
        } = self;
        match is_read {
            true => Command::Read {
                from: device,
                to: host,
                bytes,
            },
            false => Command::Write {
                from: host,
                to: device,
                bytes,
            },
        }
    }

    #[inline]
    pub(crate) fn gains_by_staging(self, device: &Device, staging: &Staging) -> bool {
        let is_pinned = |range: &Range<usize>| range.contains(&self.host.addr());
        // A CPU that claims memory of its own is a simulator, which takes calls from one thread only.
        self.bytes >= MIN_BYTES
            && device.info.kind != DeviceKind::Cpu
            && !device.info.shares_host_memory
            && threads() > 1
            && !lock(&staging.pinned).iter().any(is_pinned)
    }

    /// Does it in blocks, or leaves it to the driver if the blocks are in use or not to be had.
    ///
    /// # Safety
    /// As for enqueuing [`Self::command`]. `run` uses a queue of `device`.
    pub(crate) unsafe fn staged(
        self,
        device: &Device,
        staging: &Staging,
        run: Run<'_>,
    ) -> Result<()> {
        let mut blocks = staging.blocks.try_lock().ok();
        if let Some(missing @ None) = blocks.as_deref_mut()
            && staging
                .demand
                .fetch_add(self.bytes, Relaxed)
                .saturating_add(self.bytes)
                >= BYTES_BEFORE_PINNING
        {
            *missing = Mapping::new(device.context()?, &device.id, threads() * BLOCK_BYTES).ok();
        }
        let Some(Some(blocks)) = blocks.as_deref() else {
            return run(self.command(), false);
        };
        let part_bytes = (self.bytes / (2 * threads()) / MIN_PART_BYTES * MIN_PART_BYTES)
            .clamp(MIN_PART_BYTES, BLOCK_BYTES);
        let next = AtomicUsize::new(0);
        let work = |thread: usize| loop {
            let start = next.fetch_add(part_bytes, Relaxed);
            if start >= self.bytes {
                return Ok(());
            }
            // SAFETY: the caller's promise, and the block and the part are this thread's alone.
            unsafe {
                let block = blocks.start().as_ptr().add(thread * BLOCK_BYTES);
                Self::through(&self, block, start, part_bytes.min(self.bytes - start), run)
            }?;
        };
        thread::scope(|scope| {
            // Where no thread can be started, this one does all the more.
            let start = |thread| thread::Builder::new().spawn_scoped(scope, move || work(thread));
            let others: Vec<_> = (1..threads()).flat_map(start).collect();
            let outcomes = others.into_iter().flat_map(|other| other.join());
            outcomes.fold(work(0), Result::and)
        })
    }

    /// Moves `bytes` of it, from `start` on, by way of `block`.
    ///
    /// # Safety
    /// As for [`Self::staged`]. The part lies inside, and `block` has room for it.
    unsafe fn through(
        &self,
        block: *mut u8,
        start: usize,
        bytes: usize,
        run: Run<'_>,
    ) -> Result<()> {
        let device = (self.device.0, self.device.1 + start);
        let part = HostCopy {
            device,
            host: block,
            bytes,
            is_read: self.is_read,
        };
        // SAFETY: the caller's promise. The driver is only given the block, which outlives it.
        unsafe {
            let host = self.host.add(start);
            if self.is_read {
                run(part.command(), start > 0)?;
                host.copy_from_nonoverlapping(block, bytes);
                return Ok(());
            }
            block.copy_from_nonoverlapping(host, bytes);
            run(part.command(), start > 0)
        }
    }
}

fn threads() -> usize {
    static THREADS: OnceLock<usize> = OnceLock::new();
    *THREADS.get_or_init(|| thread::available_parallelism().map_or(1, |n| n.get().min(MAX_THREADS)))
}
