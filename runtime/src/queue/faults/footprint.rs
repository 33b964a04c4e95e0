//! The bytes of an allocation that a read, a write or a copy touches.

use std::ops::Range;

/// The bytes that a transfer touches: rows of equal length, in slices of equally many rows. An image counts as
/// its pixels laid out row by row.
#[derive(Clone, Copy)]
pub(crate) struct Footprint {
    /// The offset of the first byte in the allocation.
    pub start: usize,
    /// The number of bytes in a row, of rows in a slice, and of slices.
    pub size: [usize; 3],
    /// The bytes from the start of one row to that of the next.
    pub row_pitch: usize,
    /// The bytes from the start of one slice to that of the next.
    pub slice_pitch: usize,
}

impl Footprint {
    /// Returns a footprint of this size that has no gaps between its rows and slices.
    pub(crate) fn dense(start: usize, size: [usize; 3]) -> Self {
        Self {
            start,
            size,
            row_pitch: size[0],
            slice_pitch: size[0] * size[1],
        }
    }

    /// Returns the range from the first byte to the last, including any gaps.
    pub(super) fn span(&self) -> Range<usize> {
        if self.size.contains(&0) {
            return self.start..self.start;
        }
        let [bytes, rows, slices] = self.size;
        let last_row = self.start + (slices - 1) * self.slice_pitch + (rows - 1) * self.row_pitch;
        self.start..last_row + bytes
    }

    pub(crate) fn has_gaps(&self) -> bool {
        self.span().len() != self.size.iter().product()
    }

    /// Returns the same bytes as a single row if they have no gaps, and otherwise the footprint unchanged.
    pub(super) fn joined(self) -> Self {
        if self.has_gaps() {
            self
        } else {
            self.span().into()
        }
    }

    pub(super) fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let [bytes, rows, slices] = self.size;
        (0..slices * rows).map(move |index| {
            let start =
                self.start + index / rows * self.slice_pitch + index % rows * self.row_pitch;
            start..start + bytes
        })
    }
}

impl From<Range<usize>> for Footprint {
    fn from(bytes: Range<usize>) -> Self {
        Self::dense(bytes.start, [bytes.len(), 1, 1])
    }
}
