//! A driver's kernel object, with what launches need to know of it.

use super::{Built, Kernel};
use crate::driver::{self, Device};
use crate::error::{Result, error};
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
    pub max_group_size: usize,
    /// The largest work-group that clbind chooses for it.
    pub preferred_group_size: usize,
    pub required_group_size: Option<[usize; 3]>,
    /// What it declares itself, in bytes.
    pub local_memory: u64,
    pub takes_local_memory: bool,
    pub may_be_split: bool,
    /// For each parameter, a number that tells its last argument from any other. The driver keeps
    /// arguments, and takes longer to be told one again than this takes to compare.
    pub last: Box<[AtomicU64]>,
}

impl KernelObject {
    pub(crate) fn new(device: &Device, built: &Built, kernel: &Kernel) -> Result<Self> {
        let handle = built.program.kernel(kernel.name)?;
        let handle = handle.ok_or_else(|| left_out(device))?;
        let takes_local_memory = kernel.parameters.iter().any(|p| p.passing.is_local());
        let max_group_size = handle.max_group_size(&device.id)?;
        // A work-item that changes an argument has a copy of its own.
        let stack = device.info.workarounds.work_group_stack;
        let fitting =
            stack.and_then(|stack| (stack / 4).checked_div(kernel.argument_bytes(device)));
        let fitting = 1 << fitting.unwrap_or(usize::MAX).max(1).ilog2();
        Ok(Self {
            max_group_size,
            preferred_group_size: PREFERRED_GROUP_SIZE.min(max_group_size).min(fitting),
            required_group_size: handle.required_group_size(&device.id)?,
            local_memory: handle.local_memory(&device.id)?,
            takes_local_memory,
            may_be_split: kernel.ignores_groups && !takes_local_memory,
            last: kernel.parameters.iter().map(|_| UNKNOWN.into()).collect(),
            handle,
        })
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
