//! A launch: everything is checked first, and only then is anything enqueued.

mod argument;
mod checked;
mod copies;
mod formula;
mod geometry;
mod grid;
mod group_loops;
#[cfg(feature = "checked")]
mod instrumented;
mod journaled;
mod local;
mod request;
mod resources;
mod rules;
mod set;
#[cfg(feature = "checked")]
mod shadows;
mod size;
mod split;
mod submit;
#[cfg(feature = "checked")]
mod verdict;
#[cfg(feature = "checked")]
mod warnings;

pub use argument::{Argument, LocalMemory, Memory, Pointer, field};
pub use formula::AttributeFormula;
pub use grid::Grid;
pub use local::Local;
pub use rules::{GridRule, Rule};

use crate::build::{Built, Instance, KernelCache, KernelObject};
use crate::debug::DEBUG;
use crate::queue::QueueLock;
use crate::{ErrorKind, Queue, Result};
use clbind_model::{Number, checks::Variant, shape::Fingerprint};
use formula::Scope;
use request::Request;
use std::panic::Location;
use std::sync::Arc;
use submit::Launch;

/// Describes a generated launch function: which kernel it runs, and what its attributes ask for.
pub struct Function {
    /// The kernel's index in [`Signatures::kernels`](crate::build::Signatures::kernels).
    pub kernel: usize,
    /// Whether the function is declared `safe fn`, which may launch at most `i32::MAX` work-items.
    pub is_safe: bool,
    /// Whether the function is declared with neither `safe` nor `unsafe`, and so runs the kernel with run-time
    /// checks.
    pub is_checked: bool,
    /// What the function does about data races.
    pub races: Races,
    /// The attributes that do not depend on the grid: each `#[same_as]`, and then the others, each after those that compute its inputs.
    /// They are applied before the build, so that a bad `#[define]` never reaches the compiler.
    pub before_grid: &'static [Rule],
    /// The attributes that depend on the grid, ordered so that each comes after those that compute its inputs.
    pub after_grid: &'static [Rule],
    /// Whether an attribute uses the size or the number of the work-groups. clbind must then choose their size, since
    /// a driver does not reveal its own choice.
    pub needs_local_size: bool,
}

/// What a function does about data races, unless `CLBIND_DEBUG=sanitize` makes them faults.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Races {
    /// The kernel races on purpose, and is not even watched by the sanitizer.
    Allow,
    /// Races are not looked for.
    Ignore,
    /// A race in the first launch is printed.
    Warn,
    /// A race in any launch is a fault.
    Deny,
}

impl Races {
    /// What a function does that says nothing about races, in a crate that is built with or without debug assertions.
    pub const fn unstated(is_checked: bool, is_debug_build: bool) -> Self {
        if is_checked && is_debug_build {
            Self::Warn
        } else {
            Self::Ignore
        }
    }
}

impl Function {
    /// Describes a function that has no attributes.
    pub const fn plain(kernel: usize, is_checked: bool, races: Races) -> Self {
        Self {
            kernel,
            is_safe: false,
            is_checked,
            races,
            before_grid: &[],
            after_grid: &[],
            needs_local_size: false,
        }
    }

    /// Returns the index of this function's kernel object in a [`KernelCache`]. Each kernel has three slots there:
    /// for the lean variant, which leaves out checks that a launch can prove needless, for the full variant, which
    /// has all checks, and for `None`, where the kernel's own code is unchecked. A partial or an instrumented variant has a key of its
    /// own.
    #[inline]
    fn slot(&self, variant: Option<Variant>) -> usize {
        let own = match variant {
            Some(Variant::Lean | Variant::Partial(_)) => 0,
            Some(Variant::Full | Variant::Instrumented(_)) => 1,
            Some(Variant::Functions) | None => 2,
        };
        3 * self.kernel + own
    }
}

