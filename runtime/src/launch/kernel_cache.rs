//! A queue's kernel objects. Each queue has its own, so that queues never wait for each other to
//! set arguments.

use super::Argument;
use super::kernel_object::KernelObject;
use crate::program::{Built, Instance};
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

/// Kernel `index` of `instance`, built with the `#[define]` values given.
#[inline]
pub(super) fn get(
    queue: &Queue,
    instance: &'static Instance,
    index: usize,
    values: &[Argument<'_>],
) -> Result<Arc<KernelObject>> {
    let values = values.iter().filter_map(Argument::number);
    let key = fingerprint(instance, values.clone());
    let mut built = None;
    if let Some(entry) = queue.kernels().programs.get(&key)
        && std::ptr::eq(entry.instance, instance)
        && entry.values.iter().copied().eq(values.clone())
    {
        if !entry.values.is_empty() {
            queue.device().programs().touch(&entry.built);
        }
        match &entry.kernels[index] {
            Some(kernel) => return Ok(Arc::clone(kernel)),
            None => built = Some(Arc::clone(&entry.built)),
        }
    }
    make(queue, key, instance, index, values.collect(), built)
}

/// Builds outside the queue's locks, so that its other launches go on.
#[cold]
fn make(
    queue: &Queue,
    key: u64,
    instance: &'static Instance,
    index: usize,
    values: Vec<Number>,
    built: Option<Arc<Built>>,
) -> Result<Arc<KernelObject>> {
    let (device, kernel) = (queue.device(), &instance.kernels[index]);
    kernel.check_extensions(device)?;
    kernel
        .parameters
        .iter()
        .try_for_each(|p| p.check_alignment(device))?;
    let built = built.map_or_else(|| device.programs().get(device, instance, &values), Ok)?;
    let object = Arc::new(KernelObject::new(device, &built, kernel)?);

    let programs = &mut queue.kernels().programs;
    programs.retain(|&other, entry| {
        let is_this = std::ptr::eq(entry.instance, instance) && entry.values == values;
        !entry.built.is_evicted() && (other != key || is_this)
    });
    let entry = programs.entry(key).or_insert_with(|| Entry {
        instance,
        values,
        kernels: vec![None; instance.kernels.len()],
        built,
    });
    entry.kernels[index] = Some(Arc::clone(&object));
    Ok(object)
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
