//! Turns the grid that the caller asked for into the one that the kernel will see.

use super::Function;
use super::argument::{Argument, Kind};
use super::grid::{Extent, Grid};
use super::local::Count;
use crate::Device;
use crate::build::KernelObject;
use crate::driver::Range;
use crate::error::{Result, counted, error};

/// Chooses a local size where one is needed, rounds the global size up if asked to, and checks both against the
/// device's limits.
#[inline]
pub(super) fn resolve(
    device: &Device,
    kernel: &KernelObject,
    function: &Function,
    grid: &Grid,
    arguments: &[Argument<'_>],
) -> Result<Range> {
    let dimensions = grid.global.dimensions;
    let mut range = Range {
        dimensions,
        global: grid.global.sides,
        local: None,
        offset: [0; 3],
    };
    if let Some(offset) = grid.offset {
        check_dimensions("offset", offset, grid)?;
        range.offset[..dimensions].copy_from_slice(&offset.sides[..dimensions]);
    }
    let is_per_item = |a: &Argument<'_>| matches!(a.0, Kind::Local(Count::PerItem(_), _));
    if grid.local.is_some() || kernel.required_group_size.is_some() {
        range.local = Some(stated_local_size(device, kernel, grid)?);
    } else if grid.counts_groups {
        return Err(error!(
            InvalidArgument,
            "the grid counts work-groups, but nothing gives their size. Give the grid a local size, or the kernel \
             `reqd_work_group_size`."
        ));
    } else if grid.round_up
        || function.needs_local_size
        || kernel.needs_local_size
        || kernel.takes_local_memory && arguments.iter().any(is_per_item)
    {
        let room = items_that_fit(device, kernel, arguments);
        range.local = Some(choose_local_size(device, kernel, room, grid));
    } else if kernel.layout.is_some() && !kernel.may_be_split {
        range.local = Some(super::group_loops::dividing_size(
            device,
            kernel,
            range.global,
        ));
    }
    if let Some(local) = range.local {
        range.global = whole_groups(grid, local)?;
    }
    super::size::check(device, kernel, function, &range)?;
    Ok(range)
}

/// Fails unless `extent`, which the error calls `what`, has as many dimensions as the grid.
fn check_dimensions(what: &str, extent: Extent, grid: &Grid) -> Result<()> {
    if extent.dimensions == grid.global.dimensions {
        return Ok(());
    }
    Err(error!(
        InvalidArgument,
        "the {what} {extent:?} has {}, but the grid {:?} has {}. Give both the same.",
        counted(extent.dimensions, "dimension"),
        grid.global,
        grid.global.dimensions
    ))
}

/// Returns the local size that the grid or `reqd_work_group_size` states, or fails if the kernel cannot run
/// with it.
fn stated_local_size(device: &Device, kernel: &KernelObject, grid: &Grid) -> Result<[usize; 3]> {
    let dimensions = grid.global.dimensions;
    let required = kernel.required_group_size;
    let local = grid.local.unwrap_or(Extent {
        dimensions,
        sides: required.unwrap_or([1; 3]),
    });
    check_dimensions("local size", local, grid)?;
    if let Some(required @ [x, y, z]) = required {
        if required[dimensions..].iter().any(|&side| side != 1) {
            return Err(error!(
                InvalidArgument,
                "its `reqd_work_group_size({x}, {y}, {z})` has more dimensions than the grid \
                 {:?}. Give the grid as many.",
                grid.global
            ));
        }
        if required != local.sides {
            return Err(error!(
                InvalidArgument,
                "the local size is {local:?}, but the kernel has `reqd_work_group_size({x}, {y}, \
                 {z})`. Leave the local size out, and that one is used."
            ));
        }
    }
    if local.sides.contains(&0) {
        return Err(error!(
            InvalidArgument,
            "the local size is {local:?}, but a work-group needs at least one work-item. Give each side at \
             least 1."
        ));
    }
    let items = local.sides.into_iter().fold(1, usize::saturating_mul);
    if items > kernel.max_group_size {
        return Err(error!(
            Limit,
            "the local size {local:?} makes work-groups of {items} work-items, but `{device}` allows {} for \
             this kernel. Use a smaller one.",
            kernel.max_group_size
        ));
    }
    let limits = device.limits().max_local_size;
    match (0..dimensions).find(|&d| local.sides[d] > limits[d]) {
        None => Ok(local.sides),
        Some(d) => Err(error!(
            Limit,
            "the local size {local:?} is {} in dimension {d}, but `{device}` allows {} there. Use \
             a smaller one.",
            local.sides[d],
            limits[d]
        )),
    }
}

/// Returns the most work-items that clbind would put in a work-group, given the local memory that each takes.
fn items_that_fit(device: &Device, kernel: &KernelObject, arguments: &[Argument<'_>]) -> usize {
    let mut fixed = u128::from(kernel.local_memory);
    let mut per_item = 0;
    for argument in arguments {
        if let Kind::Local(count, element) = argument.0 {
            let bytes = count.len(None) * element.size as u128;
            fixed += element.align as u128 - 1;
            match count {
                Count::PerGroup(_) => fixed += bytes,
                Count::PerItem(_) => per_item += bytes,
            }
        }
    }
    let free = u128::from(device.limits().local_memory).saturating_sub(fixed);
    let most = kernel.preferred_group_size as u128;
    free.checked_div(per_item).unwrap_or(most).min(most).max(1) as usize
}

/// Chooses a local size of at most `room` work-items, which divides the global size unless that is rounded up.
fn choose_local_size(
    device: &Device,
    kernel: &KernelObject,
    mut room: usize,
    grid: &Grid,
) -> [usize; 3] {
    let global = grid.global.sides;
    let limits = device.limits().max_local_size;
    if !grid.round_up {
        // The divisors of a side's lowest bit are the powers of two that divide the side.
        let lowest_bits = global.map(|side| side & side.wrapping_neg());
        let sides = if kernel.has_barrier {
            lowest_bits
        } else {
            global
        };
        let local = dividing_local_size(sides, room, limits);
        return if kernel.layout.is_some() {
            local
        } else {
            widened(device, local, sides, room)
        };
    }
    // Doubling each side in turn gives squarish work-groups, so that rounding the grid up adds few extra work-items.
    let mut local = [1; 3];
    for d in (0..3).cycle().take(3 * room.ilog2() as usize) {
        if room >= 2 && local[d] < global[d] && 2 * local[d] <= limits[d] {
            local[d] *= 2;
            room /= 2;
        }
    }
    local
}

/// Returns a large local size of at most `room` work-items. Each side divides that of `global`, and is at most that
/// of `limits`.
pub(super) fn dividing_local_size(
    global: [usize; 3],
    mut room: usize,
    limits: [usize; 3],
) -> [usize; 3] {
    [0, 1, 2].map(|d| {
        let mut sides = (1..=room.min(limits[d]).min(global[d])).rev();
        let side = sides
            .find(|&side| global[d].is_multiple_of(side))
            .unwrap_or(1);
        room /= side;
        side
    })
}

/// Replaces a local size whose width is 1, on a driver that may run a work-item of such a work-group twice. The new one
/// is the narrowest other that divides `global`, if there is one of at most `room` work-items.
pub(super) fn widened(
    device: &Device,
    local: [usize; 3],
    global: [usize; 3],
    room: usize,
) -> [usize; 3] {
    if local[0] > 1 || !device.info().workarounds.repeats_narrow_work_groups {
        return local;
    }
    let mut widths = 2..=room.min(global[0]).min(device.limits().max_local_size[0]);
    widths
        .find(|&width| global[0].is_multiple_of(width))
        .map_or(local, |width| [width, 1, 1])
}

/// Returns the global size in whole work-groups, or fails if that needs rounding and the grid does not allow
/// it.
fn whole_groups(grid: &Grid, local: [usize; 3]) -> Result<[usize; 3]> {
    let global = grid.global;
    if grid.counts_groups {
        let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(|d| global.sides[d].checked_mul(local[d]))
        else {
            return Err(error!(
                Limit,
                "{global:?} work-groups have more work-items than `usize` holds. Launch the grid in parts."
            ));
        };
        return Ok([x, y, z]);
    }
    let round = |d: usize| global.sides[d].checked_next_multiple_of(local[d]);
    let [Some(x), Some(y), Some(z)] = [0, 1, 2].map(round) else {
        return Err(error!(
            Limit,
            "the global size {global:?} overflows when it is rounded up to whole work-groups. Launch \
             the grid in parts."
        ));
    };
    if grid.round_up || [x, y, z] == global.sides || global.sides.contains(&0) {
        return Ok([x, y, z]);
    }
    let extent = |sides| Extent { sides, ..global };
    Err(error!(
        InvalidArgument,
        "the global size {global:?} is no multiple of the local size {:?}. Add `round_up` to the \
         grid to launch {:?} work-items, and have the kernel ignore the extra ones, or choose a local \
         size that divides it.",
        extent(local),
        extent([x, y, z])
    ))
}
