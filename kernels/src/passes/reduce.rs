//! The one reduction: each chunk is summed, and then those sums, in an order that only the length and the
//! device decide.

use super::template;
use crate::fusion::{Launch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{DeviceType, Queue, Result, Slice};

/// The most tiles in a chunk.
const MAX_TILES: u32 = 16;

/// So few tiles are summed sooner by one work-group than by two launches.
const FEW_TILES: usize = 4;

/// # Safety
/// As the module says.
pub unsafe fn reduce<T: DeviceType>(
    queue: &Queue,
    (input, len): (&Term, usize),
    identity: T,
    operator: Operator,
) -> Result<T> {
    let mut total = [identity];
    if len > 0 {
        let mut on_device = queue.scratch(1)?;
        // SAFETY: the caller's promise.
        unsafe { reduce_into(queue, &mut on_device, (input, len), identity, operator) }?;
        on_device.read(&mut total)?;
    }
    Ok(total[0])
}

/// # Safety
/// As the module says. `out` has one element, and `len` is not 0.
pub unsafe fn reduce_into<T: DeviceType>(
    queue: &Queue,
    out: &mut Slice<T>,
    (input, len): (&Term, usize),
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
        let tiling = match tiling.chunks(len) {
            tiles @ ..=FEW_TILES if tiling.group > 1 => Tiling { tiles, ..tiling },
            _ => tiling.with_long_chunks(queue, len, MAX_TILES),
        };
        let chunks = tiling.chunks(len);
        let mut sums = (chunks > 1).then(|| queue.scratch(chunks)).transpose()?;
        let sums_or_out = sums.as_deref_mut().unwrap_or(out);
        // SAFETY: the caller's promise, and there is a sum for each chunk.
        unsafe {
            sum_chunks(
                queue,
                &tiling,
                sums_or_out,
                (input, len),
                identity,
                operator,
            )
        }?;
        Ok(sums)
    })?;
    // SAFETY: the term is of the sums, of which there are several.
    sums.map_or(Ok(()), |sums| unsafe {
        reduce_into(
            queue,
            out,
            (&Term::of(&sums), sums.len()),
            identity,
            operator,
        )
    })
}

/// # Safety
/// As the module says. `sums` has an element for each chunk.
pub(super) unsafe fn sum_chunks<T: DeviceType>(
    queue: &Queue,
    tiling: &Tiling,
    sums: &mut Slice<T>,
    (input, len): (&Term, usize),
    mut identity: T,
    operator: Operator,
) -> Result<()> {
    // In any order, a CPU sums best with a round for each lane.
    let mut tiling = *tiling;
    if tiling.group == 1 && operator.commutes {
        (tiling.run, tiling.rounds) = (1, tiling.run * tiling.rounds);
    }
    let own = [
        ("out", Operand::exclusive(sums)),
        ("identity", Operand::value(&mut identity)),
    ];
    let launch = Launch::new(
        template!("reduce", "cl/fused/reduce.cl"),
        &tiling,
        len,
        &own,
    )
    .flag("COMMUTES", operator.commutes)
    .operator(operator, Type::of::<T>())
    .input("INPUT(AT)", input);
    // SAFETY: the caller's promise.
    unsafe { launch.run(queue) }
}
