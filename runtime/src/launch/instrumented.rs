//! Decides whether a launch needs an instrumented program, and runs it with one.
//!
//! That is so if it must be watched for races, if the queue limits loops, or under `CLBIND_DEBUG=sanitize`.

use super::formula::Scope;
use super::shadows::Layout;
use super::submit::{self, InstrumentArguments, Launch};
use super::verdict::{overlaps, with_possible_races};
use super::{Argument, Grid, Races, Request, warnings};
use crate::build::{Checks, KernelObject};
use crate::debug::{DEBUG, print_once};
use crate::driver::Range;
use crate::error::{Result, error};
use crate::queue::QueueLock;
use clbind_model::checks::Variant;
use clbind_model::instruments::{Instruments, Severity};
use std::sync::Arc;

/// The extension that the race detector needs.
const ATOMICS: &str = "cl_khr_int64_base_atomics";

/// What an instrumented launch is to look for.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    instruments: Instruments,
    loop_limit: Option<u64>,
    /// The grid that the launch would have without instruments.
    range: Range,
}

/// A launch that has passed all of its checks.
struct Prepared {
    object: Arc<KernelObject>,
    range: Range,
    arguments: InstrumentArguments,
}

/// Whether a launch may need instruments. This is all that a launch pays which asks for none.
#[inline]
pub(super) fn may_be_needed(locked: &QueueLock<'_>, races: Races, checks: &Checks) -> bool {
    let looks_for_races = match races {
        Races::Allow | Races::Ignore => false,
        // A launch that is watched would give a tuner a false time.
        Races::Warn => warnings::are_due(checks) && !crate::journal::is_open(),
        Races::Deny => true,
    };
    looks_for_races || locked.state.loop_limit.is_some() || DEBUG.sanitize
}

/// Returns what a launch needs, or `None` if its program will do as it is. `checks` are those of that program, and `prover` is the
/// variant whose proof is asked about races.
#[inline(never)]
pub(super) fn needs(
    request: &Request<'_>,
    locked: &QueueLock<'_>,
    checks: &Checks,
    prover: &KernelObject,
    range: &Range,
    arguments: &[Argument<'_>],
) -> Option<Needs> {
    if !checks.checks_kernel {
        return None;
    }
    let device = request.queue.device();
    let function = request.function;
    let may_race =
        || with_possible_races(device, prover, range, arguments, <[_]>::is_empty) != Some(true);
    let is_inspected = function.races == Races::Warn
        && warnings::inspect(checks, &prover.name, range, request.caller);
    let races = match function.races {
        Races::Allow => None,
        Races::Deny if DEBUG.sanitize || may_race() => Some(Severity::Fault),
        Races::Ignore | Races::Warn if DEBUG.sanitize => match device.has_extension(ATOMICS) {
            true => Some(Severity::Fault),
            false => {
                let text =
                    format!("clbind: races are not looked for, since `{device}` lacks {ATOMICS}");
                print_once(text.clone(), &text);
                None
            }
        },
        Races::Warn if is_inspected => {
            warnings::is_worth_watching(checks, may_race(), range, arguments)
                .then_some(Severity::Warning)
        }
        Races::Ignore | Races::Warn | Races::Deny => None,
    };
    let loop_limit = locked.state.loop_limit.filter(|_| function.is_checked);
    let instruments = Instruments {
        races,
        has_aliases: races.is_some() && overlaps(arguments).next().is_some(),
        sanitizes: DEBUG.sanitize,
        limits_loops: loop_limit.is_some(),
    };
    (instruments != Instruments::default()).then_some(Needs {
        instruments,
        loop_limit,
        range: *range,
    })
}

/// Enqueues a launch with the instruments that it needs. It returns false, and enqueues no kernel, if they were only for a warning
/// and cannot be had.
///
/// # Safety
/// The conditions of [`launch_from`](super::launch_from) hold.
#[cold]
pub(super) unsafe fn launch(
    request: &Request<'_>,
    scope: &mut Scope<'_, '_>,
    grid: &Grid,
    mut needs: Needs,
) -> Result<bool> {
    let mut prepared = prepare(request, scope, grid, needs);
    if needs.instruments.races == Some(Severity::Warning) && !matches!(prepared, Ok(Some(_))) {
        needs.instruments.races = None;
        needs.instruments.has_aliases = false;
        prepared = match needs.instruments == Instruments::default() {
            true => Ok(None),
            false => prepare(request, scope, grid, needs),
        };
    }
    let Some(Prepared {
        object,
        range,
        arguments,
    }) = prepared?
    else {
        return Ok(false);
    };
    let launch = Launch {
        range: &range,
        uncleared: 0,
        caller: request.caller,
        instruments: Some(&arguments),
    };
    let arguments = &scope.arguments[..request.kernel().parameters.len()];
    // SAFETY: the caller vouches for the arguments, the launch has passed its checks, `object` is this queue's, and the shadows
    // have the sizes that its program asks for.
    unsafe { submit::prepare_and_enqueue(request.queue, &object, &launch, arguments) }?;
    Ok(true)
}

/// Builds the instrumented program and prepares its shadows. It returns `None` if a warning would cost too much.
fn prepare(
    request: &Request<'_>,
    scope: &mut Scope<'_, '_>,
    grid: &Grid,
    needs: Needs,
) -> Result<Option<Prepared>> {
    let queue = request.queue;
    let device = queue.device();
    let races = needs.instruments.races;
    if races.is_some() && !device.has_extension(ATOMICS) {
        return Err(error!(
            Unsupported,
            "the launch's numbers do not rule out a race, and watching for one needs the extension {ATOMICS}, which `{device}` lacks. \
             `CLBIND_DEBUG=proofs` on another device shows what is not proved."
        ));
    }
    let variant = Some(Variant::Instrumented(needs.instruments));
    let mut locked = QueueLock::new(queue);
    let object = loop {
        match request.find(&locked, variant) {
            Some(object) => break Arc::clone(object),
            None => {
                drop(locked);
                locked = request.make_kernel(variant, scope.arguments)?;
            }
        }
    };
    drop(locked);
    let range = request.settle(&object, scope, grid)?;
    let arguments = &scope.arguments[..request.kernel().parameters.len()];
    let instrumentation = object
        .checks
        .as_ref()
        .and_then(|it| it.instrumentation.as_ref());
    let instrumentation =
        instrumentation.ok_or_else(|| error!(Unsupported, "it cannot be watched."))?;

    let watched = with_possible_races(device, &object, &range, arguments, |races| {
        Vec::from_iter(races.iter().map(|it| it.object))
    });
    let watched = watched.filter(|_| !DEBUG.watches_all);
    let is_watched = |object| watched.as_ref().is_none_or(|it| it.contains(&object));
    let layout = Layout::new(instrumentation, &range, arguments, &is_watched)?;
    let is_warning = races == Some(Severity::Warning);
    if is_warning && !warnings::is_harmless(device, &needs.range, &range, layout.bytes) {
        return Ok(None);
    }
    let arguments = layout.prepare(queue, !is_warning, needs.loop_limit)?;
    Ok(Some(Prepared {
        object,
        range,
        arguments,
    }))
}
