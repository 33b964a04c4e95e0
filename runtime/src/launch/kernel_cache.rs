//! A queue's kernel objects. Each queue has its own, so that queues never wait for each other to
//! set arguments.

use super::Argument;
use crate::program::{Built, Instance, Passing, left_out};
use crate::{Device, Queue, Result, driver};
use clbind_syntax::{Number, Space};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

/// A kernel of a built program, with what a launch needs to know of it.
pub(super) struct KernelObject {
    /// Its arguments are only set during its queue's turn.
    pub handle: driver::Kernel,
    pub max_group_size: usize,
    pub required_group_size: Option<[usize; 3]>,
    /// What it declares itself, in bytes.
    pub local_memory: u64,
    pub takes_local_memory: bool,
    pub may_be_split: bool,
}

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

impl KernelObject {
    fn new(device: &Device, built: &Built, kernel: &crate::program::Kernel) -> Result<Self> {
        let handle = built.program.kernel(kernel.name)?;
        let handle = handle.ok_or_else(|| left_out(device))?;
        let mut passings = kernel.parameters.iter().map(|p| &p.passing);
        let takes_local_memory =
            passings.any(|p| matches!(p, Passing::Pointer { space, .. } if *space == Space::Local));
        Ok(Self {
            max_group_size: handle.max_group_size(device.id())?,
            required_group_size: handle.required_group_size(device.id())?,
            local_memory: handle.local_memory(device.id())?,
            takes_local_memory,
            may_be_split: kernel.ignores_groups && !takes_local_memory,
            handle,
        })
    }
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
