//! The marks of one allocation, and what reads, writes and copies do with them.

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
    /// Whether `ranges` is not empty. Memory that has no marks thus needs no lock.
    has_ranges: AtomicBool,
    /// The number by which a fault remembers a read of this allocation.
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

    /// Runs `work` on the locked ranges, and then sweeps them and updates `has_ranges`.
    #[inline]
    fn with_ranges(&self, work: impl FnOnce(&mut MarkedRanges)) {
        let mut ranges = lock(&self.ranges);
        work(&mut ranges);
        ranges.sweep();
        self.has_ranges.store(!ranges.is_empty(), Ordering::Release);
    }

    /// Adds the marks of `bytes` to `all`.
    #[inline]
    pub(super) fn gather(&self, bytes: &Range<usize>, all: &mut Marks) {
        if self.may_have_any() {
            self.with_ranges(|ranges| ranges.gather(bytes, all));
        }
    }

    /// Gives `bytes` these marks in place of their own.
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

    /// Notes that the host has overwritten these bytes, or that a fill will.
    pub(crate) fn note_overwritten(&self, written: Footprint) {
        if !self.may_have_any() {
            return;
        }
        if written.has_gaps() {
            // Only a blocking write has gaps, so the launches are over. Reading their records is cheaper
            // than cutting their marks into rows, and a failure to read them only leaves the marks.
            let launches = self.for_read(written).marks;
            for block in launches.unread_blocks() {
                let _ = block.wait();
            }
        }
        self.with_ranges(|ranges| {
            // A visit updates the marks, so that the sweep finds those that have vanished.
            ranges.for_each(&written.span(), |_, _| {});
            ranges.sweep();
            if !ranges.is_empty() {
                written.joined().rows().for_each(|row| ranges.remove(&row));
            }
        });
    }

    /// Gives each byte of `to` the marks of its counterpart in `source`. Both footprints have the same size.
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

    /// Runs `work`, whose launches write all of `bytes` and use none of their old values, and drops the marks
    /// that those values had. If `work` fails, the bytes may be unchanged, so they keep their marks.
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
    /// Enqueues the reads of the launches' records, and returns the events of those reads.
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
