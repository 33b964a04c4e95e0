//! The public handle to a built program.

use crate::build::{Built, Instance, left_out};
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
    /// The largest work-group of each kernel that is a program of its own.
    checked: Vec<(String, usize)>,
    device: Device,
}

/// Builds a module's program, and those of its `checked` kernels, unless that was done before.
pub fn program(queue: &Queue, instance: &Instance<'_>, checked: &[usize]) -> Result<Program> {
    let device = queue.device().clone();
    let (programs, has_functions) = (device.programs(), instance.functions().next().is_some());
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
    // A kernel that fails here says why when it is launched, and the others stay usable.
    let (mut built, mut sizes, mut failure) = (plain, Vec::new(), None);
    for (name, outcome) in printed {
        match outcome {
            Ok((object, own)) => {
                built.get_or_insert(own);
                sizes.push((name.into(), object.max_group_size));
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
        checked: sizes,
        kernels: instance
            .kernels
            .iter()
            .map(|kernel| kernel.name.into())
            .collect(),
        device,
    })
}

impl Program {
    /// The text that the device's compiler was given: the source with its includes, between
    /// clbind's declarations and its ABI assertions. If the module takes a device function, it is the
    /// program that clbind printed for the first kernel.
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

    /// The most work-items that a work-group of this kernel may have on the device.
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
        if let Some(&(_, most)) = self.checked.iter().find(|checked| checked.0 == kernel_name) {
            return Ok(most);
        }
        if let Some(kernel) = self.built.program.kernel(kernel_name)? {
            return kernel.max_group_size(&self.device.driver().id);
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
