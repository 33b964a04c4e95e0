//! The work-item functions.

use super::Follower;
use crate::terms::{Id, ONE, Term, ZERO};
use clbind_model::Scalar;
use clbind_model::checks::Known;

/// The terms of the functions that the kernel has called, by name and dimension.
#[derive(Default)]
pub(super) struct Grid(Vec<(&'static str, usize, Id)>);

const GLOBAL_ID: &str = "get_global_id";
const LOCAL_ID: &str = "get_local_id";
const GROUP_ID: &str = "get_group_id";
const LOCAL_SIZE: &str = "get_local_size";
const GROUPS: &str = "get_num_groups";

impl Follower<'_> {
    /// `None` if no function of a dimension has this name.
    pub(super) fn of_grid(&mut self, name: &str, d: usize) -> Option<Id> {
        let mut known = |known: fn(usize) -> Known| self.known(known(d), Scalar::Ulong);
        let name = match name {
            "get_global_size" => return Some(known(Known::GlobalSize)),
            "get_global_offset" => return Some(known(Known::GlobalOffset)),
            _ => [GLOBAL_ID, LOCAL_ID, GROUP_ID, LOCAL_SIZE, GROUPS]
                .into_iter()
                .find(|it| *it == name)?,
        };
        if let Some(id) = self.called(name, d) {
            return Some(id);
        }
        let (size, offset) = (
            self.of_grid("get_global_size", d)?,
            self.of_grid("get_global_offset", d)?,
        );
        let [least, most] = self.local_sizes(d);
        let (first, end) = match name {
            GLOBAL_ID => (offset, self.make(Term::Add(offset, size))),
            LOCAL_ID => (ZERO, most),
            GROUP_ID => (ZERO, self.of_grid(GROUPS, d)?),
            LOCAL_SIZE => (least, self.make(Term::Add(most, ONE))),
            _ => {
                let [fewest, many] =
                    [most, least].map(|local| self.make(Term::Divide(size, local, Scalar::Ulong)));
                (fewest, self.make(Term::Add(many, ONE)))
            }
        };
        let last = self.make(Term::Subtract(end, ONE));
        let id = self.terms.unique(Term::Between(first, last));
        // It is the same in each turn of a loop.
        self.terms.make_oldest(id);
        self.grid.0.push((name, d, id));
        Some(id)
    }

    fn called(&self, name: &str, d: usize) -> Option<Id> {
        self.grid
            .0
            .iter()
            .find(|it| (it.0, it.1) == (name, d))
            .map(|it| it.2)
    }

    fn local_sizes(&mut self, d: usize) -> [Id; 2] {
        [Known::LeastLocalSize(d), Known::MostLocalSize(d)].map(|it| self.known(it, Scalar::Ulong))
    }

    /// How a global id follows from the others, where the kernel uses both and the local size is known.
    pub(super) fn relations_of_ids(&mut self) -> Id {
        (0..3).fold(ONE, |all, d| {
            let relation = self.relation_of_ids(d).unwrap_or(ONE);
            self.make(Term::And(all, relation))
        })
    }

    fn relation_of_ids(&mut self, d: usize) -> Option<Id> {
        let global = self.called(GLOBAL_ID, d)?;
        self.called(LOCAL_ID, d).or(self.called(GROUP_ID, d))?;
        let ([least, most], group) = (self.local_sizes(d), self.of_grid(GROUP_ID, d)?);
        let mut sum = self.make(Term::Multiply(group, most));
        for name in [LOCAL_ID, "get_global_offset"] {
            let part = self.of_grid(name, d)?;
            sum = self.make(Term::Add(sum, part));
        }
        let (is_open, holds) = (
            self.make(Term::Less(least, most)),
            self.make(Term::Equal(global, sum)),
        );
        Some(self.make(Term::Or(is_open, holds)))
    }
}
