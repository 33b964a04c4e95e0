//! What was read: kernels, and the types that cross between host and device.

use clbind_model::{
    Diagnostic, Embedded, ErrorKind, Location, Parameter, Signature, Type, Types, suggestion,
};

pub const NO_KERNELS: &str = "It defines no kernels: if they stand under `#ifdef`, add the macro with \
    `define(...)`.";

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
    /// Why a loaded source is too deep for a device's compiler, if it is.
    pub past_limit: Option<Diagnostic>,
    /// The text for the device's compiler.
    pub embedded: Embedded,
    /// Every name that a fixed macro or a `#define` in any branch defines, sorted.
    pub macro_names: Vec<String>,
    /// Every typedef, tag, enum constant, function and variable at file scope, sorted.
    pub declared_names: Vec<String>,
    /// Whether a variable's value can change, and lasts from launch to launch.
    pub has_state: bool,
}

/// The definition of a kernel, or of [`Request::helper`](crate::Request::helper).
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
    /// A helper's.
    pub result: Option<Parameter>,
    /// What is wrong with it apart from any one parameter's type.
    pub errors: Vec<Diagnostic>,
    /// Whether its work-items know nothing of work-groups or of the grid's size, and so may run in
    /// any work-groups and any number of launches.
    pub ignores_groups: bool,
    /// Whether it or one of its helpers calls a barrier.
    pub has_barrier: bool,
    /// The tokens between its braces, after macros.
    pub body: crate::Body,
}

impl Unit {
    /// What a declared function is held against.
    pub fn signature<'a>(&'a self, kernel: &'a Kernel) -> Signature<'a> {
        Signature {
            noun: kernel.noun(),
            name: &kernel.name,
            text: &kernel.signature,
            parameters: &kernel.parameters,
            types: &self.types,
        }
    }

    /// # Errors
    /// The cause and the fix, if there is none of this name. `renaming` says how to bind another.
    pub fn kernel(&self, name: &str, renaming: &str) -> Result<&Kernel, String> {
        self.kernels
            .iter()
            .find(|kernel| kernel.name == name)
            .ok_or_else(|| {
                let fix = if self.declared_names.iter().any(|declared| declared == name) {
                    format!("Its `{name}` is no `kernel` with a body.")
                } else if self.kernels.is_empty() {
                    NO_KERNELS.to_owned()
                } else {
                    let fix = suggestion(name, self.kernels.iter().map(|kernel| &*kernel.name));
                    format!("{fix} To keep this Rust name, {renaming} with the kernel's.")
                };
                format!("the source has no kernel `{name}`. {fix}")
            })
    }

    /// The error if a kernel needs one of the generics and `#[define]`s that only other functions have.
    pub fn forgotten_macro(&self, others: impl Iterator<Item = String>) -> Option<String> {
        let needs = |kernel: &Kernel, name: &String| {
            kernel.body.spellings().any(|word| word == name)
                || kernel
                    .all_errors()
                    .any(|error| error.kind == ErrorKind::UnknownType(name.clone()))
        };
        let (user, name) = others
            .filter(|name| !self.declared_names.contains(name))
            .find_map(|name| Some((&self.kernels.iter().find(|k| needs(k, &name))?.name, name)))?;
        Some(format!(
            "the whole source is built for each function, and kernel `{user}` needs `{name}`, which this one \
             does not supply. Declare it with `{name}` too (for a module, in `generic(...)`), or give the \
             source a default with `#ifndef {name}`."
        ))
    }
}

impl Kernel {
    pub fn noun(&self) -> &'static str {
        if self.result.is_some() {
            "function"
        } else {
            "kernel"
        }
    }

    /// Its own, and those of its parameters.
    pub fn all_errors(&self) -> impl Iterator<Item = &Diagnostic> {
        let passings = self
            .parameters
            .iter()
            .chain(&self.result)
            .map(|p| p.passing.as_ref());
        let of_parameters = passings.filter_map(Result::err).map(Box::as_ref);
        self.errors.iter().chain(of_parameters)
    }
}
