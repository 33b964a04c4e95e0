//! A device with its context.

mod identity;
mod registry;
mod select;

use crate::build::Programs;
use crate::driver::{
    self, Addressing, Context, Coordinates, DeviceId, DeviceInfo, DeviceKind, Filter, Limits,
    Sampler,
};
use crate::error::{Result, error};
use crate::profile::{Profile, Profiler, Scope};
use crate::staging::Staging;
use std::collections::HashMap;
use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

/// An OpenCL device, with a context and the programs built for it.
///
/// Clones are cheap. Each physical device is opened once for the process, so every call of
/// [`Device::best`] gives an equal `Device`, which shares memory and built programs.
///
/// ```
/// use clbind::{Device, Queue};
///
/// for device in Device::all()? {
///     println!("{} ({:?})", device.name(), device.kind());
/// }
/// let queue = Queue::on(&Device::best()?)?;
/// # Ok::<(), clbind::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Shared>);

/// A device's samplers, by their settings. PoCL does not keep a sampler alive for the launches that use it. So each
/// sampler is kept as long as its device, which outlives all work on it. That is cheap, since there are only sixteen
/// valid settings.
type Samplers = Mutex<HashMap<(Coordinates, Addressing, Filter), Arc<Sampler>>>;

/// The state that the clones of a [`Device`] share.
struct Shared {
    programs: Programs,
    staging: Staging,
    profiler: Profiler,
    samplers: Samplers,
    driver: driver::Device,
}

impl Device {
    /// Returns every usable device of every platform, in the drivers' order.
    ///
    /// Platforms that fail are skipped, as are devices without a compiler or OpenCL 1.2.
    ///
    /// ```
    /// assert!(!clbind::Device::all()?.is_empty());
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if no device is left. The text says what to install.
    pub fn all() -> Result<Vec<Self>> {
        registry::all()
    }

    /// Returns the device that should be fastest: a GPU before a CPU, and a discrete GPU first.
    ///
    /// The environment variable `CLBIND_DEVICE` overrides the choice. It holds an index into
    /// [`Device::all`], `cpu`, `gpu`, a [UUID](Self::uuid), or part of a device's or a platform's name.
    ///
    /// ```
    /// println!("working on {}", clbind::Device::best()?);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if there is no usable device, or none matches `CLBIND_DEVICE`.
    pub fn best() -> Result<Self> {
        let selector = std::env::var_os("CLBIND_DEVICE").unwrap_or_default();
        select::best(Self::all()?, selector.to_string_lossy().trim())
    }

    /// Returns the device's name.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// assert_eq!(device.name(), device.to_string());
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn name(&self) -> &str {
        &self.info().name
    }

    /// Returns the name of the device's vendor.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// let is_nvidia = device.vendor().contains("NVIDIA");
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn vendor(&self) -> &str {
        &self.info().vendor
    }

    /// Returns the name of the device's platform, which tells drivers apart.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// let is_pocl = device.platform() == "Portable Computing Language";
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn platform(&self) -> &str {
        &self.info().platform
    }

