//! This module types C's operators, with OpenCL C's rules for vectors.

use super::conversion::{common, integer, promoted};
use super::{Checker, Class, plain_type};
use crate::operator::{Binary, Unary};
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Scalar, Space, Span, Type};
use std::sync::Arc;

/// The type to which both operands of a binary operator are converted.
enum CommonType {
    Number(Scalar, u8),
    /// No compiler allows the operator on these operands.
    Invalid,
    /// Compilers disagree on these operands, or their types are not known.
    Undetermined,
}

impl Checker {
    pub fn unary(&mut self, operator: Unary, id: ExpressionId, span: Span) -> ExpressionId {
        use Unary::{Address, Complement, Dereference, Minus, Not, Plus};
        let mut id = if operator == Address {
            id
        } else {
            self.operand(id)
        };
        let operand_type = self.tree[id].ty.clone();
        self.probe_unary(operator, id, span);
        if operator.step().is_some() {
            self.require_complete_elements(id, span);
        }
        let ty = match (operator, self.class(&operand_type.bare)) {
            (Address, _) if matches!(operand_type.bare, Type::Error(_)) => operand_type,
            (Address, _) if self.tree.is_lvalue(id) && !self.is_lane(id) => {
                plain_type(Type::Pointer(operand_type))
            }
            (_, Class::Unknown) => self.undetermined_type(span, &[id]),
            (Address, _) => {
                let message =
                    "`&` needs a variable, an element or a field, and no lane of a vector";
                self.report_as_type(span, message.into(), "copy the value to a variable first")
            }
            (_, Class::Other) => self.undetermined_type(span, &[id]),
            (Dereference, Class::Pointer) => self.pointee(&operand_type),
            (Not, Class::Pointer) => self.comparison_type(Scalar::Int, 1),
            (Not, Class::Number(scalar, lanes)) => self.comparison_type(scalar, lanes),
            (Plus | Minus | Complement, Class::Number(scalar, lanes))
                if operator != Complement || !scalar.is_float() =>
            {
                id = self.promote(id);
                self.number_type(if lanes == 1 { promoted(scalar) } else { scalar }, lanes)
            }
            (_, Class::Number(..) | Class::Pointer) if operator.step().is_some() => self
                .check_modifiable(id, span)
                .unwrap_or_else(|| self.unqualified(&operand_type)),
            _ => {
                let message = format!(
                    "`{}` cannot take {}",
                    operator.sign(),
                    self.quoted_type_name(id)
                );
                self.report_as_type(span, message, "remove the operator, or change the operand")
            }
        };
        self.add(ExpressionKind::Unary(operator, id), ty, span)
    }

    /// Returns the result type of comparing numbers of this scalar type and lane count.
    pub(super) fn comparison_type(&self, scalar: Scalar, lanes: u8) -> Arc<Qualified> {
        self.number_type(
            if lanes == 1 {
                Scalar::Int
            } else {
                integer(scalar.size(), true)
            },
            lanes,
        )
    }

    /// Returns whether the expression selects lanes of a vector, by a swizzle or by an index.
    fn is_lane(&self, id: ExpressionId) -> bool {
        match self.tree[id].kind {
            ExpressionKind::Swizzle(..) => true,
            ExpressionKind::Index(base, _) => self.class_of(base) != Class::Pointer,
            _ => false,
        }
    }

    fn repeats_lane(&self, id: ExpressionId) -> bool {
        let ExpressionKind::Swizzle(_, lanes) = &self.tree[id].kind else {
            return false;
        };
        (1..lanes.len()).any(|index| lanes[..index].contains(&lanes[index]))
    }

    /// Reports an operand that cannot be assigned to, and returns the error as a type. Returns
    /// `None` if it can be.
    fn check_modifiable(&mut self, id: ExpressionId, span: Span) -> Option<Arc<Qualified>> {
        let ty = &self.tree[id].ty;
        let (what, help) = match &ty.bare {
            Type::Error(_) => return Some(ty.clone()),
            Type::Array(..) => ("a whole array", "assign to its elements"),
            _ if !self.tree.is_lvalue(id) => (
                "a value that is no variable or element",
                "for a comparison, write `==`",
            ),
            _ if ty.qualifiers.is_const => (
                "what is `const`",
                "remove the `const` from its declaration, or write elsewhere",
            ),
            _ if ty.qualifiers.space == Some(Space::Constant) => (
                "`constant` memory",
                "declare it `global`, or write elsewhere",
            ),
            bare if self.has_const_field(bare) => (
                "a struct that has a `const` field",
                "assign to its other fields, or remove the `const`",
            ),
            _ if self.repeats_lane(id) => ("one lane twice", "name each lane once"),
            _ => return None,
        };
        Some(self.report_as_type(span, format!("this assigns to {what}"), help))
    }

