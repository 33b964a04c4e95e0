//! Reducing a matrix along one axis, a few items at a time, so that any shape keeps a device busy.

use super::template;
use crate::fusion::{FusedLaunch, Operand, Operator, Term, Type};
use crate::layout::Layout;
use crate::tiling::Tiling;
use clbind::{DeviceType, Queue, Result, Slice};

/// Reduces matrices along one axis. The input is a sequence of matrices, each with `length` rows of `width` items.
/// The rows of each matrix are combined into one row of `out`.
///
/// # Safety
/// `input` must have `length` items for each element of `out`, whose length must be a multiple of `width`.
/// Neither `length` nor `width` may be 0.
pub unsafe fn reduce_lines<T: DeviceType>(
    queue: &Queue,
    out: &mut Slice<T>,
    input: &Term,
    length: usize,
    width: usize,
    mut identity: T,
    operator: Operator,
) -> Result<()> {
    let sums = Layout::with_best(queue, |layout| {
        // On a GPU, neighbouring work-items should load from the same lines of the cache.
        let part = match (layout, width) {
            (Layout::Groups, 1) => 8,
            (Layout::SingleWorkItem, 1) => 256,
            _ => 16,
        };
        let len = out.len() * length.div_ceil(part);
        let mut sums = (length > part).then(|| queue.scratch(len)).transpose()?;
        let parameters = [
            (
                "out",
                Operand::exclusive(sums.as_deref_mut().unwrap_or(out)),
            ),
            ("length", Operand::size(length)),
            ("width", Operand::size(width)),
            ("part", Operand::size(part)),
        ];
        let launch = FusedLaunch::new(
            template!("reduce_lines", "cl/fused/reduce_lines.cl"),
            &Tiling::single(
                layout,
                size_of::<T>() + Term::element_sizes(&[input]).iter().sum::<usize>(),
            ),
            len,
            &parameters,
        )
        .operator(operator, Type::of::<T>())
        .input("IDENTITY", &Term::value(&mut identity))
        .input("INPUT(AT)", input);
        // SAFETY: the caller vouches for `input`. For each element of `out`, the kernel's output has one element
        // for each `part` of the `length` items that are combined.
        unsafe { launch.run(queue) }?;
        Ok(sums)
    })?;
    sums.map_or(Ok(()), |sums| {
        let input = Term::of(&sums);
        let parts = sums.len() / out.len();
        // SAFETY: the partial sums form matrices of the same `width`, each with `parts` rows.
        unsafe { reduce_lines(queue, out, &input, parts, width, identity, operator) }
    })
}
