//! The setting of a kernel object's arguments.

use super::argument::{Argument, Kind};
use crate::build::{KernelObject, UNKNOWN};
use crate::driver::{Memory, Range, Raw};
use crate::error::{Result, error};
use crate::memory::{Binding, Region};
use opencl3::error_codes::CL_INVALID_MEM_OBJECT;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

impl KernelObject {
    /// # Safety
    /// The argument suits the parameter and needs no copy, and no other thread uses this object.
    #[inline(always)] // Each warm launch runs this for every argument.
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
                    Binding::Direct(Some(memory)) => self.set_memory(index, Some(memory)),
                    Binding::Direct(None) | Binding::ThroughCopy => self.set_empty(index, region),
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
                _ => self.set_null(index),
            }
        }
    }

    /// # Safety
    /// As for [`Self::set`].
    #[cold]
    unsafe fn set_empty(&self, index: usize, region: &Region) -> Result<()> {
        let buffer = region.device().driver().empty_buffer()?;
        // SAFETY: the caller's promise.
        unsafe { self.set_memory(index, buffer) }
    }

    /// No placeholder can stand for `None`, since the kernel would take it for memory that it may use.
    ///
    /// # Safety
    /// As for [`Self::set`].
    unsafe fn set_null(&self, index: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        match unsafe { self.set_memory(index, None) } {
            Err(refusal) if refusal.code() == Some(CL_INVALID_MEM_OBJECT) => Err(error!(
                Unsupported,
                "`{}` is `None`, but the driver has no null pointers. Pass memory, and tell the kernel \
                 through another parameter not to use it.",
                self.parameters[index].0
            )),
            outcome => outcome,
        }
    }

    /// # Safety
    /// As for [`Self::set`].
    #[inline]
    pub(super) unsafe fn set_memory(&self, index: usize, memory: Option<&Memory>) -> Result<()> {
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
