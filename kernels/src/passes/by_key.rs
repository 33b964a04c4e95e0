//! The launches of a reduction by key. Like a filter, it keeps some items: the last of each run of equal keys.
//!
//! In general each work-group writes its results to its own part of temporary buffers, and a second kernel joins the
//! parts. On a recent NVIDIA GPU, one launch can instead write the results straight to their final positions. Its
//! work-groups lose time by waiting for each other, so that pays only if there are many results to move.

use super::compact::{MAX_TILES, result_buffer};
use super::nodes::Nodes;
use super::{Scan, reduce, scan_in_place, template};
use crate::fusion::{FusedLaunch, InlineFunction, Operand, Operator, Term, Type, returned_value};
use crate::layout::Layout;
use crate::tiling::{Tiling, Work};
use clbind::{Buffer, DeviceType, Queue, Result, Slice};

/// The fewest keys for which a sample is taken to learn whether their runs are short. With fewer, the launches that
/// this adds take about as long as joining the parts.
const MIN_KEYS_TO_SAMPLE: usize = 1 << 23;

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

/// The key and the combined values of each run of equal keys.
type Runs<K, V> = (Buffer<K>, Buffer<V>);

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
) -> Result<Runs<K, V>> {
    let ends_run = keys.clone().differs_from(keys.clone().next());
    Layout::with_best(queue, |layout| {
        let arrays = Term::element_sizes(&[keys, values]);
        let work = Work::ReduceByKey(size_of::<K>() + size_of::<V>());
        let tiling = Tiling::new(queue, layout, work, &arrays, size_of::<Segment<V>>());
        let reduction = Reduction {
            queue,
            keys,
            values,
            ends_run: &ends_run,
            len,
            identity: Segment { count: 0, value },
            operator: operator.within::<V>(&JOIN_SEGMENTS),
            out: (queue.scratch(len)?, queue.scratch(len)?),
        };
        reduction.run(&tiling)
    })
}

/// A reduction by key, whose inputs meet the conditions of [`reduce_by_key`].
struct Reduction<'a, K: DeviceType, V: DeviceType> {
    queue: &'a Queue,
    keys: &'a Term<'a>,
    values: &'a Term<'a>,
    /// For each item, whether the next key differs from its own.
    ends_run: &'a Term<'a>,
    len: usize,
    identity: Segment<V>,
    operator: Operator,
    /// The memory that the kernel `compact` writes, with room for `len` results.
    out: Runs<K, V>,
}

