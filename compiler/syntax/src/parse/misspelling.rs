//! This module finds names that look like a vendor's, but are one edit away from a standard name of
//! OpenCL C.

use crate::Standard;
use crate::builtin::{enum_constant_names, function_names};
use crate::keyword::{builtin_type, builtin_type_names};
use crate::preprocess::PREDEFINED;
use clbind_model::is_one_edit_apart;
use std::sync::LazyLock;

/// The least length of a standard name that is considered. A shorter one is one edit away from too
/// many others for that to suggest a typo.
const MIN_NAME_LENGTH: usize = 6;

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

/// The sorted standard names of OpenCL C. They do not include a compiler's own macros or those of
/// extensions.
static STANDARD_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let is_standard = |name: &&String| !name.starts_with(['_', 'c']);
    let mut names = Vec::from_iter(PREDEFINED.iter().filter(is_standard).cloned());
    names.extend(function_names());
    names.extend(builtin_type_names());
    names.extend(enum_constant_names());
    names.extend(KEYWORDS.map(str::to_owned));
    names.retain(|name| name.len() >= MIN_NAME_LENGTH);
    names.sort();
    names
});

/// Returns the standard name that `name` is a misspelling of, if there is one.
pub(super) fn misspelt_standard_name(name: &str) -> Option<&'static str> {
    // An extension defines names such as `work_group_reduce_and`, one letter away from the
    // standard's `work_group_reduce_add`.
    let is_real = name.ends_with("_and") && name.contains("_group_")
        || PREDEFINED.contains(name)
        || builtin_type(name, Standard::Cl30).is_some();
    if is_real {
        return None;
    }
    let is_misspelt = |standard: &&String| {
        // A name is not a typo if it differs only in digits or in its first letter's case. Vendors
        // add widths, as in `float32`, and Rust's structs have names such as `Float4`.
        let is_capitalized =
            || name.get(1..) == standard.get(1..) && name.eq_ignore_ascii_case(standard);
        is_one_edit_apart(name, standard)
            && !letters(name).eq(letters(standard))
            && !is_capitalized()
    };
    STANDARD_NAMES.iter().find(is_misspelt).map(String::as_str)
}

/// Returns the characters of `name` without its digits.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|character| !character.is_ascii_digit())
}
