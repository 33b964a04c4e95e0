//! Gathering the times of a device's commands, for whoever has asked.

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
use std::time::Duration;

/// Past this many events, the times of those that are complete are taken, so that they can be released.
const MAX_PENDING: usize = 256;

/// The key of the log for `CLBIND_DEBUG=profile`, which lasts as long as the device has a queue.
const DEBUG_LOG: usize = 0;

pub(crate) struct Profiler {
    /// Whether there is a log.
    is_on: AtomicBool,
    /// The device's queues that are alive. It changes under the lock.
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

#[derive(Default)]
struct Log {
    /// The only queue that counts.
    queue: Option<usize>,
    keeps_spans: bool,
    pending: VecDeque<(Span, Arc<Event>)>,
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

    /// Returns the new queue's number.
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

    /// Prints the debugging log after the last queue. Unless it `may_wait`, unfinished work is left out.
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

    /// Profiles one `queue` without spans, or else all with them.
    pub(crate) fn record<R>(
        &self,
        device: String,
        queue: Option<usize>,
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
        (log.queue, log.keeps_spans) = (queue, queue.is_none());
        self.is_on.store(true, Relaxed);
        drop(state);
        let result = work()?;
        Ok((result, recording.end().finish(device, self.tick)?))
    }

    /// `event` is of a command on a profiling queue, which has been flushed.
    pub(crate) fn note(
        &self,
        queue: usize,
        (name, bytes): (&str, Option<usize>),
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
        for log in logs.filter(|log| log.queue.is_none_or(|only| only == queue)) {
            log.pending.push_back((span.clone(), Arc::clone(event)));
            while log.pending.len() > MAX_PENDING && log.pending[0].1.is_complete().unwrap_or(true)
            {
                log.settle_oldest(self.tick);
            }
        }
    }
}

impl Log {
    fn settle_oldest(&mut self, tick: Tick) {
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
            self.settle_oldest(tick);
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
