//! What the launch of a checked program adds: its own conditions, the lengths, and a record.

use super::argument::{Argument, Kind};
use crate::build::{Checks, Kernel, KernelObject};
use crate::driver::{Memory, Range};
use crate::error::{Result, error};
use clbind_model::checks::Channels;
use clbind_model::{Number, Scalar};
use std::sync::LazyLock;

/// Whether `CLBIND_DEBUG` has the word `bounds`.
pub(super) static DEBUGS_BOUNDS: LazyLock<bool> = LazyLock::new(|| {
    let setting = std::env::var("CLBIND_DEBUG").unwrap_or_default();
    setting.split([',', ' ']).any(|word| word == "bounds")
});

/// Fails if the kernel would write what it may not, or take an image for another type.
#[inline(never)]
pub(super) fn check_uses(
    checks: &Checks,
    kernel: &Kernel,
    is_checked_function: bool,
    arguments: &[Argument<'_>],
) -> Result<()> {
    for ((argument, parameter), (used, write)) in
        arguments.iter().zip(kernel.parameters).zip(&checks.uses)
    {
        let name = parameter.name;
        let may_be_written = match argument.0 {
            Kind::Device { writes, .. } | Kind::Image { writes, .. } => writes,
            Kind::Host(host) => host.writes,
            _ => true,
        };
        if let Some(write) = write
            .as_ref()
            .filter(|_| !may_be_written && is_checked_function)
        {
            return Err(error!(Unsupported, "it cannot be checked: {write}"));
        }
        if is_checked_function
            && parameter
                .passing
                .element()
                .is_some_and(|shape| shape.has_uneven_union)
        {
            return Err(error!(
                Unsupported,
                "it cannot be checked: `{name}` holds a union whose fields do not all fill it. Pad them to one size."
            ));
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
    /// Sets what a checked program takes after the kernel's own `arguments`.
    ///
    /// # Safety
    /// The object is of a checked program, and no other thread uses it.
    pub(super) unsafe fn set_bounds(
        &self,
        arguments: &[Argument<'_>],
        range: &Range,
        (records, slot): (&Memory, u32),
    ) -> Result<()> {
        let number = |scalar, bits| Argument(Kind::Number(Number { scalar, bits }));
        let bounds = arguments.iter().filter_map(|argument| {
            Some(match argument.0 {
                Kind::Device { region, .. } => number(Scalar::Ulong, region.bytes() as u64),
                Kind::Local(count, element) => number(
                    Scalar::Ulong,
                    count.len(range.local) as u64 * element.size as u64,
                ),
                // Host memory has been replaced by a copy.
                Kind::Null | Kind::Host(_) => number(Scalar::Ulong, 0),
                Kind::Sampler(sampler) => number(Scalar::Uint, sampler.flags.into()),
                Kind::Value(..) | Kind::Number(_) | Kind::Image { .. } => return None,
            })
        });
        let mut index = arguments.len();
        // SAFETY: the checker gave the program these parameters, in this order.
        unsafe {
            for bound in bounds {
                self.set(index, &bound, range)?;
                index += 1;
            }
            self.set_memory(index, Some(records))?;
            self.set(index + 1, &number(Scalar::Uint, slot.into()), range)
        }
    }
}
