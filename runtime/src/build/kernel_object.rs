//! A driver's kernel object, with what launches need to know of it.

use super::{Built, Checks, Kernel};
use crate::driver::{self, Device};
use crate::error::{Result, error};
use clbind_model::Passing;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// The size of the work-groups that clbind chooses: it fills every GPU, and leaves room for
/// registers.
pub(crate) const PREFERRED_GROUP_SIZE: usize = 256;

/// Stands for an argument that must be set in any case.
pub(crate) const UNKNOWN: u64 = u64::MAX;

/// A kernel of a built program, with what a launch needs to know of it.
pub(crate) struct KernelObject {
    /// Its arguments are only set under its queue's lock.
    pub handle: driver::Kernel,
    pub name: Box<str>,
    /// As the source has them, which the function of a loaded program cannot know.
    pub parameters: Box<[(Box<str>, Passing<()>)]>,
    pub max_group_size: usize,
    /// The largest work-group that clbind chooses for it.
    pub preferred_group_size: usize,
    pub required_group_size: Option<[usize; 3]>,
    /// What it declares itself, in bytes.
    pub local_memory: u64,
    pub takes_local_memory: bool,
    pub may_be_split: bool,
    /// Code around a barrier often halves the work-group, so its size must be a power of two.
    pub has_barrier: bool,
    /// Whether the driver's own choice of a work-group might not fit its stack, or not suit a barrier.
    pub needs_local_size: bool,
    pub checks: Option<Arc<Checks>>,
    #[cfg(feature = "checked")]
    pub verdicts: std::sync::Mutex<super::condition::Verdicts>,
    /// For each parameter, a number that tells its last argument from any other. The driver keeps
    /// arguments, and takes longer to be told one again than this takes to compare.
    pub last: Box<[AtomicU64]>,
}

impl KernelObject {
    pub(crate) fn new(device: &Device, built: &Built, kernel: &Kernel) -> Result<Self> {
        let checks = built.checks.clone();
        let handle = built
            .program
            .kernel(checks.as_ref().map_or(kernel.name, |checks| &checks.name))?;
        let handle = handle.ok_or_else(|| left_out(device))?;
        let takes_local_memory = kernel.parameters.iter().any(|p| p.passing.is_local());
        let ignores_groups = checks
            .as_ref()
            .map_or(kernel.ignores_groups, |checks| checks.ignores_groups);
        let has_barrier = checks
            .as_ref()
            .map_or(kernel.has_barrier, |checks| checks.has_barrier);
        let drivers_most = handle.max_group_size(&device.id)?;
        let max_group_size = match &checks {
            Some(checks) => drivers_most.min(items_on_stack(device, kernel, checks)?),
            None => drivers_most,
        };
        // A checked program also takes up to one number for each parameter, and its record.
        let count = if checks.is_some() {
            2 * kernel.parameters.len() + 2
        } else {
            kernel.parameters.len()
        };
        // A work-item that changes an argument has a copy of its own.
        let stack = device.info.workarounds.work_group_stack;
        let fitting =
            stack.and_then(|stack| (stack / 4).checked_div(kernel.argument_bytes(device)));
        let fitting = 1 << fitting.unwrap_or(usize::MAX).max(1).ilog2();
        let parameters = kernel
            .parameters
            .iter()
            .filter_map(|it| Some((it.name.into(), it.passing.try_map(|_| Some(()))?)));
        Ok(Self {
            name: kernel.name.into(),
            parameters: parameters.collect(),
            max_group_size,
            preferred_group_size: PREFERRED_GROUP_SIZE.min(max_group_size).min(fitting),
            required_group_size: handle.required_group_size(&device.id)?,
            local_memory: handle.local_memory(&device.id)?,
            takes_local_memory,
            may_be_split: ignores_groups && !takes_local_memory,
            has_barrier,
            needs_local_size: has_barrier || max_group_size < drivers_most,
            checks,
            #[cfg(feature = "checked")]
            verdicts: Default::default(),
            last: (0..count).map(|_| UNKNOWN.into()).collect(),
            handle,
        })
    }
}

/// How many work-items of a checked kernel a driver's stack holds. A GPU's driver refuses by itself.
fn items_on_stack(device: &Device, kernel: &Kernel, checks: &Checks) -> Result<usize> {
    /// For what the compiler keeps beside the variables.
    const SPILLS: u64 = 128;
    let Some(stack) = device.info.workarounds.work_group_stack else {
        return Ok(usize::MAX);
    };
    let (room, bytes) = (stack as u64 / 4, checks.private_bytes);
    match room / bytes.saturating_add(kernel.argument_bytes(device) as u64 + SPILLS) {
        0 => Err(error!(
            Limit,
            "a work-item has {bytes} bytes of private memory, but `{device}` has room for {room}. \
             Put large arrays in `global` memory."
        )),
        items => Ok(1 << items.ilog2()),
    }
}

/// The error for a kernel that `#[kernel]` saw and the device's compiler did not.
pub(crate) fn left_out(device: &Device) -> crate::Error {
    error!(
        Unsupported,
        "the program has no such kernel on `{device}`, whose compiler took another `#if` branch. \
         See what the kernel's `#if` asks of the device, with `Device::has_extension` for one."
    )
}
