//! Builds checked programs for the cache, and chooses the kernels that share one build.

use super::{Lookup, Programs, Slot};
use crate::Result;
use crate::build::checked::CheckedBuild;
use crate::build::text::Builder;
use crate::build::{Built, Instance, KernelObject, KernelSignature};
use crate::driver::Device;
use crate::lock::lock;
use clbind_model::checks::Variant;
use std::sync::{Arc, OnceLock};

/// Once some kernels of a source have been built as checked programs, the next brings this many times as many along. So a
/// program that launches one kernel pays for one, and one that launches all pays for few builds.
const COMPANIONS_PER_KERNEL: usize = 16;

/// The most kernels that one brings along.
const MAX_COMPANIONS: usize = 127;

impl Programs {
    /// Builds the lean variants of several kernels together, and returns an object of each. It stops at the first error.
    pub(crate) fn checked_kernels(
        &self,
        device: &Device,
        instance: &Instance<'_>,
        kernels: &[&KernelSignature<'_>],
    ) -> Result<Vec<KernelObject>, (usize, crate::Error)> {
        let builder = Builder::new(device, instance, &[]).map_err(|error| (0, error))?;
        let lookup = Lookup::new(&builder, &[]);
        let object = |kernel: &KernelSignature<'_>| {
            kernel.check(device)?;
            let built = self.look_up(&lookup, Some((kernel, Variant::Lean)), Some(kernels))?;
            KernelObject::new(device, &built, kernel)
        };
        let numbered = kernels.iter().enumerate();
        numbered
            .map(|(position, it)| object(it).map_err(|error| (position, error)))
            .collect()
    }

    /// Runs `work`, in which a checked kernel is not built again if `earlier` has the same one.
    pub(crate) fn inheriting<T>(&self, earlier: &Self, work: impl FnOnce() -> T) -> T {
        self.linked.inheriting(&earlier.linked, work)
    }

    /// Chooses the kernels that are built together with one. `wanted` has those that the caller is about to ask for, if it knows.
    fn companions<'k>(
        &self,
        lookup: &Lookup<'k>,
        kernel: &KernelSignature<'_>,
        wanted: Option<&[&'k KernelSignature<'k>]>,
    ) -> Vec<&'k KernelSignature<'k>> {
        let mut tried = lock(&self.tried);
        let tried = tried.entry(Arc::clone(&lookup.key)).or_default();
        let (candidates, count) = match wanted {
            Some(wanted) => (wanted.to_vec(), MAX_COMPANIONS),
            None => (
                lookup.builder.supported_kernels(),
                COMPANIONS_PER_KERNEL * tried.len(),
            ),
        };
        if !tried.insert(kernel.name.into()) {
            return Vec::new();
        }
        let untried = candidates
            .into_iter()
            .filter(|it| tried.insert(it.name.into()));
        untried.take(count.min(MAX_COMPANIONS)).collect()
    }

    /// Builds a kernel's checked program. The lean variant brings companions along, which go into the cache.
    pub(super) fn build_checked<'k>(
        &self,
        lookup: &Lookup<'k>,
        kernel: &KernelSignature<'_>,
        variant: Variant,
        wanted: Option<&[&'k KernelSignature<'k>]>,
    ) -> Result<Built> {
        let is_lasting = variant == Variant::Lean && !lookup.has_values;
        let companions = is_lasting.then(|| self.companions(lookup, kernel, wanted));
        let build = CheckedBuild {
            builder: lookup.builder,
            kernel,
            companions: &companions.unwrap_or_default(),
            variant,
            asserted: &lookup.key.0,
            build_plain: &|| self.look_up(lookup, None, None),
        };
        let may_be_reloaded = is_lasting && lookup.builder.instance.is_loaded;
        let mut all = build.run(&self.answers, may_be_reloaded.then_some(&self.linked))?;
        for built in all.drain(1..) {
            let name = built.checks.as_ref().map(|it| it.kernel.clone());
            let key = (Arc::clone(&lookup.key), name.map(|it| (it, variant)));
            let slot = Slot {
                outcome: OnceLock::from(Ok(Arc::new(built))),
                has_values: false,
            };
            lock(&self.slots).entry(key).or_insert(Arc::new(slot));
        }
        Ok(all.swap_remove(0))
    }
}
