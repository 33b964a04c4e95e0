//! Expressions, which are pure trees. Each operator has a result for all of its operands.
//!
//! They stay trees, and are not broken into one operation a statement, because a compiler contracts
//! `a * b + c` only within one expression.

use super::{Id, Module, ObjectId, Type, VariableId};
use clbind_model::Span;
use clbind_syntax::Binary;

pub type ExpressionId = Id<Expression>;

pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: Type,
    pub span: Span,
    /// The number of operators on the longest path from here to a leaf.
    pub height: usize,
}

#[derive(Clone, PartialEq)]
pub enum ExpressionKind {
    /// A constant of a scalar integer type, which can hold it.
    Integer(i128),
    /// A float, a string or a named constant of OpenCL C, as the source spells it.
    Literal(Box<str>),
    /// The zero of any type. For a pointer, it is null.
    Zero,
    /// A constant sampler, with the flags of [`sampler`].
    Sampler(u8),
    /// The flags of a barrier: 1 fences local memory, 2 global memory and 4 images. Devices differ in
    /// their own values for these.
    Fences(u8),
    Variable(VariableId),
    /// A field of a struct or a union, by its position.
    Field(ExpressionId, usize),
    /// An element of an array, whose index is inside it.
    Element(ExpressionId, u64),
    /// Some lanes of a vector, all of which exist.
    Swizzle(ExpressionId, Box<[u8]>),
    /// A vector of these scalars and vectors. A single scalar fills all lanes.
    Vector(Box<[ExpressionId]>),
    /// An array, a struct or a union, as positions with their values. The other parts are zero. It
    /// can only be an initializer.
    Aggregate(Box<[(u64, ExpressionId)]>),
    Unary(Unary, ExpressionId),
    /// An operator of OpenCL C on numbers. Signed arithmetic wraps, and an integer division that has
    /// no result gives zero.
    Binary {
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
        /// Set if the operation is known never to overflow or to divide by zero, so that it can be emitted as C's plain
        /// operator.
        is_exact: bool,
    },
    /// `test ? then : otherwise` for numbers. A vector test chooses each lane by its sign.
    Select {
        test: ExpressionId,
        then: ExpressionId,
        otherwise: ExpressionId,
    },
    /// A conversion between scalars. A float that becomes an integer saturates.
    Convert(ExpressionId),
    /// A call of a built-in function that has no effect and reads no memory.
    Call(PureCall),
    /// A pointer to the start of an object.
    AddressOf(ObjectId),
    Offset(Offset),
    /// The same pointer, through which its object may now be accessed as another type.
    Retype(ExpressionId),
    /// The same pointer, in the address space of this expression's type.
    ChangeSpace(ExpressionId),
    /// How many bytes the first pointer is past the second, as a `long`.
    Difference(ExpressionId, ExpressionId),
    /// A pointer's address as a `ulong`.
    Address(ExpressionId),
    /// A pointer as the `ulong` that memory holds for it. The low [`PACKED_OFFSET_BITS`] are its offset in bytes, with a
    /// sign, which saturates. The others are a number for its object, which is 0 only for the null pointer.
    Pack(ExpressionId),
    /// A part of a pointer, as a `ulong`.
    Part(PointerPart, ExpressionId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PointerPart {
    Index,
    /// The length of the pointer's object in bytes.
    Length,
    /// The number of the pointer's object, which is its position plus one, or 0 for the null pointer.
    Origin,
}

/// The flag of [`ExpressionKind::Fences`] for local memory.
pub const LOCAL_FENCE: u8 = 0b001;

/// The flags of [`ExpressionKind::Fences`] for both local and global memory.
pub const BUFFER_FENCES: u8 = 0b011;

/// How many bits of a pointer in memory hold its offset. They reach 8 TiB to either side.
pub const PACKED_OFFSET_BITS: u32 = 44;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unary {
    /// `-`, which wraps for integers.
    Negate,
    Not,
    Complement,
}

#[derive(Clone, PartialEq)]
pub struct PureCall {
    pub name: Box<str>,
    pub arguments: Box<[ExpressionId]>,
    /// Whether the work-items of one work-group may get different results from the same arguments.
    pub depends_on_work_item: bool,
}

/// A pointer whose index is moved by `count * stride`.
///
/// A product beyond [`FAR_OFFSET`](clbind_model::checks::FAR_OFFSET) counts as that constant, so that
/// a huge count cannot wrap around and land inside the object.
#[derive(Clone, Copy, PartialEq)]
pub struct Offset {
    pub pointer: ExpressionId,
    /// An integer of any scalar type.
    pub count: ExpressionId,
    /// The step for each count, in what the pointer's index counts: bytes or elements.
    pub stride: u64,
    pub is_backward: bool,
    /// Set if `count * stride` is known to stay within `FAR_OFFSET`, so that it can be emitted as a plain
    /// multiplication.
    pub is_exact: bool,
}

/// The flags of a sampler. They have the values that clbind's own preprocessor gives the `CLK_` macros.
pub mod sampler {
    pub const NORMALIZED: u8 = 0x01;
    /// The bits that hold one of the addressing modes.
    pub const ADDRESSING: u8 = 0x0e;
    pub const CLAMP_TO_EDGE: u8 = 0x02;
    pub const CLAMP: u8 = 0x04;
    pub const REPEAT: u8 = 0x06;
    pub const MIRRORED_REPEAT: u8 = 0x08;
    pub const NEAREST: u8 = 0x10;
    pub const LINEAR: u8 = 0x20;
}

impl Expression {
    /// Whether this is a call, such as of `get_local_id`, whose result differs between the work-items of a work-group.
    pub fn depends_on_work_item(&self) -> bool {
        matches!(&self.kind, ExpressionKind::Call(call) if call.depends_on_work_item)
    }
}

impl Unary {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
        }
    }
}

