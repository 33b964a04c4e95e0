//! A driver's kernel object, and the setting of its arguments.

use super::argument::{Argument, Kind};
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
        Ok(Self {
            max_group_size: handle.max_group_size(device.id())?,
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
        let (handle, number): (Raw, [u8; 8]);
        let (identity, bytes, value): (u64, usize, *const u8) = match argument.0 {
            Kind::Value(bytes, _) => (UNKNOWN, bytes.len(), bytes.as_ptr().cast()),
            Kind::Number(n) => {
                number = n.bits.to_ne_bytes();
                let size = n.scalar.size();
                let low = if cfg!(target_endian = "big") {
                    8 - size
                } else {
                    0
                };
                (n.bits, size, number[low..].as_ptr())
            }
            // OpenCL refuses a size of 0.
            Kind::Local(count, element) => {
                let bytes = (count.len(range.local) as usize * element.size).max(1);
                (bytes as u64, bytes, ptr::null())
            }
            Kind::Sampler(sampler) => {
                handle = sampler.handle.raw();
                (UNKNOWN, size_of::<Raw>(), (&raw const handle).cast())
            }
            kind => {
                let memory = memory_of(kind);
                handle = memory.map_or(ptr::null_mut(), Memory::raw);
                (
                    memory.map_or(0, Memory::serial),
                    size_of::<Raw>(),
                    (&raw const handle).cast(),
                )
            }
        };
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

#[inline]
fn memory_of(kind: Kind<'_>) -> Option<&Memory> {
    match kind {
        Kind::Device { region, .. } => match region.binding() {
            Binding::Direct(memory) => memory,
            Binding::ThroughCopy => None,
        },
        Kind::Image { pixels, .. } => Some(&pixels.memory),
        _ => None,
    }
}
