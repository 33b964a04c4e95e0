//! Decides whether a launch may run a checked kernel's lean variant, the program that leaves out some run-time
//! checks. The launch's lengths, integer arguments and grid must prove that none of those checks could fail.

use super::argument::{Argument, Kind};
use crate::Device;
use crate::build::{Checks, KernelObject, Verdict};
use crate::driver::Range;
use crate::lock::lock;
use clbind_checker::{Overlap, PossibleRace};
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
    let is_restrict_broken = condition.has_restrict && overlaps(arguments).next().is_some();
    if is_beyond_proofs(device, object, range, arguments) || is_restrict_broken {
        return Verdict::Fallback(Variant::Full);
    }
    let value = |known| value_of(known, device, range, arguments);
    condition.verdict(checks, &mut lock(&object.verdicts), value)
}

/// Calls `use_of` with the objects for which a launch's numbers do not rule out a data race. It returns `None` if the program has no
/// proof that holds for such a launch.
pub(super) fn with_possible_races<T>(
    device: &Device,
    object: &KernelObject,
    range: &Range,
    arguments: &[Argument<'_>],
    use_of: impl FnOnce(&[PossibleRace]) -> T,
) -> Option<T> {
    let checks = object.checks.as_ref()?;
    let condition = checks.condition.as_ref();
    let condition = condition.filter(|_| !is_beyond_proofs(device, object, range, arguments))?;
    let overlaps = Vec::from_iter(overlaps(arguments));
    let value = |known| value_of(known, device, range, arguments);
    let verdicts = &mut lock(&object.race_verdicts);
    Some(use_of(
        condition.possible_races(checks, verdicts, value, &overlaps),
    ))
}

/// Returns one of a launch's numbers.
#[inline]
fn value_of(known: Known, device: &Device, range: &Range, arguments: &[Argument<'_>]) -> i128 {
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
}

/// Whether a launch breaks something that all proofs assume.
#[inline]
fn is_beyond_proofs(
    device: &Device,
    object: &KernelObject,
    range: &Range,
    arguments: &[Argument<'_>],
) -> bool {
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
    (0..3).any(is_far) || has_placeholder
}

#[cold]
fn has_empty_memory(arguments: &[Argument<'_>]) -> bool {
    arguments.iter().any(|argument| match argument.0 {
        Kind::Device { region, .. } => region.bytes() == 0,
        Kind::Host(host) => host.len == 0,
        _ => false,
    })
}

/// Returns each pair of arguments that share device memory which may be written.
pub(super) fn overlaps<'a>(arguments: &'a [Argument<'_>]) -> impl Iterator<Item = Overlap> + 'a {
    let numbered = arguments.iter().enumerate();
    let regions = numbered.filter_map(|(position, argument)| match argument.0 {
        Kind::Device { region, writes, .. } => Some((position, region, writes)),
        _ => None,
    });
    regions.clone().flat_map(move |(first, a, a_writes)| {
        let others = regions.clone().filter(move |&(second, b, b_writes)| {
            first < second && (a_writes || b_writes) && a.overlaps(b)
        });
        others.map(move |(second, b, _)| Overlap {
            parameters: [first, second],
            has_same_start: a.range().start == b.range().start,
        })
    })
}
