//! Maps, reductions, scans and filters with operators of your own, for any `DeviceType`.
//!
//! ```
//! use clbind::{Queue, function};
//! use clbind_kernels::algorithms::{Add, filter, map, reduce, repeat};
//!
//! #[function(expr = "x * x")]
//! fn square(x: f32) -> f32;
//!
//! #[function(expr = "x > limit")]
//! fn is_above(x: f32, limit: f32) -> bool;
//!
//! let queue = Queue::new()?;
//! let x = queue.upload(&[1.0f32, 2.0, 3.0])?;
//! assert_eq!(reduce(&queue, map(&x, square), 0.0, Add)?, 14.0);
//! let large = filter(&queue, &x, map((&x, repeat(1.5f32)), is_above))?;
//! assert_eq!(large.to_vec()?, [2.0, 3.0]);
//! # Ok::<(), clbind::Error>(())
//! ```
//!
//! # Inputs
//!
//! The functions take [`Input`]s, which are lazy. A chain of inputs becomes part of the kernel that uses the chain,
//! so the source memory is read once and no intermediate buffer is needed. That kernel is built at its first call.
//!
//! # Operators
//!
//! An operator is a [device function](macro@clbind::function) that combines two items into one, or one of the ready
//! operators [`Add`], [`Mul`], [`Min`] and [`Max`]. It must be associative, and need not be commutative. Combining
//! its `identity` with any item, on either side, must give that item, since the identity may be combined any number
//! of times. If these rules do not hold, the values are wrong, but no access goes out of bounds.
//!
//! A Rust closure is no device function. rustc then says that it "is expected to take 0 arguments".
//!
//! Floats are combined in an order that depends only on the length, the types and the device, so a result
//! is the same from run to run. For [`reduce_by_key`], the order also depends on the keys.
//!
//! # Errors
//!
//! Each function fails if the lengths that belong together differ, if no input has a length, if memory is
//! of another device, if the device lacks a type or the memory, or if the driver fails. A
//! [fault](clbind::ErrorKind::Fault) in a device function is returned by the first call that waits for
//! the result.

mod elementwise;
mod indexing;
mod input;
mod operators;
mod random;
mod reductions;
mod scans;
mod selection;
mod sorts;

pub use elementwise::{assign, collect, update};
pub use indexing::{gather, lower_bound, scatter};
pub use input::{Indices, Input, Inputs, Map, Repeat, indices, map, repeat};
pub use operators::{Add, Max, Min, Mul};
pub use random::{Random, normal, uniform};
pub use reductions::{reduce, reduce_columns, reduce_into, reduce_rows};
pub use scans::{exclusive_scan, exclusive_scan_in_place, inclusive_scan, inclusive_scan_in_place};
pub use selection::{filter, reduce_by_key};
pub use sorts::{argsort, sort_by_bits, sort_pairs_by_bits};
