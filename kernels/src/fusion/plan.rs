//! The description of a kernel that is put together at run time from a template and input expressions. The
//! description is also the key by which the kernel's program is cached.

use super::Template;
use clbind::__private::{Definition, Form, Shape};
use clbind::DeviceType;
use std::hash::{Hash, Hasher};
use std::ops::Deref;

/// All that determines the program of a fused kernel, which is a kernel template combined at run time with input
/// expressions. It holds no values of arguments, so that launches can share the program.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct FusionPlan {
    pub template: ByAddress<Template>,
    /// The integer macros to define, with their values.
    pub numbers: Vec<(&'static str, usize)>,
    pub typedefs: Vec<(&'static str, Type)>,
    pub parameters: Vec<Parameter>,
    /// The macros to define for inputs and operators. Each entry is a macro's name and parameter list, such as
    /// `INPUT(AT)`, and its body. A macro may use earlier macros.
    pub macros: Vec<(&'static str, Expression)>,
    /// The most bytes that one load or store may move when neighbouring elements are accessed together as an
    /// integer or a vector. With 0, the elements are moved one by one.
    pub word: usize,
    /// The number of neighbouring items that a work-item loads together.
    pub run: usize,
}

/// A parameter of a kernel that is put together at run time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Parameter {
    /// The parameter's name in the kernel's source file, or `None` for a parameter that an input expression adds.
    pub name: Option<&'static str>,
    pub ty: Type,
    pub passing: Passing,
    /// Whether an input reads one element of this parameter for each item.
    pub is_array: bool,
}

/// How a kernel that is put together at run time takes a parameter.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Passing {
    Value,
    /// The parameter is a pointer to memory that the kernel only reads.
    Shared,
    /// The parameter is a pointer to memory that the kernel may write.
    Exclusive,
}

/// An expression of OpenCL C that computes an input's item or applies an operator. Unlike a `Term`, it refers to
/// kernel parameters by index and holds no arguments.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Expression {
    /// The expression's type. It is `None` for a call of a device function whose result goes straight to another
    /// device function.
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
    /// An identifier that the kernel's source file or the enclosing macro defines.
    Identifier(&'static str),
    Call(Code, Vec<Expression>),
}

/// The function that an expression calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Code {
    Inline(ByAddress<InlineFunction>),
    /// A generated function that returns whether two values differ in any field.
    Differs,
    /// A user's device function, to which clbind adds run-time safety checks.
    Function(ByAddress<Definition>),
}

/// A function that clbind-kernels supplies as plain OpenCL C. It is trusted, and so gets no run-time safety checks.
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
}

/// A reference that is compared and hashed by its address. Rust may give one constant several addresses. That only
/// gives one kernel several cache keys in this crate, and the runtime's own cache still finds the built program.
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
