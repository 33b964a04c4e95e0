//! The offsets of accesses, as sums of multiples of *unknowns* that each have a range.
//!
//! An unknown is an id, a count of iterations, a quotient or a remainder by a constant, a sum that the access's guard bounds, or any
//! other term that is not linear. Each is a function of one work-item's state, and means the same at every access.

use super::grid::Grid;
use crate::prove::interval::floor;
use crate::prove::linear::Linear;
use crate::prove::{FUEL_PER_CLAIM, Judge};
use crate::symbolic::{SharedAccess, Term, TermId};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// How deeply quotients and remainders are followed into their dividends.
const MAX_DEPTH: usize = 8;

/// The position of an unknown in [`Footprints::unknowns`].
pub(super) type UnknownId = usize;

/// The least and the greatest value of each unknown at one access.
pub(super) type Ranges = BTreeMap<UnknownId, (i128, i128)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Unknown {
    GlobalId(usize),
    GroupId(usize),
    LocalId(usize),
    Sum(Affine),
    /// The quotient of a sum by a positive constant, rounded down.
    Quotient(Affine, i128),
    Remainder(Affine, i128),
    Term(TermId),
}

/// A constant plus multiples of unknowns. No factor is 0.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Affine {
    pub constant: i128,
    pub factors: BTreeMap<UnknownId, i128>,
}

/// The bytes that an access may reach, but for a constant that is added to its offset.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Footprint {
    /// Two ways to write the offset. The first has the unknowns with the narrowest ranges, and the second those that different
    /// accesses are likeliest to share.
    pub offsets: [Affine; 2],
    pub ranges: Ranges,
    pub bytes: i128,
}

/// What is known of an access's place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placed {
    Unreached,
    /// The access has the footprint at this position, moved by this constant.
    At(usize, i128),
    Anywhere,
}

pub(super) struct Footprints<'a> {
    judge: Judge<'a>,
    pub grid: &'a Grid,
    pub unknowns: Vec<Unknown>,
    pub ids: FxHashMap<Unknown, UnknownId>,
    pub list: Vec<Footprint>,
    positions: FxHashMap<Footprint, usize>,
    /// The place of each access that has been asked for.
    placed: Vec<Option<Placed>>,
    /// The ranges at the access that is being placed.
    ranges: Ranges,
    /// Sums that the access's offset may contain, each with an equal one whose unknowns have narrower ranges.
    rewrites: Vec<(Affine, Affine)>,
}

impl Affine {
    pub(super) fn of(id: UnknownId) -> Self {
        Self {
            constant: 0,
            factors: BTreeMap::from([(id, 1)]),
        }
    }

    /// Returns `self + factor * other`, unless that overflows.
    pub(super) fn plus(mut self, factor: i128, other: &Self) -> Option<Self> {
        let add = |sum: i128, part: i128| {
            let sum = sum.checked_add(factor.checked_mul(part)?)?;
            Some(sum).filter(|it| it.unsigned_abs() < 1 << 100)
        };
        self.constant = add(self.constant, other.constant)?;
        for (&id, &part) in &other.factors {
            match add(self.factors.get(&id).copied().unwrap_or(0), part)? {
                0 => self.factors.remove(&id),
                sum => self.factors.insert(id, sum),
            };
        }
        Some(self)
    }

    /// If this sum has a multiple of the unknowns of `old`, returns it with as much of the equal sum `new` in their place.
    fn with_replaced(&self, old: &Self, new: &Self) -> Option<Self> {
        let (first, &factor) = old.factors.first_key_value()?;
        let multiple = self.factors.get(first)? / factor;
        let is_contained = |(id, &factor): (_, &i128)| {
            self.factors.get(id).copied() == factor.checked_mul(multiple)
        };
        let replaced = || self.clone().plus(-multiple, old)?.plus(multiple, new);
        old.factors.iter().all(is_contained).then(replaced)?
    }
}

impl<'a> Footprints<'a> {
    pub(super) fn new(judge: Judge<'a>, grid: &'a Grid, access_count: usize) -> Self {
        Self {
            judge,
            grid,
            unknowns: Vec::new(),
            ids: FxHashMap::default(),
            list: Vec::new(),
            positions: FxHashMap::default(),
            placed: vec![None; access_count],
            ranges: Ranges::new(),
            rewrites: Vec::new(),
        }
    }

