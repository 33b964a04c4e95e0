//! A queue's kernel objects. Each queue has its own, so that queues never wait for each other to
//! set arguments.

use super::{Built, KernelObject};
use clbind_model::{Number, Scalar, checks::Variant, shape::Fingerprint};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A queue's kernel objects, by the fingerprint of their program's id and its `#[define]` values.
#[derive(Default)]
pub(crate) struct KernelCache(FxHashMap<Fingerprint, Entry>);

struct Entry {
    kernels: Vec<Option<Arc<KernelObject>>>,
    built: Arc<Built>,
}

impl KernelCache {
    #[inline]
    pub(crate) fn key(id: Fingerprint, values: impl Iterator<Item = Number>) -> Fingerprint {
        values.fold(id, Fingerprint::with_number)
    }

    /// Returns the key under which a variant of the program with this `key` is kept.
    #[inline]
    pub(crate) fn key_of_variant(key: Fingerprint, variant: Option<Variant>) -> Fingerprint {
        let (scalar, bits) = match variant {
            Some(Variant::Partial(kept)) => (Scalar::Ulong, kept),
            Some(Variant::Instrumented(instruments)) => (Scalar::Uchar, instruments.bits().into()),
            Some(Variant::Lean | Variant::Full | Variant::Functions) | None => return key,
        };
        key.with_number(Number { scalar, bits })
    }

    #[inline]
    pub(crate) fn find(&self, key: Fingerprint, index: usize) -> Option<&Arc<KernelObject>> {
        let entry = self.0.get(&key)?;
        entry.built.touch();
        entry.kernels[index].as_ref()
    }

    /// Returns the program that is kept under `key`, if it is unchecked. Such a program has all of its source's
    /// kernels, whereas a checked program has only one.
    pub(crate) fn program(&self, key: Fingerprint) -> Option<Arc<Built>> {
        let built = &self.0.get(&key)?.built;
        built.checks.is_none().then(|| Arc::clone(built))
    }

    pub(crate) fn drop_evicted(&mut self) {
        self.0.retain(|_, entry| !entry.built.is_evicted());
    }

    /// Adds an entry for a program unless there is one, and returns the slots for its `count` kernel objects.
    pub(crate) fn insert(
        &mut self,
        key: Fingerprint,
        count: usize,
        built: Arc<Built>,
    ) -> &mut [Option<Arc<KernelObject>>] {
        self.drop_evicted();
        let kernels = vec![None; count];
        let entry = self.0.entry(key).or_insert(Entry { kernels, built });
        &mut entry.kernels
    }
}
