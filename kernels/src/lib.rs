//! Sums, scans, sorts and other generic OpenCL kernels, as safe functions on [`clbind`]'s memory.
//!
//! ```
//! let queue = clbind::Queue::new()?;
//! let mut x = queue.upload(&[3.0f32, -1.0, 2.0])?;
//! assert_eq!(clbind_kernels::sum(&queue, &x)?, 4.0);
//! clbind_kernels::sort(&queue, &mut x)?;
//! assert_eq!(x.to_vec()?, [-1.0, 2.0, 3.0]);
//! # Ok::<(), clbind::Error>(())
//! ```
//!
//! The functions here take numbers. Those of the module `algorithms` take any type and operators of your
//! own, and need the feature `checked`, which is on by default.
//!
//! Each function works on any view of any length, but for the limit of a [`sort`](sort()). It runs on any
//! OpenCL 1.2 device that has 64-bit integers, and builds its kernels at the first call for a type. A function that returns
//! a value waits for it; the others return once their work is enqueued.
//!
//! Temporary memory comes from [`Queue::scratch`](clbind::Queue::scratch), so repeated calls
//! allocate nothing, and [`Queue::free_scratch`](clbind::Queue::free_scratch) frees it. The
//! exception is a view that [goes through a copy](clbind::Slice::slice).
//!
//! # Arithmetic
//!
//! Integers wrap. Floats are added in their own precision, in an order that depends only on the
//! length and the device, so a result is the same from run to run. It is rounded differently than
//! in a loop on the host, and mostly less. A NaN makes each sum that it is part of NaN.
//!
//! Arithmetic on `f64` or `f16` needs the device's support for that type. Sorting and finding
//! extremes do not, since they look only at bits.

// Each source is built with `-w`, since PoCL prints a count of warnings to the program's stderr.
#[cfg(feature = "checked")]
pub mod algorithms;
mod axpy;
mod extreme;
#[cfg_attr(not(feature = "checked"), expect(dead_code, unused_imports))]
mod fusion;
mod histogram;
mod layout;
mod number;
mod passes;
mod radix;
mod scan;
mod sort;
mod sum;
#[cfg_attr(not(feature = "checked"), expect(dead_code))]
mod tiling;
mod transpose;

pub use axpy::axpy;
pub use extreme::{argmax, argmin, max, min};
pub use histogram::histogram;
pub use scan::{exclusive_scan, inclusive_scan};
pub use sort::{sort, sort_pairs};
pub use sum::{dot, sum};
pub use transpose::transpose;

use clbind::{Error, ErrorKind, Result};

/// Fails unless the two named arguments of `function` are equally long.
fn check_lengths(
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
fn check_matrix(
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
fn check_count(subject: &str, things: &str, len: usize) -> Result<u32> {
    u32::try_from(len).map_err(|_| {
        let text = format!(
            "{subject} takes at most {} {things}, but there are {len}. Work on a part at a time.",
            u32::MAX
        );
        Error::new(ErrorKind::Limit, text)
    })
}
