//! A queue's kernel objects. Each queue has its own, so that queues never wait for each other to
//! set arguments.

use super::Argument;
use super::kernel_object::KernelObject;
use crate::program::{Built, Instance};
use crate::queue::Turn;
use crate::{Queue, Result};
use clbind_syntax::Number;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct KernelCache {
    /// By [`fingerprint`]. Of two programs with one fingerprint, the later stays.
    programs: HashMap<u64, Entry, BuildHasherDefault<Unhashed>>,
}

struct Entry {
    instance: &'static Instance,
    values: Vec<Number>,
    kernels: Vec<Option<Arc<KernelObject>>>,
    built: Arc<Built>,
}

impl Entry {
    #[inline]
    fn is_for(&self, instance: &Instance, values: impl Iterator<Item = Number>) -> bool {
        std::ptr::eq(self.instance, instance) && self.values.iter().copied().eq(values)
    }
}

impl KernelCache {
    /// Kernel `index` of `instance` with these `#[define]` values, if [`make`] has made it.
    #[inline]
    pub(super) fn find(
        &self,
        queue: &Queue,
        instance: &'static Instance,
        index: usize,
        values: &[Argument<'_>],
    ) -> Option<&Arc<KernelObject>> {
        let entry = self.entry(instance, values.iter().filter_map(Argument::number))?;
        if !entry.values.is_empty() {
            queue.device().programs().touch(&entry.built);
        }
        entry.kernels[index].as_ref()
    }

    #[inline]
    fn entry(
        &self,
        instance: &Instance,
        values: impl Iterator<Item = Number> + Clone,
    ) -> Option<&Entry> {
        let entry = self.programs.get(&fingerprint(instance, values.clone()))?;
        entry.is_for(instance, values).then_some(entry)
    }
}

/// Builds outside the queue's turn, so that its other launches go on. Returns a turn in which
/// [`KernelCache::find`] has the kernel.
#[cold]
pub(super) fn make<'q>(
    queue: &'q Queue,
    instance: &'static Instance,
    index: usize,
    values: &[Argument<'_>],
) -> Result<Turn<'q>> {
    let values: Vec<_> = values.iter().filter_map(Argument::number).collect();
    let key = fingerprint(instance, values.iter().copied());
    let built = (Turn::wait_for(queue)
        .kernels()
        .entry(instance, values.iter().copied()))
    .map(|entry| Arc::clone(&entry.built));
    let (device, kernel) = (queue.device(), &instance.kernels[index]);
    kernel.check_extensions(device)?;
    kernel.check_argument_bytes(device)?;
    kernel
        .parameters
        .iter()
        .try_for_each(|p| p.check_alignment(device))?;
    let built = built.map_or_else(|| device.programs().get(device, instance, &values), Ok)?;
    let object = Arc::new(KernelObject::new(device, &built, kernel)?);

    let mut turn = Turn::wait_for(queue);
    let programs = &mut turn.kernels_mut().programs;
    programs.retain(|&other, entry| {
        let is_this = entry.is_for(instance, values.iter().copied());
        !entry.built.is_evicted() && (other != key || is_this)
    });
    let entry = programs.entry(key).or_insert_with(|| Entry {
        instance,
        values,
        kernels: vec![None; instance.kernels.len()],
        built,
    });
    entry.kernels[index] = Some(object);
    Ok(turn)
}

#[inline]
fn fingerprint(instance: &Instance, values: impl Iterator<Item = Number>) -> u64 {
    // An odd multiplier with well-mixed bits: 2^64 over the golden ratio.
    let mix = |bits: u64| bits.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26);
    let address = std::ptr::from_ref(instance).addr() as u64;
    values.fold(mix(address), |hash, value| mix(hash ^ value.bits))
}

/// Passes a fingerprint through.
#[derive(Default)]
struct Unhashed(u64);

impl Hasher for Unhashed {
    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }

    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.try_into().map_or(0, u64::from_ne_bytes);
    }
}
