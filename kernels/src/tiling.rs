//! How many items a work-item of a fused kernel holds. The sizes were tuned with `scripts/bench primitives`.

use crate::layout::{Layout, has_warps, long_chunk};
use clbind::Queue;

/// For one sum or kept item of each work-item, in local memory.
const MAX_SHARED_BYTES: usize = 8 << 10;

/// For one item of each work-item, in private memory.
const MAX_PRIVATE_BYTES: usize = 256 << 10;

/// A work-item has a bit of one word for each of its items.
const MAX_ITEMS: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Assign,
    /// By an operator whose arguments may be swapped.
    ReduceInAnyOrder,
    Reduce,
    Scan,
    /// These two have the bytes that go through local memory for an item.
    Filter(usize),
    ReduceByKey(usize),
}

/// Each work-item holds `rounds` runs of `run` items, and a work-group's together are a tile.
#[derive(Clone, Copy)]
pub struct Tiling {
    pub group: usize,
    pub run: usize,
    pub rounds: usize,
    /// In a chunk.
    pub tiles: usize,
    /// Whether the kernel may use `cl/warp.h`.
    pub has_warps: bool,
}

fn power_of_two_up_to(number: usize) -> usize {
    1 << number.max(1).ilog2()
}

impl Tiling {
    /// `arrays` are the sizes of the elements that are loaded or stored for each item, and `sum` is the size
    /// of what the work-items combine.
    pub fn new(queue: &Queue, layout: Layout, work: Work, arrays: &[usize], sum: usize) -> Self {
        let staged = if let Work::Filter(size) | Work::ReduceByKey(size) = work {
            size
        } else {
            1
        };
        let widest = arrays.iter().copied().max().unwrap_or(sum).max(1);
        let held = match work {
            Work::Scan => arrays.iter().sum::<usize>().max(sum),
            _ => arrays.iter().sum::<usize>().max(widest),
        };
        let group = (MAX_SHARED_BYTES / sum.max(staged)).min(MAX_PRIVATE_BYTES / held);
        let group = power_of_two_up_to(group).min(layout.group() as usize);
        if group < 32 {
            return Self::alone(held.max(sum));
        }
        let has_warps = work != Work::Assign && has_warps(queue);
        // The bytes of a run, and those that a work-item holds.
        let (run_bytes, held_bytes) = match work {
            Work::Assign => (16, 16),
            Work::Reduce | Work::ReduceByKey(_) if has_warps => (32, 128),
            Work::Scan | Work::Filter(_) if has_warps => (16, 128),
            _ => (16, 64),
        };
        let room = if has_warps { 32 << 10 } else { 16 << 10 };
        let run = power_of_two_up_to((run_bytes / widest).min(room / group / staged).min(16));
        let items = (held_bytes / held)
            .min(MAX_ITEMS)
            .min(room / group / staged);
        let most_rounds = match has_warps {
            true => 256 / sum.max(1),
            false => MAX_SHARED_BYTES / group / sum.max(8),
        };
        Self {
            group,
            run,
            rounds: power_of_two_up_to((items / run).min(most_rounds)),
            tiles: 1,
            has_warps,
        }
    }

    fn alone(held: usize) -> Self {
        let items = power_of_two_up_to(256 / held).min(16);
        Self {
            group: 1,
            run: items,
            rounds: 1,
            tiles: power_of_two_up_to((1 << 18) / (items * held.max(4))).max(16),
            has_warps: false,
        }
    }

    /// One item for each work-item at a time.
    pub fn single(layout: Layout, held: usize) -> Self {
        let group = power_of_two_up_to(MAX_PRIVATE_BYTES / held).min(layout.group() as usize);
        Self {
            group,
            run: 1,
            rounds: 1,
            tiles: 256 / group,
            has_warps: false,
        }
    }

    /// For kernels that pay for each chunk: up to `most` tiles, if that leaves the device enough chunks.
    pub fn with_long_chunks(mut self, queue: &Queue, len: usize, most: u32) -> Self {
        if self.group > 1 {
            let tile = self.chunk() as u32;
            self.tiles = (long_chunk(queue, len, tile, most) / tile) as usize;
        }
        self
    }

    pub fn chunk(&self) -> usize {
        self.group * self.run * self.rounds * self.tiles
    }

    pub fn chunks(&self, len: usize) -> usize {
        len.div_ceil(self.chunk())
    }
}