/// Who decides a launch's grid.
pub enum GridSource {
    /// The caller passed this grid.
    Caller(Grid),
    /// The function's `#[grid]` attribute computes the grid.
    Attribute(&'static GridRule),
}

/// Builds the kernel of a program whose source was loaded at run time. The `Instance` that such a launch passes has
/// only the signature that Rust declares, and no source to build from.
pub(crate) trait Supplier {
    /// Returns the name of the kernel in the OpenCL C source, which may differ from that of its Rust function.
    fn kernel_name(&self) -> &str;

    /// Returns a fingerprint of the source and the kernel's name, which is the same in every process.
    fn source_id(&self) -> u128;

    /// Returns the kernel, built for the device of `queue` with these values of its `#[define]` macros.
    fn kernel(
        &self,
        queue: &Queue,
        values: &[Number],
        variant: Option<Variant>,
    ) -> Result<(KernelObject, Arc<Built>)>;
}

/// Identifies the program that a launch runs.
#[derive(Clone, Copy)]
pub(crate) struct ProgramOrigin<'a> {
    /// The id under which queues keep the program's kernel objects.
    pub id: &'a Fingerprint,
    /// What builds the kernel, if the program was loaded at run time.
    pub supplier: Option<&'a dyn Supplier>,
}

/// Checks and enqueues a launch. `arguments` has, in this order, the kernel's arguments, the values of its
/// `#[define]` macros, and the numbers that only its attributes see.
///
/// # Safety
/// The arguments have the kernel's types. Unless the function is checked, the caller also guarantees this for each
/// launch that satisfies the function's attributes: the kernel stays inside its memory, writes only what is passed
/// for writing, has no data race and reaches its barriers uniformly.
#[track_caller]
#[inline]
pub unsafe fn launch(
    queue: &Queue,
    instance: &Instance<'_>,
    function: &Function,
    grid: GridSource,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    // SAFETY: the caller meets the conditions of `launch`, which are those of `launch_at`.
    unsafe {
        launch_at(
            Location::caller(),
            queue,
            instance,
            function,
            grid,
            arguments,
        )
    }
}

/// Checks and enqueues a launch that was made at `caller`, for code that `#[track_caller]` does not reach.
///
/// # Safety
/// The arguments have the kernel's types. Unless the function is checked, the kernel meets the conditions that
/// [`launch`] lists.
#[inline]
pub unsafe fn launch_at(
    caller: &'static Location<'static>,
    queue: &Queue,
    instance: &Instance<'_>,
    function: &Function,
    grid: GridSource,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let origin = ProgramOrigin {
        id: &instance.id,
        supplier: None,
    };
    // SAFETY: the caller meets the conditions of `launch`, and there is no supplier.
    unsafe { launch_from(caller, origin, queue, instance, function, grid, arguments) }
}

