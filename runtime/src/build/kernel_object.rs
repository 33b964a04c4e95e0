//! A driver's kernel object, with what launches need to know of it.

use super::{Built, Checks, KernelSignature};
use crate::driver::{self, Device};
use crate::error::{Result, error};
use clbind_model::Passing;
use clbind_model::checks::GroupLayout;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

/// The size of the work-groups that clbind chooses. It fills every GPU, and leaves room for registers.
pub(crate) const PREFERRED_GROUP_SIZE: usize = 256;

/// The value in `KernelObject::last_arguments` for an argument that cannot be compared with the previous launch's,
/// and so is always set again.
pub(crate) const UNKNOWN_ARGUMENT: u64 = u64::MAX;

/// How many numbers describe a grid to a kernel that runs its work-groups as loops: the global size, the local size and the
/// offset in three dimensions. Each has its own place in `KernelObject::last_arguments`.
pub(crate) const GRID_NUMBERS: usize = 9;

/// A kernel of a built program, with what a launch needs to know of it.
pub(crate) struct KernelObject {
    /// The driver's kernel object, whose arguments are only set under its queue's lock.
    pub handle: driver::KernelHandle,
    pub name: Box<str>,
    /// The names and kinds of the parameters as the source has them, which the Rust function of a loaded
    /// program cannot know.
    pub parameters: Box<[(Box<str>, Passing<()>)]>,
    pub max_group_size: usize,
    /// The largest work-group that clbind chooses for this kernel.
    pub preferred_group_size: usize,
    pub required_group_size: Option<[usize; 3]>,
    /// The bytes of local memory that the kernel declares itself, apart from its arguments.
    pub local_memory: u64,
    pub takes_local_memory: bool,
    /// Whether the grid may be cut into work-groups of several sizes. For the driver's own work-groups, that takes several
    /// launches, which the kernel must not be able to tell from one.
    pub may_be_split: bool,
    /// Whether the kernel has a barrier. Code around one often halves the work-group, so clbind then chooses a
    /// size that is a power of two.
    pub has_barrier: bool,
    /// Whether the driver's own choice of a work-group might not fit its stack, or not suit a barrier.
    pub needs_local_size: bool,
    /// The memory of a work-group, if the kernel runs each work-group as loops in one work-item of the driver.
    pub layout: Option<GroupLayout>,
    /// What launches need to know of the kernel's checks, if it is of a checked program.
    pub checks: Option<Arc<Checks>>,
    /// For the lengths, integer arguments and grids of recent launches, whether they proved that the checks which
    /// this program leaves out cannot fail.
    #[cfg(feature = "checked")]
    pub verdicts: std::sync::Mutex<super::condition::Verdicts>,
    /// For the numbers of recent launches, which objects they could not prove free of races.
    #[cfg(feature = "checked")]
    pub race_verdicts: std::sync::Mutex<super::RaceVerdicts>,
    /// For each parameter, a number that tells its last argument from any other. The driver keeps arguments,
    /// and setting one again takes longer than comparing this number.
    pub last_arguments: Box<[AtomicU64]>,
}

