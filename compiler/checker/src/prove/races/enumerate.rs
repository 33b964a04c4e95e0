//! Shows that two accesses are apart by computing their offsets for each work-item and each iteration.
//!
//! That proves what the equations cannot, such as the indices of a sorting network, but only for one work-group or a small grid.

use super::grid::Grid;
use super::values::{Evaluator, UNKNOWN, Values, at};
use crate::prove::local_memory::for_each_part;
use crate::prove::plan::reached_from;
use crate::symbolic::{SharedAccess, Sharing, Terms};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most work-items for which offsets are computed.
const MAX_ITEMS: i128 = 4096;

/// How many values the proofs for one launch may compute or compare.
const FUEL: usize = 3_000_000;

/// The most pieces of equal size between the first byte that an access reaches and the last.
const MAX_PIECES: i128 = 1 << 18;

/// Among whom two accesses must be apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Parties {
    Groups,
    ItemsOfGrid,
    ItemsOfGroup,
    /// The accesses of a work-group must not overlap at all, even if one work-item makes both.
    Accesses,
}

/// The work-items of the whole grid, or of any one work-group.
struct Population<'a> {
    evaluator: Evaluator<'a>,
    /// The number of each work-item's work-group.
    groups: Vec<u32>,
    /// What has been found for each access and each choice of loops.
    executions: FxHashMap<AccessInLoops, Option<Rc<[Execution]>>>,
}

/// The index of an access, and the loops through whose iterations it is followed.
type AccessInLoops = (usize, Vec<usize>);

/// An access in one iteration of its loops.
struct Execution {
    iteration: Vec<(usize, i128)>,
    /// Each work-item that may make the access, with its offset.
    offsets: Vec<(u32, i128)>,
}

pub(super) struct Enumerator<'a> {
    terms: &'a Terms,
    known: &'a [i128],
    sharing: &'a Sharing,
    grid: &'a Grid,
    /// The work-items of a work-group, and then those of the grid, once they have been needed.
    populations: [Option<Population<'a>>; 2],
    fuel: usize,
}

impl<'a> Enumerator<'a> {
    pub(super) fn new(
        terms: &'a Terms,
        known: &'a [i128],
        sharing: &'a Sharing,
        grid: &'a Grid,
    ) -> Self {
        Self {
            terms,
            known,
            sharing,
            grid,
            populations: [None, None],
            fuel: FUEL,
        }
    }

    /// Whether the accesses at these positions never reach one byte for different parties, while they are in the same iteration of
    /// the loops `in_step`.
    pub(super) fn are_apart(
        &mut self,
        pair: [usize; 2],
        parties: Parties,
        in_step: &[usize],
    ) -> bool {
        let is_whole_grid = matches!(parties, Parties::Groups | Parties::ItemsOfGrid);
        let population = self.populations[usize::from(is_whole_grid)].take();
        let (Some(mut population), Some(accesses)) = (
            population.or_else(|| self.populate(is_whole_grid)),
            &self.sharing.accesses,
        ) else {
            return false;
        };
        population.evaluator.fuel = self.fuel;
        let offsets = Vec::from(pair.map(|it| accesses[it].offset));
        let is_in_offset = reached_from(self.terms, offsets, for_each_part);
        let around = pair.map(|it| self.sharing.loops_around(accesses[it].node, self.terms));
        // A loop on which no offset depends matters only if it decides which work-items make an access.
        let is_needed =
            |position: &usize| is_in_offset[self.terms.loops[*position].iterations.index()];
        let needed = around
            .clone()
            .map(|all| Vec::from_iter(all.into_iter().filter(is_needed)));
        let mut choices = vec![needed, around];
        choices.dedup();
        let are_apart = choices.into_iter().any(|loops| {
            let common = loops[0]
                .iter()
                .take_while(|it| in_step.contains(it))
                .count();
            let [first, second] = [0, 1].map(|side| {
                population.executions(self.terms, pair[side], &accesses[pair[side]], &loops[side])
            });
            let bytes = pair.map(|it| i128::from(accesses[it].bytes));
            first.zip(second).is_some_and(|(first, second)| {
                population.are_apart([&first, &second], bytes, common, parties)
            })
        });
        self.fuel = population.evaluator.fuel;
        self.populations[usize::from(is_whole_grid)] = Some(population);
        are_apart
    }

    /// Lists the work-items of the whole grid or of a work-group, unless they are too many.
    fn populate(&self, is_whole_grid: bool) -> Option<Population<'a>> {
        let axes = self.grid.0.iter();
        let sides: Vec<i128> = axes
            .map(|it| {
                if is_whole_grid {
                    Some(it.global_size)
                } else {
                    it.local_size
                }
            })
            .collect::<Option<_>>()?;
        let count = sides.iter().try_fold(1i128, |product, &it| {
            product.checked_mul(it).filter(|&it| it <= MAX_ITEMS)
        })?;
        let mut ids = FxHashMap::default();
        let mut groups = vec![0; count as usize];
        let mut stride = 1;
        for (axis, side) in self.grid.0.iter().zip(sides) {
            let position = |item: i128| item / stride % side;
            let mut give = |id, value: &dyn Fn(i128) -> i128| {
                ids.extend(Option::map(id, |id| {
                    (
                        id,
                        Values::from_iter((0..count).map(|it| value(position(it)))),
                    )
                }));
            };
            // In a dimension that has several work-groups, the ids of just any one are not known.
            if side == axis.global_size {
                give(axis.global_id, &|it| axis.offset + it);
            }
            if let Some(size) = axis.local_size {
                give(axis.local_id, &|it| it % size);
                if side == axis.global_size {
                    give(axis.group_id, &|it| it / size);
                }
                for (item, group) in (0..).zip(&mut groups) {
                    *group += (position(item) / size * stride) as u32;
                }
            }
            stride *= side;
        }
        Some(Population {
            evaluator: Evaluator::new(self.terms, self.known, ids),
            groups,
            executions: FxHashMap::default(),
        })
    }
}