    /// Returns the type to which `operator` converts operands of these two classes.
    fn common_type(&self, operator: Binary, left: Class, right: Class) -> CommonType {
        let is_undetermined = |class| matches!(class, Class::Unknown | Class::Other);
        if is_undetermined(left) || is_undetermined(right) {
            return CommonType::Undetermined;
        }
        let Class::Number(a, m) = left else {
            return CommonType::Invalid;
        };
        let Class::Number(b, n) = right else {
            return CommonType::Invalid;
        };
        if (a.is_float() || b.is_float()) && operator.needs_integers() {
            return CommonType::Invalid;
        }
        match (m, n) {
            (1, 1) if operator.shifts() => CommonType::Number(promoted(a), 1),
            (1, 1) => CommonType::Number(common(a, b), 1),
            (1, _) if operator.shifts() => CommonType::Undetermined,
            _ if operator.shifts() && (n == 1 || m == n) => CommonType::Number(a, m),
            (_, 1) if a.is_float() || !b.is_float() => CommonType::Number(a, m),
            (1, _) if b.is_float() || !a.is_float() => CommonType::Number(b, n),
            _ if left == right => CommonType::Number(a, m),
            _ => CommonType::Invalid,
        }
    }

    /// Reports that the operator `sign` cannot take these operands, and returns the error as a
    /// type.
    fn report_invalid_operands(
        &mut self,
        sign: &str,
        operands: [ExpressionId; 2],
        span: Span,
    ) -> Arc<Qualified> {
        let help = match operands.map(|id| self.class_of(id)) {
            [Class::Pointer, _] | [_, Class::Pointer] => "for an element, add an index or `*`",
            [Class::Number(_, 1), Class::Number(_, 1)] if sign == "%" => "for floats, call `fmod`",
            [Class::Number(_, 1), Class::Number(_, 1)] => "cast the float to an integer",
            [Class::Number(..), Class::Number(..)] => {
                "give both the same type, with `convert_` or a swizzle"
            }
            _ => "give it numbers",
        };
        let [left, right] = operands.map(|id| self.quoted_type_name(id));
        self.report_as_type(
            span,
            format!("`{sign}` cannot take {left} and {right}"),
            help,
        )
    }

    pub fn binary(
        &mut self,
        operator: Binary,
        left: ExpressionId,
        right: ExpressionId,
        span: Span,
    ) -> ExpressionId {
        use Class::{Number, Pointer};
        let mut left = self.operand(left);
        let mut right = self.operand(right);
        self.probe_binary(operator, "", [left, right], span);
        if matches!(operator, Binary::Add | Binary::Subtract) {
            self.require_complete_elements(left, span);
            self.require_complete_elements(right, span);
        }
        let a = self.class_of(left);
        let b = self.class_of(right);
        let ty = match (operator, a, b) {
            (Binary::Comma, ..) => self.unqualified(&self.tree[right].ty),
            (Binary::And | Binary::Or, Number(_, 1) | Pointer, Number(_, 1) | Pointer) => {
                self.comparison_type(Scalar::Int, 1)
            }
            (Binary::Add | Binary::Subtract, Pointer, Number(by, 1)) if !by.is_float() => {
                self.unqualified(&self.tree[left].ty)
            }
            (Binary::Add, Number(by, 1), Pointer) if !by.is_float() => {
                self.unqualified(&self.tree[right].ty)
            }
            (Binary::Subtract, Pointer, Pointer) => {
                left = self.in_common_space(left, right);
                right = self.in_common_space(right, left);
                plain_type(
                    self.tree
                        .sized_for_device(Type::Spelled("ptrdiff_t", Scalar::Long)),
                )
            }
            (_, Pointer, Pointer) if operator.compares() => {
                left = self.in_common_space(left, right);
                right = self.in_common_space(right, left);
                self.comparison_type(Scalar::Int, 1)
            }
            (_, Pointer, Number(other, 1)) | (_, Number(other, 1), Pointer)
                if operator.compares() && !other.is_float() =>
            {
                let ty = self.tree[if a == Pointer { left } else { right }]
                    .ty
                    .clone();
                left = self.convert(left, &ty);
                right = self.convert(right, &ty);
                self.comparison_type(Scalar::Int, 1)
            }
            _ => match self.common_type(operator, a, b) {
                CommonType::Number(scalar, lanes) => {
                    left = self.convert_to(left, scalar, lanes);
                    right = self.right_operand(operator, right, scalar, lanes);
                    match operator.compares() || operator.is_logical() {
                        true => self.comparison_type(scalar, lanes),
                        false => self.number_type(scalar, lanes),
                    }
                }
                CommonType::Invalid => {
                    self.report_invalid_operands(operator.sign(), [left, right], span)
                }
                CommonType::Undetermined => self.undetermined_type(span, &[left, right]),
            },
        };
        self.add(ExpressionKind::Binary(operator, left, right), ty, span)
    }

