//! A map from ranges of bytes to their marks, which refer to the checked launches whose faults could have affected
//! those bytes.

use super::marks::Marks;
use std::collections::BTreeMap;
use std::ops::Range;

/// While an allocation has at most this many ranges that faults may have affected, visiting them all is as quick as
/// caching the union of their possible faults.
const MAX_RANGES_WITHOUT_UNION: usize = 8;

/// Ranges of bytes that do not overlap, each with its marks: the checked launches whose faults could affect it.
#[derive(Default)]
pub(super) struct MarkedRanges {
    by_start: BTreeMap<usize, Marked>,
    /// How many ranges have been added, or found to be free of faults, since `sweep` last dropped the fault-free
    /// ones.
    changes: usize,
    /// The bytes that [`Self::gather`] was last asked for. The range is emptied when any marked range changes.
    union_bytes: Range<usize>,
    /// The cached union of the possible faults of all ranges in `union_bytes`, so that repeated launches on those
    /// bytes need not visit each range.
    union: Marks,
}

/// The end of a range, and the launches whose faults could affect it. The range's start is its key in the map.
struct Marked {
    end: usize,
    marks: Marks,
}

impl MarkedRanges {
    pub(super) fn is_empty(&self) -> bool {
        self.by_start.is_empty()
    }

    /// Adds to `all` the launches whose faults could have affected `bytes`.
    #[inline]
    pub(super) fn gather(&mut self, bytes: &Range<usize>, all: &mut Marks) {
        if self.by_start.len() <= MAX_RANGES_WITHOUT_UNION {
            return self.for_each(bytes, |_, marks| all.add_all(marks));
        }
        if self.union_bytes != *bytes {
            let mut union = std::mem::take(&mut self.union);
            union.clear();
            self.for_each(bytes, |_, marks| union.add_all(marks));
            self.union = union;
            self.union_bytes = bytes.clone();
        }
        self.union.update();
        all.add_all(&self.union);
    }

    #[inline]
    fn forget_union(&mut self) {
        if !self.union_bytes.is_empty() {
            self.union_bytes = 0..0;
            self.union.clear();
        }
    }

    /// Calls `visit` for each part of `bytes` that a fault may have affected, from the last part to the first.
    #[inline]
    pub(super) fn for_each(
        &mut self,
        bytes: &Range<usize>,
        mut visit: impl FnMut(Range<usize>, &Marks),
    ) {
        if bytes.is_empty() {
            return;
        }
        let mut visit_range = |start: usize, marked: &mut Marked| {
            marked.marks.update();
            if marked.marks.is_empty() {
                self.changes += 1;
            } else {
                let part = start.max(bytes.start)..marked.end.min(bytes.end);
                visit(part, &marked.marks);
            }
        };
        // A launch usually gets the same range as the one before it, which a plain lookup finds fastest.
        if let Some(marked) = self.by_start.get_mut(&bytes.start)
            && marked.end >= bytes.end
        {
            return visit_range(bytes.start, marked);
        }
        for (&start, marked) in self.by_start.range_mut(..bytes.end).rev() {
            if marked.end <= bytes.start {
                break;
            }
            visit_range(start, marked);
        }
    }

    /// Records that exactly the launches in `marks` could have affected `bytes`, in place of what was recorded
    /// before.
    #[inline]
    pub(super) fn replace(&mut self, bytes: Range<usize>, marks: &Marks) {
        self.forget_union();
        match self.by_start.get_mut(&bytes.start) {
            Some(marked) if marked.end == bytes.end => marked.marks.assign(marks),
            _ => self.insert(bytes, marks),
        }
    }

    #[inline(never)]
    fn insert(&mut self, bytes: Range<usize>, marks: &Marks) {
        self.remove(&bytes);
        if bytes.is_empty() || marks.is_empty() {
            return;
        }
        if let Some((_, before)) = self.by_start.range_mut(..bytes.start).next_back()
            && before.end == bytes.start
            && before.marks == *marks
        {
            before.end = bytes.end;
            return;
        }
        let marked = Marked {
            end: bytes.end,
            marks: marks.clone(),
        };
        self.by_start.insert(bytes.start, marked);
        self.changes += 1;
    }

    /// Records that no fault affects `bytes`.
    pub(super) fn remove(&mut self, bytes: &Range<usize>) {
        if bytes.is_empty() {
            return;
        }
        self.forget_union();
        self.split_at(bytes.start);
        self.split_at(bytes.end);
        while let Some((&start, _)) = self.by_start.range(bytes.clone()).next() {
            self.by_start.remove(&start);
        }
    }

    /// Divides the range that has `offset` inside it, if there is one.
    fn split_at(&mut self, offset: usize) {
        if let Some((_, left)) = self.by_start.range_mut(..offset).next_back()
            && left.end > offset
        {
            let right = Marked {
                end: std::mem::replace(&mut left.end, offset),
                marks: left.marks.clone(),
            };
            self.by_start.insert(offset, right);
            self.changes += 1;
        }
    }

    /// Drops the ranges whose launches turned out to have no faults, once enough ranges have changed to be
    /// worth it.
    #[inline]
    pub(super) fn sweep(&mut self) {
        if 2 * self.changes > self.by_start.len() {
            self.changes = 0;
            self.by_start.retain(|_, marked| {
                marked.marks.update();
                !marked.marks.is_empty()
            });
        }
    }
}
