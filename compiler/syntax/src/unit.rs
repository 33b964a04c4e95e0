//! This module defines the result of reading a source: its kernels, and the types that pass between
//! host and device.

use clbind_model::{
    Diagnostic, Embedded, ErrorKind, Location, Parameter, Signature, Type, Types, suggestion,
};

/// The advice to add to an error when a source defines no kernels.
pub const NO_KERNELS: &str = "It defines no kernels: if they stand under `#ifdef`, add the macro with \
    `define(...)`.";

/// The kernels, types and names of a source that was read to its end.
#[derive(Clone, Debug, Default)]
pub struct Unit {
    /// The kernels that have a body, in source order.
    pub kernels: Vec<KernelDefinition>,
    /// The structs, unions and enums that the kernels' valid parameters use, directly or
    /// indirectly, each after the types that it holds.
    pub types: Types,
    /// The type of each name in [`Request::exported`](crate::Request::exported), or why it cannot
    /// be exported. It is `None` for a name that is no struct, union or enum.
    pub exported: Vec<Option<Result<Type, Box<Diagnostic>>>>,
    /// The errors in function bodies that occur on every device and with every value of the
    /// generics.
    pub body_errors: Vec<Diagnostic>,
    /// For a source that is loaded at run time, the error for the first construct that is nested or
    /// chained so deeply that it might overflow the stack of a device's compiler.
    pub past_limit: Option<Diagnostic>,
    /// The text for the device's compiler, with all includes inserted.
    pub embedded: Embedded,
    /// The sorted names of all macros that the request or a `#define` in any branch defines.
    pub macro_names: Vec<String>,
    /// The sorted names of all typedefs, tags, enum constants, functions and variables at file
    /// scope.
    pub declared_names: Vec<String>,
    /// Whether some variable is mutable and keeps its value from one launch to the next.
    pub has_state: bool,
}

/// The definition of a kernel, or of the device function that
/// [`Request::helper`](crate::Request::helper) names.
#[derive(Clone, Debug)]
pub struct KernelDefinition {
    pub name: String,
    /// The location of the kernel's name, or of the macro call that produces the name.
    pub location: Location,
    /// The comment just above the kernel, without its markers and common indent.
    pub comment: Option<String>,
    /// The kernel's declaration after macro expansion, with regular spacing, as in
    /// `kernel void f(global real *x, uint n)`.
    pub signature: String,
    /// The kernel's parameters. The list is empty for `(void)`.
    pub parameters: Vec<Parameter>,
    /// The result of a device function. A kernel has none.
    pub result: Option<Parameter>,
    /// The kernel's errors, apart from those of a single parameter's type.
    pub errors: Vec<Diagnostic>,
    /// Whether the kernel's work-items observe neither work-groups nor the grid's size, so that
    /// clbind may choose any local size, and may split the grid over several launches.
    pub ignores_groups: bool,
    /// Whether the kernel calls a barrier, directly or through other functions.
    pub has_barrier: bool,
    /// The tokens between the kernel's braces, after macro expansion.
    pub body: crate::Body,
}

impl Unit {
    /// Returns the kernel's signature, with which a function that is declared in Rust is compared.
    pub fn signature<'a>(&'a self, kernel: &'a KernelDefinition) -> Signature<'a> {
        Signature {
            noun: kernel.noun(),
            name: &kernel.name,
            text: &kernel.signature,
            parameters: &kernel.parameters,
            types: &self.types,
        }
    }

    /// Returns the kernel of this name.
    ///
    /// # Errors
    /// If there is no such kernel, returns a message with the cause and the fix. `renaming` tells
    /// the user how to bind a kernel of another name.
    pub fn kernel(&self, name: &str, renaming: &str) -> Result<&KernelDefinition, String> {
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

    /// Returns an error message if a kernel uses one of `others`, which are the generics and
    /// `#[define]`s that other Rust functions of this source supply, but the current one does not.
    /// The whole source is built for each function, so that build would fail.
    pub fn forgotten_macro(&self, others: impl Iterator<Item = String>) -> Option<String> {
        let needs = |kernel: &KernelDefinition, name: &String| {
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

impl KernelDefinition {
    /// Returns the word by which errors refer to this definition: "kernel", or "function" for a
    /// device function.
    pub fn noun(&self) -> &'static str {
        if self.result.is_some() {
            "function"
        } else {
            "kernel"
        }
    }

    /// Returns the kernel's own errors, followed by those of its parameters and its result.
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
