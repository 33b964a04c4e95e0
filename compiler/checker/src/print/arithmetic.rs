//! Operators and conversions, with nothing left undefined that a compiler could reason from.

use super::types::number_name;
use super::{Printer, bare};
use crate::claims::Check;
use crate::queries::Queries;
use crate::refusal::Result;
use clbind_model::checks::Access;
use clbind_model::{Number, Scalar, Type};
use clbind_syntax::Binary;
use clbind_syntax::tree::{Constant, ExpressionId, ExpressionKind};

pub(super) fn unsigned(scalar: Scalar) -> Scalar {
    if scalar.is_signed_integer() {
        Scalar::ALL[scalar as usize + 1]
    } else {
        scalar
    }
}

/// The same bits as another integer type of their size.
pub(super) fn retyped(value: &str, scalar: Scalar, lanes: u8) -> String {
    match lanes {
        1 => format!("(({}){value})", scalar.name()),
        _ => format!("as_{}({})", number_name(scalar, lanes), bare(value)),
    }
}

impl Printer<'_> {
    /// Whether an operator could overflow a signed type.
    fn wraps(&self, id: ExpressionId, operator: Binary, scalar: Scalar) -> bool {
        scalar.is_signed_integer()
            && matches!(
                operator,
                Binary::Add | Binary::Subtract | Binary::Multiply | Binary::ShiftLeft
            )
            && !self.is_left_out(Check::Overflow(id))
    }

    /// Converts between numbers. A float that an integer cannot hold saturates.
    pub(super) fn converted(&self, value: &str, from: &Type, to: &Type) -> String {
        let (Some((old, old_lanes)), Some((new, lanes))) =
            (self.tree.number(from), self.tree.number(to))
        else {
            return value.to_owned();
        };
        let scalar = match () {
            () if to.is_bool() && !from.is_bool() => format!("((uchar)({value} != 0))"),
            () if old == new => value.to_owned(),
            () if old.is_float() && !new.is_float() => {
                format!("convert_{}_sat({})", new.name(), bare(value))
            }
            () => format!("(({}){value})", new.name()),
        };
        if lanes == old_lanes {
            scalar
        } else {
            format!("(({})(({}){scalar}))", number_name(new, lanes), new.name())
        }
    }

    /// A binary operator of numbers.
    pub(super) fn arithmetic(
        &mut self,
        id: ExpressionId,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
    ) -> Result<String> {
        let (scalar, lanes) = self
            .tree
            .number(&self.tree[left].ty)
            .unwrap_or((Scalar::Uint, 1));
        if self.wraps(id, operator, scalar) {
            return Ok(retyped(
                &format!("({})", self.wrapping(id, 0)?),
                scalar,
                lanes,
            ));
        }
        let (first, second) = (self.value(left)?, self.value(right)?);
        let is_chain = matches!(self.tree[left].kind, ExpressionKind::Binary(inner, ..) if inner.precedence() >= operator.precedence());
        let first = if is_chain && !(operator.compares() || operator.shifts()) && scalar.is_float()
        {
            bare(&first)
        } else {
            &first
        };
        Ok(self.operation(
            operator,
            (first, &second),
            (scalar, lanes),
            self.tree[right].value,
            id,
        ))
    }

    /// A signed expression in its unsigned type, where operators weaker than `weakest` need parentheses.
    fn wrapping(&mut self, id: ExpressionId, weakest: u8) -> Result<String> {
        let (scalar, lanes) = self
            .tree
            .number(&self.tree[id].ty)
            .unwrap_or((Scalar::Int, 1));
        match self.tree[id].kind {
            ExpressionKind::Binary(operator, left, right)
                if self.wraps(id, operator, scalar)
                    && self.tree[id].value.is_none()
                    && !self.body.evaluated.contains_key(&id)
                    && self.tree.number(&self.tree[left].ty) == Some((scalar, lanes))
                    && self.tree.number(&self.tree[right].ty).is_some() =>
            {
                let (own, first) = (
                    operator.precedence(),
                    self.wrapping(left, operator.precedence())?,
                );
                let second = if operator.shifts() {
                    self.value(right)?
                } else {
                    self.wrapping(right, own + 1)?
                };
                let text = format!("{first} {} {second}", operator.sign());
                Ok(if own < weakest {
                    format!("({text})")
                } else {
                    text
                })
            }
            _ => Ok(match (self.tree[id].value, lanes) {
                (Some(Constant::Integer(n @ 0..)), 1) => Number {
                    scalar: unsigned(scalar),
                    bits: n as u64,
                }
                .to_string(),
                _ => bare(&retyped(&self.value(id)?, unsigned(scalar), lanes)).to_owned(),
            }),
        }
    }

    /// An operator on two values of one type. `divisor` is the second, if that is a constant.
    pub(super) fn operation(
        &mut self,
        operator: Binary,
        (a, b): (&str, &str),
        (scalar, lanes): (Scalar, u8),
        divisor: Option<Constant>,
        id: ExpressionId,
    ) -> String {
        let sign = operator.sign();
        if self.wraps(id, operator, scalar) {
            let wide = |value| retyped(value, unsigned(scalar), lanes);
            let b = if operator.shifts() {
                b.to_owned()
            } else {
                wide(b)
            };
            return retyped(&format!("({} {sign} {b})", wide(a)), scalar, lanes);
        }
        let is_harmless = matches!(divisor, Some(Constant::Integer(n)) if n != 0 && n != -1);
        let divides = matches!(operator, Binary::Divide | Binary::Remainder) && !scalar.is_float();
        let site = (divides && !is_harmless)
            .then(|| self.site(Check::Division(id), self.tree[id].span, Access::Division));
        let Some(site) = site.flatten() else {
            return format!("({a} {sign} {b})");
        };
        self.checked_division(id, operator, (a, b), (scalar, lanes), site)
    }
}