impl Population<'_> {
    /// Returns the executions of an access in each iteration of these loops, in order, unless some offset is not known.
    fn executions(
        &mut self,
        terms: &Terms,
        position: usize,
        access: &SharedAccess,
        loops: &[usize],
    ) -> Option<Rc<[Execution]>> {
        let key = (position, loops.to_vec());
        if let Some(known) = self.executions.get(&key) {
            return known.clone();
        }
        let items = Vec::from_iter(0..self.groups.len() as u32);
        let mut found = Vec::new();
        let outcome = self.add_executions(terms, access, loops, &mut Vec::new(), items, &mut found);
        let executions = outcome.map(|()| Rc::from(found));
        self.executions.insert(key, executions.clone());
        executions
    }

    /// `iteration` is that of the outer loops, which the work-items `items` may reach, and `loops` are the remaining ones.
    fn add_executions(
        &mut self,
        terms: &Terms,
        access: &SharedAccess,
        loops: &[usize],
        iteration: &mut Vec<(usize, i128)>,
        mut items: Vec<u32>,
        found: &mut Vec<Execution>,
    ) -> Option<()> {
        let Some((&position, inner)) = loops.split_first() else {
            self.keep_where(&mut items, access.guard, iteration)?;
            if !items.is_empty() {
                let values = self.evaluator.values(access.offset, iteration);
                let with_offset = |item: u32| {
                    Some((item, at(&values, item as usize))).filter(|it| it.1 != UNKNOWN)
                };
                found.push(Execution {
                    iteration: iteration.clone(),
                    offsets: items.into_iter().map(with_offset).collect::<Option<_>>()?,
                });
            }
            return Some(());
        };
        self.keep_where(&mut items, terms.loops[position].entry, iteration)?;
        let mut count = 0;
        while !items.is_empty() {
            iteration.push((position, count));
            self.add_executions(terms, access, inner, iteration, items.clone(), found)?;
            self.keep_where(&mut items, terms.loops[position].repeats, iteration)?;
            iteration.pop();
            count += 1;
        }
        Some(())
    }

    /// Drops the work-items for which a condition fails. Returns `None` if the fuel is used up.
    fn keep_where(
        &mut self,
        items: &mut Vec<u32>,
        condition: crate::symbolic::TermId,
        iteration: &[(usize, i128)],
    ) -> Option<()> {
        self.evaluator.fuel = self.evaluator.fuel.checked_sub(items.len())?;
        match *self.evaluator.values(condition, iteration) {
            [0] => items.clear(),
            [_] => {}
            ref values => items.retain(|&item| values[item as usize] != 0),
        }
        Some(())
    }

    /// Whether the executions of two accesses of these sizes are apart, wherever their first `common` loops are in the same iteration.
    fn are_apart(
        &mut self,
        executions: [&[Execution]; 2],
        bytes: [i128; 2],
        common: usize,
        parties: Parties,
    ) -> bool {
        let runs = |all| {
            <[Execution]>::chunk_by(all, move |a, b| {
                a.iteration[..common] == b.iteration[..common]
            })
        };
        let seconds =
            FxHashMap::from_iter(runs(executions[1]).map(|it| (&it[0].iteration[..common], it)));
        runs(executions[0]).all(|first| {
            let second = seconds.get(&first[0].iteration[..common]);
            second.is_none_or(|&second| self.compare([first, second], bytes, parties) == Some(true))
        })
    }

    /// Notes who makes the first access to each piece of the object, and returns whether no other party makes the second there.
    fn compare(
        &mut self,
        executions: [&[Execution]; 2],
        bytes: [i128; 2],
        parties: Parties,
    ) -> Option<bool> {
        const NOBODY: u32 = u32::MAX;
        const SEVERAL: u32 = u32::MAX - 1;
        let offsets = |side: usize| executions[side].iter().flat_map(|it| &it.offsets);
        let mut low = i128::MAX;
        let mut high = i128::MIN;
        let mut all_bits = bytes[0] | bytes[1];
        let mut count = 0;
        for &(_, offset) in offsets(0).chain(offsets(1)) {
            low = low.min(offset);
            high = high.max(offset);
            all_bits |= offset;
            count += 1;
        }
        let shift = all_bits.trailing_zeros().min(64);
        let pieces = high.checked_sub(low)?.checked_add(bytes[0].max(bytes[1]))? >> shift;
        let lengths = bytes.map(|it| (it >> shift) as usize);
        let cost = Some(pieces).filter(|&it| it <= MAX_PIECES)? as usize / 64
            + count * lengths[0].max(lengths[1]);
        self.evaluator.fuel = self.evaluator.fuel.checked_sub(cost)?;

        let party_of = |side: usize, item: u32| match parties {
            Parties::Groups => self.groups[item as usize],
            Parties::ItemsOfGrid | Parties::ItemsOfGroup => item,
            Parties::Accesses => side as u32,
        };
        let mut owners = vec![NOBODY; pieces as usize];
        for side in [0, 1] {
            for &(item, offset) in offsets(side) {
                let party = party_of(side, item);
                let start = ((offset - low) >> shift) as usize;
                for owner in &mut owners[start..start + lengths[side]] {
                    match (side, *owner == NOBODY || *owner == party) {
                        (0, true) => *owner = party,
                        (0, false) => *owner = SEVERAL,
                        (_, true) => {}
                        (_, false) => return Some(false),
                    }
                }
            }
        }
        Some(true)
    }
}
