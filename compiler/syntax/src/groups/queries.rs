//! The words by which a work-item learns of its work-group, or of the grid as a whole.

use std::collections::HashSet;

/// Those that a source might put together with `##`.
pub const QUERIES: [&str; 18] = [
    "__local",
    "asm",
    "barrier",
    "local",
    "reqd_work_group_size",
    "get_enqueued_local_size",
    "get_global_linear_id",
    "get_global_offset",
    "get_global_size",
    "get_group_id",
    "get_local_id",
    "get_local_linear_id",
    "get_local_size",
    "get_num_groups",
    "enqueue_kernel",
    "wait_group_events",
    "work_group_",
    "sub_group_",
];

/// How compilers' and vendors' own names start. Any of them may read a lane's number.
const VENDORS: [&str; 8] = [
    "__", "_Z", "_cl_", "amd_", "arm_", "img_", "intel_", "qcom_",
];

/// The words that follow `__` harmlessly.
const QUALIFIERS: [&str; 17] = [
    "alignof",
    "attribute",
    "const",
    "constant",
    "generic",
    "global",
    "has_builtin",
    "inline",
    "kernel",
    "packed",
    "private",
    "read_only",
    "read_write",
    "restrict",
    "typeof",
    "volatile",
    "write_only",
];

pub fn is(word: &str) -> bool {
    let is_macro = !word.contains(char::is_lowercase);
    let is_harmless = is_macro || QUALIFIERS.contains(&word.trim_matches('_'));
    QUERIES.contains(&word)
        || word == "alias"
        || word.contains("work_group")
        || word.contains("sub_group")
        || !is_harmless && VENDORS.iter().any(|start| word.starts_with(start))
}

/// Whether `name` is two or more of `pieces` and digits, end to end. A name that ends in `_` is a
/// family, and its last piece may go on.
pub fn is_made_of(name: &str, pieces: &HashSet<&str>) -> bool {
    let is_piece = |part: &str| pieces.contains(part) || part.bytes().all(|b| b.is_ascii_digit());
    let opens_piece =
        |part: &str| name.ends_with('_') && pieces.iter().any(|p| p.starts_with(part));
    let mut starts = vec![0];
    for end in (1..name.len()).filter(|&end| name.is_char_boundary(end)) {
        if starts.iter().any(|&start| is_piece(&name[start..end])) {
            starts.push(end);
        }
    }
    let mut tails = starts[1..].iter().map(|&start| &name[start..]);
    tails.any(|tail| is_piece(tail) || opens_piece(tail))
}
