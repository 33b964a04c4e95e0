//! The one scan. With warps, and sums that are exact, it reads its input once. Otherwise the chunks are
//! summed, those sums are scanned, and then each chunk is, which rounds the same way in every run.

use super::reduce::sum_chunks;
use super::template;
use crate::fusion::{Launch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Buffer, DeviceType, Queue, Result, Slice};

#[derive(Clone, Copy, PartialEq)]
pub enum Scan {
    Inclusive,
    Exclusive,
}

/// # Safety
/// As the module says. `out` has elements of `T`. If `input` reads it, it reads each item's own.
pub unsafe fn scan<T: DeviceType>(
    queue: &Queue,
    kind: Scan,
    (out, input): (Operand, &Term),
    identity: T,
    operator: Operator,
) -> Result<()> {
    let (len, ty) = (out.len, Type::of::<T>());
    Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[input]);
        let tiling = Tiling::new(queue, layout, Work::Scan, &arrays, ty.size());
        let chunks = tiling.chunks(len);
        let looks_back = tiling.has_warps && chunks > 1 && !ty.has_floats();
        let (mut states, mut sums, mut identity) = (None, None, identity);
        let carries = if looks_back {
            Operand::exclusive(states.insert(cleared_states::<T>(queue, chunks)?))
        } else {
            let sums = sums.insert(queue.scratch::<T>(if chunks > 1 { chunks } else { 0 })?);
            if chunks > 1 {
                // SAFETY: the caller's promise, and there is a sum for each chunk.
                unsafe { sum_chunks(queue, &tiling, sums, (input, len), identity, operator) }?;
                scan_in_place(queue, Scan::Exclusive, sums, identity, operator)?;
            }
            Operand::exclusive(sums)
        };
        let own = [
            ("out", out),
            ("carries", carries),
            ("identity", Operand::value(&mut identity)),
            (
                "is_exclusive",
                Operand::number(u32::from(kind == Scan::Exclusive)),
            ),
        ];
        let launch = Launch::new(template!("scan", "cl/fused/scan.cl"), &tiling, len, &own)
            .flag("LOOKS_BACK", looks_back)
            .operator(operator, ty)
            .input("INPUT(AT)", input);
        // SAFETY: the caller's promise, and the carries are as the kernel asks.
        unsafe { launch.run(queue) }
    })
}

pub fn scan_in_place<T: DeviceType>(
    queue: &Queue,
    kind: Scan,
    x: &mut Slice<T>,
    identity: T,
    operator: Operator,
) -> Result<()> {
    let x = Operand::exclusive(x);
    // SAFETY: each item is its own element.
    unsafe { scan(queue, kind, (x, &Term::elements(x)), identity, operator) }
}

/// What `look_back.h` starts from, for carries of type `T`.
pub(super) fn cleared_states<T>(queue: &Queue, tiles: usize) -> Result<Buffer<u64>> {
    let mut states = queue.scratch(16 + tiles * size_of::<T>().div_ceil(4).next_multiple_of(16))?;
    states.fill(0)?;
    Ok(states)
}
