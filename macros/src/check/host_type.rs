//! What can be told of a Rust type from its spelling. Any other name may be an alias, which only
//! rustc can judge.

use crate::names::plain;
use crate::read::Reading;
use crate::spelling;
use clbind_syntax::{ImageKind, Length, Scalar, Type};
use syn::{Expr, GenericArgument, PathArguments};

pub enum Host<'a> {
    /// A number, a vector, a generic, or an array of them.
    Known(Type),
    /// A type of Rust's own that cannot cross.
    Foreign,
    Reference {
        is_mut: bool,
        to: &'a syn::Type,
    },
    Optional(&'a syn::Type),
    /// `Slice<T>`, `Buffer<T>`, `Var<T>` or `[T]`.
    Memory(&'a syn::Type),
    Local(&'a syn::Type),
    Image(ImageKind),
    Sampler,
    /// What is near to a parameter's type but is none: a raw pointer, a `Vec`, a `View`.
    Unsuited,
    Unknown,
}

pub fn classify<'a>(reading: &Reading, ty: &'a syn::Type) -> Host<'a> {
    match ty {
        syn::Type::Group(inner) => classify(reading, &inner.elem),
        syn::Type::Paren(inner) => classify(reading, &inner.elem),
        syn::Type::Reference(reference) => Host::Reference {
            is_mut: reference.mutability.is_some(),
            to: &reference.elem,
        },
        syn::Type::Slice(slice) => Host::Memory(&slice.elem),
        syn::Type::Ptr(_) => Host::Unsuited,
        syn::Type::Array(array) => {
            match (classify(reading, &array.elem), length(reading, &array.len)) {
                (Host::Known(element), Some(len)) => {
                    Host::Known(Type::Array(Box::new(element), len))
                }
                (Host::Foreign, _) => Host::Foreign,
                _ => Host::Unknown,
            }
        }
        syn::Type::Path(path) if path.qself.is_none() => named(reading, &path.path),
        _ => Host::Unknown,
    }
}

fn named<'a>(reading: &Reading, path: &'a syn::Path) -> Host<'a> {
    let Some(last) = path.segments.last() else {
        return Host::Unknown;
    };
    let name = plain(&last.ident);
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        let Some(GenericArgument::Type(inner)) = arguments.args.last() else {
            return Host::Unknown;
        };
        return match &*name {
            "Slice" | "Buffer" | "Var" => Host::Memory(inner),
            "Local" => Host::Local(inner),
            "Option" => Host::Optional(inner),
            "Vec" | "Box" | "View" | "ViewMut" => Host::Unsuited,
            _ => Host::Unknown,
        };
    }
    if path.get_ident().is_some() && reading.generic(&name).is_some() {
        return Host::Known(Type::Generic(name));
    }
    if foreign(&name).is_some() {
        return Host::Foreign;
    }
    if let Some(kind) = ImageKind::ALL
        .into_iter()
        .find(|k| format!("{k:?}") == name)
    {
        return Host::Image(kind);
    }
    for scalar in Scalar::ALL {
        if scalar.host_name() == name {
            return Host::Known(Type::Scalar(scalar));
        }
        if let Some(&lanes) = Scalar::WIDTHS
            .iter()
            .find(|&&n| spelling::vector(scalar, n) == name)
        {
            return Host::Known(Type::Vector(scalar, lanes));
        }
    }
    if name == "Sampler" {
        Host::Sampler
    } else {
        Host::Unknown
    }
}

/// Why a type of Rust's own cannot cross, and what to use.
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

fn length(reading: &Reading, expr: &Expr) -> Option<Length> {
    match super::ungrouped(expr) {
        Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Int(len),
            ..
        }) => len.base10_parse().ok().map(Length::Fixed),
        Expr::Path(path) => {
            let name = plain(path.path.get_ident()?);
            reading.generic(&name).map(|_| Length::Generic(name))
        }
        _ => None,
    }
}
