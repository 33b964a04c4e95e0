//! The limits on the size of a whole grid.

use super::grid::Extent;
use super::{Function, split};
use crate::Device;
use crate::build::KernelObject;
use crate::driver::Range;
use crate::error::{Result, error};

/// The most work-items that a `safe fn` may launch, since kernels so often index with `int`. No other limit on
/// a grid is lower.
const MAX_SAFE_ITEMS: usize = i32::MAX as usize;

/// Fails if the grid is too large for the function, the device or its driver.
#[inline]
pub(super) fn check(
    device: &Device,
    kernel: &KernelObject,
    function: &Function,
    range: &Range,
) -> Result<()> {
    let items = range.global.into_iter().fold(1, usize::saturating_mul);
    if items <= MAX_SAFE_ITEMS && items > 0 && range.offset == [0; 3] {
        return Ok(());
    }
    check_each_limit(device, kernel, function, range)
}

/// Checks a grid that is empty, very large or has an offset against each limit in turn.
#[inline(never)]
fn check_each_limit(
    device: &Device,
    kernel: &KernelObject,
    function: &Function,
    range: &Range,
) -> Result<()> {
    let [x, y, z] = range.global.map(|side| side as u128);
    let items = (x * y).saturating_mul(z);
    let global = Extent {
        dimensions: range.dimensions,
        sides: range.global,
    };
    if function.is_safe && items > MAX_SAFE_ITEMS as u128 {
        return Err(error!(
            Limit,
            "the grid {global:?} has {items} work-items, but a `safe fn` allows {MAX_SAFE_ITEMS}. \
             Launch it on parts of the data."
        ));
    }
    let info = device.info();
    let limit = (1u128 << info.address_bits.min(usize::BITS)) - 1;
    let end = |d: usize| range.global[d] as u128 + range.offset[d] as u128;
    let furthest_end = end(0).max(end(1)).max(end(2));
    let reach = items.max(furthest_end);
    if reach > limit {
        return Err(error!(
            Limit,
            "the grid {global:?}, with its offset, counts to {reach}, but `size_t` on `{device}` \
             ends at {limit}. Launch it in parts."
        ));
    }
    if items == 0 {
        return Ok(());
    }
    if info.workarounds.truncates_grids_to_32_bits && furthest_end > u32::MAX.into() {
        return Err(error!(
            Limit,
            "the grid {global:?}, with its offset, counts to {furthest_end} in one dimension, but the \
             driver of `{device}` can only be trusted up to {}. Use more dimensions, or give each \
             work-item several elements.",
            u32::MAX
        ));
    }
    if info.workarounds.counts_work_groups_in_32_bits && items > u32::MAX.into() {
        split::for_each_part(device, kernel, range, |part| {
            check_work_groups(device, global, part)
        })?;
    }
    Ok(())
}

/// Fails if `part` has more work-groups than 32 bits can count. It is one of the launches that the grid of size
/// `global` is split into.
fn check_work_groups(device: &Device, global: Extent, part: &Range) -> Result<()> {
    let items: usize = part.global.iter().product();
    let group_size: usize = part.local.unwrap_or([1; 3]).iter().product();
    let groups = items / group_size;
    if u32::try_from(groups).is_ok() {
        return Ok(());
    }
    Err(error!(
        Limit,
        "the grid {global:?} needs {groups} work-groups, but the driver of `{device}` can count only {}. \
         Use larger work-groups, or give each work-item several elements.",
        u32::MAX
    ))
}
