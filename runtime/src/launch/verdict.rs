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
    if is_beyond_proofs(device, object, range, arguments) {
        return Verdict::Fallback(Variant::Full);
    }
    if condition.has_restrict && overlaps(arguments).next().is_some() {
        return Verdict::Fallback(condition.without_restrict());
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

/// Returns each pair of arguments that share memory which may be written.
pub(super) fn overlaps<'a>(arguments: &'a [Argument<'_>]) -> impl Iterator<Item = Overlap> + 'a {
    let numbered = arguments.iter().enumerate();
    let memory = numbered.filter(|(_, it)| matches!(it.0, Kind::Device { .. } | Kind::Host(_)));
    memory.clone().flat_map(move |(first, a)| {
        let later = memory.clone().filter(move |&(second, _)| first < second);
        later.filter_map(move |(second, b)| {
            Some(Overlap {
                parameters: [first, second],
                has_same_start: start_together(a, b)?,
            })
        })
    })
}

/// If two arguments share memory which may be written, returns whether they start at the same byte.
#[inline]
fn start_together(first: &Argument<'_>, second: &Argument<'_>) -> Option<bool> {
    match (first.0, second.0) {
        (
            Kind::Device {
                region: a,
                writes: a_writes,
                ..
            },
            Kind::Device {
                region: b,
                writes: b_writes,
                ..
            },
        ) => ((a_writes || b_writes) && a.overlaps(b)).then(|| a.range().start == b.range().start),
        // Host memory that may be written is shared only through `#[same_as]`.
        (Kind::Host(a), Kind::Host(b)) => {
            ((a.writes || b.writes) && a.len > 0 && first.is_same_memory_as(second)).then_some(true)
        }
        _ => None,
    }
}
