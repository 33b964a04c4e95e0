//! A launch: everything is checked first, and only then is anything enqueued.

mod argument;
mod formula;
mod geometry;
mod grid;
mod kernel_cache;
mod kernel_object;
mod local;
mod resources;
mod rules;
mod split;
mod submit;

pub use argument::{Argument, LocalMemory, Memory, Pointer};
pub use formula::{Expr, Formula, Operator, Quantity};
pub use grid::Grid;
pub(crate) use kernel_cache::KernelCache;
pub use local::Local;
pub use rules::{GridRule, Rule};

use crate::program::Instance;
use crate::queue::Turn;
use crate::{Queue, Result};
use formula::Scope;
use std::sync::Arc;

/// What a generated function adds to its kernel.
pub struct Function {
    /// In [`Instance::kernels`].
    pub kernel: usize,
    /// Whether it is a `safe fn`, whose grid is bounded.
    pub is_safe: bool,
    /// The rules that do not look at the grid, each after the values that it needs. They run
    /// before the build, so that a bad `#[define]` never reaches the compiler.
    pub before_grid: &'static [Rule],
    /// The other rules, likewise.
    pub after_grid: &'static [Rule],
    /// Whether one of those looks at the groups, whose size the driver would keep to itself.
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
/// [`Source::launch_macros`](crate::program::Source::launch_macros).
///
/// # Safety
/// The arguments have the kernel's types, and where the function's rules hold, the kernel stays
/// inside its memory, writes only what is passed for writing, has no data race and reaches its
/// barriers uniformly.
pub unsafe fn launch(
    queue: &Queue,
    instance: &'static Instance,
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
        let mut turn = Turn::wait_for(queue);
        let object = loop {
            if let Some(object) = turn
                .kernels()
                .find(queue, instance, function.kernel, values)
            {
                break object;
            }
            drop(turn);
            turn = kernel_cache::make(queue, instance, function.kernel, values)?;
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
            return unsafe { submit::enqueue(&turn, object, &range, arguments) };
        }
        let object = Arc::clone(object);
        drop(turn);
        // SAFETY: likewise.
        unsafe { submit::prepare_and_enqueue(queue, &object, &range, arguments) }
    };
    checked_launch().map_err(|error| match error.kind() {
        // These are the whole program's, and name the kernel at fault themselves.
        crate::ErrorKind::Mismatch => error,
        _ => kernel
            .blame_argument_bytes(queue.device(), error)
            .in_kernel(kernel.name),
    })
}
