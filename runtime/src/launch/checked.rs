//! The extra steps in the launch of a checked program: validating how the kernel uses its arguments, and passing
//! their lengths and a buffer in which the device reports a failed check.

use super::argument::{Argument, Kind};
use super::group_loops;
use crate::Device;
use crate::build::{Checks, KernelObject, KernelSignature};
use crate::driver::{Memory, Range};
use crate::error::{Result, error};
use clbind_model::checks::Channels;
use clbind_model::{ImageKind, Number, Scalar};

/// Fails if the kernel may write an argument that is read-only, or uses an image's channels as another type than they have.
#[inline(never)]
pub(super) fn check_uses(
    checks: &Checks,
    kernel: &KernelSignature,
    is_checked_function: bool,
    arguments: &[Argument<'_>],
) -> Result<()> {
    for ((argument, parameter), used) in arguments.iter().zip(kernel.parameters).zip(&checks.uses) {
        let name = parameter.name;
        let may_be_written = match argument.0 {
            Kind::Device { writes, .. } | Kind::Image { writes, .. } => writes,
            Kind::Host(host) => host.writes,
            _ => true,
        };
        if let Some(write) = used
            .refusal_of_write
            .as_ref()
            .filter(|_| !may_be_written && is_checked_function)
        {
            return Err(error!(Unsupported, "it cannot be checked: {write}"));
        }
        let Kind::Image { pixels, .. } = argument.0 else {
            continue;
        };
        let has = pixels.memory.channels()?;
        if let Some((_, function)) = used.channels.iter().find(|(needs, _)| *needs != has) {
            let (kind, suffix) = match has {
                Channels::Float => ("floats", "f"),
                Channels::Signed => ("signed integers", "i"),
                Channels::Unsigned => ("unsigned integers", "ui"),
            };
            return Err(error!(
                InvalidArgument,
                "the kernel calls `{function}` on `{name}`, whose channels are {kind}. Use another \
                 `ChannelType`, or `read_image{suffix}` and `write_image{suffix}`."
            ));
        }
    }
    Ok(())
}

impl KernelObject {
    /// Sets the extra arguments that a checked program takes after the kernel's own `arguments`: the sizes and
    /// sampler flags that its checks need, and then `record`, the buffer and the slot in which it reports a failed
    /// check. A program that runs its work-groups as loops takes the grid last.
    ///
    /// # Safety
    /// The object is of a checked program, `record` is given only if that program has checks that can fault,
    /// and no other thread uses the object.
    pub(super) unsafe fn set_bounds(
        &self,
        device: &Device,
        arguments: &[Argument<'_>],
        range: &Range,
        record: Option<(&Memory, u32)>,
    ) -> Result<()> {
        let number = |scalar, bits| Argument(Kind::Number(Number { scalar, bits }));
        let is_checked = self
            .checks
            .as_ref()
            .is_some_and(|checks| checks.checks_kernel);
        let numbers = arguments.iter().filter(|argument| match argument.0 {
            _ if !is_checked => false,
            Kind::Image { pixels, .. } => pixels.kind == ImageKind::Image1dBuffer,
            kind => matches!(kind, Kind::Sampler(_)),
        });
        let pointers = arguments.iter().filter(|argument| match argument.0 {
            Kind::Local(..) if self.layout.is_some() => true,
            Kind::Device { .. } | Kind::Local(..) | Kind::Null => is_checked && record.is_some(),
            _ => false,
        });
        let numbers = numbers.map(|it| number(Scalar::Uint, it.extent(0) as u64));
        let mut index = arguments.len();
        // SAFETY: the checker gave the program these parameters, in this order. Host memory has
        // been replaced by a copy.
        unsafe {
            for bound in numbers.chain(pointers.map(|it| number(Scalar::Ulong, it.bytes(range)))) {
                self.set(index, &bound, range)?;
                index += 1;
            }
            if let Some((records, slot)) = record {
                self.set_memory(index, Some(records))?;
                self.set(index + 1, &number(Scalar::Uint, slot.into()), range)?;
                index += 2;
            }
            if self.layout.is_some() {
                self.set_grid(index, &group_loops::grid_argument(device, self, range))?;
            }
        }
        Ok(())
    }
}
