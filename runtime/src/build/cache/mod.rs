//! A device's built programs, by their full text and options.

#[cfg(feature = "checked")]
mod checked_programs;

use super::assertions::Syntax;
use super::text::{Builder, Text};
use super::{Built, Instance, KernelObject, KernelSignature};
use crate::Result;
use crate::driver::Device;
use crate::lock::lock;
use clbind_model::{Number, checks::Variant};
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

/// How many programs with `#[define]` values are kept. Programs with variables that last from launch to launch are
/// not counted, and are never evicted. Programs without `#[define]` values all stay too, since there are only as many
/// as the executable has instantiations.
const MAX_WITH_VALUES: usize = 64;

/// What identifies a source with its generics chosen: its text, its options, and the ids of its device functions.
type SourceKey = (Arc<str>, String, Vec<u128>);

/// What identifies a built program. For a checked one, the second part has the kernel's name and the variant, which says how
/// much of the kernel is checked.
type Key = (Arc<SourceKey>, Option<(String, Variant)>);

/// The clock by which the least recently used program is found. It advances only at a lookup in some
/// [`Programs`], so that a launch seldom has to store a new time.
static CLOCK: AtomicU64 = AtomicU64::new(0);

/// The cache of the programs that have been built for one device.
#[derive(Default)]
pub(crate) struct Programs {
    slots: Mutex<HashMap<Key, Arc<Slot>>>,
    /// For each source, the kernels whose lean variants have been asked for or tried.
    #[cfg(feature = "checked")]
    tried: Mutex<HashMap<Arc<SourceKey>, std::collections::HashSet<String>>>,
    #[cfg(feature = "checked")]
    pub(super) answers: super::request::Answers,
    #[cfg(feature = "checked")]
    linked: super::checked::Linked,
}

/// A source with its generics and `#[define]` values chosen, as the cache looks it up.
struct Lookup<'a> {
    builder: &'a Builder<'a>,
    text: Text<'a>,
    key: Arc<SourceKey>,
    has_values: bool,
}

impl<'a> Lookup<'a> {
    fn new(builder: &'a Builder<'a>, values: &[Number]) -> Self {
        let text = builder.asserted(&builder.supported_kernels(), Syntax::CLANG);
        let functions = builder.instance.functions().map(|it| it.1.id());
        let key = (
            Arc::from(&*text.embedded.text),
            builder.options.clone(),
            functions.collect(),
        );
        Self {
            builder,
            text,
            key: Arc::new(key),
            has_values: !values.is_empty(),
        }
    }
}

/// The cache's entry for one program. The first thread to ask builds it, and the others wait here, outside the
/// cache's lock.
struct Slot {
    outcome: OnceLock<Result<Arc<Built>>>,
    /// Whether the program has `#[define]` values, and so may be evicted.
    has_values: bool,
}

impl Programs {
    /// Returns a new object of a kernel, and its program. `variant` says which run-time checks the program has. If it
    /// is `None`, the kernel's own code is unchecked, but any device functions that it takes are still checked.
    pub(crate) fn kernel(
        &self,
        device: &Device,
        instance: &Instance<'_>,
        kernel: &KernelSignature,
        values: &[Number],
        variant: Option<Variant>,
    ) -> Result<(KernelObject, Arc<Built>)> {
        kernel.check(device)?;
        let variant = variant.or(instance.functions().next().map(|_| Variant::Functions));
        let built = self.get(
            device,
            instance,
            values,
            variant.map(|variant| (kernel, variant)),
        )?;
        Ok((KernelObject::new(device, &built, kernel)?, built))
    }

    /// Returns the checked program of one kernel if `checked` is given, and otherwise the unchecked program that has
    /// all of the source's kernels. The program is built unless the cache has it.
    pub(crate) fn get(
        &self,
        device: &Device,
        instance: &Instance<'_>,
        values: &[Number],
        checked: Option<(&KernelSignature, Variant)>,
    ) -> Result<Arc<Built>> {
        let builder = Builder::new(device, instance, values)?;
        self.look_up(&Lookup::new(&builder, values), checked, None)
    }

    /// Does what [`Self::get`] does. `wanted` has the kernels that the caller is about to ask for, if it knows.
    fn look_up<'k>(
        &self,
        lookup: &Lookup<'k>,
        checked: Option<(&KernelSignature, Variant)>,
        #[cfg_attr(not(feature = "checked"), expect(unused_variables))] wanted: Option<
            &[&'k KernelSignature<'k>],
        >,
    ) -> Result<Arc<Built>> {
        let builder = lookup.builder;
        let key = (
            Arc::clone(&lookup.key),
            checked.map(|(kernel, variant)| (kernel.name.into(), variant)),
        );
        let empty = || Slot {
            outcome: OnceLock::new(),
            has_values: lookup.has_values,
        };
        let slot = (lock(&self.slots).entry(key))
            .or_insert_with(|| Arc::new(empty()))
            .clone();
        let build = || match checked {
            None => builder.build(&lookup.text, Arc::clone(&lookup.key.0)),
            #[cfg(feature = "checked")]
            Some((kernel, variant)) => self.build_checked(lookup, kernel, variant, wanted),
            #[cfg(not(feature = "checked"))]
            Some(_) => Err(crate::error::error!(
                Unsupported,
                "it cannot be checked: turn on clbind's feature `checked`."
            )),
        };
        // A checked kernel cannot use variables at program scope. An unchecked kernel can, even if it calls checked
        // device functions.
        let can_have_state = matches!(checked, None | Some((_, Variant::Functions)));
        let share = |built: Built| {
            let has_state = slot.has_values
                && can_have_state
                && self.has_state(builder, &built.compiled.program);
            Arc::new(Built { has_state, ..built })
        };
        let outcome = slot.outcome.get_or_init(|| build().map(share)).clone();

        let mut slots = lock(&self.slots);
        match &outcome {
            Ok(built) => {
                let now = CLOCK.fetch_add(2, Relaxed) + 1;
                built.last_used.store(now, Relaxed);
            }
            // A failed build is not kept, since the driver may succeed next time.
            Err(_) => slots.retain(|_, other| !Arc::ptr_eq(other, &slot)),
        }
        let evictable = slots.iter().filter(|(_, slot)| slot.has_values);
        let evictable = evictable.filter_map(|(key, slot)| Some((key, slot.built()?)));
        let evictable = evictable.filter(|(_, built)| !built.has_state);
        if slot.has_values && evictable.clone().count() > MAX_WITH_VALUES {
            let oldest = evictable.min_by_key(|(_, built)| built.last_used.load(Relaxed));
            if let Some((key, built)) = oldest.map(|(key, built)| (key.clone(), built)) {
                built.is_evicted.store(true, Relaxed);
                slots.remove(&key);
            }
        }
        outcome
    }
}

impl Drop for Programs {
    fn drop(&mut self) {
        for built in lock(&self.slots).values().filter_map(|slot| slot.built()) {
            built.is_evicted.store(true, Relaxed);
        }
    }
}

impl Slot {
    fn built(&self) -> Option<&Built> {
        self.outcome.get()?.as_deref().ok()
    }
}

impl Built {
    /// Records a use of the program that did not go through [`Programs::get`], so that it is not evicted as
    /// unused.
    #[inline]
    pub(crate) fn touch(&self) {
        let now = CLOCK.load(Relaxed);
        if self.last_used.load(Relaxed) != now {
            self.last_used.store(now, Relaxed);
        }
    }

    pub(crate) fn is_evicted(&self) -> bool {
        self.is_evicted.load(Relaxed)
    }
}
