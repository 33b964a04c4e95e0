//! Conversions: implicit ones, casts and vector literals.

use super::{Checker, Class, plain};
use crate::error::ErrorKind;
use crate::tree::{Constant, ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Scalar, Space, Span, Type, USE_VERSION_2};
use std::sync::Arc;

pub(super) fn promoted(scalar: Scalar) -> Scalar {
    if !scalar.is_float() && scalar.size() < 4 {
        Scalar::Int
    } else {
        scalar
    }
}

/// The usual arithmetic conversions. [`Scalar`] lists the types by rank.
pub(super) fn common(a: Scalar, b: Scalar) -> Scalar {
    let (a, b) = (promoted(a), promoted(b));
    if a as u8 > b as u8 { a } else { b }
}

/// The integer type of a size.
pub(super) fn integer(size: usize, is_signed: bool) -> Scalar {
    Scalar::ALL[2 * size.min(8).ilog2() as usize + usize::from(!is_signed)]
}

impl Checker {
    /// An expression as an operand: an array has decayed to a pointer.
    pub fn operand(&mut self, id: ExpressionId) -> ExpressionId {
        let expression = &self.tree.expressions[id as usize];
        let Type::Array(element, _) = &expression.ty.bare else {
            self.check_load(id);
            return id;
        };
        let mut element = Qualified::clone(element);
        element.qualifiers.add(expression.ty.qualifiers);
        let span = expression.span;
        self.add(
            ExpressionKind::Convert(id),
            plain(Type::Pointer(element.into())),
            span,
        )
    }

    /// Checks that an operand's type is one that values can have.
    fn check_load(&mut self, id: ExpressionId) {
        let expression = &self.tree.expressions[id as usize];
        let span = expression.span;
        match expression.ty.bare {
            Type::Scalar(Scalar::Half) if !matches!(expression.kind, ExpressionKind::Call(..)) => {
                self.probe_half(&Type::Scalar(Scalar::Half), span);
            }
            Type::Record(index) => self.require_complete(&Type::Record(index), span),
            _ => {}
        }
    }

    /// Converts without a check.
    pub(super) fn convert(&mut self, id: ExpressionId, to: &Arc<Qualified>) -> ExpressionId {
        let from = &self.tree.expressions[id as usize];
        let is_needless = match (self.class(&from.ty.bare), self.class(&to.bare)) {
            (Class::Unknown, _) | (_, Class::Unknown) => true,
            (a @ Class::Number(..), b) => a == b && from.ty.bare.is_bool() == to.bare.is_bool(),
            _ => from.ty.bare == to.bare,
        };
        match is_needless {
            true => id,
            false => self.add(ExpressionKind::Convert(id), self.unqualified(to), from.span),
        }
    }

    pub(super) fn convert_to(
        &mut self,
        id: ExpressionId,
        scalar: Scalar,
        lanes: u8,
    ) -> ExpressionId {
        let ty = &self.tree.expressions[id as usize].ty.bare;
        match ty {
            Type::Scalar(own) if *own as u8 == scalar as u8 && lanes == 1 => id,
            _ => self.convert(id, &self.number(scalar, lanes)),
        }
    }

    pub fn promote(&mut self, id: ExpressionId) -> ExpressionId {
        let id = self.operand(id);
        match self.class_of(id) {
            Class::Number(scalar, 1) => self.convert_to(id, promoted(scalar), 1),
            _ => id,
        }
    }

    pub(super) fn is_null(&self, id: ExpressionId) -> bool {
        let is_typed = matches!(&self.tree[id].ty.bare, Type::Pointer(to) if to.bare != Type::Void);
        self.tree[id].value == Some(Constant::Integer(0)) && !is_typed
    }

    /// Converts as an assignment does.
    pub fn assigned(&mut self, id: ExpressionId, to: &Arc<Qualified>, span: Span) -> ExpressionId {
        use Class::{Number, Other, Pointer, Record, Unknown, Void};
        let id = self.operand(id);
        self.probe_conversion(id, to, false, span);
        let help = match (self.class_of(id), self.class(&to.bare)) {
            (Number(_, 1), Number(..))
            | (Unknown | Other, _)
            | (_, Unknown | Other)
            | (Void, Void) => None,
            (from @ Number(..), wanted @ Number(..)) if from == wanted => None,
            (Number(_, from), Number(scalar, lanes)) if from == lanes => Some(format!(
                "vectors convert only with `convert_{}{lanes}`",
                scalar.name()
            )),
            (Number(..), Number(..)) => {
                Some("choose lanes, as in `.x` or `.xy`, or write a vector literal".into())
            }
            (Pointer, Pointer) => {
                self.check_spaces(id, to, span);
                None
            }
            // Compilers only warn of these.
            (Pointer, Number(scalar, 1)) | (Number(scalar, 1), Pointer) if !scalar.is_float() => {
                None
            }
            (Pointer, _) => Some("for an element, add an index or `*`".into()),
            (Record, Record) if self.tree[id].ty.bare == to.bare => None,
            (Record, Record) if self.tree.are_counterparts(&self.tree[id].ty, to) => None,
            (Record, Record) if !self.tree.library_ends.is_empty() => {
                Some("the kernel's source and the device function's declare it differently: give both the same fields, with the same types and offsets".into())
            }
            (_, Pointer) => Some("for an address, add `&`".into()),
            _ => Some("give a value of that type".into()),
        };
        match help {
            None => self.convert(id, to),
            Some(help) => self.inconvertible(id, to, span, &help),
        }
    }

