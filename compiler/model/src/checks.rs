//! What a checked program asks of a launch, and what it records of a fault.

use crate::instruments::{AccessKind, Instruments};
use crate::{Error, ErrorKind, Scalar, Span, counted};
use std::borrow::Cow;
use std::sync::Arc;

/// The number of `ulong`s in a fault's record. The first holds two `uint`s: the number of the check that failed, which
/// is 0 if there was no fault, and the number of the object that was accessed. Then come the offset, the length, and
/// the work-item's three global ids.
pub const RECORD_WORDS: usize = 6;

/// The number of consecutive records that a launch of an instrumented program has: one for each [`Rank`].
pub const RANKS: usize = 3;

/// The kinds of fault, in the order in which they are reported. Each may be the cause of those after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rank {
    /// The fault has changed what the kernel computes, as a skipped access does.
    Safety,
    Race,
    /// The fault is one of the sanitizer's, other than a race.
    Sanitizer,
}

/// The greatest step that a pointer takes. A larger step is replaced with this one, so that it cannot wrap around, and
/// still leads outside any memory.
pub const FAR_OFFSET: u64 = 1 << 62;

/// The alignment of the start of every buffer, which is the size of `long16`.
pub const BUFFER_ALIGNMENT: u64 = 128;

/// The greatest alignment of a private variable, which is that of `long16`. A greater one would need padding on the
/// stack, which the estimate of private memory does not count.
pub const MAX_PRIVATE_ALIGNMENT: u64 = 128;

/// One of the programs that the checker makes for a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// The program that checks only what depends on the contents of memory. It runs if the launch's arguments and sizes
    /// prove that the other checks would pass.
    Lean,
    /// The lean program with some classes of safeguards put back, for a launch that cannot prove those needless. Each
    /// bit stands for a class, such as the checks of one argument.
    Partial(u64),
    /// The program that checks every access.
    Full,
    /// The full program, which also looks for mistakes that stay inside memory.
    Instrumented(Instruments),
    /// The program that checks the device functions, and leaves the kernel's own code as it is.
    Functions,
}

/// The class of a [partial variant](Variant::Partial) that takes an [offset](ExtraParameter::Offset) for each buffer. On a
/// GPU the lean variant takes none, since an offset makes each address cost more there.
pub const OFFSETS_CLASS: u64 = 1;

/// The class of a [partial variant](Variant::Partial) that has no `restrict`, so that its arguments may overlap.
pub const OVERLAP_CLASS: u64 = 2;

impl Variant {
    /// Whether the program must be right for arguments that overlap.
    pub fn allows_overlap(self) -> bool {
        !self.is_lean() || self.kept() & OVERLAP_CLASS != 0
    }

    /// Whether the program leaves out what a launch must then prove needless.
    pub fn is_lean(self) -> bool {
        matches!(self, Self::Lean | Self::Partial(_))
    }

    /// The classes of safeguards that a lean program keeps, even if a launch might prove them needless.
    pub fn kept(self) -> u64 {
        match self {
            Self::Partial(kept) => kept,
            Self::Lean | Self::Full | Self::Instrumented(_) | Self::Functions => 0,
        }
    }

    /// What the program looks for besides the faults of the full variant, if it is instrumented.
    pub fn instruments(self) -> Option<Instruments> {
        match self {
            Self::Instrumented(instruments) => Some(instruments),
            Self::Lean | Self::Partial(_) | Self::Full | Self::Functions => None,
        }
    }
}

/// A parameter that a checked program has after those of its kernel. A `usize` in it is the position of one of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum ExtraParameter {
    /// A `uint` with the flags of a sampler, or with the width of an `image1d_buffer_t`.
    Extent(usize),
    /// A `ulong` with the length of memory in bytes.
    Length(usize),
    /// A `ulong` that says how many bytes into its buffer the memory starts.
    Offset(usize),
    /// A `uint` with a bit for each object in local memory that the kernel clears. If an object's bit is set,
    /// the launch has proved that each read of it follows a store, and it is left as it is.
    Uncleared,
    /// The buffer of fault records.
    Records,
    /// A `uint` with the index of the record that the launch writes.
    RecordIndex,
    /// The buffer of shadow memory, which may be null if no shadow is used.
    ShadowMemory,
    /// A `ulong` that says how many [units](crate::instruments::Shadow::unit) into that buffer the shadow with this position starts, or else
    /// [`NOT_WATCHED`](crate::instruments::NOT_WATCHED).
    ShadowStart(usize),
    /// A `ulong` with the global size in this dimension, of the whole grid even if that is launched in parts.
    WholeSize(usize),
    /// A `ulong` with the number that the whole grid's first work-item would have, if the grid reached back to the origin.
    FirstItem,
    /// A `ulong` with the most iterations that a work-item may make.
    LoopLimit,
    /// The grid of a kernel that runs its work-groups as loops. It is the last parameter.
    Grid,
}

