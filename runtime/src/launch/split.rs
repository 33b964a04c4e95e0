//! The local size of a launch that states none, and the parts that this may cut the grid into.

use super::geometry::dividing_local_size;
use crate::build::{KernelObject, PREFERRED_GROUP_SIZE};
use crate::driver::Range;
use crate::{Device, Result};

/// Below this, a second launch costs more than small work-groups do.
const MIN_ITEMS: usize = 1 << 13;

/// The local sizes that serve every grid where each new one is compiled for.
const FIXED_SIZES: [usize; 3] = [PREFERRED_GROUP_SIZE, 32, 1];

/// Calls `launch` with ranges that together are `range`. There are several only if the kernel
/// cannot tell.
#[inline]
pub(super) fn for_each_part(
    device: &Device,
    kernel: &KernelObject,
    range: &Range,
    mut launch: impl FnMut(&Range) -> Result<()>,
) -> Result<()> {
    if range.local.is_some() {
        return launch(range);
    }
    match (
        device.info().workarounds.work_group_stack,
        kernel.may_be_split,
    ) {
        (Some(_), true) => in_fixed_sizes(device, kernel, range, launch),
        (Some(_), false) => launch(&in_small_groups(device, kernel, range)),
        (None, true) => match in_two(device, kernel, range) {
            Some(parts) => parts.iter().try_for_each(launch),
            None => launch(range),
        },
        (None, false) => launch(range),
    }
}

/// Cuts one dimension into runs of the [`FIXED_SIZES`].
#[inline]
fn in_fixed_sizes(
    device: &Device,
    kernel: &KernelObject,
    range: &Range,
    mut launch: impl FnMut(&Range) -> Result<()>,
) -> Result<()> {
    let (limits, sides) = (device.limits(), range.global);
    let longest = if sides[2] > sides[1] { 2 } else { 1 };
    let d = if sides[0] >= 64.min(sides[longest]) {
        0
    } else {
        longest
    };
    let across = sides[(d + 1) % 3] * sides[(d + 2) % 3];
    let mut part = *range;
    let mut rest = sides[d];
    for size in FIXED_SIZES {
        let size = size
            .min(kernel.preferred_group_size)
            .min(limits.max_local_size[d])
            .max(1);
        let groups = rest / size;
        let is_short_tail = rest < sides[d] && rest * across < PREFERRED_GROUP_SIZE;
        if groups == 0 || size > 1 && (groups * across < limits.compute_units || is_short_tail) {
            continue;
        }
        let mut local = [1; 3];
        (local[d], part.global[d]) = (size, groups * size);
        part.local = Some(local);
        launch(&part)?;
        part.offset[d] += groups * size;
        rest -= groups * size;
    }
    Ok(())
}

/// The driver's own choice could be thousands of work-items, which overflow its stack.
fn in_small_groups(device: &Device, kernel: &KernelObject, range: &Range) -> Range {
    let (limits, items) = (device.limits(), range.global.iter().product::<usize>());
    let most = kernel.preferred_group_size;
    let room = most.min(items / limits.compute_units.max(1)).max(1);
    let choose = || dividing_local_size(range.global, room, limits.max_local_size);
    Range {
        local: (items > most).then(choose),
        ..*range
    }
}

/// Whole work-groups and a tail, if they will be faster. A local size must divide the global size,
/// so a driver runs a prime count in work-groups of one.
#[inline]
fn in_two(device: &Device, kernel: &KernelObject, range: &Range) -> Option<[Range; 2]> {
    let (full, limits) = (kernel.preferred_group_size, device.limits().max_local_size);
    if range.global.iter().product::<usize>() < MIN_ITEMS
        || 4 * largest_group(range.global, full, limits) >= 3 * full
    {
        return None;
    }
    // A work-group spans the first dimensions as far as they fit, and the next one is cut.
    let (mut local, mut room) = ([1; 3], full);
    for d in 0..range.dimensions {
        local[d] = room.min(limits[d]).min(range.global[d]).max(1);
        room /= local[d];
        let rest = range.global[d] % local[d];
        if rest > 0 {
            let local = Some(local);
            let (mut body, mut tail) = (Range { local, ..*range }, Range { local, ..*range });
            body.global[d] -= rest;
            (tail.global[d], tail.offset[d]) = (rest, range.offset[d] + body.global[d]);
            tail.local.as_mut()?[d] = rest;
            return Some([body, tail]);
        }
    }
    None
}

/// About the largest work-group of at most `room` work-items that a driver could choose.
#[inline]
fn largest_group(global: [usize; 3], room: usize, limits: [usize; 3]) -> usize {
    if global[0].is_multiple_of(PREFERRED_GROUP_SIZE) {
        return room;
    }
    dividing_local_size(global, room, limits).iter().product()
}
