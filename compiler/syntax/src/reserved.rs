//! This module tells which names a declaration may not use.

use crate::Standard;
use crate::keyword::{builtin_type, is_keyword};
use crate::preprocess::PREDEFINED;
use clbind_model::Scalar;

/// Returns whether any version of OpenCL C forbids `name` as the name of a field or a typedef.
///
/// The forbidden names are its keywords, its built-in and reserved types, its predefined macros,
/// and whatever starts with `__`. The names of built-in functions are allowed.
pub fn is_reserved(name: &str) -> bool {
    name.starts_with("__")
        || matches!(
            name,
            "complex" | "imaginary" | "uniform" | "asm" | "typeof" | "_Pragma"
        )
        || is_keyword(name)
        || builtin_type(name, Standard::Cl30).is_some()
        || is_reserved_type(name)
        || PREDEFINED.contains(name)
}

/// Returns whether `name` is a type that the specification reserves, such as `quad`, `bool4` or
/// `float4x4`.
fn is_reserved_type(name: &str) -> bool {
    let is_width = |text: &str| Scalar::WIDTHS.iter().any(|width| width.to_string() == text);
    let (stem, size) = name.split_at(
        name.find(|c: char| c.is_ascii_digit())
            .unwrap_or(name.len()),
    );
    match (stem, size.split_once('x')) {
        ("quad" | "bool" | "ulonglong", None) => size.is_empty() || is_width(size),
        ("float" | "double", Some((rows, columns))) => is_width(rows) && is_width(columns),
        _ => false,
    }
}