impl ExpressionKind {
    /// The operands, for replacing them.
    pub fn operands_mut(&mut self) -> Vec<&mut ExpressionId> {
        match self {
            Self::Integer(_)
            | Self::Literal(_)
            | Self::Zero
            | Self::Sampler(_)
            | Self::Fences(_)
            | Self::Variable(_)
            | Self::AddressOf(_) => Vec::new(),
            Self::Field(operand, _)
            | Self::Element(operand, _)
            | Self::Swizzle(operand, _)
            | Self::Unary(_, operand)
            | Self::Convert(operand)
            | Self::Retype(operand)
            | Self::ChangeSpace(operand)
            | Self::Address(operand)
            | Self::Pack(operand)
            | Self::Part(_, operand) => vec![operand],
            Self::Binary { left, right, .. } | Self::Difference(left, right) => vec![left, right],
            Self::Offset(offset) => vec![&mut offset.pointer, &mut offset.count],
            Self::Select {
                test,
                then,
                otherwise,
            } => vec![test, then, otherwise],
            Self::Vector(parts) => parts.iter_mut().collect(),
            Self::Call(call) => call.arguments.iter_mut().collect(),
            Self::Aggregate(parts) => parts.iter_mut().map(|(_, part)| part).collect(),
        }
    }

    pub fn for_each_operand(&self, visit: &mut dyn FnMut(ExpressionId)) {
        match *self {
            Self::Integer(_)
            | Self::Literal(_)
            | Self::Zero
            | Self::Sampler(_)
            | Self::Fences(_)
            | Self::Variable(_)
            | Self::AddressOf(_) => {}
            Self::Field(operand, _)
            | Self::Element(operand, _)
            | Self::Swizzle(operand, _)
            | Self::Unary(_, operand)
            | Self::Convert(operand)
            | Self::Retype(operand)
            | Self::ChangeSpace(operand)
            | Self::Address(operand)
            | Self::Pack(operand)
            | Self::Part(_, operand) => visit(operand),
            Self::Binary { left, right, .. } | Self::Difference(left, right) => {
                visit(left);
                visit(right);
            }
            Self::Offset(offset) => {
                visit(offset.pointer);
                visit(offset.count);
            }
            Self::Select {
                test,
                then,
                otherwise,
            } => [test, then, otherwise].into_iter().for_each(visit),
            Self::Vector(ref parts) => parts.iter().copied().for_each(visit),
            Self::Call(ref call) => call.arguments.iter().copied().for_each(visit),
            Self::Aggregate(ref parts) => parts.iter().for_each(|&(_, part)| visit(part)),
        }
    }
}

impl Module {
    pub fn type_of(&self, id: ExpressionId) -> Type {
        self.expressions[id].ty
    }

    /// Visits an expression and its operands at any depth.
    pub fn walk_expression(&self, id: ExpressionId, visit: &mut dyn FnMut(ExpressionId)) {
        visit(id);
        let kind = &self.expressions[id].kind;
        kind.for_each_operand(&mut |operand| self.walk_expression(operand, visit));
    }

    /// Whether `test` holds for an expression or for one of its operands, at any depth.
    pub fn any_part(&self, root: ExpressionId, test: &dyn Fn(&Expression) -> bool) -> bool {
        let mut found = false;
        self.walk_expression(root, &mut |id| found |= test(&self.expressions[id]));
        found
    }

    /// Whether an expression has the same value wherever it stands, as long as its operands do and no statement assigns to it.
    /// That is not so for a float, which a compiler may round differently in each place, or for a variable that pointers reach.
    pub fn is_repeatable(&self, id: ExpressionId) -> bool {
        let expression = &self.expressions[id];
        let is_exact = expression.ty.numeric().is_none_or(|it| !it.is_float());
        match expression.kind {
            ExpressionKind::Variable(variable) => {
                let variable = &self.variables[variable];
                is_exact && variable.object.is_none() && !variable.is_volatile
            }
            _ => is_exact,
        }
    }

    /// Whether an operator with this right operand is a division that has a result for every dividend.
    pub fn is_always_exact(&self, operator: Binary, right: ExpressionId) -> bool {
        matches!(operator, Binary::Divide | Binary::Remainder)
            && !matches!(self.integer_value(right), None | Some(0 | -1))
    }

    /// Whether two expressions apply the same operators to the same variables and constants.
    pub fn is_same_expression(&self, first: ExpressionId, second: ExpressionId) -> bool {
        if first == second {
            return true;
        }
        let mut own = self.expressions[first].kind.clone();
        let other = &self.expressions[second].kind;
        let mut pairs = Vec::new();
        let mut operands = own.operands_mut().into_iter();
        other.for_each_operand(&mut |theirs| {
            if let Some(ours) = operands.next() {
                pairs.push((std::mem::replace(ours, theirs), theirs));
            }
        });
        own == *other
            && self.type_of(first) == self.type_of(second)
            && pairs
                .into_iter()
                .all(|(a, b)| self.is_same_expression(a, b))
    }

    /// The variable that an expression names, or names a field, an element or lanes of.
    pub fn root_variable(&self, mut id: ExpressionId) -> Option<VariableId> {
        loop {
            id = match self.expressions[id].kind {
                ExpressionKind::Variable(variable) => return Some(variable),
                ExpressionKind::Field(whole, _)
                | ExpressionKind::Element(whole, _)
                | ExpressionKind::Swizzle(whole, _) => whole,
                _ => return None,
            }
        }
    }

    /// The value of an expression that is an integer constant.
    pub fn integer_value(&self, id: ExpressionId) -> Option<i128> {
        match self.expressions[id].kind {
            ExpressionKind::Integer(value) => Some(value),
            _ => None,
        }
    }
}
