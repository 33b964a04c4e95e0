//! Proves that each read of an object in local memory follows a store of the same bytes, so that the object need not be cleared.
//!
//! The bytes that a work-group is sure to write before a barrier are marked in a map of the object. A read after that barrier
//! is safe if all bytes that it may reach are marked. A read is also safe if its own work-item has just written those bytes.
//!
//! An offset is evaluated for a whole box of local ids at once. Where it is not linear in them, or a test divides them, the box
//! is halved.

use super::facts::{Mode, Prover};
use super::interval::Interval;
use super::linear::Linear;
use super::plan::reached_from;
use crate::ir::ObjectId;
use crate::symbolic::{LocalAccess, LocalAccesses, LocalRead, Term, TermId, Terms};
use std::ops::Range;

/// The steps of work that the proofs for one launch may take.
const FUEL: usize = 40_000;

/// No device has this much local memory.
const MAX_OBJECT_BYTES: usize = 1 << 22;

/// The most separate ranges of bytes that one evaluation of an offset may give.
const MAX_RANGES: i128 = 1 << 14;

/// How many ranges of bytes count as one step of work.
const RANGES_PER_STEP: usize = 16;

const WRITTEN: u8 = 1;
const UNWRITTEN: u8 = 0;

/// Returns a mask with a bit for each object that the kernel clears, which is set if a launch with these
/// numbers need not clear it.
pub fn written_before_read(terms: &Terms, known: &[i128], accesses: &LocalAccesses) -> u32 {
    let mut prover = Prover::new(terms, known, Mode::Exact, FUEL);
    let mut mask = 0;
    for (bit, &(object, size)) in (0..u32::BITS).zip(&accesses.cleared) {
        let size = prover.form(size).and_then(|it| it.value());
        let size = size.and_then(|it| usize::try_from(it).ok());
        if let Some(size) = size.filter(|&it| it <= MAX_OBJECT_BYTES) {
            let mut coverage = Coverage {
                accesses,
                object,
                bytes: vec![UNWRITTEN; size],
            };
            mask |= u32::from(coverage.covers_all_reads(&mut prover)) << bit;
        }
    }
    mask
}

/// Terms with the intervals to which they are confined.
type Bounds = Vec<(TermId, Interval)>;

/// What the stores so far have written of one object.
struct Coverage<'a> {
    accesses: &'a LocalAccesses,
    object: ObjectId,
    /// For each byte of the object, whether it is [`WRITTEN`].
    bytes: Vec<u8>,
}

