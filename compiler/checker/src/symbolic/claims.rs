//! Claims: the properties that must be proved for a check, or another safeguard in the emitted program, to be left out.

use super::terms::{TermId, Terms};
use crate::ir::{CheckId, ExpressionId, LabelId};
use clbind_model::Span;
use clbind_model::checks::Known;

/// Something that the emitted program does for safety's sake, and that can be left out if it is proved needless.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Precaution {
    Check(CheckId),
    /// This operator or pointer offset may overflow, so it is emitted in a form in which overflow is harmless.
    Wrapping(ExpressionId),
    /// The loop with this label may not end, so it has a side effect in each iteration, and perhaps an exit after a
    /// fault.
    Bound(LabelId),
}

/// The kind of property that is to be proved, which decides how a failure is explained.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Memory,
    /// A lane of a vector, or an integer coordinate of an image.
    Index,
    /// A read of an image at float coordinates, which only a sampler can keep inside.
    Sampler,
    Division,
    Overflow,
    LoopEnd,
}

/// What the prover must show about some terms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Goal {
    /// The value is from `least` to `most`.
    Within {
        value: TermId,
        least: TermId,
        most: TermId,
    },
    /// The offset in bytes is from 0 to `most`, and both it and `base` are multiples of `align`.
    Inside {
        offset: TermId,
        most: TermId,
        base: TermId,
        align: u64,
    },
    /// The condition, which speaks of `value`, does not hold.
    Never { condition: TermId, value: TermId },
    /// The loop at this position in [`Terms::loops`] ends.
    Ends(usize),
}

/// A property to prove: `goal` is met wherever `guard` holds. A check or another safeguard can be left out if all of
/// its claims hold. A safeguard in a helper function has separate claims for each call.
pub struct Claim {
    pub precaution: Precaution,
    pub topic: Topic,
    pub span: Span,
    /// A condition that holds wherever the goal must be met.
    pub guard: TermId,
    pub goal: Goal,
    /// The position in [`Terms::loops`] of the innermost loop around the precaution.
    pub innermost_loop: Option<usize>,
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
}

impl Goal {
    /// The term whose value the goal is about.
    pub fn subject(self, terms: &Terms) -> TermId {
        match self {
            Self::Within { value, .. } | Self::Never { value, .. } => value,
            Self::Inside { offset, .. } => offset,
            Self::Ends(position) => terms.loops[position].iterations,
        }
    }

    /// All terms that the goal names.
    pub fn operands(self, terms: &Terms) -> Vec<TermId> {
        match self {
            Self::Within { value, least, most } => vec![value, least, most],
            Self::Inside {
                offset, most, base, ..
            } => vec![offset, most, base],
            Self::Never { condition, value } => vec![condition, value],
            Self::Ends(position) => {
                let repeated = &terms.loops[position];
                [&repeated.carried[..], &[repeated.iterations]].concat()
            }
        }
    }
}
