//! The launches that keep the items that a flag chooses.
//!
//! Each flag is computed once, so the output positions agree with the count whatever the flags are. On a recent
//! NVIDIA GPU, one launch writes the results straight to their final positions. Elsewhere each work-group first
//! writes its results to its own part of a temporary buffer, and a second kernel joins the parts.

use super::nodes::Nodes;
use super::{ADD, Scan, scan_in_place, template};
use crate::fusion::{FusedLaunch, Operand, Term, Type, returned_value};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Buffer, DeviceType, Queue, Result, Slice};

/// The most tiles that one work-group processes. A tile is as many items as the work-group holds at once.
pub(super) const MAX_TILES: u32 = 8;

/// Returns the items of `input` for which `keep` is 1, in their order.
///
/// # Safety
/// `input` and `keep` must each have an item for each index below `len`, which must be from 1 to `u32::MAX`. The
/// items of `input` must be `T`s, and those of `keep` the bytes 0 or 1.
pub unsafe fn filter<T: DeviceType>(
    queue: &Queue,
    input: &Term,
    keep: &Term,
    len: usize,
) -> Result<Buffer<T>> {
    Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[input, keep]);
        let work = Work::Filter(size_of::<T>());
        let tiling = Tiling::new(queue, layout, work, &arrays, size_of::<u32>());
        let mut items = queue.scratch::<T>(len)?;
        let mut compact = |tiling: &Tiling, sums: &mut Slice<u32>, nodes: Option<&mut Nodes>| {
            let parameters = [
                ("sums", Operand::exclusive(sums)),
                ("out", Operand::exclusive(&mut items)),
            ];
            let launch = FusedLaunch::new(
                template!("compact", "cl/fused/compact.cl"),
                tiling,
                len,
                &parameters,
            )
            .nodes(nodes)
            .flag("HAS_VALUES", false)
            .flag("IS_SKIPPED", false)
            .operator(ADD, Type::of::<u32>())
            .input("IDENTITY", &Term::whole(Operand::number(0u32)))
            .input("INPUT(AT)", input)
            .input("KEEP(AT)", keep);
            // SAFETY: the caller vouches for `input` and `keep`, and `items` has room for all items. Either `nodes`
            // were made for this tiling and `sums` has one element, or `sums` has one for each work-group.
            unsafe { launch.run(queue) }
        };
        if tiling.has_warps {
            let mut nodes = Nodes::new::<u32>(queue, &tiling, len)?;
            let count = returned_value(queue, |count| compact(&tiling, count, Some(&mut nodes)))?;
            items.truncate(count as usize)?;
            return Ok(items);
        }
        let tiling = tiling.with_long_chunks(queue, len, MAX_TILES);
        let mut sums = queue.scratch::<u32>(tiling.chunks(len))?;
        compact(&tiling, &mut sums, None)?;
        scan_in_place(queue, Scan::Inclusive, &mut sums, 0, ADD)?;
        let mut out = result_buffer(queue, sums.get(sums.len() - 1)?)?;
        let parameters = [
            ("sums", Operand::shared(&sums)),
            ("out", Operand::exclusive(&mut out)),
            ("items", Operand::shared(&items)),
        ];
        let launch = FusedLaunch::new(
            template!("join_chunks", "cl/fused/join_chunks.cl"),
            &tiling,
            len,
            &parameters,
        );
        // SAFETY: `sums` has the running totals of the items that each work-group kept, and the length of `out` is
        // the last total.
        unsafe {
            launch
                .flag("HAS_VALUES", false)
                .operator(ADD, Type::of::<u32>())
                .input("IDENTITY", &Term::whole(Operand::number(0u32)))
                .run(queue)
        }?;
        Ok(out)
    })
}

/// Returns a buffer of `count` elements for a result, from the queue's pool of scratch memory. The user may keep
/// the buffer, so it is truncated in order not to hold on to a much larger allocation from the pool.
pub(super) fn result_buffer<T: DeviceType>(queue: &Queue, count: u32) -> Result<Buffer<T>> {
    let mut buffer = queue.scratch(count as usize)?;
    buffer.truncate(count as usize)?;
    Ok(buffer)
}
