//! Chooses the local size for a launch that states none. That may cut the grid into several launches, each with a
//! local size that divides it.

use super::geometry::{dividing_local_size, widened};
use crate::build::{KernelObject, PREFERRED_GROUP_SIZE};
use crate::driver::Range;
use crate::{Device, Result};

/// The smallest grid that is split into whole work-groups and a tail. Below this size, a second launch costs
/// more than small work-groups do.
const MIN_ITEMS_TO_SPLIT: usize = 1 << 13;

/// The only local sizes that are used for split grids on a driver that compiles the kernel again for each new
/// local size.
const FIXED_LOCAL_SIZES: [usize; 3] = [PREFERRED_GROUP_SIZE, 32, 1];

/// Calls `launch` with ranges that together make up `range`. There are several only if the kernel cannot tell a
/// split launch from a whole one.
#[inline]
pub(super) fn for_each_part(
    device: &Device,
    kernel: &KernelObject,
    range: &Range,
    mut launch: impl FnMut(&Range) -> Result<()>,
) -> Result<()> {
    if kernel.layout.is_some() {
        return launch(&super::group_loops::one_item_for_each_group(
            device, kernel, range,
        ));
    }
    if range.local.is_some() {
        return launch(range);
    }
    match (
        device.info().workarounds.work_group_stack,
        kernel.may_be_split,
    ) {
        (Some(_), true) => launch_in_fixed_sizes(device, kernel, range, launch),
        (Some(_), false) => launch(&with_small_groups(device, kernel, range)),
        (None, true) => match body_and_tail(device, kernel, range) {
            Some(parts) => parts.iter().try_for_each(launch),
            None => launch(range),
        },
        (None, false) => launch(range),
    }
}

/// Cuts one dimension of the grid into parts that each have one of the [`FIXED_LOCAL_SIZES`], and launches
/// them.
#[inline]
fn launch_in_fixed_sizes(
    device: &Device,
    kernel: &KernelObject,
    range: &Range,
    mut launch: impl FnMut(&Range) -> Result<()>,
) -> Result<()> {
    let limits = device.limits();
    let sides = range.global;
    let longest = if sides[2] > sides[1] { 2 } else { 1 };
    let d = if sides[0] >= 64.min(sides[longest]) {
        0
    } else {
        longest
    };
    let across = sides[(d + 1) % 3] * sides[(d + 2) % 3];

    // Where no work-group may have a width of 1, a narrow grid gets work-groups of its whole width. A wide one ends in
    // work-groups of two, and in one of three if its width is odd.
    let most = kernel.preferred_group_size;
    let avoids_one =
        device.info().workarounds.repeats_narrow_work_groups && sides[0] > 1 && most >= 4;
    let width = if avoids_one && d > 0 && sides[0] <= most {
        sides[0]
    } else {
        1
    };
    let least = if avoids_one && d == 0 { 2 } else { 1 };
    let odd_tail = sides[d] % least * 3;

    let mut part = *range;
    let mut rest = sides[d] - odd_tail;
    for size in FIXED_LOCAL_SIZES {
        let size = size
            .min(most / width)
            .min(limits.max_local_size[d])
            .max(least);
        let groups = rest / size;
        let is_short_tail = rest < sides[d] && rest * across < PREFERRED_GROUP_SIZE;
        if groups == 0 || size > least && (groups * across < limits.compute_units || is_short_tail)
        {
            continue;
        }
        let mut local = [width, 1, 1];
        local[d] = size;
        part.global[d] = groups * size;
        part.local = Some(local);
        launch(&part)?;
        part.offset[d] += groups * size;
        rest -= groups * size;
    }
    if odd_tail > 0 {
        part.global[0] = odd_tail;
        part.local = Some([odd_tail, 1, 1]);
        launch(&part)?;
    }
    Ok(())
}

/// Gives a large grid a small local size. The driver's own choice could be thousands of work-items, which would
/// overflow its stack.
fn with_small_groups(device: &Device, kernel: &KernelObject, range: &Range) -> Range {
    let limits = device.limits();
    let items = range.global.iter().product::<usize>();
    let most = kernel.preferred_group_size;
    let room = most.min(items / limits.compute_units.max(1)).max(1);
    let choose = || {
        let local = dividing_local_size(range.global, room, limits.max_local_size);
        widened(device, local, range.global, kernel.max_group_size)
    };
    let is_chosen = items > most || device.info().workarounds.repeats_narrow_work_groups;
    Range {
        local: is_chosen.then(choose),
        ..*range
    }
}

/// Splits the grid into a launch of whole work-groups and a launch of the remainder, if that will be faster. A local
/// size must divide the global size, so a driver would otherwise run a prime number of work-items in work-groups of
/// one.
#[inline]
fn body_and_tail(device: &Device, kernel: &KernelObject, range: &Range) -> Option<[Range; 2]> {
    let full = kernel.preferred_group_size;
    let limits = device.limits().max_local_size;
    if range.global.iter().product::<usize>() < MIN_ITEMS_TO_SPLIT
        || 4 * largest_group(range.global, full, limits) >= 3 * full
    {
        return None;
    }
    // A work-group spans the first dimensions as far as they fit, and the next one is cut.
    let mut local = [1; 3];
    let mut room = full;
    for d in 0..range.dimensions {
        local[d] = room.min(limits[d]).min(range.global[d]).max(1);
        room /= local[d];
        let rest = range.global[d] % local[d];
        if rest > 0 {
            let local = Some(local);
            let mut body = Range { local, ..*range };
            let mut tail = Range { local, ..*range };
            body.global[d] -= rest;
            tail.global[d] = rest;
            tail.offset[d] = range.offset[d] + body.global[d];
            tail.local.as_mut()?[d] = rest;
            return Some([body, tail]);
        }
    }
    None
}

/// Estimates the largest work-group of at most `room` work-items that a driver could choose.
#[inline]
fn largest_group(global: [usize; 3], room: usize, limits: [usize; 3]) -> usize {
    if global[0].is_multiple_of(PREFERRED_GROUP_SIZE) {
        return room;
    }
    dividing_local_size(global, room, limits).iter().product()
}
