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
//! Each function works on any view of any length, except that a [`sort`](sort()) takes at most `u32::MAX` keys.
//! Each runs on any OpenCL 1.2 device that has 64-bit integers, and builds its kernels at the first call for a
//! type. A function that returns a value waits for it; the others return once their work is enqueued.
//!
//! Temporary memory comes from [`Queue::scratch`](clbind::Queue::scratch), so repeated calls
//! allocate nothing, and [`Queue::free_scratch`](clbind::Queue::free_scratch) frees it. The
//! exception is a view that [goes through a copy](clbind::Slice::slice).
//!
//! # Arithmetic
//!
//! Integers wrap. Floats are added in their own precision, in an order that depends only on the length and the
//! device, so a result is the same from run to run. Its rounding error differs from that of a loop on the host, and
//! is mostly smaller. A sum that includes a NaN is NaN.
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
mod lengths;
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
