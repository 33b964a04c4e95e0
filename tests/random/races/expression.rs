//! The integer expressions of the random kernels, with the meaning that OpenCL C gives them.

/// An integer type of OpenCL C.
#[derive(Clone, Copy)]
pub struct Type {
    pub name: &'static str,
    bits: u32,
    is_signed: bool,
}

pub const CHAR: Type = Type::new("char", 8, true);
pub const UCHAR: Type = Type::new("uchar", 8, false);
pub const SHORT: Type = Type::new("short", 16, true);
pub const USHORT: Type = Type::new("ushort", 16, false);
pub const INT: Type = Type::new("int", 32, true);
pub const UINT: Type = Type::new("uint", 32, false);
pub const LONG: Type = Type::new("long", 64, true);
pub const SIZE_T: Type = Type::new("size_t", 64, false);
pub const TYPES: [Type; 8] = [CHAR, UCHAR, SHORT, USHORT, INT, UINT, LONG, SIZE_T];

impl Type {
    const fn new(name: &'static str, bits: u32, is_signed: bool) -> Self {
        Self {
            name,
            bits,
            is_signed,
        }
    }

    /// Converts a number to this type, as a cast does.
    pub fn wrap(self, number: i128) -> Value {
        let spare = 128 - self.bits;
        let number = match self.is_signed {
            true => number << spare >> spare,
            false => ((number as u128) << spare >> spare) as i128,
        };
        Value { number, ty: self }
    }

    fn promoted(self) -> Self {
        if self.bits < 32 { INT } else { self }
    }

    /// Returns the type that the usual arithmetic conversions give to two operands.
    pub fn common(self, other: Self) -> Self {
        let left = self.promoted();
        let right = other.promoted();
        match left.bits > right.bits || (left.bits == right.bits && right.is_signed) {
            true => left,
            false => right,
        }
    }
}

/// A number with its type.
#[derive(Clone, Copy)]
pub struct Value {
    pub number: i128,
    pub ty: Type,
}

/// The names of all integer variables. The first four are the kernel's scalar parameters.
pub const VARIABLES: [&str; 16] = [
    "a", "b", "c", "d", "id", "total", "l", "g", "size", "i", "j", "k", "n", "r", "s", "w",
];

/// The types of the scalar parameters.
pub const SCALAR_TYPES: [Type; 4] = [INT, INT, UINT, LONG];

/// A position in [`VARIABLES`].
#[derive(Clone, Copy, PartialEq)]
pub struct Variable(pub usize);

impl Variable {
    pub fn named(name: &str) -> Self {
        let position = VARIABLES.iter().position(|it| *it == name);
        Self(position.unwrap_or_else(|| panic!("there is no variable `{name}`")))
    }

    pub fn name(self) -> &'static str {
        VARIABLES[self.0]
    }
}

/// A function that describes the grid.
#[derive(Clone, Copy, PartialEq)]
pub enum Query {
    GlobalId,
    LocalId,
    GroupId,
    GlobalSize,
    LocalSize,
    Groups,
    Offset,
}

pub const QUERIES: [(Query, &str); 7] = [
    (Query::GlobalId, "get_global_id"),
    (Query::LocalId, "get_local_id"),
    (Query::GroupId, "get_group_id"),
    (Query::GlobalSize, "get_global_size"),
    (Query::LocalSize, "get_local_size"),
    (Query::Groups, "get_num_groups"),
    (Query::Offset, "get_global_offset"),
];

/// What an expression does with its operands.
#[derive(Clone, Copy)]
pub enum Operation {
    Constant(i64),
    Variable(Variable),
    /// The number is the dimension.
    Query(Query, usize),
    /// Loads an element of the buffer `data`, which no kernel writes.
    Data,
    Cast(Type),
    /// Casts its operand, which a helper function computes.
    Helper(Type),
    Binary(&'static str),
    /// Calls `min`, `max` or `mul24` on two operands that are cast to `int`.
    Builtin(&'static str),
    Select,
}

/// A tree of operations that has no side effect.
#[derive(Clone)]
pub struct Expression {
    pub operation: Operation,
    pub operands: Vec<Expression>,
}

impl Expression {
    /// Calls `visit` on this expression and on each one inside it.
    pub fn walk(&mut self, visit: &mut impl FnMut(&mut Self)) {
        for operand in &mut self.operands {
            operand.walk(visit);
        }
        visit(self);
    }
}

/// Applies a binary operator. Returns `None` if OpenCL C leaves the result undefined.
pub fn apply(operator: &str, left: Value, right: Value) -> Option<Value> {
    let is_shift = matches!(operator, "<<" | ">>");
    let ty = match is_shift {
        true => left.ty.promoted(),
        false => left.ty.common(right.ty),
    };
    let x = ty.wrap(left.number).number;
    let y = ty.wrap(right.number).number;
    let truth = |holds: bool| Some(INT.wrap(holds.into()));
    let exact = match operator {
        "+" => x + y,
        "*" => x.wrapping_mul(y),
        "-" => x - y,
        "<" => return truth(x < y),
        "<=" => return truth(x <= y),
        ">" => return truth(x > y),
        ">=" => return truth(x >= y),
        "==" => return truth(x == y),
        "!=" => return truth(x != y),
        "&&" => return truth(x != 0 && y != 0),
        "||" => return truth(x != 0 || y != 0),
        "/" => x.checked_div(y)?,
        "%" => x.checked_rem(y)?,
        "&" => x & y,
        "|" => x | y,
        "^" => x ^ y,
        "<<" => x << (y & i128::from(ty.bits - 1)),
        ">>" => x >> (y & i128::from(ty.bits - 1)),
        _ => panic!("there is no operator `{operator}`"),
    };
    let result = ty.wrap(exact);
    (!ty.is_signed || result.number == exact).then_some(result)
}

/// Applies a built-in function. Returns `None` if OpenCL C leaves the result to the driver.
pub fn call(function: &str, left: Value, right: Value) -> Option<Value> {
    let x = INT.wrap(left.number);
    let y = INT.wrap(right.number);
    match function {
        "min" => Some(INT.wrap(x.number.min(y.number))),
        "max" => Some(INT.wrap(x.number.max(y.number))),
        _ if x.number.abs().max(y.number.abs()) < 1 << 23 => apply("*", x, y),
        _ => None,
    }
}
