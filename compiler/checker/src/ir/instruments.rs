//! The parts of the IR that only an instrumented kernel has.

use super::{
    Argument, Builder, BuiltinCall, BuiltinKind, ExpressionId, ExpressionKind, Numeric, ObjectId,
    PointerPart, StatementKind,
};
use clbind_model::instruments::{AccessKind, Instrumentation};
use rustc_hash::FxHashMap;

/// The number of kinds of memory that a barrier can fence. A work-item counts the barriers for each apart.
pub const FENCE_KINDS: usize = 3;

/// The definedness of bytes that are not tracked is at this address. They always count as written.
pub const NOWHERE: u64 = u64::MAX;

/// What the emitter needs to know of an instrumented kernel.
#[derive(Default)]
pub struct Instrumented {
    pub interface: Instrumentation,
    /// What the shadow of each object that is watched for races holds.
    pub cells: FxHashMap<ObjectId, Cells>,
    /// Whether the race detector counts barriers of work-groups.
    pub counts_group_barriers: bool,
    /// Whether the race detector counts barriers of sub-groups.
    pub counts_sub_group_barriers: bool,
    /// How many bytes each work-item needs for the definedness of its private variables.
    pub definedness_bytes: u64,
    pub limits_loops: bool,
}

/// The layout of an object's shadow. Each cell has two records for each kind of access, and then a word for the values of
/// writes, if those are among the kinds.
#[derive(Clone)]
pub struct Cells {
    /// The position of the shadow in [`Instrumentation::shadows`].
    pub shadow: usize,
    /// How many bytes of the object one cell stands for. Each access reaches only whole cells.
    pub bytes: u64,
    pub kinds: Vec<AccessKind>,
    /// The position, among a barrier's flags, of the fence that orders the object's accesses.
    pub fence: usize,
}

/// Consecutive bytes of an access that is watched for races.
#[derive(Clone)]
pub struct WatchedAccess {
    pub object: ObjectId,
    pub kind: AccessKind,
    pub is_asynchronous: bool,
    /// A `ulong` with the number of the object that is really accessed. Nothing is watched unless that is `object`.
    pub origin: ExpressionId,
    /// A `ulong` that says where the access starts, in steps of `unit` bytes. It may be outside the object.
    pub index: ExpressionId,
    pub unit: u64,
    /// A `ulong` with the length of the object in bytes.
    pub length: ExpressionId,
    /// The watched bytes, counted from the start of the access.
    pub bytes: std::ops::Range<u64>,
    /// The whole value that a write stores.
    pub value: Option<ExpressionId>,
    /// For an image, the number of its axes, and a `ulong` with the coordinates as a report shows them.
    pub pixel: Option<(usize, ExpressionId)>,
}

impl Instrumented {
    /// The private memory that each work-item needs for the instruments.
    pub fn bytes_for_work_item(&self) -> u64 {
        const COUNTER_BYTES: u64 = 32;
        self.definedness_bytes.saturating_add(COUNTER_BYTES)
    }
}

impl Cells {
    /// The position in a cell of the first record for a kind of access, if the cell has one.
    pub fn position(&self, kind: AccessKind) -> Option<usize> {
        Some(2 * self.kinds.iter().position(|&it| it == kind)?)
    }

    pub fn words(&self) -> u64 {
        2 * self.kinds.len() as u64 + u64::from(self.kinds.contains(&AccessKind::Write))
    }
}

impl WatchedAccess {
    pub(super) fn operands_mut(&mut self) -> Vec<&mut ExpressionId> {
        let mut operands = vec![&mut self.origin, &mut self.index, &mut self.length];
        operands.extend(&mut self.value);
        operands.extend(self.pixel.as_mut().map(|(_, coordinates)| coordinates));
        operands
    }
}

impl Builder<'_> {
    /// Adds a call of the function that the section `name` of `instruments.cl` defines, and returns its `ulong`.
    pub fn instrument(&mut self, name: &str, arguments: &[ExpressionId]) -> ExpressionId {
        let result = self.temporary(Numeric::ULONG.into());
        self.push(StatementKind::Builtin(BuiltinCall {
            result: Some(result),
            name: name.into(),
            kind: BuiltinKind::Instrument,
            arguments: arguments.iter().copied().map(Argument::Value).collect(),
            guards: Vec::new(),
        }));
        self.variable(result)
    }

    /// A constant `ulong`.
    pub fn ulong(&mut self, value: u64) -> ExpressionId {
        self.number(value.into(), Numeric::ULONG)
    }

    pub fn part(&mut self, part: PointerPart, pointer: ExpressionId) -> ExpressionId {
        self.expression(ExpressionKind::Part(part, pointer), Numeric::ULONG)
    }
}
