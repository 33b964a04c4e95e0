//! A driver's kernel object, and the setting of its arguments.

use super::argument::{Argument, Kind};
use super::geometry::PREFERRED_GROUP_SIZE;
use crate::driver::{self, Memory, Range, Raw};
use crate::memory::Binding;
use crate::program::{Built, Kernel, Passing, left_out};
use crate::{Device, Result};
use clbind_syntax::Space;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Stands for an argument that must be set in any case.
const UNKNOWN: u64 = u64::MAX;

/// A kernel of a built program, with what a launch needs to know of it.
pub(super) struct KernelObject {
    /// Its arguments are only set during its queue's turn.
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
    last: Box<[AtomicU64]>,
}

impl KernelObject {
    pub(super) fn new(device: &Device, built: &Built, kernel: &Kernel) -> Result<Self> {
        let handle = built.program.kernel(kernel.name)?;
        let handle = handle.ok_or_else(|| left_out(device))?;
        let mut passings = kernel.parameters.iter().map(|p| &p.passing);
        let takes_local_memory =
            passings.any(|p| matches!(p, Passing::Pointer { space, .. } if *space == Space::Local));
        let max_group_size = handle.max_group_size(device.id())?;
        // A work-item that changes an argument has a copy of its own.
        let stack = device.info().workarounds.work_group_stack;
        let fitting =
            stack.and_then(|stack| (stack / 4).checked_div(kernel.argument_bytes(device)));
        let fitting = 1 << fitting.unwrap_or(usize::MAX).max(1).ilog2();
        Ok(Self {
            max_group_size,
            preferred_group_size: PREFERRED_GROUP_SIZE.min(max_group_size).min(fitting),
            required_group_size: handle.required_group_size(device.id())?,
            local_memory: handle.local_memory(device.id())?,
            takes_local_memory,
            may_be_split: kernel.ignores_groups && !takes_local_memory,
            last: kernel.parameters.iter().map(|_| UNKNOWN.into()).collect(),
            handle,
        })
    }

    /// # Safety
    /// The argument suits the parameter and needs no copy, and no other thread uses this object.
    #[inline]
    pub(super) unsafe fn set(
        &self,
        index: usize,
        argument: &Argument<'_>,
        range: &Range,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &argument.0 {
                Kind::Value(bytes, _) => {
                    self.update(index, UNKNOWN, bytes.len(), bytes.as_ptr().cast())
                }
                Kind::Device { region, .. } => match region.binding() {
                    Binding::Direct(memory) => self.set_memory(index, memory),
                    Binding::ThroughCopy => self.set_memory(index, None),
                },
                rarer => self.set_rarer(index, rarer, range),
            }
        }
    }

    /// Apart from [`Self::set`], which would otherwise jump through a table for each argument.
    ///
    /// # Safety
    /// As for [`Self::set`].
    #[inline(never)]
    unsafe fn set_rarer(&self, index: usize, kind: &Kind<'_>, range: &Range) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match *kind {
                Kind::Number(number) => {
                    let (bytes, size) = (number.bits.to_ne_bytes(), number.scalar.size());
                    let low = if cfg!(target_endian = "big") {
                        8 - size
                    } else {
                        0
                    };
                    self.update(index, number.bits, size, bytes[low..].as_ptr())
                }
                Kind::Local(count, element) => {
                    // OpenCL refuses a size of 0.
                    let bytes = (count.len(range.local) as usize * element.size).max(1);
                    self.update(index, bytes as u64, bytes, ptr::null())
                }
                Kind::Sampler(sampler) => self.set_handle(index, UNKNOWN, sampler.handle.raw()),
                Kind::Image { pixels, .. } => self.set_memory(index, Some(&pixels.memory)),
                _ => self.set_memory(index, None),
            }
        }
    }

    /// # Safety
    /// As for [`Self::set`].
    #[inline]
    unsafe fn set_memory(&self, index: usize, memory: Option<&Memory>) -> Result<()> {
        let (identity, handle) = memory.map_or((0, ptr::null_mut()), |m| (m.serial(), m.raw()));
        // SAFETY: the caller's promise.
        unsafe { self.set_handle(index, identity, handle) }
    }

    /// # Safety
    /// As for [`Self::set`].
    #[inline]
    unsafe fn set_handle(&self, index: usize, identity: u64, handle: Raw) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.update(
                index,
                identity,
                size_of::<Raw>(),
                (&raw const handle).cast(),
            )
        }
    }

    /// # Safety
    /// As for [`driver::Kernel::set`].
    #[inline]
    unsafe fn update(
        &self,
        index: usize,
        identity: u64,
        bytes: usize,
        value: *const u8,
    ) -> Result<()> {
        let last = &self.last[index];
        if identity == UNKNOWN || last.load(Relaxed) != identity {
            last.store(UNKNOWN, Relaxed);
            // SAFETY: the caller's promise.
            unsafe { self.handle.set(index, bytes, value) }?;
            last.store(identity, Relaxed);
        }
        Ok(())
    }
}
