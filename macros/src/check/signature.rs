//! The check of a declared function's parameters against its kernel's.

use crate::errors::Errors;
use crate::names::{identifier_text, unraw};
use crate::parse::{Declared, DeclaredParameter, Options, host_type, value_type};
use crate::read::Reading;
use clbind_model::{HostKind, Mismatch, Parameter, Passing, Subject};
use clbind_syntax::{KernelDefinition, Unit};

/// A parameter of a declared Rust function that is passed on to the kernel, unlike a `#[define]` or `#[host]`
/// parameter.
pub struct Matched<'a> {
    pub declared: &'a DeclaredParameter,
    /// How the parameter is passed, or `None` if an error has been reported for it.
    pub kind: Option<Passing>,
    /// Whether the kernel may write through the parameter.
    pub writes: bool,
}

/// Compares a function's parameters with its kernel's, reports the differences, and returns how each is
/// passed.
pub fn check<'a>(
    options: &Options,
    reading: &Reading,
    unit: &'a Unit,
    kernel: &'a KernelDefinition,
    function: &'a Declared,
    errors: &mut Errors,
) -> Vec<Matched<'a>> {
    let signature = unit.signature(kernel);
    let count = function.kernel_arguments().count();
    let mut matched = Vec::new();
    let mut ours = Vec::new();
    for (position, declared) in function.kernel_arguments().enumerate() {
        let name = unraw(&declared.name);
        let namesake = signature.namesake(position, |theirs| identifier_text(theirs) == name);
        let parameter = signature.counterpart(namesake, position, count);
        let is_read_only = declared.read_only.is_some()
            || parameter.is_some_and(|p| options.is_read_only(kernel, p));
        let kind = parameter.and_then(|parameter| parameter.passing.as_ref().ok());
        let writes = kind.is_some_and(|passing| passing.writes(is_read_only));
        matched.push(Matched {
            declared,
            kind: kind.cloned(),
            writes,
        });
        let name = declared.name.to_string();
        let mut ty = host_type(&reading.generics, &declared.ty);
        if let Some(known) =
            value_type(&reading.generics, &declared.ty).filter(|_| kernel.result.is_some())
        {
            ty.kind = HostKind::Known(known);
        }
        ours.push(clbind_model::Declared {
            name,
            namesake,
            ty,
            is_read_only,
        });
    }
    for Mismatch { subject, message } in signature.compare(&ours).err().unwrap_or_default() {
        match subject {
            Subject::Count => errors.at(function.parentheses, message),
            Subject::Name(index) => errors.on(&matched[index].declared.name, message),
            Subject::Type(index) => errors.on(&matched[index].declared.ty, message),
        }
    }
    matched
}

impl Options {
    /// Returns whether `read_only(...)` names this parameter.
    pub(super) fn is_read_only(&self, kernel: &KernelDefinition, parameter: &Parameter) -> bool {
        self.read_only.iter().any(|(owner, name)| {
            owner
                .as_ref()
                .is_none_or(|owner| unraw(owner) == kernel.name)
                && unraw(name) == parameter.name
        })
    }
}
