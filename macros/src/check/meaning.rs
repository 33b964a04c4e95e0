//! Decides how the expressions in attributes such as `#[len]` may use each parameter: as a number, as memory that
//! has a length, or not at all.

use super::formula::{Meaning, Sort};
use crate::errors::Errors;
use crate::parse::{DeclaredParameter, classify};
use crate::read::Reading;
use crate::spelling;
use clbind_model::formula::Quantity;
use clbind_model::{HostKind, Passing, Type, Types};

/// Returns how the expressions in attributes may use the kernel argument at `index`. `kind` is how the argument is
/// passed, or `None` if the argument has an error.
pub fn meaning_of_argument(types: &Types, kind: Option<&Passing>, index: usize) -> Meaning {
    let integer = Meaning::Number(Quantity::Argument(index), Sort::Integer);
    match kind {
        None => Meaning::Broken(index),
        Some(Passing::Pointer(_)) => Meaning::Memory(index),
        // A generic or a Rust type is taken for an integer here, and rustc checks that later.
        Some(Passing::Value(Type::Generic(_) | Type::Host(_))) => integer,
        Some(Passing::Value(ty)) if types.scalar_of(ty).is_some_and(|s| !s.is_float()) => integer,
        Some(_) => Meaning::Other,
    }
}

/// Returns how the expressions in attributes may use a `#[define]` parameter or a const generic of the type `ty`.
/// It reports a type whose values cannot become an OpenCL C macro.
pub fn meaning_of_macro(
    reading: &Reading,
    ty: &syn::Type,
    quantity: Quantity,
    errors: &mut Errors,
) -> Meaning {
    let written = spelling::rust(ty);
    match classify(&reading.generics, ty) {
        _ if written == "bool" => Meaning::Number(quantity, Sort::Condition),
        HostKind::Known(Type::Scalar(scalar)) if scalar.is_float() => Meaning::Other,
        HostKind::Known(Type::Scalar(_)) | HostKind::Unknown => {
            Meaning::Number(quantity, Sort::Integer)
        }
        _ if written == "usize" || written == "isize" => Meaning::Number(quantity, Sort::Integer),
        _ => {
            let message = format!(
                "`{written}` cannot become a macro: use an integer of at most 64 bits, a float or \
                 `bool`. Text can only be fixed, with `define(...)`."
            );
            errors.on(ty, message);
            Meaning::Other
        }
    }
}

/// Returns how the expressions in attributes may use a `#[host]` parameter, which the kernel never gets. It reports
/// a type that is no integer.
pub fn meaning_of_host(
    reading: &Reading,
    ty: &syn::Type,
    index: usize,
    errors: &mut Errors,
) -> Meaning {
    let written = spelling::rust(ty);
    let is_integer = match classify(&reading.generics, ty) {
        HostKind::Known(Type::Scalar(scalar)) => !scalar.is_float(),
        HostKind::Unknown => true,
        _ => written == "usize" || written == "isize",
    };
    if is_integer {
        return Meaning::Number(Quantity::Argument(index), Sort::Integer);
    }
    let message = format!(
        "only attributes see a `#[host]` parameter, and they compute with integers of at most 64 bits: \
         use one in place of `{written}`"
    );
    errors.on(ty, message);
    Meaning::Broken(index)
}

/// Returns whether the host cannot read fields of a parameter at launch, as with a buffer's elements.
pub fn is_on_device(kind: &HostKind) -> bool {
    match kind {
        HostKind::Reference { to, .. } => is_on_device(&to.kind),
        HostKind::Known(_) | HostKind::Unknown => false,
        _ => true,
    }
}

/// Reports each attribute that does not suit the parameter that it stands on.
pub fn check_placement(
    reading: &Reading,
    declared: &DeclaredParameter,
    kind: Option<&Passing>,
    meaning: Meaning,
    errors: &mut Errors,
) {
    let name = &declared.name;
    let is_global = kind.is_some_and(Passing::is_memory);
    if let Meaning::Broken(_) = meaning {
        return;
    }
    if let Some(span) = declared.read_only.filter(|_| !is_global) {
        errors.at(
            span,
            format!("`#[read_only]` is for `global` pointers, and `{name}` is none: remove it"),
        );
    }
    if let Some(length) = &declared.length {
        let is_optional = matches!(
            classify(&reading.generics, &declared.ty),
            HostKind::Optional(_) | HostKind::Unknown
        );
        if !matches!(meaning, Meaning::Memory(_)) {
            let message = format!(
                "`#[len]` is for pointers and `Local`, and `{name}` is neither: to bound a number, \
                 use `#[requires(...)]` on the function"
            );
            errors.on(&length.least, message);
        } else if length.or_null && !is_optional {
            let message =
                format!("`{name}` is never null: wrap its type in `Option`, or remove `or_null`");
            errors.on(&declared.ty, message);
        }
    }
    let takes_value = match meaning {
        Meaning::Memory(_) => !is_global,
        other => matches!(other, Meaning::Number(_, Sort::Integer)),
    };
    if let Some(value) = declared.value.as_ref().filter(|_| !takes_value) {
        let message = format!(
            "`#[value]` is for integers and `Local`, and `{name}` is neither: let the caller pass it"
        );
        errors.on(value, message);
    }
}
