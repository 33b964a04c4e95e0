//! Proves, from a launch's numbers, that no two accesses to an object race.
//!
//! Each pair of accesses that conflict must be apart in two ways. Work-items of different work-groups must never reach the same
//! byte with them. Neither may different work-items of one work-group, unless a barrier always lies between the accesses.
//! Both are first tried by [equations](equations), and then by [enumeration](enumerate).

mod affine;
mod barrier_intervals;
mod diophantine;
mod enumerate;
mod equations;
mod grid;
mod values;

use super::Judge;
use super::facts::Mode;
use crate::ir::{FENCE_KINDS, ObjectId};
use crate::symbolic::{SharedAccess, SharedObject, Sharing, Terms};
use affine::{Footprints, Placed};
use barrier_intervals::Intervals;
use enumerate::{Enumerator, Parties};
use equations::Finding;
use grid::Grid;
use rustc_hash::FxHashMap;

/// The most pairs of accesses that one proof may look at. The objects of any further pairs are watched.
const MAX_PAIRS: usize = 200_000;

/// Two arguments that share some bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Overlap {
    /// The positions of their parameters.
    pub parameters: [usize; 2],
    /// Whether they start at the same byte.
    pub has_same_start: bool,
}

/// An object for which a launch could not rule out a race.
#[derive(Clone, Copy)]
pub struct PossibleRace {
    /// The object's position among the program's origins.
    pub object: usize,
    /// The positions among [`Proof::race_spans`](super::Proof::race_spans) of two accesses that may race. It is `None` if the
    /// kernel is too large to follow.
    pub accesses: Option<[usize; 2]>,
}

/// Returns the objects that may have a race in a launch with these numbers.
pub(super) fn possible_races(
    terms: &Terms,
    known: &[i128],
    sharing: &Sharing,
    overlaps: &[Overlap],
) -> Vec<PossibleRace> {
    let mut judge = Judge::new(terms, known, Mode::Exact);
    let grid = Grid::of(&mut judge, sharing);
    let mut search = sharing
        .accesses
        .as_deref()
        .zip(grid.as_ref())
        .map(|(accesses, grid)| {
            let premises = sharing.premises.as_ref();
            Search {
                terms,
                sharing,
                accesses,
                grid,
                counts_barriers: premises.is_some_and(|all| all.iter().all(|it| judge.holds(it))),
                footprints: Footprints::new(judge, grid, accesses.len()),
                intervals: Default::default(),
                enumerator: Enumerator::new(terms, known, sharing, grid),
                findings: FxHashMap::default(),
                pairs_left: MAX_PAIRS,
            }
        });
    let mut races = Vec::<PossibleRace>::new();
    for written in sharing.objects.iter().filter(|it| it.is_written) {
        for (other, has_same_start) in overlapping(sharing, written, overlaps) {
            let accesses = match &mut search {
                Some(search) => match search.find_race(written, other.id, has_same_start) {
                    None => continue,
                    pair => pair,
                },
                None => None,
            };
            for object in [written.id.index(), other.id.index()] {
                if races.iter().all(|it| it.object != object) {
                    races.push(PossibleRace { object, accesses });
                }
            }
        }
    }
    races
}

/// Returns the objects that share bytes with one, itself included, each with whether it starts at the same byte.
fn overlapping<'s>(
    sharing: &'s Sharing,
    own: &SharedObject,
    overlaps: &[Overlap],
) -> Vec<(&'s SharedObject, bool)> {
    let with_start = |other: &'s SharedObject| {
        if other.id == own.id {
            return Some((other, true));
        }
        let [a, b] = [own.parameter?, other.parameter?];
        let overlap = overlaps
            .iter()
            .find(|it| it.parameters == [a, b] || it.parameters == [b, a])?;
        Some((other, overlap.has_same_start))
    };
    sharing.objects.iter().filter_map(with_start).collect()
}

struct Search<'a> {
    terms: &'a Terms,
    sharing: &'a Sharing,
    accesses: &'a [SharedAccess],
    grid: &'a Grid,
    /// Whether the work-items of a work-group are known to pass the same barriers in the same order.
    counts_barriers: bool,
    footprints: Footprints<'a>,
    /// The barrier intervals for each kind of fence, once they have been needed.
    intervals: [Option<Intervals>; FENCE_KINDS],
    enumerator: Enumerator<'a>,
    /// What the equations have shown so far. Unrolled code has many pairs that are alike.
    findings: FxHashMap<Question, Finding>,
    pairs_left: usize,
}

/// The positions of two footprints, the distance between their constants, and the loops that both work-items are in the same
/// iteration of, if they are in one work-group.
type Question = (usize, usize, i128, Option<Vec<usize>>);

