//! What is known at one point of a kernel: an interval for each term that is not linear in others,
//! and linear relations between those terms.

use super::interval::{Interval, as_stride, floor, gcd, is_tame, multiply};
use super::linear::Linear;
use crate::symbolic::{TermId, Terms};
use clbind_model::{Number, Scalar};

/// More turns than any loop can make. To a guess, it is also the size of data.
pub const HUGE: i128 = 1 << 96;

/// How many relations one bound may try, and how many it may chain.
const MAX_TRIES: usize = 64;
const MAX_CHAIN: usize = 3;

/// How strictly terms are taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// What follows is true.
    Exact,
    /// Nothing wraps. What follows is a guess, which is then verified.
    Guess,
    /// Likewise, but data has no bounds and no path is ruled out. That shows which claims another
    /// launch could prove.
    Trial,
}

pub struct Prover<'a> {
    pub terms: &'a Terms,
    /// The launch's numbers.
    pub known: &'a [i128],
    pub mode: Mode,
    /// How much more work may be done.
    pub fuel: usize,
    /// How deep the recursion is, and in how many alternatives.
    pub calls: usize,
    pub alternatives: usize,
    pub entries: Vec<Entry>,
    /// Apart from the entries, since a launch asks for few and they are large.
    forms: Vec<Option<Linear>>,
    trail: Vec<(TermId, (u32, Interval))>,
    /// Each is at most 0.
    relations: Vec<Linear>,
    now: Moment,
    clock: u32,
}

#[derive(Clone)]
pub struct Entry {
    /// With the moment's `since`.
    interval: (u32, Interval),
    /// The moment's `stamp`, and an index among the forms.
    form: (u32, u32),
    /// What holds wherever the term is computed. The inner `None` is unknown.
    pub summary: Option<Option<Interval>>,
}

/// Facts are taken back by returning to an earlier moment.
#[derive(Clone, Copy)]
pub struct Moment {
    /// It changes with each new fact.
    stamp: u32,
    /// Intervals from another start do not count, nor do the relations before `first_relation`.
    since: u32,
    first_relation: usize,
    relations: usize,
    trail: usize,
}

impl<'a> Prover<'a> {
    pub fn new(terms: &'a Terms, known: &'a [i128], mode: Mode, fuel: usize) -> Self {
        let entry = Entry {
            interval: (0, Interval::point(0)),
            form: (0, u32::MAX),
            summary: None,
        };
        Self {
            terms,
            known,
            mode,
            fuel,
            calls: 0,
            alternatives: 0,
            entries: vec![entry; terms.len()],
            forms: Vec::with_capacity(8),
            trail: Vec::with_capacity(12),
            relations: Vec::new(),
            now: Moment {
                stamp: 1,
                since: 1,
                first_relation: 0,
                relations: 0,
                trail: 0,
            },
            clock: 1,
        }
    }

    fn tick(&mut self) {
        self.clock += 1;
        self.now.stamp = self.clock;
    }

    pub fn mark(&mut self) -> Moment {
        let moment = Moment {
            relations: self.relations.len(),
            trail: self.trail.len(),
            ..self.now
        };
        self.tick();
        moment
    }

    pub fn return_to(&mut self, moment: Moment) {
        for (id, interval) in self.trail.drain(moment.trail..).rev() {
            self.entries[id.index()].interval = interval;
        }
        self.relations.truncate(moment.relations);
        self.now = moment;
    }