impl Coverage<'_> {
    fn covers_all_reads(&mut self, prover: &mut Prover<'_>) -> bool {
        let accesses = self.accesses;
        let is_of_object = |it: &&LocalRead| it.access.objects.contains(&self.object);
        let mut reads = Vec::from_iter(accesses.reads.iter().filter(is_of_object));
        reads.sort_by_key(|read| read.fenced_stores);
        let mut marked_stores = 0;
        for read in reads {
            for store in &accesses.stores[marked_stores..read.fenced_stores] {
                if store.access.objects == [self.object] && self.bytes.contains(&UNWRITTEN) {
                    let ids = self.existing_local_ids(prover);
                    self.mark(prover, &store.access, ids);
                }
            }
            marked_stores = read.fenced_stores;
            if !self.bytes.contains(&UNWRITTEN) {
                return true;
            }
            if !self.covers(prover, &read.access, Bounds::new())
                && !self.follows_own_store(prover, read)
            {
                let bounds = self.variables_of_read(prover, &read.access);
                if !self.covers(prover, &read.access, bounds) {
                    return false;
                }
            }
        }
        true
    }

    /// The local ids that every work-group has, with the last dimension first.
    fn existing_local_ids(&self, prover: &mut Prover<'_>) -> Bounds {
        let with_range = |&(id, size): &(TermId, TermId)| {
            let size = prover.form(size).and_then(|it| it.value()).unwrap_or(1);
            (id, Interval::new(0, size.max(1) - 1))
        };
        self.accesses
            .local_ids
            .iter()
            .rev()
            .map(with_range)
            .collect()
    }

    /// The counts of iterations and the local ids by which a read can be divided into cases, with all of their values.
    fn variables_of_read(&self, prover: &mut Prover<'_>, read: &LocalAccess) -> Bounds {
        let loops = &prover.terms.loops;
        let is_in_offset = reached_from(prover.terms, vec![read.offset], for_each_part);
        let counts = read.loops(prover.terms).map(|it| loops[it].iterations);
        let counts = counts.filter(|id| is_in_offset[id.index()]);
        let ids = self.accesses.local_ids.iter().rev().map(|&(id, _)| id);
        let with_range = |id| Some((id, prover.scoped(|it| it.range_of(id))?));
        counts.chain(ids).filter_map(with_range).collect()
    }

    /// Runs `work` with each term confined to its bounds. Returns `None` if there is no such work-item or iteration.
    fn within<T>(
        relations: TermId,
        prover: &mut Prover<'_>,
        bounds: &Bounds,
        work: impl FnOnce(&mut Prover<'_>) -> T,
    ) -> Option<T> {
        prover.scoped(|prover| {
            for &(id, interval) in bounds {
                prover.assume_interval(id, interval);
            }
            prover.assume(relations, true).then(|| work(prover))
        })
    }

    /// Marks what the work-items with these ids are sure to write with a store. Returns `None` if that is not known for
    /// some of them, and then leaves out the rest too.
    fn mark(&mut self, prover: &mut Prover<'_>, store: &LocalAccess, ids: Bounds) -> Option<()> {
        let mut loops = Vec::from_iter(store.loops(prover.terms));
        loops.reverse();
        let outcome = Self::within(self.accesses.relations, prover, &ids, |prover| {
            self.mark_iterations(prover, store, &ids, &loops)
        });
        if outcome.flatten().is_some() {
            return Some(());
        }
        let halves = halves(&ids).filter(|_| prover.fuel > 0)?;
        halves
            .into_iter()
            .try_for_each(|half| self.mark(prover, store, half))
    }

    /// Marks what a store writes in each iteration of `loops`, of which the outermost is the first. Returns `None` if the
    /// work-items may differ in their iterations or their tests, or if the offset is not linear in their `ids`.
    fn mark_iterations(
        &mut self,
        prover: &mut Prover<'_>,
        store: &LocalAccess,
        ids: &Bounds,
        loops: &[usize],
    ) -> Option<()> {
        let Some((&position, inner)) = loops.split_first() else {
            if prover.decide(store.guard)? {
                let bounds = |id| Some(ids.iter().find(|it| it.0 == id)?.1);
                let offset = prover.form(store.offset)?;
                for range in byte_ranges(&offset, store.bytes, &bounds, &mut prover.fuel)? {
                    // A store that is partly outside the object is skipped.
                    let start = usize::try_from(range.start).ok()?;
                    let end = usize::try_from(range.end).ok()?;
                    self.bytes.get_mut(start..end)?.fill(WRITTEN);
                }
            }
            return Some(());
        };
        let repeated = &prover.terms.loops[position];
        // A read may come before the later iterations of a loop that has a barrier.
        let has_barrier = self.accesses.loops_with_barrier.contains(&position);
        let mut is_reached = prover.decide(repeated.entry)?;
        let mut iteration = 0;
        while is_reached {
            prover.fuel = prover.fuel.checked_sub(1)?;
            is_reached = prover.scoped(|prover| {
                prover.assume_interval(repeated.iterations, Interval::point(iteration));
                prover.scoped(|prover| self.mark_iterations(prover, store, ids, inner))?;
                match has_barrier {
                    true => Some(false),
                    false => prover.decide(repeated.repeats),
                }
            })?;
            iteration += 1;
        }
        Some(())
    }

    /// Whether all bytes of the object are marked that a read may reach within these bounds.
    fn covers(&self, prover: &mut Prover<'_>, read: &LocalAccess, bounds: Bounds) -> bool {
        let outcome = Self::within(self.accesses.relations, prover, &bounds, |prover| {
            !prover.assume(read.guard, true) || self.covers_offset(prover, read) == Some(true)
        });
        if outcome != Some(false) {
            return true;
        }
        let halves = halves(&bounds).filter(|_| prover.fuel > 0);
        halves.is_some_and(|it| it.into_iter().all(|half| self.covers(prover, read, half)))
    }

    fn covers_offset(&self, prover: &mut Prover<'_>, read: &LocalAccess) -> Option<bool> {
        // A read outside the object is skipped.
        let clip = |offset: i128| offset.clamp(0, self.bytes.len() as i128) as usize;
        let is_written =
            |it: Range<i128>| !self.bytes[clip(it.start)..clip(it.end)].contains(&UNWRITTEN);
        let offset = prover.form(read.offset)?;
        let hull = prover.range(&offset)?;
        if is_written(hull.low..hull.high + i128::from(read.bytes)) {
            return Some(true);
        }
        let mut fuel = prover.fuel;
        let ranges = byte_ranges(&offset, read.bytes, &|id| prover.interval(id), &mut fuel);
        prover.fuel = fuel;
        Some(ranges?.into_iter().all(is_written))
    }

    /// Whether the work-item that makes a read has written those bytes earlier in the same iteration.
    fn follows_own_store(&self, prover: &mut Prover<'_>, read: &LocalRead) -> bool {
        let stores = &self.accesses.stores[..read.earlier_stores];
        let read = &read.access;
        let terms = prover.terms;
        let is_candidate = |store: &&LocalAccess| {
            let is_around_read = |position| read.loops(terms).any(|it| it == position);
            store.objects == [self.object]
                && store.bytes == read.bytes
                && store.innermost_loop.is_none_or(is_around_read)
        };
        let mut candidates = stores.iter().map(|it| &it.access).filter(is_candidate);
        prover.scoped(|prover| {
            !prover.assume(read.guard, true)
                || candidates.any(|store| {
                    let distance = prover.difference(store.offset, read.offset);
                    let distance = distance.and_then(|it| prover.range(&it));
                    distance == Some(Interval::point(0))
                        && prover.scoped(|it| it.decide(store.guard)) == Some(true)
                })
        })
    }
}