    /// Converts `pointer` to the generic address space if `other`, which it is compared with or
    /// subtracted from, points there.
    fn in_common_space(&mut self, pointer: ExpressionId, other: ExpressionId) -> ExpressionId {
        let [Some(pointee), Some(other_pointee)] =
            [pointer, other].map(|id| self.tree[id].ty.inner())
        else {
            return pointer;
        };
        let other_is_generic = self.space(other_pointee) == Space::Generic && !self.is_null(other);
        if !other_is_generic || self.space(pointee) == Space::Generic {
            return pointer;
        }
        let mut to = pointee.clone();
        to.qualifiers.space = Some(Space::Generic);
        self.convert(pointer, &plain_type(Type::Pointer(to.into())))
    }

    /// Converts the right operand of a binary operator to the common type. The count of a shift is
    /// only promoted.
    fn right_operand(
        &mut self,
        operator: Binary,
        id: ExpressionId,
        scalar: Scalar,
        lanes: u8,
    ) -> ExpressionId {
        if operator.shifts() {
            self.promote(id)
        } else {
            self.convert_to(id, scalar, lanes)
        }
    }

    /// Adds an assignment, which is a compound one if there is an `operator`.
    pub fn assign(
        &mut self,
        operator: Option<Binary>,
        left: ExpressionId,
        right: ExpressionId,
        span: Span,
    ) -> ExpressionId {
        let target = self.tree[left].ty.clone();
        let mut right = self.operand(right);
        let mut error = self.check_modifiable(left, span);
        if error.is_none() {
            self.probe_assignment(operator, [left, right], span);
        }
        match (operator, self.class(&target.bare), self.class_of(right)) {
            _ if error.is_some() => {}
            (None, ..) => right = self.convert_as_if_assigned(right, &target, span),
            (Some(Binary::Add | Binary::Subtract), Class::Pointer, Class::Number(by, 1))
                if !by.is_float() => {}
            // Compilers only warn when a pointer is added to an integer with `+=`.
            (Some(Binary::Add), Class::Number(scalar, 1), Class::Pointer) if !scalar.is_float() => {
                error = Some(self.undetermined_type(span, &[left, right]))
            }
            (Some(Binary::Subtract), Class::Pointer, Class::Pointer) => {
                error = Some(self.undetermined_type(span, &[left, right]))
            }
            (Some(operator), a, b) => match self.common_type(operator, a, b) {
                CommonType::Number(scalar, lanes)
                    if lanes == 1 || a == Class::Number(scalar, lanes) =>
                {
                    right = self.right_operand(operator, right, scalar, lanes);
                }
                CommonType::Undetermined => {
                    error = Some(self.undetermined_type(span, &[left, right]))
                }
                _ => {
                    error = Some(self.report_invalid_operands(
                        &format!("{}=", operator.sign()),
                        [left, right],
                        span,
                    ))
                }
            },
        }
        let ty = error.unwrap_or_else(|| self.unqualified(&target));
        self.add(ExpressionKind::Assign(operator, left, right), ty, span)
    }

    /// Checks that an expression can be the condition of an `if` or a loop, and returns it as an
    /// operand.
    pub fn condition(&mut self, id: ExpressionId) -> ExpressionId {
        let id = self.operand(id);
        self.probe_opaque_operand("if (_) {}", id);
        let help = match self.class_of(id) {
            Class::Number(_, 2..) => "for a vector, call `any` or `all`",
            Class::Record | Class::Void => "test a number or a pointer",
            _ => return id,
        };
        let span = self.tree[id].span;
        let ty = self.report_as_type(
            span,
            format!("{} is no condition", self.quoted_type_name(id)),
            help,
        );
        self.add(ExpressionKind::Convert(id), ty, span)
    }

