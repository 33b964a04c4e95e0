//! Finds the fastest of several ways to do the same work.

mod compare;
mod marks;
mod progress;
mod search;
mod winners;

use crate::error::{Result, error};
use crate::journal::Demands;
use crate::queue::Order;
use crate::{Queue, journal};
use search::Search;
use std::fmt::Debug;
use winners::Winners;

/// Finds the fastest candidate that gives the right results, and remembers it for later processes.
///
/// A candidate is any value that the closure uses: a `#[define]` value, a local size, or a choice between kernels.
///
/// ```
/// use clbind::{Grid, Queue, Slice, Tuner, kernel};
///
/// #[kernel(src = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }")]
/// fn twice(x: &mut Slice<f32>);
///
/// fn main() -> clbind::Result<()> {
///     let queue = Queue::new()?;
///     let mut x = queue.upload(&[1.0; 4096])?;
///     let grid = Grid::new(x.len());
///     let local = Tuner::new("twice")
///         .key(x.len())
///         .best(&queue, [32, 64, 128, 256], |&local| twice(&queue, grid.local(local), &mut x))?;
///     assert_eq!(x.get(0)?, 1.0); // the search has changed nothing
///     twice(&queue, grid.local(local), &mut x)
/// }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Tuner {
    name: String,
    keys: Vec<String>,
    tolerance: Option<f64>,
}

impl Tuner {
    /// Creates a tuner for the work of this name. [`Tuner`] has an example.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            keys: Vec::new(),
            tolerance: None,
        }
    }

    /// Adds something on which the winner depends, such as the sizes of the work. Each key has a winner of its own. Keys are told apart by
    /// their `Debug` text, and so are candidates.
    ///
    /// ```
    /// let (rows, columns) = (1024, 512);
    /// let tuner = clbind::Tuner::new("transpose").key((rows, columns));
    /// ```
    pub fn key(mut self, key: impl Debug) -> Self {
        self.keys.push(format!("{key:?}"));
        self
    }

    /// Sets how far a float in a candidate's results may be from the first candidate's. It is a fraction of the larger of the two, or of
    /// the median magnitude in that memory if that is larger still. The default is 1e-4 for `f32`, 1e-9 for `f64` and 1e-2 for `f16`.
    ///
    /// ```
    /// let tuner = clbind::Tuner::new("approximate").tolerance(0.01);
    /// ```
    pub fn tolerance(mut self, tolerance: f64) -> Self {
        self.tolerance = Some(tolerance);
        self
    }

    /// Times `run` for each candidate, and returns the fastest one that is right. [`Tuner`] has an example.
    ///
    /// The time is what the device of `queue` spends on this thread's commands, without builds or pauses. The first candidate that runs gives the
    /// right results. One whose results differ is left out, and so is one for which `run` or its work fails.
    ///
    /// Whatever the commands of this thread write to buffers and images is put back after each run, also if `run` fails or panics.
    /// A launch leaves host memory as it is, and passes its results on to the run's later launches. So give the kernel device memory
    /// if the Rust code in `run` reads or resets its results.
    /// Temporary memory should be made inside `run`, since all other written memory is compared.
    ///
    /// The winner is kept in the cache on disk. A later call runs only that candidate, once, and searches again if it fails or its
    /// kernels have changed.
    ///
    /// # Errors
    /// Returns an error that gives each candidate's reason if none is left. It also fails if the queue's earlier work has, if the
    /// tolerance is negative, or if memory cannot be put back.
    pub fn best<C: Debug>(
        &self,
        queue: &Queue,
        candidates: impl IntoIterator<Item = C>,
        mut run: impl FnMut(&C) -> Result<()>,
    ) -> Result<C> {
        let mut candidates = Vec::from_iter(candidates);
        let labels = Vec::from_iter(candidates.iter().map(|it| format!("{it:?}")));
        // If this is itself called from a tuner's closure, its runs are no part of that one's.
        let winner =
            journal::aside(|_| self.winner(queue, &labels, &mut |index| run(&candidates[index])))?;
        Ok(candidates.swap_remove(winner))
    }

    /// Returns the index of the winner among the candidates that have these labels.
    fn winner(
        &self,
        queue: &Queue,
        labels: &[String],
        run: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<usize> {
        let name = self.name.escape_debug().to_string();
        if let Some(tolerance) = self.tolerance.filter(|it| it.is_nan() || *it < 0.0) {
            return Err(error!(
                InvalidArgument,
                "tuner `{name}`: the tolerance is {tolerance}. Give one of at least 0."
            ));
        }
        // A fault of earlier work must not be taken for a candidate's.
        queue.finish()?;
        let generation = Order::start_generation();
        let mut run_once = |index, demands: Demands<'_>| {
            journal::run(queue, generation, demands, &mut || run(index))
        };

        let mut winners = Winners::load(queue.device(), self, labels);
        for index in winners.indices() {
            if let Ok(outcome) = run_once(index, Demands::default())?
                && winners.has(index, outcome.kernels)
            {
                return Ok(index);
            }
        }
        let (index, kernels) =
            Search::new(&name, labels, self.tolerance, &mut run_once).winner()?;
        winners.store(index, kernels);
        Ok(index)
    }
}