/// Checks and enqueues a launch of the program that `origin` identifies, and builds its kernel if the queue has
/// none.
///
/// # Safety
/// The conditions of [`launch`] hold. If `origin` has a supplier to build the kernel, it gives only kernels that take
/// the same types as the kernel that `instance` declares.
pub(crate) unsafe fn launch_from(
    caller: &'static Location<'static>,
    origin: ProgramOrigin<'_>,
    queue: &Queue,
    instance: &Instance<'_>,
    function: &Function,
    grid: GridSource,
    arguments: &mut [Argument<'_>],
) -> Result<()> {
    let ProgramOrigin { id, supplier } = origin;
    let kernel = &instance.kernels[function.kernel];
    let mut scope = Scope {
        device: queue.device(),
        instance,
        arguments,
        range: None,
    };
    let mut attempt = || {
        scope.apply(function.before_grid)?;
        let grid = match grid {
            GridSource::Caller(grid) => grid,
            GridSource::Attribute(rule) => scope.grid(rule)?,
        };
        let mut request = Request {
            caller,
            supplier,
            queue,
            instance,
            function,
            key: *id,
        };
        request.key = KernelCache::key(*id, request.macro_values(scope.arguments));
        if crate::journal::may_be_open() {
            journaled::note_launch(&request, scope.arguments)?;
        }
        // SAFETY: the caller meets the conditions of this function.
        unsafe { run(&request, &mut scope, &grid) }
    };
    attempt().map_err(|error| match error.kind() {
        // Errors of these kinds may be about another kernel, and already name the one that they are about.
        ErrorKind::Mismatch | ErrorKind::Fault => error,
        _ => kernel
            .blame_argument_bytes(queue.device().driver(), error)
            .in_kernel(supplier.map_or(kernel.name, Supplier::kernel_name)),
    })
}

/// Chooses the program for a launch whose grid is known, and enqueues it.
///
/// # Safety
/// The conditions of [`launch_from`] hold.
#[inline(always)] // Each launch runs this.
unsafe fn run(request: &Request<'_>, scope: &mut Scope<'_, '_>, grid: &Grid) -> Result<()> {
    let &Request {
        queue,
        function,
        caller,
        ..
    } = request;
    let count = request.kernel().parameters.len();
    let mut locked = QueueLock::new(queue);
    #[cfg_attr(not(feature = "checked"), expect(unused_mut))]
    let mut variant = function
        .is_checked
        .then(|| checked::first_variant(queue.device(), scope.arguments));
    #[cfg_attr(not(feature = "checked"), expect(unused_mut))]
    let mut uncleared = 0;
    // The full variant has no proof of its own, so the one that gave way to it is asked about races.
    #[cfg(feature = "checked")]
    let mut prover = None;
    #[cfg(feature = "checked")]
    let mut may_instrument = true;
    let (object, range) = loop {
        let Some(object) = request.find(&locked, variant) else {
            drop(locked);
            locked = request.make_kernel(variant, scope.arguments)?;
            continue;
        };
        let range = request.settle(object, scope, grid)?;
        if range.global.contains(&0) {
            return Ok(());
        }
        #[cfg(feature = "checked")]
        if let Some(checks) = &object.checks {
            let arguments = &scope.arguments[..count];
            match verdict::decide(queue.device(), object, checks, &range, arguments) {
                crate::build::Verdict::Safe { uncleared: mask } => uncleared = mask,
                crate::build::Verdict::Fallback(fallback) => {
                    prover = (fallback == Variant::Full).then(|| Arc::clone(object));
                    variant = Some(fallback);
                    continue;
                }
            }
            if may_instrument
                && instrumented::may_be_needed(&locked, function.races, checks)
                && let Some(needs) = instrumented::needs(
                    request,
                    &locked,
                    checks,
                    prover.as_ref().unwrap_or(object),
                    &range,
                    arguments,
                )
            {
                drop(locked);
                // SAFETY: the caller meets the conditions of this function.
                if unsafe { instrumented::launch(request, scope, grid, needs) }? {
                    return if DEBUG.bounds { queue.finish() } else { Ok(()) };
                }
                may_instrument = false;
                locked = QueueLock::new(queue);
                continue;
            }
        }
        break (object, range);
    };
    let waits = object.checks.is_some() && DEBUG.bounds;
    let arguments = &scope.arguments[..count];
    let launch = Launch {
        range: &range,
        uncleared,
        caller,
        instruments: None,
    };
    if submit::is_ready(&locked, object, arguments) {
        // SAFETY: the caller vouches for the kernel, the launch has passed its checks, `object` is this
        // queue's, and `is_ready` holds.
        unsafe { submit::enqueue(&locked, object, &launch, arguments) }?;
        drop(locked);
    } else {
        let object = Arc::clone(object);
        drop(locked);
        // SAFETY: the caller vouches for the kernel, the launch has passed its checks, and `object` is this
        // queue's.
        unsafe { submit::prepare_and_enqueue(queue, &object, &launch, arguments) }?;
    }
    if waits { queue.finish() } else { Ok(()) }
}
