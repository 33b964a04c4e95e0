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

/// The size of each thread's pinned block. A command costs NVIDIA's driver as long as copying a megabyte or
/// two, so blocks are large.
const BLOCK_BYTES: usize = 4 << 20;
/// A transfer through the pinned blocks is cut into parts whose size is a multiple of this.
const MIN_PART_BYTES: usize = 2 << 20;
const MAX_THREADS: usize = 16;

/// The smallest transfer that several threads copy through pinned blocks. Below this size, starting the threads takes
/// as long as they save.
const MIN_BYTES: usize = 16 << 20;

/// The pinned blocks for large transfers are allocated only once such transfers have moved this many bytes, which is
/// about when the cost of pinning pays off.
const BYTES_BEFORE_PINNING: usize = 128 << 20;

/// The pinned host memory through which a device's large transfers go.
#[derive(Default)]
pub(crate) struct Staging {
    /// One pinned block for each thread. The blocks are kept, since pinning is slower than any transfer.
    blocks: Mutex<Option<Mapping>>,
    /// The total bytes of the large transfers that were made while there were no blocks.
    demand: AtomicUsize,
    /// The addresses of each [`Pinned`](crate::Pinned). That memory is pinned already, so its transfers skip the
    /// blocks.
    pinned: Mutex<Vec<Range<usize>>>,
}

/// A function that runs a command and waits for it. Its `bool` is `true` if the command continues a transfer that was
/// cut into parts, and `false` for the first part or a whole transfer.
pub(crate) type Run<'r> = &'r (dyn Fn(Command<'_>, bool) -> Result<()> + Sync);

/// A transfer between a buffer and the host.
#[derive(Clone, Copy)]
pub(crate) struct HostCopy<'a> {
    /// The buffer, and the offset in it at which the transfer starts.
    pub device: (&'a Memory, usize),
    pub host: *mut u8,
    pub bytes: usize,
    pub is_read: bool,
}

// SAFETY: whoever runs the copy guarantees that `host` is valid, and threads use separate parts of it.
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
    /// Returns the single command that makes the whole transfer.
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

    /// Whether the transfer would be faster through pinned blocks than through the driver alone.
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

    /// Makes the transfer through the pinned blocks, or leaves it to the driver if they are in use or cannot be
    /// had.
    ///
    /// # Safety
    /// `host` is valid for `bytes`, and for writing if the transfer is a read. `run` uses a queue of `device`.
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
            // SAFETY: the caller vouches for `host`, the part lies inside the transfer, and no other thread
            // uses this block or this part.
            unsafe {
                let block = blocks.start().as_ptr().add(thread * BLOCK_BYTES);
                Self::transfer_part(&self, block, start, part_bytes.min(self.bytes - start), run)
            }?;
        };
        thread::scope(|scope| {
            // If a thread cannot be started, the other threads take over its parts.
            let start = |thread| thread::Builder::new().spawn_scoped(scope, move || work(thread));
            let others: Vec<_> = (1..threads()).flat_map(start).collect();
            let outcomes = others.into_iter().flat_map(|other| other.join());
            outcomes.fold(work(0), Result::and)
        })
    }

    /// Transfers the part that has `bytes` from `start` on, by way of `block`.
    ///
    /// # Safety
    /// The conditions of [`Self::staged`] hold, the part lies inside the transfer, and `block` has room for it.
    unsafe fn transfer_part(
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
        // SAFETY: the caller guarantees that `host` and `block` are valid for the part. The driver is only
        // given the block, which outlives the command.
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

/// Returns how many threads share a large transfer that goes through the pinned blocks.
fn threads() -> usize {
    static THREADS: OnceLock<usize> = OnceLock::new();
    *THREADS.get_or_init(|| thread::available_parallelism().map_or(1, |n| n.get().min(MAX_THREADS)))
}