/// The memory of a work-group that runs as loops.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct GroupLayout {
    /// The most work-items that a work-group may have. It is 0 if not even one fits the stack.
    pub max_group_size: u64,
    /// The local size that `reqd_work_group_size` demands.
    pub required_size: Option<[u64; 3]>,
    /// The number of work-items in a whole sub-group, or `None` if each row of the work-group is one.
    pub sub_group_size: Option<u64>,
    /// The stack that a work-group of one work-item needs.
    pub private_bytes: u64,
    /// The bytes of the `local` variables.
    pub local_bytes: u64,
    /// Whether some variable is kept in an array that has an element for each work-item.
    pub has_arrays: bool,
    /// Whether the kernel cannot tell which work-items share a work-group. Its local size then need not divide the grid.
    pub ignores_groups: bool,
}

/// A number that a launch knows, and that a proof may rest on. A `usize` in it is the position of a parameter or, for
/// the sizes of the grid, a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Known {
    /// An argument that is an integer, or a lane or a field of an argument, by its offset in bytes.
    Integer {
        parameter: usize,
        offset: u64,
        scalar: Scalar,
    },
    /// The length in bytes of the memory that a pointer parameter is given.
    Length(usize),
    /// The size of an image parameter along one of its axes.
    Side(usize, usize),
    /// The modes of a sampler parameter, as bits.
    Flags(usize),
    /// The number of the grid's dimensions.
    Dimensions,
    GlobalSize(usize),
    GlobalOffset(usize),
    /// The least that the local size can be. It differs from the most only if the driver chooses the size.
    LeastLocalSize(usize),
    /// The most that the local size can be. It differs from the least only if the driver chooses the size.
    MostLocalSize(usize),
}

/// What a function such as `read_imagef` takes an image's channels to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Channels {
    Float,
    Signed,
    Unsigned,
}

/// What a kernel may do with one of its parameters.
#[derive(Clone, Default)]
pub struct Use {
    /// The first place where the kernel may write the parameter's memory or image.
    pub written: Option<Span>,
    /// Whether the kernel may read the parameter's memory. This is not known for an image.
    pub is_read: bool,
    /// For an image, each way in which its channels are taken, with the name of a function that takes them so.
    pub channels: Vec<(Channels, String)>,
    /// If the program can be given the whole buffer of a view, the number of which the view's offset must be a multiple. It is 0
    /// if the program takes no [offset](ExtraParameter::Offset).
    pub offset_alignment: Option<u64>,
}

/// A check in a checked program, which is a place where a fault can happen.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Site {
    pub span: Span,
    pub operation: Operation,
    /// Why this check could not be left out of the lean variant, the program that omits the checks which a launch can
    /// prove.
    pub reason: Cow<'static, str>,
}

/// The operation that a check guards. It decides what the offset and the length mean in the record of a fault there.
#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Operation {
    /// A read or a write of `bytes` bytes. The offset counts in steps of `unit_bytes`, and the length counts bytes.
    Memory {
        writes: bool,
        bytes: u64,
        unit_bytes: u64,
    },
    /// The choice of a vector's lane. The offset is the lane, and the length is the count of lanes.
    Lane,
    /// The choice of a work-item in a broadcast or a shuffle. The offset is its id, and the length is their count.
    WorkItem,
    /// A barrier or a collective function with this name, in a "work-group" or a "sub-group". The offset is the site of
    /// the one that the work-item has passed by.
    Barrier { name: String, group: String },
    /// An asynchronous copy that some work-items do not reach.
    Copy,
    /// An integer division. The offset is 0 for a division by zero, and 1 for an overflow.
    Division,
    /// A read or a write of an image that has `axes` coordinates. The offset has `x` and `y`, and the length has `z`.
    Pixel {
        writes: bool,
        image: String,
        axes: usize,
    },
    /// The start of a loop's iteration. The offset is the number of iterations that the work-item has begun.
    Iteration,
    /// An access that is watched for races. The offset counts bytes, and the length is the record of the other access. For an
    /// image, `axes` is not 0, and the offset has the pixel's coordinates.
    Watched {
        kind: AccessKind,
        is_asynchronous: bool,
        axes: usize,
    },
    /// A barrier that the race detector counts. The offset is the most that it can count.
    CountedBarrier,
    /// The use of a value that may not have been written. The offset is the definedness of one of its bytes.
    Use,
    /// The choice of an element in an inner array, which this phrase names. The offset is the index, and the length is the
    /// array's.
    InnerElement(String),
}

impl Operation {
    pub fn rank(&self) -> Rank {
        match self {
            Self::Watched { .. } | Self::CountedBarrier => Rank::Race,
            Self::Use | Self::InnerElement(_) => Rank::Sanitizer,
            Self::Memory { .. }
            | Self::Lane
            | Self::WorkItem
            | Self::Barrier { .. }
            | Self::Copy
            | Self::Division
            | Self::Pixel { .. }
            | Self::Iteration => Rank::Safety,
        }
    }
}

/// An object that pointers refer to, as a fault's message describes it.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Origin {
    pub name: String,
    pub element_bytes: u64,
    /// Whether the object is an array of arrays, whose innermost elements are counted.
    pub has_rows: bool,
}