impl Search<'_> {
    /// Returns the positions of an access that writes `written`, and of one to the `other` object, if those may race.
    fn find_race(
        &mut self,
        written: &SharedObject,
        other: ObjectId,
        has_same_start: bool,
    ) -> Option<[usize; 2]> {
        let accesses = self.accesses;
        let reaching = |object: ObjectId| {
            let numbered = accesses.iter().enumerate();
            Vec::from_iter(numbered.filter(|(_, it)| it.objects.contains(&object)))
        };
        let others = reaching(other);
        for (first, a) in reaching(written.id) {
            for &(second, b) in &others {
                // Each pair is looked at once, with the access that does more as the first.
                let is_first =
                    a.kind > b.kind || a.kind == b.kind && (first <= second || other != written.id);
                if is_first
                    && a.kind.conflicts_with(b.kind)
                    && !(has_same_start && self.are_apart(written, [first, second]))
                {
                    return Some([first, second]);
                }
            }
        }
        None
    }

    /// Whether two accesses to an object are proved not to race.
    fn are_apart(&mut self, object: &SharedObject, pair: [usize; 2]) -> bool {
        let Some(pairs_left) = self.pairs_left.checked_sub(1) else {
            return false;
        };
        self.pairs_left = pairs_left;
        let spans_groups = !object.is_local && !self.grid.has_one_group();
        let common_loops = self.loops_in_step(object.fence, pair);
        if !spans_groups && common_loops.is_none() {
            return true;
        }
        let placed = pair.map(|it| self.footprints.place(it, &self.accesses[it]));
        if placed.contains(&Placed::Unreached) || self.write_one_value(pair, placed) {
            return true;
        }
        // A work-item's share of a copy is not ordered with its other accesses.
        let [a, b] = pair.map(|it| &self.accesses[it]);
        let is_own_ordered = pair[0] == pair[1] || !a.is_asynchronous && !b.is_asynchronous;
        let is_enough = |finding| {
            finding == Finding::Disjoint || finding == Finding::SameItem && is_own_ordered
        };

        if spans_groups {
            let finding = self.ask(placed, None);
            if is_enough(finding) {
                return true;
            }
            if !self.grid.has_local_size() {
                return is_own_ordered
                    && self.enumerator.are_apart(pair, Parties::ItemsOfGrid, &[]);
            }
            if finding == Finding::Nothing && !self.enumerator.are_apart(pair, Parties::Groups, &[])
            {
                return false;
            }
        }
        let Some(loops) = common_loops else {
            return true;
        };
        let parties = match is_own_ordered {
            true => Parties::ItemsOfGroup,
            false => Parties::Accesses,
        };
        is_enough(self.ask(placed, Some(&loops)))
            || self.enumerator.are_apart(pair, parties, &loops)
    }

    /// Returns `None` if a barrier lies between two accesses in a work-group, or if no launch reaches both between the same barriers.
    /// Otherwise it returns the loops of which the accesses are then in the same iteration, from the outermost on.
    fn loops_in_step(&mut self, fence: usize, pair: [usize; 2]) -> Option<Vec<usize>> {
        if !self.counts_barriers {
            return Some(Vec::new());
        }
        let intervals = self.intervals[fence]
            .get_or_insert_with(|| Intervals::of(self.sharing, self.terms, fence));
        intervals.loops_in_step(pair.map(|it| self.accesses[it].node))
    }

    /// Whether two accesses store the same constant, and overlap either wholly or not at all.
    fn write_one_value(&self, pair: [usize; 2], placed: [Placed; 2]) -> bool {
        let [a, b] = pair.map(|it| &self.accesses[it]);
        let is_aligned = |placed| self.footprints.is_multiple(placed, a.bytes.into());
        a.value.is_some()
            && a.value == b.value
            && a.bytes == b.bytes
            && placed.into_iter().all(is_aligned)
    }

    /// Returns what follows for two work-items if these accesses of theirs overlap. `loops` is given if the work-items are in one
    /// work-group, and has the loops of which they are in the same iteration.
    fn ask(&mut self, placed: [Placed; 2], loops: Option<&[usize]>) -> Finding {
        let [Placed::At(first, a), Placed::At(second, b)] = placed else {
            return Finding::Nothing;
        };
        let question = (first, second, a - b, loops.map(<[usize]>::to_vec));
        *self.findings.entry(question).or_insert_with(|| {
            let counts = loops
                .map(|all| Vec::from_iter(all.iter().map(|&it| self.terms.loops[it].iterations)));
            equations::solve(&self.footprints, [first, second], a - b, counts.as_deref())
        })
    }
}
