//! What must hold for a check to be left out.

use crate::terms::{Id, Terms};
use clbind_model::Span;
use clbind_model::checks::Known;
use clbind_syntax::tree::{ExpressionId, Loop};

/// Something that the printed program does for safety's sake.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Check {
    /// Of an lvalue, a built-in function's pointer, or the call of a function of images.
    Access(ExpressionId),
    Lane(ExpressionId),
    Division(ExpressionId),
    /// Signed arithmetic is printed as unsigned.
    Overflow(ExpressionId),
    /// An index is kept from wrapping when it becomes bytes.
    Bytes(ExpressionId),
    /// The loop at this address gets a side effect.
    End(usize),
}

impl Check {
    pub fn end(it: &Loop) -> Self {
        Self::End(std::ptr::from_ref(it).addr())
    }

    /// Whether it can find a fault.
    pub fn has_site(self) -> bool {
        matches!(self, Self::Access(_) | Self::Lane(_) | Self::Division(_))
    }
}

#[derive(Clone, Copy)]
pub enum Goal {
    /// The value is from `least` to `most`.
    Within { value: Id, least: Id, most: Id },
    /// The offset is from 0 to `most`, and it and `base` are multiples of `align`.
    Inside {
        offset: Id,
        most: Id,
        base: Id,
        align: u64,
    },
    /// The condition, which speaks of `value`, does not hold.
    Never { condition: Id, value: Id },
    /// The loop ends.
    Ends(usize),
}

/// A check can be left out if all of its claims hold. One in a helper has claims for each call.
pub struct Claim {
    pub check: Check,
    pub span: Span,
    /// What holds where the check is made.
    pub guard: Id,
    pub goal: Goal,
    /// The innermost loop around it.
    pub within: Option<usize>,
    /// The names of what is accessed, and the bytes of one element.
    pub object: (String, u64),
}

/// All that the prover knows of a kernel.
#[derive(Default)]
pub struct Claims {
    pub terms: Terms,
    pub list: Vec<Claim>,
    /// What [`Term::Known`](crate::terms::Term::Known) indexes.
    pub known: Vec<Known>,
}

impl Goal {
    /// The term that it is about.
    pub fn subject(self, terms: &Terms) -> Id {
        match self {
            Self::Within { value, .. } | Self::Never { value, .. } => value,
            Self::Inside { offset, .. } => offset,
            Self::Ends(it) => terms.loops[it].turns,
        }
    }

    pub fn operands(self, terms: &Terms) -> Vec<Id> {
        match self {
            Self::Within { value, least, most } => vec![value, least, most],
            Self::Inside {
                offset, most, base, ..
            } => vec![offset, most, base],
            Self::Never { condition, value } => vec![condition, value],
            Self::Ends(it) => [&terms.loops[it].carried[..], &[terms.loops[it].turns]].concat(),
        }
    }
}
