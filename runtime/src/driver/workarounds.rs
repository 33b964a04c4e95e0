//! Which drivers have which faults. No other part of clbind tells drivers apart for their faults.
//!
//! Each flag has the name of its row in `docs/internals/driver-faults.md`, which describes the fault, and of its test. A fault
//! whose remedy is used on every driver has a row but no flag.

use super::DeviceKind;
use clbind_model::ImageKind;

/// Declares the flags, and a list of them by name.
macro_rules! flags {
    ($($name:ident,)+) => {
        /// The faults of a device's driver.
        #[derive(Debug)]
        pub(crate) struct Workarounds {
            $(pub $name: bool,)+
            /// The bytes of the stack on which a work-group runs, if the driver
            /// `keeps_work_groups_on_the_stack`.
            pub work_group_stack: Option<usize>,
            /// Set if checked kernels run their work-groups as loops of clbind's own.
            pub group_loops: Option<GroupLoops>,
        }

        impl Workarounds {
            pub(crate) fn by_name(&self) -> Vec<(&'static str, bool)> {
                vec![$((stringify!($name), self.$name)),+]
            }
        }
    };
}

flags! {
    aborts_on_freed_sub_buffers,
    cannot_copy_image_layers,
    compiles_all_for_a_binary,
    counts_time_in_ticks,
    counts_work_groups_in_32_bits,
    crashes_on_image_buffer_copies,
    crashes_on_image_buffer_writes,
    crashes_on_last_values,
    crashes_without_inlining,
    fails_on_extreme_kernels,
    fills_wrongly,
    hides_global_variables,
    hides_local_variables,
    invents_global_variables,
    keeps_work_groups_on_the_stack,
    misplaces_pixels,
    multiplies_private_memory,
    poses_as_an_accelerator,
    refuses_null_buffers,
    reorders_sums,
    repeats_narrow_work_groups,
    reuses_handles_early,
    truncates_grids_to_32_bits,
}

/// What a checked kernel needs to know of a CPU's driver in order to run its work-groups without it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupLoops {
    /// How much of its thread's stack a work-group may fill.
    pub stack_bytes: usize,
    /// Whether the driver makes a sub-group of each row of a work-group, and not of as many work-items as a vector has.
    #[cfg_attr(not(feature = "checked"), expect(dead_code))]
    pub has_rows_as_sub_groups: bool,
}

/// The stack that is assumed for a thread of an unknown driver, or for the user's thread on which a driver may run a
/// work-group. Rust gives a new thread this much.
const UNKNOWN_STACK_BYTES: usize = 2 << 20;

/// What a device and its driver call themselves.
pub(super) struct Identity<'a> {
    pub platform: &'a str,
    pub device: &'a str,
    pub driver_version: &'a str,
    pub kind: DeviceKind,
}

