//! Decides whether a launch may run a checked kernel's lean variant, the program that leaves out some run-time
//! checks. The launch's lengths, integer arguments and grid must prove that none of those checks could fail.

use super::argument::{Argument, Kind};
use crate::Device;
use crate::build::{Checks, KernelObject, Verdict};
use crate::driver::Range;
use crate::lock::lock;
use clbind_model::checks::{Known, Variant};

/// Decides whether the checked program of `object` may run with these arguments, or another variant must. A
/// program that leaves out some checks may run only if the launch's lengths, integer arguments and grid prove them needless.
/// One that has all checks always may.
#[inline(never)]
pub(super) fn decide(
    device: &Device,
    object: &KernelObject,
    checks: &Checks,
    range: &Range,
    arguments: &[Argument<'_>],
) -> Verdict {
    let Some(condition) = &checks.condition else {
        return Verdict::Safe { uncleared: 0 };
    };
    let value = |known| {
        let number = match known {
            Known::Integer {
                parameter,
                offset,
                scalar,
            } => {
                return arguments[parameter]
                    .integer_at(offset as usize, scalar)
                    .value();
            }
            Known::Length(parameter) => arguments[parameter].bytes(range) as usize,
            Known::Side(parameter, axis) => arguments[parameter].extent(axis),
            Known::Flags(parameter) => arguments[parameter].extent(0),
            Known::Dimensions => range.dimensions,
            Known::GlobalSize(d) => range.global[d],
            Known::GlobalOffset(d) => range.offset[d],
            Known::LeastLocalSize(d) => range.local.map_or(1, |local| local[d]),
            Known::MostLocalSize(d) => range.local.map_or(
                range.global[d].min(device.limits().max_local_size[d]),
                |local| local[d],
            ),
        };
        number as i128
    };
    let workarounds = &device.info().workarounds;
    // Some drivers compute a work-item's id as a signed 32-bit integer, and so do the lean variant's own loops.
    let is_far = |d: usize| {
        range.offset[d] + range.global[d] > i32::MAX as usize
            && (range.offset[d] > 0
                || workarounds.truncates_grids_to_32_bits
                || object.layout.is_some())
    };
    // The proof assumes that empty memory is passed as a null pointer. That is false on a driver that refuses null
    // buffers, and gets a placeholder buffer instead.
    let has_placeholder = workarounds.refuses_null_buffers && has_empty_memory(arguments);
    if (0..3).any(is_far) || has_placeholder || condition.has_restrict && has_alias(arguments) {
        return Verdict::Fallback(Variant::Full);
    }
    condition.verdict(checks, &mut lock(&object.verdicts), value)
}

#[cold]
fn has_empty_memory(arguments: &[Argument<'_>]) -> bool {
    arguments.iter().any(|argument| match argument.0 {
        Kind::Device { region, .. } => region.bytes() == 0,
        Kind::Host(host) => host.len == 0,
        _ => false,
    })
}

/// Whether some device memory that may be written overlaps another argument.
fn has_alias(arguments: &[Argument<'_>]) -> bool {
    let regions = arguments.iter().filter_map(|argument| match argument.0 {
        Kind::Device { region, writes, .. } => Some((region, writes)),
        _ => None,
    });
    let overlaps = |region| {
        regions
            .clone()
            .filter(|other| other.0.overlaps(region))
            .count()
    };
    regions
        .clone()
        .any(|(region, writes)| writes && overlaps(region) > 1)
}