    /// Adds a `?:` expression, whose `parts` are its three operands in order.
    pub fn conditional(&mut self, parts: [ExpressionId; 3], span: Span) -> ExpressionId {
        use Class::{Number, Pointer, Record, Void};
        let [test, mut then, mut otherwise] = parts.map(|id| self.operand(id));
        self.probe_conditional([test, then, otherwise], span);
        let a = self.class_of(then);
        let b = self.class_of(otherwise);
        let ty = match (
            self.class_of(test),
            a,
            b,
            self.common_type(Binary::Add, a, b),
        ) {
            (Class::Unknown, ..) => self.undetermined_type(span, &[test]),
            // The scalar operands of `?:` are not promoted if its condition is a vector.
            (Number(mask, n @ 2..), Number(x, 1), Number(y, 1), _) => {
                // The operands may be as wide as the condition's lanes on some devices only, as
                // `1.0` and `size_t` are.
                match if x as u8 > y as u8 { x } else { y } {
                    wider if wider.size() == mask.size() => self.number_type(wider, n),
                    _ => self.undetermined_type(span, &[test, then, otherwise]),
                }
            }
            (.., CommonType::Number(scalar, lanes)) => self.number_type(scalar, lanes),
            (_, Void, ..) | (_, _, Void, _) => plain_type(Type::Void),
            (_, Pointer, ..) if self.is_null(otherwise) => self.unqualified(&self.tree[then].ty),
            (_, _, Pointer, _) if self.is_null(then) => self.unqualified(&self.tree[otherwise].ty),
            (_, Pointer, Number(other, 1), _) if !other.is_float() => {
                self.unqualified(&self.tree[then].ty)
            }
            (_, Number(other, 1), Pointer, _) if !other.is_float() => {
                self.unqualified(&self.tree[otherwise].ty)
            }
            (_, Pointer, Pointer, _) => self
                .composite_pointer_type(then, otherwise)
                .unwrap_or_else(|| self.undetermined_type(span, &[then, otherwise])),
            (_, Record | Class::Other, ..)
                if self.tree[then].ty.bare == self.tree[otherwise].ty.bare
                    || self
                        .tree
                        .are_counterparts(&self.tree[then].ty, &self.tree[otherwise].ty) =>
            {
                self.unqualified(&self.tree[then].ty)
            }
            (_, Number(..), Number(..), _) => {
                self.report_invalid_operands("?:", [then, otherwise], span)
            }
            _ => self.undetermined_type(span, &[then, otherwise]),
        };
        if !matches!(ty.bare, Type::Void) {
            then = self.convert(then, &ty);
            otherwise = self.convert(otherwise, &ty);
        }
        self.add(ExpressionKind::Conditional(test, then, otherwise), ty, span)
    }

    /// Returns the type of a `?:` that chooses between two pointers, unless their address spaces do
    /// not go together.
    fn composite_pointer_type(&self, a: ExpressionId, b: ExpressionId) -> Option<Arc<Qualified>> {
        let a = self.tree[a].ty.inner()?;
        let b = self.tree[b].ty.inner()?;
        let mut to = a.clone();
        to.qualifiers.add(b.qualifiers);
        if self.space(a) != self.space(b) {
            to.qualifiers.space = [a, b]
                .iter()
                .map(|p| self.space(p))
                .find(|&s| s == Space::Generic);
            to.qualifiers.space?;
        }
        if !self.is_same(a, b) {
            to.bare = Type::Void;
        }
        Some(plain_type(Type::Pointer(to.into())))
    }

    /// Returns whether two types are the same, apart from their qualifiers and their spelling.
    pub(super) fn is_same(&self, a: &Type, b: &Type) -> bool {
        match (a, b) {
            (Type::Scalar(x) | Type::Spelled(_, x), Type::Scalar(y) | Type::Spelled(_, y)) => {
                x == y && self.class(a) == self.class(b) && a.is_bool() == b.is_bool()
            }
            (Type::Pointer(x), Type::Pointer(y)) => {
                self.space(x) == self.space(y) && self.is_same(x, y)
            }
            (Type::Array(x, m), Type::Array(y, n)) => m == n && self.is_same(x, y),
            _ => a == b,
        }
    }
}
