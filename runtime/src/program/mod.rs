//! Programs: from the description that `#[kernel]` writes to a built, cached program.

mod build;
mod cache;
mod declarations;
mod description;
mod disk;
mod guard;
mod mismatch;
mod text;

pub(crate) use build::Built;
pub(crate) use cache::Programs;
pub use description::{Generic, Instance, Kernel, Parameter, Passing, Source};

use crate::error::{Result, error};
use crate::{Device, Queue};
use std::fmt;
use std::sync::Arc;

/// A source that has been built for a device.
///
/// Launches build what they need by themselves. A `#[kernel]` module's `program` function does so
/// ahead of the first launch, and returns this.
///
/// ```
/// #[clbind::kernel(src = "kernel void clear(global T *x) { *x = 0; }", generic(T: Scalar))]
/// mod fill {}
///
/// # fn main() -> clbind::Result<()> {
/// let program = fill::program::<f32>(&clbind::Queue::new()?)?;
/// assert_eq!(program.options(), "-D T=float");
/// assert!(program.max_group_size("clear")? >= 1);
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Program {
    built: Arc<Built>,
    instance: &'static Instance,
    device: Device,
}

/// Builds a module's program, unless that was done before.
pub fn program(queue: &Queue, instance: &'static Instance) -> Result<Program> {
    let device = queue.device().clone();
    Ok(Program {
        built: device.programs().get(&device, instance, &[])?,
        instance,
        device,
    })
}

impl Program {
    /// The text that the device's compiler was given: the source with its includes, between
    /// clbind's declarations and its guard.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// assert!(program.source().contains("kernel void clear"));
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn source(&self) -> &str {
        &self.built.source
    }

    /// The options that the device's compiler was given, generics among them.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// assert_eq!(program.options(), "-w");
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn options(&self) -> &str {
        &self.built.options
    }

    /// What the device's compiler said. Some drivers say something even when all is well.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// eprint!("{}", program.log());
    /// # Ok(()) }
    /// ```
    #[must_use]
    pub fn log(&self) -> &str {
        &self.built.log
    }

    /// The most items that a group of this kernel may have on the device.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// let local_size = program.max_group_size("clear")?.min(256);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// If the program has no such kernel.
    pub fn max_group_size(&self, kernel_name: &str) -> Result<usize> {
        if let Some(kernel) = self.built.program.kernel(kernel_name)? {
            return kernel.max_group_size(self.device.id());
        }
        let names = self.instance.kernels.iter().map(|kernel| kernel.name);
        Err(match clbind_syntax::nearest(kernel_name, names) {
            Some(near) if near == kernel_name => left_out(&self.device).in_kernel(near),
            Some(near) => error!(
                InvalidArgument,
                "the program has no kernel `{kernel_name}`. Did you mean `{near}`?"
            ),
            None => error!(
                InvalidArgument,
                "the program has no kernel `{kernel_name}`. Name it as the OpenCL C does."
            ),
        })
    }
}

/// The error for a kernel that `#[kernel]` saw and the device's compiler did not.
pub(crate) fn left_out(device: &Device) -> crate::Error {
    error!(
        Unsupported,
        "the program has no such kernel on `{device}`, whose compiler took another `#if` branch. \
         See what the kernel's `#if` asks of the device, with `Device::has_extension` for one."
    )
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("device", &self.device)
            .field("options", &self.options())
            .finish_non_exhaustive()
    }
}
