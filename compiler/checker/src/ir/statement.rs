//! Statements, which are structured. All effects are statements, in the order in which they happen.
//!
//! A statement that has a `result` declares that variable. A declaration's scope is the rest of its block.

use super::{ExpressionId, FunctionId, Id, Type, VariableId, WatchedAccess};
use clbind_model::Span;
use clbind_model::checks::Operation;
use std::ops::RangeInclusive;
use std::sync::Arc;

pub type StatementId = Id<Statement>;
pub type CheckId = Id<Check>;
pub type LabelId = Id<Label>;
pub type Block = Vec<Statement>;

/// What a [`LabelId`] names: a loop, a `switch` or a labelled block, which an `Exit` can leave.
pub enum Label {}

#[derive(Clone)]
pub struct Statement {
    pub id: StatementId,
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone)]
pub enum StatementKind {
    Declare {
        variable: VariableId,
        value: ExpressionId,
    },
    Assign {
        /// A variable, or a field, an element or lanes of one.
        target: ExpressionId,
        value: ExpressionId,
    },
    Check(Check),
    /// Reads memory if all `guards` have passed. Otherwise the result is zero.
    Load {
        result: VariableId,
        access: Access,
        guards: Vec<CheckId>,
    },
    /// Writes memory if all `guards` have passed.
    Store {
        access: Access,
        value: ExpressionId,
        guards: Vec<CheckId>,
    },
    Builtin(BuiltinCall),
    Call {
        result: Option<VariableId>,
        function: FunctionId,
        arguments: Vec<ExpressionId>,
    },
    /// The start of an asynchronous copy, with that function's name. Nothing happens here, but each work-item goes on to
    /// copy its share, so all of a work-group must reach it.
    Converge(Arc<str>),
    /// Runs its body once for each work-item of the work-group, in the order of their linear ids. The statements around
    /// it run once for the whole work-group.
    WorkItems {
        filter: Option<Filter>,
        /// Set if the work-items may run in any order, or several at once.
        is_parallel: bool,
        /// Set if the compiler must not vectorise the loop.
        is_sequential: bool,
        body: Block,
    },
    /// Runs one of two blocks that have the same effect. `together` is chosen if all work-items of the work-group reach
    /// this statement, and its rows are long enough for vector instructions.
    Versions {
        together: Block,
        apart: Block,
    },
    /// Runs the first arm whose test is not zero, or else `otherwise`.
    If {
        arms: Vec<Arm>,
        otherwise: Block,
    },
    /// Runs from the case that has the value to the end of the last case.
    Switch {
        label: LabelId,
        value: ExpressionId,
        cases: Vec<Case>,
    },
    Loop(Loop),
    Block {
        label: LabelId,
        body: Block,
        /// The block's own setting for `#pragma OPENCL FP_CONTRACT`, if it has one.
        contraction: Option<Contraction>,
    },
    /// Goes on after the enclosing statement that has this label.
    Exit(LabelId),
    Return(Option<ExpressionId>),
}

/// Tests a condition, and records a fault if it fails and the work-item has no fault yet.
///
/// The test in the emitted program, and the property that the prover must show to leave the test out, are both derived
/// from this statement.
#[derive(Clone)]
pub struct Check {
    pub id: CheckId,
    pub condition: Condition,
    /// The `uint` by which a fault's record identifies this check. It is `None` until the pass `number_sites` has run.
    pub site: Option<ExpressionId>,
}

#[derive(Clone)]
pub enum Condition {
    /// The pointer has this many bytes of its object ahead of it.
    Inside {
        pointer: ExpressionId,
        bytes: u64,
        /// The alignment of the accesses that this check guards.
        align: u64,
        /// Set if the address must also be a multiple of `align`, as for an atomic function.
        needs_alignment: bool,
        writes: bool,
    },
    /// This integer is not zero. The check records no fault, so later statements must.
    Holds(ExpressionId),
    /// A vector of `count` lanes has this lane.
    HasLane { lane: ExpressionId, count: u8 },
    /// A broadcast or a shuffle names one of `count` work-items. Both numbers are `ulong`s.
    HasWorkItem {
        id: ExpressionId,
        count: ExpressionId,
    },
    /// The work-item is in step with the others at the barrier, the collective function or the copy with this name.
    InStep {
        name: Arc<str>,
        /// A `uint` that is 0 if so. For a copy, any other value means that a work-item is missing. Otherwise it is the
        /// site of the barrier that this work-item has passed by.
        lapse: ExpressionId,
    },
    /// An integer division or remainder has a result in each lane in which `chosen` is not zero.
    HasQuotient {
        division: ExpressionId,
        chosen: ExpressionId,
    },
    /// The first coordinates are not negative, and less than the corresponding `sides` of the image.
    HasPixel {
        image: ExpressionId,
        coordinates: ExpressionId,
        sides: Vec<ExpressionId>,
        writes: bool,
    },
    /// The access does not race with any that has been watched so far. The check also records the access.
    Unraced(Box<WatchedAccess>),
    /// The integer `test` is not zero, as an instrument expects. The two `ulong`s go into the record of a fault.
    Expected {
        test: ExpressionId,
        offset: ExpressionId,
        length: ExpressionId,
        operation: Operation,
    },
}

