//! Small dropped buffers, which a queue keeps for the next allocation of the same size. NVIDIA's driver takes up to
//! eight times as long to make and free such a buffer as to write it.

use crate::Queue;
use crate::driver::Memory;
use crate::lock::lock;
use crate::queue::Order;

/// The size of the largest dropped buffer that a queue keeps for reuse.
const MAX_KEPT_BYTES: usize = 64 << 10;
/// How many dropped buffers a queue keeps for reuse.
const MAX_KEPT_BUFFERS: usize = 32;

/// Takes a dropped buffer of exactly `bytes` from the queue. A larger one will not do, since other code may ask
/// the driver for a buffer's size.
pub(super) fn take(queue: &Queue, bytes: usize) -> Option<Memory> {
    let mut dropped = lock(queue.dropped());
    let index = dropped.iter().rposition(|kept| kept.1 == bytes)?;
    dropped.remove(index).map(|kept| kept.0)
}

/// Keeps a buffer that is being dropped for reuse by its queue, if that is safe and worth it. `memory` has the
/// size `bytes`, and was made by clbind.
pub(super) fn offer(memory: Memory, bytes: usize, order: &Order) {
    let queue = order.only_user().filter(|_| bytes <= MAX_KEPT_BYTES);
    // While work for which a wait has timed out is still running, drops do not wait, so the memory may have
    // sub-buffers that could not be released.
    let queue = queue.filter(|queue| !queue.has_overdue_work());
    if let Some(queue) = queue.filter(|queue| !queue.device().info().shares_host_memory) {
        let mut dropped = lock(queue.dropped());
        dropped.push_back((memory, bytes));
        if dropped.len() > MAX_KEPT_BUFFERS {
            dropped.pop_front();
        }
    }
}