impl Prover<'_> {
    /// Returns the truth value of a path condition, if the facts leave it only one. Each part that is found to hold becomes
    /// a fact.
    fn decide(&mut self, mut guard: TermId) -> Option<bool> {
        let mut parts = Vec::new();
        while let Term::And(outer, test) = self.terms[guard] {
            parts.push(test);
            guard = outer;
        }
        parts.push(guard);
        for part in parts.into_iter().rev() {
            if self.scoped(|it| it.assume(part, false)) {
                return (!self.scoped(|it| it.assume(part, true))).then_some(false);
            }
            self.set_interval(part, Interval::point(1));
        }
        Some(true)
    }
}

/// Visits the terms from which a term is computed, but not those that only decide how long a loop runs.
pub(super) fn for_each_part(terms: &Terms, id: TermId, visit: &mut dyn FnMut(TermId)) {
    if !matches!(terms[id], Term::Iterations(_)) {
        terms.for_each_operand(id, visit);
    }
}

/// Halves the first interval that has several members, if there is one.
fn halves(bounds: &Bounds) -> Option<[Bounds; 2]> {
    let position = bounds.iter().position(|(_, it)| it.value().is_none())?;
    let Interval { low, high, .. } = bounds[position].1;
    let middle = low + (high - low) / 2;
    let halves = [Interval::new(low, middle), Interval::new(middle + 1, high)];
    Some(halves.map(|half| {
        let mut narrower = bounds.clone();
        narrower[position].1 = half;
        narrower
    }))
}

/// Returns exactly the bytes that accesses of `bytes` bytes reach, if the variables of their `offset` take all of their
/// `values`, each whatever the others are. The work is taken from `fuel`.
fn byte_ranges(
    offset: &Linear,
    bytes: u64,
    values: &dyn Fn(TermId) -> Option<Interval>,
    fuel: &mut usize,
) -> Option<Vec<Range<i128>>> {
    let mut first = offset.constant;
    // Each variable repeats the access: it has a step in bytes, and a count of further accesses.
    let mut repetitions = Vec::new();
    for (id, factor) in offset.variables() {
        let interval = values(id).filter(|it| it.magnitude() <= u32::MAX.into())?;
        first += (factor * interval.low).min(factor * interval.high);
        let stride = i128::from(interval.stride.max(1));
        repetitions.push((
            factor.abs() * stride,
            (interval.high - interval.low) / stride,
        ));
    }
    repetitions.sort_unstable();
    let mut length = i128::from(bytes);
    let mut starts = vec![first];
    for (step, further) in repetitions {
        if step <= length {
            length += step * further;
        } else if starts.len() as i128 * (further + 1) <= MAX_RANGES {
            let repeat = |&start: &i128| (0..=further).map(move |count| start + count * step);
            starts = starts.iter().flat_map(repeat).collect();
        } else {
            return None;
        }
    }
    *fuel = fuel.checked_sub(starts.len() / RANGES_PER_STEP)?;
    Some(starts.into_iter().map(|it| it..it + length).collect())
}
