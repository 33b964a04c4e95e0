//! A declared function against the kernel of a loaded source, by the two comparisons that the macro
//! and rustc make for a compiled one.

use super::interface::{Declaration, Written};
use crate::build::{KernelSignature, Parameter};
use crate::error::{Result, error};
use clbind_model::shape::{Form, Shape, Site, compare_types};
use clbind_model::{Declared, HostKind, HostType, Length, Passing, Signature, Type};

/// Succeeds only if `theirs`, which mirrors `signature`, takes just what the function passes.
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
            let is_open = other
                .and_then(|it| it.passing.as_ref().ok()?.element())
                .is_some_and(is_open);
            Declared {
                name: parameter.name.into(),
                namesake,
                ty: host_type(parameter, written, is_open),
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
        let (Some(host), Some(device)) = (ours.passing.element(), theirs.passing.element()) else {
            continue;
        };
        let is_pointer = matches!(theirs.passing, Passing::Pointer(_));
        let site = Site {
            device: &signature.introduce(read),
            noun: signature.noun,
            host: written.ty,
            is_pointer,
            generics: "",
        };
        messages.extend(
            compare_types(&site, host, device)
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

/// Whether a generic is part of it, so that only shapes can be compared.
fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Array(element, length) => matches!(length, Length::Generic(_)) || is_open(element),
        _ => matches!(ty, Type::Generic(_)),
    }
}

fn host_type(parameter: &Parameter<'_>, written: &Written, is_open: bool) -> HostType {
    let spelt = |spelling: &str, kind| HostType {
        spelling: spelling.into(),
        kind,
    };
    let element = |shape| {
        spelt(
            written.element,
            known(shape)
                .filter(|_| !is_open)
                .map_or(HostKind::Unknown, HostKind::Known),
        )
    };
    let borrowed = |kind| HostKind::Reference {
        is_mut: written.is_mut,
        to: spelt("", kind).into(),
    };
    let kind = match parameter.passing {
        // `Unknown` would pass for any kind.
        Passing::Value(shape) => HostKind::Value(element(shape).into()),
        Passing::Pointer(to) if parameter.passing.is_local() => {
            HostKind::Local(element(to.element).into())
        }
        Passing::Pointer(to) => borrowed(HostKind::Memory(element(to.element).into())),
        Passing::Image(kind, _) => borrowed(HostKind::Image(kind)),
        Passing::Sampler => borrowed(HostKind::Sampler),
    };
    spelt(written.ty, kind)
}

fn known(shape: &Shape<'_>) -> Option<Type> {
    match shape.plain_form() {
        Form::Scalar(scalar) => Some(Type::Scalar(scalar)),
        Form::Vector(scalar, lanes) => Some(Type::Vector(scalar, lanes)),
        Form::Array(element, length) => Some(known(element)?.array(Length::Fixed(length as u64))),
        _ => None,
    }
}
