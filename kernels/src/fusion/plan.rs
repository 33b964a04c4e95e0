//! All that decides a fused kernel's program, as a value that is quick to look up.

use super::Template;
use clbind::__private::{Definition, Form, Shape};
use clbind::DeviceType;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Plan {
    pub template: ByAddress<Template>,
    pub numbers: Vec<(&'static str, usize)>,
    pub typedefs: Vec<(&'static str, Type)>,
    pub parameters: Vec<Parameter>,
    /// Each with its name and parameters, as in `INPUT(AT)`. One may use those before it.
    pub macros: Vec<(&'static str, Expression)>,
    /// The bytes of the widest word that memory moves as, and the items of a run.
    pub word: usize,
    pub run: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// Those of inputs have none.
    pub name: Option<&'static str>,
    pub ty: Type,
    pub passing: Passing,
    /// Whether an input takes an element of it for each item.
    pub is_array: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    Shared,
    Exclusive,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expression {
    /// Not known of a device function's result, which only another takes.
    pub ty: Option<Type>,
    pub kind: Kind,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Parameter(usize),
    Element { of: usize, is_next: bool },
    First(usize),
    Word(&'static str),
    Call(Code, Vec<Expression>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Code {
    Formula(ByAddress<Formula>),
    /// Compares two values field by field.
    Differs,
    Function(ByAddress<Definition>),
}

/// A function of clbind-kernels' own, which needs no check.
pub struct Formula {
    /// What it needs at file scope.
    pub ahead: &'static str,
    /// Its parameters are `a`, `b` and so on, their types are `A`, `B` and so on, and it returns an `R`.
    pub body: &'static str,
}

impl Formula {
    pub const fn new(body: &'static str) -> Self {
        Self { ahead: "", body }
    }
}

/// A type that C can assign.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) shape: ByAddress<Shape>,
    pub(super) is_array: bool,
}

/// An array becomes a value in a struct.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Wrapped<T> {
    elements: T,
}

impl Type {
    pub const fn of<T: DeviceType>() -> Self {
        let is_array = matches!(T::SHAPE.plain_form(), Form::Array(..));
        let shape = ByAddress(if is_array {
            Wrapped::<T>::SHAPE
        } else {
            T::SHAPE
        });
        Self { shape, is_array }
    }

    pub fn size(self) -> usize {
        self.shape.size
    }

    /// Whether sums of it may depend on how they are grouped. The time grows with its size.
    pub fn has_floats(self) -> bool {
        fn has_floats(shape: &Shape) -> bool {
            match shape.plain_form() {
                Form::Scalar(scalar) | Form::Vector(scalar, _) => scalar.is_float(),
                Form::Array(element, _) => has_floats(element),
                Form::Record(it) => it.is_union || it.fields.iter().any(|it| has_floats(it.shape)),
                _ => true,
            }
        }
        has_floats(self.shape.0)
    }
}

/// A constant may have several addresses. That only repeats a plan, whose program is then found again.
pub struct ByAddress<T: 'static>(pub &'static T);

impl<T> Clone for ByAddress<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for ByAddress<T> {}

impl<T> PartialEq for ByAddress<T> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl<T> Eq for ByAddress<T> {}

impl<T> Hash for ByAddress<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl<T> Deref for ByAddress<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0
    }
}
