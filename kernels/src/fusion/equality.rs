//! Generates `!=` for any type in OpenCL C, field by field as Rust would derive it.

use super::Type;
use clbind::__private::{Form, Shape};

/// Returns statements that return 1 if the variables `a` and `b` of this type differ.
pub(super) fn differences(ty: Type) -> String {
    differences_at(ty.shape.0, "", 0)
}

/// Returns OpenCL C statements that return 1 if one part of the variables `a` and `b` differs. `path` is the suffix
/// that selects the part, such as `.x[i0]`, and `depth` is the number of array indices in `path`.
fn differences_at(shape: &Shape, path: &str, depth: usize) -> String {
    match shape.plain_form() {
        Form::Vector(..) => format!("if (any(a{path} != b{path})) return 1;\n"),
        Form::Array(element, len) => {
            let i = format!("i{depth}");
            let path = format!("{path}[{i}]");
            let body = differences_at(element, &path, depth + 1);
            format!("for (size_t {i} = 0; {i} < {len}; {i}++) {{\n{body}}}\n")
        }
        Form::Record(record) => {
            let fields = record.fields.iter().filter(|it| !it.is_always_padding());
            fields
                .map(|field| differences_at(field.shape, &format!("{path}.{}", field.name), depth))
                .collect()
        }
        _ => format!("if (a{path} != b{path}) return 1;\n"),
    }
}
