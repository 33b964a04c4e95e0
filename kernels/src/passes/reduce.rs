//! The reduction behind all sums. Each work-group sums one part of the input, and those partial sums are reduced as
//! a new input. On a recent NVIDIA GPU, the launch that makes only a few partial sums also combines them. Only the
//! length and the device decide the order.

use super::nodes::Nodes;
use super::template;
use crate::fusion::{FusedLaunch, Operand, Operator, Term, Type, returned_value};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{DeviceType, Queue, Result, Slice};

/// The most tiles that one work-group sums. A tile is as many items as the work-group holds at once.
const MAX_TILES: u32 = 16;

/// An input of up to this many tiles is summed by a single work-group, since that is quicker than combining several.
/// A tile is as many items as a work-group holds at once.
const FEW_TILES: usize = 4;

/// The most work-groups whose sums are combined within their own launch. One work-group reads all of those sums.
const MAX_GROUPS_IN_ONE_LAUNCH: usize = 512;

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
    if len == 0 {
        return Ok(identity);
    }
    // SAFETY: the caller vouches for `input`, `total` has one element, and `len` is not 0.
    returned_value(queue, |total| unsafe {
        reduce_into(queue, total, input, len, identity, operator)
    })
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
        let all_tiles = tiling.chunks(len);
        let tiles_for_one_launch = all_tiles.div_ceil(MAX_GROUPS_IN_ONE_LAUNCH);
        let is_one_launch = tiling.has_warps && tiles_for_one_launch <= MAX_TILES as usize;
        let tiling = match all_tiles {
            tiles @ ..=FEW_TILES if tiling.group > 1 => Tiling { tiles, ..tiling },
            _ if is_one_launch => Tiling {
                tiles: tiles_for_one_launch,
                ..tiling
            },
            _ => tiling.with_long_chunks(queue, len, MAX_TILES),
        };
        let chunks = tiling.chunks(len);
        let nodes = is_one_launch.then(|| Nodes::new::<T>(queue, &tiling, len));
        let mut nodes = nodes.transpose()?;
        let has_partial_sums = chunks > 1 && nodes.is_none();
        let mut sums = has_partial_sums
            .then(|| queue.scratch(chunks))
            .transpose()?;
        let target = Sums {
            elements: sums.as_deref_mut().unwrap_or(out),
            nodes: nodes.as_mut(),
        };
        // SAFETY: the caller vouches for `input`. The target has an element for each work-group, or one element and
        // nodes that were made for this tiling.
        unsafe { sum_chunks(queue, &tiling, target, input, len, identity, operator) }?;
        Ok(sums)
    })?;
    // SAFETY: the new input is `sums`, which has `sums.len()` elements and is not empty.
    sums.map_or(Ok(()), |sums| unsafe {
        reduce_into(queue, out, &Term::of(&sums), sums.len(), identity, operator)
    })
}

/// The memory that [`sum_chunks`] writes.
pub(super) struct Sums<'a, T: DeviceType> {
    /// One element for each chunk, or with `nodes` one element for the sum of all chunks.
    pub elements: &'a mut Slice<T>,
    pub nodes: Option<&'a mut Nodes>,
}

/// Combines the items of each chunk, which is one work-group's part of the input.
///
/// # Safety
/// `input` must have an item of type `T` for each index below `len`. `sums` must have the elements that [`Sums`]
/// describes, and any nodes in it must have been made for this launch.
pub(super) unsafe fn sum_chunks<T: DeviceType>(
    queue: &Queue,
    tiling: &Tiling,
    sums: Sums<T>,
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
    let parameters = [("out", Operand::exclusive(sums.elements))];
    let launch = FusedLaunch::new(
        template!("reduce", "cl/fused/reduce.cl"),
        &tiling,
        len,
        &parameters,
    )
    .nodes(sums.nodes)
    .flag("COMMUTES", operator.commutes)
    .operator(operator, Type::of::<T>())
    .input("IDENTITY", &Term::value(&mut identity))
    .input("INPUT(AT)", input);
    // SAFETY: the caller vouches for `input` and `sums`.
    unsafe { launch.run(queue) }
}