impl Workarounds {
    pub(super) fn new(identity: &Identity<'_>) -> Self {
        let platform = identity.platform;
        let is_cpu = identity.kind == DeviceKind::Cpu;
        let major = identity.driver_version.split('.').next();
        // A version that cannot be read is taken for a new one.
        let major = major.and_then(|it| it.parse().ok()).unwrap_or(u32::MAX);

        let is_amd = platform == "AMD Accelerated Parallel Processing";
        let is_apple_gpu = platform == "Apple" && identity.kind == DeviceKind::Gpu;
        let is_intel_cpu = platform.starts_with("Intel(R)") && is_cpu;
        let is_nvidia = platform == "NVIDIA CUDA";
        let is_oclgrind = platform == "Oclgrind";
        let is_pocl = platform == "Portable Computing Language";
        let is_pocl_cpu = is_pocl && is_cpu;
        let is_rusticl = platform == "rusticl";
        // A tick is a nanosecond for a program that was compiled for an Intel Mac, even under Rosetta.
        let has_long_ticks = !cfg!(all(target_os = "macos", target_arch = "x86_64"))
            && identity.device.starts_with("Apple");
        let work_group_stack = is_pocl_cpu.then(default_stack_bytes);
        // Oclgrind is the judge of the form that GPUs get. rusticl runs a CPU as it runs a GPU, with a work-item in each
        // lane of a vector, so loops would leave all lanes but one idle.
        let group_loops = (is_cpu && !is_oclgrind && !is_rusticl).then(|| GroupLoops {
            stack_bytes: work_group_stack.unwrap_or(UNKNOWN_STACK_BYTES) / 4,
            has_rows_as_sub_groups: is_pocl,
        });

        Self {
            aborts_on_freed_sub_buffers: is_pocl && major >= 6,
            cannot_copy_image_layers: is_nvidia,
            compiles_all_for_a_binary: is_pocl,
            counts_time_in_ticks: is_apple_gpu && has_long_ticks,
            counts_work_groups_in_32_bits: is_pocl_cpu,
            crashes_on_image_buffer_copies: is_pocl,
            crashes_on_image_buffer_writes: is_pocl_cpu && major < 7,
            crashes_without_inlining: is_rusticl && is_cpu,
            fails_on_extreme_kernels: is_rusticl,
            fills_wrongly: is_apple_gpu,
            hides_global_variables: is_nvidia,
            hides_local_variables: is_pocl && major == 6,
            invents_global_variables: is_amd,
            keeps_work_groups_on_the_stack: is_pocl_cpu,
            misplaces_pixels: is_rusticl,
            multiplies_private_memory: is_intel_cpu || platform == "Intel(R) OpenCL",
            poses_as_an_accelerator: identity.device.contains("FPGA Emulation"),
            refuses_null_buffers: platform == "clvk",
            crashes_on_last_values: is_intel_cpu,
            reorders_sums: is_intel_cpu,
            repeats_narrow_work_groups: is_pocl_cpu && major >= 7,
            reuses_handles_early: is_nvidia,
            // Many drivers truncate a grid's size to 32 bits, so only those that were seen to run larger grids are
            // trusted.
            truncates_grids_to_32_bits: !(is_pocl_cpu || is_intel_cpu || is_oclgrind),
            work_group_stack,
            group_loops,
        }
    }

    /// Whether the driver can copy between an image of this kind and other device memory.
    pub(crate) fn can_copy(&self, kind: ImageKind) -> bool {
        match kind {
            ImageKind::Image1dArray => !self.cannot_copy_image_layers,
            ImageKind::Image1dBuffer => !self.crashes_on_image_buffer_copies,
            _ => true,
        }
    }

    /// Returns the length of a step of the driver's profiling clock.
    pub(crate) fn tick(&self) -> Tick {
        match self.counts_time_in_ticks {
            true => Tick::OfAppleSilicon,
            false => Tick::Nanosecond,
        }
    }
}

/// The unit in which a driver gives the times of commands.
#[derive(Clone, Copy)]
pub(crate) enum Tick {
    Nanosecond,
    /// The unit is one period of Apple silicon's system clock, which runs at 24 MHz.
    OfAppleSilicon,
}

impl Tick {
    pub(super) fn to_nanoseconds(self, ticks: u64) -> u64 {
        match self {
            Self::Nanosecond => ticks,
            Self::OfAppleSilicon => u64::try_from(u128::from(ticks) * 125 / 3).unwrap_or(u64::MAX),
        }
    }
}

/// Returns the stack size of a thread that is started with default attributes, as the driver's threads are.
#[cfg(unix)]
fn default_stack_bytes() -> usize {
    let mut attributes = std::mem::MaybeUninit::uninit();
    let mut bytes = 0;
    // SAFETY: the attributes are only used between their initialisation and their destruction.
    unsafe {
        if libc::pthread_attr_init(attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstacksize(attributes.as_ptr(), &raw mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
        }
    }
    bytes
}

#[cfg(not(unix))]
fn default_stack_bytes() -> usize {
    1 << 20
}
