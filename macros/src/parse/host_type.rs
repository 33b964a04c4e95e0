//! Classifies a Rust type by its syntax alone. An unknown name may be an alias, which only rustc can resolve.

use super::Generic;
use crate::names::unraw;
use crate::spelling;
use clbind_model::{HostKind, HostType, ImageKind, Length, Scalar, Type};
use syn::{Expr, GenericArgument, PathArguments};

/// Returns a Rust type as text, with its kind as far as that can be told from its syntax alone.
pub fn host_type(generics: &[Generic], ty: &syn::Type) -> HostType {
    let spelling = spelling::rust(ty);
    let kind = classify(generics, ty);
    HostType { spelling, kind }
}

/// Returns the kind of a Rust type, such as a scalar, a reference or device memory. The result is
/// `HostKind::Unknown` if the kind cannot be told from the type's syntax alone.
pub fn classify(generics: &[Generic], ty: &syn::Type) -> HostKind {
    match ty {
        syn::Type::Group(inner) => classify(generics, &inner.elem),
        syn::Type::Paren(inner) => classify(generics, &inner.elem),
        syn::Type::Reference(reference) => HostKind::Reference {
            is_mut: reference.mutability.is_some(),
            to: host_type(generics, &reference.elem).into(),
        },
        syn::Type::Slice(slice) => HostKind::Memory(host_type(generics, &slice.elem).into()),
        syn::Type::Ptr(_) => HostKind::Unsuited,
        syn::Type::Array(array) => {
            match (
                classify(generics, &array.elem),
                length(generics, &array.len),
            ) {
                (HostKind::Known(element), Some(len)) => HostKind::Known(element.array(len)),
                (HostKind::Foreign, _) => HostKind::Foreign,
                _ => HostKind::Unknown,
            }
        }
        syn::Type::Path(path) if path.qself.is_none() => named(generics, &path.path),
        _ => HostKind::Unknown,
    }
}

/// Classifies a type that is written as a path, such as `f32` or `Slice<T>`.
fn named(generics: &[Generic], path: &syn::Path) -> HostKind {
    let Some(last) = path.segments.last() else {
        return HostKind::Unknown;
    };
    let name = unraw(&last.ident);
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        let Some(GenericArgument::Type(inner)) = arguments.args.last() else {
            return HostKind::Unknown;
        };
        return match &*name {
            "Slice" | "Buffer" | "Var" => HostKind::Memory(host_type(generics, inner).into()),
            "Local" => HostKind::Local(host_type(generics, inner).into()),
            "Option" => HostKind::Optional(host_type(generics, inner).into()),
            "Vec" | "Box" | "View" | "ViewMut" => HostKind::Unsuited,
            _ => HostKind::Unknown,
        };
    }
    if path.get_ident().is_some() && is_generic(generics, &name) {
        return HostKind::Known(Type::Generic(name.into()));
    }
    if foreign(&name).is_some() {
        return HostKind::Foreign;
    }
    if let Some(kind) = ImageKind::ALL.into_iter().find(|k| k.host_name() == name) {
        return HostKind::Image(kind);
    }
    for scalar in Scalar::ALL {
        if scalar.host_name() == name {
            return HostKind::Known(Type::Scalar(scalar));
        }
        if let Some(&lanes) = Scalar::WIDTHS
            .iter()
            .find(|&&n| scalar.host_vector_name(n) == name)
        {
            return HostKind::Known(Type::Vector(scalar, lanes));
        }
    }
    if name == "Sampler" {
        HostKind::Sampler
    } else {
        HostKind::Unknown
    }
}

/// Returns why no device can take the built-in Rust type of this name, and what to use instead.
pub fn foreign(name: &str) -> Option<&'static str> {
    Some(match name {
        "bool" => "not every byte is a `bool`. Use `u8`",
        "usize" => "its size depends on the host. Use `u32` or `u64`",
        "isize" => "its size depends on the host. Use `i32` or `i64`",
        "char" => "not every number is a `char`. Use `u8` for a byte, or `u32`",
        "u128" | "i128" => "OpenCL C has no 128-bit integers. Use `[u64; 2]` or `Ulong2`",
        "String" | "str" => "its text is in the host's memory. Use bytes, as `[u8; N]`",
        _ => return None,
    })
}

/// Returns an array's length, if it is a literal or a const generic.
fn length(generics: &[Generic], expr: &Expr) -> Option<Length> {
    match super::ungrouped(expr) {
        Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Int(len),
            ..
        }) => len.base10_parse().ok().map(Length::Fixed),
        Expr::Path(path) => {
            let name = unraw(path.path.get_ident()?);
            is_generic(generics, &name).then(|| Length::Generic(name.into()))
        }
        _ => None,
    }
}

fn is_generic(generics: &[Generic], name: &str) -> bool {
    generics.iter().any(|generic| unraw(&generic.name) == name)
}

/// Returns the OpenCL C type that corresponds to the Rust type `ty` as a parameter or result of a device function,
/// or `None` if that cannot be told from the Rust type's syntax alone.
pub fn value_type(generics: &[Generic], ty: &syn::Type) -> Option<Type> {
    match classify(generics, ty) {
        HostKind::Known(known) => Some(known),
        _ => (spelling::rust(ty) == "bool").then_some(Type::Spelled("bool", Scalar::Uchar)),
    }
}
