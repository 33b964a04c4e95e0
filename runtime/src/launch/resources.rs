//! The checks of arguments against their device. Drivers skip some of them, or abort.

use super::argument::{Argument, Kind};
use crate::Device;
use crate::build::KernelObject;
use crate::driver::Range;
use crate::error::{Result, error};
use crate::memory::allocation_size;
use clbind_model::{Passing, Space};

/// Fails if an argument belongs to another device, or if the arguments exceed the device's limits.
#[inline]
pub(super) fn check(
    device: &Device,
    object: &KernelObject,
    range: &Range,
    arguments: &[Argument<'_>],
) -> Result<()> {
    let mut local_bytes = u128::from(object.local_memory);
    let mut constants = 0;
    for ((name, passing), argument) in object.parameters.iter().zip(arguments) {
        let bytes = match &argument.0 {
            Kind::Value(..) => continue,
            Kind::Device { region, .. } => {
                device.check_owns(region.device()).map(|()| region.bytes())
            }
            uncommon => check_uncommon(device, passing, uncommon, range, &mut local_bytes),
        };
        let bytes = bytes.map_err(|error| error.in_parameter(name))?;
        if matches!(passing, Passing::Pointer(p) if p.space == Space::Constant) {
            constants += 1;
            check_constant(device, name, bytes, constants)?;
        }
    }
    if local_bytes > device.limits().local_memory.into() {
        let parts = parts_of_local_memory(object, range, arguments);
        return Err(error!(
            Limit,
            "a work-group needs {local_bytes} bytes of local memory ({parts}), but `{device}` has {}. \
             Use smaller work-groups or tiles, or `global` memory.",
            device.limits().local_memory
        ));
    }
    Ok(())
}

/// Checks an argument that is neither a value nor device memory, and adds local memory to `local_bytes`.
/// Returns the size of host memory in bytes, and otherwise 0.
///
/// This is a separate function so that [`check`] needs no jump table.
#[inline(never)]
fn check_uncommon(
    device: &Device,
    passing: &Passing<()>,
    kind: &Kind<'_>,
    range: &Range,
    local_bytes: &mut u128,
) -> Result<usize> {
    match *kind {
        Kind::Local(count, element) => {
            let bytes = count.len(range.local).saturating_mul(element.size as u128);
            let start = local_bytes.next_multiple_of(element.align as u128);
            *local_bytes = start.saturating_add(bytes).min(u128::MAX >> 1);
        }
        Kind::Host(host) => return allocation_size(device, host.len as u128, host.element.size),
        Kind::Image { pixels, .. } => {
            device.check_owns(&pixels.device)?;
            if let Passing::Image(_, access) = *passing {
                pixels.check_access(access)?;
            }
        }
        Kind::Sampler(sampler) => device.check_owns(&sampler.device)?,
        Kind::Value(..) | Kind::Number(_) | Kind::Device { .. } | Kind::Null => {}
    }
    Ok(0)
}

/// Fails if a `constant` argument is too large, or if its `ordinal` among such arguments is past the device's
/// limit.
fn check_constant(device: &Device, name: &str, bytes: usize, ordinal: usize) -> Result<()> {
    let limit = device.limits().constant_memory;
    let most = device.info().max_constant_arguments;
    if bytes as u64 > limit {
        return Err(error!(
            Limit,
            "`{name}` has {bytes} bytes, but `{device}` allows {limit} in `constant` memory. Pass \
             less, or make the parameter `global const`."
        ));
    }
    if ordinal > most {
        return Err(error!(
            Limit,
            "`{name}` is `constant` argument number {ordinal}, but `{device}` allows {most}. Make \
             some of them `global const`."
        ));
    }
    Ok(())
}

/// Lists what takes up a work-group's local memory, for an error message.
#[cold]
fn parts_of_local_memory(
    object: &KernelObject,
    range: &Range,
    arguments: &[Argument<'_>],
) -> String {
    let mut parts = Vec::new();
    for ((name, _), argument) in object.parameters.iter().zip(arguments) {
        if let Kind::Local(count, element) = argument.0 {
            let bytes = count.len(range.local).saturating_mul(element.size as u128);
            parts.push(format!("{bytes} for `{name}`"));
        }
    }
    if object.local_memory > 0 {
        parts.push(format!("{} of the kernel's own", object.local_memory));
    }
    parts.join(", ")
}
