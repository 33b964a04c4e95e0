//! Chooses how the kernels of the algorithms divide their items among work-items and work-groups. The sizes were
//! tuned with `scripts/bench primitives`.

use crate::layout::{Layout, has_warps, long_chunk};
use clbind::Queue;

/// The most local memory that a work-group may use to hold one sum or kept item for each work-item.
const MAX_LOCAL_BYTES: usize = 8 << 10;

/// The most private memory that a work-group may use to hold one item for each work-item.
const MAX_PRIVATE_BYTES: usize = 256 << 10;

/// The most items that a work-item holds. A filter keeps one bit for each of them in a 32-bit word.
const MAX_ITEMS: usize = 32;

/// The job of a kernel, which decides how its items are best divided among work-items.
#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Assign,
    /// A reduction by an operator whose arguments may be swapped.
    ReduceInAnyOrder,
    Reduce,
    Scan,
    /// A filter, with the bytes of each item that go through local memory.
    Filter(usize),
    /// A reduction by key, with the bytes of each key and value that go through local memory.
    ReduceByKey(usize),
}

/// How a kernel divides its items. Each work-item holds `rounds` runs of `run` neighbouring items. The items that a
/// work-group holds at once are a tile, and all the tiles of one work-group are a chunk.
#[derive(Clone, Copy)]
pub struct Tiling {
    /// The number of work-items in a work-group.
    pub group: usize,
    /// The number of neighbouring items that a work-item loads together, which are called a run.
    pub run: usize,
    /// The number of runs of neighbouring items that a work-item holds at once.
    pub rounds: usize,
    /// The number of tiles that one work-group processes. A tile is as many items as the work-group holds at once.
    pub tiles: usize,
    /// Whether the kernel may use NVIDIA's warp instructions, through `cl/warp.h`.
    pub has_warps: bool,
}

/// Returns the greatest power of two that is at most `number`, or 1 for 0.
fn power_of_two_up_to(number: usize) -> usize {
    1 << number.max(1).ilog2()
}

impl Tiling {
    /// Chooses how to divide the items among work-items. `arrays` are the sizes in bytes of the elements that are
    /// loaded or stored for each item, and `sum` is the size of the partial results that the work-items combine.
    pub fn new(queue: &Queue, layout: Layout, work: Work, arrays: &[usize], sum: usize) -> Self {
        let staged = if let Work::Filter(size) | Work::ReduceByKey(size) = work {
            size
        } else {
            1
        };
        let widest = arrays.iter().copied().max().unwrap_or(sum).max(1);
        let item_bytes = match work {
            Work::Scan => arrays.iter().sum::<usize>().max(sum),
            _ => arrays.iter().sum::<usize>().max(widest),
        };
        let group = (MAX_LOCAL_BYTES / sum.max(staged)).min(MAX_PRIVATE_BYTES / item_bytes);
        let group = power_of_two_up_to(group).min(layout.group() as usize);
        if group < 32 {
            return Self::for_single_work_item(item_bytes.max(sum));
        }
        let has_warps = work != Work::Assign && has_warps(queue);
        // These are the targets for the bytes of one run, and for all the bytes that a work-item holds.
        let (run_bytes, work_item_bytes) = match work {
            Work::Assign => (16, 16),
            Work::Reduce | Work::ReduceByKey(_) if has_warps => (32, 128),
            Work::Scan | Work::Filter(_) if has_warps => (16, 128),
            _ => (16, 64),
        };
        let local_bytes = if has_warps { 32 << 10 } else { 16 << 10 };
        let run = power_of_two_up_to(
            (run_bytes / widest)
                .min(local_bytes / group / staged)
                .min(16),
        );
        let items = (work_item_bytes / item_bytes)
            .min(MAX_ITEMS)
            .min(local_bytes / group / staged);
        let most_rounds = match has_warps {
            true => 256 / sum.max(1),
            false => MAX_LOCAL_BYTES / group / sum.max(8),
        };
        Self {
            group,
            run,
            rounds: power_of_two_up_to((items / run).min(most_rounds)),
            tiles: 1,
            has_warps,
        }
    }

    /// Returns the tiling for work-groups of one work-item.
    fn for_single_work_item(item_bytes: usize) -> Self {
        let items = power_of_two_up_to(256 / item_bytes).min(16);
        Self {
            group: 1,
            run: items,
            rounds: 1,
            tiles: power_of_two_up_to((1 << 18) / (items * item_bytes.max(4))).max(16),
            has_warps: false,
        }
    }

    /// Returns a tiling in which each work-item holds one item at a time.
    pub fn single(layout: Layout, item_bytes: usize) -> Self {
        let group = power_of_two_up_to(MAX_PRIVATE_BYTES / item_bytes).min(layout.group() as usize);
        Self {
            group,
            run: 1,
            rounds: 1,
            tiles: 256 / group,
            has_warps: false,
        }
    }

    /// Gives each work-group up to `most` tiles of the `len` items, as far as that leaves enough work-groups to
    /// keep the device busy. A tile is as many items as a work-group holds at once. This suits kernels that have a
    /// fixed cost for each work-group.
    pub fn with_long_chunks(mut self, queue: &Queue, len: usize, most: u32) -> Self {
        if self.group > 1 {
            let tile = self.chunk() as u32;
            self.tiles = (long_chunk(queue, len, tile, most) / tile) as usize;
        }
        self
    }

    /// Returns the number of items that one work-group processes.
    pub fn chunk(&self) -> usize {
        self.group * self.run * self.rounds * self.tiles
    }

    /// Returns the number of work-groups that `len` items need.
    pub fn chunks(&self, len: usize) -> usize {
        len.div_ceil(self.chunk())
    }
}
