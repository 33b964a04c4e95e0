//! The parameters of a kernel or a device function, and how each is passed.

use crate::{Access, Diagnostic, ImageKind, Space, Type, Types};

/// The declaration of a kernel or a device function, as it was read.
#[derive(Clone, Copy)]
pub struct Signature<'a> {
    /// The word that messages use for the function, which is `kernel` or `function`.
    pub noun: &'static str,
    pub name: &'a str,
    /// The declaration after macro expansion, such as `kernel void f(global real *x, uint n)`.
    pub text: &'a str,
    pub parameters: &'a [Parameter],
    pub types: &'a Types,
}

/// A parameter of a kernel or a device function, as it was read.
#[derive(Clone, Debug)]
pub struct Parameter {
    /// The parameter's name. It is empty for an unnamed parameter, and `return` for a device function's
    /// result.
    pub name: String,
    /// The parameter's type after macro expansion, with typedef names kept, such as `global const real *`.
    pub spelling: String,
    /// What the host must pass, or why it cannot.
    pub passing: Result<Passing, Box<Diagnostic>>,
}

/// How a parameter is passed. `T` is a [`Type`], or in constants a [`Shape`](crate::shape::Shape).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing<T = Type> {
    Value(T),
    Pointer(Pointer<T>),
    Image(ImageKind, Access),
    Sampler,
}

/// A pointer parameter's address space, and the qualifiers and type of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer<T = Type> {
    pub space: Space,
    /// Whether the elements are declared `const`. The address space `constant` alone does not set this.
    pub is_const: bool,
    pub is_volatile: bool,
    pub element: T,
}

impl<T> Passing<T> {
    /// Returns the same way of passing with its type converted, or `None` if `convert` fails.
    pub fn try_map<U>(&self, convert: impl FnOnce(&T) -> Option<U>) -> Option<Passing<U>> {
        Some(match *self {
            Self::Value(ref ty) => Passing::Value(convert(ty)?),
            Self::Pointer(Pointer {
                space,
                is_const,
                is_volatile,
                ref element,
            }) => Passing::Pointer(Pointer {
                space,
                is_const,
                is_volatile,
                element: convert(element)?,
            }),
            Self::Image(kind, access) => Passing::Image(kind, access),
            Self::Sampler => Passing::Sampler,
        })
    }

    /// Returns the type of a value, or the type that a pointer points to.
    pub fn element(&self) -> Option<&T> {
        match self {
            Self::Value(element) | Self::Pointer(Pointer { element, .. }) => Some(element),
            Self::Image(..) | Self::Sampler => None,
        }
    }

    /// Returns whether the parameter is a `global` or `constant` pointer.
    pub fn is_memory(&self) -> bool {
        matches!(self, Self::Pointer(pointer) if pointer.space != Space::Local)
    }

    /// Returns whether the parameter is a `local` pointer.
    pub fn is_local(&self) -> bool {
        matches!(self, Self::Pointer(pointer) if pointer.space == Space::Local)
    }

    /// Returns whether the kernel may write through the parameter. `is_read_only` is the user's statement
    /// that it does not.
    pub fn writes(&self, is_read_only: bool) -> bool {
        match self {
            Self::Pointer(p) => p.space == Space::Global && !p.is_const && !is_read_only,
            Self::Image(_, access) => *access != Access::ReadOnly,
            _ => false,
        }
    }
}

impl Signature<'_> {
    /// Returns the start of a message about a parameter, such as ``kernel `k`: `x` is `int` on the
    /// device``.
    pub fn introduce(&self, parameter: &Parameter) -> String {
        let Parameter {
            name,
            spelling,
            passing,
        } = parameter;
        let resolved = passing.as_ref().ok().and_then(Passing::element);
        let resolved = resolved.map(|ty| self.types.device_name(ty.element()));
        let mut words = spelling.split(|c: char| !c.is_alphanumeric() && c != '_');
        let aside = match resolved.filter(|name| !words.any(|word| word == name)) {
            Some(name) => format!(" (`{name}`)"),
            None => String::new(),
        };
        let subject = if name == "return" {
            "its result".into()
        } else {
            format!("`{name}`")
        };
        format!(
            "{} `{}`: {subject} is `{spelling}`{aside} on the device",
            self.noun, self.name
        )
    }

    /// Returns the Rust type to write for a parameter.
    pub fn usual_type(&self, passing: &Passing, writes: bool) -> String {
        let borrow = if writes { "&mut " } else { "&" };
        let element = passing
            .element()
            .map_or_else(String::new, |ty| self.types.host_name(ty));
        match passing {
            Passing::Value(_) => element,
            Passing::Pointer(_) if passing.is_local() => format!("Local<{element}>"),
            Passing::Pointer(_) => format!("{borrow}Slice<{element}>"),
            Passing::Image(kind, _) => format!("{borrow}{}", kind.host_name()),
            Passing::Sampler => "&Sampler".to_owned(),
        }
    }
}