    /// Takes back what `work` assumes.
    pub fn scoped<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let moment = self.mark();
        let result = work(self);
        self.return_to(moment);
        result
    }

    /// Does `work` with nothing assumed.
    pub fn afresh<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.mode, std::mem::take(&mut self.alternatives));
        if self.mode == Mode::Guess {
            self.mode = Mode::Exact;
        }
        let result = self.scoped(|it| {
            (it.now.since, it.now.first_relation) = (it.clock, it.relations.len());
            work(it)
        });
        (self.mode, self.alternatives) = outer;
        result
    }

    /// A term's form, which is worked out once for each set of facts.
    pub fn remembered(
        &mut self,
        id: TermId,
        compute: fn(&mut Self, TermId) -> Option<Linear>,
    ) -> Option<Linear> {
        let (stamp, index) = self.entries[id.index()].form;
        if stamp == self.now.stamp {
            return self.forms[index as usize];
        }
        let form = self.deeper(|it| compute(it, id))?;
        let (stamp, index) = &mut self.entries[id.index()].form;
        *stamp = self.now.stamp;
        match self.forms.get_mut(*index as usize) {
            Some(old) => *old = form,
            None => {
                *index = self.forms.len() as u32;
                self.forms.push(form);
            }
        }
        form
    }

    /// `None` past the limits of work and of the stack, which may be any thread's.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        const MAX_CALLS: usize = 96;
        self.fuel = self
            .fuel
            .checked_sub(1)
            .filter(|_| self.calls < MAX_CALLS)?;
        self.calls += 1;
        let result = work(self);
        self.calls -= 1;
        Some(result)
    }

    /// All values of a type. A trial counts on no type's limit, since few buffers are that long.
    pub fn any(&self, scalar: Scalar) -> Interval {
        match (self.mode, Number::range(scalar)) {
            (Mode::Trial, (least, _)) => Interval::new(least.signum() * HUGE, HUGE),
            (_, (least, most)) => Interval::new(least, most),
        }
    }

    pub fn interval(&self, id: TermId) -> Option<Interval> {
        let (since, interval) = self.entries[id.index()].interval;
        (since == self.now.since).then_some(interval)
    }

    pub fn set_interval(&mut self, id: TermId, interval: Interval) {
        let entry = &mut self.entries[id.index()].interval;
        if *entry != (self.now.since, interval) {
            self.trail
                .push((id, std::mem::replace(entry, (self.now.since, interval))));
        }
    }

    /// Assumes that a term lies in an interval.
    pub fn suppose(&mut self, id: TermId, interval: Interval) {
        self.set_interval(id, interval);
        self.tick();
    }

    /// The form of a term of which only an interval is known.
    pub fn opaque(&mut self, id: TermId, interval: Interval) -> Option<Linear> {
        let interval = match self.interval(id) {
            Some(old) => interval.clip(old.low, old.high).unwrap_or(old),
            None => interval,
        };
        self.set_interval(id, interval);
        Some(interval.value().map_or(Linear::term(id), Linear::constant))
    }

    /// Notes that a form is at most 0.
    pub fn relate(&mut self, form: Option<Linear>) {
        if let Some(form) = form.filter(Linear::is_relation).map(Linear::reduced)
            && !self.relations[self.now.first_relation..].contains(&form)
        {
            self.fuel = self.fuel.saturating_sub(self.relations.len() / 8);
            self.relations.push(form);
        }
    }

    /// The most of `sign * form`, by the intervals alone.
    pub fn plain_most(&self, form: &Linear, sign: i128) -> Option<i128> {
        form.parts()
            .try_fold(sign * form.constant, |sum, (id, factor)| {
                let (interval, factor) = (self.interval(id)?, sign * factor);
                let end = if factor > 0 {
                    interval.high
                } else {
                    interval.low
                };
                let part = multiply(factor, end)?;
                sum.checked_add(part).filter(|&sum| is_tame(sum))
            })
    }

    /// A bound of `sign * form` from above. One that is at most `enough` ends the search.
    pub fn most(&mut self, form: &Linear, sign: i128, enough: i128) -> Option<i128> {
        let plain = self.plain_most(form, sign)?;
        if plain <= enough
            || self.relations.len() == self.now.first_relation
            || form.value().is_some()
        {
            return Some(plain);
        }
        let (form, mut tries) = (form.times(sign)?, MAX_TRIES);
        let most = self.eliminate(&form, plain, enough, MAX_CHAIN, &mut tries);
        self.fuel = self
            .fuel
            .saturating_sub(MAX_TRIES - tries + self.relations.len() / 8);
        let divisor = form.divisor();
        Some(form.constant + floor(most - form.constant, divisor) * divisor)
    }

    /// Improves a bound by Fourier and Motzkin's step: a relation is at most 0, so taking away a
    /// multiple of it that cancels a term leaves a form that is no less.
    fn eliminate(
        &self,
        form: &Linear,
        plain: i128,
        enough: i128,
        chain: usize,
        tries: &mut usize,
    ) -> i128 {
        let mut best = plain;
        for relation in self.relations[self.now.first_relation..].iter().rev() {
            for (id, own) in form.parts() {
                let other = relation.factor(id);
                if other.signum() != own.signum() {
                    continue;
                } else if best <= enough || *tries == 0 {
                    return best;
                }
                *tries -= 1;
                let common = i128::from(gcd(as_stride(own), as_stride(other)));
                let scale = other.abs() / common;
                let mut bound = || {
                    let rest = form.combine(scale, relation, -own.abs() / common)?;
                    let mut most = self
                        .plain_most(&rest, 1)
                        .filter(|&most| floor(most, scale) <= plain)?;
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

    pub fn is_within(&mut self, form: &Linear, least: i128, most: i128) -> bool {
        self.most(form, 1, most).is_some_and(|it| it <= most)
            && self.most(form, -1, -least).is_some_and(|it| it <= -least)
    }

    /// A form's interval, by the intervals alone.
    pub fn plain_range(&self, form: &Linear) -> Option<Interval> {
        let stride = form.parts().try_fold(0, |all, (id, factor)| {
            Some(gcd(
                all,
                as_stride(multiply(factor, self.interval(id)?.stride.into())?),
            ))
        })?;
        Some(Interval::strided(
            -self.plain_most(form, -1)?,
            self.plain_most(form, 1)?,
            stride,
        ))
    }

    pub fn range(&mut self, form: &Linear) -> Option<Interval> {
        let plain = self.plain_range(form)?;
        let (low, high) = (
            -self.most(form, -1, -plain.high)?,
            self.most(form, 1, plain.low)?,
        );
        Some(plain.clip(low, high).unwrap_or(plain))
    }
}
