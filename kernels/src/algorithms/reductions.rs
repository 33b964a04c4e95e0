//! Reductions, which combine all items of an input, or the items of each row or column of a matrix.

use super::Input;
use super::input::{length, typed};
use crate::fusion::{Operator, Term, overwrite};
use crate::lengths::check_matrix;
use crate::passes;
use clbind::{DeviceType, Error, ErrorKind, Function, Queue, Result, Slice, Var};

/// Returns all items combined in their order, or `identity` if there are none. It waits for the value.
///
/// ```
/// use clbind_kernels::algorithms::reduce;
///
/// #[clbind::function(expr = "b != 0 ? b : a")]
/// fn last_nonzero(a: i32, b: i32) -> i32;
///
/// let queue = clbind::Queue::new()?;
/// assert_eq!(reduce(&queue, &queue.upload(&[3, 0, 5, 0])?, 0, last_nonzero)?, 5);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn reduce<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    mut input: impl Input<Item = T>,
    identity: T,
    operator: F,
) -> Result<T> {
    let input = typed(&mut input)?;
    let len = length("reduce", &[&input])?;
    // SAFETY: `len` is the input's number of items.
    unsafe { passes::reduce(queue, &input, len, identity, Operator::function(operator)) }
}

/// Combines all items as [`reduce`] does, but leaves the value in `out` and does not wait. A `&Var` is an
/// input, so the next step can use the value on the device.
///
/// ```
/// use clbind_kernels::algorithms::{Add, reduce_into, update};
///
/// #[clbind::function(expr = "x / total")]
/// fn share(x: f32, total: f32) -> f32;
///
/// let queue = clbind::Queue::new()?;
/// let mut x = queue.upload(&[1.0f32, 3.0])?;
/// let mut total = queue.var(0.0)?;
/// reduce_into(&queue, &mut total, &x, 0.0, Add)?;
/// update(&queue, &mut x, &total, share)?;
/// assert_eq!(x.to_vec()?, [0.25, 0.75]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn reduce_into<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    out: &mut Var<T>,
    mut input: impl Input<Item = T>,
    identity: T,
    operator: F,
) -> Result<()> {
    let input = typed(&mut input)?;
    let operator = Operator::function(operator);
    match length("reduce_into", &[&input])? {
        0 => out.set(identity),
        // SAFETY: `len` is the input's number of items and is not 0, and a `Var` has one element.
        len => overwrite(out, |out| unsafe {
            passes::reduce_into(queue, out, &input, len, identity, operator)
        }),
    }
}

/// Combines each row of a matrix that lies row by row. `out` has an element for each row.
///
/// ```
/// use clbind_kernels::algorithms::{Add, indices, reduce_rows};
///
/// let queue = clbind::Queue::new()?;
/// let mut sums = queue.zeros(2)?;
/// reduce_rows(&queue, &mut sums, indices(6), 2, 3, 0, Add)?;
/// assert_eq!(sums.to_vec()?, [3, 12]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails if the input does not have `rows * columns` items, and for the reasons that [the
/// module](super#errors) lists.
#[track_caller]
pub fn reduce_rows<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    out: &mut Slice<T>,
    mut input: impl Input<Item = T>,
    rows: usize,
    columns: usize,
    identity: T,
    operator: F,
) -> Result<()> {
    let input = typed(&mut input)?;
    let operator = Operator::function(operator);
    check_matrix_and_out("reduce_rows", &input, rows, columns, out.len(), rows, "row")?;
    if rows == 0 || columns == 0 {
        return out.fill(identity);
    }
    // SAFETY: the input has `columns` items for each element of `out`, and neither dimension is 0. `reduce_lines`
    // sees each row as a separate matrix of `columns` rows and one column.
    overwrite(out, |out| unsafe {
        passes::reduce_lines(queue, out, &input, columns, 1, identity, operator)
    })
}

/// Combines each column of a matrix that lies row by row. `out` has an element for each column.
///
/// ```
/// use clbind_kernels::algorithms::{Add, indices, reduce_columns};
///
/// let queue = clbind::Queue::new()?;
/// let mut sums = queue.zeros(3)?;
/// reduce_columns(&queue, &mut sums, indices(6), 2, 3, 0, Add)?;
/// assert_eq!(sums.to_vec()?, [3, 5, 7]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the same reasons as [`reduce_rows`].
#[track_caller]
pub fn reduce_columns<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    out: &mut Slice<T>,
    mut input: impl Input<Item = T>,
    rows: usize,
    columns: usize,
    identity: T,
    operator: F,
) -> Result<()> {
    let input = typed(&mut input)?;
    let operator = Operator::function(operator);
    check_matrix_and_out(
        "reduce_columns",
        &input,
        rows,
        columns,
        out.len(),
        columns,
        "column",
    )?;
    if rows == 0 || columns == 0 {
        return out.fill(identity);
    }
    // SAFETY: the input has `rows` items for each of the `columns` elements of `out`, and neither dimension is 0.
    // `reduce_lines` sees the whole input as a single matrix.
    overwrite(out, |out| unsafe {
        passes::reduce_lines(queue, out, &input, rows, columns, identity, operator)
    })
}

/// Fails unless `input` has `rows * columns` items, and `out_len` equals `lines`, the number of results.
/// `line` is the word "row" or "column".
fn check_matrix_and_out(
    function: &str,
    input: &Term,
    rows: usize,
    columns: usize,
    out_len: usize,
    lines: usize,
    line: &str,
) -> Result<()> {
    let items = Term::common_len(function, &[input])?.unwrap_or(rows.saturating_mul(columns));
    check_matrix(function, rows, columns, "input", items)?;
    if out_len == lines {
        return Ok(());
    }
    let text = format!(
        "`{function}` gives an element for each {line}, of which there are {lines}, but `out` has {out_len}. \
         Pass memory of exactly that length."
    );
    Err(Error::new(ErrorKind::InvalidArgument, text))
}
