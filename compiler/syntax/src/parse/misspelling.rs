//! Names that look like a vendor's, but are one letter from a name of OpenCL C's own.

use crate::Standard;
use crate::builtin::{enum_constant_names, function_names};
use crate::keyword::{builtin_type, builtin_type_names};
use crate::preprocess::PREDEFINED;
use clbind_model::is_one_edit_apart;
use std::sync::LazyLock;

/// A shorter name is one letter from too many others for that to mean a typo.
const SHORTEST: usize = 6;

const KEYWORDS: [&str; 10] = [
    "__global",
    "__local",
    "__constant",
    "__private",
    "__generic",
    "__kernel",
    "__read_only",
    "__write_only",
    "__read_write",
    "__attribute__",
];

/// The standard names, in order. A compiler's own macros and those of extensions are none of them.
static STANDARD_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let is_standard = |name: &&String| !name.starts_with(['_', 'c']);
    let mut names = Vec::from_iter(PREDEFINED.iter().filter(is_standard).cloned());
    names.extend(function_names());
    names.extend(builtin_type_names());
    names.extend(enum_constant_names());
    names.extend(KEYWORDS.map(str::to_owned));
    names.retain(|name| name.len() >= SHORTEST);
    names.sort();
    names
});

/// The standard name that `name` is a misspelling of, if there is one.
pub(super) fn misspelt_standard_name(name: &str) -> Option<&'static str> {
    // An extension has `work_group_reduce_and` and its kin beside the standard's `_add`.
    let is_real = name.ends_with("_and") && name.contains("_group_")
        || PREDEFINED.contains(name)
        || builtin_type(name, Standard::Cl30).is_some();
    if is_real {
        return None;
    }
    let is_misspelt = |standard: &&String| {
        // Vendors add widths, as in `float32`, and Rust's structs have names such as `Float4`.
        let is_capitalized =
            || name.get(1..) == standard.get(1..) && name.eq_ignore_ascii_case(standard);
        is_one_edit_apart(name, standard)
            && !letters(name).eq(letters(standard))
            && !is_capitalized()
    };
    STANDARD_NAMES.iter().find(is_misspelt).map(String::as_str)
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|character| !character.is_ascii_digit())
}