    /// Returns what sort of processor the device is.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// let is_gpu = device.kind() == clbind::DeviceKind::Gpu;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn kind(&self) -> DeviceKind {
        self.info().kind
    }

    /// Returns the sizes that the device allows.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// let most_floats = device.limits().max_allocation / 4;
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn limits(&self) -> &Limits {
        &self.info().limits
    }

    /// Returns the names of the device's extensions.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// let standard = device.extensions().filter(|name| name.starts_with("cl_khr_"));
    /// # Ok::<(), clbind::Error>(())
    /// ```
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.info().extensions.split_whitespace()
    }

    /// Returns whether the device has an extension, such as `cl_khr_fp64`.
    ///
    /// ```
    /// # let device = clbind::Device::best()?;
    /// let precision = if device.has_extension("cl_khr_fp64") { 64 } else { 32 };
    /// # Ok::<(), clbind::Error>(())
    /// ```
    #[must_use]
    pub fn has_extension(&self, name: &str) -> bool {
        self.0.driver.has_extension(name)
    }

    /// Runs `work`, and gives its result with a [`Profile`] of the commands that any thread enqueued meanwhile on
    /// this device's queues. It waits for those commands only at the end, so queues overlap as they would otherwise.
    ///
    /// ```
    /// let queue = clbind::Queue::new()?;
    /// let mut x = queue.zeros::<u8>(1000)?;
    /// let (values, profile) = queue.device().profile(|| {
    ///     x.fill(1)?;
    ///     x.to_vec()
    /// })?;
    /// assert_eq!((values.len(), profile.entries().len()), (1000, 2));
    /// println!("{profile}");
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Errors
    /// Returns an error if `work` or the driver fails.
    pub fn profile<R>(&self, work: impl FnOnce() -> Result<R>) -> Result<(R, Profile)> {
        self.profiler().record(self.to_string(), Scope::All, work)
    }

    /// Returns the device's `cl_device_id`, which is valid while this `Device` lives.
    /// [`from_raw`](Self::from_raw) has an example.
    #[must_use]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.driver.id.raw()
    }

    /// Returns the device's `cl_context`, which is valid while this `Device` lives. Retain it to keep it
    /// longer. [`from_raw`](Self::from_raw) has an example.
    ///
    /// # Errors
    /// Returns an error if this is the context's first use, and the driver cannot make it.
    pub fn raw_context(&self) -> Result<*mut c_void> {
        self.context().map(Context::raw)
    }

    /// Wraps a device in a context that other code made. Both handles are retained, so the caller keeps its own
    /// references. The same pair gives an equal `Device`.
    ///
    /// ```
    /// use clbind::Device;
    ///
    /// let device = Device::best()?;
    /// // SAFETY: both handles are live, and belong together.
    /// let again = unsafe { Device::from_raw(device.raw_context()?, device.as_raw()) }?;
    /// assert_eq!(again, device);
    /// # Ok::<(), clbind::Error>(())
    /// ```
    ///
    /// # Safety
    /// `context` is a live `cl_context`, and `device` is one of its devices.
    ///
    /// # Errors
    /// Returns an error if a handle is null, or the device is one that [`Device::all`] would skip.
    pub unsafe fn from_raw(context: *mut c_void, device: *mut c_void) -> Result<Self> {
        refuse_null(context, "cl_context")?;
        refuse_null(device, "cl_device_id")?;
        // SAFETY: the caller guarantees that both handles are live and belong together.
        unsafe { registry::adopt(context, device) }
    }

    fn new(id: DeviceId, context: OnceLock<Context>) -> Result<Self> {
        let driver = driver::Device::new(id, context)?;
        Ok(Self(Arc::new(Shared {
            programs: Programs::default(),
            staging: Staging::default(),
            profiler: Profiler::new(driver.info.workarounds.tick()),
            samplers: Samplers::default(),
            driver,
        })))
    }

    pub(crate) fn context(&self) -> Result<&Context> {
        self.0.driver.context()
    }

    #[inline]
    pub(crate) fn info(&self) -> &DeviceInfo {
        &self.0.driver.info
    }

    #[inline]
    pub(crate) fn driver(&self) -> &driver::Device {
        &self.0.driver
    }

    pub(crate) fn programs(&self) -> &Programs {
        &self.0.programs
    }

    pub(crate) fn staging(&self) -> &Staging {
        &self.0.staging
    }

    #[inline]
    pub(crate) fn profiler(&self) -> &Profiler {
        &self.0.profiler
    }

    pub(crate) fn samplers(&self) -> &Samplers {
        &self.0.samplers
    }

    /// Fails unless `owner`, the device of some memory or sampler, is this device. Drivers may accept another
    /// context's memory and then use the wrong bytes.
    #[inline]
    pub(crate) fn check_owns(&self, owner: &Self) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        let context = if self.as_raw() == owner.as_raw() {
            " with another context"
        } else {
            ""
        };
        Err(error!(
            InvalidArgument,
            "it belongs to another device (`{owner}`{context}) than the one at work (`{self}`). Make it \
             from a queue on this device, or copy it there with `to_buffer`."
        ))
    }
}

/// Fails if a `from_raw` function was given a null handle, whose C type is `what`.
pub(crate) fn refuse_null(handle: *mut c_void, what: &str) -> Result<()> {
    if handle.is_null() {
        return Err(error!(
            InvalidArgument,
            "`from_raw` was given a null `{what}`: pass a live handle."
        ));
    }
    Ok(())
}

impl PartialEq for Device {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self.driver(), f)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Device")
            .field("name", &self.to_string())
            .field("kind", &self.kind())
            .field("platform", &self.platform())
            .finish_non_exhaustive()
    }
}
