//! The setting of a kernel object's arguments.

use super::argument::{Argument, Kind};
use crate::build::{GRID_NUMBERS, KernelObject, UNKNOWN_ARGUMENT};
use crate::driver::{Memory, Range, Raw};
use crate::error::{Result, error};
use crate::memory::{Binding, Region};
use clbind_model::Number;
use opencl3::error_codes::CL_INVALID_MEM_OBJECT;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

impl KernelObject {
    /// Sets one argument of the kernel.
    ///
    /// # Safety
    /// The argument suits the parameter and needs no copy, and no other thread uses this object.
    #[inline(always)] // Each launch runs this for every argument.
    pub(super) unsafe fn set(
        &self,
        index: usize,
        argument: &Argument<'_>,
        range: &Range,
    ) -> Result<()> {
        // SAFETY: the caller guarantees that the argument suits the parameter, and that no other thread uses
        // this object.
        unsafe {
            match &argument.0 {
                Kind::Value(bytes, _) => {
                    self.update(index, UNKNOWN_ARGUMENT, bytes.len(), bytes.as_ptr().cast())
                }
                Kind::Device { region, .. } => match self.binding(index, region) {
                    Binding::Direct(Some(memory)) => self.set_memory(index, Some(memory)),
                    Binding::Direct(None) | Binding::ThroughCopy => self.set_empty(index, region),
                },
                uncommon => self.set_uncommon(index, uncommon, range),
            }
        }
    }

    /// Sets an argument that is neither a value nor device memory. This is a separate function so that
    /// [`Self::set`] needs no jump table.
    ///
    /// # Safety
    /// The argument suits the parameter and needs no copy, and no other thread uses this object.
    #[inline(never)]
    unsafe fn set_uncommon(&self, index: usize, kind: &Kind<'_>, range: &Range) -> Result<()> {
        // SAFETY: the caller guarantees that the argument suits the parameter, and that no other thread uses
        // this object.
        unsafe {
            match *kind {
                Kind::Number(number) => self.set_number(index, number),
                Kind::Local(count, element) => {
                    // OpenCL refuses a size of 0.
                    let bytes = (count.len(range.local) as usize * element.size).max(1);
                    self.update(index, bytes as u64, bytes, ptr::null())
                }
                Kind::Sampler(sampler) => {
                    self.set_handle(index, UNKNOWN_ARGUMENT, sampler.handle.raw())
                }
                Kind::Image { pixels, .. } => self.set_memory(index, Some(&pixels.memory)),
                _ => self.set_null(index),
            }
        }
    }

    /// Passes a number.
    ///
    /// # Safety
    /// The parameter has the number's type, and no other thread uses this object.
    #[inline]
    pub(super) unsafe fn set_number(&self, index: usize, number: Number) -> Result<()> {
        let bytes = number.bits.to_ne_bytes();
        let size = number.scalar.size();
        let low = if cfg!(target_endian = "big") {
            8 - size
        } else {
            0
        };
        // SAFETY: the pointer is to the number's low bytes, and the caller vouches for its type and for exclusive use of
        // this object.
        unsafe { self.update(index, number.bits, size, bytes[low..].as_ptr()) }
    }

    /// Passes empty memory: as a null pointer, or as a placeholder buffer if the driver refuses those.
    ///
    /// # Safety
    /// The parameter is a `global` or `constant` pointer, and no other thread uses this object.
    #[cold]
    unsafe fn set_empty(&self, index: usize, region: &Region) -> Result<()> {
        let buffer = region.device().driver().empty_buffer()?;
        // SAFETY: the caller guarantees that the parameter is a pointer, and that no other thread uses this
        // object.
        unsafe { self.set_memory(index, buffer) }
    }

    /// Passes `None` as a null pointer, or fails if the driver refuses those. No placeholder can stand for
    /// `None`, since the kernel would take it for memory that it may use.
    ///
    /// # Safety
    /// The parameter is a `global` or `constant` pointer, and no other thread uses this object.
    unsafe fn set_null(&self, index: usize) -> Result<()> {
        // SAFETY: the caller guarantees that the parameter is a pointer, and that no other thread uses this
        // object.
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

    /// Passes a memory object, or a null pointer.
    ///
    /// # Safety
    /// `memory` suits the parameter, and no other thread uses this object.
    #[inline]
    pub(super) unsafe fn set_memory(&self, index: usize, memory: Option<&Memory>) -> Result<()> {
        let (identity, handle) = memory.map_or((0, ptr::null_mut()), |m| (m.serial(), m.raw()));
        // SAFETY: the caller guarantees that `memory` suits the parameter, and that no other thread uses this
        // object.
        unsafe { self.set_handle(index, identity, handle) }
    }

    /// Passes the grid to a kernel that runs its work-groups as loops, unless the driver already has the same one.
    ///
    /// # Safety
    /// The parameter is the kernel's last, which has the type `clbind_grid`, and no other thread uses this object.
    pub(super) unsafe fn set_grid(&self, index: usize, grid: &[u64; GRID_NUMBERS]) -> Result<()> {
        let last = &self.last_arguments[index..index + GRID_NUMBERS];
        if last
            .iter()
            .zip(grid)
            .all(|(last, &number)| last.load(Relaxed) == number)
        {
            return Ok(());
        }
        // No local size is this large, so the next launch sets the grid again if the driver fails now.
        last.iter()
            .for_each(|it| it.store(UNKNOWN_ARGUMENT, Relaxed));
        // SAFETY: the array has the parameter's layout, and the caller guarantees that no other thread uses this object.
        unsafe {
            self.handle
                .set(index, size_of_val(grid), grid.as_ptr().cast())
        }?;
        last.iter()
            .zip(grid)
            .for_each(|(it, &number)| it.store(number, Relaxed));
        Ok(())
    }

    /// Passes the handle of a memory object or a sampler, which `identity` tells from all other arguments.
    ///
    /// # Safety
    /// `handle` is null or live, it suits the parameter, and no other thread uses this object.
    #[inline]
    unsafe fn set_handle(&self, index: usize, identity: u64, handle: Raw) -> Result<()> {
        // SAFETY: the pointer is to a local handle of the given size, and the caller vouches for the handle and
        // for exclusive use of this object.
        unsafe {
            self.update(
                index,
                identity,
                size_of::<Raw>(),
                (&raw const handle).cast(),
            )
        }
    }

    /// Sets an argument, unless `identity` shows that the driver already has the same one.
    ///
    /// # Safety
    /// `value` is null or valid for `bytes`, what it holds suits the parameter, and no other thread uses this
    /// object.
    #[inline]
    unsafe fn update(
        &self,
        index: usize,
        identity: u64,
        bytes: usize,
        value: *const u8,
    ) -> Result<()> {
        let last = &self.last_arguments[index];
        if identity == UNKNOWN_ARGUMENT || last.load(Relaxed) != identity {
            last.store(UNKNOWN_ARGUMENT, Relaxed);
            // SAFETY: the caller vouches for `value`, and guarantees that no other thread uses this object.
            unsafe { self.handle.set(index, bytes, value) }?;
            last.store(identity, Relaxed);
        }
        Ok(())
    }
}
