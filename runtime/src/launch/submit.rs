//! Hands a launch that has passed its checks to the driver, with copies of the memory that a kernel cannot
//! point at.

use super::argument::{Argument, Kind};
use super::copies::ArgumentCopy;
use super::split;
use crate::build::KernelObject;
use crate::driver::{Command, Memory, Range};
use crate::memory::Binding;
use crate::queue::{CheckedLaunch, QueueLock};
use crate::{Queue, Result};
use std::panic::Location;

/// What has been settled about a launch, apart from its kernel and its arguments.
pub(super) struct Launch<'a> {
    pub range: &'a Range,
    /// A checked program's [`Uncleared`](clbind_model::checks::ExtraParameter::Uncleared) argument.
    pub uncleared: u32,
    pub caller: &'static Location<'static>,
    pub instruments: Option<&'a InstrumentArguments>,
}

/// What a launch gives to the instruments of its program.
pub(super) struct InstrumentArguments {
    /// The memory of all shadows, which only the launch's queue uses.
    pub shadows: Option<crate::Buffer<u8>>,
    /// The [start](clbind_model::checks::ExtraParameter::ShadowStart) of each shadow.
    pub starts: Vec<u64>,
    pub loop_limit: u64,
}

/// Whether the launch can be enqueued under this lock: no argument needs a copy, or must first wait for another
/// queue's work on its memory. As a side effect, each allocation notes this queue's use of it, for ordering later
/// work.
#[inline]
pub(super) fn is_ready(
    locked: &QueueLock<'_>,
    object: &KernelObject,
    arguments: &[Argument<'_>],
) -> bool {
    let mut numbered = arguments.iter().enumerate();
    numbered.all(|(index, argument)| match argument.claim() {
        Some(claim) => claim.try_use(locked) && !needs_copy(object, index, argument),
        None => !matches!(argument.0, Kind::Host(_)),
    })
}

#[inline]
fn needs_copy(object: &KernelObject, index: usize, argument: &Argument<'_>) -> bool {
    match argument.0 {
        Kind::Host(_) => true,
        Kind::Device { region, .. } => {
            matches!(object.binding(index, region), Binding::ThroughCopy)
        }
        _ => false,
    }
}

/// Sets the arguments and enqueues the launch. It then marks the memory that the launch may write as depending on
/// this launch and on its inputs, so that a later read of that memory returns any failed check that affected it.
///
/// # Safety
/// `object` is of the locked queue, the launch has passed its checks and is sound, and
/// [`is_ready`] holds.
#[inline]
pub(super) unsafe fn enqueue(
    locked: &QueueLock<'_>,
    object: &KernelObject,
    launch: &Launch<'_>,
    arguments: &[Argument<'_>],
) -> Result<()> {
    let &Launch { range, caller, .. } = launch;
    for (index, argument) in arguments.iter().enumerate() {
        // SAFETY: the argument suits the parameter, and the lock keeps other threads off `object`.
        unsafe { object.set(index, argument, range) }?;
    }
    // SAFETY: the caller guarantees that the launch is sound and that this queue has the right to use its memory. If
    // the grid is split, the parts have the same work-items as the whole, and the kernel cannot tell the difference.
    let run_part = |range: &Range| unsafe {
        locked.enqueue(Command::Launch(&object.handle, range, &object.name))
    };
    let run = || split::for_each_part(locked.queue.device(), object, range, run_part);
    let run_checked = |checks, record: Option<(&Memory, u32)>| {
        let device = locked.queue.device();
        // SAFETY: the callers below pass the object's checks, with a record if they can fault. No argument needs a copy,
        // and the lock keeps other threads off `object`.
        unsafe { object.set_extra_arguments(device, checks, arguments, launch, record) }?;
        run()
    };
    // The memory that the launch may write is marked as affected by its faults even after an error, since a part of
    // the launch may have been enqueued.
    let memory = arguments.iter().filter_map(Argument::claimed_bytes);
    let enqueued = match &object.checks {
        None => run(),
        Some(checks) if checks.has_sites() => {
            let launch = CheckedLaunch {
                checks,
                range,
                caller,
            };
            let (mark, enqueued) = locked.record(launch, &|records, slot| {
                run_checked(checks, Some((records, slot)))
            })?;
            locked.mark_results(memory, Some(&mark));
            return enqueued;
        }
        Some(checks) => run_checked(checks, None),
    };
    locked.mark_results(memory, None);
    enqueued
}

/// Enqueues a launch that first needs sub-buffers, copies, or memory from other queues. Afterwards it copies
/// the results back from the copies.
///
/// # Safety
/// `object` is the queue's, and the launch has passed its checks and is sound.
#[cold]
pub(super) unsafe fn prepare_and_enqueue(
    queue: &Queue,
    object: &KernelObject,
    launch: &Launch<'_>,
    arguments: &[Argument<'_>],
) -> Result<()> {
    for (index, argument) in arguments.iter().enumerate() {
        if let Kind::Device { region, .. } = argument.0
            && object.offset_alignment(index).is_none()
        {
            region.prepare_binding()?;
        }
    }
    // Arguments that are the same range of memory must share one copy, so that each still sees the other's writes.
    let mut copies: Vec<ArgumentCopy> = Vec::new();
    let mut replacements: Vec<Option<usize>> = vec![None; arguments.len()];
    for (index, argument) in arguments.iter().enumerate() {
        if replacements[index].is_some() || !needs_copy(object, index, argument) {
            continue;
        }
        for (other, replacement) in arguments.iter().zip(&mut replacements) {
            if other.is_same_memory_as(argument) {
                *replacement = Some(copies.len());
            }
        }
        copies.push(ArgumentCopy::of(queue, object, index, argument)?);
    }
    let pairs = arguments.iter().zip(&replacements);
    let replaced = pairs.map(|(&argument, copy)| copy.map_or(argument, |it| copies[it].argument()));
    let replaced = Vec::from_iter(replaced);
    let locked = queue.lock(replaced.iter().filter_map(Argument::claim))?;
    // SAFETY: the caller guarantees that the launch is sound, `queue.lock` has ordered it after other queues' work on
    // its memory, and each copy has its original's bytes.
    unsafe { enqueue(&locked, object, launch, &replaced) }?;
    drop(locked);

    // The copies on the device go first, since those to the host wait, and fail after a fault.
    for to_host in [false, true] {
        for (index, (argument, copy)) in arguments.iter().zip(&replacements).enumerate() {
            if let Some(copy) = copy.filter(|_| matches!(argument.0, Kind::Host(_)) == to_host) {
                copies[copy].copy_back(queue, object, index, argument)?;
            }
        }
    }
    Ok(())
}
