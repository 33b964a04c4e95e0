//! The work-item functions that take no dimension, most of which describe sub-groups.
//!
//! A driver may size its sub-groups as it likes, and may ignore an attribute that it does not know. So unless clbind lays
//! them out itself, all that is known of them is that they divide a work-group.

use super::{Executor, ONE, Term, TermId, ZERO};
use crate::ir::{Group, SubGroupSize};
use clbind_model::Scalar;
use clbind_model::checks::Known;

impl Executor<'_> {
    /// The result of the work-item function with this name, if it takes no dimension and has bounds.
    pub(super) fn linear_function(&mut self, name: &str) -> Option<TermId> {
        if let Some(&known) = self.grid.others.get(name) {
            return Some(known);
        }
        let items = self.items_in_group(Known::MostLocalSize);
        let (least, most, group) = match name {
            "get_local_linear_id" => (ZERO, self.make(Term::Subtract(items, ONE)), None),
            "get_sub_group_local_id" => {
                let size = self.most_in_sub_group(items);
                (ZERO, self.make(Term::Subtract(size, ONE)), None)
            }
            "get_sub_group_size" => {
                let least = self.least_in_sub_group();
                (least, self.most_in_sub_group(items), Some(Group::SubGroup))
            }
            "get_max_sub_group_size" => {
                let least = self.size_of_sub_group(Known::LeastLocalSize)?;
                let most = self.size_of_sub_group(Known::MostLocalSize)?;
                (least, most, Some(Group::WorkGroup))
            }
            "get_sub_group_id" => {
                let count = self.sub_group_count(Known::MostLocalSize).unwrap_or(items);
                let last = self.make(Term::Subtract(count, ONE));
                (ZERO, last, Some(Group::SubGroup))
            }
            "get_num_sub_groups" => {
                let least = self.sub_group_count(Known::LeastLocalSize).unwrap_or(ONE);
                let most = self.sub_group_count(Known::MostLocalSize).unwrap_or(items);
                (least, most, Some(Group::WorkGroup))
            }
            _ => return None,
        };
        let id = self.terms.unique(Term::Between(least, most));
        self.terms.make_oldest(id);
        if let Some(group) = group {
            self.terms.mark_as_uniform(id, group);
        }
        self.grid.others.insert(name.into(), id);
        Some(id)
    }

    /// The number of work-items in a work-group whose local size is `side` in each dimension.
    fn items_in_group(&mut self, side: fn(usize) -> Known) -> TermId {
        let rows = self.rows_in_group(side);
        let width = self.size(side(0));
        self.make(Term::Multiply(width, rows))
    }

    fn rows_in_group(&mut self, side: fn(usize) -> Known) -> TermId {
        let [height, depth] = [1, 2].map(|dimension| self.size(side(dimension)));
        self.make(Term::Multiply(height, depth))
    }

    /// The size of a whole sub-group for the local size `side`, if that is known.
    fn size_of_sub_group(&mut self, side: fn(usize) -> Known) -> Option<TermId> {
        Some(match self.sub_group_size? {
            SubGroupSize::Row => self.size(side(0)),
            SubGroupSize::Fixed(size) => self.terms.constant(size.into()),
        })
    }

    fn most_in_sub_group(&mut self, items: TermId) -> TermId {
        let size = self.size_of_sub_group(Known::MostLocalSize);
        size.map_or(items, |size| self.make(Term::Min(size, items)))
    }

    /// The fewest work-items that a sub-group may have. Only the last one of a work-group can be smaller than the others.
    fn least_in_sub_group(&mut self) -> TermId {
        let size = match self.sub_group_size {
            None => return ONE,
            Some(SubGroupSize::Row) => return self.size(Known::LeastLocalSize(0)),
            Some(SubGroupSize::Fixed(size)) => self.terms.constant(size.into()),
        };
        let least = self.items_in_group(Known::LeastLocalSize);
        let most = self.items_in_group(Known::MostLocalSize);
        let last_id = self.make(Term::Subtract(most, ONE));
        let whole_ones = self.make(Term::Divide(last_id, size, Scalar::Ulong));
        let last_position = self.make(Term::Remainder(last_id, size, whole_ones));
        let is_known = self.make(Term::Equal(least, most));
        let more = self.make(Term::Multiply(is_known, last_position));
        self.make(Term::Add(ONE, more))
    }

    /// The number of sub-groups for the local size `side`, if that is known.
    fn sub_group_count(&mut self, side: fn(usize) -> Known) -> Option<TermId> {
        let SubGroupSize::Fixed(size) = self.sub_group_size? else {
            return Some(self.rows_in_group(side));
        };
        let items = self.items_in_group(side);
        let last_id = self.make(Term::Subtract(items, ONE));
        let size = self.terms.constant(size.into());
        let whole_ones = self.make(Term::Divide(last_id, size, Scalar::Ulong));
        Some(self.make(Term::Add(whole_ones, ONE)))
    }
}
