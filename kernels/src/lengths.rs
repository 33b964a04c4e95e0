//! The checks of lengths that several functions make.

use clbind::{Error, ErrorKind, Result};

/// Fails unless the arguments of `function` that are called `a` and `b` have equal lengths.
pub(crate) fn check_lengths(
    function: &str,
    a: &str,
    a_len: usize,
    b: &str,
    b_len: usize,
) -> Result<()> {
    if a_len == b_len {
        return Ok(());
    }
    let text = format!(
        "`{function}` needs equal lengths, but `{a}` has {a_len} and `{b}` has {b_len}. Take a part \
         of the longer one, with `slice` or `slice_mut`."
    );
    Err(Error::new(ErrorKind::InvalidArgument, text))
}

/// Fails unless the argument `name` of `function` has a length of `rows * columns`.
pub(crate) fn check_matrix(
    function: &str,
    rows: usize,
    columns: usize,
    name: &str,
    len: usize,
) -> Result<()> {
    let needed = rows as u128 * columns as u128;
    if len as u128 == needed {
        return Ok(());
    }
    let text = format!(
        "`{function}` needs {needed} elements for a matrix of {rows} by {columns}, but `{name}` has {len}. \
         Pass memory of exactly that length."
    );
    Err(Error::new(ErrorKind::InvalidArgument, text))
}

/// Converts `len` to the `u32` that kernels count in, or fails with an error that says how many `things`
/// the `subject` takes.
pub(crate) fn check_count(subject: &str, things: &str, len: usize) -> Result<u32> {
    u32::try_from(len).map_err(|_| {
        let text = format!(
            "{subject} takes at most {} {things}, but there are {len}. Work on a part at a time.",
            u32::MAX
        );
        Error::new(ErrorKind::Limit, text)
    })
}
