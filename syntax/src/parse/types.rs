//! C types as they are declared, before anything is asked of them.

use super::attribute::Attributes;
use crate::fault::{Cause, Fault, Outcome};
use crate::lex::{Symbol, Token};
use crate::{Access, ImageKind, Layout, Scalar, Space, limits};
use std::rc::Rc;

#[derive(Clone)]
pub struct Ty {
    pub shape: Rc<Shape>,
    /// An array has those of its elements.
    pub qualifiers: Qualifiers,
    /// The alignment that a typedef gives it, which may be less than its own.
    pub align: Option<u64>,
    /// How many pointers, arrays and functions are wrapped around its base.
    depth: usize,
}

pub enum Shape {
    Void,
    Scalar(Scalar),
    Vector(Scalar, u8),
    Spelled(&'static str, Scalar),
    Pointer(Ty),
    Array(Ty, Count),
    /// What it returns, and the index of the `(` before its parameters.
    Function(Ty, usize),
    /// An index in `Declarations::tagged`.
    Tagged(usize),
    Generic(Symbol),
    Host(Symbol),
    Image(ImageKind),
    Sampler,
    /// It cannot cross, which matters only if a kernel needs it.
    Flawed(Rc<Fault>),
}

/// An array's length.
pub enum Count {
    Fixed(u64),
    Generic(Symbol),
    Unstated,
    /// It cannot be worked out, which does not matter if the array decays to a pointer.
    Flawed(Rc<Fault>),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    /// `private` and `generic` count as none.
    pub space: Option<Space>,
    pub access: Option<Access>,
}

impl Qualifiers {
    pub const NONE: Self = Self {
        is_const: false,
        is_volatile: false,
        space: None,
        access: None,
    };

    pub fn add(&mut self, other: Self) {
        self.is_const |= other.is_const;
        self.is_volatile |= other.is_volatile;
        self.space = other.space.or(self.space);
        self.access = other.access.or(self.access);
    }
}

/// A struct, union or enum.
pub struct Tagged {
    /// `struct`, `union` or `enum`.
    pub keyword: Symbol,
    pub tag: Option<Symbol>,
    pub typedefs: Vec<Symbol>,
    pub at: Token,
    /// The index of the first token of the declaration that defines it, unless that is another
    /// type's.
    pub declaration: Option<usize>,
    /// Those of declarations before the definition.
    pub(super) attributes: Attributes,
    /// `None` while it is incomplete.
    pub content: Option<Outcome<Content>>,
}

pub enum Content {
    Record(Members),
    Enum(Scalar, Vec<(Symbol, i128)>),
}

pub struct Members {
    pub fields: Vec<(Option<Symbol>, Ty)>,
    pub layout: Layout,
    pub extent: Extent,
}

/// What a complete type's holder needs to know of it, so that no one walks it again.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: u64,
    pub align: u64,
    /// The generic or host type because of which `size` and `align` are only the least possible.
    pub open: Option<Token>,
    pub depth: usize,
    /// A type in it that a kernel may not take by value.
    pub unportable: Option<&'static str>,
    pub holds_pointer: bool,
}

impl From<Shape> for Ty {
    fn from(shape: Shape) -> Self {
        Self {
            shape: Rc::new(shape),
            qualifiers: Qualifiers::NONE,
            align: None,
            depth: 0,
        }
    }
}

impl Ty {
    pub fn flawed(fault: Rc<Fault>) -> Self {
        Shape::Flawed(fault).into()
    }

    pub fn pointer(self, at: Token) -> Self {
        self.wrap(at, Shape::Pointer)
    }

    pub fn array(self, count: Count, at: Token) -> Self {
        Self {
            qualifiers: self.qualifiers,
            ..self.wrap(at, |element| Shape::Array(element, count))
        }
    }

    pub fn function(self, open: usize, at: Token) -> Self {
        self.wrap(at, |returns| Shape::Function(returns, open))
    }

    fn wrap(self, at: Token, shape: impl FnOnce(Self) -> Shape) -> Self {
        match self.depth + 1 {
            ..=limits::TYPE_DEPTH => Self {
                depth: self.depth + 1,
                ..shape(self).into()
            },
            _ => Self::flawed(too_deep(at)),
        }
    }

    /// The type of a parameter that is declared with this one.
    pub fn decayed(self, at: Token) -> Self {
        match &*self.shape {
            Shape::Array(element, _) => Self {
                qualifiers: self.qualifiers,
                ..element.clone()
            }
            .pointer(at),
            _ => self,
        }
    }

    /// What is left under all arrays.
    pub fn element(&self) -> &Self {
        match &*self.shape {
            Shape::Array(element, _) => element.element(),
            _ => self,
        }
    }

    /// What is left under all arrays and pointers.
    pub fn base(&self) -> &Self {
        match &*self.shape {
            Shape::Array(inner, _) | Shape::Pointer(inner) => inner.base(),
            _ => self,
        }
    }

    /// Whether a typedef of one may be repeated with the other. What is not known is let pass.
    pub fn agrees_with(&self, other: &Self) -> bool {
        use Shape::{Array, Flawed, Function, Generic, Host, Image, Pointer, Spelled, Vector};
        match (&*self.shape, &*other.shape) {
            (Flawed(_) | Generic(_), _) | (_, Flawed(_) | Generic(_)) => true,
            (Shape::Void, Shape::Void) | (Shape::Sampler, Shape::Sampler) => true,
            (Shape::Scalar(a) | Spelled(_, a), Shape::Scalar(b) | Spelled(_, b)) => a == b,
            (Vector(a, n), Vector(b, m)) => (a, n) == (b, m),
            (Array(_, Count::Fixed(n)), Array(_, Count::Fixed(m))) if n != m => false,
            (Pointer(a), Pointer(b))
            | (Array(a, _), Array(b, _))
            | (Function(a, _), Function(b, _)) => a.agrees_with(b),
            (Shape::Tagged(a), Shape::Tagged(b)) => a == b,
            (Host(a), Host(b)) => a == b,
            (Image(a), Image(b)) => a == b,
            _ => false,
        }
    }
}

pub fn too_deep(at: Token) -> Rc<Fault> {
    let message = format!(
        "its type is nested past the limit of {} levels",
        limits::TYPE_DEPTH
    );
    Cause::Unsupported.at(at, message, "flatten the type")
}
