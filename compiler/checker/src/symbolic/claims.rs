//! Claims: the properties that must be proved for a check, or another safeguard in the emitted program, to be left out.

use super::terms::{TermId, Terms};
use super::{LocalAccesses, Sharing};
use crate::ir::{CheckId, ExpressionId, Group, LabelId, ObjectId};
use clbind_model::Span;
use clbind_model::checks::Known;

/// Something that the emitted program does for safety's sake, and that can be left out if it is proved needless.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Precaution {
    Check(CheckId),
    /// The accesses that this check guards may be misaligned, so they are emitted in a form that works at any address.
    Alignment(CheckId),
    /// This operator or pointer offset may overflow, so it is emitted in a form in which overflow is harmless.
    Wrapping(ExpressionId),
    /// The loop with this label may not end, so it has a side effect in each iteration, and perhaps an exit after a
    /// fault.
    Bound(LabelId),
    /// The work-items may be out of step at a barrier, so they settle that on the device.
    Vote,
}

/// The kind of property that is to be proved, which decides how a failure is explained.
#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Topic {
    Memory,
    /// A lane of a vector, the id of a work-item, or an integer coordinate of an image.
    Index,
    /// A read of an image at float coordinates, which only a sampler can keep inside.
    Sampler,
    Division,
    Overflow,
    LoopEnd,
    Alignment,
    Barrier,
}

/// What the prover must show about some terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub enum Goal {
    /// The value is from `least` to `most`.
    Within {
        value: TermId,
        least: TermId,
        most: TermId,
    },
    /// The offset in bytes is from 0 to `most`.
    Inside { offset: TermId, most: TermId },
    /// Both the offset in bytes and `base` are multiples of `align`.
    Aligned {
        offset: TermId,
        base: TermId,
        align: u64,
    },
    /// The value is the same for all work-items of a group that are in step.
    Uniform { value: TermId, group: Group },
    /// The condition, which speaks of `value`, does not hold.
    Never { condition: TermId, value: TermId },
    /// The loop at this position in [`Terms::loops`] ends.
    Ends(usize),
}

/// A property to prove: `goal` is met wherever `guard` holds. A check or another safeguard can be left out if all of
/// its claims hold. A safeguard in a helper function has separate claims for each call.
#[derive(Clone, serde::Serialize, serde::Deserialize)]
pub struct Claim {
    pub precaution: Precaution,
    pub topic: Topic,
    pub span: Span,
    /// A condition that holds wherever the goal must be met.
    pub guard: TermId,
    pub goal: Goal,
    /// The position in [`Terms::loops`] of the innermost loop around the precaution.
    pub innermost_loop: Option<usize>,
    /// The first of the objects that may be accessed.
    pub object: Option<ObjectId>,
    /// The names of the objects that may be accessed, for messages.
    pub object_names: String,
    /// The size of those objects' elements, for messages.
    pub element_bytes: u64,
}

/// All that the prover knows of a kernel.
#[derive(Default)]
pub struct Claims {
    pub terms: Terms,
    pub list: Vec<Claim>,
    /// The launch's arguments, lengths and grid sizes that the terms name, in the order in which
    /// [`Term::Known`](super::Term::Known) counts them.
    pub known: Vec<Known>,
    pub local: LocalAccesses,
    pub sharing: Sharing,
}

impl Claim {
    /// The class of this claim's precaution, as a mask with one bit. If a launch cannot prove a claim, it runs a program in
    /// which that whole class is put back. The checks of each object are a class, as far as there are bits.
    pub fn class(&self) -> u64 {
        // The lowest bits are `OFFSETS_CLASS` and `OVERLAP_CLASS`.
        const FIXED_CLASSES: usize = 7;
        let bit = match (self.precaution, self.object) {
            (Precaution::Vote, _) => 2,
            (Precaution::Wrapping(_), _) => 3,
            (Precaution::Bound(_), _) => 4,
            (Precaution::Alignment(_), _) => 5,
            (Precaution::Check(_), None) => 6,
            (Precaution::Check(_), Some(object)) => {
                FIXED_CLASSES + object.index() % (u64::BITS as usize - FIXED_CLASSES)
            }
        };
        1 << bit
    }
}

impl Goal {
    /// The term whose value the goal is about.
    pub fn subject(self, terms: &Terms) -> TermId {
        match self {
            Self::Within { value, .. }
            | Self::Never { value, .. }
            | Self::Uniform { value, .. } => value,
            Self::Inside { offset, .. } | Self::Aligned { offset, .. } => offset,
            Self::Ends(position) => terms.loops[position].iterations,
        }
    }

    /// All terms that the goal names.
    pub fn operands(self, terms: &Terms) -> Vec<TermId> {
        match self {
            Self::Within { value, least, most } => vec![value, least, most],
            Self::Inside { offset, most } => vec![offset, most],
            Self::Aligned { offset, base, .. } => vec![offset, base],
            Self::Uniform { value, .. } => vec![value],
            Self::Never { condition, value } => vec![condition, value],
            Self::Ends(position) => {
                let repeated = &terms.loops[position];
                [&repeated.carried[..], &[repeated.iterations]].concat()
            }
        }
    }
}