impl KernelObject {
    pub(crate) fn new(device: &Device, built: &Built, kernel: &KernelSignature) -> Result<Self> {
        let checks = built.checks.clone();
        let handle = built
            .compiled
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
        let layout = checks.as_ref().and_then(|checks| checks.layout);
        let mut driver_limit = handle.max_group_size(&device.id)?;
        let mut required_group_size = handle.required_group_size(&device.id)?;
        let mut local_memory = handle.local_memory(&device.id)?;
        if let Some(layout) = layout {
            // The driver knows only of the one work-item that runs the loops.
            driver_limit = items_in_loops(device, layout)?;
            required_group_size = layout
                .required_size
                .map(|size| size.map(|side| side as usize));
            local_memory = local_memory.max(layout.local_bytes);
        }
        let max_group_size = match &checks {
            Some(checks) if layout.is_none() => {
                driver_limit.min(items_on_stack(device, kernel, checks)?)
            }
            _ => driver_limit,
        };
        let extra_count = checks.as_ref().map_or(0, |it| it.extra_parameters.len());
        let count = kernel.parameters.len() + extra_count + layout.map_or(0, |_| GRID_NUMBERS);
        // A work-item that changes an argument has its own copy of it. If the driver keeps work-groups on a stack,
        // the preferred size is limited so that these copies fit in a quarter of that stack.
        let stack = device
            .info
            .workarounds
            .work_group_stack
            .filter(|_| layout.is_none());
        let fitting =
            stack.and_then(|stack| (stack / 4).checked_div(kernel.argument_bytes(device)));
        let fitting = 1 << fitting.unwrap_or(usize::MAX).max(1).ilog2();
        let parameters = kernel
            .parameters
            .iter()
            .filter_map(|it| Some((it.name.into(), it.passing.try_map(|_| Some(()))?)));
        let instrumentation = checks.as_ref().and_then(|it| it.instrumentation.as_ref());
        // A CPU's loops always have a known local size, if the kernel can observe its work-groups.
        let has_shadows_for_groups =
            layout.is_none() && instrumentation.is_some_and(|it| it.has_groups);
        Ok(Self {
            name: kernel.name.into(),
            parameters: parameters.collect(),
            max_group_size,
            preferred_group_size: PREFERRED_GROUP_SIZE.min(max_group_size).min(fitting),
            required_group_size,
            local_memory,
            takes_local_memory,
            may_be_split: layout.map_or(ignores_groups && !takes_local_memory, |it| {
                it.ignores_groups
            }),
            has_barrier,
            needs_local_size: has_barrier
                || max_group_size < driver_limit
                || has_shadows_for_groups,
            layout,
            checks,
            #[cfg(feature = "checked")]
            verdicts: Default::default(),
            #[cfg(feature = "checked")]
            race_verdicts: Default::default(),
            last_arguments: (0..count).map(|_| UNKNOWN_ARGUMENT.into()).collect(),
            handle,
        })
    }
}

/// Returns how many work-items of a kernel with checked device functions fit on the driver's stack. There is no limit for a GPU,
/// whose driver refuses too large a work-group by itself.
fn items_on_stack(device: &Device, kernel: &KernelSignature, checks: &Checks) -> Result<usize> {
    /// The bytes that the compiler may keep on the stack for each work-item, beside its variables.
    const SPILL_BYTES: u64 = 128;
    let Some(stack) = device.info.workarounds.work_group_stack else {
        return Ok(usize::MAX);
    };
    let room = stack as u64 / 4;
    let bytes = checks.private_bytes;
    match room / bytes.saturating_add(kernel.argument_bytes(device) as u64 + SPILL_BYTES) {
        0 => Err(lacks_stack(device, bytes, room)),
        items => Ok(1 << items.ilog2()),
    }
}

/// Returns how many work-items a work-group may have that runs as loops.
fn items_in_loops(device: &Device, layout: GroupLayout) -> Result<usize> {
    let room = device
        .info
        .workarounds
        .group_loops
        .map_or(0, |it| it.stack_bytes);
    match layout.max_group_size {
        0 => Err(lacks_stack(device, layout.private_bytes, room as u64)),
        items => Ok(items as usize),
    }
}

fn lacks_stack(device: &Device, bytes: u64, room: u64) -> crate::Error {
    error!(
        Limit,
        "a work-item has {bytes} bytes of private memory, but `{device}` has room for {room}. \
         Put large arrays in `global` memory."
    )
}

/// Returns the error for a kernel that `#[kernel]` saw and the device's compiler did not.
pub(crate) fn left_out(device: &Device) -> crate::Error {
    error!(
        Unsupported,
        "the program has no such kernel on `{device}`, whose compiler took another `#if` branch. \
         See what the kernel's `#if` asks of the device, with `Device::has_extension` for one."
    )
}
