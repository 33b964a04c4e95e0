//! Tracks which checked launches could have affected each byte of an allocation, through reads, writes and copies. A
//! reference to such launches is called a mark.

use super::footprint::Footprint;
use super::is_fault_possible;
use super::marks::Marks;
use super::ranges::MarkedRanges;
use super::recipients::{Call, ReadRange, ThreadKey};
use crate::Result;
use crate::driver::Event;
use crate::lock::lock;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

/// For each byte of an allocation, the checked launches that could have affected it.
#[derive(Default)]
pub(crate) struct AllocationMarks {
    ranges: Mutex<MarkedRanges>,
    /// Whether `ranges` is not empty. Memory that no fault can have affected thus needs no lock.
    has_ranges: AtomicBool,
    /// A unique number for this allocation. A fault stores it to remember that an async read of the allocation has
    /// already returned that fault.
    id: OnceLock<u64>,
}

/// The launches whose faults a read of memory returns.
#[derive(Default)]
pub(crate) struct ReadMarks {
    marks: Marks,
    range: ReadRange,
}

impl AllocationMarks {
    #[inline]
    fn may_have_any(&self) -> bool {
        self.has_ranges.load(Ordering::Acquire) && is_fault_possible()
    }

    /// Runs `work` on the locked ranges. Then it drops the ranges that turned out to have no faults, if enough have
    /// changed, and updates `has_ranges`.
    #[inline]
    fn with_ranges(&self, work: impl FnOnce(&mut MarkedRanges)) {
        let mut ranges = lock(&self.ranges);
        work(&mut ranges);
        ranges.sweep();
        self.has_ranges.store(!ranges.is_empty(), Ordering::Release);
    }

    /// Adds to `all` the launches whose faults could have affected `bytes`.
    #[inline]
    pub(super) fn gather(&self, bytes: &Range<usize>, all: &mut Marks) {
        if self.may_have_any() {
            self.with_ranges(|ranges| ranges.gather(bytes, all));
        }
    }

    /// Records that exactly the launches in `marks` could have affected `bytes`, in place of what was recorded
    /// before.
    #[inline]
    pub(super) fn replace(&self, bytes: Range<usize>, marks: &Marks) {
        if !marks.is_empty() || self.may_have_any() {
            self.with_ranges(|ranges| ranges.replace(bytes, marks));
        }
    }

    /// Returns the launches whose faults a read of these bytes must return if it starts now.
    pub(crate) fn for_read(&self, read: Footprint) -> ReadMarks {
        static ALLOCATIONS_SO_FAR: AtomicU64 = AtomicU64::new(0);
        if !self.may_have_any() {
            return ReadMarks::default();
        }
        let mut marks = Marks::default();
        self.with_ranges(|ranges| {
            for row in read.joined().rows() {
                ranges.for_each(&row, |_, found| marks.add_all(found));
            }
        });
        let next_id = || ALLOCATIONS_SO_FAR.fetch_add(1, Ordering::Relaxed);
        let range = ReadRange {
            allocation: *self.id.get_or_init(next_id),
            bytes: read.span(),
        };
        marks.retain_faults(|recipients| !recipients.was_awaited(&ThreadKey::current(), &range));
        ReadMarks { marks, range }
    }

    /// Waits for the launches that could have affected these bytes, and returns their faults.
    pub(crate) fn report(&self, read: Footprint) -> Result<()> {
        self.for_read(read).report_to_wait()
    }

    /// Forgets the faults that affected these bytes, because the host has overwritten them or a fill will.
    pub(crate) fn note_overwritten(&self, written: Footprint) {
        if !self.may_have_any() {
            return;
        }
        if written.has_gaps() {
            // Only a blocking write has gaps, so earlier launches on these bytes are over. Reading their fault
            // records, which usually shows that nothing needs tracking, is cheaper than splitting the tracked ranges
            // into rows. If a read fails, its launches merely stay tracked.
            let launches = self.for_read(written).marks;
            for block in launches.unread_blocks() {
                let _ = block.wait();
            }
        }
        self.with_ranges(|ranges| {
            // Visiting a range drops its launches that turned out to have no fault, so that `sweep` can then remove
            // the ranges that have none left.
            ranges.for_each(&written.span(), |_, _| {});
            ranges.sweep();
            if !ranges.is_empty() {
                written.joined().rows().for_each(|row| ranges.remove(&row));
            }
        });
    }

    /// Records a copy: each byte of `to` takes on the possible faults of the matching byte of `from` in `source`.
    /// `to` and `from` have the same size.
    pub(crate) fn note_copied(&self, to: Footprint, source: &Self, from: Footprint) {
        if !self.may_have_any() && !source.may_have_any() {
            return;
        }
        let (to, from) = match to.has_gaps() || from.has_gaps() {
            true => (to, from),
            false => (to.joined(), from.joined()),
        };
        let mut copied = Vec::new();
        source.with_ranges(|ranges| {
            for (to_row, from_row) in to.rows().zip(from.rows()) {
                ranges.for_each(&from_row, |part, marks| {
                    let start = to_row.start + (part.start - from_row.start);
                    copied.push((start..start + part.len(), marks.clone()));
                });
            }
        });
        self.with_ranges(|ranges| {
            to.rows().for_each(|row| ranges.remove(&row));
            for (bytes, marks) in copied {
                ranges.replace(bytes, &marks);
            }
        });
    }

    /// Runs `work`, whose launches write all of `bytes` and use none of their old values, and forgets the faults
    /// that may have affected the old values. If `work` fails, the bytes may be unchanged, so those faults are kept.
    pub(crate) fn overwrite_with<T>(
        &self,
        bytes: Range<usize>,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let mut earlier = Vec::new();
        if self.may_have_any() {
            self.with_ranges(|ranges| {
                ranges.for_each(&bytes, |part, marks| earlier.push((part, marks.clone())));
                ranges.remove(&bytes);
            });
        }
        work().inspect_err(|_| {
            for (part, mut marks) in earlier {
                self.gather(&part, &mut marks);
                self.replace(part, &marks);
            }
        })
    }
}

impl ReadMarks {
    /// Enqueues the reads of the device buffers in which the launches note their faults, and returns the events of
    /// those reads.
    pub(crate) fn close(&self) -> Result<Vec<Arc<Event>>> {
        self.marks.close()
    }

    /// Waits for the launches, and returns their faults to a call that blocks.
    pub(crate) fn report_to_wait(&self) -> Result<()> {
        self.marks.report(Call::Read)
    }

    /// Returns the launches' faults to a task that has awaited the read.
    pub(crate) fn report_to_await(&self) -> Result<()> {
        self.marks.report(Call::AwaitedRead(&self.range))
    }
}
