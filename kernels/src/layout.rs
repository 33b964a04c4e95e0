//! How a device's work-items share the input: in large work-groups, or in work-groups of one work-item. Both
//! layouts give correct results on any device that can run them.
//!
//! The sizes in this file, and those chosen for each layout elsewhere, were tuned with `scripts/bench
//! primitives`.

use clbind::{DeviceKind, ErrorKind, Queue, Result, bytemuck};

/// The local memory that OpenCL 1.2 promises, and that [`Layout::Groups`] may count on.
pub const LOCAL_BYTES: usize = 32 << 10;

/// The size of the work-groups. Each work-group works on one chunk, which is a contiguous part of the input.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// Large work-groups, whose work-items take neighbouring elements and share local memory. This suits
    /// GPUs.
    Groups,
    /// Work-groups of one work-item, which goes through its chunk in order. This suits CPUs.
    SingleWorkItem,
}

impl Layout {
    /// Runs `work` with the work-group size that suits the device. If the device refuses large work-groups for any
    /// kernel, `work` is run again with work-groups of one work-item. So `work` must have launched each of its
    /// kernels once before it changes an input.
    pub fn with_best<R>(queue: &Queue, mut work: impl FnMut(Self) -> Result<R>) -> Result<R> {
        let kind = queue.device().kind();
        let limits = queue.device().limits();
        let has_room = limits.local_memory >= LOCAL_BYTES as u64
            && limits.max_group_size >= Self::Groups.group() as usize;
        if kind != DeviceKind::Cpu && has_room {
            match work(Self::Groups) {
                Err(error) if error.kind() == ErrorKind::Limit => {}
                outcome => return outcome,
            }
        }
        work(Self::SingleWorkItem)
    }

    /// Returns the number of work-items in a work-group.
    pub fn group(self) -> u32 {
        match self {
            Self::Groups => 256,
            Self::SingleWorkItem => 1,
        }
    }

    /// Returns the number of elements that a work-item loads at once. The number becomes an OpenCL C macro. As an
    /// `i32` it gets no literal suffix, so it can be pasted into a type name such as `float4`.
    pub fn lanes<T>(self) -> i32 {
        match self {
            Self::Groups => 16 / size_of::<T>() as i32,
            Self::SingleWorkItem => 16,
        }
    }
}

/// Returns whether the device is an NVIDIA GPU of compute capability 7 or later. Such a device runs the inline PTX
/// of `cl/warp.h`, and lets a work-group wait for another work-group that has already started.
pub fn has_warps(queue: &Queue) -> bool {
    const CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: u32 = 0x4000;
    let device = queue.device();
    let major = || device.raw_info(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV).ok();
    device.platform() == "NVIDIA CUDA"
        && major()
            .is_some_and(|bytes| bytemuck::try_pod_read_unaligned(&bytes).unwrap_or(0u32) >= 7)
}

/// The number of work-groups for each compute unit that keeps the unit busy, and evens out the load between units.
const CHUNKS_PER_UNIT: usize = 8;

/// Returns how many of `len` elements each work-group should take, for kernels that have a fixed cost for each
/// work-group. The result is the largest multiple of `step`, from `step` to `most * step`, that leaves enough
/// work-groups to keep the device busy.
pub fn long_chunk(queue: &Queue, len: usize, step: u32, most: u32) -> u32 {
    let enough = queue.device().limits().compute_units.max(1) * CHUNKS_PER_UNIT;
    step * (len / step as usize / enough).clamp(1, most as usize) as u32
}
