//! The warnings of a debug build, about the first launch of each checked kernel.

use super::Argument;
use crate::Device;
use crate::build::Checks;
use crate::debug::print_once;
use crate::driver::Range;
use crate::error::counted;
use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;

/// How many launches of a kernel are looked at, if each is too large to watch.
const MAX_INSPECTIONS: u8 = 8;

/// The most work-items that are watched for a warning.
const MAX_ITEMS: usize = 1 << 22;

/// The most bytes of written arguments that are watched for a warning.
const MAX_WRITTEN_BYTES: u64 = 32 << 20;

/// The most bytes of shadow memory that are taken for a warning.
const MAX_SHADOW_BYTES: u64 = 256 << 20;

/// Whether no launch of a program has been proved or watched yet.
#[inline]
pub(super) fn are_due(checks: &Checks) -> bool {
    checks.inspections.load(Relaxed) < MAX_INSPECTIONS
}

/// Returns whether this launch is to be looked at. If so, it warns of a grid that does not suit the kernel.
pub(super) fn inspect(checks: &Checks, kernel: &str, range: &Range, caller: &Location<'_>) -> bool {
    let count = |count| (count < MAX_INSPECTIONS).then_some(count + 1);
    let is_due = checks
        .inspections
        .fetch_update(Relaxed, Relaxed, count)
        .is_ok();
    if let Some(mistake) = checks
        .dimensions
        .filter(|_| is_due)
        .and_then(|it| mistake_of_grid(it, range))
    {
        let text =
            format!("clbind: warning: kernel `{kernel}`: {mistake}\n  = launched at {caller}");
        print_once(format!("{kernel} {caller}"), &text);
    }
    is_due
}

/// Says how a grid fails to suit a kernel that asks for ids in these dimensions, which are given as bits.
fn mistake_of_grid(asked: u8, range: &Range) -> Option<String> {
    let highest = asked.checked_ilog2()? as usize;
    if highest >= range.dimensions {
        let count = counted(range.dimensions, "dimension");
        return Some(format!(
            "it asks for ids in dimension {highest}, but its grid has {count}, so those are always 0. Give the grid a size there, even if that is 1"
        ));
    }
    let ignored = (1..range.dimensions).find(|&d| range.global[d] > 1 && asked >> d & 1 == 0)?;
    Some(format!(
        "its grid has a size of {} in dimension {ignored}, where it asks for no id, so those work-items all do the same",
        range.global[ignored]
    ))
}

/// Whether a launch that `may_race` is small enough to watch. If it is not, a later one may be.
pub(super) fn is_worth_watching(
    checks: &Checks,
    may_race: bool,
    range: &Range,
    arguments: &[Argument<'_>],
) -> bool {
    let items = range.global.into_iter().fold(1, usize::saturating_mul);
    let pairs = arguments.iter().zip(&checks.uses);
    let written = pairs.filter(|(_, used)| used.refusal_of_write.is_some());
    let is_small = items <= MAX_ITEMS
        && written.map(|(it, _)| it.bytes(range)).sum::<u64>() <= MAX_WRITTEN_BYTES;
    if is_small || !may_race {
        checks.inspections.store(MAX_INSPECTIONS, Relaxed);
    }
    is_small && may_race
}

/// Whether watching a launch watches something, and cannot change its outcome. `plain` is the grid that it has otherwise.
pub(super) fn is_harmless(
    device: &Device,
    plain: &Range,
    watched: &Range,
    shadow_bytes: u128,
) -> bool {
    let room = MAX_SHADOW_BYTES.min(device.limits().global_memory / 16);
    let has_same_groups =
        plain.global == watched.global && plain.local.is_none_or(|it| watched.local == Some(it));
    has_same_groups && (1..=room.into()).contains(&shadow_bytes)
}
