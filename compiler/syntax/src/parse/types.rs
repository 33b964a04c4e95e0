//! This module builds the types that declarators derive, and defines what the parser keeps about
//! structs, unions and enums.

use super::attribute::Attributes;
use crate::error::{Cause, Error, ErrorKind};
use crate::lex::{Symbol, Token};
use crate::limits;
use clbind_model::{Length, Qualified, Type};
use std::sync::Arc;

/// The names and the place of a struct, union or enum. Until the `bind` module renumbers the types
/// for its output, `Type::Record` and `Type::Enum` index a list of these.
pub struct Tagged {
    /// The keyword `struct`, `union` or `enum`.
    pub keyword: Symbol,
    pub tag: Option<Symbol>,
    pub typedefs: Vec<Symbol>,
    /// The type's tag, or its keyword if it has none, where it was defined or else first declared.
    pub at: Token,
    pub is_at_file_scope: bool,
    /// The index of the first token of the declaration that defines the type, or `None` if it is
    /// defined inside another type.
    pub declaration: Option<usize>,
    /// The attributes of the type's declarations before its definition.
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

/// Derives a pointer, array or function type from `inner` with `make`. Returns an error type if
/// that is nested past the limit.
pub fn wrap(inner: Qualified, at: Token, make: impl FnOnce(Arc<Qualified>) -> Type) -> Qualified {
    let depth = std::iter::successors(Some(&inner), |ty| ty.inner()).count();
    match depth {
        ..=limits::TYPE_DEPTH => make(Arc::new(inner)).into(),
        _ => Type::Error(too_deep(at)).into(),
    }
}

/// Returns the type that stands for `error`.
pub fn erroneous(error: Arc<Error>) -> Qualified {
    Type::Error(error).into()
}

/// Returns the type of a parameter that is declared as `ty`: an array becomes a pointer, and other
/// types stay.
pub fn decayed(ty: Qualified, at: Token) -> Qualified {
    let Type::Array(element, _) = &ty.bare else {
        return ty;
    };
    let qualifiers = ty.qualifiers;
    let element = Qualified::clone(element);
    pointer(
        Qualified {
            qualifiers,
            ..element
        },
        at,
    )
}

/// Returns whether two types are alike enough for one name to be declared with both. A type that is
/// not known matches any other.
pub fn are_compatible(one: &Type, other: &Type) -> bool {
    use Type::{Array, Error, Function, Generic, Pointer, Spelled};
    match (one, other) {
        (Error(_) | Generic(_), _) | (_, Error(_) | Generic(_)) => true,
        (Type::Scalar(a) | Spelled(_, a), Type::Scalar(b) | Spelled(_, b)) => a == b,
        (Array(_, Length::Fixed(n)), Array(_, Length::Fixed(m))) if n != m => false,
        (Pointer(a), Pointer(b))
        | (Array(a, _), Array(b, _))
        | (Function(a, _), Function(b, _)) => are_compatible(a, b),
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
