//! A launch: everything is checked first, and only then is anything enqueued.

mod argument;
mod formula;
mod geometry;
mod grid;
mod local;
mod resources;
mod rules;
mod set;
mod split;
mod submit;

pub use argument::{Argument, LocalMemory, Memory, Pointer};
pub use formula::Formula;
pub use grid::Grid;
pub use local::Local;
pub use rules::{GridRule, Rule};

use crate::build::{Instance, KernelCache, KernelObject};
use crate::queue::QueueLock;
use crate::{Queue, Result};
use formula::Scope;
use std::sync::Arc;

/// What a generated function adds to its kernel.
pub struct Function {
    /// In [`Signatures::kernels`](crate::build::Signatures::kernels).
    pub kernel: usize,
    /// Whether it is a `safe fn`, whose grid is bounded.
    pub is_safe: bool,
    /// The rules that do not look at the grid, each after the values that it needs. They run
    /// before the build, so that a bad `#[define]` never reaches the compiler.
    pub before_grid: &'static [Rule],
    /// The other rules, likewise.
    pub after_grid: &'static [Rule],
    /// Whether one of those looks at the work-groups, whose size the driver would keep to itself.
    pub needs_local_size: bool,
}

impl Function {
    /// A function with no attributes.
    pub const fn plain(kernel: usize) -> Self {
        Self {
            kernel,
            is_safe: false,
            before_grid: &[],
            after_grid: &[],
            needs_local_size: false,
        }
    }
}

/// Who decides a launch's grid.
pub enum GridSource {
    /// The caller passed this.
    Caller(Grid),
    /// `#[grid]` says how to compute it.
    Attribute(&'static GridRule),
}

/// Checks and enqueues a launch. `arguments` are the kernel's, then the values of
/// its `#[define]` macros.
///
/// # Safety
/// The arguments have the kernel's types, and where the function's rules hold, the kernel stays
/// inside its memory, writes only what is passed for writing, has no data race and reaches its
/// barriers uniformly.
pub unsafe fn launch(
    queue: &Queue,
    instance: &Instance<'_>,
    function: &Function,
    grid: GridSource,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let kernel = &instance.kernels[function.kernel];
    let mut scope = Scope {
        instance,
        arguments,
        range: None,
    };
    let mut checked_launch = || {
        scope.apply(function.before_grid)?;
        let grid = match grid {
            GridSource::Caller(grid) => grid,
            GridSource::Attribute(rule) => scope.grid(rule)?,
        };
        let values = &scope.arguments[kernel.parameters.len()..];
        let key = KernelCache::key(instance, values.iter().filter_map(Argument::number));
        let (mut locked, programs) = (QueueLock::new(queue), queue.device().programs());
        let object = loop {
            if let Some(object) = locked.state.kernels.find(programs, key, function.kernel) {
                break object;
            }
            drop(locked);
            locked = make_kernel(queue, instance, function.kernel, values)?;
        };
        let range = geometry::resolve(queue.device(), object, function, &grid, scope.arguments)?;
        scope.range = Some(range);
        scope.apply(function.after_grid)?;
        let arguments = &mut scope.arguments[..kernel.parameters.len()];
        resources::check(queue.device(), kernel, object, &range, arguments)?;
        if range.global.contains(&0) {
            return Ok(());
        }
        if submit::is_ready(queue, arguments) {
            // SAFETY: the caller's promise, and the rules hold.
            return unsafe { submit::enqueue(&locked, object, &range, arguments) };
        }
        let object = Arc::clone(object);
        drop(locked);
        // SAFETY: likewise.
        unsafe { submit::prepare_and_enqueue(queue, &object, &range, arguments) }
    };
    checked_launch().map_err(|error| match error.kind() {
        // These are the whole program's, and name the kernel at fault themselves.
        crate::ErrorKind::Mismatch => error,
        _ => kernel
            .blame_argument_bytes(queue.device().driver(), error)
            .in_kernel(kernel.name),
    })
}

/// Builds outside the queue's lock, so that its other launches go on. Returns the lock, under which
/// [`KernelCache::find`] has the kernel.
#[cold]
fn make_kernel<'q>(
    queue: &'q Queue,
    instance: &Instance<'_>,
    index: usize,
    values: &[Argument<'_>],
) -> Result<QueueLock<'q>> {
    let values: Vec<_> = values.iter().filter_map(Argument::number).collect();
    let key = KernelCache::key(instance, values.iter().copied());
    let known = QueueLock::new(queue).state.kernels.program(key);
    let (device, kernel) = (queue.device().driver(), &instance.kernels[index]);
    kernel.check(device)?;
    let built = known.map_or_else(
        || queue.device().programs().get(device, instance, &values),
        Ok,
    )?;
    let object = Arc::new(KernelObject::new(device, &built, kernel)?);
    let mut locked = QueueLock::new(queue);
    let cache = &mut locked.state.kernels;
    cache.insert(key, instance.kernels.len(), built)[index] = Some(object);
    Ok(locked)
}
