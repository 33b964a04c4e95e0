//! This module checks C's constraints on expressions and types, as far as all compilers agree on
//! them.

use super::{Checker, Class};
use crate::builtin::Effect;
use crate::error::ErrorKind;
use crate::operator::{Binary, Unary};
use crate::tree::{Callee, Constant, ExpressionId, ExpressionKind, Storage, VariableId};
use clbind_model::{Qualified, Space, Span, Type};
use std::sync::Arc;

impl Checker {
    /// Reports an error that every compiler gives.
    pub fn reject(&mut self, at: impl Into<Span>, message: impl Into<String>, help: &str) {
        self.report(ErrorKind::Invalid.at(at, message, help));
    }

    /// Reports a struct, union or enum whose size is needed here, though nothing has defined it.
    pub fn require_complete(&mut self, ty: &Type, at: impl Into<Span>) {
        if let Type::Record(index) | Type::Enum(index) = ty.element()
            && self.tree.definitions[*index].is_none()
            && self.knows_all_definitions
        {
            let message = format!("`{}` is not defined at this point", self.type_names[*index]);
            self.reject(at, message, "define it above this line, or fix its name");
        }
    }

    /// Reports pointer arithmetic on `id` if the type that it points to is incomplete.
    pub(super) fn require_complete_elements(&mut self, id: ExpressionId, span: Span) {
        if let Type::Pointer(element) = &self.tree[id].ty.bare {
            self.require_complete(&element.clone(), span);
        }
    }

    /// Reports an expression that is not an integer. `subject` names its role in the message, such
    /// as "an array's length".
    pub fn require_integer(&mut self, id: ExpressionId, subject: &str) {
        match self.class_of(id) {
            Class::Number(scalar, 1) if !scalar.is_float() => {}
            Class::Unknown => {}
            Class::Other if matches!(self.tree[id].ty.bare, Type::Opaque(_)) => {}
            _ => {
                let message = format!(
                    "{subject} must be an integer, but is {}",
                    self.quoted_type_name(id)
                );
                self.reject(self.tree[id].span, message, "cast it to `int`");
            }
        }
    }

    /// Reports an expression that no compiler can evaluate. `subject` names its role in the
    /// message, such as "an array's length".
    pub fn require_constant(&mut self, id: ExpressionId, subject: &str) {
        if let Some(part) = self.part_known_at_run_time(id) {
            let what = match &self.tree[part].kind {
                ExpressionKind::Variable(id) => format!("`{}`", self.tree.variable(*id).name),
                ExpressionKind::Call(..) => "the result of a call".to_owned(),
                _ => "this".to_owned(),
            };
            let message =
                format!("{subject} must be a constant, but {what} is known only at run time");
            let help = "write a number, or give it from Rust with `define(...)` or a const generic";
            self.reject(self.tree[part].span, message, help);
        }
    }

    /// Adds a probe for an array's length that reads an integer variable which was initialized with
    /// a floating-point number. The length's expressions start at the index `first`. A probe is a
    /// snippet that the device's compiler must accept, or else the source has an error.
    pub fn probe_length(&mut self, first: usize) {
        let tree = &self.tree;
        let is_converted_float = |id: ExpressionId| {
            let mut has_float = false;
            tree[id].kind.for_each_operand(&mut |operand| {
                has_float |= matches!(tree[operand].value, Some(Constant::Float(_)));
            });
            has_float && matches!(tree[id].kind, ExpressionKind::Convert(..))
        };
        let read = tree.expressions[first..].iter().find(|it| match it.kind {
            ExpressionKind::Variable(id) => tree
                .variable(id)
                .initializer
                .is_some_and(is_converted_float),
            _ => false,
        });
        if let Some(span) = read.map(|it| it.span) {
            let body = "const int length = 1.5f; int items[length];";
            let message = "an array's length cannot come from a floating-point number";
            self.probe_body(body, span, message, "give this variable an integer value");
        }
    }

    /// Adds a probe for a constant initializer that reads an array's element, which only some
    /// compilers fold. A probe is a snippet that the device's compiler must accept, or else the
    /// source has an error.
    pub fn probe_elements(&mut self, initializer: ExpressionId) {
        let mut pending = vec![initializer];
        while let Some(id) = pending.pop() {
            let expression = &self.tree[id];
            match (&expression.kind, &expression.ty.bare) {
                (ExpressionKind::Index(array, _), Type::Scalar(_))
                    if self.is_named_array(*array) =>
                {
                    let text = "constant int @_table[1] = {1}; constant int @ = @_table[0];";
                    let message = "an array's element is no constant";
                    let help = "write its value, or make that a macro";
                    return self.probe(text, expression.span, message, help);
                }
                (kind @ (ExpressionKind::List(_) | ExpressionKind::Convert(_)), _) => {
                    kind.for_each_operand(&mut |operand| pending.push(operand));
                }
                _ => {}
            }
        }
    }

