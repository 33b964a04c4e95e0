//! What a device tells of itself.

/// What sort of processor a [`Device`](crate::Device) is.
///
/// ```
/// use clbind::{Device, DeviceKind};
///
/// let gpus = Device::all()?.iter().filter(|d| d.kind() == DeviceKind::Gpu).count();
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// A graphics processor.
    Gpu,
    /// The host's own processor.
    Cpu,
    /// Any other kind of processor, such as an FPGA.
    Accelerator,
}

/// The sizes that a [`Device`](crate::Device) allows. clbind checks requests against them.
///
/// ```
/// let device = clbind::Device::best()?;
/// assert!(device.limits().local_memory >= 1024);
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Limits {
    /// How many cores or multiprocessors run work-groups side by side.
    pub compute_units: usize,
    /// The size of all the device's memory, in bytes.
    pub global_memory: u64,
    /// The largest buffer, in bytes.
    pub max_allocation: u64,
    /// A work-group's `local` memory, in bytes.
    pub local_memory: u64,
    /// The largest `constant` argument, in bytes.
    pub constant_memory: u64,
    /// The most work-items in a work-group. A kernel may allow fewer.
    pub max_group_size: usize,
    /// The largest local size in each dimension.
    pub max_local_size: [usize; 3],
}
