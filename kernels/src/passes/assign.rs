//! The launches that store each item of an input.

use super::template;
use crate::fusion::{FusedLaunch, Operand, Term};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Queue, Result};

/// Returns the tiling for a kernel that stores `len` items of `terms` to `out`.
fn tiling(queue: &Queue, layout: Layout, terms: &[&Term], out: &Operand, len: usize) -> Tiling {
    let mut arrays = Term::element_sizes(terms);
    arrays.push(out.ty().size());
    let mut tiling = Tiling::new(queue, layout, Work::Assign, &arrays, 0);
    // One tile for each work-group is fastest, as long as that makes no more work-items than a grid may
    // have.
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

/// Stores each item of `input` in `out` at the matching item of `indices`, unless that is out of range.
///
/// # Safety
/// Both terms must have an item for each index below `len`, and neither may read `out`.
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
        // SAFETY: the caller vouches for the terms. Stores to equal indices race, but any resulting bytes
        // are a valid element.
        unsafe { launch.run(queue) }
    })
}