/// Where the kernel `compact` writes a chunk's results.
enum Placement<'a> {
    /// At the chunk's own start. If the element of `is_skipped` is 1, the kernel reads nothing and counts no runs.
    Apart { is_skipped: Option<&'a Slice<u32>> },
    /// At their final positions, which the work-groups find through these nodes.
    Together(&'a mut Nodes),
}

impl<K: DeviceType, V: DeviceType> Reduction<'_, K, V> {
    /// Chooses the method and runs it. `one_tile` gives each work-group one tile.
    fn run(mut self, one_tile: &Tiling) -> Result<Runs<K, V>> {
        let Self { queue, len, .. } = self;
        // If the runs are short, the device itself skips the usual method, so the host need not wait for the sample.
        let is_sampled = one_tile.has_warps && len >= MIN_KEYS_TO_SAMPLE;
        let runs_are_short = is_sampled.then(|| self.sample(one_tile)).transpose()?;
        let is_skipped = runs_are_short.as_deref();
        let tiling = one_tile.with_long_chunks(queue, len, MAX_TILES);
        let mut sums = queue.scratch(tiling.chunks(len))?;
        // SAFETY: `sums` has an element for each work-group, and the sample's result has one element.
        unsafe { self.compact(&tiling, &mut sums, Placement::Apart { is_skipped }) }?;

        // With warps, the result of a reduction reaches the host sooner than an element of `sums` would.
        let total = tiling.has_warps.then(|| {
            let input = Term::of(&sums);
            // SAFETY: the input has `sums.len()` elements.
            unsafe { reduce(queue, &input, sums.len(), self.identity, self.operator) }
        });
        let total = total.transpose()?;
        // The last item always ends a run, so only a skipped launch counts none.
        if total.is_some_and(|total| total.count == 0) {
            return self.run_in_one_launch(one_tile);
        }
        scan_in_place(
            queue,
            Scan::Inclusive,
            &mut sums,
            self.identity,
            self.operator,
        )?;
        let total = total.map_or_else(|| sums.get(sums.len() - 1), Ok)?;
        // SAFETY: `sums` is the scan of what `compact` wrote with this tiling, and `total` is the sum of the same
        // elements. The user's operator cannot change a count.
        unsafe { self.join(&tiling, &sums, total.count) }
    }

    /// Writes the results straight to their final positions. The tiling must have warps, and one tile for each
    /// work-group.
    fn run_in_one_launch(mut self, tiling: &Tiling) -> Result<Runs<K, V>> {
        let mut nodes = Nodes::new::<Segment<V>>(self.queue, tiling, self.len)?;
        // SAFETY: `total` has one element, and `nodes` were made for this launch.
        let total = returned_value(self.queue, |total| unsafe {
            self.compact(tiling, total, Placement::Together(&mut nodes))
        })?;
        self.out.0.truncate(total.count as usize)?;
        self.out.1.truncate(total.count as usize)?;
        Ok(self.out)
    }

    /// Returns one element, which is 1 if a sample suggests that many of the items end a run, and else 0.
    fn sample(&self, tiling: &Tiling) -> Result<Buffer<u32>> {
        let one_group = Tiling {
            tiles: tiling.tiles * tiling.chunks(self.len),
            ..*tiling
        };
        let mut runs_are_short = self.queue.scratch(1)?;
        let parameters = [("runs_are_short", Operand::exclusive(&mut runs_are_short))];
        let launch = FusedLaunch::new(
            template!("sample_runs", "cl/fused/sample_runs.cl"),
            &one_group,
            self.len,
            &parameters,
        )
        .input("KEEP(AT)", self.ends_run);
        // SAFETY: the kernel reads only keys below `len`, and writes the one element.
        unsafe { launch.run(self.queue) }?;
        Ok(runs_are_short)
    }

    /// Writes the results of each chunk to `self.out`.
    ///
    /// # Safety
    /// For results apart, `sums` must have an element for each work-group, and `is_skipped` must not be empty. For
    /// results together, `sums` must have one element, and the nodes must have been made for this launch.
    unsafe fn compact(
        &mut self,
        tiling: &Tiling,
        sums: &mut Slice<Segment<V>>,
        placement: Placement,
    ) -> Result<()> {
        let (nodes, is_skipped) = match placement {
            Placement::Apart { is_skipped } => (None, is_skipped),
            Placement::Together(nodes) => (Some(nodes), None),
        };
        let parameters = [
            ("sums", Operand::exclusive(sums)),
            ("out", Operand::exclusive(&mut self.out.0)),
            ("values_out", Operand::exclusive(&mut self.out.1)),
        ];
        let mut identity = self.identity;
        let launch = FusedLaunch::new(
            template!("compact", "cl/fused/compact.cl"),
            tiling,
            self.len,
            &parameters,
        )
        .nodes(nodes)
        .flag("HAS_VALUES", true)
        .operator(self.operator, Type::of::<Segment<V>>())
        .input("IDENTITY", &Term::value(&mut identity))
        .input("INPUT(AT)", self.keys)
        .input("VALUE(AT)", self.values)
        .input("KEEP(AT)", self.ends_run);
        let launch = match is_skipped {
            Some(flag) => launch.input("IS_SKIPPED", &Term::first(Operand::shared(flag))),
            None => launch.flag("IS_SKIPPED", false),
        };
        // SAFETY: the inputs have `len` items, `self.out` has room for as many, and the caller vouches for the rest.
        unsafe { launch.run(self.queue) }
    }

    /// Moves the results of all chunks together, into new buffers.
    ///
    /// # Safety
    /// `sums` must be the inclusive scan of the sums that [`Self::compact`] wrote with `tiling`, and `count` must be
    /// the count of its last element.
    unsafe fn join(
        &self,
        tiling: &Tiling,
        sums: &Slice<Segment<V>>,
        count: u32,
    ) -> Result<Runs<K, V>> {
        let mut keys = result_buffer(self.queue, count)?;
        let mut values = result_buffer(self.queue, count)?;
        let parameters = [
            ("sums", Operand::shared(sums)),
            ("out", Operand::exclusive(&mut keys)),
            ("items", Operand::shared(&self.out.0)),
            ("values_out", Operand::exclusive(&mut values)),
            ("values", Operand::shared(&self.out.1)),
        ];
        let launch = FusedLaunch::new(
            template!("join_chunks", "cl/fused/join_chunks.cl"),
            tiling,
            self.len,
            &parameters,
        )
        .flag("HAS_VALUES", true)
        .operator(self.operator, Type::of::<Segment<V>>());
        // SAFETY: `sums` has the running totals of the keys that each work-group kept, and the length of both new
        // buffers is the last total.
        unsafe { launch.run(self.queue) }?;
        Ok((keys, values))
    }
}
