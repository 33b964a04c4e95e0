//! Computes terms for many work-items at once, in given iterations of their loops.

use crate::symbolic::{Carried, Term, TermId, Terms};
use clbind_model::checks::FAR_OFFSET;
use clbind_model::{Number, Scalar};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The value of a term that depends on memory, or on anything else that is not given.
pub(super) const UNKNOWN: i128 = i128::MIN;

/// The computation of a term is limited to this depth, since it runs on the stack of whichever thread launches a kernel.
const MAX_DEPTH: usize = 96;

/// What computing one term costs besides its values, in the units of [`Evaluator::fuel`].
const FUEL_PER_TERM: usize = 16;

/// A term's value for each work-item, or one value for all of them.
pub(super) type Values = Rc<[i128]>;

/// The positions of some loops around a statement, from the outermost on, each with the count of its earlier iterations.
pub(super) type Iteration = [(usize, i128)];

pub(super) struct Evaluator<'a> {
    terms: &'a Terms,
    known: &'a [i128],
    /// The values of the ids that are given.
    ids: FxHashMap<TermId, Values>,
    /// The position in `computed` of each iteration that has been asked about.
    iterations: FxHashMap<Vec<(usize, i128)>, usize>,
    computed: Vec<FxHashMap<TermId, Values>>,
    depth: usize,
    /// How many more values may be computed. Once it is used up, every term is unknown.
    pub fuel: usize,
}

pub(super) fn at(values: &[i128], item: usize) -> i128 {
    values[if values.len() == 1 { 0 } else { item }]
}

fn one(value: i128) -> Values {
    Rc::new([value])
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(terms: &'a Terms, known: &'a [i128], ids: FxHashMap<TermId, Values>) -> Self {
        Self {
            terms,
            known,
            ids,
            iterations: FxHashMap::default(),
            computed: Vec::new(),
            depth: 0,
            fuel: 0,
        }
    }

    /// Returns a term's values in an iteration. Whatever depends on a loop that `iteration` lacks is unknown.
    pub(super) fn values(&mut self, id: TermId, iteration: &Iteration) -> Values {
        let table = self.iterations.get(iteration).copied().unwrap_or_else(|| {
            self.computed.push(self.ids.clone());
            self.iterations
                .insert(iteration.to_vec(), self.computed.len() - 1);
            self.computed.len() - 1
        });
        self.look_up(id, iteration, table)
    }

    /// `table` is the position of `iteration` in `self.computed`.
    fn look_up(&mut self, id: TermId, iteration: &Iteration, table: usize) -> Values {
        if let Some(values) = self.computed[table].get(&id) {
            return Rc::clone(values);
        }
        if self.fuel == 0 || self.depth == MAX_DEPTH {
            return one(UNKNOWN);
        }
        self.depth += 1;
        let values = self.compute(id, iteration, table);
        self.depth -= 1;
        self.fuel = self.fuel.saturating_sub(values.len() + FUEL_PER_TERM);
        self.computed[table].insert(id, Rc::clone(&values));
        values
    }

    fn compute(&mut self, id: TermId, iteration: &Iteration, table: usize) -> Values {
        let terms = self.terms;
        let mut operand = |id| self.look_up(id, iteration, table);
        let mut binary = |a, b, operator: &dyn Fn(i128, i128) -> Option<i128>| {
            combined(
                &operand(a),
                &operand(b),
                &|a, b| match a == UNKNOWN || b == UNKNOWN {
                    true => UNKNOWN,
                    false => operator(a, b).unwrap_or(UNKNOWN),
                },
            )
        };
        match terms[id] {
            Term::Constant(value) => one(value),
            Term::Known(position, _) => one(self.known[position]),
            Term::Data(_) | Term::Stray(_) | Term::Element(..) | Term::Sum(..) => one(UNKNOWN),
            Term::Same(a) => operand(a),
            Term::Between(a, b) => binary(a, b, &|a, b| (a == b).then_some(a)),
            Term::Add(a, b) => binary(a, b, &i128::checked_add),
            Term::Subtract(a, b) => binary(a, b, &i128::checked_sub),
            Term::Multiply(a, b) => binary(a, b, &i128::checked_mul),
            Term::Scaled(a, stride) => binary(a, a, &|a, _| {
                a.checked_mul(stride.into())
                    .filter(|it| it.unsigned_abs() <= FAR_OFFSET.into())
            }),
            Term::Divide(a, b, scalar) => binary(a, b, &|a, b| {
                a.checked_div(b).filter(|&it| wrapped(it, scalar) == it)
            }),
            Term::Remainder(a, b, _) => binary(a, b, &i128::checked_rem),
            Term::ShiftRight(a, b) => binary(a, b, &|a, b| (b >= 0).then(|| a >> b.min(127))),
            Term::PowerOfTwo(a) => binary(a, a, &|a, _| (0..100).contains(&a).then(|| 1 << a)),
            Term::BitAnd(a, b) => binary(a, b, &|a, b| Some(a & b)),
            Term::BitOr(a, b) => binary(a, b, &|a, b| Some(a | b)),
            Term::BitXor(a, b) => binary(a, b, &|a, b| Some(a ^ b)),
            Term::Min(a, b) => binary(a, b, &|a, b| Some(a.min(b))),
            Term::Max(a, b) => binary(a, b, &|a, b| Some(a.max(b))),
            Term::Less(a, b) => binary(a, b, &|a, b| Some((a < b).into())),
            Term::Equal(a, b) => binary(a, b, &|a, b| Some((a == b).into())),
            Term::Not(a) => binary(a, a, &|a, _| Some(1 - a)),
            Term::Wrap(scalar, exact, _) => {
                let values = operand(exact);
                let (least, most) = Number::range(scalar);
                match values.iter().all(|&it| least <= it && it <= most) {
                    true => values,
                    false => all_wrapped(&values, scalar),
                }
            }
            Term::And(a, b) => logical(&operand(a), &operand(b), 0),
            Term::Or(a, b) => logical(&operand(a), &operand(b), 1),
            Term::Choice(_, ref arms) => {
                let arms = Vec::from_iter(
                    arms.iter()
                        .map(|&(test, value)| (operand(test), operand(value))),
                );
                chosen(&arms)
            }
            Term::Iterations(position) => {
                let count = iteration.iter().find(|it| it.0 == position);
                one(count.map_or(UNKNOWN, |it| it.1))
            }
            Term::Carried(carried) => self.carried(carried, iteration),
        }
    }

    /// Returns what a variable holds at the start of an iteration, from its formula or else from the iteration before.
    fn carried(&mut self, carried: Carried, iteration: &Iteration) -> Values {
        let Some(depth) = iteration.iter().position(|it| it.0 == carried.by) else {
            return one(UNKNOWN);
        };
        let mut own = iteration[..=depth].to_vec();
        if own[depth].1 == 0 {
            return self.values(carried.first, &own[..depth]);
        }
        let by_formula = carried.formula.map(|it| self.values(it, &own));
        by_formula
            .filter(|it| !it.contains(&UNKNOWN))
            .unwrap_or_else(|| {
                own[depth].1 -= 1;
                self.values(carried.next, &own)
            })
    }
}

