//! Compares the bounds that follow from intervals and inequalities with the values at all integer solutions.

use super::{Mode, Prover};
use crate::prove::interval::Interval;
use crate::prove::linear::Linear;
use crate::symbolic::{Term, TermId, Terms};
use clbind_model::Scalar;
use fastrand::Rng;

const CASES: usize = 1_500;
const VARIABLES: usize = 4;

/// A value for each variable.
type Point = [i128; VARIABLES];

/// A linear form over all variables, which is evaluated without the help of [`Linear`].
#[derive(Clone, Copy, Debug)]
struct DenseForm {
    factors: [i128; VARIABLES],
    constant: i128,
}

impl DenseForm {
    fn random(rng: &mut Rng) -> Self {
        let scale = rng.choice([1, 1, 2, 3]).unwrap();
        Self {
            factors: [(); VARIABLES].map(|()| scale * rng.i128(-1..=1) * rng.i128(1..=3)),
            constant: rng.i128(-9..=9),
        }
    }

    fn at(&self, point: &Point) -> i128 {
        (0..VARIABLES).fold(self.constant, |sum, axis| {
            sum + self.factors[axis] * point[axis]
        })
    }

    fn linear(&self, ids: &[TermId; VARIABLES]) -> Linear {
        let add = |sum: Linear, (&id, factor)| sum.combine(1, &Linear::term(id), factor).unwrap();
        ids.iter()
            .zip(self.factors)
            .fold(Linear::constant(self.constant), add)
    }
}

/// Runs `test` with a prover that has no facts, and with the ids of its variables.
fn with_prover(test: impl FnOnce(&mut Prover<'_>, &[TermId; VARIABLES])) {
    let mut terms = Terms::new();
    let ids = [(); VARIABLES].map(|()| terms.unique(Term::Data(Scalar::Int)));
    test(&mut Prover::new(&terms, &[], Mode::Exact, usize::MAX), &ids);
}

/// Assumes a random interval for each variable, and returns all points that lie in those intervals.
fn assume_intervals(rng: &mut Rng, prover: &mut Prover<'_>, ids: &[TermId]) -> Vec<Point> {
    let mut points = vec![[0; VARIABLES]];
    for (axis, &id) in ids.iter().enumerate() {
        let low = rng.i128(-6..=3);
        let stride = rng.choice([1, 1, 2, 3]).unwrap();
        let high = low + i128::from(stride) * rng.i128(0..=4);
        prover.assume_interval(id, Interval::strided(low, high, stride));
        let along_axis = |mut point: Point| {
            (low..=high).step_by(stride as usize).map(move |value| {
                point[axis] = value;
                point
            })
        };
        points = points.into_iter().flat_map(along_axis).collect();
    }
    points
}

/// Adds random inequalities that one of the points satisfies, and removes the points that do not satisfy them all.
fn add_inequalities(
    rng: &mut Rng,
    prover: &mut Prover<'_>,
    ids: &[TermId; VARIABLES],
    points: &mut Vec<Point>,
) {
    let solution = points[rng.usize(..points.len())];
    for _ in 0..rng.usize(1..=5) {
        let mut inequality = DenseForm::random(rng);
        inequality.constant -= inequality.at(&solution) + rng.i128(0..=3);
        prover.add_inequality(Some(inequality.linear(ids)));
        points.retain(|point| inequality.at(point) <= 0);
    }
}

fn assert_contains(range: Interval, form: &DenseForm, points: &[Point]) {
    for point in points {
        let value = form.at(point);
        let is_on_stride = (value - range.low) % i128::from(range.stride.max(1)) == 0;
        let is_inside = (range.low..=range.high).contains(&value);
        assert!(
            is_inside && is_on_stride,
            "{form:?} at {point:?} is not in {range:?}"
        );
    }
}

#[test]
fn intervals_alone_give_the_exact_extremes() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..CASES {
        with_prover(|prover, ids| {
            let points = assume_intervals(&mut rng, prover, ids);
            let form = DenseForm::random(&mut rng);
            let range = prover.range_by_intervals(&form.linear(ids)).unwrap();
            assert_contains(range, &form, &points);
            for end in [range.low, range.high] {
                assert!(
                    points.iter().any(|it| form.at(it) == end),
                    "{form:?}, {range:?}"
                );
            }
        });
    }
}

#[test]
fn elimination_excludes_no_solution() {
    let mut rng = Rng::with_seed(2);
    let mut improved = 0;
    for _ in 0..CASES {
        with_prover(|prover, ids| {
            let mut points = assume_intervals(&mut rng, prover, ids);
            add_inequalities(&mut rng, prover, ids, &mut points);
            let form = DenseForm::random(&mut rng);
            let linear = form.linear(ids);
            for sign in [1, -1] {
                let exact = points.iter().map(|it| sign * form.at(it)).max().unwrap();
                let by_intervals = prover.upper_bound_by_intervals(&linear, sign).unwrap();
                let enough = exact + rng.i128(-3..=3);
                let bound = prover.upper_bound(&linear, sign, enough).unwrap();
                assert!(
                    (exact..=by_intervals).contains(&bound),
                    "{sign} * {form:?}: {bound}, not {exact}"
                );
                improved += usize::from(bound < by_intervals);
            }
            let range = prover.range(&linear).unwrap();
            assert_contains(range, &form, &points);
            let least = range.low + rng.i128(-1..=1);
            let most = range.high + rng.i128(-1..=1);
            if prover.is_within(&linear, least, most) {
                assert!(
                    points
                        .iter()
                        .all(|it| (least..=most).contains(&form.at(it))),
                    "{form:?}"
                );
            }
        });
    }
    assert!(
        improved > CASES / 2,
        "the inequalities improved only {improved} bounds"
    );
}

#[test]
fn elimination_follows_a_chain_of_three_inequalities() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..100 {
        with_prover(|prover, ids| {
            let mut ids = *ids;
            rng.shuffle(&mut ids);
            for id in ids {
                prover.assume_interval(id, Interval::new(-100, 100));
            }
            let difference = |a, b| Linear::term(a).minus(&Linear::term(b)).unwrap();
            let mut total = 0;
            for pair in ids.windows(2) {
                // A positive gap would make an intermediate bound worse, and the search abandons such a chain.
                let gap = rng.i128(-5..=0);
                prover.add_inequality(difference(pair[0], pair[1]).plus(-gap));
                total += gap;
            }
            let scale = rng.i128(1..=4);
            let form = difference(ids[0], ids[3]).times(scale).unwrap();
            assert_eq!(
                prover.upper_bound(&form, 1, scale * total),
                Some(scale * total)
            );
        });
    }
}

#[test]
fn withdrawn_and_hidden_facts_have_no_effect() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..CASES / 5 {
        with_prover(|prover, ids| {
            let mut points = assume_intervals(&mut rng, prover, ids);
            add_inequalities(&mut rng, prover, ids, &mut points);
            let form = DenseForm::random(&mut rng).linear(ids);
            let before = prover.range(&form);
            prover.scoped(|prover| {
                let mut points = assume_intervals(&mut rng, prover, ids);
                add_inequalities(&mut rng, prover, ids, &mut points);
            });
            prover.without_assumptions(|prover| {
                assert!(ids.iter().all(|&id| prover.interval(id).is_none()));
                assume_intervals(&mut rng, prover, ids);
                assert_eq!(prover.range(&form), prover.range_by_intervals(&form));
            });
            assert_eq!(prover.range(&form), before);
        });
    }
}
