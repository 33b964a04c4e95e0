//! The expressions of `#[grid]`, `#[len]`, `#[value]` and `#[requires]`. Nothing in them wraps.

#![allow(missing_docs, reason = "public only for generated code")]

use super::argument::{Argument, Kind};
use crate::driver::Range;
use crate::error::{Error, Result, error};
use crate::program::{Generic, Instance};

/// An expression, with its text for errors.
pub struct Formula {
    /// The whole attribute: `#[len(n - 1)]`.
    pub attribute: &'static str,
    pub expr: &'static Expr,
}

/// An integer. A condition is 0 or 1.
pub enum Expr {
    Literal(i128),
    /// With its text.
    Quantity(&'static str, Quantity),
    Binary(&'static Expr, Operator, &'static Expr),
}

/// A number that a launch brings.
#[derive(Clone, Copy)]
pub enum Quantity {
    Argument(usize),
    Length(usize),
    Generic(usize),
    Constant(i128),
    Items,
    Global(usize),
    Local(usize),
    Groups(usize),
}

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

/// What a formula can see.
pub(super) struct Scope<'s, 'a> {
    pub instance: &'static Instance,
    pub arguments: &'s mut [Argument<'a>],
    /// Known once the rules before the grid have run.
    pub range: Option<Range>,
}

/// Whether negative numbers may appear in a formula.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Domain {
    Integers,
    Sizes,
}

#[derive(Clone, Copy)]
enum Fault {
    Overflow,
    DivisionByZero,
    Negative(i128),
}

impl Scope<'_, '_> {
    #[inline]
    pub(super) fn evaluate(&self, formula: &Formula, domain: Domain) -> Result<i128> {
        self.value(formula.expr, domain)
            .map_err(|fault| self.explain(formula, fault))
    }

    #[cold]
    fn explain(&self, formula: &Formula, fault: Fault) -> Error {
        let what = match fault {
            Fault::Overflow => "overflows 64 bits".to_owned(),
            Fault::DivisionByZero => "divides by zero".to_owned(),
            Fault::Negative(value) => format!("meets {value}, but a size cannot be negative"),
        };
        error!(
            InvalidArgument,
            "`{}` {what}{}. Pass values for which it can be computed.",
            formula.attribute,
            self.inputs(formula)
        )
    }

    /// The quantities in a formula with their values, to end a sentence: ", where `n` is 3".
    #[cold]
    pub(super) fn inputs(&self, formula: &Formula) -> String {
        let (mut facts, mut pending) = (Vec::new(), vec![formula.expr]);
        while let Some(expr) = pending.pop() {
            match *expr {
                Expr::Literal(_) => {}
                Expr::Binary(left, _, right) => pending.extend([right, left]),
                Expr::Quantity(text, quantity) => {
                    let fact = format!("`{text}` is {}", self.quantity(quantity));
                    if !facts.contains(&fact) {
                        facts.push(fact);
                    }
                }
            }
        }
        match facts.is_empty() {
            true => String::new(),
            false => format!(", where {}", facts.join(" and ")),
        }
    }

    /// The elements of a pointer or of local memory.
    #[inline]
    pub(super) fn length(&self, argument: usize) -> i128 {
        match self.arguments[argument].0 {
            Kind::Device { len, .. } => len as i128,
            Kind::Host(host) => host.len as i128,
            Kind::Local(count, _) => count.len(self.range.and_then(|r| r.local)) as i128,
            _ => 0,
        }
    }

    /// The macro has seen to it that the grid is known, and that arguments are integers.
    #[inline]
    fn quantity(&self, quantity: Quantity) -> i128 {
        let global = |d: usize| self.range.map_or(0, |r| r.global[d]) as i128;
        let local = |d: usize| self.range.and_then(|r| r.local).map_or(1, |l| l[d]) as i128;
        match quantity {
            Quantity::Argument(i) => self.arguments[i].number().map_or(0, |n| n.value()),
            Quantity::Length(i) => self.length(i),
            Quantity::Generic(i) => match self.instance.generics[i].1 {
                Generic::Number(number) => number.value(),
                Generic::Type(_) => 0,
            },
            Quantity::Constant(value) => value,
            Quantity::Items => global(0).saturating_mul(global(1)) * global(2),
            Quantity::Global(d) => global(d),
            Quantity::Local(d) => local(d),
            Quantity::Groups(d) => global(d) / local(d),
        }
    }

    /// Out of line, so that [`Self::value`] can be inlined: most formulas are a single number.
    #[inline(never)]
    fn binary(
        &self,
        left: &Expr,
        operator: Operator,
        right: &Expr,
        domain: Domain,
    ) -> Result<i128, Fault> {
        match (self.value(left, domain)?, operator) {
            (0, Operator::And) => Ok(0),
            (1, Operator::Or) => Ok(1),
            (left, _) => operator.apply(left, self.value(right, domain)?),
        }
    }

    #[inline(always)]
    fn value(&self, expr: &Expr, domain: Domain) -> Result<i128, Fault> {
        let value = match *expr {
            Expr::Literal(value) => value,
            Expr::Quantity(_, quantity) => self.quantity(quantity),
            Expr::Binary(left, operator, right) => self.binary(left, operator, right, domain)?,
        };
        if value < 0 && domain == Domain::Sizes {
            Err(Fault::Negative(value))
        } else if value < i64::MIN.into() || value > u64::MAX.into() {
            Err(Fault::Overflow)
        } else {
            Ok(value)
        }
    }
}

impl Operator {
    /// Both operands fit 64 bits, so only products and shifts can outgrow `i128`.
    #[inline]
    fn apply(self, a: i128, b: i128) -> Result<i128, Fault> {
        Ok(match self {
            Self::Div | Self::Rem | Self::DivCeil if b == 0 => return Err(Fault::DivisionByZero),
            Self::Shl | Self::Shr if !(0..64).contains(&b) => return Err(Fault::Overflow),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a.checked_mul(b).ok_or(Fault::Overflow)?,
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