    /// Returns whether the expression is an array variable that has decayed to a pointer.
    fn is_named_array(&self, id: ExpressionId) -> bool {
        matches!(self.tree[id].kind, ExpressionKind::Convert(array)
            if matches!(self.tree[array].kind, ExpressionKind::Variable(_)))
    }

    /// Returns a parameter's type. If the parameter was declared as an array with no address space,
    /// the result is a pointer to private memory.
    pub fn parameter_type(&self, id: VariableId) -> Arc<Qualified> {
        let ty = &self.tree.variable(id).ty;
        match &ty.bare {
            Type::Pointer(element) if self.private_arrays.contains(&id) => {
                let mut element = Qualified::clone(element);
                element.qualifiers.space = Some(Space::Private);
                Arc::new(Type::Pointer(element.into()).into())
            }
            _ => ty.clone(),
        }
    }

    /// Returns whether the expression uses a parameter that was declared as an array with no
    /// address space.
    pub(super) fn has_private_array(&self, id: ExpressionId) -> bool {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            match &self.tree[id].kind {
                ExpressionKind::Variable(id) if self.private_arrays.contains(id) => return true,
                kind => kind.for_each_operand(&mut |operand| pending.push(operand)),
            }
        }
        false
    }

    /// Returns the outermost object that `id` is a field of, or `id` itself if it is not a field.
    fn outermost_object(&self, mut id: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Member(holder, _) = self.tree[id].kind {
            id = holder;
        }
        id
    }

    /// Returns a part of the expression that is certain to be evaluated, and that no compiler
    /// folds. Compilers fold more than this crate does, so `None` does not make the expression a
    /// constant.
    pub fn part_known_at_run_time(&self, id: ExpressionId) -> Option<ExpressionId> {
        use ExpressionKind as Kind;
        let tree = &self.tree;
        // A compiler may fold the difference of two addresses, even if it knows neither.
        let is_address = matches!(tree[id].ty.bare, Type::Pointer(_));
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let expression = &tree[id];
            if expression.value.is_some() || matches!(expression.ty.bare, Type::Error(_)) {
                continue;
            }
            let qualifiers = expression.ty.qualifiers;
            let is_fixed = !qualifiers.is_volatile
                && (qualifiers.is_const || qualifiers.space == Some(Space::Constant));
            let addressed = match (&expression.kind, &expression.ty.bare) {
                (Kind::Unary(Unary::Address, object), _) => Some(*object),
                (_, Type::Array(..)) if tree.is_lvalue(id) => Some(id),
                _ => None,
            };
            // An object's address does not depend on what the object holds.
            if let Some(object) = addressed {
                match &tree[self.outermost_object(object)].kind {
                    _ if !is_address => {}
                    Kind::Variable(variable)
                        if tree.variable(*variable).ty.qualifiers.space == Some(Space::Private) =>
                    {
                        return Some(id);
                    }
                    Kind::Index(pointer, index) => pending.extend([pointer, index]),
                    Kind::Unary(Unary::Dereference, pointer) => pending.push(*pointer),
                    _ => {}
                }
                continue;
            }
            match &expression.kind {
                Kind::Variable(variable) => {
                    let is_parameter = tree.variable(*variable).storage == Storage::Parameter;
                    if !is_fixed || is_parameter || self.run_time_constants.contains(variable) {
                        return Some(id);
                    }
                }
                // A compound literal, which is private, can be folded.
                Kind::Index(..) | Kind::Unary(Unary::Dereference, _)
                    if !is_fixed
                        && matches!(qualifiers.space, Some(Space::Global | Space::Local)) =>
                {
                    return Some(id);
                }
                // A driver may define `as_T` as a macro.
                Kind::Call(Callee::Builtin(builtin, _), _)
                    if builtin.effect == Effect::Reinterpret =>
                {
                    expression
                        .kind
                        .for_each_operand(&mut |operand| pending.push(operand));
                }
                Kind::Call(..) | Kind::Assign(..) => return Some(id),
                Kind::Unary(operator, _) if operator.step().is_some() => return Some(id),
                Kind::Conditional(test, ..) => pending.push(*test),
                Kind::Binary(Binary::Comma, _, right) => pending.push(*right),
                Kind::Binary(operator, left, _) if operator.is_logical() => pending.push(*left),
                Kind::Block(..) => {}
                kind => kind.for_each_operand(&mut |operand| pending.push(operand)),
            }
        }
        None
    }

    /// Returns whether a struct or union has a `const` field at any depth, so that it cannot be
    /// assigned to.
    pub fn has_const_field(&self, ty: &Type) -> bool {
        matches!(ty.element(), Type::Record(index) if self.records_with_const.contains(index))
    }
}
