//! A random kernel as a tree, with its launch.

use super::expression::{Expression, Type, Variable};
use super::memory::{Action, Object, Place, Space};
use super::parse::parse;

/// The memory that a barrier orders.
#[derive(Clone, Copy, PartialEq)]
pub enum Fence {
    Only(Space),
    Both,
}

/// What a statement does with its operands and its body.
#[derive(Clone, Copy)]
pub enum Kind {
    Declare(Type, Variable),
    Assign(Variable),
    /// Declares a pointer into the first object or the second. The operands are a condition and an offset for each.
    Point(usize, [Object; 2]),
    /// Adds its operand to a pointer.
    Advance(usize),
    SwapPointers(Space),
    /// The operands are the index, and a second number that the place or the action may need.
    Access(Place, Action),
    Barrier(Fence),
    /// Starts a copy, runs the body, and waits. The operands are the two offsets, the count, and the stride if there is one.
    Copy {
        to: Object,
        from: Object,
    },
    /// The body has one statement for each arm, and the second arm may be missing.
    If,
    /// The body has one statement for each case from 0 on. Those at even positions fall through to the next.
    Switch,
    /// The operands are the counter's first value, the condition, and the counter's next value.
    For(Type, Variable),
    While,
    DoWhile,
    Break,
    Continue,
    Return,
    Block,
    /// Runs the body in a helper function, which gets copies of the variables.
    Helper,
}

/// A statement, with the statements inside it.
#[derive(Clone)]
pub struct Statement {
    pub kind: Kind,
    pub operands: Vec<Expression>,
    pub body: Vec<Statement>,
}

impl Statement {
    pub fn new(kind: Kind, operands: &[&str], body: Vec<Self>) -> Self {
        let operands = operands.iter().map(|text| parse(text)).collect();
        Self {
            kind,
            operands,
            body,
        }
    }

    /// Returns a statement with no operand and no body.
    pub fn bare(kind: Kind) -> Self {
        Self::new(kind, &[], Vec::new())
    }

    pub fn block(body: Vec<Self>) -> Self {
        Self::new(Kind::Block, &[], body)
    }

    pub fn declare(ty: Type, name: &str, value: &str) -> Self {
        Self::new(
            Kind::Declare(ty, Variable::named(name)),
            &[value],
            Vec::new(),
        )
    }

    pub fn assign(name: &str, value: &str) -> Self {
        Self::new(Kind::Assign(Variable::named(name)), &[value], Vec::new())
    }

    /// Returns an `if` with one arm.
    pub fn when(condition: &str, body: Vec<Self>) -> Self {
        Self::new(Kind::If, &[condition], vec![Self::block(body)])
    }

    /// Whether the kind of this statement, or of one inside it, passes the test.
    pub fn contains(&self, test: fn(Kind) -> bool) -> bool {
        test(self.kind) || self.body.iter().any(|it| it.contains(test))
    }

    /// Whether this statement has a barrier or a copy.
    pub fn synchronises(&self) -> bool {
        self.contains(|kind| matches!(kind, Kind::Barrier(_) | Kind::Copy { .. }))
    }

    /// Calls `visit` on this statement and on each one inside it.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for statement in &mut self.body {
            statement.walk(visit);
        }
        visit(self);
    }
}

/// The most work-items in a launch, so that each has a stamp of its own.
pub const MAX_ITEMS: usize = 128;

/// The grid of a launch. In the dimensions that it lacks, its sizes are 1 and its offset is 0.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub dimensions: usize,
    pub local: [usize; 3],
    pub groups: [usize; 3],
    pub offset: [usize; 3],
    /// Whether the launch names its local size. If not, the kernel does not depend on it.
    pub has_local_size: bool,
}

impl Shape {
    pub fn global(&self) -> [usize; 3] {
        [0, 1, 2].map(|it| self.local[it] * self.groups[it])
    }

    pub fn group_size(&self) -> usize {
        self.local.iter().product()
    }

    pub fn group_count(&self) -> usize {
        self.groups.iter().product()
    }

    pub fn items(&self) -> usize {
        self.group_size() * self.group_count()
    }
}

/// A kernel with the numbers of its launch.
#[derive(Clone)]
pub struct Kernel {
    pub body: Statement,
    pub shape: Shape,
    /// The values of the scalar parameters that the kernel uses, which are the first ones.
    pub scalars: Vec<i64>,
    /// The elements of the buffer `data`. It starts with a permutation of the work-items' numbers.
    pub data: Vec<i32>,
}
