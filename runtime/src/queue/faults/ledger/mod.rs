//! The faults that have been read from a device, and the sets of them that queues and memory hold.
//!
//! A fault lives as long as a set has it. A union refers to its parts and does not copy them, so a chain of
//! results that each add a fault takes linear memory. [`merge`] keeps faults that nobody reads from piling up.
//!
//! One lock guards the whole ledger. No other lock is taken under it, and only a program that has faults takes
//! it.

mod merge;

use super::PossibleFault;
use super::recipients::{Call, Recipients, ThreadKey};
use crate::error::counted;
use crate::lock::lock;
use crate::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::collections::hash_map::Entry;
use std::io::Write;
use std::sync::{Arc, LazyLock, Mutex};

static LEDGER: LazyLock<Mutex<Ledger>> = LazyLock::new(Mutex::default);

/// The number of a faulty launch. Launches are numbered in the order in which they were enqueued.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct FaultId(pub u64);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct SetId(u64);

/// A fault that has just been read from the device, and is not yet in the ledger.
pub(super) struct NewFault {
    pub id: FaultId,
    pub error: Error,
    pub launcher: ThreadKey,
}

/// A fault in the ledger, into which later faults may have been merged.
struct Fault {
    error: Error,
    /// How many faults this entry stands for: its own, and those that were merged into it.
    count: u64,
    recipients: Recipients,
    /// How many sets list this fault directly.
    references: usize,
    _possible_fault: PossibleFault,
}

/// The union of some faults and some other sets.
#[derive(Default)]
struct Set {
    faults: Vec<FaultId>,
    parts: Vec<SetId>,
    /// Whether a [`FaultSet`] refers to this set. Otherwise the set lives only as a part of others.
    has_owner: bool,
    /// How many sets have this set as a part.
    references: usize,
    /// Whether `FaultSet::select` may still ask for this set's faults by their ids, in which case none of them may
    /// be merged with another fault.
    keeps_ids: bool,
    /// A value of [`Ledger::reports`] at which no call had returned any of this set's faults.
    unreturned_at: Option<u64>,
}

/// All faults of the process that something still refers to, and the sets of them.
#[derive(Default)]
struct Ledger {
    faults: FxHashMap<FaultId, Fault>,
    sets: FxHashMap<SetId, Set>,
    sets_so_far: u64,
    /// How many calls have returned faults.
    reports: u64,
    /// The sum of the sets' sizes.
    size: usize,
    /// The least that `size` has been since the last attempt to merge indistinguishable faults.
    least_size: usize,
}

/// A set of faults, which is cheap to clone. Sets are equal if one is a clone of the other.
#[derive(Clone, PartialEq)]
pub(super) struct FaultSet(Arc<SetOwner>);

/// Owns a set in the ledger, and releases it when dropped. That must not happen under the ledger's lock.
#[derive(PartialEq)]
struct SetOwner(SetId);

impl FaultSet {
    /// Adds faults to the process-wide table, and returns the set of them. While that set lives, they are not merged
    /// with other faults, so their ids stay valid.
    pub(super) fn enter(faults: Vec<NewFault>) -> Self {
        let mut ledger = lock(&LEDGER);
        ledger.merge_if_grown();
        let ids = faults.iter().map(|fault| fault.id).collect();
        for new in faults {
            let fault = Fault {
                error: new.error,
                count: 1,
                recipients: Recipients::new(new.launcher),
                references: 0,
                _possible_fault: PossibleFault::new(),
            };
            ledger.faults.insert(new.id, fault);
        }
        ledger.add_set(Set {
            faults: ids,
            keeps_ids: true,
            ..Set::default()
        })
    }

    /// Returns the set of the faults with these ids, which were [entered](Self::enter) with this set.
    pub(super) fn select(&self, ids: Vec<FaultId>) -> Self {
        lock(&LEDGER).add_set(Set::of(ids))
    }

    /// Returns the set of the faults that are in any of `sets`.
    pub(super) fn union(sets: &[Self]) -> Self {
        let mut parts = Vec::from_iter(sets.iter().map(Self::id));
        parts.sort_unstable();
        parts.dedup();
        if parts.len() == 1 {
            return sets[0].clone();
        }
        let mut ledger = lock(&LEDGER);
        ledger.merge_if_grown();
        ledger.add_set(Set {
            parts,
            ..Set::default()
        })
    }

    /// Returns the set of the faults for which `passes` is true, or `None` if there are none. `passes` is given the
    /// record of which threads have received a fault. It must be true for each fault that no call has returned,
    /// which lets most launches skip looking at each fault.
    pub(super) fn filter(&self, passes: impl Fn(&Recipients) -> bool) -> Option<Self> {
        let mut ledger = lock(&LEDGER);
        if ledger.is_known_unreturned(self.id()) {
            return Some(self.clone());
        }
        let mut ids = members(&ledger.reachable(self.id()));
        let count = ids.len();
        ids.retain(|id| ledger.recipients(id).is_some_and(&passes));
        if ids.len() < count {
            return (!ids.is_empty()).then(|| ledger.add_set(Set::of(ids)));
        }
        let unreturned_at = ledger.are_unreturned(&ids).then_some(ledger.reports);
        if let Some(set) = ledger.sets.get_mut(&self.id()) {
            set.unreturned_at = unreturned_at;
        }
        Some(self.clone())
    }

