//! Scratch memory that comes with a new number each time, so that kernels can tell their own words from old ones.

use super::room::max_capacity;
use super::scratch::Pool;
use super::{Buffer, allocation_size};
use crate::lock::lock;
use crate::{Queue, Result};

/// Returns scratch memory of `len` words, which must not be 0, and a number that is greater than 0 and than any
/// that was returned with this memory before. Each word is 0, or as an earlier caller of this function left it. So
/// kernels that mark their words with the number need not have them cleared.
///
/// # Errors
/// Returns an error if the device cannot hold the buffer, or the driver fails.
pub fn numbered_scratch(queue: &Queue, len: usize) -> Result<(Buffer<u64>, u32)> {
    let bytes = allocation_size(queue.device(), len as u128, size_of::<u64>())?;
    let spare = lock(&queue.spares().numbered).pop();
    let (memory, capacity, number) = match spare {
        Some((memory, capacity, last)) if capacity >= bytes && last < u32::MAX => {
            (memory, capacity, last + 1)
        }
        _ => {
            let (memory, capacity) = queue.new_spare(bytes, max_capacity(queue.device(), bytes))?;
            (memory, capacity, 1)
        }
    };
    let region = queue.lend_memory(memory, capacity, Pool::Numbered(number), bytes);
    Ok((Buffer::new(region), number))
}
