//! The launch of a checked kernel that runs each work-group as loops. The driver gets one work-item for each
//! work-group, and the kernel gets the user's grid as an argument.

use super::geometry::dividing_local_size;
use crate::Device;
use crate::build::{GRID_NUMBERS, KernelObject};
use crate::driver::Range;

/// The size of the work-groups that clbind chooses if nothing is kept for each work-item. It makes the driver's cost for
/// each work-group negligible.
const LARGE_GROUP_SIZE: usize = 4096;

/// The number of work-groups for each compute unit that evens out the load between the units.
const GROUPS_PER_UNIT: usize = 8;

/// Work-groups get smaller than this only where some compute unit would otherwise have none.
const SMALL_GROUP_SIZE: usize = 32;

/// Returns the most work-items that clbind would put in a work-group of this grid.
fn room(device: &Device, kernel: &KernelObject, global: [usize; 3]) -> usize {
    // The arrays of a small work-group stay in the first-level cache.
    let has_arrays = kernel.layout.is_some_and(|layout| layout.has_arrays);
    let most = if has_arrays || !kernel.may_be_split {
        kernel.preferred_group_size
    } else {
        LARGE_GROUP_SIZE.min(kernel.max_group_size)
    };
    let items = global.into_iter().fold(1, usize::saturating_mul);
    let for_each_unit = items / device.limits().compute_units.max(1);
    let share = (for_each_unit / GROUPS_PER_UNIT).max(for_each_unit.min(SMALL_GROUP_SIZE));
    most.min(1 << share.max(1).ilog2())
}

/// Returns a local size that divides the global size, for a kernel that can observe its work-groups.
pub(super) fn dividing_size(
    device: &Device,
    kernel: &KernelObject,
    global: [usize; 3],
) -> [usize; 3] {
    dividing_local_size(
        global,
        room(device, kernel, global),
        device.limits().max_local_size,
    )
}

/// Returns the local size of a launch. If the launch has none, its kernel cannot observe its work-groups, so the last one
/// in each dimension may be smaller.
fn local_size(device: &Device, kernel: &KernelObject, range: &Range) -> [usize; 3] {
    range.local.unwrap_or_else(|| {
        let mut room = room(device, kernel, range.global);
        range.global.map(|global| {
            let side = global.clamp(1, room);
            room /= side;
            side
        })
    })
}

/// Returns the launch that the driver gets.
pub(super) fn one_item_for_each_group(
    device: &Device,
    kernel: &KernelObject,
    range: &Range,
) -> Range {
    let local = local_size(device, kernel, range);
    Range {
        dimensions: range.dimensions,
        global: [0, 1, 2].map(|d| range.global[d].div_ceil(local[d])),
        local: Some([1; 3]),
        offset: [0; 3],
    }
}

/// Returns the kernel's last argument, whose type is `clbind_grid`.
pub(super) fn grid_argument(
    device: &Device,
    kernel: &KernelObject,
    range: &Range,
) -> [u64; GRID_NUMBERS] {
    let local = local_size(device, kernel, range);
    let parts = [range.global, local, range.offset];
    std::array::from_fn(|position| parts[position / 3][position % 3] as u64)
}
