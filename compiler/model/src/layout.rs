//! C's rule for the offsets of fields.

/// The size, alignment and field offsets of a struct or union, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The layout depends on the source alone.
    Fixed {
        /// The size, which is never 0.
        size: u64,
        align: u64,
        offsets: Vec<u64>,
    },
    /// The layout depends on a generic or a Rust type. It follows C's rule, changed by at most one of `pack` and
    /// `min_align`.
    Open {
        /// If set, no field is aligned to more than this many bytes.
        pack: Option<u64>,
        /// If set, the whole type is aligned to at least this many bytes.
        min_align: Option<u64>,
    },
}

/// Lays out a struct or union, a field at a time.
pub struct Placer {
    is_union: bool,
    /// The offset just past the last byte of the fields so far.
    end: u64,
    /// The alignment that the whole type needs for the fields so far.
    pub align: u64,
}

impl Placer {
    /// Starts a struct or union with no fields, which will be aligned to at least `align` bytes.
    pub const fn new(is_union: bool, align: u64) -> Self {
        Self {
            is_union,
            end: 0,
            align,
        }
    }

    /// Adds a field of this size and alignment, and returns its offset.
    pub const fn place(&mut self, size: u64, align: u64) -> u64 {
        let start = if self.is_union { 0 } else { self.end };
        let offset = start.next_multiple_of(align);
        if offset + size > self.end {
            self.end = offset + size;
        }
        if align > self.align {
            self.align = align;
        }
        offset
    }

    /// Returns the size of the whole type, including the padding at its end.
    pub const fn size(&self) -> u64 {
        self.end.next_multiple_of(self.align)
    }
}
