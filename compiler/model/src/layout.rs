//! C's rule for where fields lie.

/// Where a struct's or a union's fields lie, in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Known now.
    Fixed {
        /// The size, never 0.
        size: u64,
        align: u64,
        offsets: Vec<u64>,
    },
    /// It depends on a generic or a host type, and follows C's plain rule, changed at most in one
    /// of these ways.
    Open {
        /// No field is aligned to more than this.
        pack: Option<u64>,
        /// The whole is aligned to at least this.
        min_align: Option<u64>,
    },
}

/// Lays out a struct or union, a field at a time.
pub struct Placer {
    is_union: bool,
    end: u64,
    pub align: u64,
}

impl Placer {
    /// The whole will be aligned to at least `align`.
    pub const fn new(is_union: bool, align: u64) -> Self {
        Self {
            is_union,
            end: 0,
            align,
        }
    }

    /// The offset of the next field.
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

    pub const fn size(&self) -> u64 {
        self.end.next_multiple_of(self.align)
    }
}
