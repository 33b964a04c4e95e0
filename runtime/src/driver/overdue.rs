//! Work for which a wait has timed out, and which may never end.
//!
//! A driver may wait for a context's work when it is asked to release one of that context's objects. So
//! while such work is under way, releases in its context are put off. Other contexts are not affected.

use super::Event;
use super::handle::{Handle, Raw};
use crate::lock::lock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

static CONTEXTS: Mutex<Vec<OverdueContext>> = Mutex::new(Vec::new());

/// Whether `CONTEXTS` is not empty. This is all that a program without timeouts looks at.
static HAS_CONTEXTS: AtomicBool = AtomicBool::new(false);

/// A context that has work for which a wait has timed out.
struct OverdueContext {
    address: usize,
    /// The events whose waits have timed out.
    events: Vec<Arc<Event>>,
    /// The objects to release once all of `events` have completed or failed.
    postponed: Vec<Handle>,
}

/// Whether any OpenCL context may still be running work for which a wait has timed out. This only reads a flag, so it
/// takes no lock and calls no driver, and may say `true` after the work has ended.
#[inline]
pub(super) fn is_possible() -> bool {
    HAS_CONTEXTS.load(SeqCst)
}

/// Whether any OpenCL context is still running work for which a wait has timed out.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn exists() -> bool {
    let contexts = lock(&CONTEXTS);
    let mut events = contexts.iter().flat_map(|context| &context.events);
    events.any(|event| is_under_way(event))
}

/// Records that a wait for an event of `context` has timed out, or was skipped because an earlier wait had timed out.
pub(super) fn note(context: Raw, event: &Arc<Event>) {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    super::exit::skip_handlers_while_overdue();
    let mut contexts = lock(&CONTEXTS);
    match contexts.iter_mut().find(|it| it.address == context.addr()) {
        Some(known) => {
            known
                .events
                .retain(|other| !Arc::ptr_eq(other, event) && is_under_way(other));
            known.events.push(Arc::clone(event));
        }
        None => contexts.push(OverdueContext {
            address: context.addr(),
            events: vec![Arc::clone(event)],
            postponed: Vec::new(),
        }),
    }
    HAS_CONTEXTS.store(true, SeqCst);
}

/// Returns whether `context` is still running work for which a wait has timed out. If so, the handle that
/// `to_postpone` gives is kept until that work is done. If not, the handles that earlier calls kept are released.
pub(super) fn check(context: Raw, to_postpone: impl FnOnce() -> Option<Handle>) -> bool {
    let mut contexts = lock(&CONTEXTS);
    let Some(index) = contexts.iter().position(|it| it.address == context.addr()) else {
        return false;
    };
    if contexts[index].events.iter().any(|it| is_under_way(it)) {
        contexts[index].postponed.extend(to_postpone());
        return true;
    }
    let finished = contexts.swap_remove(index);
    HAS_CONTEXTS.store(!contexts.is_empty(), SeqCst);
    // The release of a postponed handle comes back to this function, so the lock must be free by then.
    drop(contexts);
    drop(finished);
    false
}

fn is_under_way(event: &Event) -> bool {
    matches!(event.is_complete(), Ok(false))
}
