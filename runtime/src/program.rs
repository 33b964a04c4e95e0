//! The public handle to a built program.

use crate::build::{Built, Instance, KernelObject, left_out};
use crate::driver::{DeviceId, KernelHandle};
use crate::error::{Result, error};
use crate::{Device, Queue};
use clbind_model::checks::Variant;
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
    kernels: Vec<String>,
    /// The objects of the kernels for which clbind generates a separate program, because they are checked or take
    /// device functions. These objects only answer queries, and are never launched.
    checked: Vec<Arc<KernelObject>>,
    device: Device,
}

/// Builds a `#[kernel]` module's program, unless that was done before. It also builds the checked program of each
/// kernel whose index is in `checked`.
pub fn program(queue: &Queue, instance: &Instance<'_>, checked: &[usize]) -> Result<Program> {
    let device = queue.device().clone();
    let programs = device.programs();
    let has_functions = instance.functions().next().is_some();
    let plain = (!has_functions)
        .then(|| programs.get(device.driver(), instance, &[], None))
        .transpose()?;
    let printed = instance
        .kernels
        .iter()
        .enumerate()
        .filter_map(|(index, kernel)| {
            let variant = checked.contains(&index).then_some(Variant::Lean);
            let build = || programs.kernel(device.driver(), instance, kernel, &[], variant);
            (has_functions || variant.is_some()).then(|| (kernel.name, build()))
        });
    // A kernel that fails to build here reports the reason when it is launched, and the others stay usable.
    let mut built = plain;
    let mut objects = Vec::new();
    let mut failure = None;
    for (name, outcome) in printed {
        match outcome {
            Ok((object, kernel_program)) => {
                built.get_or_insert(kernel_program);
                objects.push(Arc::new(object));
            }
            Err(error) => drop(failure.get_or_insert(error.in_kernel(name))),
        }
    }
    let no_kernel = || {
        error!(
            InvalidArgument,
            "the module has no kernel to build. Launch its declared functions."
        )
    };
    Ok(Program {
        built: built.ok_or_else(|| failure.unwrap_or_else(no_kernel))?,
        checked: objects,
        kernels: instance
            .kernels
            .iter()
            .map(|kernel| kernel.name.into())
            .collect(),
        device,
    })
}

impl Program {
    /// Returns the text that the device's compiler was given: the source with its includes, after clbind's
    /// declarations of Rust types, and before the assertions with which clbind confirms signatures and layouts. If
    /// the module takes a device function, the text is instead the program that clbind generated for the first
    /// kernel.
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
        &self.built.compiled.source
    }

    /// Returns the options that the device's compiler was given, generics among them.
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

    /// Returns the log of the device's compiler. Some drivers write a log even when all is well.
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
        &self.built.compiled.log
    }

    /// Returns the most work-items that a work-group of this kernel may have on the device.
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
    /// Returns an error if the program has no such kernel.
    pub fn max_group_size(&self, kernel_name: &str) -> Result<usize> {
        match self.checked_kernel(kernel_name) {
            Some(object) => Ok(object.max_group_size),
            None => self.query_kernel(kernel_name, KernelHandle::max_group_size),
        }
    }

    /// Returns what the size of this kernel's work-groups should be a multiple of, such as the width of a warp.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// println!("{}", program.preferred_group_multiple("clear")?);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Returns an error if the program has no such kernel.
    pub fn preferred_group_multiple(&self, kernel_name: &str) -> Result<usize> {
        self.query_kernel(kernel_name, KernelHandle::preferred_group_multiple)
    }

    /// Returns how many work-items a sub-group of this kernel has, in a work-group of this local size. The last sub-group may
    /// have fewer. The result is `None` if the device has no sub-groups.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// if let Some(size) = program.sub_group_size("clear", &[64])? {
    ///     println!("a work-group of 64 has {} sub-groups", 64usize.div_ceil(size));
    /// }
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Returns an error if the program has no such kernel, or if the local size does not have one to three sides above zero.
    pub fn sub_group_size(&self, kernel_name: &str, local_size: &[usize]) -> Result<Option<usize>> {
        if !(1..=3).contains(&local_size.len()) || local_size.contains(&0) {
            return Err(error!(
                InvalidArgument,
                "{local_size:?} is no local size. Give one to three sides, each above zero."
            ));
        }
        if let Some(layout) = self
            .checked_kernel(kernel_name)
            .and_then(|object| object.layout)
        {
            return Ok(Some(
                layout
                    .sub_group_size
                    .map_or(local_size[0], |size| size as usize),
            ));
        }
        self.query_kernel(kernel_name, |kernel, _| {
            kernel.sub_group_size(self.device.driver(), local_size)
        })
    }

    /// Returns the bytes of `local` memory that a work-group of this kernel needs, apart from its arguments.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// println!("{}", program.local_memory("clear")?);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Returns an error if the program has no such kernel.
    pub fn local_memory(&self, kernel_name: &str) -> Result<u64> {
        match self.checked_kernel(kernel_name) {
            Some(object) => Ok(object.local_memory),
            None => self.query_kernel(kernel_name, KernelHandle::local_memory),
        }
    }

    /// Returns the bytes of private memory that a work-item of this kernel needs, as the driver counts them. For a
    /// checked function on a CPU, they are clbind's own count.
    ///
    /// ```
    /// # #[clbind::kernel(src = "kernel void clear(global int *x) { *x = 0; }", options = "-w")]
    /// # mod fill {}
    /// # fn main() -> clbind::Result<()> {
    /// # let program = fill::program(&clbind::Queue::new()?)?;
    /// println!("{}", program.private_memory("clear")?);
    /// # Ok(()) }
    /// ```
    ///
    /// # Errors
    /// Returns an error if the program has no such kernel.
    pub fn private_memory(&self, kernel_name: &str) -> Result<u64> {
        match self
            .checked_kernel(kernel_name)
            .and_then(|object| object.layout)
        {
            Some(layout) => Ok(layout.private_bytes),
            None => self.query_kernel(kernel_name, KernelHandle::private_memory),
        }
    }

    fn checked_kernel(&self, name: &str) -> Option<&KernelObject> {
        let mut objects = self.checked.iter().map(Arc::as_ref);
        objects.find(|object| *object.name == *name)
    }

    /// Runs `query` on the kernel of this name, or returns an error that suggests a similar name.
    fn query_kernel<T>(
        &self,
        kernel_name: &str,
        query: impl FnOnce(&KernelHandle, &DeviceId) -> Result<T>,
    ) -> Result<T> {
        let device = &self.device.driver().id;
        if let Some(object) = self.checked_kernel(kernel_name) {
            return query(&object.handle, device);
        }
        if let Some(kernel) = self.built.compiled.program.kernel(kernel_name)? {
            return query(&kernel, device);
        }
        let names = self.kernels.iter().map(String::as_str);
        Err(match clbind_model::nearest(kernel_name, names) {
            Some(near) if near == kernel_name => left_out(self.device.driver()).in_kernel(near),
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

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Program")
            .field("device", &self.device)
            .field("options", &self.options())
            .finish_non_exhaustive()
    }
}
