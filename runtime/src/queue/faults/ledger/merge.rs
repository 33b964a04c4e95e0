//! Keeps the ledger, the process-wide table of kernel faults, small while faults and unions of them go on being
//! made.
//!
//! A set is owned if a `FaultSet` outside the ledger refers to it. Faults that are in the same owned sets and have
//! been returned to the same threads can never again be told apart, so they are merged into the first of them, with
//! a count. The ledger therefore grows with the ranges of memory that have different faults, and not with the number
//! of faults.

use super::{FaultId, Ledger, Recipients, Set, SetId, members};
use rustc_hash::FxHashMap;

/// Merging indistinguishable faults is not worth its time while `Ledger::size` is less than this.
const MIN_SIZE_TO_MERGE: usize = 1024;

/// An attempt to merge faults may give up once it has done as much work as this many passes over all sets of faults.
const MAX_VISITS: usize = 8;

/// A class number for each fault. Two faults have the same number if each live `FaultSet` has both or neither.
type Classes = FxHashMap<FaultId, usize>;

impl Ledger {
    /// Merges the faults that cannot be told apart, if the ledger has doubled since the last attempt.
    pub(super) fn merge_if_grown(&mut self) {
        if self.size < MIN_SIZE_TO_MERGE.max(2 * self.least_size) {
            return;
        }
        let owned = self.sets.iter().filter(|(_, set)| set.has_owner);
        let owned = Vec::from_iter(owned.map(|(id, _)| *id));
        if let Some(classes) = self.classify(&owned) {
            self.merge_faults(classes);
            self.flatten(&owned);
        }
        self.least_size = self.size;
    }

    /// Gives each fault that may be merged a class number, which is equal for faults that are in exactly the same
    /// sets of `owned`. Returns `None` if that takes too long.
    ///
    /// Classifying takes quadratic time where many sets share their subsets. It never gives up once `self.size` has
    /// reached the square of `owned.len()`, so that square bounds the ledger's growth.
    fn classify(&self, owned: &[SetId]) -> Option<Classes> {
        let may_give_up = self.size < owned.len().saturating_pow(2);
        let mut work = 0;
        let mut classes = Classes::default();
        let mut classes_so_far = 0;
        for &id in owned {
            let reachable = self.reachable(id);
            work += reachable.iter().map(|set| set.size()).sum::<usize>();
            if may_give_up && work / MAX_VISITS > self.size {
                return None;
            }
            // The faults of each class that are in this set move to a new class.
            let mut successors = FxHashMap::default();
            for fault in members(&reachable) {
                let class = classes.entry(fault).or_default();
                *class = *successors.entry(*class).or_insert_with(|| {
                    classes_so_far += 1;
                    classes_so_far
                });
            }
        }
        for set in self.sets.values().filter(|set| set.keeps_ids) {
            for fault in &set.faults {
                classes.remove(fault);
            }
        }
        Some(classes)
    }

    /// Merges each group of faults that have the same number in `classes`, were launched by the same thread, and
    /// have been returned to the same threads.
    fn merge_faults(&mut self, classes: Classes) {
        let mut groups: FxHashMap<(usize, Recipients), Vec<FaultId>> = FxHashMap::default();
        for (id, class) in classes {
            if let Some(fault) = self.faults.get_mut(&id) {
                fault.recipients.forget_ended_threads();
                let key = (class, fault.recipients.clone());
                groups.entry(key).or_default().push(id);
            }
        }
        for mut group in groups.into_values() {
            group.sort_unstable();
            let later = group[1..].iter().filter_map(|id| self.faults.remove(id));
            let later_count: u64 = later.map(|fault| fault.count).sum();
            if let Some(first) = self.faults.get_mut(&group[0]) {
                first.count += later_count;
            }
        }
        for set in self.sets.values_mut() {
            set.faults.retain(|id| self.faults.contains_key(id));
        }
        self.size = self.sets.values().map(Set::size).sum();
    }

    /// Makes each set of `owned` list all of its faults directly instead of through subsets, and drops all other
    /// sets. Does nothing if the result would take more memory.
    fn flatten(&mut self, owned: &[SetId]) {
        let mut flat_sets = Vec::new();
        let mut flat_size = 0;
        for &id in owned {
            let flat = Set {
                faults: members(&self.reachable(id)),
                parts: Vec::new(),
                references: 0,
                ..self.sets[&id]
            };
            flat_size += flat.size();
            if flat_size > self.size {
                return;
            }
            flat_sets.push((id, flat));
        }
        self.sets.clear();
        self.size = 0;
        for fault in self.faults.values_mut() {
            fault.references = 0;
        }
        for (id, set) in flat_sets {
            self.insert(id, set);
        }
    }
}
