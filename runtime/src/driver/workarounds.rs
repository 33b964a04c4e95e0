//! Which drivers have which faults. `docs/drivers.md` describes each.

use super::DeviceKind;
use clbind_model::ImageKind;

/// What clbind must do differently on a device.
#[derive(Debug)]
pub(crate) struct Workarounds {
    pub avoids_sub_buffers: bool,
    pub avoids_binaries: bool,
    /// The major version, if it is PoCL on a CPU, whose compiler can lose a check.
    #[cfg(feature = "checked")]
    pub pocl_version: Option<u32>,
    #[cfg(feature = "checked")]
    pub needs_inlining: bool,
    pub refuses_image_buffer_writes: bool,
    /// Set if an image can only be copied to the start of a buffer.
    pub misplaces_pixels: bool,
    /// The kind of image whose copies go through the host.
    pub cannot_copy: Option<ImageKind>,
    /// Set if the driver compiles a kernel again for each local size, and keeps a whole
    /// work-group's private memory on a thread's stack, which has this many bytes.
    pub work_group_stack: Option<usize>,
}

impl Workarounds {
    pub(super) fn new(platform: &str, driver_version: &str, kind: DeviceKind) -> Self {
        let is_pocl = platform == "Portable Computing Language";
        let major = driver_version.split('.').next().map(str::parse::<u32>);
        let is_pocl_on_cpu = is_pocl && kind == DeviceKind::Cpu;
        Self {
            avoids_sub_buffers: is_pocl && matches!(major, Some(Ok(6..))),
            avoids_binaries: is_pocl,
            #[cfg(feature = "checked")]
            pocl_version: is_pocl_on_cpu
                .then(|| major.clone().and_then(Result::ok).unwrap_or(u32::MAX)),
            #[cfg(feature = "checked")]
            needs_inlining: platform == "rusticl" && kind == DeviceKind::Cpu,
            refuses_image_buffer_writes: is_pocl_on_cpu && matches!(major, Some(Ok(..7))),
            misplaces_pixels: platform == "rusticl",
            cannot_copy: match platform {
                "NVIDIA CUDA" => Some(ImageKind::Image1dArray),
                _ => is_pocl.then_some(ImageKind::Image1dBuffer),
            },
            work_group_stack: is_pocl_on_cpu.then(default_stack_bytes),
        }
    }
}

/// The stack of a thread that was started with no wishes, as the driver's are.
#[cfg(unix)]
fn default_stack_bytes() -> usize {
    let (mut attributes, mut bytes) = (std::mem::MaybeUninit::uninit(), 0);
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
