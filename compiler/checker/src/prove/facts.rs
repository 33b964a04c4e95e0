//! The facts that are known at one point of a kernel, and the bounds that follow from them.
//!
//! A variable is a term that is not linear in other terms. The facts are an interval for each variable, and linear
//! inequalities between variables. Facts are withdrawn by backtracking to a checkpoint.

#[cfg(test)]
mod tests;

use super::interval::{Interval, as_stride, floor, gcd, is_below_limit, multiply};
use super::linear::Linear;
use crate::symbolic::{TermId, Terms};
use clbind_model::{Number, Scalar};

/// The number that stands for infinity. No loop can make this many iterations. In [`Mode::Trial`], it also takes
/// the place of the limits of every type.
pub const UNBOUNDED: i128 = 1 << 96;

/// The most elimination steps that the search for one bound may try.
const MAX_TRIES: usize = 64;

/// The most inequalities that one bound may be derived from.
const MAX_CHAIN: usize = 3;

/// Whether the prover draws only true conclusions, or makes optimistic assumptions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Every conclusion is true.
    Exact,
    /// No arithmetic is taken to wrap. A conclusion is only a guess, which the exact mode must then verify.
    Guess,
    /// No arithmetic is taken to wrap, values from memory have no bounds, and no path is ruled out. With made-up
    /// arguments and sizes, this mode predicts which checks a real launch could prove needless.
    Trial,
}

/// Evaluates a kernel's terms for one launch, under a set of facts that can be extended and withdrawn.
pub struct Prover<'a> {
    pub terms: &'a Terms,
    /// The launch's integer arguments, lengths and grid sizes, in the order in which `Term::Known` counts them.
    pub known: &'a [i128],
    pub mode: Mode,
    /// The steps of work that are left. Once they are used up, no further term is evaluated.
    pub fuel: usize,
    /// How many calls of [`Self::recurse`] are in progress.
    pub call_depth: usize,
    /// How many case analyses are in progress, one inside the other.
    pub case_depth: usize,
    /// What is known of each term, by the term's index.
    pub entries: Vec<Entry>,
    /// The cached linear forms of terms. They are kept apart from `entries`, since they are large and a launch needs
    /// few.
    forms: Vec<Option<Linear>>,
    /// Each term whose interval was changed, with its former interval, so that backtracking can restore it.
    undo_log: Vec<(TermId, StoredInterval)>,
    /// The linear forms that are known to be at most 0.
    inequalities: Vec<Linear>,
    /// The identity of the present set of facts.
    state: State,
    /// The greatest [`State::version`] that has been given out.
    last_version: u32,
}

/// What the prover knows of one term.
#[derive(Clone)]
pub struct Entry {
    interval: StoredInterval,
    /// The [`State::version`] for which the term's cached form is valid.
    form_version: u32,
    /// The position of the term's cached form in [`Prover::forms`], or `u32::MAX` if it has none.
    form_index: u32,
    /// The cached result of [`Prover::summary`], or `None` if that has not been called for the term.
    pub summary: Option<Option<Interval>>,
}

/// A term's interval, tagged with the call of `Prover::without_assumptions` that stored it, if any. Each such call
/// starts with no facts, so an interval is valid only while its tag is the present one.
#[derive(Clone, Copy, PartialEq, Eq)]
struct StoredInterval {
    /// The value of [`State::context`] when the interval was stored, which identifies the innermost call of
    /// `Prover::without_assumptions` that was then in progress.
    context: u32,
    interval: Interval,
}

/// Identifies a set of facts, and so decides which stored intervals, inequalities and forms are valid.
#[derive(Clone, Copy)]
struct State {
    /// A number that changes at each checkpoint and each assumed interval, which invalidates the cached forms.
    version: u32,
    /// A number that is new in each call of [`Prover::without_assumptions`], to hide the intervals from outside it.
    context: u32,
    /// The position of the first inequality that was added in the innermost call of `Prover::without_assumptions`, or 0
    /// outside any. The earlier ones are hidden.
    first_inequality: usize,
}

