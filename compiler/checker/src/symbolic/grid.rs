//! The work-item functions, such as `get_global_id`.

use super::{Executor, GlobalId, ONE, Term, TermId, ZERO};
use crate::ir::Group;
use clbind_model::Scalar;
use clbind_model::checks::Known;
use rustc_hash::FxHashMap;

/// A work-item function whose result is not known at launch, but lies between bounds that are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Quantity {
    GlobalId,
    LocalId,
    GroupId,
    /// The local size is not known exactly where the driver chooses it.
    LocalSize,
    GroupCount,
}

/// The terms of the work-item functions that the kernel has called.
#[derive(Default)]
pub(super) struct Grid {
    quantities: FxHashMap<(Quantity, usize), TermId>,
    /// The results of the work-item functions that take no dimension, by their names.
    pub others: FxHashMap<Box<str>, TermId>,
}

impl Executor<'_> {
    /// The result of the work-item function with this name, if there is one that takes a dimension.
    pub(super) fn work_item_function(&mut self, name: &str, dimension: usize) -> Option<TermId> {
        let quantity = match name {
            "get_global_size" => return Some(self.size(Known::GlobalSize(dimension))),
            "get_global_offset" => return Some(self.size(Known::GlobalOffset(dimension))),
            "get_global_id" => Quantity::GlobalId,
            "get_local_id" => Quantity::LocalId,
            "get_group_id" => Quantity::GroupId,
            "get_local_size" => Quantity::LocalSize,
            "get_num_groups" => Quantity::GroupCount,
            _ => return None,
        };
        Some(self.quantity(quantity, dimension))
    }

    /// The term for one of the grid's sizes or offsets, which is a `size_t` that is known at launch.
    pub(super) fn size(&mut self, known: Known) -> TermId {
        self.known(known, Scalar::Ulong)
    }

    fn quantity(&mut self, quantity: Quantity, dimension: usize) -> TermId {
        if let Some(&known) = self.grid.quantities.get(&(quantity, dimension)) {
            return known;
        }
        let global_size = self.size(Known::GlobalSize(dimension));
        let offset = self.size(Known::GlobalOffset(dimension));
        let least_local = self.size(Known::LeastLocalSize(dimension));
        let most_local = self.size(Known::MostLocalSize(dimension));
        let (first, end) = match quantity {
            Quantity::GlobalId => (offset, self.make(Term::Add(offset, global_size))),
            Quantity::LocalId => (ZERO, most_local),
            Quantity::GroupId => (ZERO, self.quantity(Quantity::GroupCount, dimension)),
            Quantity::LocalSize => (least_local, self.make(Term::Add(most_local, ONE))),
            Quantity::GroupCount => {
                let fewest = self.make(Term::Divide(global_size, most_local, Scalar::Ulong));
                let most = self.make(Term::Divide(global_size, least_local, Scalar::Ulong));
                (fewest, self.make(Term::Add(most, ONE)))
            }
        };
        let last = self.make(Term::Subtract(end, ONE));
        let id = self.terms.unique(Term::Between(first, last));
        // The quantity is the same in each iteration of a loop, even if a loop is the first to ask for it.
        self.terms.make_oldest(id);
        if !matches!(quantity, Quantity::GlobalId | Quantity::LocalId) {
            self.terms.mark_as_uniform(id, Group::WorkGroup);
        }
        self.grid.quantities.insert((quantity, dimension), id);
        id
    }

    /// The global id, the id of the work-group and the local id in a dimension, as far as they have terms.
    pub(super) fn ids_in_use(&self, dimension: usize) -> [Option<TermId>; 3] {
        let ids = [Quantity::GlobalId, Quantity::GroupId, Quantity::LocalId];
        ids.map(|it| self.grid.quantities.get(&(it, dimension)).copied())
    }

    /// Each local id that the kernel has asked for, with the least local size in its dimension.
    pub(super) fn local_ids(&mut self) -> Vec<(TermId, TermId)> {
        let with_size = |dimension| {
            let id = *self.grid.quantities.get(&(Quantity::LocalId, dimension))?;
            Some((id, self.size(Known::LeastLocalSize(dimension))))
        };
        (0..3).filter_map(with_size).collect()
    }

    /// The condition that relates each global id to the other ids, where the kernel uses both kinds, or where
    /// tests must be proved uniform.
    pub(super) fn relations_of_ids(&mut self) -> TermId {
        let mut all = ONE;
        for dimension in 0..3 {
            let is_used = |quantity| self.grid.quantities.contains_key(&(quantity, dimension));
            let has_premises = self.analyses.uniformity.premises.is_some();
            if is_used(Quantity::GlobalId)
                && (is_used(Quantity::LocalId) || is_used(Quantity::GroupId) || has_premises)
            {
                let relation = self.relation_of_ids(dimension);
                all = self.make(Term::And(all, relation));
            }
        }
        all
    }

    /// The condition that the global id is `group * local size + local id + offset`, or that the local size is not known.
    fn relation_of_ids(&mut self, dimension: usize) -> TermId {
        let least_local = self.size(Known::LeastLocalSize(dimension));
        let most_local = self.size(Known::MostLocalSize(dimension));
        let offset = self.size(Known::GlobalOffset(dimension));
        let global_id = self.quantity(Quantity::GlobalId, dimension);
        let group_id = self.quantity(Quantity::GroupId, dimension);
        let local_id = self.quantity(Quantity::LocalId, dimension);

        let group_start = self.make(Term::Multiply(group_id, most_local));
        let position = self.make(Term::Add(group_start, local_id));
        let sum = self.make(Term::Add(position, offset));
        let is_unknown = self.make(Term::Less(least_local, most_local));
        self.terms.global_ids.push(GlobalId {
            id: global_id,
            sum,
            is_unknown,
        });
        let is_sum = self.make(Term::Equal(global_id, sum));
        self.make(Term::Or(is_unknown, is_sum))
    }
}