    /// Returns the place of the access at this position.
    pub(super) fn place(&mut self, position: usize, access: &SharedAccess) -> Placed {
        if let Some(placed) = self.placed[position] {
            return placed;
        }
        self.judge.prover.fuel += FUEL_PER_CLAIM;
        let placed = match self.judge.switch_to_guard(access.guard) {
            true => self.place_under_guard(access).unwrap_or(Placed::Anywhere),
            false => Placed::Unreached,
        };
        *self.placed[position].insert(placed)
    }

    /// Whether an access's offset is always a multiple of `divisor`.
    pub(super) fn is_multiple(&self, placed: Placed, divisor: i128) -> bool {
        let Placed::At(position, constant) = placed else {
            return false;
        };
        let [_, offset] = &self.list[position].offsets;
        let mut numbers = offset
            .factors
            .values()
            .copied()
            .chain([constant + offset.constant]);
        numbers.all(|it| it.checked_rem(divisor) == Some(0))
    }

    /// Returns what the global id in a dimension is in terms of the other ids, if the local size is known.
    pub(super) fn expansion_of_global_id(&self, dimension: usize) -> Option<Affine> {
        let axis = &self.grid.0[dimension];
        let group = *self.ids.get(&Unknown::GroupId(dimension))?;
        let local = *self.ids.get(&Unknown::LocalId(dimension))?;
        Some(Affine {
            constant: axis.offset,
            factors: BTreeMap::from([(group, axis.local_size?), (local, 1)]),
        })
    }

    fn place_under_guard(&mut self, access: &SharedAccess) -> Option<Placed> {
        self.ranges.clear();
        self.rewrites.clear();
        let form = self.judge.prover.form(access.offset)?;
        for dimension in 0..self.grid.0.len() {
            self.add_ids(dimension);
        }
        let mut plain = self.convert(&form, 0)?;
        let constant = std::mem::take(&mut plain.constant);
        self.add_bounded_sums(&form);

        let mut narrow = plain.clone();
        let mut rewrites = std::mem::take(&mut self.rewrites);
        rewrites.sort_by_key(|(old, _)| std::cmp::Reverse(old.factors.len()));
        for (old, new) in &rewrites {
            narrow = narrow.with_replaced(old, new).unwrap_or(narrow);
        }
        for dimension in 0..self.grid.0.len() {
            let global_id = Affine::of(self.ids[&Unknown::GlobalId(dimension)]);
            let expansion = self.expansion_of_global_id(dimension);
            plain = expansion
                .and_then(|it| plain.with_replaced(&global_id, &it))
                .unwrap_or(plain);
        }
        let footprint = Footprint {
            offsets: [narrow, plain],
            ranges: std::mem::take(&mut self.ranges),
            bytes: access.bytes.into(),
        };
        let position = *self.positions.entry(footprint).or_insert_with_key(|it| {
            self.list.push(it.clone());
            self.list.len() - 1
        });
        Some(Placed::At(position, constant))
    }

    /// Notes that an unknown lies from `low` to `high` at the present access, and returns it.
    fn bounded(&mut self, unknown: Unknown, low: i128, high: i128) -> Affine {
        let id = *self.ids.entry(unknown).or_insert_with_key(|it| {
            self.unknowns.push(it.clone());
            self.unknowns.len() - 1
        });
        let range = self.ranges.entry(id).or_insert((low, high));
        *range = (range.0.max(low), range.1.min(high));
        Affine::of(id)
    }

    /// Notes the ranges of a work-item's ids in one dimension.
    fn add_ids(&mut self, dimension: usize) {
        let axis = &self.grid.0[dimension];
        let mut range_of = |id: Option<TermId>, low: i128, high: i128| {
            let range = id.and_then(|it| self.judge.prover.range_of(it));
            range.map_or((low, high), |it| (it.low.max(low), it.high.min(high)))
        };
        let last = axis.global_size - 1;
        let (low, high) = range_of(axis.global_id, axis.offset, axis.offset + last);
        let mut groups = (0, last);
        let mut locals = (0, last);
        if let Some(size) = axis.local_size {
            let [first, last] = [low, high].map(|it| it - axis.offset);
            groups = (first / size, last / size);
            locals = if groups.0 == groups.1 {
                (first % size, last % size)
            } else {
                (0, size - 1)
            };
        }
        let groups = range_of(axis.group_id, groups.0, groups.1);
        let locals = range_of(axis.local_id, locals.0, locals.1);
        self.bounded(Unknown::GlobalId(dimension), low, high);
        self.bounded(Unknown::GroupId(dimension), groups.0, groups.1);
        self.bounded(Unknown::LocalId(dimension), locals.0, locals.1);
    }