/// A set of facts that [`Prover::backtrack`] can restore.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    state: State,
    inequality_count: usize,
    undo_log_length: usize,
}

impl<'a> Prover<'a> {
    /// Makes a prover with no facts, for a launch whose integer arguments, lengths and grid sizes are `known`.
    pub fn new(terms: &'a Terms, known: &'a [i128], mode: Mode, fuel: usize) -> Self {
        let entry = Entry {
            // `State::context` and `State::version` start at 1, so these zeros mark the interval and the cached form as
            // not valid.
            interval: StoredInterval {
                context: 0,
                interval: Interval::point(0),
            },
            form_version: 0,
            form_index: u32::MAX,
            summary: None,
        };
        Self {
            terms,
            known,
            mode,
            fuel,
            call_depth: 0,
            case_depth: 0,
            entries: vec![entry; terms.len()],
            forms: Vec::with_capacity(8),
            undo_log: Vec::with_capacity(12),
            inequalities: Vec::new(),
            state: State {
                version: 1,
                context: 1,
                first_inequality: 0,
            },
            last_version: 1,
        }
    }

    /// Gives the facts a new version, so that each form is computed again when it is next needed.
    fn invalidate_forms(&mut self) {
        self.last_version += 1;
        self.state.version = self.last_version;
    }

    /// Returns a checkpoint of the present facts.
    pub fn checkpoint(&mut self) -> Checkpoint {
        let checkpoint = Checkpoint {
            state: self.state,
            inequality_count: self.inequalities.len(),
            undo_log_length: self.undo_log.len(),
        };
        self.invalidate_forms();
        checkpoint
    }

    /// Withdraws all facts that were added after the checkpoint was made.
    pub fn backtrack(&mut self, checkpoint: Checkpoint) {
        for (id, interval) in self.undo_log.drain(checkpoint.undo_log_length..).rev() {
            self.entries[id.index()].interval = interval;
        }
        self.inequalities.truncate(checkpoint.inequality_count);
        self.state = checkpoint.state;
    }

