//! Finds the races among the accesses that the model has recorded for one object.

use super::memory::Space;
use std::ops::Range;

/// Who in a work-group makes an access.
#[derive(Clone, Copy, PartialEq)]
pub enum Party {
    Item(usize),
    Copy,
}

/// What an access does to its bytes.
#[derive(Clone, Copy)]
pub enum Effect {
    Read,
    VolatileRead,
    /// Two writes store the same bytes just if their numbers are equal.
    Write(usize),
    /// A copy writes values that the model does not know.
    Copied,
    Update,
    Atomic,
    /// An atomic that writes only if it finds a certain value.
    Exchange,
}

/// One access of one party.
pub struct Touch {
    pub bytes: Range<usize>,
    pub group: usize,
    pub party: Party,
    /// The barrier interval, which counts only the barriers with the fence of the object's space.
    pub interval: usize,
    pub effect: Effect,
}

/// Whether some memory races. The verdict on a launch is the greatest of those on its objects.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Clean,
    Racy,
    /// Whether Oclgrind sees a race depends on the values in memory, or on the order of writes. Such a kernel is not used.
    Unclear,
}

/// Judges the accesses to one object, and leaves them in another order.
pub fn verdict(space: Space, touches: &mut [Touch]) -> Verdict {
    let instance = |touch: &Touch| match space {
        Space::Global => 0,
        Space::Local => touch.group,
    };
    touches.sort_by_key(|touch| (instance(touch), touch.bytes.start));
    let mut has_equal_writes = false;
    let mut has_unequal_writes = false;
    let mut has_overwrites = false;
    let mut has_unknown_writes = false;
    for (position, first) in touches.iter().enumerate() {
        for second in &touches[position + 1..] {
            if instance(second) != instance(first) || second.bytes.start >= first.bytes.end {
                break;
            }
            let is_ordered = first.group == second.group
                && (first.party == second.party || first.interval != second.interval);
            use Effect::*;
            match (first.effect, second.effect) {
                (Write(one), Write(other)) if is_ordered => has_overwrites |= one != other,
                _ if is_ordered => {}
                (Read | VolatileRead, Read | VolatileRead)
                | (Atomic | Exchange | VolatileRead, Atomic | Exchange | VolatileRead) => {}
                (Write(one), Write(other)) if one == other => has_equal_writes = true,
                (Write(_), Write(_)) => has_unequal_writes = true,
                (Write(_), Copied) | (Copied, Write(_)) | (Read, Exchange) | (Exchange, Read) => {
                    has_unknown_writes = true
                }
                // Two copies count here too, since a work-group fills its memory with stamps before it copies it out.
                _ => return Verdict::Racy,
            }
        }
    }
    // Oclgrind compares only the first value that a work-item or a work-group stores in a byte.
    let may_be_hidden = has_equal_writes && has_overwrites;
    match (has_unequal_writes, has_unknown_writes) {
        (true, _) if !may_be_hidden => Verdict::Racy,
        (false, false) => Verdict::Clean,
        _ => Verdict::Unclear,
    }
}
