//! This module types implicit conversions, casts and vector literals.

use super::{Checker, Class, plain_type};
use crate::error::ErrorKind;
use crate::tree::{Constant, ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Scalar, Space, Span, Type, USE_VERSION_2};
use std::sync::Arc;

/// Returns the type that C's integer promotions give `scalar`.
pub(super) fn promoted(scalar: Scalar) -> Scalar {
    if !scalar.is_float() && scalar.size() < 4 {
        Scalar::Int
    } else {
        scalar
    }
}

/// Returns the type that C's usual arithmetic conversions give two operands. It relies on
/// [`Scalar`] listing the types by rank.
pub(super) fn common(a: Scalar, b: Scalar) -> Scalar {
    let a = promoted(a);
    let b = promoted(b);
    if a as u8 > b as u8 { a } else { b }
}

/// Returns the integer type of `size` bytes, or of 8 bytes if `size` is greater.
pub(super) fn integer(size: usize, is_signed: bool) -> Scalar {
    Scalar::ALL[2 * size.min(8).ilog2() as usize + usize::from(!is_signed)]
}

impl Checker {
    /// Prepares an expression for use as an operand: an array decays to a pointer, and any other
    /// type is checked to be one that values can have.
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
            plain_type(Type::Pointer(element.into())),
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

    /// Adds an implicit conversion of `id` to the type `to` if one is needed, without checking that
    /// it is allowed.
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

    /// Converts `id` to a scalar or vector type, without checking that this is allowed.
    pub(super) fn convert_to(
        &mut self,
        id: ExpressionId,
        scalar: Scalar,
        lanes: u8,
    ) -> ExpressionId {
        let ty = &self.tree.expressions[id as usize].ty.bare;
        match ty {
            Type::Scalar(current) if *current as u8 == scalar as u8 && lanes == 1 => id,
            _ => self.convert(id, &self.number_type(scalar, lanes)),
        }
    }

    /// Applies C's integer promotions to an expression.
    pub fn promote(&mut self, id: ExpressionId) -> ExpressionId {
        let id = self.operand(id);
        match self.class_of(id) {
            Class::Number(scalar, 1) => self.convert_to(id, promoted(scalar), 1),
            _ => id,
        }
    }

    /// Returns whether the expression is a null pointer constant.
    pub(super) fn is_null(&self, id: ExpressionId) -> bool {
        let is_typed = matches!(&self.tree[id].ty.bare, Type::Pointer(to) if to.bare != Type::Void);
        self.tree[id].value == Some(Constant::Integer(0)) && !is_typed
    }

    /// Converts `id` to the type `to` as an assignment does, and reports an error if that is not
    /// allowed.
    pub fn convert_as_if_assigned(
        &mut self,
        id: ExpressionId,
        to: &Arc<Qualified>,
        span: Span,
    ) -> ExpressionId {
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
            // Compilers only warn of a conversion between a pointer and an integer.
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
            Some(help) => self.report_inconvertible(id, to, span, &help),
        }
    }

    /// Reports that `id` cannot be converted to `to`, and returns an expression that has this error
    /// as its type.
    fn report_inconvertible(
        &mut self,
        id: ExpressionId,
        to: &Type,
        span: Span,
        help: &str,
    ) -> ExpressionId {
        let message = format!(
            "{} cannot be converted to `{}`",
            self.quoted_type_name(id),
            self.type_name(to)
        );
        let ty = self.report_as_type(span, message, help);
        self.add(ExpressionKind::Convert(id), ty, span)
    }

    /// Reports a conversion of the pointer `id` to a type that points to an incompatible address
    /// space.
    fn check_spaces(&mut self, id: ExpressionId, to: &Type, span: Span) {
        let Type::Pointer(from) = &self.tree[id].ty.bare else {
            return;
        };
        let Type::Pointer(wanted) = to else {
            return;
        };
        let have = self.space(from);
        let want = self.space(wanted);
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
            self.quoted_type_name(id),
            self.type_name(to)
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

    /// Adds a cast of `id` to the type `to`.
    pub fn cast(&mut self, to: Qualified, id: ExpressionId, span: Span) -> ExpressionId {
        use Class::{Number, Other, Pointer, Record, Unknown, Void};
        let id = self.operand(id);
        let mut to = self.unqualified(&Arc::new(to));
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
            // GNU C allows a cast to a union, and older compilers allow one that reinterprets a
            // vector.
            (Pointer | Record, Number(_, 2..)) | (_, Record) => {
                to = self.undetermined_type(span, &[id])
            }
            (Number(a, m), Number(b, n))
                if a.vector_size(m) == b.vector_size(n) && a.is_float() == b.is_float()
                    || n == 1 =>
            {
                to = self.undetermined_type(span, &[id]);
            }
            (Number(..), Number(..)) => {
                let help = format!(
                    "vectors convert only with `convert_{}`",
                    self.type_name(&to)
                );
                return self.report_inconvertible(id, &to, span, &help);
            }
            _ => {
                return self.report_inconvertible(
                    id,
                    &to,
                    span,
                    "remove the cast, or cast a value of another type",
                );
            }
        }
        self.add(ExpressionKind::Cast(id), to, span)
    }

    /// Adds a vector literal such as `(float4)(a, b, c, d)`. With only one part, it adds a cast.
    pub fn vector(
        &mut self,
        ty: Qualified,
        mut parts: Vec<ExpressionId>,
        span: Span,
    ) -> ExpressionId {
        if parts.is_empty() {
            self.reject(span, "this literal has no values", "give each lane one");
        }
        let (scalar, lanes) = match ty.bare {
            Type::Vector(scalar, lanes) if parts.len() >= 2 => (scalar, lanes),
            _ => {
                return match parts.pop() {
                    Some(only) if parts.is_empty() => self.cast(ty, only, span),
                    _ => self.add(
                        ExpressionKind::Vector(parts.into()),
                        self.undetermined_type(span, &[]),
                        span,
                    ),
                };
            }
        };
        let mut count = 0;
        let mut is_understood = true;
        for part in &mut parts {
            match self.class_of(*part) {
                Class::Number(_, 1) => {
                    *part = self.convert_to(*part, scalar, 1);
                    count += 1;
                }
                Class::Number(part_scalar, n) => {
                    is_understood = is_understood && part_scalar == scalar;
                    count += usize::from(n);
                }
                _ => {
                    is_understood = false;
                    count = usize::MAX / 2;
                }
            }
        }
        let ty = if count != lanes.into() && count < usize::MAX / 2 {
            let message = format!(
                "`{}` has {lanes} lanes, but this literal gives {count}",
                self.type_name(&ty)
            );
            self.report_as_type(
                span,
                message,
                "give a value for each lane, or one scalar for all",
            )
        } else if is_understood {
            self.number_type(scalar, lanes)
        } else {
            let operands = Vec::from_iter(parts.iter().map(|&part| self.operand(part)));
            self.probe_vector(&ty, &operands, false, span);
            self.undetermined_type(span, &parts)
        };
        self.add(ExpressionKind::Vector(parts.into()), ty, span)
    }
}
