//! What can be told of a Rust type from its spelling. Any other name may be an alias, which only
//! rustc can judge.

use crate::names::plain;
use crate::read::Reading;
use crate::spelling;
use clbind_model::{HostKind, HostType, ImageKind, Length, Scalar, Type};
use syn::{Expr, GenericArgument, PathArguments};

pub fn host_type(reading: &Reading, ty: &syn::Type) -> HostType {
    let (spelling, kind) = (spelling::rust(ty), classify(reading, ty));
    HostType { spelling, kind }
}

pub fn classify(reading: &Reading, ty: &syn::Type) -> HostKind {
    match ty {
        syn::Type::Group(inner) => classify(reading, &inner.elem),
        syn::Type::Paren(inner) => classify(reading, &inner.elem),
        syn::Type::Reference(reference) => HostKind::Reference {
            is_mut: reference.mutability.is_some(),
            to: host_type(reading, &reference.elem).into(),
        },
        syn::Type::Slice(slice) => HostKind::Memory(host_type(reading, &slice.elem).into()),
        syn::Type::Ptr(_) => HostKind::Unsuited,
        syn::Type::Array(array) => {
            match (classify(reading, &array.elem), length(reading, &array.len)) {
                (HostKind::Known(element), Some(len)) => HostKind::Known(element.array(len)),
                (HostKind::Foreign, _) => HostKind::Foreign,
                _ => HostKind::Unknown,
            }
        }
        syn::Type::Path(path) if path.qself.is_none() => named(reading, &path.path),
        _ => HostKind::Unknown,
    }
}

fn named(reading: &Reading, path: &syn::Path) -> HostKind {
    let Some(last) = path.segments.last() else {
        return HostKind::Unknown;
    };
    let name = plain(&last.ident);
    if let PathArguments::AngleBracketed(arguments) = &last.arguments {
        let Some(GenericArgument::Type(inner)) = arguments.args.last() else {
            return HostKind::Unknown;
        };
        return match &*name {
            "Slice" | "Buffer" | "Var" => HostKind::Memory(host_type(reading, inner).into()),
            "Local" => HostKind::Local(host_type(reading, inner).into()),
            "Option" => HostKind::Optional(host_type(reading, inner).into()),
            "Vec" | "Box" | "View" | "ViewMut" => HostKind::Unsuited,
            _ => HostKind::Unknown,
        };
    }
    if path.get_ident().is_some() && reading.generic(&name).is_some() {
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
    match crate::parse::ungrouped(expr) {
        Expr::Lit(syn::ExprLit {
            lit: syn::Lit::Int(len),
            ..
        }) => len.base10_parse().ok().map(Length::Fixed),
        Expr::Path(path) => {
            let name = plain(path.path.get_ident()?);
            reading.generic(&name).map(|_| Length::Generic(name.into()))
        }
        _ => None,
    }
}
