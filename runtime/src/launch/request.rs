//! Finds or builds the kernel object for one variant of a launch's kernel, and checks the launch against it.

use super::formula::Scope;
use super::{Argument, Function, Grid, Supplier, checked, geometry, resources};
use crate::build::{Instance, KernelCache, KernelObject, KernelSignature};
use crate::debug::{DEBUG, print_once};
use crate::driver::Range;
use crate::queue::QueueLock;
use crate::{Error, Queue, Result};
use clbind_model::{Number, checks::Variant, shape::Fingerprint};
use std::panic::Location;
use std::sync::Arc;

/// All of a launch but its grid and its arguments.
pub(super) struct Request<'a> {
    pub caller: &'static Location<'static>,
    /// What builds the kernel, if the program was loaded at run time.
    pub supplier: Option<&'a dyn Supplier>,
    pub queue: &'a Queue,
    pub instance: &'a Instance<'a>,
    pub function: &'a Function,
    /// The key of the program with its `#[define]` values, in the queue's [`KernelCache`].
    pub key: Fingerprint,
}

impl<'a> Request<'a> {
    #[inline]
    pub(super) fn kernel(&self) -> &'a KernelSignature<'a> {
        &self.instance.kernels[self.function.kernel]
    }

    /// Returns the values of the `#[define]` macros, which follow the kernel's own among a launch's `arguments`.
    #[inline]
    pub(super) fn macro_values<'v>(
        &self,
        arguments: &'v [Argument<'_>],
    ) -> impl Iterator<Item = Number> + use<'v> {
        let first = self.kernel().parameters.len();
        let values: &'v [Argument<'v>] =
            &arguments[first..first + self.instance.launch_macros.len()];
        values.iter().filter_map(Argument::number)
    }

    /// Returns the queue's kernel object for a variant, if it has one.
    #[inline]
    pub(super) fn find<'l>(
        &self,
        locked: &'l QueueLock<'_>,
        variant: Option<Variant>,
    ) -> Option<&'l Arc<KernelObject>> {
        let key = KernelCache::key_of_variant(self.key, variant);
        locked.state.kernels.find(key, self.function.slot(variant))
    }

    /// Settles the grid for a kernel object, applies the attributes that depend on it, and checks the arguments.
    #[inline(always)] // Each launch runs this.
    pub(super) fn settle(
        &self,
        object: &KernelObject,
        scope: &mut Scope<'_, '_>,
        grid: &Grid,
    ) -> Result<Range> {
        let device = self.queue.device();
        let kernel = self.kernel();
        let range = geometry::resolve(device, object, self.function, grid, scope.arguments)?;
        scope.range = Some(range);
        scope.apply(self.function.after_grid)?;
        let arguments = &scope.arguments[..kernel.parameters.len()];
        resources::check(device, object, &range, arguments)?;
        if self.supplier.is_some() {
            checked::refuse_written_constants(object, self.function.before_grid, arguments)?;
        }
        if let Some(checks) = &object.checks {
            checked::check_uses(checks, kernel, self.function.is_checked, arguments)?;
        }
        Ok(range)
    }

    /// Builds a kernel object outside the queue's lock, so that the queue's other launches go on. Returns the lock, under which
    /// [`Self::find`] finds the kernel.
    #[cold]
    pub(super) fn make_kernel(
        &self,
        variant: Option<Variant>,
        arguments: &[Argument<'_>],
    ) -> Result<QueueLock<'a>> {
        let &Self {
            queue,
            instance,
            function,
            ..
        } = self;
        let key = KernelCache::key_of_variant(self.key, variant);
        let values = Vec::from_iter(self.macro_values(arguments));
        let known = QueueLock::new(queue).state.kernels.program(key);
        let device = queue.device().driver();
        let kernel = self.kernel();
        let make = |variant: Option<Variant>| match (self.supplier, &known, variant) {
            (Some(supplier), ..) => supplier.kernel(queue, &values, variant),
            (None, Some(built), None) => {
                kernel.check(device)?;
                Ok((KernelObject::new(device, built, kernel)?, Arc::clone(built)))
            }
            _ => queue
                .device()
                .programs()
                .kernel(device, instance, kernel, &values, variant),
        };
        let needs_all_checks = DEBUG.bounds && variant.and_then(Variant::instruments).is_none();
        let (object, built) = match make(if needs_all_checks {
            Some(Variant::Full)
        } else {
            variant
        }) {
            Err(reason) if needs_all_checks && !function.is_checked => {
                make(None).inspect(|_| note_unchecked(kernel.name, &reason))?
            }
            outcome => outcome?,
        };
        let mut locked = QueueLock::new(queue);
        let cache = &mut locked.state.kernels;
        cache.insert(key, 3 * instance.kernels.len(), built)[function.slot(variant)] =
            Some(Arc::new(object));
        Ok(locked)
    }
}

/// Prints, once for each kernel and reason, that a kernel runs unchecked in spite of `CLBIND_DEBUG=bounds`.
fn note_unchecked(kernel: &str, reason: &Error) {
    let reason = reason.to_string();
    let reason = Vec::from_iter(reason.lines().take(2).map(str::trim)).join(" ");
    let line = format!("clbind: kernel `{kernel}` runs as it is, since {reason}");
    print_once(line.clone(), &line);
}
