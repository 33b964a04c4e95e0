//! Small allocations, which a queue keeps for the next of the same size. NVIDIA's driver takes up to eight
//! times as long to make and free one as to write it.

use crate::Queue;
use crate::driver::Memory;
use crate::lock::lock;
use crate::queue::Order;

const MAX_BYTES: usize = 64 << 10;
const MAX_KEPT: usize = 32;

/// Only the same size will do, since other code asks the driver for a buffer's.
pub(super) fn take(queue: &Queue, bytes: usize) -> Option<Memory> {
    let mut dropped = lock(queue.dropped());
    let index = dropped.iter().rposition(|kept| kept.1 == bytes)?;
    dropped.remove(index).map(|kept| kept.0)
}

/// `memory` has `bytes`, was made by clbind, and is being dropped.
pub(super) fn offer(memory: Memory, bytes: usize, order: &Order) {
    let queue = order.only_user().filter(|_| bytes <= MAX_BYTES);
    // While work is overdue, the memory may have sub-buffers that could not be released.
    let queue = queue.filter(|queue| !queue.has_overdue_work());
    if let Some(queue) = queue.filter(|queue| !queue.device().info().shares_host_memory) {
        let mut dropped = lock(queue.dropped());
        dropped.push_back((memory, bytes));
        if dropped.len() > MAX_KEPT {
            dropped.pop_front();
        }
    }
}
