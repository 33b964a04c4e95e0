//! Scans, which store for each index the combination of the items up to that index.

use super::Input;
use super::input::{check_fills, typed};
use crate::fusion::{Operand, Operator, overwrite};
use crate::passes::{self, Scan};
use clbind::{DeviceType, Function, Queue, Result, Slice};

/// Sets `out[i]` to the items `..=i`, combined in their order.
///
/// ```
/// use clbind_kernels::algorithms::{Max, inclusive_scan};
///
/// let queue = clbind::Queue::new()?;
/// let mut records = queue.zeros(4)?;
/// let x = queue.upload(&[2u32, 1, 5, 3])?;
/// inclusive_scan(&queue, &mut records, &x, 0, Max)?;
/// assert_eq!(records.to_vec()?, [2, 2, 5, 5]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn inclusive_scan<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    out: &mut Slice<T>,
    input: impl Input<Item = T>,
    identity: T,
    operator: F,
) -> Result<()> {
    scan(
        queue,
        "inclusive_scan",
        Scan::Inclusive,
        out,
        input,
        identity,
        operator,
    )
}

/// Sets `out[i]` to the items `..i`, combined in their order. `out[0]` is `identity`.
///
/// ```
/// use clbind_kernels::algorithms::{Max, exclusive_scan};
///
/// let queue = clbind::Queue::new()?;
/// let mut records = queue.zeros(4)?;
/// let x = queue.upload(&[2u32, 1, 5, 3])?;
/// exclusive_scan(&queue, &mut records, &x, 0, Max)?;
/// assert_eq!(records.to_vec()?, [0, 2, 2, 5]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn exclusive_scan<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    out: &mut Slice<T>,
    input: impl Input<Item = T>,
    identity: T,
    operator: F,
) -> Result<()> {
    scan(
        queue,
        "exclusive_scan",
        Scan::Exclusive,
        out,
        input,
        identity,
        operator,
    )
}

/// Replaces each `x[i]` with the elements `..=i`, combined in their order, as [`inclusive_scan`] does.
///
/// ```
/// use clbind_kernels::algorithms::{Add, inclusive_scan_in_place};
///
/// let queue = clbind::Queue::new()?;
/// let mut x = queue.upload(&[1, 2, 3])?;
/// inclusive_scan_in_place(&queue, &mut x, 0, Add)?;
/// assert_eq!(x.to_vec()?, [1, 3, 6]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn inclusive_scan_in_place<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    x: &mut Slice<T>,
    identity: T,
    operator: F,
) -> Result<()> {
    let operator = Operator::function(operator);
    passes::scan_in_place(queue, Scan::Inclusive, x, identity, operator)
}

/// Replaces each `x[i]` with the elements `..i`, combined in their order, as [`exclusive_scan`] does.
///
/// ```
/// use clbind_kernels::algorithms::{Add, exclusive_scan_in_place};
///
/// let queue = clbind::Queue::new()?;
/// let mut x = queue.upload(&[1, 2, 3])?;
/// exclusive_scan_in_place(&queue, &mut x, 0, Add)?;
/// assert_eq!(x.to_vec()?, [0, 1, 3]);
/// # Ok::<(), clbind::Error>(())
/// ```
///
/// # Errors
/// Fails for the reasons that [the module](super#errors) lists.
#[track_caller]
pub fn exclusive_scan_in_place<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    x: &mut Slice<T>,
    identity: T,
    operator: F,
) -> Result<()> {
    let operator = Operator::function(operator);
    passes::scan_in_place(queue, Scan::Exclusive, x, identity, operator)
}

/// Checks the lengths and runs a scan of either kind. Errors name the public `function`.
#[track_caller]
fn scan<T: DeviceType, F: Function<(T, T), Output = T>>(
    queue: &Queue,
    function: &str,
    kind: Scan,
    out: &mut Slice<T>,
    mut input: impl Input<Item = T>,
    identity: T,
    operator: F,
) -> Result<()> {
    let input = typed(&mut input)?;
    let operator = Operator::function(operator);
    overwrite(out, |out| {
        let out = Operand::exclusive(out);
        check_fills(function, &out, "input", &input)?;
        // SAFETY: the lengths are equal, and `out` is borrowed exclusively.
        unsafe { passes::scan(queue, kind, out, &input, identity, operator) }
    })
}
