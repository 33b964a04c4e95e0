//! The expressions of `#[grid]`, `#[len]`, `#[value]` and `#[requires]`. Their arithmetic never wraps.

/// One node of an expression, which is a list of nodes in postfix order. A condition has the value 0 or 1.
#[derive(Clone)]
pub enum Node<Text = &'static str> {
    Literal(i128),
    /// A number that is known at launch, with the text that names it in messages.
    Quantity(Text, Quantity),
    /// A binary operator, with the number of nodes in its right operand.
    Binary(Operator, usize),
}

/// A number that an expression can name, and whose value is known at launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// The value of the integer argument with this index.
    Argument(usize),
    /// The length of the memory argument with this index.
    Length(usize),
    /// The value of the const generic with this index.
    Generic(usize),
    /// The value of a Rust constant.
    Constant(i128),
    /// The number of work-items in the whole grid.
    Items,
    /// The global size in this dimension.
    Global(usize),
    /// The local size in this dimension.
    Local(usize),
    /// The number of work-groups in this dimension.
    Groups(usize),
}

/// A binary operator of an attribute's expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    DivCeil,
    Min,
    Max,
    Shl,
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    And,
    Or,
}

/// Whether negative numbers may appear in a formula.
#[derive(Clone, Copy, PartialEq)]
pub enum Domain {
    /// Values may be negative.
    Integers,
    /// A negative value at any step is an error.
    Sizes,
}

/// Why an expression has no value.
#[derive(Clone, Copy)]
pub enum Undefined {
    Overflow,
    DivisionByZero,
    Negative(i128),
}

/// Returns the value of an expression. `quantity` gives the values of the numbers that it names.
///
/// # Errors
/// Fails if a step overflows, divides by zero, or has a result outside `domain`.
#[inline(always)]
pub fn evaluate(
    nodes: &[Node],
    domain: Domain,
    quantity: &impl Fn(Quantity) -> i128,
) -> Result<i128, Undefined> {
    let value = match *nodes {
        [] => 0,
        [.., Node::Literal(value)] => value,
        [.., Node::Quantity(_, wanted)] => quantity(wanted),
        [ref operands @ .., Node::Binary(operator, right)] => {
            let (left, right) = operands.split_at(operands.len() - right);
            binary(operator, left, right, domain, quantity)?
        }
    };
    if value < 0 && domain == Domain::Sizes {
        Err(Undefined::Negative(value))
    } else if value < i64::MIN.into() || value > u64::MAX.into() {
        Err(Undefined::Overflow)
    } else {
        Ok(value)
    }
}

/// Evaluates a binary operator. This is kept out of line so that [`evaluate`] can be inlined, since most
/// formulas are a single number.
#[inline(never)]
fn binary(
    operator: Operator,
    left: &[Node],
    right: &[Node],
    domain: Domain,
    quantity: &impl Fn(Quantity) -> i128,
) -> Result<i128, Undefined> {
    match (evaluate(left, domain, quantity)?, operator) {
        (0, Operator::And) => Ok(0),
        (1, Operator::Or) => Ok(1),
        (left, _) => operator.apply(left, evaluate(right, domain, quantity)?),
    }
}

impl Operator {
    /// Returns the operator's result. Both operands fit 64 bits, so only products and shifts can outgrow
    /// `i128`.
    #[inline]
    fn apply(self, a: i128, b: i128) -> Result<i128, Undefined> {
        Ok(match self {
            Self::Div | Self::Rem | Self::DivCeil if b == 0 => {
                return Err(Undefined::DivisionByZero);
            }
            Self::Shl | Self::Shr if !(0..64).contains(&b) => return Err(Undefined::Overflow),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.checked_mul(b).ok_or(Undefined::Overflow)?,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::DivCeil => a / b + i128::from(a % b != 0 && (a < 0) == (b < 0)),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Shl => a << b,
            Self::Shr => a >> b,
            Self::BitAnd | Self::And => a & b,
            Self::BitOr | Self::Or => a | b,
            Self::BitXor => a ^ b,
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
            Self::Gt => (a > b).into(),
            Self::Ge => (a >= b).into(),
        })
    }
}
