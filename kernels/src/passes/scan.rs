//! The scan behind all running sums. If the device is a recent NVIDIA GPU and the type holds no floats, the scan
//! reads its input once. Otherwise it sums each work-group's part of the input, scans those sums, and then scans
//! each part. That method rounds the same way in every run.

use super::reduce::sum_chunks;
use super::template;
use crate::fusion::{FusedLaunch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Buffer, DeviceType, Queue, Result, Slice};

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
        let looks_back = tiling.has_warps && chunks > 1 && !ty.has_floats();
        let mut states = None;
        let mut sums = None;
        let mut identity = identity;
        let carries = if looks_back {
            Operand::exclusive(states.insert(cleared_states::<T>(queue, chunks)?))
        } else {
            let sums = sums.insert(queue.scratch::<T>(if chunks > 1 { chunks } else { 0 })?);
            if chunks > 1 {
                // SAFETY: the caller vouches for `input`, and `sums` has an element for each work-group.
                unsafe { sum_chunks(queue, &tiling, sums, input, len, identity, operator) }?;
                scan_in_place(queue, Scan::Exclusive, sums, identity, operator)?;
            }
            Operand::exclusive(sums)
        };
        let parameters = [
            ("out", out),
            ("carries", carries),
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
        .flag("LOOKS_BACK", looks_back)
        .operator(operator, ty)
        .input("IDENTITY", &Term::value(&mut identity))
        .input("INPUT(AT)", input);
        // SAFETY: the caller vouches for `out` and `input`. With `LOOKS_BACK`, `carries` is the zeroed memory in
        // which work-groups publish their sums. Otherwise, if there are several work-groups, it has for each the
        // sum of all earlier items.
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

/// Returns the zeroed `states` buffer of `look_back.h`, in which each of `tiles` work-groups publishes its sum of
/// type `T` for the later work-groups.
pub(super) fn cleared_states<T>(queue: &Queue, tiles: usize) -> Result<Buffer<u64>> {
    let mut states = queue.scratch(16 + tiles * size_of::<T>().div_ceil(4).next_multiple_of(16))?;
    states.fill(0)?;
    Ok(states)
}
