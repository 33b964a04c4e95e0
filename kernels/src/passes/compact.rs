//! Keeping some items: those that a flag chooses, or the last of each run of equal keys.
//!
//! Each flag is computed once, so the places agree with the count whatever the flags are. Each chunk's
//! results first go to its own part of a temporary buffer, and are then joined. Only a filter with warps
//! writes them to their places at once: a reduction by key was slower for waiting on other tiles.

use super::scan::cleared_states;
use super::{ADD, Scan, scan_in_place, template};
use crate::fusion::{Formula, Launch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Buffer, DeviceType, Queue, Result};

/// The most tiles in a chunk.
const MAX_TILES: u32 = 8;

/// A count of kept items, and the sum of the values after the last of them.
#[derive(Clone, Copy, DeviceType)]
#[repr(C)]
struct Segment<T> {
    count: u32,
    value: T,
}

static JOIN_SEGMENTS: Formula = Formula::new(
    "if (b.count == 0) b.value = COMBINE_VALUES(a.value, b.value); b.count += a.count; return b;",
);

/// # Safety
/// As the module says. The items of `input` are `T`s, those of `keep` are the bytes 0 or 1, and `len` is
/// from 1 to `u32::MAX`.
pub unsafe fn filter<T: DeviceType>(
    queue: &Queue,
    [input, keep]: [&Term; 2],
    len: usize,
) -> Result<Buffer<T>> {
    Layout::with_best(queue, |layout| {
        let (arrays, work) = (
            Term::element_sizes(&[input, keep]),
            Work::Filter(size_of::<T>()),
        );
        let tiling = Tiling::new(queue, layout, work, &arrays, size_of::<u32>());
        let mut items = queue.scratch::<T>(len)?;
        let mut compact = |tiling: &Tiling, sums: Operand| {
            let own = [
                ("sums", sums),
                ("out", Operand::exclusive(&mut items)),
                ("identity", Operand::number(0u32)),
            ];
            let launch = Launch::new(
                template!("compact", "cl/fused/compact.cl"),
                tiling,
                len,
                &own,
            )
            .flag("LOOKS_BACK", tiling.has_warps)
            .flag("HAS_VALUES", false)
            .operator(ADD, Type::of::<u32>())
            .input("INPUT(AT)", input)
            .input("KEEP(AT)", keep);
            // SAFETY: the caller's promise, `sums` suits the tiling, and there is room for all items.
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
        let mut out = result(queue, sums.get(sums.len() - 1)?)?;
        let own = [
            ("sums", Operand::shared(&sums)),
            ("out", Operand::exclusive(&mut out)),
            ("items", Operand::shared(&items)),
        ];
        let launch = Launch::new(
            template!("join_chunks", "cl/fused/join_chunks.cl"),
            &tiling,
            len,
            &own,
        );
        // SAFETY: the sums are of these chunks, and `out` has as many elements as the last says.
        unsafe {
            launch
                .flag("HAS_VALUES", false)
                .operator(ADD, Type::of::<u32>())
                .run(queue)
        }?;
        Ok(out)
    })
}

/// # Safety
/// As the module says. The terms' items are `K`s and `V`s, and `len` is from 1 to `u32::MAX`.
pub unsafe fn reduce_by_key<K: DeviceType, V: DeviceType>(
    queue: &Queue,
    [keys, values]: [&Term; 2],
    len: usize,
    value: V,
    operator: Operator,
) -> Result<(Buffer<K>, Buffer<V>)> {
    let keep = keys.clone().differs_from(keys.clone().next());
    let (operator, sum) = (
        operator.within::<V>(&JOIN_SEGMENTS),
        Type::of::<Segment<V>>(),
    );
    let mut identity = Segment { count: 0, value };
    Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[keys, values]);
        let work = Work::ReduceByKey(size_of::<K>() + size_of::<V>());
        let tiling = Tiling::new(queue, layout, work, &arrays, sum.size());
        let tiling = tiling.with_long_chunks(queue, len, MAX_TILES);
        let (mut items, mut partial) = (queue.scratch::<K>(len)?, queue.scratch::<V>(len)?);
        let mut sums = queue.scratch::<Segment<V>>(tiling.chunks(len))?;
        let own = [
            ("sums", Operand::exclusive(&mut sums)),
            ("out", Operand::exclusive(&mut items)),
            ("values_out", Operand::exclusive(&mut partial)),
            ("identity", Operand::value(&mut identity)),
        ];
        let launch = Launch::new(
            template!("compact", "cl/fused/compact.cl"),
            &tiling,
            len,
            &own,
        )
        .flag("LOOKS_BACK", false)
        .flag("HAS_VALUES", true)
        .operator(operator, sum)
        .input("INPUT(AT)", keys)
        .input("VALUE(AT)", values)
        .input("KEEP(AT)", &keep);
        // SAFETY: the caller's promise, there is a sum for each chunk, and room for all items.
        unsafe { launch.run(queue) }?;
        scan_in_place(queue, Scan::Inclusive, &mut sums, identity, operator)?;
        let count = sums.get(sums.len() - 1)?.count;
        let (mut keys_out, mut values_out) = (result(queue, count)?, result(queue, count)?);
        let own = [
            ("sums", Operand::shared(&sums)),
            ("out", Operand::exclusive(&mut keys_out)),
            ("items", Operand::shared(&items)),
            ("values_out", Operand::exclusive(&mut values_out)),
            ("values", Operand::shared(&partial)),
        ];
        let launch = Launch::new(
            template!("join_chunks", "cl/fused/join_chunks.cl"),
            &tiling,
            len,
            &own,
        );
        // SAFETY: as in `filter`. The operator has no say in the counts.
        unsafe {
            launch
                .flag("HAS_VALUES", true)
                .operator(operator, sum)
                .run(queue)
        }?;
        Ok((keys_out, values_out))
    })
}

/// The caller may keep it, so it must not hold on to a much larger spare.
fn result<T: DeviceType>(queue: &Queue, count: u32) -> Result<Buffer<T>> {
    let mut buffer = queue.scratch(count as usize)?;
    buffer.truncate(count as usize)?;
    Ok(buffer)
}