    /// Runs `work`, and then withdraws the facts that it has added.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let checkpoint = self.checkpoint();
        let result = work(self);
        self.backtrack(checkpoint);
        result
    }

    /// Runs `work` with all present facts hidden, and then withdraws the facts that it has added. Its results may be
    /// cached and relied on later, so [`Mode::Guess`] gives way to [`Mode::Exact`] meanwhile.
    pub fn without_assumptions<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer_mode = self.mode;
        let outer_case_depth = std::mem::take(&mut self.case_depth);
        if self.mode == Mode::Guess {
            self.mode = Mode::Exact;
        }
        let result = self.scoped(|prover| {
            prover.state.context = prover.last_version;
            prover.state.first_inequality = prover.inequalities.len();
            work(prover)
        });
        self.mode = outer_mode;
        self.case_depth = outer_case_depth;
        result
    }

    /// Returns a term's form, and calls `compute` for it only once for each version of the facts.
    pub fn memoized_form(
        &mut self,
        id: TermId,
        compute: fn(&mut Self, TermId) -> Option<Linear>,
    ) -> Option<Linear> {
        let entry = &self.entries[id.index()];
        if entry.form_version == self.state.version {
            return self.forms[entry.form_index as usize];
        }
        let form = self.recurse(|it| compute(it, id))?;
        let entry = &mut self.entries[id.index()];
        entry.form_version = self.state.version;
        match self.forms.get_mut(entry.form_index as usize) {
            Some(old) => *old = form,
            None => {
                entry.form_index = self.forms.len() as u32;
                self.forms.push(form);
            }
        }
        form
    }

    /// Runs `work` as one step of a recursion, or returns `None` if the fuel is used up or the recursion is too deep.
    /// The depth is limited because the prover runs on the stack of whichever thread launches a kernel.
    pub fn recurse<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const MAX_CALL_DEPTH: usize = 96;
        self.fuel = self
            .fuel
            .checked_sub(1)
            .filter(|_| self.call_depth < MAX_CALL_DEPTH)?;
        self.call_depth += 1;
        let result = work(self);
        self.call_depth -= 1;
        Some(result)
    }

    /// Returns the interval of all values of a type. `Mode::Trial` widens it to `UNBOUNDED`, so that its predictions do
    /// not rely on a type's limits: few buffers are long enough for every index that a type can hold.
    pub fn type_range(&self, scalar: Scalar) -> Interval {
        match (self.mode, Number::range(scalar)) {
            (Mode::Trial, (least, _)) => Interval::new(least.signum() * UNBOUNDED, UNBOUNDED),
            (_, (least, most)) => Interval::new(least, most),
        }
    }

    /// Returns the interval that is stored for a term, unless there is none or `Self::without_assumptions` hides it.
    pub fn interval(&self, id: TermId) -> Option<Interval> {
        let stored = self.entries[id.index()].interval;
        (stored.context == self.state.context).then_some(stored.interval)
    }

    /// Stores a term's interval, and leaves the cached forms valid.
    pub fn set_interval(&mut self, id: TermId, interval: Interval) {
        let new = StoredInterval {
            context: self.state.context,
            interval,
        };
        let stored = &mut self.entries[id.index()].interval;
        if *stored != new {
            self.undo_log.push((id, std::mem::replace(stored, new)));
        }
    }

    /// Assumes that a term lies in an interval, and invalidates the cached forms, which may now be made more precise.
    pub fn assume_interval(&mut self, id: TermId, interval: Interval) {
        self.set_interval(id, interval);
        self.invalidate_forms();
    }

    /// Treats a term as a variable of linear forms, which lies in `interval` and within the bounds that it has already.
    /// Returns its form, which is a constant if only one value is left. The result is never `None`, and is an `Option`
    /// only so that callers can return it directly.
    pub fn variable(&mut self, id: TermId, interval: Interval) -> Option<Linear> {
        let interval = match self.interval(id) {
            Some(old) => interval.clip(old.low, old.high).unwrap_or(old),
            None => interval,
        };
        self.set_interval(id, interval);
        Some(interval.value().map_or(Linear::term(id), Linear::constant))
    }

    /// Records the fact that a form is at most 0. A form with fewer than two variables is ignored, since an interval
    /// can express its bound. So is `None`, which is a form that has passed the limits of [`Linear`].
    pub fn add_inequality(&mut self, form: Option<Linear>) {
        if let Some(form) = form
            .filter(Linear::has_several_variables)
            .map(Linear::reduced)
            && !self.inequalities[self.state.first_inequality..].contains(&form)
        {
            self.fuel = self.fuel.saturating_sub(self.inequalities.len() / 8);
            self.inequalities.push(form);
        }
    }

    /// Returns the linear forms that are known to be at most 0.
    pub fn inequalities(&self) -> &[Linear] {
        &self.inequalities[self.state.first_inequality..]
    }

    /// Returns an upper bound of `sign * form` from the variables' intervals alone, where `sign` is 1 or -1.
    /// Returns `None` if a variable has no interval, or the bound is too large.
    pub fn upper_bound_by_intervals(&self, form: &Linear, sign: i128) -> Option<i128> {
        form.variables()
            .try_fold(sign * form.constant, |sum, (id, factor)| {
                let interval = self.interval(id)?;
                let factor = sign * factor;
                let end = if factor > 0 {
                    interval.high
                } else {
                    interval.low
                };
                let part = multiply(factor, end)?;
                sum.checked_add(part).filter(|&sum| is_below_limit(sum))
            })
    }

    /// Returns an upper bound of `sign * form` from the intervals and the inequalities, where `sign` is 1 or -1.
    /// The search for a lower result ends as soon as one is at most `enough`.
    pub fn upper_bound(&mut self, form: &Linear, sign: i128, enough: i128) -> Option<i128> {
        let by_intervals = self.upper_bound_by_intervals(form, sign)?;
        if by_intervals <= enough
            || self.inequalities.len() == self.state.first_inequality
            || form.value().is_some()
        {
            return Some(by_intervals);
        }
        let form = form.times(sign)?;
        let mut tries = MAX_TRIES;
        let bound = self.eliminate(&form, by_intervals, enough, MAX_CHAIN, &mut tries);
        self.fuel = self
            .fuel
            .saturating_sub(MAX_TRIES - tries + self.inequalities.len() / 8);
        // The form's values differ from its constant by multiples of the greatest common divisor of its factors, so the
        // bound can be rounded down to such a value.
        let divisor = form.divisor();
        Some(form.constant + floor(bound - form.constant, divisor) * divisor)
    }

    /// Returns an upper bound of `form` that is at most `known_bound`, by Fourier-Motzkin elimination.
    ///
    /// An inequality's form is at most 0, so subtracting the positive multiple of it that cancels a variable leaves a
    /// form that is no less. At most `chain` inequalities are subtracted in a row, and each subtraction uses up one
    /// of the `tries`. The search ends as soon as a bound is at most `enough`. To save work, it abandons a chain at any
    /// step that makes the bound worse, so the result need not be the least that the inequalities imply.
    fn eliminate(
        &self,
        form: &Linear,
        known_bound: i128,
        enough: i128,
        chain: usize,
        tries: &mut usize,
    ) -> i128 {
        let mut best = known_bound;
        for inequality in self.inequalities[self.state.first_inequality..]
            .iter()
            .rev()
        {
            for (id, factor) in form.variables() {
                let other_factor = inequality.factor(id);
                if other_factor.signum() != factor.signum() {
                    continue;
                } else if best <= enough || *tries == 0 {
                    return best;
                }
                *tries -= 1;
                let common = i128::from(gcd(as_stride(factor), as_stride(other_factor)));
                let scale = other_factor.abs() / common;
                let mut bound = || {
                    let rest = form.combine(scale, inequality, -factor.abs() / common)?;
                    let mut most = self
                        .upper_bound_by_intervals(&rest, 1)
                        .filter(|&most| floor(most, scale) <= known_bound)?;
                    if chain > 1 {
                        let enough = enough.saturating_mul(scale).saturating_add(scale - 1);
                        most = self.eliminate(&rest, most, enough, chain - 1, tries);
                    }
                    Some(floor(most, scale))
                };
                best = bound().map_or(best, |bound| bound.min(best));
            }
        }
        best
    }

    /// Whether the facts prove that a form lies from `least` to `most`.
    pub fn is_within(&mut self, form: &Linear, least: i128, most: i128) -> bool {
        self.upper_bound(form, 1, most).is_some_and(|it| it <= most)
            && self
                .upper_bound(form, -1, -least)
                .is_some_and(|it| it <= -least)
    }

    /// Returns an interval for a form's values, from the variables' intervals alone.
    pub fn range_by_intervals(&self, form: &Linear) -> Option<Interval> {
        let stride = form.variables().try_fold(0, |common, (id, factor)| {
            let step = multiply(factor, self.interval(id)?.stride.into())?;
            Some(gcd(common, as_stride(step)))
        })?;
        Some(Interval::strided(
            -self.upper_bound_by_intervals(form, -1)?,
            self.upper_bound_by_intervals(form, 1)?,
            stride,
        ))
    }

    /// Returns an interval for a form's values, from the intervals and the inequalities.
    pub fn range(&mut self, form: &Linear) -> Option<Interval> {
        let by_intervals = self.range_by_intervals(form)?;
        let low = -self.upper_bound(form, -1, -by_intervals.high)?;
        let high = self.upper_bound(form, 1, by_intervals.low)?;
        Some(by_intervals.clip(low, high).unwrap_or(by_intervals))
    }
}
