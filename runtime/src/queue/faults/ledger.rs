//! The faults that have been read from a device, and the sets of them that queues and memory hold.
//!
//! A fault lives as long as a set has it. Faults that are in the same sets and have the same recipients
//! can never again be told apart, so they are merged into the first of them, with a count. The ledger
//! therefore grows with the ranges that have faults, and not with the number of faults.
//!
//! One lock guards all of this. No other lock is taken under it, and only a program that has faults takes it.

use super::Suspicion;
use super::recipients::{Call, Recipients, ThreadKey};
use crate::error::counted;
use crate::lock::lock;
use crate::{Error, Result};
use rustc_hash::FxHashMap;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};

/// Merging is not worth its time for fewer faults than this.
const MIN_FAULTS_TO_MERGE: usize = 256;

static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(Mutex::default);

/// The number of a faulty launch. Launches are numbered in the order in which they were enqueued.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FaultId(pub u64);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct SetId(u64);

/// A fault that has just been read.
pub(super) struct NewFault {
    pub id: FaultId,
    pub error: Error,
    pub launcher: ThreadKey,
}

struct Fault {
    error: Error,
    /// How many faults this one stands for, with itself.
    count: u64,
    recipients: Recipients,
    /// How many sets have it.
    references: usize,
    _suspicion: Suspicion,
}

struct Members {
    /// The faults, in ascending order.
    ids: Vec<FaultId>,
    /// Whether the set's owner may still ask for single faults by their ids, so that none may be merged.
    keeps_ids: bool,
}

#[derive(Default)]
struct Ledger {
    faults: FxHashMap<FaultId, Fault>,
    sets: FxHashMap<SetId, Members>,
    sets_so_far: u64,
    /// The fewest faults that there have been since the last merge.
    fewest_faults: usize,
}

/// A set of faults, which is cheap to clone. Sets are equal if one is a clone of the other.
#[derive(Clone, PartialEq)]
pub(super) struct FaultSet(Arc<SetOwner>);

/// Removes its set from the ledger when it is dropped, which must not happen under the ledger's lock.
#[derive(PartialEq)]
struct SetOwner(SetId);

impl FaultSet {
    /// Enters faults, which are in ascending order. They keep their ids for as long as this set lives.
    pub(super) fn enter(faults: Vec<NewFault>) -> Self {
        let mut ledger = lock(&LEDGER);
        if ledger.faults.len() >= MIN_FAULTS_TO_MERGE.max(2 * ledger.fewest_faults) {
            ledger.merge();
        }
        let ids = faults.iter().map(|fault| fault.id).collect();
        for new in faults {
            let fault = Fault {
                error: new.error,
                count: 1,
                recipients: Recipients::new(new.launcher),
                references: 0,
                _suspicion: Suspicion::new(),
            };
            ledger.faults.insert(new.id, fault);
        }
        ledger.add_set(ids, true)
    }

    /// The faults with these ids, which are in ascending order and were [entered](Self::enter) with this set.
    pub(super) fn select(&self, ids: Vec<FaultId>) -> Self {
        lock(&LEDGER).add_set(ids, false)
    }

    /// The faults that are in any of `sets`.
    pub(super) fn union(sets: &[Self]) -> Self {
        let mut ledger = lock(&LEDGER);
        let mut distinct = Vec::from_iter(sets);
        distinct.sort_unstable_by_key(|set| set.id().0);
        distinct.dedup();
        let mut ids = Vec::new();
        for set in &distinct {
            ids.extend_from_slice(ledger.members(set));
        }
        // The stable sort is the one that gains from runs which are in order already.
        ids.sort();
        ids.dedup();
        let superset = distinct
            .into_iter()
            .find(|set| ledger.members(set).len() == ids.len());
        match superset {
            Some(set) => set.clone(),
            None => ledger.add_set(ids, false),
        }
    }

