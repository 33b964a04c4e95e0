//! Collects the times of a device's commands for the profiles that are being taken.

mod report;

pub use report::{Profile, ProfileEntry};

use crate::Result;
use crate::debug::DEBUG;
use crate::driver::{Event, Tick};
use crate::lock::lock;
use report::Span;
use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

/// Once a profile holds more events than this, it reads the times of the oldest complete ones and releases them.
const MAX_PENDING: usize = 256;

/// The key of the log for `CLBIND_DEBUG=profile`, which lasts as long as the device has a queue.
const DEBUG_LOG: usize = 0;

/// Collects the times of one device's commands, in a log for each profile that is being taken.
pub(crate) struct Profiler {
    /// Whether any profile is being taken.
    is_on: AtomicBool,
    /// How many of the device's queues are alive. The count changes only under the lock of `state`.
    queues: AtomicUsize,
    state: Mutex<State>,
    tick: Tick,
}

#[derive(Default)]
struct State {
    logs: BTreeMap<usize, Log>,
    logs_so_far: usize,
    queues_so_far: usize,
}

/// Which of a device's commands a profile covers.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Scope {
    #[default]
    All,
    /// The commands of the queue with this number.
    Queue(usize),
    /// The commands that this thread enqueues.
    Thread(ThreadId),
}

/// The commands that one profile has collected so far.
#[derive(Default)]
struct Log {
    scope: Scope,
    /// Whether each command is kept for a trace, beside the totals.
    keeps_spans: bool,
    /// The commands whose times have not been read yet, oldest first.
    pending: VecDeque<(Span, Arc<Event>)>,
    /// The totals, by name and by whether they are of transfers.
    entries: BTreeMap<(Arc<str>, bool), ProfileEntry>,
    spans: Vec<Span>,
    failure: Option<crate::Error>,
}

impl Profiler {
    pub(crate) fn new(tick: Tick) -> Self {
        Self {
            is_on: AtomicBool::new(false),
            queues: AtomicUsize::new(0),
            state: Mutex::default(),
            tick,
        }
    }

    #[inline]
    pub(crate) fn is_on(&self) -> bool {
        self.is_on.load(Relaxed)
    }

    #[inline]
    pub(crate) fn queues(&self) -> usize {
        self.queues.load(Relaxed)
    }

    /// Counts a new queue of the device, and returns its number.
    pub(crate) fn add_queue(&self) -> usize {
        let mut state = lock(&self.state);
        self.queues.fetch_add(1, Relaxed);
        if DEBUG.profile {
            state.logs.entry(DEBUG_LOG).or_default();
            self.is_on.store(true, Relaxed);
        }
        state.queues_so_far += 1;
        state.queues_so_far
    }

    /// Counts the drop of a queue. After the device's last queue it prints the profile that `CLBIND_DEBUG=profile`
    /// asks for, which leaves out unfinished work unless `may_wait` is set.
    pub(crate) fn remove_queue(&self, device: &dyn Display, may_wait: bool) {
        let mut state = lock(&self.state);
        let is_last = self.queues.fetch_sub(1, Relaxed) == 1;
        let mut log = is_last.then(|| state.logs.remove(&DEBUG_LOG)).flatten();
        drop(state);
        if !may_wait && let Some(log) = &mut log {
            log.pending
                .retain(|(_, event)| event.is_complete().unwrap_or(true));
        }
        if let Some(Ok(profile)) = log.map(|log| log.finish(String::new(), self.tick))
            && !profile.entries().is_empty()
        {
            let _ = writeln!(
                std::io::stderr(),
                "clbind: the profile of `{device}`:\n{profile}"
            );
        }
    }

    /// Runs `work` and returns its profile. One of all commands lists each of them, and any other has only totals.
    pub(crate) fn record<R>(
        &self,
        device: String,
        scope: Scope,
        work: impl FnOnce() -> Result<R>,
    ) -> Result<(R, Profile)> {
        /// Ends the log even if the work panics.
        struct Recording<'p>(&'p Profiler, usize);
        impl Recording<'_> {
            fn end(&self) -> Log {
                let logs = &mut lock(&self.0.state).logs;
                let log = logs.remove(&self.1).unwrap_or_default();
                self.0.is_on.store(!logs.is_empty(), Relaxed);
                log
            }
        }
        impl Drop for Recording<'_> {
            fn drop(&mut self) {
                self.end();
            }
        }

        let mut state = lock(&self.state);
        state.logs_so_far += 1;
        let recording = Recording(self, state.logs_so_far);
        let log = state.logs.entry(recording.1).or_default();
        log.scope = scope;
        log.keeps_spans = scope == Scope::All;
        self.is_on.store(true, Relaxed);
        drop(state);
        let result = work()?;
        Ok((result, recording.end().finish(device, self.tick)?))
    }

    /// Runs `work`, and returns its value with the time that the device spent on the commands in `scope`.
    pub(crate) fn time<R>(
        &self,
        scope: Scope,
        work: impl FnOnce() -> Result<R>,
    ) -> Result<(R, Duration)> {
        let (value, profile) = self.record(String::new(), scope, work)?;
        Ok((
            value,
            profile.entries().iter().map(|entry| entry.time).sum(),
        ))
    }

    /// Adds a command to each profile in progress that covers `queue`. The command's `event` must be of a command
    /// queue that has profiling enabled and has been flushed.
    pub(crate) fn note(
        &self,
        queue: usize,
        name: &str,
        bytes: Option<usize>,
        is_part: bool,
        event: &Arc<Event>,
    ) {
        let span = Span {
            name: name.into(),
            bytes,
            is_part,
            queue,
            times: 0..0,
        };
        let mut state = lock(&self.state);
        let logs = state.logs.values_mut();
        let scopes = [
            Scope::All,
            Scope::Queue(queue),
            Scope::Thread(thread::current().id()),
        ];
        for log in logs.filter(|log| scopes.contains(&log.scope)) {
            log.pending.push_back((span.clone(), Arc::clone(event)));
            while log.pending.len() > MAX_PENDING && log.pending[0].1.is_complete().unwrap_or(true)
            {
                log.collect_oldest(self.tick);
            }
        }
    }
}

impl Log {
    /// Waits for the oldest pending command, and adds its time to the totals.
    fn collect_oldest(&mut self, tick: Tick) {
        let Some((mut span, event)) = self.pending.pop_front() else {
            return;
        };
        match event.wait().and_then(|()| event.times(tick)) {
            Ok(times) => span.times = times,
            Err(error) => drop(self.failure.get_or_insert(error)),
        }
        let key = (Arc::clone(&span.name), span.bytes.is_some());
        let entry = self.entries.entry(key).or_insert_with(|| ProfileEntry {
            name: span.name.to_string(),
            count: 0,
            time: Duration::ZERO,
            bytes: None,
        });
        entry.count += u64::from(!span.is_part);
        entry.time += Duration::from_nanos(span.times.end - span.times.start);
        entry.bytes = span
            .bytes
            .map(|bytes| entry.bytes.unwrap_or(0) + bytes as u64);
        self.spans.extend(self.keeps_spans.then_some(span));
    }

    fn finish(mut self, device: String, tick: Tick) -> Result<Profile> {
        while !self.pending.is_empty() {
            self.collect_oldest(tick);
        }
        match self.failure {
            Some(error) => Err(error),
            None => Ok(Profile::new(
                device,
                self.entries.into_values().collect(),
                self.spans,
            )),
        }
    }
}
