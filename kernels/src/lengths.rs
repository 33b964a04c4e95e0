//! The checks of lengths that several functions make.

use clbind::{Error, ErrorKind, Result};

/// Fails unless the two named arguments of `function` are equally long.
pub(crate) fn check_lengths(
    function: &str,
    (a, a_len): (&str, usize),
    (b, b_len): (&str, usize),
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

/// Fails unless the named argument of `function` is as long as the matrix.
pub(crate) fn check_matrix(
    function: &str,
    [rows, columns]: [usize; 2],
    (name, len): (&str, usize),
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

/// `len` as the `u32` that the kernels of `subject` count its `things` in.
pub(crate) fn check_count(subject: &str, things: &str, len: usize) -> Result<u32> {
    u32::try_from(len).map_err(|_| {
        let text = format!(
            "{subject} takes at most {} {things}, but there are {len}. Work on a part at a time.",
            u32::MAX
        );
        Error::new(ErrorKind::Limit, text)
    })
}
