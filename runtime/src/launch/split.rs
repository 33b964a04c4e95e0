//! Launching a grid of awkward size as whole groups and a tail.
//!
//! A group's size must divide the grid's, so a driver runs a prime count in groups of one item.

use super::geometry::PREFERRED_GROUP_SIZE;
use super::kernel_object::KernelObject;
use crate::driver::Range;
use crate::{Device, DeviceKind};

/// Below this, a second launch costs more than small groups do.
const MIN_ITEMS: usize = 1 << 13;

/// A CPU driver compiles a kernel again for each local size, so a tail of up to this many items
/// runs in groups that do not depend on its length.
const MAX_THIN_TAIL: usize = 1 << 12;

/// Two ranges that cover `range`, if they will be faster and the kernel cannot tell.
#[inline]
pub(super) fn in_two(device: &Device, kernel: &KernelObject, range: &Range) -> Option<[Range; 2]> {
    let items = range.global.iter().product::<usize>();
    if !kernel.may_be_split || range.local.is_some() || items < MIN_ITEMS {
        return None;
    }
    let full = PREFERRED_GROUP_SIZE.min(kernel.max_group_size);
    let limits = device.limits().max_local_size;
    if 4 * largest_group(range.global, full, limits) >= 3 * full {
        return None;
    }
    // A group spans the first dimensions as far as they fit, and the next one is cut.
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
            let is_thin =
                device.kind() == DeviceKind::Cpu && items / range.global[d] * rest <= MAX_THIN_TAIL;
            tail.local.as_mut()?[d] = if is_thin { 1 } else { rest };
            return Some([body, tail]);
        }
    }
    None
}

/// About the largest group of at most `room` items that a driver could choose.
#[inline]
fn largest_group(global: [usize; 3], room: usize, limits: [usize; 3]) -> usize {
    if global[0].is_multiple_of(PREFERRED_GROUP_SIZE) {
        return room;
    }
    super::geometry::dividing_local_size(global, room, limits)
        .iter()
        .product()
}
