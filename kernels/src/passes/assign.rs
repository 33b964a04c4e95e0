//! The launches that store each item of an input.

use super::template;
use crate::fusion::{FusedLaunch, Operand, Term};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Queue, Result};

/// Chooses how to divide the items among work-items, for a kernel that computes `len` items of the expressions
/// `terms` and stores them to `out`.
fn tiling(queue: &Queue, layout: Layout, terms: &[&Term], out: &Operand, len: usize) -> Tiling {
    let mut arrays = Term::element_sizes(terms);
    arrays.push(out.ty().size());
    let mut tiling = Tiling::new(queue, layout, Work::Assign, &arrays, 0);
    // It is fastest if each work-group takes one tile, which is as many items as it holds at once. A work-group
    // takes more only if the grid would otherwise have too many work-items.
    tiling.tiles *= 1 + ((tiling.chunks(len) * tiling.group) >> 30);
    tiling
}

/// Stores each item of `input` in the element of `out` at its index.
///
/// # Safety
/// `input` must have an item for each element of `out`. If it reads `out`, each item must read only its own
/// element.
pub unsafe fn assign(queue: &Queue, out: Operand, input: &Term) -> Result<()> {
    Layout::with_best(queue, |layout| {
        let tiling = tiling(queue, layout, &[input], &out, out.len);
        let launch = FusedLaunch::new(
            template!("assign", "cl/fused/assign.cl"),
            &tiling,
            out.len,
            &[("out", out)],
        );
        // SAFETY: the caller vouches that `input` has an item for each element of `out`.
        unsafe { launch.input("INPUT(AT)", input).run(queue) }
    })
}

/// Stores item `i` of `input` in `out[indices[i]]`. An item whose index is out of range is skipped.
///
/// # Safety
/// `indices` and `input` must each have an item for each index below `len`, and neither may read `out`.
#[cfg(feature = "checked")]
pub unsafe fn scatter(
    queue: &Queue,
    out: Operand,
    indices: &Term,
    input: &Term,
    len: usize,
) -> Result<()> {
    Layout::with_best(queue, |layout| {
        let tiling = tiling(queue, layout, &[indices, input], &out, len);
        let parameters = [("out", out), ("length", Operand::size(out.len))];
        let launch = FusedLaunch::new(
            template!("scatter", "cl/fused/scatter.cl"),
            &tiling,
            len,
            &parameters,
        );
        let launch = launch.input("INDEX(AT)", indices).input("INPUT(AT)", input);
        // SAFETY: the caller vouches for `indices` and `input`. Stores to equal indices race, but any resulting
        // bytes are a valid element.
        unsafe { launch.run(queue) }
    })
}
