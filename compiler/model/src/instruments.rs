//! The instrumented variant of a checked program, which looks for mistakes that stay inside memory, and the shadow memory
//! that a launch must give it.

/// The [start](crate::checks::ExtraParameter::ShadowStart) of a shadow whose object is not watched in a launch.
pub const NOT_WATCHED: u64 = u64::MAX;

/// The low bits of an access's record in a shadow, which hold the number of its work-item. The site of the access comes next,
/// then a bit for an asynchronous copy, and then the count of barriers.
pub const ITEM_BITS: u32 = 32;

/// The bytes that stand for one pixel of an image, whatever its format. They are those of the colour that a kernel writes.
pub const PIXEL_BYTES: u64 = 16;

/// What an instrumented program looks for, besides the faults of the full variant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Instruments {
    /// How data races are reported, if they are looked for.
    pub races: Option<Severity>,
    /// Whether some arguments overlap, so that even one which the kernel only reads may race.
    pub has_aliases: bool,
    /// Whether the use of unwritten memory, and an index past an inner array, are faults.
    pub sanitizes: bool,
    /// Whether a work-item faults once it has made too many iterations.
    pub limits_loops: bool,
}

/// How a data race is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Severity {
    /// A race is printed, and what may be meant is passed over.
    Warning,
    Fault,
}

/// The ways of accessing memory that differ in what they race with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum AccessKind {
    Read,
    /// The access is a `volatile` read or an atomic load.
    VolatileRead,
    /// The access is an atomic function that may change the memory.
    Atomic,
    Write,
}

/// The part of a launch's shadow memory that describes one object.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Shadow {
    /// The object's position among the program's [origins](crate::checks::Origin).
    pub object: usize,
    pub size: ObjectSize,
    /// Whether the object is in local memory, so that each work-group has a shadow of its own.
    pub is_local: bool,
    pub contents: Contents,
}

/// What decides the size of an object.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ObjectSize {
    /// The object is the memory or the image that a launch gives to the parameter at this position.
    Argument(usize),
    Bytes(u64),
}

/// What a shadow holds.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Contents {
    /// For each `cell_bytes` of the object, `words` `ulong`s record the accesses so far. They start at zero.
    Accesses { cell_bytes: u64, words: u64 },
    /// For each byte of the object, one byte is zero if it has been written. They start with this value.
    Definedness(u8),
}

/// What a launch needs to know of an instrumented program.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Instrumentation {
    pub races: Option<Severity>,
    pub shadows: Vec<Shadow>,
    /// Whether the program tells work-groups apart, and so needs a known local size. Its work-items are then numbered one
    /// work-group after another, and otherwise row by row.
    pub has_groups: bool,
    /// The names of the variables that may be left unwritten. A byte of [definedness](Contents::Definedness) holds a position
    /// in this list plus one.
    pub unwritten: Vec<String>,
}

impl Instruments {
    /// A number that differs for any two sets of instruments.
    pub fn bits(self) -> u8 {
        let flags = [
            self.races.is_some(),
            self.races == Some(Severity::Fault),
            self.has_aliases,
            self.sanitizes,
            self.limits_loops,
        ];
        flags
            .into_iter()
            .fold(0, |bits, flag| bits << 1 | u8::from(flag))
    }
}

impl AccessKind {
    pub const ALL: [Self; 4] = [Self::Read, Self::VolatileRead, Self::Atomic, Self::Write];

    /// Whether accesses of these two kinds race if nothing orders them. Two writes do so only if their values differ.
    pub fn conflicts_with(self, other: Self) -> bool {
        matches!(
            (self.min(other), self.max(other)),
            (_, Self::Write) | (Self::Read, Self::Atomic)
        )
    }
}

/// How many consecutive cells are interleaved word by word, so that neighbouring work-items access neighbouring words. That halves
/// the time of their atomic operations on a GPU.
pub const CELLS_IN_BLOCK: u64 = 32;

impl Shadow {
    /// The bytes of the units in which this shadow's start is given: those of a cell, or 1.
    pub fn unit(&self) -> u64 {
        match self.contents {
            Contents::Accesses { words, .. } => 8 * words,
            Contents::Definedness(_) => 1,
        }
    }

    /// The bytes of this shadow for an object of `length` bytes, in one work-group if the object is local.
    pub fn bytes(&self, length: u64) -> u128 {
        match self.contents {
            Contents::Accesses { cell_bytes, .. } => {
                u128::from(length.div_ceil(cell_bytes)) * u128::from(self.unit())
            }
            Contents::Definedness(_) => length.into(),
        }
    }
}

/// The bits of an access's record that hold its site, in a program that has `site_count` checks.
pub fn site_bits(site_count: usize) -> u32 {
    usize::BITS - site_count.leading_zeros()
}

/// The bits that each coordinate of a pixel takes in the record of a race, for an image with this many axes.
pub fn coordinate_bits(axes: usize) -> u32 {
    (u64::BITS - PIXEL_BYTES.ilog2()) / axes.max(1) as u32
}
