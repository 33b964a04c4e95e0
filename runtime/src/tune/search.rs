//! Decides which candidates run, and how often.
//!
//! Each runs once. The fastest so far, the *leader*, has its results compared with the reference. Then those that are close to it run
//! again, and what counts as close narrows with each run. A candidate's time is its least, since noise only adds to it.

use super::compare::{difference, holds_a_result_already};
use super::marks::MarkedRun;
use super::progress::Progress;
use crate::debug::DEBUG;
use crate::error::{Error, ErrorKind, Result, error};
use crate::journal::{Demands, Output, Results, Run};
use clbind_model::shape::Fingerprint;
use std::io::Write;
use std::time::Duration;

/// For each number of runs from 1 on, how many times the leader's time a candidate may take and still run again.
const MARGINS: [f64; 7] = [2.0, 1.3, 1.15, 1.1, 1.07, 1.05, 1.03];

/// Runs the candidate at an index.
type Runner<'a> = &'a mut dyn FnMut(usize, Demands<'_>) -> Result<Result<Run>>;

pub(super) struct Search<'a> {
    name: &'a str,
    tolerance: Option<f64>,
    runner: Runner<'a>,
    candidates: Vec<Candidate<'a>>,
    /// The index of the first candidate that ran, with its results.
    reference: Option<(usize, Results)>,
    /// That candidate's run with marks, if any of its outputs needs them.
    marked: Option<MarkedRun>,
    progress: Progress<'a>,
}

struct Candidate<'a> {
    label: &'a str,
    runs: usize,
    /// The least time so far, or why the candidate is left out.
    time: Result<Duration>,
    /// Whether the results have been seen to be right.
    is_right: bool,
    kernels: Fingerprint,
}

impl<'a> Search<'a> {
    pub(super) fn new(
        name: &'a str,
        labels: &'a [String],
        tolerance: Option<f64>,
        runner: Runner<'a>,
    ) -> Self {
        let candidates = labels.iter().map(|label| Candidate {
            label,
            runs: 0,
            time: Ok(Duration::MAX),
            is_right: false,
            kernels: Fingerprint::START,
        });
        Self {
            name,
            tolerance,
            runner,
            candidates: candidates.collect(),
            reference: None,
            marked: None,
            progress: Progress::new(name),
        }
    }

    /// Returns the index of the fastest candidate that is right, and the fingerprint of its kernels.
    pub(super) fn winner(mut self) -> Result<(usize, Fingerprint)> {
        let count = self.candidates.len();
        // These outputs of the first candidate would hide one that writes too little.
        let mut doubtful = Vec::new();
        for index in 0..count {
            self.progress
                .show(format_args!("candidate {} of {count}", index + 1));
            let demands = Demands {
                keeps_results: self.reference.is_none(),
                ..Demands::default()
            };
            if let Some(mut results) = self.run(index, demands)? {
                doubtful = results.take_outputs(|it| holds_a_result_already(it, self.tolerance));
                self.candidates[index].is_right = true;
                self.reference = Some((index, results));
            }
        }
        let winner = loop {
            let Some((leader, time)) = self.leader() else {
                break None;
            };
            if !self.candidates[leader].is_right {
                self.compare(leader, std::mem::take(&mut doubtful))?;
                continue;
            }
            let close = Vec::from_iter((0..count).filter(|&it| self.candidates[it].may_beat(time)));
            if close.iter().all(|&index| index == leader) {
                break Some(leader);
            }
            self.progress
                .show(format_args!("timing the best {} again", close.len()));
            close
                .into_iter()
                .try_for_each(|index| self.run(index, Demands::default()).map(drop))?;
        };
        self.progress.clear();
        if DEBUG.profile {
            // A closed stderr must not fail the search.
            let _ = writeln!(
                std::io::stderr(),
                "clbind: tuner `{}`:{}",
                self.name,
                self.table(winner)
            );
        }
        let winner = winner.ok_or_else(|| self.failure())?;
        Ok((winner, self.candidates[winner].kernels))
    }

    /// Runs a candidate, and returns its results if they are asked for and it succeeds.
    fn run(&mut self, index: usize, demands: Demands<'_>) -> Result<Option<Results>> {
        let outcome = (self.runner)(index, demands)?;
        let candidate = &mut self.candidates[index];
        candidate.runs += 1;
        let run = match outcome {
            Ok(run) => run,
            Err(error) => {
                candidate.time = Err(error);
                return Ok(None);
            }
        };
        candidate.kernels = run.kernels;
        if let Ok(least) = &mut candidate.time {
            *least = run.time.min(*least);
        }
        Ok(run.results)
    }

    /// Runs a candidate, and leaves it out unless its results are those of the reference. The first call gets the outputs that
    /// need marks.
    fn compare(&mut self, index: usize, doubtful: Vec<Output>) -> Result<()> {
        let Some((first, reference)) = self.reference.take() else {
            return Ok(());
        };
        let marked = match self.marked.take() {
            None => self.run_with_marks(first, doubtful)?,
            known => known,
        };
        if let Some(difference) = self.difference(index, &reference, marked.as_ref())? {
            let first = self.candidates[first].label;
            self.candidates[index].time = Err(error!(
                InvalidArgument,
                "its results differ from those of {first}: {difference}."
            ));
        }
        self.candidates[index].is_right = self.candidates[index].time.is_ok();
        self.reference = Some((first, reference));
        self.marked = marked;
        Ok(())
    }