    /// Makes an unknown of each sum in an offset whose range the facts make narrower than those of its variables do. An example is
    /// the column `16 * group + local` under a test against the width.
    fn add_bounded_sums(&mut self, offset: &Linear) {
        for inequality in self.judge.prover.inequalities().to_vec() {
            let is_in_offset = inequality.variables().all(|(id, _)| offset.factor(id) != 0);
            let sign = inequality
                .variables()
                .next()
                .map_or(1, |(_, it)| it.signum());
            let sum = inequality
                .plus(-inequality.constant)
                .and_then(|it| it.times(sign));
            let Some(sum) = sum.filter(|_| is_in_offset) else {
                continue;
            };
            let range = self.judge.prover.range(&sum);
            if range != self.judge.prover.range_by_intervals(&sum)
                && let Some((range, old)) = range.zip(self.convert(&sum, 0))
            {
                let new = self.bounded(Unknown::Sum(old.clone()), range.low, range.high);
                self.rewrites.push((old, new));
            }
        }
    }

    fn convert(&mut self, form: &Linear, depth: usize) -> Option<Affine> {
        let mut sum = Affine {
            constant: form.constant,
            ..Affine::default()
        };
        for (term, factor) in form.variables() {
            sum = sum.plus(factor, &self.convert_variable(term, depth)?)?;
        }
        Some(sum)
    }

    fn convert_variable(&mut self, term: TermId, depth: usize) -> Option<Affine> {
        let range = self.judge.prover.range(&Linear::term(term))?;
        for (dimension, axis) in self.grid.0.iter().enumerate() {
            let ids = [
                (axis.global_id, Unknown::GlobalId(dimension)),
                (axis.group_id, Unknown::GroupId(dimension)),
                (axis.local_id, Unknown::LocalId(dimension)),
            ];
            if let Some((_, id)) = ids.into_iter().find(|it| it.0 == Some(term)) {
                return Some(self.bounded(id, range.low, range.high));
            }
        }
        let digit = (depth < MAX_DEPTH)
            .then(|| self.as_digit(term, depth + 1))
            .flatten();
        match digit {
            Some((unknown, scale)) => {
                let low = -floor(-range.low, scale);
                let unknown = self.bounded(unknown, low, floor(range.high, scale));
                Affine::default().plus(scale, &unknown)
            }
            None => Some(self.bounded(Unknown::Term(term), range.low, range.high)),
        }
    }

    /// Returns the quotient or the remainder by a constant that a term is a multiple of, with that multiple.
    fn as_digit(&mut self, term: TermId, depth: usize) -> Option<(Unknown, i128)> {
        let prover = &mut self.judge.prover;
        let kind = &prover.terms[term];
        let (Term::Divide(a, b, _)
        | Term::Remainder(a, b, _)
        | Term::ShiftRight(a, b)
        | Term::BitAnd(a, b)) = *kind
        else {
            return None;
        };
        let mut dividend = prover.form(a)?;
        let mut other = prover.form(b)?;
        if matches!(kind, Term::BitAnd(..)) && dividend.value().is_some() {
            std::mem::swap(&mut dividend, &mut other);
        }
        let range = prover.range(&dividend).filter(|it| it.low >= 0)?;
        let constant = other.value()?;
        let is_power_of_two = |it: i128| it > 0 && it.count_ones() == 1;
        let (divisor, is_quotient, scale) = match kind {
            Term::Divide(..) => (constant, true, 1),
            Term::Remainder(..) => (constant, false, 1),
            Term::ShiftRight(..) => (1i128.checked_shl(constant.try_into().ok()?)?, true, 1),
            _ if is_power_of_two(constant + 1) => (constant + 1, false, 1),
            _ => {
                // The mask must clear some low bits, and keep all others that the dividend may have.
                let divisor = 1i128.checked_shl(constant.trailing_zeros())?;
                let filled = constant | (divisor - 1);
                let keeps_rest =
                    filled == -1 || is_power_of_two(filled + 1) && filled >= range.high;
                (keeps_rest.then_some(divisor)?, true, divisor)
            }
        };
        let dividend = self.convert(&dividend, depth).filter(|_| divisor > 0)?;
        let digits = [
            Unknown::Quotient(dividend.clone(), divisor),
            Unknown::Remainder(dividend.clone(), divisor),
        ];
        let quotient = self.bounded(digits[0].clone(), range.low / divisor, range.high / divisor);
        let remainder = self.bounded(digits[1].clone(), 0, divisor - 1);
        self.rewrites
            .push((dividend, remainder.plus(divisor, &quotient)?));
        Some((digits[usize::from(!is_quotient)].clone(), scale))
    }
}
