//! A single value that a kernel returns to the host.
//!
//! On NVIDIA's driver, reading device memory after a launch takes 5 to 10 µs longer than waiting for the launch.
//! So there the kernel writes to a buffer in the host's memory, which is then mapped without a copy.

use super::scratch::Pool;
use super::{Buffer, Slice, fill, zero_pattern};
use crate::driver::Memory;
use crate::lock::lock;
use crate::{DeviceType, Queue, Result};

/// The size of each buffer in the host's memory. A larger value goes through the device's memory.
const CAPACITY: usize = 256;

/// Lends scratch memory of one element to `enqueue`, waits for the work that writes to it, and returns the element.
///
/// # Errors
/// Returns an error if `enqueue` does, if the driver fails, or if a fault has affected the element.
pub fn returned_value<T: DeviceType>(
    queue: &Queue,
    enqueue: impl FnOnce(&mut Slice<T>) -> Result<()>,
) -> Result<T> {
    // A union whose fields do not all fill it could leave uninitialised bytes to the next borrower.
    let fits = (1..=CAPACITY).contains(&size_of::<T>()) && !T::SHAPE.has_uneven_union;
    if fits && let Some(memory) = host_memory(queue)? {
        let region = queue.lend_memory(memory, CAPACITY, Pool::OnHost, size_of::<T>());
        let mut element = Buffer::new(region);
        enqueue(&mut element)?;
        return element.first_by_mapping();
    }
    let mut element = queue.scratch(1)?;
    enqueue(&mut element)?;
    element.get(0)
}

/// Returns a spare or new buffer in the host's memory, or `None` if the driver has no such buffers.
fn host_memory(queue: &Queue) -> Result<Option<Memory>> {
    if let Some(spare) = lock(&queue.spares().on_host).pop() {
        return Ok(Some(spare));
    }
    let Some(memory) = Memory::buffer_on_host(queue.device().driver(), CAPACITY) else {
        return Ok(None);
    };
    let zeros = zero_pattern(CAPACITY);
    // SAFETY: no other queue has seen the new buffer, which has `CAPACITY` bytes that the pattern divides.
    unsafe { fill(&queue.lock([])?, &memory, 0, CAPACITY, zeros) }?;
    Ok(Some(memory))
}
