//! Storing each item.

use super::template;
use crate::fusion::{Launch, Operand, Term};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Queue, Result};

fn tiling(queue: &Queue, layout: Layout, terms: &[&Term], out: &Operand, len: usize) -> Tiling {
    let mut arrays = Term::element_sizes(terms);
    arrays.push(out.ty().size());
    let mut tiling = Tiling::new(queue, layout, Work::Assign, &arrays, 0);
    // One tile a work-group is fastest, as long as that makes no more work-items than a grid may have.
    tiling.tiles *= 1 + ((tiling.chunks(len) * tiling.group) >> 30);
    tiling
}

/// # Safety
/// As the module says. If `input` reads `out`, it reads each item's own element.
pub unsafe fn assign(queue: &Queue, out: Operand, input: &Term) -> Result<()> {
    Layout::with_best(queue, |layout| {
        let tiling = tiling(queue, layout, &[input], &out, out.len);
        let launch = Launch::new(
            template!("assign", "cl/fused/assign.cl"),
            &tiling,
            out.len,
            &[("out", out)],
        );
        // SAFETY: the caller's promise.
        unsafe { launch.input("INPUT(AT)", input).run(queue) }
    })
}

/// Stores each item at its index, unless that is out of range.
///
/// # Safety
/// As the module says. Neither term reads `out`.
#[cfg(feature = "checked")]
pub unsafe fn scatter(
    queue: &Queue,
    out: Operand,
    [indices, input]: [&Term; 2],
    len: usize,
) -> Result<()> {
    Layout::with_best(queue, |layout| {
        let tiling = tiling(queue, layout, &[indices, input], &out, len);
        let own = [("out", out), ("length", Operand::size(out.len))];
        let launch = Launch::new(
            template!("scatter", "cl/fused/scatter.cl"),
            &tiling,
            len,
            &own,
        );
        let launch = launch.input("INDEX(AT)", indices).input("INPUT(AT)", input);
        // SAFETY: the caller's promise. Equal indices race, which gives some value, and all are valid.
        unsafe { launch.run(queue) }
    })
}
