//! What the documentation says of faults, element by element and with nothing merged.

use clbind::{ErrorKind, Result};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

/// Faults by their numbers, which count the faulty launches.
pub type Faults = Arc<BTreeSet<usize>>;

/// The launch of fault number `n` reads the element at `FIRST_INDEX + n`, so that its error names it.
pub const FIRST_INDEX: usize = 1_000_000;

/// A fault remembers this many of the awaited reads that returned it.
const REMEMBERED_READS: usize = 16;

/// A thread's read of a range of a buffer.
#[derive(Clone)]
pub struct Read {
    pub thread: usize,
    pub buffer: usize,
    pub range: Range<usize>,
}

#[derive(Default)]
struct Fault {
    launcher: usize,
    /// The threads that any call has returned it to.
    returned_to: BTreeSet<usize>,
    /// The threads that a blocking call has returned it to.
    blocked: BTreeSet<usize>,
    awaited: Vec<Read>,
}

impl Fault {
    fn is_known_to(&self, thread: usize) -> bool {
        self.blocked.contains(&thread) || self.recent_reads().any(|read| read.thread == thread)
    }

    fn recent_reads(&self) -> impl Iterator<Item = &Read> {
        self.awaited.iter().rev().take(REMEMBERED_READS)
    }
}

/// Every fault so far, and who has got it.
#[derive(Default)]
pub struct History {
    faults: Vec<Fault>,
    pub failed_reads: usize,
    pub clean_reads: usize,
}

pub fn union<'a>(sets: impl IntoIterator<Item = &'a Faults>) -> BTreeSet<usize> {
    let mut sets = Vec::from_iter(sets);
    sets.dedup_by(|a, b| Arc::ptr_eq(a, b));
    sets.into_iter()
        .flat_map(|set| set.iter().copied())
        .collect()
}

impl History {
    pub fn add_fault(&mut self, launcher: usize) -> usize {
        self.faults.push(Fault {
            launcher,
            ..Fault::default()
        });
        self.faults.len() - 1
    }

    /// Whether a launch on `thread` goes on in spite of a fault.
    pub fn is_handled(&self, number: usize, thread: usize) -> bool {
        let fault = &self.faults[number];
        fault.is_known_to(thread) && fault.is_known_to(fault.launcher)
    }

    /// Those of a range's faults that a read which starts now answers for.
    pub fn start_read(&self, read: &Read, mut faults: BTreeSet<usize>) -> BTreeSet<usize> {
        let covers = |earlier: &Read| {
            earlier.thread == read.thread
                && earlier.buffer == read.buffer
                && earlier.range.start <= read.range.start
                && read.range.end <= earlier.range.end
        };
        faults.retain(|&number| !self.faults[number].recent_reads().any(covers));
        faults
    }

    /// Checks the outcome of a read, whose faults [`Self::start_read`] gave.
    #[track_caller]
    pub fn end_read(
        &mut self,
        read: &Read,
        mut faults: BTreeSet<usize>,
        blocks: bool,
        outcome: Result<()>,
    ) {
        faults.retain(|&number| !self.faults[number].blocked.contains(&read.thread));
        assert_returns(outcome, &faults);
        self.failed_reads += usize::from(!faults.is_empty());
        self.clean_reads += usize::from(faults.is_empty());
        for number in faults {
            let fault = &mut self.faults[number];
            fault.returned_to.insert(read.thread);
            if blocks {
                fault.blocked.insert(read.thread);
            } else {
                fault.awaited.push(read.clone());
            }
        }
    }

    /// Checks the outcome of a wait for a queue or an event, whose launches had these faults.
    #[track_caller]
    pub fn end_wait(&mut self, thread: usize, faults: &[usize], blocks: bool, outcome: Result<()>) {
        let is_due = |fault: &Fault| {
            fault.returned_to.is_empty()
                || fault.launcher == thread && !fault.returned_to.contains(&thread)
        };
        let mut due = BTreeSet::from_iter(faults.iter().copied());
        due.retain(|&number| is_due(&self.faults[number]));
        assert_returns(outcome, &due);
        for number in due {
            self.faults[number].returned_to.insert(thread);
            if blocks {
                self.faults[number].blocked.insert(thread);
            }
        }
    }
}

/// Asserts that a call returned the first of `faults` and counted the others, or is `Ok` if there are none.
#[track_caller]
fn assert_returns(outcome: Result<()>, faults: &BTreeSet<usize>) {
    let Some(first) = faults.first() else {
        return outcome.expect("no fault is due to this call");
    };
    let error = outcome.expect_err("a fault is due to this call");
    assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    let text = error.to_string();
    let index = FIRST_INDEX + first;
    assert!(text.contains(&format!("[{index}]")), "not {index}: {text}");
    match faults.len() - 1 {
        0 => assert!(!text.contains("other fault"), "{text}"),
        others => assert!(
            text.contains(&format!("also {others} other fault")),
            "not {others}: {text}"
        ),
    }
}
