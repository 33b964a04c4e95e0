//! What a checked program asks of a launch, and what it records of a fault.

use crate::{Error, ErrorKind, Scalar, Span, counted};
use std::sync::Arc;

/// The `ulong`s of a record: the site as a `uint` and the origin as another, the offset, the length,
/// and the work-item's three ids. A site of 0 is no fault.
pub const RECORD_WORDS: usize = 6;

/// The offset of a pointer that an index has moved further than an offset can count.
pub const FAR_OFFSET: u64 = 1 << 62;

/// What the start of all `global` and `constant` memory is a multiple of: the size of `long16`.
pub const BUFFER_ALIGNMENT: u64 = 128;

/// One of the programs that are printed for a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variant {
    /// It checks what depends on data, and runs if the launch's numbers prove the rest.
    Lean,
    /// It checks every access.
    Full,
    /// It checks the device functions, and leaves the kernel's own code as it is.
    Functions,
}

/// A number that a launch knows, and a proof may rest on. Each has a parameter or a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Known {
    /// A scalar, a lane or a field, by its offset in bytes.
    Integer {
        parameter: usize,
        offset: u64,
        scalar: Scalar,
    },
    /// The bytes that a pointer leads to.
    Length(usize),
    /// An image's size along one of its axes.
    Side(usize, usize),
    /// A sampler's modes, as bits.
    Flags(usize),
    Dimensions,
    GlobalSize(usize),
    GlobalOffset(usize),
    /// These two differ if the driver chooses.
    LeastLocalSize(usize),
    MostLocalSize(usize),
}

/// What a function of images takes their channels to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channels {
    Float,
    Signed,
    Unsigned,
}

#[derive(Clone, Default)]
pub struct Use {
    /// Where it may be written.
    pub written: Option<Span>,
    /// For an image, how its channels are taken, and by which function.
    pub channels: Vec<(Channels, String)>,
}

/// A place where a fault can happen.
pub struct Site {
    pub span: Span,
    pub access: Access,
    /// Why the lean variant has it.
    pub reason: &'static str,
}

pub enum Access {
    /// This many bytes are read or written.
    Memory { writes: bool, bytes: u64 },
    /// The offset is the lane, and the length the count of lanes.
    Lane,
    /// The offset is 0 for a division by zero.
    Division,
    /// The offset has `x` and `y`, and the length `z`.
    Pixel {
        writes: bool,
        image: String,
        axes: usize,
    },
}

/// An object that pointers come from. The first is none, for the null pointer.
pub struct Origin {
    pub name: String,
    pub element_bytes: u64,
    /// Whether it is an array of arrays, whose innermost elements are counted.
    pub has_rows: bool,
}

impl Use {
    /// The error for the parameter `name`, if Rust lends it only for reading.
    pub fn refusal_of_write(&self, name: &str) -> Option<Arc<Error>> {
        let message = format!("this may write `{name}`, which Rust lends only for reading");
        let help = "take `const` or `read_only` off the parameter, so that it is lent as `&mut`";
        Some(ErrorKind::Unsafe.at(self.written?, message, help))
    }
}

impl Site {
    /// What happened, to follow "work-item 17".
    pub fn describe(&self, origin: Option<&Origin>, offset: u64, length: u64) -> String {
        let verb = |writes: bool| if writes { "wrote" } else { "read" };
        match (
            &self.access,
            origin.filter(|origin| !origin.name.is_empty()),
        ) {
            (Access::Lane, _) => {
                format!("chose lane {} of a vector that has {length}", offset as i64)
            }
            (Access::Division, _) if offset == 0 => "divided by zero".to_owned(),
            (Access::Division, _) => "divided the least integer by -1, which overflows".to_owned(),
            (
                Access::Pixel {
                    writes,
                    image,
                    axes,
                },
                _,
            ) => {
                let all =
                    [offset as i32, (offset >> 32) as i32, length as i32].map(|n| n.to_string());
                format!(
                    "{} `{image}` at ({}), which is outside it",
                    verb(*writes),
                    all[..*axes].join(", ")
                )
            }
            (&Access::Memory { writes, .. }, None) => {
                format!("{} through a null pointer", verb(writes))
            }
            (
                &Access::Memory { writes, bytes },
                Some(Origin {
                    name,
                    element_bytes,
                    has_rows,
                }),
            ) => {
                let (verb, size) = (verb(writes), (*element_bytes).max(1));
                let (offset, has) = (offset as i64, counted(length / size, "element"));
                let index = offset.div_euclid(size as i64);
                let is_inside = offset >= 0 && bytes <= length.saturating_sub(offset as u64);
                if is_inside {
                    format!(
                        "{verb} {bytes} bytes at byte {offset} of `{name}`, which is not aligned for them"
                    )
                } else if offset.unsigned_abs() >= FAR_OFFSET / 2 {
                    format!(
                        "{verb} `{name}` at an index that is past any memory, and `{name}` has {has}"
                    )
                } else if *has_rows {
                    format!(
                        "{verb} `{name}` at index {index} when its rows are laid end to end, but `{name}` has {has} in all"
                    )
                } else if offset.rem_euclid(size as i64) as u64 + bytes <= size {
                    format!("{verb} `{name}[{index}]`, but `{name}` has {has}")
                } else {
                    format!(
                        "{verb} {bytes} bytes from `{name}[{index}]` on, but `{name}` has {has} of {}",
                        counted(size, "byte")
                    )
                }
            }
        }
    }
}
