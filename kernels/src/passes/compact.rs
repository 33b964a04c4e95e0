//! The launches that keep some items: those that a flag chooses, or the last of each run of equal keys.
//!
//! Each flag is computed once, so the output positions agree with the count whatever the flags are. Each work-group
//! first writes its results to its own part of a temporary buffer, and a second kernel joins the parts. Only a
//! filter on a recent NVIDIA GPU writes its results straight to their final positions. A reduction by key was
//! slower that way, since its work-groups waited for each other.

use super::scan::cleared_states;
use super::{ADD, Scan, scan_in_place, template};
use crate::fusion::{FusedLaunch, InlineFunction, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Buffer, DeviceType, Queue, Result};

/// The most tiles that one work-group processes. A tile is as many items as the work-group holds at once.
const MAX_TILES: u32 = 8;

/// The summary of a range of items in a reduction by key. `count` is the number of runs of equal keys that end in
/// the range, and `value` combines the values after the last such end.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Segment<T> {
    count: u32,
    value: T,
}

/// Combines two neighbouring [`Segment`]s into one.
static JOIN_SEGMENTS: InlineFunction = InlineFunction::new(
    "if (b.count == 0) b.value = COMBINE_VALUES(a.value, b.value); b.count += a.count; return b;",
);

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
        let mut compact = |tiling: &Tiling, sums: Operand| {
            let parameters = [("sums", sums), ("out", Operand::exclusive(&mut items))];
            let launch = FusedLaunch::new(
                template!("compact", "cl/fused/compact.cl"),
                tiling,
                len,
                &parameters,
            )
            .flag("LOOKS_BACK", tiling.has_warps)
            .flag("HAS_VALUES", false)
            .operator(ADD, Type::of::<u32>())
            .input("IDENTITY", &Term::whole(Operand::number(0u32)))
            .input("INPUT(AT)", input)
            .input("KEEP(AT)", keep);
            // SAFETY: the caller vouches for `input` and `keep`, `sums` was sized for this number of work-groups,
            // and `items` has room for all items.
            unsafe { launch.run(queue) }
        };
        if tiling.has_warps {
            let mut states = cleared_states::<u32>(queue, tiling.chunks(len))?;
            compact(&tiling, Operand::exclusive(&mut states))?;
            items.truncate((states.get(0)? >> 32) as usize)?;
            return Ok(items);
        }
        let tiling = tiling.with_long_chunks(queue, len, MAX_TILES);
        let mut sums = queue.scratch::<u32>(tiling.chunks(len))?;
        compact(&tiling, Operand::exclusive(&mut sums))?;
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

/// Returns the key and the combined values of each run of equal keys. `value` is the operator's identity.
///
/// # Safety
/// `keys` and `values` must each have an item for each index below `len`, which must be from 1 to `u32::MAX`. The
/// items of `keys` must be `K`s, and those of `values` must be `V`s.
pub unsafe fn reduce_by_key<K: DeviceType, V: DeviceType>(
    queue: &Queue,
    keys: &Term,
    values: &Term,
    len: usize,
    value: V,
    operator: Operator,
) -> Result<(Buffer<K>, Buffer<V>)> {
    let keep = keys.clone().differs_from(keys.clone().next());
    let operator = operator.within::<V>(&JOIN_SEGMENTS);
    let sum = Type::of::<Segment<V>>();
    let mut identity = Segment { count: 0, value };
    Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[keys, values]);
        let work = Work::ReduceByKey(size_of::<K>() + size_of::<V>());
        let tiling = Tiling::new(queue, layout, work, &arrays, sum.size());
        let tiling = tiling.with_long_chunks(queue, len, MAX_TILES);
        let mut items = queue.scratch::<K>(len)?;
        let mut partial = queue.scratch::<V>(len)?;
        let mut sums = queue.scratch::<Segment<V>>(tiling.chunks(len))?;
        let parameters = [
            ("sums", Operand::exclusive(&mut sums)),
            ("out", Operand::exclusive(&mut items)),
            ("values_out", Operand::exclusive(&mut partial)),
        ];
        let launch = FusedLaunch::new(
            template!("compact", "cl/fused/compact.cl"),
            &tiling,
            len,
            &parameters,
        )
        .flag("LOOKS_BACK", false)
        .flag("HAS_VALUES", true)
        .operator(operator, sum)
        .input("IDENTITY", &Term::value(&mut identity))
        .input("INPUT(AT)", keys)
        .input("VALUE(AT)", values)
        .input("KEEP(AT)", &keep);
        // SAFETY: the caller vouches for `keys` and `values`, `sums` has an element for each work-group, and the
        // outputs have room for all items.
        unsafe { launch.run(queue) }?;
        scan_in_place(queue, Scan::Inclusive, &mut sums, identity, operator)?;
        let count = sums.get(sums.len() - 1)?.count;
        let mut keys_out = result_buffer(queue, count)?;
        let mut values_out = result_buffer(queue, count)?;
        let parameters = [
            ("sums", Operand::shared(&sums)),
            ("out", Operand::exclusive(&mut keys_out)),
            ("items", Operand::shared(&items)),
            ("values_out", Operand::exclusive(&mut values_out)),
            ("values", Operand::shared(&partial)),
        ];
        let launch = FusedLaunch::new(
            template!("join_chunks", "cl/fused/join_chunks.cl"),
            &tiling,
            len,
            &parameters,
        );
        // SAFETY: `sums` has the running totals of the keys that each work-group kept, and the length of both
        // outputs is the last total. The user's operator cannot change a count.
        unsafe {
            launch
                .flag("HAS_VALUES", true)
                .operator(operator, sum)
                .run(queue)
        }?;
        Ok((keys_out, values_out))
    })
}

/// Returns a buffer of `count` elements for a result, from the queue's pool of scratch memory. The user may keep
/// the buffer, so it is truncated in order not to hold on to a much larger allocation from the pool.
fn result_buffer<T: DeviceType>(queue: &Queue, count: u32) -> Result<Buffer<T>> {
    let mut buffer = queue.scratch(count as usize)?;
    buffer.truncate(count as usize)?;
    Ok(buffer)
}
