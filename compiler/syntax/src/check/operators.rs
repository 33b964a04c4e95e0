//! The types of C's operators, with OpenCL C's rules for vectors.

use super::conversion::{common, integer, promoted};
use super::{Checker, Class, plain};
use crate::operator::{Binary, Unary};
use crate::tree::{ExpressionId, ExpressionKind};
use clbind_model::{Qualified, Scalar, Space, Span, Type};
use std::sync::Arc;

/// The type in which two operands meet.
enum Meeting {
    Number(Scalar, u8),
    Invalid,
    Unclear,
}

impl Checker {
    pub fn unary(&mut self, operator: Unary, id: ExpressionId, span: Span) -> ExpressionId {
        use Unary::{Address, Complement, Dereference, Minus, Not, Plus};
        let mut id = if operator == Address {
            id
        } else {
            self.operand(id)
        };
        let own = self.tree[id].ty.clone();
        self.probe_unary(operator, id, span);
        if operator.step().is_some() {
            self.require_complete_elements(id, span);
        }
        let ty = match (operator, self.class(&own.bare)) {
            (Address, _) if matches!(own.bare, Type::Error(_)) => own,
            (Address, _) if self.tree.is_lvalue(id) && !self.is_lane(id) => {
                plain(Type::Pointer(own))
            }
            (_, Class::Unknown) => self.unclear(span, &[id]),
            (Address, _) => {
                let message =
                    "`&` needs a variable, an element or a field, and no lane of a vector";
                self.refuse(span, message.into(), "copy the value to a variable first")
            }
            (_, Class::Other) => self.unclear(span, &[id]),
            (Dereference, Class::Pointer) => self.pointee(&own),
            (Not, Class::Pointer) => self.truth(Scalar::Int, 1),
            (Not, Class::Number(scalar, lanes)) => self.truth(scalar, lanes),
            (Plus | Minus | Complement, Class::Number(scalar, lanes))
                if operator != Complement || !scalar.is_float() =>
            {
                id = self.promote(id);
                self.number(if lanes == 1 { promoted(scalar) } else { scalar }, lanes)
            }
            (_, Class::Number(..) | Class::Pointer) if operator.step().is_some() => self
                .check_modifiable(id, span)
                .unwrap_or_else(|| self.unqualified(&own)),
            _ => {
                let message = format!("`{}` cannot take {}", operator.sign(), self.name_of(id));
                self.refuse(span, message, "remove the operator, or change the operand")
            }
        };
        self.add(ExpressionKind::Unary(operator, id), ty, span)
    }

    /// What comparing such numbers gives.
    pub(super) fn truth(&self, scalar: Scalar, lanes: u8) -> Arc<Qualified> {
        self.number(
            if lanes == 1 {
                Scalar::Int
            } else {
                integer(scalar.size(), true)
            },
            lanes,
        )
    }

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

