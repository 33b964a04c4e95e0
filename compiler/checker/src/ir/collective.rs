//! The functions that the work-items of a work-group or a sub-group call together.

use super::{
    Builder, BuiltinKind, ExpressionId, ExpressionKind, Numeric, Statement, StatementKind,
};
use clbind_model::{Number, Scalar};

/// The work-items that take part in a barrier or a collective function. What holds for a work-group also holds for each
/// of its sub-groups, so it is the greater one.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum Group {
    SubGroup,
    WorkGroup,
}

/// What a call of the kind [`BuiltinKind::Collective`] does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collective {
    /// The call is `sub_group_barrier`.
    Barrier,
    /// The call combines the work-items' values.
    Combine {
        operator: Combination,
        outcome: Outcome,
        /// Set if only the truth of each value counts.
        is_vote: bool,
    },
    /// All work-items get the value of the one whose ids follow the value. Those ids must be the same for all.
    Broadcast,
    /// Each work-item gets the value of the one whose id in the sub-group it passes.
    Shuffle,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combination {
    Add,
    Min,
    Max,
}

/// Which total a work-item gets, if each combines its own value with those of all earlier work-items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Own,
    Previous,
    Last,
}

impl Group {
    pub const BOTH: [Self; 2] = [Self::WorkGroup, Self::SubGroup];

    /// The work-items that call the built-in function with this name together.
    pub fn of_function(name: &str) -> Self {
        if name.contains("sub_group") {
            Self::SubGroup
        } else {
            Self::WorkGroup
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::SubGroup => "sub-group",
            Self::WorkGroup => "work-group",
        }
    }

    /// The start of the names of this group's collective functions.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::SubGroup => "sub_group",
            Self::WorkGroup => "work_group",
        }
    }
}

impl Collective {
    /// Returns the meaning of a function, unless it is not known.
    pub fn named(name: &str) -> Option<Self> {
        let (_, function) = name.split_once("_group_")?;
        let (outcome, operator) = match function {
            "barrier" => return Some(Self::Barrier),
            "broadcast" => return Some(Self::Broadcast),
            "shuffle" => return Some(Self::Shuffle),
            "all" => (Outcome::Last, "min"),
            "any" => (Outcome::Last, "max"),
            _ => match function.rsplit_once('_')? {
                ("reduce", operator) => (Outcome::Last, operator),
                ("scan_inclusive", operator) => (Outcome::Own, operator),
                ("scan_exclusive", operator) => (Outcome::Previous, operator),
                _ => return None,
            },
        };
        Some(Self::Combine {
            operator: match operator {
                "add" => Combination::Add,
                "min" => Combination::Min,
                "max" => Combination::Max,
                _ => return None,
            },
            outcome,
            is_vote: matches!(function, "all" | "any"),
        })
    }
}

impl Combination {
    /// The value that changes no total, which an exclusive scan gives the first work-item.
    pub fn identity(self, builder: &mut Builder<'_>, ty: Numeric) -> ExpressionId {
        let infinity = match (self, ty.is_float()) {
            (Self::Add, _) => return builder.zero(ty.into()),
            (Self::Min, false) => return builder.number(Number::range(ty.scalar).1, ty),
            (Self::Max, false) => return builder.number(Number::range(ty.scalar).0, ty),
            (Self::Min, true) => "INFINITY",
            (Self::Max, true) => "(-INFINITY)",
        };
        let literal = ExpressionKind::Literal(infinity.into());
        let float = builder.expression(literal, Numeric::scalar(Scalar::Float));
        builder.convert(float, ty)
    }
}

impl Statement {
    /// The name of the barrier, the collective function or the copy that this statement stands for, if work-items must
    /// reach it together. Calls of the module's functions do not count.
    pub fn synchronizing_function(&self) -> Option<&std::sync::Arc<str>> {
        match &self.kind {
            StatementKind::Converge(name) => Some(name),
            StatementKind::Builtin(call) => match call.kind {
                BuiltinKind::Barrier | BuiltinKind::Collective => Some(&call.name),
                BuiltinKind::Memory
                | BuiltinKind::Atomic
                | BuiltinKind::Fence
                | BuiltinKind::ImageRead
                | BuiltinKind::ImageWrite
                | BuiltinKind::Print
                | BuiltinKind::Instrument
                | BuiltinKind::Assembly { .. } => None,
            },
            _ => None,
        }
    }

    /// Whether work-items must reach this statement together, or one inside it.
    pub fn has_barrier(&self) -> bool {
        super::contains(std::slice::from_ref(self), &mut |it| {
            it.synchronizing_function().is_some()
        })
    }
}