impl Use {
    /// The error for the parameter `name`, if the kernel may write it though Rust lends it only for reading.
    pub fn refusal_of_write(&self, name: &str) -> Option<Arc<Error>> {
        let message = format!("this may write `{name}`, which Rust lends only for reading");
        let help = "take `const` or `read_only` off the parameter, so that it is lent as `&mut`";
        Some(ErrorKind::Unsafe.at(self.written?, message, help))
    }
}

fn past_tense(writes: bool) -> &'static str {
    if writes { "wrote" } else { "read" }
}

impl Site {
    /// Whether this check finds work-items that are out of step, and guards no access.
    pub fn is_barrier(&self) -> bool {
        matches!(self.operation, Operation::Barrier { .. } | Operation::Copy)
    }

    /// Says what happened, in words that follow "work-item 17". `origin` is the object that was accessed, or `None` for
    /// the null pointer. `offset` and `length` are those of the fault's record, and `unwritten` has the names of the
    /// variables that may be left unwritten.
    pub fn describe(
        &self,
        origin: Option<&Origin>,
        unwritten: &[String],
        offset: u64,
        length: u64,
    ) -> String {
        match self.operation {
            Operation::Iteration => {
                let limit = counted(offset.saturating_sub(1), "iteration");
                format!("was still in this loop after {limit} in all, which is the queue's limit")
            }
            Operation::Watched {
                kind,
                is_asynchronous,
                ..
            } => match (kind, is_asynchronous) {
                (AccessKind::Atomic, _) => "changed it atomically",
                (AccessKind::Write, false) => "wrote it",
                (AccessKind::Write, true) => "wrote it in an asynchronous copy",
                (AccessKind::Read | AccessKind::VolatileRead, false) => "read it",
                (AccessKind::Read | AccessKind::VolatileRead, true) => {
                    "read it in an asynchronous copy"
                }
            }
            .to_owned(),
            Operation::CountedBarrier => format!(
                "passed more than {offset} barriers, which is more than the race detector can count. Do less in each launch, or allow races"
            ),
            Operation::Use => match unwritten.get((offset as usize).wrapping_sub(1)) {
                Some(name) => format!("used a value from `{name}` that nothing had written"),
                None => "used a value that nothing had written".to_owned(),
            },
            Operation::InnerElement(ref array) => {
                let count = counted(length, "element");
                format!("used index {} of {array}, which has {count}", offset as i64)
            }
            Operation::Lane => {
                format!("chose lane {} of a vector that has {length}", offset as i64)
            }
            Operation::WorkItem => {
                let count = counted(length, "work-item");
                format!(
                    "asked for the value of work-item {offset}, but there are only {count} to choose from"
                )
            }
            Operation::Barrier {
                ref name,
                ref group,
            } => format!(
                "reached this `{name}`, but had passed by a barrier that others of its {group} reached"
            ),
            Operation::Copy => {
                "reached this copy without some of its work-group, but all must take part"
                    .to_owned()
            }
            Operation::Division if offset == 0 => "divided by zero".to_owned(),
            Operation::Division => "divided the least integer by -1, which overflows".to_owned(),
            Operation::Pixel {
                writes,
                ref image,
                axes,
            } => {
                let all =
                    [offset as i32, (offset >> 32) as i32, length as i32].map(|n| n.to_string());
                let coordinates = all[..axes].join(", ");
                format!(
                    "{} `{image}` at ({coordinates}), which is outside it",
                    past_tense(writes)
                )
            }
            Operation::Memory {
                writes,
                bytes,
                unit_bytes,
            } => {
                let verb = past_tense(writes);
                let byte_offset = (offset as i64).saturating_mul(unit_bytes as i64);
                match origin {
                    Some(origin) => format!(
                        "{verb} {}",
                        origin.describe_access(byte_offset, bytes, length)
                    ),
                    None => format!("{verb} through a null pointer"),
                }
            }
        }
    }
}

impl Origin {
    /// Describes a faulty access of `bytes` at `offset` in this object, which has `length` bytes.
    fn describe_access(&self, offset: i64, bytes: u64, length: u64) -> String {
        let name = &self.name;
        let size = self.element_bytes.max(1);
        let count = counted(length / size, "element");
        let index = offset.div_euclid(size as i64);
        if offset >= 0 && (offset as u64).saturating_add(bytes) <= length {
            format!("{bytes} bytes at byte {offset} of `{name}`, which is not aligned for them")
        } else if offset.unsigned_abs() >= FAR_OFFSET / 2 {
            format!("`{name}` at an index that is past any memory, and `{name}` has {count}")
        } else if self.has_rows {
            format!(
                "`{name}` at index {index} when its rows are laid end to end, but `{name}` has {count} in all"
            )
        } else if offset.rem_euclid(size as i64) as u64 + bytes <= size {
            format!("`{name}[{index}]`, but `{name}` has {count}")
        } else {
            let each = counted(size, "byte");
            format!("{bytes} bytes from `{name}[{index}]` on, but `{name}` has {count} of {each}")
        }
    }
}
