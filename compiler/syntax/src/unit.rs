//! What was read: kernels, and the types that cross between host and device.

use clbind_model::{Diagnostic, Embedded, Location, Parameter, Signature, Type, Types};

/// A source that was read to its end.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The kernels that have a body, in source order.
    pub kernels: Vec<Kernel>,
    /// The structs, unions and enums that bindable kernels reach, each after those that it holds.
    pub types: Types,
    /// For each name in [`Request::exported`](crate::Request::exported), its type.
    pub exported: Vec<Result<Type, Box<Diagnostic>>>,
    /// The errors in bodies that every device would find with every instantiation.
    pub body_errors: Vec<Diagnostic>,
    /// The text for the device's compiler.
    pub embedded: Embedded,
    /// Every name that a fixed macro or a `#define` in any branch defines, sorted.
    pub macro_names: Vec<String>,
    /// Every typedef, tag, enum constant, function and variable at file scope, sorted.
    pub declared_names: Vec<String>,
}

/// A kernel's definition.
#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: String,
    /// Where its name is, or the macro call that makes it.
    pub location: Location,
    /// The comment just above it, without its markers and common indent.
    pub comment: Option<String>,
    /// Its declaration after macros, tidily spaced: `kernel void f(global real *x, uint n)`.
    pub signature: String,
    /// Its parameters. `(void)` is none.
    pub parameters: Vec<Parameter>,
    /// What is wrong with it apart from any one parameter's type.
    pub errors: Vec<Diagnostic>,
    /// Whether its work-items know nothing of work-groups or of the grid's size, and so may run in
    /// any work-groups and any number of launches.
    pub ignores_groups: bool,
    /// The tokens between its braces, after macros.
    pub body: crate::Body,
}

impl Unit {
    /// What a declared function is held against.
    pub fn signature<'a>(&'a self, kernel: &'a Kernel) -> Signature<'a> {
        Signature {
            name: &kernel.name,
            text: &kernel.signature,
            parameters: &kernel.parameters,
            types: &self.types,
        }
    }
}

impl Kernel {
    /// Its own, and those of its parameters.
    pub fn all_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let passings = self.parameters.iter().map(|p| p.passing.as_ref());
        let of_parameters = passings.filter_map(Result::err).map(Box::as_ref);
        self.errors.iter().chain(of_parameters)
    }
}
