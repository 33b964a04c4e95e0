//! The plan of a fused kernel, which is the key by which its program is looked up.

use super::Template;
use clbind::__private::{Definition, Form, Shape};
use clbind::DeviceType;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// All that determines a fused kernel's program, without the values of its arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FusionPlan {
    pub template: ByAddress<Template>,
    /// The integer macros to define, with their values.
    pub numbers: Vec<(&'static str, usize)>,
    pub typedefs: Vec<(&'static str, Type)>,
    pub parameters: Vec<Parameter>,
    /// The macros to define for inputs and operators, each with a head such as `INPUT(AT)`. A macro may use
    /// earlier ones.
    pub macros: Vec<(&'static str, Expression)>,
    /// The size in bytes of the widest word as which elements are loaded and stored. With 0 they move one
    /// by one.
    pub word: usize,
    /// The number of neighbouring items that a work-item loads together.
    pub run: usize,
}

/// A parameter of a fused kernel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// The name that the template gives the parameter, or `None` for a parameter of an input.
    pub name: Option<&'static str>,
    pub ty: Type,
    pub passing: Passing,
    /// Whether an input reads one element of this parameter for each item.
    pub is_array: bool,
}

/// How a fused kernel takes a parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    /// The parameter is a pointer to memory that the kernel only reads.
    Shared,
    /// The parameter is a pointer to memory that the kernel may write.
    Exclusive,
}

/// An expression of OpenCL C in a plan. It is a term with parameter indices in place of its arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expression {
    /// The expression's type. It is `None` for the result of a device function that only another device
    /// function takes.
    pub ty: Option<Type>,
    pub kind: Kind,
}

/// The operation of an [`Expression`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The whole parameter with this index, which is a value or a pointer.
    Parameter(usize),
    /// The element of the parameter `of` for the current item, or with `is_next` for the next one.
    Element {
        of: usize,
        is_next: bool,
    },
    /// The first element of the parameter with this index.
    First(usize),
    /// An identifier that the template or the enclosing macro defines.
    Identifier(&'static str),
    Call(Code, Vec<Expression>),
}

/// The function that an expression calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Code {
    Inline(ByAddress<InlineFunction>),
    /// A generated function that returns whether two values differ in any field.
    Differs,
    /// A user's device function, which is checked.
    Function(ByAddress<Definition>),
}

/// A function that clbind-kernels supplies as plain OpenCL C. It is trusted, and so is not checked.
pub struct InlineFunction {
    /// The text that the function needs ahead of it, at file scope.
    pub prelude: &'static str,
    /// The function's statements. Its parameters are `a`, `b` and so on, their types are `A`, `B` and so
    /// on, and it returns an `R`.
    pub body: &'static str,
}

impl InlineFunction {
    pub const fn new(body: &'static str) -> Self {
        Self { prelude: "", body }
    }
}

/// The type of an item or a parameter. An array is wrapped in a struct, so that C can assign it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    pub(super) shape: ByAddress<Shape>,
    /// Whether the Rust type is an array, so that `shape` is that of its wrapper.
    pub(super) is_array: bool,
}

/// A struct around an array, which C can assign and pass by value.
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

    /// Returns whether the type may hold floats, whose sums depend on how they are grouped. The time that
    /// this takes grows with the type's size.
    pub fn has_floats(self) -> bool {
        fn has_floats(shape: &Shape) -> bool {
            match shape.plain_form() {
                Form::Scalar(scalar) | Form::Vector(scalar, _) => scalar.is_float(),
                Form::Array(element, _) => has_floats(element),
                Form::Record(record) => {
                    record.is_union || record.fields.iter().any(|it| has_floats(it.shape))
                }
                _ => true,
            }
        }
        has_floats(self.shape.0)
    }
}

/// A reference that is compared and hashed by its address. A constant may have several addresses, but that
/// only repeats a plan, whose program is then found in the runtime's cache.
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
