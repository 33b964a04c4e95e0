//! Finds what two work-items must have in common if an access of each reaches the same byte.
//!
//! The two offsets give an equation, and so does the definition of each unknown. An unknown is the same for both work-items if some
//! equation has no solution in which it differs. That leaves fewer solutions to the others, and so on.

use super::affine::{Affine, Footprints, Ranges, Unknown, UnknownId};
use super::diophantine::{Summand, may_be_within};
use crate::symbolic::TermId;
use rustc_hash::FxHashSet;

/// What follows if two accesses overlap.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Finding {
    /// The accesses never overlap.
    Disjoint,
    SameItem,
    SameGroup,
    Nothing,
}

/// The first sum for one work-item, less the second for the other, lies from `least` to `most`.
struct Equation {
    sums: [Affine; 2],
    least: i128,
    most: i128,
}

struct System<'a> {
    ranges: [&'a Ranges; 2],
    /// The unknowns that are the same for both work-items.
    same: FxHashSet<UnknownId>,
}

/// `pair` has the positions of two footprints, and the first is moved by `distance` bytes. If the work-items are in one work-group,
/// `counts` has the counts of iterations that are the same for both.
pub(super) fn solve(
    footprints: &Footprints<'_>,
    pair: [usize; 2],
    distance: i128,
    counts: Option<&[TermId]>,
) -> Finding {
    let [a, b] = pair.map(|it| &footprints.list[it]);
    let ids_of = |id: fn(usize) -> Unknown| [0, 1, 2].map(|it| footprints.ids[&id(it)]);
    let mut system = System {
        ranges: [&a.ranges, &b.ranges],
        same: FxHashSet::default(),
    };
    let is_one_value = |(id, range): &(&UnknownId, &(i128, i128))| {
        range.0 == range.1 && b.ranges.get(id) == Some(range)
    };
    system
        .same
        .extend(a.ranges.iter().filter(is_one_value).map(|it| *it.0));
    if let Some(counts) = counts {
        system.same.extend(ids_of(Unknown::GroupId));
        system.same.extend(
            counts
                .iter()
                .filter_map(|&it| footprints.ids.get(&Unknown::Term(it))),
        );
    }

    let overlap = |form: usize| Equation {
        sums: [a, b].map(|it| it.offsets[form].clone()),
        least: 1 - a.bytes - distance,
        most: b.bytes - 1 - distance,
    };
    let mut equations = vec![overlap(0), overlap(1)];
    let shared = a.ranges.keys().filter(|it| b.ranges.contains_key(it));
    equations.extend(
        shared
            .filter_map(|&id| definition(footprints, id))
            .map(|zero| Equation {
                sums: [zero.clone(), zero],
                least: 0,
                most: 0,
            }),
    );

    let are_same = |system: &System<'_>, id| ids_of(id).iter().all(|it| system.same.contains(it));
    loop {
        let known = system.same.len();
        for equation in &equations {
            if !system.learn_from(equation) {
                return Finding::Disjoint;
            }
        }
        if are_same(&system, Unknown::GlobalId)
            || are_same(&system, Unknown::GroupId) && are_same(&system, Unknown::LocalId)
        {
            return Finding::SameItem;
        }
        if system.same.len() == known {
            return match are_same(&system, Unknown::GroupId) {
                true => Finding::SameGroup,
                false => Finding::Nothing,
            };
        }
    }
}

/// Returns a sum that is 0 by the definition of an unknown, if it has one. That of a quotient covers its remainder.
fn definition(footprints: &Footprints<'_>, id: UnknownId) -> Option<Affine> {
    match &footprints.unknowns[id] {
        Unknown::GlobalId(dimension) => {
            Affine::of(id).plus(-1, &footprints.expansion_of_global_id(*dimension)?)
        }
        Unknown::Sum(sum) => Affine::of(id).plus(-1, sum),
        Unknown::Quotient(dividend, divisor) => {
            let remainder = *footprints
                .ids
                .get(&Unknown::Remainder(dividend.clone(), *divisor))?;
            Affine::of(remainder)
                .plus(*divisor, &Affine::of(id))?
                .plus(-1, dividend)
        }
        Unknown::GroupId(_) | Unknown::LocalId(_) | Unknown::Remainder(..) | Unknown::Term(_) => {
            None
        }
    }
}

impl System<'_> {
    /// Adds the unknowns that an equation shows to be the same for both work-items, and returns whether it may have a solution.
    fn learn_from(&mut self, equation: &Equation) -> bool {
        let Some((mut summands, differences, constant)) = self.summands(equation) else {
            return true;
        };
        let may_hold = |summands: &[Summand]| {
            may_be_within(
                summands,
                equation.least - constant,
                equation.most - constant,
            )
        };
        if !may_hold(&summands) {
            return false;
        }
        for (position, id) in differences {
            let whole = summands[position];
            let sides = [
                Summand {
                    low: whole.low.max(1),
                    ..whole
                },
                Summand {
                    high: whole.high.min(-1),
                    ..whole
                },
            ];
            let may_differ = sides.into_iter().any(|side| {
                summands[position] = side;
                may_hold(&summands)
            });
            summands[position] = whole;
            if !may_differ {
                summands[position].factor = 0;
                self.same.insert(id);
            }
        }
        true
    }

    /// Returns the summands of an equation and its constant, unless a number overflows. The second list has the positions of the
    /// summands that are the difference between the two work-items' values of an unknown.
    #[expect(clippy::type_complexity)]
    fn summands(
        &self,
        equation: &Equation,
    ) -> Option<(Vec<Summand>, Vec<(usize, UnknownId)>, i128)> {
        let [first, second] = &equation.sums;
        let mut constant = first.constant - second.constant;
        let mut summands = Vec::new();
        let mut differences = Vec::new();
        let only_in_second = second
            .factors
            .keys()
            .filter(|it| !first.factors.contains_key(it));
        for id in first.factors.keys().chain(only_in_second) {
            let [mut a, mut b] = [first, second].map(|it| it.factors.get(id).copied().unwrap_or(0));
            let mut add = |factor, (low, high)| summands.push(Summand { factor, low, high });
            let (own, other) = match self.ranges.map(|it| it.get(id).copied()) {
                [Some(own), Some(other)] => (own, other),
                [Some(own), None] if b == 0 => {
                    add(a, own);
                    continue;
                }
                [None, Some(other)] if a == 0 => {
                    add(-b, other);
                    continue;
                }
                _ => return None,
            };
            // An unknown that has only one value for a work-item may get any factor there.
            if own.0 == own.1 {
                constant = constant.checked_add((a - b).checked_mul(own.0)?)?;
                a = b;
            } else if other.0 == other.1 {
                constant = constant.checked_add((a - b).checked_mul(other.0)?)?;
                b = a;
            }
            if self.same.contains(id) {
                add(a - b, (own.0.max(other.0), own.1.min(other.1)));
            } else if a == b {
                add(a, (own.0 - other.1, own.1 - other.0));
                differences.push((summands.len() - 1, *id));
            } else {
                add(a, own);
                add(-b, other);
            }
        }
        (constant.unsigned_abs() < 1 << 110).then_some((summands, differences, constant))
    }
}
