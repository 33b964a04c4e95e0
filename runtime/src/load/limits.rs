//! The limits of a device that a kernel can exceed whatever its grid and its arguments are.

use crate::Device;
use crate::build::KernelObject;
use crate::error::{Result, error};

/// Fails if no launch of the kernel could fit the device.
pub(super) fn check_fits(device: &Device, kernel: &KernelObject) -> Result<()> {
    let limits = device.limits();
    if kernel.local_memory > limits.local_memory {
        return Err(error!(
            Limit,
            "it declares {} bytes of local memory, but `{device}` has {}. Use smaller tiles, or \
             `global` memory.",
            kernel.local_memory,
            limits.local_memory
        ));
    }
    let Some(required @ [x, y, z]) = kernel.required_group_size else {
        return Ok(());
    };
    let items = required.into_iter().fold(1, usize::saturating_mul);
    if items > kernel.max_group_size {
        return Err(error!(
            Limit,
            "its `reqd_work_group_size({x}, {y}, {z})` makes work-groups of {items} work-items, but \
             `{device}` allows {} for this kernel. Require a smaller size.",
            kernel.max_group_size
        ));
    }
    match (0..3).find(|&dimension| required[dimension] > limits.max_local_size[dimension]) {
        None => Ok(()),
        Some(dimension) => Err(error!(
            Limit,
            "its `reqd_work_group_size({x}, {y}, {z})` is {} in dimension {dimension}, but `{device}` \
             allows {} there. Require a smaller size.",
            required[dimension],
            limits.max_local_size[dimension]
        )),
    }
}