/// Where and how a statement reaches memory.
#[derive(Clone, Copy)]
pub struct Access {
    pub pointer: ExpressionId,
    pub ty: Type,
    /// How many consecutive values of the type are reached. Only a built-in function reaches several.
    pub count: u64,
    /// The alignment that C demands of the address.
    pub align: u64,
    /// Set unless the address is known to have that alignment. The access must then work at any address.
    pub may_be_misaligned: bool,
    pub writes: bool,
    pub is_volatile: bool,
    /// Set if the same bytes may also be accessed as another type.
    pub may_alias: bool,
    /// Set if the access is a work-item's share of an asynchronous copy, which any work-item could have made.
    pub is_asynchronous: bool,
}

/// A call of a built-in function that has an effect or reads memory.
#[derive(Clone)]
pub struct BuiltinCall {
    /// The result is zero if the call is skipped.
    pub result: Option<VariableId>,
    pub name: Arc<str>,
    pub kind: BuiltinKind,
    pub arguments: Vec<Argument>,
    /// The call is skipped unless all of these checks have passed.
    pub guards: Vec<CheckId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BuiltinKind {
    /// The function does nothing but compute, and read or write through its pointers.
    Memory,
    Atomic,
    Barrier,
    Fence,
    /// All work-items of a work-group or a sub-group must make the call together.
    Collective,
    /// The function reads the image that is its first argument.
    ImageRead,
    /// The function writes the image that is its first argument.
    ImageWrite,
    Print,
    /// The function is one of clbind's own, from `instruments.cl`. It reaches only the memory of the instruments.
    Instrument,
    /// Inline assembly that only computes in registers. The call's name is the text of its instructions. Its first
    /// `outputs` arguments are the initial values of the registers that it may change, and the lanes of its result, which
    /// are `ulong`s, get their bits.
    Assembly {
        outputs: u8,
    },
}

#[derive(Clone)]
pub enum Argument {
    Value(ExpressionId),
    Pointer(Access),
}

/// Decides for which work-items the body of a `WorkItems` statement runs. In each row, those are consecutive.
#[derive(Clone)]
pub struct Filter {
    /// Declarations for the test and the body. They have no effect, so they may run more than once for a work-item.
    pub operands: Block,
    pub test: ExpressionId,
}

#[derive(Clone)]
pub struct Arm {
    /// A scalar integer.
    pub test: ExpressionId,
    pub body: Block,
    /// The test's place in the source.
    pub span: Span,
}

#[derive(Clone)]
pub struct Case {
    pub values: Vec<RangeInclusive<i128>>,
    /// Whether the values that no case lists lead here.
    pub is_default: bool,
    pub body: Block,
}

/// Repeats its body until an `Exit` or a `Return` leaves it.
///
/// A loop of the source becomes its test, a labelled block that `continue` exits, and its step.
#[derive(Clone)]
pub struct Loop {
    pub label: LabelId,
    pub body: Block,
    pub bound: Bound,
    /// The text after `#pragma` that advises the compiler, such as `unroll 4`.
    pub pragma: Option<Arc<str>>,
    /// Set if the compiler must not vectorise the loop.
    pub is_sequential: bool,
    /// Set if the loop has a faster copy, and is expected to run only in a launch that faults.
    pub is_cold: bool,
}

/// The safeguard that is added to a loop which may never end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bound {
    None,
    /// Each iteration has a side effect. Without one, a compiler may assume that the loop ends, and
    /// remove the checks that follow it.
    SideEffect,
    /// Besides the side effect, a work-item that has a fault leaves the loop at the start of an
    /// iteration. It could otherwise wait for ever on the zeros that faulty loads give.
    ExitAfterFault,
}

/// Whether a compiler may fuse a multiplication and an addition of floats.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contraction {
    On,
    Off,
    Default,
}

impl Contraction {
    /// The word for this setting in the pragma.
    pub fn word(self) -> &'static str {
        match self {
            Self::On => "ON",
            Self::Off => "OFF",
            Self::Default => "DEFAULT",
        }
    }
}

impl Condition {
    /// The pointer and the count of bytes, if this is a check of bounds and of nothing else.
    pub fn only_bounds(&self) -> Option<(ExpressionId, u64)> {
        match *self {
            Self::Inside {
                pointer,
                bytes,
                needs_alignment: false,
                ..
            } => Some((pointer, bytes)),
            _ => None,
        }
    }
}

impl BuiltinCall {
    /// The image that the call reads or writes, if it is a function of images.
    pub fn image(&self) -> Option<ExpressionId> {
        match (self.kind, self.arguments.first()?) {
            (BuiltinKind::ImageRead | BuiltinKind::ImageWrite, &Argument::Value(image)) => {
                Some(image)
            }
            _ => None,
        }
    }
}