    fn inconvertible(
        &mut self,
        id: ExpressionId,
        to: &Type,
        span: Span,
        help: &str,
    ) -> ExpressionId {
        let message = format!(
            "{} cannot be converted to `{}`",
            self.name_of(id),
            self.name(to)
        );
        let ty = self.refuse(span, message, help);
        self.add(ExpressionKind::Convert(id), ty, span)
    }

    fn check_spaces(&mut self, id: ExpressionId, to: &Type, span: Span) {
        let (Type::Pointer(from), Type::Pointer(wanted)) = (&self.tree[id].ty.bare, to) else {
            return;
        };
        let (have, want) = (self.space(from), self.space(wanted));
        let is_unknown = |ty: &Type| matches!(ty.element(), Type::Error(_));
        if have == want || self.is_null(id) || is_unknown(from) || is_unknown(wanted) {
            return;
        }
        let is_constant = have == Space::Constant || want == Space::Constant;
        if !is_constant && (have == Space::Generic || want == Space::Generic) {
            return;
        }
        let message = format!(
            "{} cannot be converted to `{}`, which points to another address space",
            self.name_of(id),
            self.name(to)
        );
        let help = format!("put `{}` before the type that it points to", have.name());
        if is_constant || from.qualifiers.space.and(wanted.qualifiers.space).is_some() {
            self.reject(span, message, &help);
        } else if self.address_space_errors.len() < crate::limits::BODY_ERRORS {
            let help = match wanted.qualifiers.space {
                None => format!("{help}, or {USE_VERSION_2}"),
                Some(_) => help,
            };
            let error = ErrorKind::Invalid.at(span, message, help);
            self.address_space_errors.push(error);
        }
    }

    pub fn cast(&mut self, to: Qualified, id: ExpressionId, span: Span) -> ExpressionId {
        use Class::{Number, Other, Pointer, Record, Unknown, Void};
        let (id, mut to) = (self.operand(id), self.unqualified(&Arc::new(to)));
        self.probe_conversion(id, &to, true, span);
        self.probe_half(&to, span);
        self.require_complete(&to, span);
        if let Type::Array(..) | Type::Function(..) = to.bare {
            let message = "nothing can be cast to an array or a function";
            self.reject(span, message, "cast to a pointer");
        }
        match (self.class_of(id), self.class(&to)) {
            (_, Void | Unknown | Other) | (Unknown | Other, _) | (Number(_, 1), Number(..)) => {}
            (from @ Number(..), wanted) if from == wanted => {}
            (Pointer, Pointer) => self.check_spaces(id, &to, span),
            (Pointer, Number(scalar, 1)) | (Number(scalar, 1), Pointer) if !scalar.is_float() => {}
            (Record, Record) if self.tree[id].ty.bare == to.bare => {}
            (Record, Record) if self.tree.are_counterparts(&self.tree[id].ty, &to) => {
                return self.convert(id, &to);
            }
            // GNU C casts to a union, and older compilers reinterpret a vector.
            (Pointer | Record, Number(_, 2..)) | (_, Record) => to = self.unclear(span, &[id]),
            (Number(a, m), Number(b, n))
                if a.vector_size(m) == b.vector_size(n) && a.is_float() == b.is_float()
                    || n == 1 =>
            {
                to = self.unclear(span, &[id]);
            }
            (Number(..), Number(..)) => {
                let help = format!("vectors convert only with `convert_{}`", self.name(&to));
                return self.inconvertible(id, &to, span, &help);
            }
            _ => {
                return self.inconvertible(
                    id,
                    &to,
                    span,
                    "remove the cast, or cast a value of another type",
                );
            }
        }
        self.add(ExpressionKind::Cast(id), to, span)
    }

    /// `(float4)(a, b, c)`. With one part, it is a cast.
    pub fn vector(
        &mut self,
        ty: Qualified,
        mut parts: Vec<ExpressionId>,
        span: Span,
    ) -> ExpressionId {
        if parts.is_empty() {
            self.reject(span, "this literal has no values", "give each lane one");
        }
        let (&Type::Vector(scalar, lanes), [_, _, ..]) = (&ty.bare, &parts[..]) else {
            return match parts.pop() {
                Some(only) if parts.is_empty() => self.cast(ty, only, span),
                _ => self.add(
                    ExpressionKind::Vector(parts.into()),
                    self.unclear(span, &[]),
                    span,
                ),
            };
        };
        let (mut count, mut is_clear) = (0, true);
        for part in &mut parts {
            match self.class_of(*part) {
                Class::Number(_, 1) => {
                    (*part, count) = (self.convert_to(*part, scalar, 1), count + 1)
                }
                Class::Number(own, n) => {
                    (is_clear, count) = (is_clear && own == scalar, count + usize::from(n))
                }
                _ => (is_clear, count) = (false, usize::MAX / 2),
            }
        }
        let ty = if count != lanes.into() && count < usize::MAX / 2 {
            let message = format!(
                "`{}` has {lanes} lanes, but this literal gives {count}",
                self.name(&ty)
            );
            self.refuse(
                span,
                message,
                "give a value for each lane, or one scalar for all",
            )
        } else if is_clear {
            self.number(scalar, lanes)
        } else {
            let operands = Vec::from_iter(parts.iter().map(|&part| self.operand(part)));
            self.probe_vector(&ty, &operands, false, span);
            self.unclear(span, &parts)
        };
        self.add(ExpressionKind::Vector(parts.into()), ty, span)
    }
}
