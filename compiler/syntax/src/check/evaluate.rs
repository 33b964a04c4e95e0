//! This module computes the value of a constant expression from the values of its operands.

use crate::constant::{Integer, Value};
use crate::operator::{Binary, Unary};
use crate::tree::{Constant, ExpressionId, ExpressionKind, Storage, Tree};
use clbind_model::{Qualified, Scalar, Space, Type};

/// Returns the value of an expression of this kind and type, if it is a scalar constant.
pub(super) fn fold(tree: &Tree, kind: &ExpressionKind, ty: &Qualified) -> Option<Constant> {
    let value = |id: ExpressionId| tree.expressions[id as usize].value;
    let result = match *kind {
        ExpressionKind::Variable(id) => {
            let variable = tree.variable(id);
            let qualifiers = ty.qualifiers;
            let is_constant = qualifiers.is_const || qualifiers.space == Some(Space::Constant);
            if !is_constant || qualifiers.is_volatile || variable.storage == Storage::Parameter {
                return None;
            }
            value(variable.initializer?)?
        }
        ExpressionKind::Convert(array) if matches!(tree[array].ty.bare, Type::Array(..)) => {
            address(tree, array)?
        }
        ExpressionKind::Unary(Unary::Address, object) => address(tree, object)?,
        ExpressionKind::Convert(operand) | ExpressionKind::Cast(operand) => value(operand)?,
        ExpressionKind::Conditional(test, then, otherwise) => value(if is_true(value(test)?) {
            then
        } else {
            otherwise
        })?,
        ExpressionKind::Unary(operator, operand) => match (operator, value(operand)?) {
            (Unary::Not, operand) => Constant::Integer((!is_true(operand)).into()),
            (Unary::Plus, operand) => operand,
            (Unary::Minus, Constant::Float(x)) => Constant::Float(-x),
            (Unary::Minus, Constant::Integer(n)) => Constant::Integer(n.wrapping_neg()),
            (Unary::Complement, Constant::Integer(n)) => Constant::Integer(!n),
            _ => return None,
        },
        ExpressionKind::Binary(operator, left, right) => {
            let first = value(left)?;
            if operator.is_logical() {
                let decides = is_true(first) == (operator == Binary::Or);
                Constant::Integer(is_true(if decides { first } else { value(right)? }).into())
            } else {
                binary(
                    operator,
                    first,
                    value(right)?,
                    tree.scalar(&tree[left].ty)?,
                    tree.scalar(&tree[right].ty)?,
                )?
            }
        }
        _ => return None,
    };
    converted(tree, result, ty)
}

fn is_true(value: Constant) -> bool {
    value != Constant::Integer(0) && value != Constant::Float(0.0)
}

/// Applies a binary operator to two constants, whose types are `left_type` and `right_type`.
fn binary(
    operator: Binary,
    left: Constant,
    right: Constant,
    left_type: Scalar,
    right_type: Scalar,
) -> Option<Constant> {
    Some(match (left, right) {
        _ if operator == Binary::Comma => right,
        (Constant::Integer(x), Constant::Integer(y)) => {
            let x = Value::new(x, Integer::of(left_type));
            let y = Value::new(y, Integer::of(right_type));
            let result = x.combined(operator, y, Integer::INT);
            Constant::Integer((!result.is_undefined).then_some(result.number)?)
        }
        (Constant::Float(x), Constant::Float(y)) => match operator {
            Binary::Add => Constant::Float(x + y),
            Binary::Subtract => Constant::Float(x - y),
            Binary::Multiply => Constant::Float(x * y),
            Binary::Divide => Constant::Float(x / y),
            Binary::Less => Constant::Integer((x < y).into()),
            Binary::Greater => Constant::Integer((x > y).into()),
            Binary::AtMost => Constant::Integer((x <= y).into()),
            Binary::AtLeast => Constant::Integer((x >= y).into()),
            Binary::Equal => Constant::Integer((x == y).into()),
            Binary::Unequal => Constant::Integer((x != y).into()),
            _ => return None,
        },
        _ => return None,
    })
}

/// Returns `value` converted to the type `ty`, if the result is defined and can be computed here.
fn converted(tree: &Tree, value: Constant, ty: &Type) -> Option<Constant> {
    if ty.is_bool() {
        return Some(Constant::Integer(is_true(value).into()));
    }
    let scalar = if matches!(ty, Type::Pointer(_) | Type::Sampler) {
        Scalar::Ulong
    } else {
        tree.scalar(ty)?
    };
    Some(match (value, scalar) {
        (_, Scalar::Half) => return None,
        (Constant::Integer(n), Scalar::Float) => Constant::Float((n as f32).into()),
        (Constant::Integer(n), Scalar::Double) => Constant::Float(n as f64),
        (Constant::Integer(n), _) => Constant::Integer(Value::new(n, Integer::of(scalar)).number),
        (Constant::Float(x), Scalar::Float) => Constant::Float((x as f32).into()),
        (Constant::Float(_), Scalar::Double) => value,
        // A floating-point number that is out of the integer type's range converts to no defined
        // value.
        (Constant::Float(x), _) => Constant::Integer(
            Some(x as i128).filter(|&n| !x.is_nan() && Integer::of(scalar).holds(n))?,
        ),
    })
}

/// Returns the address of `object`, if it is a part of what a constant pointer points to. This is
/// how `offsetof` is computed.
fn address(tree: &Tree, mut object: ExpressionId) -> Option<Constant> {
    let integer = |id: ExpressionId| match tree[id].value? {
        Constant::Integer(n) => Some(n),
        Constant::Float(_) => None,
    };
    let mut offset = 0;
    while let ExpressionKind::Member(base, field) = tree[object].kind {
        offset += i128::from(tree.offset(&tree[base].ty, field)?);
        object = base;
    }
    let start = match tree[object].kind {
        ExpressionKind::Unary(Unary::Dereference, pointer) => integer(pointer)?,
        ExpressionKind::Index(pointer, index) => {
            let start = integer(pointer)?;
            let size = tree.size_and_align(&tree[object].ty)?.0;
            start.checked_add(integer(index)?.checked_mul(size.into())?)?
        }
        _ => return None,
    };
    Some(Constant::Integer(start.checked_add(offset)?))
}
