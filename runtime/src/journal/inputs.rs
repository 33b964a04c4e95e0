//! The memory whose contents a run uses. Only other memory may be marked, to show where the run writes it.

use super::{Place, Snapshot, Suspended, Target, Written, may_be_open};
use crate::queue::Order;
use rustc_hash::{FxHashMap, FxHashSet};

/// The memory whose contents the commands of a run may have used.
#[derive(Default)]
pub(crate) struct Inputs {
    /// The addresses of the allocations that were used as a whole.
    allocations: FxHashSet<usize>,
    /// The parts that launches were given, by the address of their allocation.
    parts: FxHashMap<usize, FxHashSet<Place>>,
    pub(super) host: FxHashSet<Place>,
}

/// Memory that a run writes.
pub(crate) enum Output {
    Device(Written),
    Host(Snapshot),
}

impl Inputs {
    /// Whether a command may have used the contents of this memory.
    pub(crate) fn may_include(&self, output: &Output) -> bool {
        match output {
            Output::Device(written) => self.may_include_on_device(&*written.target),
            Output::Host(written) => {
                let mut places = self.host.iter();
                places.any(|it| it.overlap(&written.place).is_some())
            }
        }
    }

    /// Whether a command may have used the contents of this device memory. Memory that other code lends has a new allocation each time.
    pub(super) fn may_include_on_device(&self, target: &dyn Target) -> bool {
        let address = address_of(target.order());
        let mut parts = self.parts.get(&address).into_iter().flatten();
        // An image over a buffer has a handle of its own, but the same allocation.
        let may_overlap = |part: &Place| {
            let place = target.place();
            place.is_none_or(|it| it.handle != part.handle || it.overlap(part).is_some())
        };
        target.order().is_exposed() || self.allocations.contains(&address) || parts.any(may_overlap)
    }

    pub(super) fn add_part(&mut self, part: &dyn Target) {
        let parts = self.parts.entry(address_of(part.order())).or_default();
        parts.extend(part.place());
    }
}

impl Output {
    pub(crate) fn place(&self) -> Option<Place> {
        match self {
            Self::Device(written) => written.target.place(),
            Self::Host(written) => Some(written.place.clone()),
        }
    }
}

fn address_of(order: &Order) -> usize {
    std::ptr::from_ref(order).addr()
}

/// Notes that a command may use the contents of an allocation, if the thread has a journal. This enqueues nothing.
#[inline]
pub(crate) fn note_input(order: &Order) {
    if may_be_open()
        && let Some(journal) = &mut Suspended::new().0
        && let Some(inputs) = &mut journal.inputs
    {
        inputs.allocations.insert(address_of(order));
    }
}

/// Runs `work`, whose commands only move memory on behalf of a launch, and so add no inputs to the launch's own.
pub(crate) fn without_inputs<T>(work: impl FnOnce() -> T) -> T {
    let replace = |inputs| {
        let mut suspended = Suspended::new();
        std::mem::replace(&mut suspended.0.as_mut()?.inputs, inputs)
    };
    let inputs = replace(None);
    let outcome = work();
    replace(inputs);
    outcome
}