    /// Runs the first candidate with marks in those of these outputs that it does not read, if there are any.
    fn run_with_marks(
        &mut self,
        first: usize,
        mut outputs: Vec<Output>,
    ) -> Result<Option<MarkedRun>> {
        if outputs.is_empty() || self.candidates[first].time.is_err() {
            return Ok(None);
        }
        let Some(unmarked) = self.run(first, marking(&[]))? else {
            return Ok(None);
        };
        outputs.retain(|it| !unmarked.may_depend_on(it));
        if outputs.is_empty() {
            return Ok(None);
        }
        let results = self.run(first, marking(&Vec::from_iter(&outputs)))?;
        Ok(results.map(|results| MarkedRun { outputs, results }))
    }

    /// Runs a candidate, and describes how its results differ from the reference, if it succeeds and they do.
    fn difference(
        &mut self,
        index: usize,
        reference: &Results,
        marked: Option<&MarkedRun>,
    ) -> Result<Option<String>> {
        let demands = Demands {
            finds_inputs: marked.is_some(),
            ..marking(&[])
        };
        let Some(found) = self.run(index, demands)? else {
            return Ok(None);
        };
        let unmarked = difference(reference, &found, self.tolerance);
        let Some(marked) = marked.filter(|_| unmarked.is_none()) else {
            return Ok(unmarked);
        };
        let outputs = marked.outputs_for(&found);
        if outputs.is_empty() {
            return Ok(None);
        }
        let found = self.run(index, marking(&outputs))?;
        Ok(found.and_then(|it| marked.omission(&outputs, &it)))
    }

    /// Returns the fastest candidate that is not left out, with its time.
    fn leader(&self) -> Option<(usize, Duration)> {
        let numbered = self.candidates.iter().enumerate();
        let times = numbered.filter_map(|(index, it)| Some((index, *it.time.as_ref().ok()?)));
        times.min_by_key(|&(_, time)| time)
    }

    /// Returns a line for each candidate, with its time or the reason why it is left out.
    fn table(&self, winner: Option<usize>) -> String {
        let width = self
            .candidates
            .iter()
            .map(|it| it.label.chars().count())
            .max();
        let width = width.unwrap_or(0).min(40);
        let line = |(
            index,
            Candidate {
                label, runs, time, ..
            },
        ): (usize, &Candidate<'_>)| match time {
            Ok(time) => {
                let runs = crate::error::counted(*runs, "run");
                let mark = if winner == Some(index) {
                    ", the winner"
                } else {
                    ""
                };
                format!("\n  {label:width$}  {time:>9.1?} in {runs}{mark}")
            }
            Err(error) => format!(
                "\n  {label:width$}  {}",
                error.to_string().replace('\n', "\n    ")
            ),
        };
        self.candidates.iter().enumerate().map(line).collect()
    }

    /// Returns the error for a search that has no candidate left. It has the kind of the candidates' errors, if they all have one kind.
    fn failure(&self) -> Error {
        let name = self.name;
        let errors = self
            .candidates
            .iter()
            .filter_map(|it| it.time.as_ref().err());
        let mut kinds = errors.map(Error::kind);
        let Some(first) = kinds.next() else {
            return error!(
                InvalidArgument,
                "tuner `{name}`: there is no candidate. Give at least one."
            );
        };
        let kind = if kinds.all(|it| it == first) {
            first
        } else {
            ErrorKind::InvalidArgument
        };
        Error::new(
            kind,
            format!(
                "tuner `{name}`: every candidate is left out:{}",
                self.table(None)
            ),
        )
    }
}

/// Asks for all of the results of a run that starts with marks in this memory.
fn marking<'a>(marked: &'a [&'a Output]) -> Demands<'a> {
    Demands {
        keeps_results: true,
        finds_inputs: true,
        marked,
    }
}

impl Candidate<'_> {
    /// Whether more runs could show the candidate to be faster than `time`.
    fn may_beat(&self, time: Duration) -> bool {
        let margin = MARGINS.get(self.runs - 1);
        let own = self.time.as_ref().ok();
        own.zip(margin)
            .is_some_and(|(own, margin)| own.as_secs_f64() <= time.as_secs_f64() * margin)
    }
}

#[cfg(test)]
mod tests {
    use super::{Demands, Duration, Fingerprint, Results, Run, Search};

    /// Searches among right candidates whose runs take these microseconds, of which the last repeats. Returns the winner, and how often
    /// each candidate ran.
    fn search(times: &[&[u64]]) -> (usize, Vec<usize>) {
        let mut runs = vec![0; times.len()];
        let mut runner = |index: usize, demands: Demands<'_>| {
            let time = times[index][runs[index].min(times[index].len() - 1)];
            runs[index] += 1;
            Ok(Ok(Run {
                time: Duration::from_micros(time),
                kernels: Fingerprint::START,
                results: demands.keeps_results.then(|| Results {
                    device: Vec::new(),
                    host: Vec::new(),
                    returned: Vec::new(),
                    written: Vec::new(),
                    host_arguments: Default::default(),
                    inputs: None,
                }),
            }))
        };
        let labels = vec![String::new(); times.len()];
        let winner = Search::new("", &labels, None, &mut runner).winner();
        (winner.unwrap().0, runs)
    }

    #[test]
    fn a_clearly_slow_candidate_runs_once() {
        assert_eq!(search(&[&[900], &[100], &[250]]), (1, vec![1, 2, 1]));
        assert_eq!(search(&[&[5]]), (0, vec![1]));
    }

    #[test]
    fn a_close_candidate_gets_over_a_slow_start() {
        assert_eq!(search(&[&[100], &[180, 120, 97]]).0, 1);
    }

    #[test]
    fn a_tie_ends_after_eight_runs() {
        assert_eq!(search(&[&[100], &[100], &[140]]), (0, vec![8, 8, 2]));
    }
}