    /// The type of an error, unless the operand can be assigned to.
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
        Some(self.refuse(span, format!("this assigns to {what}"), help))
    }

    fn meet(&self, operator: Binary, left: Class, right: Class) -> Meeting {
        let (Class::Number(a, m), Class::Number(b, n)) = (left, right) else {
            let is_unclear = |class| matches!(class, Class::Unknown | Class::Other);
            return if is_unclear(left) || is_unclear(right) {
                Meeting::Unclear
            } else {
                Meeting::Invalid
            };
        };
        if (a.is_float() || b.is_float()) && operator.needs_integers() {
            return Meeting::Invalid;
        }
        match (m, n) {
            (1, 1) if operator.shifts() => Meeting::Number(promoted(a), 1),
            (1, 1) => Meeting::Number(common(a, b), 1),
            (1, _) if operator.shifts() => Meeting::Unclear,
            _ if operator.shifts() && (n == 1 || m == n) => Meeting::Number(a, m),
            (_, 1) if a.is_float() || !b.is_float() => Meeting::Number(a, m),
            (1, _) if b.is_float() || !a.is_float() => Meeting::Number(b, n),
            _ if left == right => Meeting::Number(a, m),
            _ => Meeting::Invalid,
        }
    }

    fn invalid_operands(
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
        let [left, right] = operands.map(|id| self.name_of(id));
        self.refuse(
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
        let (mut left, mut right) = (self.operand(left), self.operand(right));
        self.probe_binary(operator, "", [left, right], span);
        if matches!(operator, Binary::Add | Binary::Subtract) {
            self.require_complete_elements(left, span);
            self.require_complete_elements(right, span);
        }
        let (a, b) = (self.class_of(left), self.class_of(right));
        let ty = match (operator, a, b) {
            (Binary::Comma, ..) => self.unqualified(&self.tree[right].ty),
            (Binary::And | Binary::Or, Number(_, 1) | Pointer, Number(_, 1) | Pointer) => {
                self.truth(Scalar::Int, 1)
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
                plain(Type::Spelled("ptrdiff_t", Scalar::Long))
            }
            (_, Pointer, Pointer) if operator.compares() => {
                left = self.in_common_space(left, right);
                right = self.in_common_space(right, left);
                self.truth(Scalar::Int, 1)
            }
            (_, Pointer, Number(other, 1)) | (_, Number(other, 1), Pointer)
                if operator.compares() && !other.is_float() =>
            {
                let ty = self.tree[if a == Pointer { left } else { right }]
                    .ty
                    .clone();
                (left, right) = (self.convert(left, &ty), self.convert(right, &ty));
                self.truth(Scalar::Int, 1)
            }
            _ => match self.meet(operator, a, b) {
                Meeting::Number(scalar, lanes) => {
                    left = self.convert_to(left, scalar, lanes);
                    right = self.right_operand(operator, right, scalar, lanes);
                    match operator.compares() || operator.is_logical() {
                        true => self.truth(scalar, lanes),
                        false => self.number(scalar, lanes),
                    }
                }
                Meeting::Invalid => self.invalid_operands(operator.sign(), [left, right], span),
                Meeting::Unclear => self.unclear(span, &[left, right]),
            },
        };
        self.add(ExpressionKind::Binary(operator, left, right), ty, span)
    }

    /// Converts `pointer` to the generic address space if `other`, which it is compared with, is there.
    fn in_common_space(&mut self, pointer: ExpressionId, other: ExpressionId) -> ExpressionId {
        let [Some(own), Some(others)] = [pointer, other].map(|id| self.tree[id].ty.inner()) else {
            return pointer;
        };
        let meets_generic = self.space(others) == Space::Generic && !self.is_null(other);
        if !meets_generic || self.space(own) == Space::Generic {
            return pointer;
        }
        let mut to = own.clone();
        to.qualifiers.space = Some(Space::Generic);
        self.convert(pointer, &plain(Type::Pointer(to.into())))
    }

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

    pub fn assign(
        &mut self,
        operator: Option<Binary>,
        left: ExpressionId,
        right: ExpressionId,
        span: Span,
    ) -> ExpressionId {
        let (target, mut right) = (self.tree[left].ty.clone(), self.operand(right));
        let mut error = self.check_modifiable(left, span);
        if error.is_none() {
            self.probe_assignment(operator, [left, right], span);
        }
        match (operator, self.class(&target.bare), self.class_of(right)) {
            _ if error.is_some() => {}
            (None, ..) => right = self.assigned(right, &target, span),
            (Some(Binary::Add | Binary::Subtract), Class::Pointer, Class::Number(by, 1))
                if !by.is_float() => {}
            // Compilers only warn of it.
            (Some(Binary::Add), Class::Number(own, 1), Class::Pointer) if !own.is_float() => {
                error = Some(self.unclear(span, &[left, right]))
            }
            (Some(Binary::Subtract), Class::Pointer, Class::Pointer) => {
                error = Some(self.unclear(span, &[left, right]))
            }
            (Some(operator), a, b) => match self.meet(operator, a, b) {
                Meeting::Number(scalar, lanes)
                    if lanes == 1 || a == Class::Number(scalar, lanes) =>
                {
                    right = self.right_operand(operator, right, scalar, lanes);
                }
                Meeting::Unclear => error = Some(self.unclear(span, &[left, right])),
                _ => {
                    error = Some(self.invalid_operands(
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

    /// Checks what `if`, `while` or `for` tests.
    pub fn condition(&mut self, id: ExpressionId) -> ExpressionId {
        let id = self.operand(id);
        self.probe_opaque_operand("if (_) {}", id);
        let help = match self.class_of(id) {
            Class::Number(_, 2..) => "for a vector, call `any` or `all`",
            Class::Record | Class::Void => "test a number or a pointer",
            _ => return id,
        };
        let span = self.tree[id].span;
        let ty = self.refuse(span, format!("{} is no condition", self.name_of(id)), help);
        self.add(ExpressionKind::Convert(id), ty, span)
    }

    pub fn conditional(&mut self, parts: [ExpressionId; 3], span: Span) -> ExpressionId {
        use Class::{Number, Pointer, Record, Void};
        let [test, mut then, mut otherwise] = parts.map(|id| self.operand(id));
        self.probe_conditional([test, then, otherwise], span);
        let (a, b) = (self.class_of(then), self.class_of(otherwise));
        let ty = match (self.class_of(test), a, b, self.meet(Binary::Add, a, b)) {
            (Class::Unknown, ..) => self.unclear(span, &[test]),
            // Scalars are not promoted where a vector selects.
            (Number(mask, n @ 2..), Number(x, 1), Number(y, 1), _) => {
                // `1.0` and `size_t` have the mask's width only on some devices.
                match if x as u8 > y as u8 { x } else { y } {
                    wider if wider.size() == mask.size() => self.number(wider, n),
                    _ => self.unclear(span, &[test, then, otherwise]),
                }
            }
            (.., Meeting::Number(scalar, lanes)) => self.number(scalar, lanes),
            (_, Void, ..) | (_, _, Void, _) => plain(Type::Void),
            (_, Pointer, ..) if self.is_null(otherwise) => self.unqualified(&self.tree[then].ty),
            (_, _, Pointer, _) if self.is_null(then) => self.unqualified(&self.tree[otherwise].ty),
            (_, Pointer, Number(other, 1), _) if !other.is_float() => {
                self.unqualified(&self.tree[then].ty)
            }
            (_, Number(other, 1), Pointer, _) if !other.is_float() => {
                self.unqualified(&self.tree[otherwise].ty)
            }
            (_, Pointer, Pointer, _) => self
                .either_pointer(then, otherwise)
                .unwrap_or_else(|| self.unclear(span, &[then, otherwise])),
            (_, Record | Class::Other, ..)
                if self.tree[then].ty.bare == self.tree[otherwise].ty.bare
                    || self
                        .tree
                        .are_counterparts(&self.tree[then].ty, &self.tree[otherwise].ty) =>
            {
                self.unqualified(&self.tree[then].ty)
            }
            (_, Number(..), Number(..), _) => self.invalid_operands("?:", [then, otherwise], span),
            _ => self.unclear(span, &[then, otherwise]),
        };
        if !matches!(ty.bare, Type::Void) {
            (then, otherwise) = (self.convert(then, &ty), self.convert(otherwise, &ty));
        }
        self.add(ExpressionKind::Conditional(test, then, otherwise), ty, span)
    }

    fn either_pointer(&self, a: ExpressionId, b: ExpressionId) -> Option<Arc<Qualified>> {
        let (a, b) = (self.tree[a].ty.inner()?, self.tree[b].ty.inner()?);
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
        Some(plain(Type::Pointer(to.into())))
    }

    /// Whether two types are the same, apart from their qualifiers and their spelling.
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