    /// Delivers the faults that this kind of call must still return on this thread. The error is the first of them,
    /// with the count of the others.
    pub(super) fn report(&self, call: Call<'_>) -> Result<()> {
        let thread = ThreadKey::current();
        let mut summary = Summary::default();
        let mut ledger = lock(&LEDGER);
        for id in members(&ledger.reachable(self.id())) {
            if let Some(fault) = ledger.faults.get_mut(&id)
                && fault.recipients.deliver(&thread, call)
            {
                summary.add(fault);
            }
        }
        summary.into_result().inspect_err(|_| ledger.reports += 1)
    }

    fn id(&self) -> SetId {
        self.0.0
    }
}

impl Drop for SetOwner {
    fn drop(&mut self) {
        let never_returned = lock(&LEDGER).disown(self.0);
        if let Err(error) = never_returned.into_result() {
            let _ = writeln!(
                std::io::stderr(),
                "clbind: nothing waited for this fault: {error}"
            );
        }
    }
}

impl Set {
    fn of(faults: Vec<FaultId>) -> Self {
        Self {
            faults,
            ..Self::default()
        }
    }

    /// Returns a measure of the set's memory, and of the time that visiting it takes.
    fn size(&self) -> usize {
        1 + self.faults.len() + self.parts.len()
    }
}

/// Returns the faults that these sets list, in ascending order and each once.
fn members(sets: &[&Set]) -> Vec<FaultId> {
    let mut ids = Vec::from_iter(sets.iter().flat_map(|set| &set.faults).copied());
    ids.sort_unstable();
    ids.dedup();
    ids
}

impl Ledger {
    fn recipients(&self, id: &FaultId) -> Option<&Recipients> {
        self.faults.get(id).map(|fault| &fault.recipients)
    }

    fn are_unreturned(&self, ids: &[FaultId]) -> bool {
        let mut recipients = ids.iter().filter_map(|id| self.recipients(id));
        !recipients.any(Recipients::was_returned)
    }

    /// Whether the ledger knows, without a search, that no call has returned any fault of this set.
    fn is_known_unreturned(&self, id: SetId) -> bool {
        let set = self.sets.get(&id);
        set.is_some_and(|set| set.unreturned_at == Some(self.reports))
    }

    /// Returns the set `root`, its parts, their parts and so on, each once.
    fn reachable(&self, root: SetId) -> Vec<&Set> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let mut pending = vec![root];
        while let Some(id) = pending.pop() {
            if let Some(set) = self.sets.get(&id) {
                pending.extend(set.parts.iter().filter(|part| seen.insert(**part)));
                found.push(set);
            }
        }
        found
    }

    fn add_set(&mut self, mut set: Set) -> FaultSet {
        let is_unreturned = self.are_unreturned(&set.faults)
            && set.parts.iter().all(|part| self.is_known_unreturned(*part));
        set.unreturned_at = is_unreturned.then_some(self.reports);
        set.has_owner = true;
        self.sets_so_far += 1;
        let id = SetId(self.sets_so_far);
        self.insert(id, set);
        FaultSet(Arc::new(SetOwner(id)))
    }

    /// Stores a set, and counts its references to faults and to parts.
    fn insert(&mut self, id: SetId, set: Set) {
        for fault in &set.faults {
            if let Some(fault) = self.faults.get_mut(fault) {
                fault.references += 1;
            }
        }
        for part in &set.parts {
            if let Some(part) = self.sets.get_mut(part) {
                part.references += 1;
            }
        }
        self.size += set.size();
        self.sets.insert(id, set);
    }

    /// Records that no `FaultSet` refers to a set any more, and removes the sets and the faults that nothing else
    /// refers to. Returns a summary of the removed faults that no call has returned.
    fn disown(&mut self, id: SetId) -> Summary {
        if let Some(set) = self.sets.get_mut(&id) {
            set.has_owner = false;
        }
        let mut removed_faults = BTreeMap::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let set = match self.sets.entry(id) {
                Entry::Occupied(set) if !set.get().has_owner && set.get().references == 0 => {
                    set.remove()
                }
                _ => continue,
            };
            self.size -= set.size();
            for id in set.faults {
                if let Entry::Occupied(mut fault) = self.faults.entry(id) {
                    fault.get_mut().references -= 1;
                    if fault.get().references == 0 {
                        removed_faults.insert(id, fault.remove());
                    }
                }
            }
            for id in set.parts {
                if let Some(part) = self.sets.get_mut(&id) {
                    part.references -= 1;
                    pending.push(id);
                }
            }
        }
        self.least_size = self.least_size.min(self.size);

        let mut never_returned = Summary::default();
        for fault in removed_faults.values() {
            if !fault.recipients.was_returned() {
                never_returned.add(fault);
            }
        }
        never_returned
    }
}

/// The first of some faults, and their number.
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
