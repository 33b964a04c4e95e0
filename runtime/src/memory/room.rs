//! Whether a device, and its host, have room for an allocation.

use crate::error::{Result, counted, error};
use crate::{Device, Queue};

/// The smallest allocation for which clbind first tests whether the host has the memory.
const MIN_PROBED_BYTES: usize = 1 << 20;

/// Returns the size of `len` elements in bytes, or fails if the device allows no allocation of that size.
pub(crate) fn allocation_size(device: &Device, len: u128, element: usize) -> Result<usize> {
    let limit = device.limits().max_allocation.min(isize::MAX as u64);
    let bytes = len.saturating_mul(element as u128);
    if bytes > u128::from(limit) {
        return Err(error!(
            Limit,
            "{len} elements of {} are {bytes} bytes, but `{device}` allows {limit} in one \
             allocation. Split the data.",
            counted(element, "byte")
        ));
    }
    Ok(bytes as usize)
}

/// Returns the largest capacity that an allocation for `bytes` may have. A driver compares a buffer's whole capacity
/// with its limit for `constant` memory, so if `bytes` is within that limit, the capacity must be too.
pub(super) fn max_capacity(device: &Device, bytes: usize) -> usize {
    let limits = device.limits();
    let most = match limits.constant_memory {
        small if bytes as u64 <= small => small.min(limits.max_allocation),
        _ => limits.max_allocation,
    };
    most.try_into().unwrap_or(usize::MAX)
}

impl Queue {
    /// Fails if the device's memory is the host's, and the host cannot give `bytes` of it. PoCL would abort in
    /// that case.
    pub(crate) fn check_host_has(&self, bytes: usize) -> Result<()> {
        let can_reserve = || {
            let mut probe = Vec::<u8>::new();
            let is_reserved = probe.try_reserve_exact(bytes).is_ok();
            // Without this, the compiler may remove the unused allocation and assume that it succeeds.
            std::hint::black_box(&probe);
            is_reserved
        };
        if bytes < MIN_PROBED_BYTES || !self.device().info().shares_host_memory || can_reserve() {
            return Ok(());
        }
        self.drain()?;
        match can_reserve() {
            true => Ok(()),
            false => Err(error!(
                Limit,
                "`{}` takes its memory from the host, which cannot give {bytes} more bytes. Drop \
                 buffers, or work on a part at a time.",
                self.device()
            )),
        }
    }
}