fn wrapped(value: i128, scalar: Scalar) -> i128 {
    let (least, most) = Number::range(scalar);
    (value.wrapping_sub(least) & (most - least)) + least
}

fn all_wrapped(values: &[i128], scalar: Scalar) -> Values {
    let wrap = |&value: &i128| {
        if value == UNKNOWN {
            value
        } else {
            wrapped(value, scalar)
        }
    };
    values.iter().map(wrap).collect()
}

fn combined(a: &[i128], b: &[i128], operator: &dyn Fn(i128, i128) -> i128) -> Values {
    let mut all = vec![0; a.len().max(b.len())];
    for (item, value) in all.iter_mut().enumerate() {
        *value = operator(at(a, item), at(b, item));
    }
    all.into()
}

/// Joins two conditions with `&&` if `deciding` is 0, and with `||` if it is 1.
fn logical(a: &Values, b: &Values, deciding: i128) -> Values {
    for (first, second) in [(a, b), (b, a)] {
        if **first == [1 - deciding] {
            return Rc::clone(second);
        }
    }
    combined(a, b, &|a, b| match a == deciding || b == deciding {
        true => deciding,
        false => a.min(b),
    })
}

/// Returns for each work-item the value of those arms whose tests may hold, if they agree.
fn chosen(arms: &[(Values, Values)]) -> Values {
    let count = arms
        .iter()
        .map(|(test, value)| test.len().max(value.len()))
        .max();
    let choose = |item| {
        let possible = arms.iter().filter(|(test, _)| at(test, item) != 0);
        let values = possible.map(|(_, value)| at(value, item));
        values
            .reduce(|a, b| if a == b { a } else { UNKNOWN })
            .unwrap_or(UNKNOWN)
    };
    (0..count.unwrap_or(1)).map(choose).collect()
}
