//! The functions of a program whose source arrives at run time.

use super::signature::Matched;
use crate::errors::Errors;
use crate::parse::{Declared, foreign, host_type};
use crate::read::Reading;
use clbind_model::{Access, HostKind, HostType, Passing, Pointer, Space, Type};

/// Reports an error if `function` is a `safe fn`. Its author cannot vouch for a source that is loaded at run time.
pub fn check(function: &Declared, errors: &mut Errors) {
    if let syn::Safety::Safe(token) = function.safety {
        errors.on(token, "`safe fn` is a promise about one kernel, and cannot cover text that is loaded later: write a bare `fn`, which is checked, or `unsafe fn`");
    }
}

/// Decides how each parameter is passed from the syntax of its Rust type alone, since the kernel's source arrives
/// only at run time. A type alias cannot be seen through, so it is assumed to be passed by value.
pub fn by_spelling<'a>(
    reading: &Reading,
    function: &'a Declared,
    errors: &mut Errors,
) -> Vec<Matched<'a>> {
    let matched = function.kernel_arguments().map(|declared| {
        let kind = passing(&host_type(&reading.generics, &declared.ty))
            .map_err(|text| errors.on(&declared.ty, text))
            .ok();
        let writes = kind.as_ref().is_some_and(|kind| kind.writes(false));
        if let Some(span) = declared.read_only.filter(|_| writes) {
            errors.at(
                span,
                format!(
                    "`{}` is `&mut`, so it may be written: use `&`, or remove `#[read_only]`",
                    declared.name
                ),
            );
        }
        Matched {
            declared,
            kind,
            writes,
        }
    });
    matched.collect()
}

/// Returns how a parameter of this Rust type is passed, or why it cannot be.
fn passing(ty: &HostType) -> Result<Passing, String> {
    use HostKind::{Image, Local, Memory, Optional, Reference, Sampler};
    let pointer = |space, is_const, to| {
        Ok(Passing::Pointer(Pointer {
            space,
            is_const,
            is_volatile: false,
            element: element(to)?,
        }))
    };
    match &ty.kind {
        Optional(inner) if passing(inner)?.is_memory() => passing(inner),
        Local(inner) => pointer(Space::Local, false, inner),
        Reference { is_mut, to } => match &to.kind {
            &Image(kind) => Ok(Passing::Image(
                kind,
                if *is_mut {
                    Access::WriteOnly
                } else {
                    Access::ReadOnly
                },
            )),
            Sampler if !is_mut => Ok(Passing::Sampler),
            Memory(inner) => pointer(Space::Global, !is_mut, inner),
            _ => pointer(Space::Global, !is_mut, to),
        },
        _ => element(ty).map(Passing::Value),
    }
}

/// Returns the device's type for a Rust type that a parameter holds or points to, or why there is none.
fn element(ty: &HostType) -> Result<Type, String> {
    let written = &ty.spelling;
    match &ty.kind {
        HostKind::Known(known) => Ok(known.clone()),
        HostKind::Unknown => Ok(Type::Host(written.as_str().into())),
        _ => Err(match foreign(written) {
            Some(reason) => format!("`{written}` cannot cross to a kernel, since {reason}."),
            None => format!(
                "a kernel cannot take `{written}` here. Use a value, `&Slice<T>`, `&mut Slice<T>`, `Local<T>`, a borrowed image or `&Sampler`."
            ),
        }),
    }
}
