//! Types as text, for messages and docs.

use clbind_syntax::{Layout, Length, Names, Scalar, Type, Unit};
use quote::ToTokens;

/// Rust tokens, spaced as a person would write a type.
pub fn rust(tokens: impl ToTokens) -> String {
    let mut text = tokens.to_token_stream().to_string().replace('\n', " ");
    for tight in [" <", "< ", " >", " ::", ":: ", "& ", "* ", " ;", " ,"] {
        text = text.replace(tight, tight.trim());
    }
    text.replace("&mut[", "&mut [").replace("&mut::", "&mut ::")
}

/// The name of clbind's alias for a vector: `Float4`.
pub fn vector(scalar: Scalar, lanes: u8) -> String {
    let (first, rest) = scalar.name().split_at(1);
    format!("{}{rest}{lanes}", first.to_uppercase())
}

/// What a struct, union or enum is called. Its typedef's name is the one that people use.
pub fn title(names: &Names) -> Option<&str> {
    names.typedefs.first().or(names.tag.as_ref()).map(|n| &**n)
}

/// How OpenCL C after the source can name a struct, union or enum.
pub fn in_source(keyword: &str, names: &Names) -> Option<String> {
    let by_tag = names.tag.as_ref().map(|tag| format!("{keyword} {tag}"));
    by_tag.or_else(|| names.typedefs.first().cloned())
}

fn length(length: &Length) -> String {
    match length {
        Length::Fixed(len) => len.to_string(),
        Length::Generic(name) => name.clone(),
    }
}

/// The number that a type crosses as, if it is one.
pub fn scalar_of(unit: &Unit, ty: &Type) -> Option<Scalar> {
    match *ty {
        Type::Scalar(scalar) | Type::Spelled(_, scalar) => Some(scalar),
        Type::Enum(index) => Some(unit.enums[index].integer),
        Type::Address => Some(Scalar::Ulong),
        _ => None,
    }
}

/// The Rust type to write for a device's type.
pub fn host(unit: &Unit, ty: &Type) -> String {
    match ty {
        Type::Vector(scalar, lanes) => vector(*scalar, *lanes),
        Type::Array(element, len) => format!("[{}; {}]", host(unit, element), length(len)),
        Type::Record(_) | Type::Generic(_) | Type::Host(_) => device(unit, ty),
        _ => scalar_of(unit, ty)
            .map_or("u8", Scalar::host_name)
            .to_owned(),
    }
}

/// A type in OpenCL C, with typedefs resolved.
pub fn device(unit: &Unit, ty: &Type) -> String {
    match ty {
        Type::Vector(scalar, lanes) => format!("{}{lanes}", scalar.name()),
        Type::Array(element, len) => {
            let inner = device(unit, element);
            let (base, rest) = inner.split_at(inner.find('[').unwrap_or(inner.len()));
            format!("{base}[{}]{rest}", length(len))
        }
        Type::Record(index) => title(&unit.records[*index].names)
            .unwrap_or("struct")
            .to_owned(),
        Type::Generic(name) | Type::Host(name) => name.clone(),
        Type::Spelled(name, _) => (*name).to_owned(),
        _ => scalar_of(unit, ty).map_or("void", Scalar::name).to_owned(),
    }
}

/// A type's size and alignment, unless a generic decides them.
pub fn size_and_align(unit: &Unit, ty: &Type) -> Option<(u64, u64)> {
    let square = |size: usize| (size as u64, size as u64);
    match ty {
        Type::Vector(scalar, lanes) => Some(square(scalar.vector_size(*lanes))),
        Type::Array(element, Length::Fixed(len)) => {
            let (size, align) = size_and_align(unit, element)?;
            Some((size.checked_mul(*len)?, align))
        }
        Type::Record(index) => match unit.records[*index].layout {
            Layout::Fixed { size, align, .. } => Some((size, align)),
            Layout::Open { .. } => None,
        },
        _ => scalar_of(unit, ty).map(|scalar| square(scalar.size())),
    }
}

/// A type without its array lengths.
pub fn innermost(ty: &Type) -> &Type {
    match ty {
        Type::Array(element, _) => innermost(element),
        _ => ty,
    }
}
