//! Types as declarations make them, and what the parser keeps about structs, unions and enums.

use super::attribute::Attributes;
use crate::error::{Cause, Error, ErrorKind};
use crate::lex::{Symbol, Token};
use crate::limits;
use clbind_model::{Length, Qualified, Type};
use std::sync::Arc;

/// A struct, union or enum. Until they are bound, `Type::Record` and `Type::Enum` index these.
pub struct Tagged {
    /// `struct`, `union` or `enum`.
    pub keyword: Symbol,
    pub tag: Option<Symbol>,
    pub typedefs: Vec<Symbol>,
    pub at: Token,
    pub is_at_file_scope: bool,
    /// The index of the first token of the declaration that defines it, unless that is another
    /// type's.
    pub declaration: Option<usize>,
    /// Those of declarations before the definition.
    pub(super) attributes: Attributes,
}

pub fn pointer(to: Qualified, at: Token) -> Qualified {
    wrap(to, at, Type::Pointer)
}

pub fn array(element: Qualified, length: Length, at: Token) -> Qualified {
    let qualifiers = element.qualifiers;
    Qualified {
        qualifiers,
        ..wrap(element, at, |element| Type::Array(element, length))
    }
}

pub fn wrap(inner: Qualified, at: Token, make: impl FnOnce(Arc<Qualified>) -> Type) -> Qualified {
    let depth = std::iter::successors(Some(&inner), |ty| ty.inner()).count();
    match depth {
        ..=limits::TYPE_DEPTH => make(Arc::new(inner)).into(),
        _ => Type::Error(too_deep(at)).into(),
    }
}

pub fn erroneous(error: Arc<Error>) -> Qualified {
    Type::Error(error).into()
}

/// The type of a parameter that is declared with this one.
pub fn decayed(ty: Qualified, at: Token) -> Qualified {
    let (Type::Array(element, _), qualifiers) = (&ty.bare, ty.qualifiers) else {
        return ty;
    };
    let element = Qualified::clone(element);
    pointer(
        Qualified {
            qualifiers,
            ..element
        },
        at,
    )
}

/// Whether a typedef of one may be repeated with the other. What is not known is let pass.
pub fn agree(one: &Type, other: &Type) -> bool {
    use Type::{Array, Error, Function, Generic, Pointer, Spelled};
    match (one, other) {
        (Error(_) | Generic(_), _) | (_, Error(_) | Generic(_)) => true,
        (Type::Scalar(a) | Spelled(_, a), Type::Scalar(b) | Spelled(_, b)) => a == b,
        (Array(_, Length::Fixed(n)), Array(_, Length::Fixed(m))) if n != m => false,
        (Pointer(a), Pointer(b))
        | (Array(a, _), Array(b, _))
        | (Function(a, _), Function(b, _)) => agree(a, b),
        _ => one == other,
    }
}

pub fn too_deep(at: Token) -> Arc<Error> {
    let message = format!(
        "its type is nested past the limit of {} levels",
        limits::TYPE_DEPTH
    );
    ErrorKind::Unsupported
        .at(at, message, "flatten the type")
        .with_cause(Cause::TypeTooDeep)
}
