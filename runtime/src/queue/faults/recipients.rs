//! The rules for which calls return a fault, given the calls that have returned it before.

use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Weak};

/// How many async reads (`Transfer`s from the device that were ended with `.await`) a kernel's fault remembers
/// having been returned by, so that the same thread is not given the fault again for the same bytes. Beyond this
/// number the oldest read is forgotten, and a new read of its bytes returns the fault again.
const MAX_REMEMBERED_ASYNC_READS: usize = 16;

/// Identifies a thread. Unlike a `ThreadId`, it also tells whether the thread has ended.
#[derive(Clone, Default)]
pub(super) struct ThreadKey(Weak<()>);

impl ThreadKey {
    /// Returns the key of the calling thread. A thread that is already dropping its thread-local variables may get a
    /// key that counts as ended.
    pub(super) fn current() -> Self {
        thread_local!(static ALIVE: Arc<()> = Arc::new(()));
        Self(ALIVE.try_with(Arc::downgrade).unwrap_or_default())
    }

    fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl PartialEq for ThreadKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for ThreadKey {}

impl Hash for ThreadKey {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().hash(state);
    }
}

/// The bytes of an allocation that the host reads.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct ReadRange {
    pub allocation: u64,
    pub bytes: Range<usize>,
}

/// A kind of API call that returns the faults of checked kernels as its error.
#[derive(Clone, Copy)]
pub(super) enum Call<'a> {
    /// A blocking read of memory, or a blocking wait for a transfer.
    Read,
    /// A `Transfer` that is ended with `.await`. Several async tasks may share the thread, so the fault counts as
    /// delivered only for the range that was read.
    AwaitedRead(&'a ReadRange),
    /// A blocking wait for a queue or an event.
    Wait,
    /// An `.await` or a poll of an event. Several async tasks may share the thread, so later reads of the affected
    /// memory still return the fault.
    Poll,
}

/// The thread that launched a faulty kernel, and the threads that have received its fault.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Recipients {
    launcher: ThreadKey,
    /// Whether any call has returned the fault, even on a thread that has since ended.
    was_returned: bool,
    /// The threads that have got the fault from a call of any kind.
    of_any_call: Vec<ThreadKey>,
    /// The threads that have got the fault from a blocking call.
    of_blocking_call: Vec<ThreadKey>,
    /// The thread and the bytes of each `.await`ed transfer that has returned the fault, oldest first.
    awaited_reads: VecDeque<(ThreadKey, ReadRange)>,
}

impl Recipients {
    pub(super) fn new(launcher: ThreadKey) -> Self {
        Self {
            launcher,
            was_returned: false,
            of_any_call: Vec::new(),
            of_blocking_call: Vec::new(),
            awaited_reads: VecDeque::new(),
        }
    }

    pub(super) fn was_returned(&self) -> bool {
        self.was_returned
    }

    /// Decides whether a call on `thread` returns the fault, and if so records that the thread has received it.
    pub(super) fn deliver(&mut self, thread: &ThreadKey, call: Call<'_>) -> bool {
        let is_due = match call {
            Call::Read | Call::AwaitedRead(_) => !self.of_blocking_call.contains(thread),
            Call::Wait | Call::Poll => {
                !self.was_returned || *thread == self.launcher && self.is_due_to_a_wait()
            }
        };
        if !is_due {
            return false;
        }
        self.forget_ended_threads();
        self.was_returned = true;
        if !self.of_any_call.contains(thread) {
            self.of_any_call.push(thread.clone());
        }
        match call {
            Call::Read | Call::Wait => self.of_blocking_call.push(thread.clone()),
            Call::AwaitedRead(range) => {
                if self.awaited_reads.len() == MAX_REMEMBERED_ASYNC_READS {
                    self.awaited_reads.pop_front();
                }
                self.awaited_reads
                    .push_back((thread.clone(), range.clone()));
            }
            Call::Poll => {}
        }
        true
    }

    /// Whether a wait for the faulty kernel's queue would still return the fault on some thread. That is so until
    /// some call has returned the fault, and until the launching thread has received it or has ended.
    pub(super) fn is_due_to_a_wait(&self) -> bool {
        !self.was_returned || self.launcher.is_alive() && !self.of_any_call.contains(&self.launcher)
    }

    /// Whether `thread` has got the fault by `.await`ing a transfer that read all of `range`.
    pub(super) fn was_awaited(&self, thread: &ThreadKey, range: &ReadRange) -> bool {
        self.awaited_reads.iter().any(|(reader, read)| {
            reader == thread
                && read.allocation == range.allocation
                && read.bytes.start <= range.bytes.start
                && range.bytes.end <= read.bytes.end
        })
    }

    /// Whether a launch on `thread` knowingly goes on in spite of the fault, so that reads of that launch's results
    /// need not return the fault.
    ///
    /// The thread that launched the faulty kernel must have received the fault too, or have ended. Otherwise another
    /// thread could hide the fault from the launching thread.
    pub(super) fn is_handled_on(&self, thread: &ThreadKey) -> bool {
        self.is_known_to(thread) && (self.is_known_to(&self.launcher) || !self.launcher.is_alive())
    }

    /// Whether `thread` has received the fault from a blocking call, or by `.await`ing a transfer from the device.
    fn is_known_to(&self, thread: &ThreadKey) -> bool {
        self.of_blocking_call.contains(thread)
            || self.awaited_reads.iter().any(|read| read.0 == *thread)
    }

    /// Forgets the threads that have ended, so that two values which differ only in such threads compare equal.
    pub(super) fn forget_ended_threads(&mut self) {
        if !self.launcher.is_alive() {
            self.launcher = ThreadKey::default();
        }
        self.of_any_call.retain(ThreadKey::is_alive);
        self.of_blocking_call.retain(ThreadKey::is_alive);
        self.awaited_reads.retain(|read| read.0.is_alive());
    }
}