    /// The faults whose recipients pass a test, or `None` if there are none.
    pub(super) fn filter(&self, passes: impl Fn(&Recipients) -> bool) -> Option<Self> {
        let mut ledger = lock(&LEDGER);
        let passes = |id: &FaultId| {
            let fault = ledger.faults.get(id);
            fault.is_some_and(|fault| passes(&fault.recipients))
        };
        let members = ledger.members(self);
        if members.iter().all(passes) {
            return Some(self.clone());
        }
        let ids = Vec::from_iter(members.iter().copied().filter(passes));
        (!ids.is_empty()).then(|| ledger.add_set(ids, false))
    }

    /// Returns the first of the faults that are due to this call, with the count of the others.
    pub(super) fn report(&self, call: Call<'_>) -> Result<()> {
        let thread = ThreadKey::current();
        let mut summary = Summary::default();
        let mut ledger = lock(&LEDGER);
        for id in ledger.members(self).to_vec() {
            if let Some(fault) = ledger.faults.get_mut(&id)
                && fault.recipients.deliver(&thread, call)
            {
                summary.add(fault);
            }
        }
        summary.into_result()
    }

    fn id(&self) -> SetId {
        self.0.0
    }
}

impl Drop for SetOwner {
    fn drop(&mut self) {
        let never_returned = lock(&LEDGER).remove_set(self.0);
        if let Err(error) = never_returned.into_result() {
            let _ = writeln!(
                std::io::stderr(),
                "clbind: nothing waited for this fault: {error}"
            );
        }
    }
}

impl Ledger {
    fn members(&self, set: &FaultSet) -> &[FaultId] {
        self.sets.get(&set.id()).map_or(&[], |members| &members.ids)
    }

    fn add_set(&mut self, ids: Vec<FaultId>, keeps_ids: bool) -> FaultSet {
        for id in &ids {
            if let Some(fault) = self.faults.get_mut(id) {
                fault.references += 1;
            }
        }
        self.sets_so_far += 1;
        let id = SetId(self.sets_so_far);
        self.sets.insert(id, Members { ids, keeps_ids });
        FaultSet(Arc::new(SetOwner(id)))
    }

    /// Removes a set, and the faults that no other has. Returns those of them that no call has returned.
    fn remove_set(&mut self, set: SetId) -> Summary {
        let mut never_returned = Summary::default();
        for id in self.sets.remove(&set).into_iter().flat_map(|set| set.ids) {
            let Entry::Occupied(mut entry) = self.faults.entry(id) else {
                continue;
            };
            entry.get_mut().references -= 1;
            if entry.get().references == 0 {
                let fault = entry.remove();
                if !fault.recipients.was_returned() {
                    never_returned.add(&fault);
                }
            }
        }
        self.fewest_faults = self.fewest_faults.min(self.faults.len());
        never_returned
    }

    /// Merges each group of faults that are in the same sets and have the same recipients.
    fn merge(&mut self) {
        let mut sets_of: FxHashMap<FaultId, Vec<SetId>> = FxHashMap::default();
        for (set, members) in &self.sets {
            for id in &members.ids {
                sets_of.entry(*id).or_default().push(*set);
            }
        }
        for members in self.sets.values().filter(|members| members.keeps_ids) {
            for id in &members.ids {
                sets_of.remove(id);
            }
        }

        let mut groups: FxHashMap<(Vec<SetId>, Recipients), Vec<FaultId>> = FxHashMap::default();
        for (id, sets) in sets_of {
            if let Some(fault) = self.faults.get_mut(&id) {
                fault.recipients.forget_ended_threads();
                let key = (sets, fault.recipients.clone());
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
        for members in self.sets.values_mut() {
            members.ids.retain(|id| self.faults.contains_key(id));
        }
        self.fewest_faults = self.faults.len();
    }
}

/// The first of some faults, and how many they are.
#[derive(Default)]
struct Summary {
    first: Option<Error>,
    count: u64,
}

impl Summary {
    fn add(&mut self, fault: &Fault) {
        self.first.get_or_insert_with(|| fault.error.clone());
        self.count += fault.count;
    }

    fn into_result(self) -> Result<()> {
        match self.first {
            None => Ok(()),
            Some(only) if self.count == 1 => Err(only),
            Some(first) => {
                let others = counted(self.count - 1, "other fault");
                Err(first.with_line(&format!("There were also {others}.")))
            }
        }
    }
}
