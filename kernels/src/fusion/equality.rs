//! `!=` for any type, as Rust would derive it.

use super::Type;
use clbind::__private::{Form, Shape};

/// Statements that return 1 if `a` and `b` differ.
pub(super) fn differences(ty: Type) -> String {
    within(ty.shape.0, "", 0)
}

/// `path` leads to the part, through `depth` arrays.
fn within(shape: &Shape, path: &str, depth: usize) -> String {
    match shape.plain_form() {
        Form::Vector(..) => format!("if (any(a{path} != b{path})) return 1;\n"),
        Form::Array(element, len) => {
            let (i, path) = (format!("i{depth}"), format!("{path}[i{depth}]"));
            let body = within(element, &path, depth + 1);
            format!("for (size_t {i} = 0; {i} < {len}; {i}++) {{\n{body}}}\n")
        }
        Form::Record(record) => {
            let fields = record.fields.iter().filter(|it| !it.is_always_padding());
            fields
                .map(|field| within(field.shape, &format!("{path}.{}", field.name), depth))
                .collect()
        }
        _ => format!("if (a{path} != b{path}) return 1;\n"),
    }
}
