//! Reducing a matrix along one axis, a few items at a time, so that any shape keeps a device busy.

use super::template;
use crate::fusion::{Launch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::Tiling;
use clbind::{DeviceType, Queue, Result, Slice};

/// The input is blocks of `length` rows of `width` items, and each block becomes a row of `out`.
///
/// # Safety
/// `input` has `length` items for each element of `out`, which is whole rows. Neither number is 0.
pub unsafe fn reduce_lines<T: DeviceType>(
    queue: &Queue,
    out: &mut Slice<T>,
    (input, length, width): (&Term, usize, usize),
    mut identity: T,
    operator: Operator,
) -> Result<()> {
    let sums = Layout::with_best(queue, |layout| {
        // On a GPU, neighbouring work-items should load from the same lines of the cache.
        let part = match (layout, width) {
            (Layout::Groups, 1) => 8,
            (Layout::Alone, 1) => 256,
            _ => 16,
        };
        let len = out.len() * length.div_ceil(part);
        let mut sums = (length > part).then(|| queue.scratch(len)).transpose()?;
        let own = [
            (
                "out",
                Operand::exclusive(sums.as_deref_mut().unwrap_or(out)),
            ),
            ("identity", Operand::value(&mut identity)),
            ("length", Operand::size(length)),
            ("width", Operand::size(width)),
            ("part", Operand::size(part)),
        ];
        let launch = Launch::new(
            template!("reduce_lines", "cl/fused/reduce_lines.cl"),
            &Tiling::single(
                layout,
                size_of::<T>() + Term::element_sizes(&[input]).iter().sum::<usize>(),
            ),
            len,
            &own,
        )
        .operator(operator, Type::of::<T>())
        .input("INPUT(AT)", input);
        // SAFETY: the caller's promise, and there is a sum for each part of each line.
        unsafe { launch.run(queue) }?;
        Ok(sums)
    })?;
    sums.map_or(Ok(()), |sums| {
        let shorter = (&Term::of(&sums), sums.len() / out.len(), width);
        // SAFETY: the sums are such blocks too.
        unsafe { reduce_lines(queue, out, shorter, identity, operator) }
    })
}
