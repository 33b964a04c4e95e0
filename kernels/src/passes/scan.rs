//! The scan behind all running sums. On a recent NVIDIA GPU it is one launch, which reads its input once.
//! Otherwise it sums each work-group's part of the input, scans those sums, and then scans each part.

use super::nodes::Nodes;
use super::reduce::{Sums, sum_chunks};
use super::template;
use crate::fusion::{FusedLaunch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{DeviceType, Queue, Result, Slice};

/// Whether the result for an item includes that item.
#[derive(Clone, Copy, PartialEq)]
pub enum Scan {
    Inclusive,
    Exclusive,
}

/// Writes the running results of `operator` over `input` to `out`.
///
/// # Safety
/// `out` must have elements of type `T`, and `input` must have an item for each of them. If `input` reads
/// `out`, each item must read only its own element.
pub unsafe fn scan<T: DeviceType>(
    queue: &Queue,
    kind: Scan,
    out: Operand,
    input: &Term,
    identity: T,
    operator: Operator,
) -> Result<()> {
    let len = out.len;
    let ty = Type::of::<T>();
    Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[input]);
        let tiling = Tiling::new(queue, layout, Work::Scan, &arrays, ty.size());
        let chunks = tiling.chunks(len);
        let nodes = tiling
            .has_warps
            .then(|| Nodes::new::<T>(queue, &tiling, len));
        let mut nodes = nodes.transpose()?;
        let has_carries = nodes.is_none() && chunks > 1;
        let mut carries = queue.scratch::<T>(if has_carries { chunks } else { 0 })?;
        let mut identity = identity;
        if has_carries {
            let sums = Sums {
                elements: &mut carries,
                nodes: None,
            };
            // SAFETY: the caller vouches for `input`, and `carries` has an element for each work-group.
            unsafe { sum_chunks(queue, &tiling, sums, input, len, identity, operator) }?;
            scan_in_place(queue, Scan::Exclusive, &mut carries, identity, operator)?;
        }
        let parameters = [
            ("out", out),
            ("carries", Operand::exclusive(&mut carries)),
            (
                "is_exclusive",
                Operand::number(u32::from(kind == Scan::Exclusive)),
            ),
        ];
        let launch = FusedLaunch::new(
            template!("scan", "cl/fused/scan.cl"),
            &tiling,
            len,
            &parameters,
        )
        .nodes(nodes.as_mut())
        .operator(operator, ty)
        .input("IDENTITY", &Term::value(&mut identity))
        .input("INPUT(AT)", input);
        // SAFETY: the caller vouches for `out` and `input`. If there are several work-groups, either `nodes` were made
        // for them, or `carries` has for each the sum of all earlier items.
        unsafe { launch.run(queue) }
    })
}

/// Replaces the elements of `x` with the running results of `operator` over them.
pub fn scan_in_place<T: DeviceType>(
    queue: &Queue,
    kind: Scan,
    x: &mut Slice<T>,
    identity: T,
    operator: Operator,
) -> Result<()> {
    let x = Operand::exclusive(x);
    // SAFETY: the input is the output, and each item reads only its own element.
    unsafe { scan(queue, kind, x, &Term::elements(x), identity, operator) }
}
