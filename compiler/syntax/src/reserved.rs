//! The names that a declaration may not use.

use crate::Standard;
use crate::keyword::{builtin_type, is_keyword};
use crate::preprocess::PREDEFINED;
use clbind_model::Scalar;

/// Whether OpenCL C, in any version, keeps `name` from being a field's or a typedef's.
///
/// These are its keywords, its built-in and reserved types, its predefined macros, and whatever
/// starts with `__`. The names of built-in functions are free.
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

/// The types that the specification sets aside: `quad`, `bool4`, `float4x4`.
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
