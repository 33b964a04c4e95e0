//! Compares a declared function with the kernel of a source that is loaded at run time. It makes both comparisons
//! that an embedded source gets at compile time: the macro's, of how the parameters are written, and rustc's, of the
//! layouts of their types.

use super::interface::{Declaration, RustParameter};
use crate::build::{KernelSignature, Parameter};
use crate::error::{Result, error};
use clbind_model::shape::{ComparisonContext, Form, Shape, compare_types};
use clbind_model::{Declared, HostKind, HostType, Length, Passing, Signature, Type};

/// Fails unless the kernel takes exactly what the declared function passes. `signature` and `theirs` both describe
/// the kernel: the first with its types as they were parsed, and the second with their layouts for the chosen
/// generics.
pub(super) fn compare(
    declaration: &Declaration,
    signature: &Signature<'_>,
    theirs: &KernelSignature<'_>,
) -> Result<()> {
    let ours = declaration
        .instance
        .kernels
        .iter()
        .flat_map(|kernel| kernel.parameters)
        .zip(declaration.written);
    let declared = ours
        .clone()
        .enumerate()
        .map(|(position, (parameter, written))| {
            let namesake = signature.namesake(position, |name| name == parameter.name);
            let other = signature.counterpart(namesake, position, declaration.written.len());
            let depends_on_generic = other
                .and_then(|it| it.passing.as_ref().ok()?.element())
                .is_some_and(depends_on_generic);
            Declared {
                name: parameter.name.into(),
                namesake,
                ty: host_type(parameter, written, depends_on_generic),
                is_read_only: written.is_read_only,
            }
        });
    let found = signature
        .compare(&Vec::from_iter(declared))
        .err()
        .unwrap_or_default();
    let mut messages = Vec::from_iter(found.into_iter().map(|mismatch| mismatch.message));
    let pairs = ours.zip(theirs.parameters.iter().zip(signature.parameters));
    let kinds_agree = messages.is_empty();
    for ((ours, written), (theirs, read)) in pairs.filter(|_| kinds_agree) {
        let Some((host, device)) = ours.passing.element().zip(theirs.passing.element()) else {
            continue;
        };
        let is_pointer = matches!(theirs.passing, Passing::Pointer(_));
        let context = ComparisonContext {
            device: &signature.introduce(read),
            noun: signature.noun,
            host: written.ty,
            is_pointer,
            generics: "",
        };
        messages.extend(
            compare_types(&context, host, device)
                .err()
                .map(|message| message.as_str().to_owned()),
        );
    }
    if messages.is_empty() {
        Ok(())
    } else {
        Err(error!(Mismatch, "{}", messages.join("\n")))
    }
}

/// Returns whether a type is a generic or an array that depends on one. Such a type cannot be compared as it is
/// written, but only by its layout once the generic is chosen.
fn depends_on_generic(ty: &Type) -> bool {
    match ty {
        Type::Array(element, length) => {
            matches!(length, Length::Generic(_)) || depends_on_generic(element)
        }
        _ => matches!(ty, Type::Generic(_)),
    }
}

/// Describes a Rust parameter as the macro's comparison needs it. With `depends_on_generic`, its element type is left
/// unknown.
fn host_type(
    parameter: &Parameter<'_>,
    written: &RustParameter,
    depends_on_generic: bool,
) -> HostType {
    let spelled = |spelling: &str, kind| HostType {
        spelling: spelling.into(),
        kind,
    };
    let element = |shape| {
        spelled(
            written.element,
            known_type(shape)
                .filter(|_| !depends_on_generic)
                .map_or(HostKind::Unknown, HostKind::Known),
        )
    };
    let borrowed = |kind| HostKind::Reference {
        is_mut: written.is_mut,
        to: spelled("", kind).into(),
    };
    let kind = match parameter.passing {
        // A value is wrapped, since a bare `Unknown` would also pass for a pointer or an image.
        Passing::Value(shape) => HostKind::Value(element(shape).into()),
        Passing::Pointer(to) if parameter.passing.is_local() => {
            HostKind::Local(element(to.element).into())
        }
        Passing::Pointer(to) => borrowed(HostKind::Memory(element(to.element).into())),
        Passing::Image(kind, _) => borrowed(HostKind::Image(kind)),
        Passing::Sampler => borrowed(HostKind::Sampler),
    };
    spelled(written.ty, kind)
}

/// Returns the type of a shape that is a scalar, a vector or an array of them.
fn known_type(shape: &Shape<'_>) -> Option<Type> {
    match shape.plain_form() {
        Form::Scalar(scalar) => Some(Type::Scalar(scalar)),
        Form::Vector(scalar, lanes) => Some(Type::Vector(scalar, lanes)),
        Form::Array(element, length) => {
            Some(known_type(element)?.array(Length::Fixed(length as u64)))
        }
        _ => None,
    }
}
