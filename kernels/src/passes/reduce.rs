//! The reduction behind all sums. Each work-group sums one part of the input, and those partial sums are then
//! reduced in the same way. Only the length and the device decide the order.

use super::template;
use crate::fusion::{FusedLaunch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{DeviceType, Queue, Result, Slice};

/// The most tiles that one work-group sums. A tile is as many items as the work-group holds at once.
const MAX_TILES: u32 = 16;

/// An input of up to this many tiles is summed by a single work-group, since that is quicker than a second launch.
/// A tile is as many items as a work-group holds at once.
const FEW_TILES: usize = 4;

/// Combines the first `len` items of `input`, and waits for the result.
///
/// # Safety
/// `input` must have an item of type `T` for each index below `len`.
pub unsafe fn reduce<T: DeviceType>(
    queue: &Queue,
    input: &Term,
    len: usize,
    identity: T,
    operator: Operator,
) -> Result<T> {
    let mut total = [identity];
    if len > 0 {
        let mut on_device = queue.scratch(1)?;
        // SAFETY: the caller vouches for `input`, `on_device` has one element, and `len` is not 0.
        unsafe { reduce_into(queue, &mut on_device, input, len, identity, operator) }?;
        on_device.read(&mut total)?;
    }
    Ok(total[0])
}

/// Combines the first `len` items of `input` into `out`.
///
/// # Safety
/// `input` must have an item of type `T` for each index below `len`, which must not be 0. `out` must have
/// one element.
pub unsafe fn reduce_into<T: DeviceType>(
    queue: &Queue,
    out: &mut Slice<T>,
    input: &Term,
    len: usize,
    identity: T,
    operator: Operator,
) -> Result<()> {
    let work = match operator.commutes {
        true => Work::ReduceInAnyOrder,
        false => Work::Reduce,
    };
    let sums = Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[input]);
        let tiling = Tiling::new(queue, layout, work, &arrays, size_of::<T>());
        let tiling = match tiling.chunks(len) {
            tiles @ ..=FEW_TILES if tiling.group > 1 => Tiling { tiles, ..tiling },
            _ => tiling.with_long_chunks(queue, len, MAX_TILES),
        };
        let chunks = tiling.chunks(len);
        let mut sums = (chunks > 1).then(|| queue.scratch(chunks)).transpose()?;
        let sums_or_out = sums.as_deref_mut().unwrap_or(out);
        // SAFETY: the caller vouches for `input`, and `sums_or_out` has an element for each work-group.
        unsafe { sum_chunks(queue, &tiling, sums_or_out, input, len, identity, operator) }?;
        Ok(sums)
    })?;
    // SAFETY: the new input is `sums`, which has `sums.len()` elements and is not empty.
    sums.map_or(Ok(()), |sums| unsafe {
        reduce_into(queue, out, &Term::of(&sums), sums.len(), identity, operator)
    })
}

/// Combines the items of each chunk, which is one work-group's part of the input, into one element of `sums`.
///
/// # Safety
/// `input` must have an item of type `T` for each index below `len`, and `sums` must have an element for
/// each chunk.
pub(super) unsafe fn sum_chunks<T: DeviceType>(
    queue: &Queue,
    tiling: &Tiling,
    sums: &mut Slice<T>,
    input: &Term,
    len: usize,
    mut identity: T,
    operator: Operator,
) -> Result<()> {
    // If the operator is commutative, a CPU sums fastest with a separate running sum for each vector lane.
    let mut tiling = *tiling;
    if tiling.group == 1 && operator.commutes {
        tiling.rounds *= tiling.run;
        tiling.run = 1;
    }
    let parameters = [("out", Operand::exclusive(sums))];
    let launch = FusedLaunch::new(
        template!("reduce", "cl/fused/reduce.cl"),
        &tiling,
        len,
        &parameters,
    )
    .flag("COMMUTES", operator.commutes)
    .operator(operator, Type::of::<T>())
    .input("IDENTITY", &Term::value(&mut identity))
    .input("INPUT(AT)", input);
    // SAFETY: the caller vouches for the lengths of `input` and `sums`.
    unsafe { launch.run(queue) }
}
