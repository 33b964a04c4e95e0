//! The extra steps in the launch of a checked program: validating how the kernel uses its arguments, and passing
//! their lengths, their offsets and a buffer in which the device reports a failed check.

use super::argument::{Argument, Kind};
use super::submit::Launch;
use super::{Rule, group_loops};
use crate::Device;
use crate::build::{Checks, KernelObject, KernelSignature};
use crate::driver::{Memory, Range};
use crate::error::{Result, error};
use crate::memory::{Binding, Region};
use clbind_model::checks::{Channels, ExtraParameter, OFFSETS_CLASS, Variant};
use clbind_model::instruments::NOT_WATCHED;
use clbind_model::{Number, Passing, Scalar, Space};

/// Returns the variant with the fewest checks that can take these arguments without a copy.
#[inline]
pub(super) fn first_variant(device: &Device, arguments: &[Argument<'_>]) -> Variant {
    let always_takes_offsets = device.info().workarounds.group_loops.is_some();
    if always_takes_offsets || arguments.iter().all(|it| it.offset() == 0) {
        Variant::Lean
    } else {
        Variant::Partial(OFFSETS_CLASS)
    }
}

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
        if let Some(write) = used
            .refusal_of_write
            .as_ref()
            .filter(|_| !argument.may_be_written() && is_checked_function)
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

/// Fails if `#[same_as]` lends memory for writing that the kernel also takes as `constant`, which a compiler assumes never changes.
/// Only a loaded kernel can do that, since the macro refuses it otherwise.
pub(super) fn refuse_written_constants(
    object: &KernelObject,
    rules: &[Rule],
    arguments: &[Argument<'_>],
) -> Result<()> {
    let shared = rules.iter().map_while(|rule| match *rule {
        Rule::SameAs {
            argument, source, ..
        } => Some((argument, source)),
        _ => None,
    });
    for (argument, source) in shared {
        let (name, passing) = &object.parameters[argument];
        if matches!(passing, Passing::Pointer(it) if it.space == Space::Constant)
            && arguments[source].may_be_written()
        {
            return Err(error!(
                Mismatch,
                "kernel `{}`: `{name}` has `#[same_as]`, but is `constant` memory, which must not change. Make it `global const`.",
                object.name
            ));
        }
    }
    Ok(())
}

/// The value for [`ExtraParameter::FirstItem`], which wraps as the kernel's own arithmetic does.
fn first_item(range: &Range) -> u64 {
    let dimensions = range.global.iter().zip(range.offset).rev();
    dimensions.fold(0, |rows: u64, (&size, offset)| {
        rows.wrapping_mul(size as u64).wrapping_add(offset as u64)
    })
}

impl KernelObject {
    /// Sets the arguments that a checked program takes after the kernel's own `arguments`. `record` is the buffer and
    /// the slot in which it reports a failed check.
    ///
    /// # Safety
    /// `checks` are the object's, `record` is given if that program has checks that can fault, the launch has the
    /// shadows that the program asks for, no argument needs a copy, and no other thread uses the object.
    pub(super) unsafe fn set_extra_arguments(
        &self,
        device: &Device,
        checks: &Checks,
        arguments: &[Argument<'_>],
        launch: &Launch<'_>,
        record: Option<(&Memory, u32)>,
    ) -> Result<()> {
        let range = launch.range;
        let instruments = launch.instruments;
        for (index, &parameter) in (arguments.len()..).zip(&checks.extra_parameters) {
            // SAFETY: each argument has the type that the checker documents for its parameter, and the caller
            // guarantees that no other thread uses the object.
            unsafe {
                let set = |scalar, bits| self.set_number(index, Number { scalar, bits });
                match parameter {
                    ExtraParameter::Extent(of) => set(Scalar::Uint, arguments[of].extent(0) as u64),
                    ExtraParameter::Length(of) => set(Scalar::Ulong, arguments[of].bytes(range)),
                    ExtraParameter::Offset(of) => set(Scalar::Ulong, arguments[of].offset()),
                    ExtraParameter::Uncleared => set(Scalar::Uint, launch.uncleared.into()),
                    ExtraParameter::Records => self.set_memory(index, record.map(|it| it.0)),
                    ExtraParameter::RecordIndex => {
                        set(Scalar::Uint, record.map_or(0, |it| it.1.into()))
                    }
                    ExtraParameter::ShadowMemory => {
                        let buffer = instruments.and_then(|it| it.shadows.as_ref());
                        let memory = match buffer.and_then(|it| it.region().start()) {
                            Some((memory, _)) => Some(memory),
                            None => device.driver().empty_buffer()?,
                        };
                        self.set_memory(index, memory)
                    }
                    ExtraParameter::ShadowStart(of) => set(
                        Scalar::Ulong,
                        instruments.map_or(NOT_WATCHED, |it| it.starts[of]),
                    ),
                    ExtraParameter::WholeSize(of) => set(Scalar::Ulong, range.global[of] as u64),
                    ExtraParameter::FirstItem => set(Scalar::Ulong, first_item(range)),
                    ExtraParameter::LoopLimit => set(
                        Scalar::Ulong,
                        instruments.map_or(u64::MAX, |it| it.loop_limit),
                    ),
                    ExtraParameter::Grid => {
                        self.set_grid(index, &group_loops::grid_argument(device, self, range))
                    }
                }?;
            }
        }
        Ok(())
    }

    /// Returns how the kernel gets a region as the argument at this index.
    #[inline]
    pub(super) fn binding<'r>(&self, index: usize, region: &'r Region) -> Binding<'r> {
        match self.offset_alignment(index) {
            Some(alignment) if !region.is_whole() => {
                region.binding_with_offset(alignment, self.room_for(index, region.device()))
            }
            _ => region.binding(),
        }
    }

    /// Returns the most bytes that the buffer of the argument at this index may have. A device's `constant` memory may have to
    /// hold all such arguments at once.
    fn room_for(&self, index: usize, device: &Device) -> u64 {
        let is_constant = |(_, passing): &&(_, Passing<()>)| matches!(passing, Passing::Pointer(it) if it.space == Space::Constant);
        match is_constant(&&self.parameters[index]) {
            true => {
                device.limits().constant_memory
                    / self.parameters.iter().filter(is_constant).count() as u64
            }
            false => u64::MAX,
        }
    }

    /// If the kernel can be given the whole buffer of a view at this index, returns the number of which the view's offset
    /// must be a multiple.
    #[inline]
    pub(super) fn offset_alignment(&self, index: usize) -> Option<u64> {
        self.checks.as_ref()?.uses.get(index)?.offset_alignment
    }
}
