//! Compares linear forms with plain lists of factors, and with their values at all points of a small cube.

use super::{Linear, MAX_VARIABLES};
use crate::symbolic::{Term, TermId, Terms};
use clbind_model::Scalar;
use fastrand::Rng;

const CASES: usize = 3_000;

/// The least magnitude that a form's constant cannot have.
const CONSTANT_LIMIT: i128 = 1 << 120;

fn variables(count: usize) -> Vec<TermId> {
    let mut terms = Terms::new();
    (0..count)
        .map(|_| terms.unique(Term::Data(Scalar::Int)))
        .collect()
}

/// Makes a form without the operations under test. Returns `None` if the form would pass a limit.
fn form_of(ids: &[TermId], factors: &[i128], constant: i128) -> Option<Linear> {
    let mut form = Linear::constant(constant);
    for (&id, &factor) in ids.iter().zip(factors).filter(|(_, factor)| **factor != 0) {
        *form.terms.get_mut(form.count)? = id;
        form.factors[form.count] = factor.try_into().ok()?;
        form.count += 1;
    }
    (constant.unsigned_abs() < CONSTANT_LIMIT as u128).then_some(form)
}

/// Makes a form over some of `ids`, whose constant and factors come from `number`.
fn random_form(rng: &mut Rng, ids: &[TermId], number: fn(&mut Rng) -> i128) -> Linear {
    loop {
        let density = rng.u8(0..=4);
        let mut factor = |_| {
            if rng.u8(0..4) < density {
                number(rng)
            } else {
                0
            }
        };
        let factors = Vec::from_iter(ids.iter().map(&mut factor));
        if let Some(form) = form_of(ids, &factors, number(rng)) {
            return form;
        }
    }
}

fn small_number(rng: &mut Rng) -> i128 {
    rng.i128(-4..=4)
}

/// Returns a small number, or one near a limit of a form's factors or of its constant.
fn extreme_number(rng: &mut Rng) -> i128 {
    let power = rng.choice([0, 0, 0, 0, 31, 62, 63, 64, 119, 120]).unwrap();
    (rng.i128(-1..=1) << power) + rng.i128(-1..=1)
}

/// Returns `a * x + b * y` for two forms, one factor at a time, or `None` if the result would pass a limit.
fn expected_sum(ids: &[TermId], a: i128, x: &Linear, b: i128, y: &Linear) -> Option<Linear> {
    let sum = |x: i128, y: i128| a.checked_mul(x)?.checked_add(b.checked_mul(y)?);
    let factors: Option<Vec<_>> = ids
        .iter()
        .map(|&id| sum(x.factor(id), y.factor(id)))
        .collect();
    form_of(ids, &factors?, sum(x.constant, y.constant)?)
}

/// Returns a form's value at each point of a cube around 0, whose coordinates are the variables `ids`.
fn values(form: &Linear, ids: &[TermId]) -> Vec<i128> {
    let mut values = vec![form.constant];
    for &id in ids {
        let factor = form.factor(id);
        let along_axis = |value| (-2..=2).map(move |coordinate| value + factor * coordinate);
        values = values.into_iter().flat_map(along_axis).collect();
    }
    values
}

#[test]
fn a_form_reports_the_factors_that_it_was_made_of() {
    let mut rng = Rng::with_seed(1);
    let ids = variables(3);
    for _ in 0..CASES {
        let factors = [(); 3].map(|()| rng.i128(-1..=1) * rng.i128(1..=12));
        let form = form_of(&ids, &factors, 7).unwrap();
        let mut expected = Vec::from_iter(ids.iter().copied().zip(factors));
        assert!(
            expected
                .iter()
                .all(|&(id, factor)| form.factor(id) == factor),
            "{form:?}"
        );
        expected.retain(|&(_, factor)| factor != 0);
        assert_eq!(Vec::from_iter(form.variables()), expected);
        assert_eq!(form.value(), expected.is_empty().then_some(7));
        assert_eq!(form.has_several_variables(), expected.len() > 1);
        let divides_all = |divisor: &i128| factors.iter().all(|factor| factor % divisor == 0);
        let most = factors
            .iter()
            .fold(1, |most, factor| factor.abs().max(most));
        assert_eq!(
            Some(form.divisor()),
            (1..=most).rev().find(divides_all),
            "{form:?}"
        );
    }
    assert_eq!(Some(Linear::term(ids[1])), form_of(&ids, &[0, 1, 0], 0));
}

#[test]
fn small_numbers_fail_only_with_too_many_variables() {
    let mut rng = Rng::with_seed(2);
    let ids = variables(MAX_VARIABLES + 3);
    let mut failures = 0;
    for _ in 0..CASES {
        let x = random_form(&mut rng, &ids, small_number);
        let y = random_form(&mut rng, &ids, small_number);
        let a = small_number(&mut rng);
        let b = small_number(&mut rng);
        let sum = x.combine(a, &y, b);
        assert_eq!(
            sum,
            expected_sum(&ids, a, &x, b, &y),
            "{a} * {x:?} + {b} * {y:?}"
        );
        assert_eq!(x.minus(&y), expected_sum(&ids, 1, &x, -1, &y));
        assert_eq!(x.times(a), expected_sum(&ids, a, &x, 0, &y));
        assert_eq!(
            x.plus(b),
            expected_sum(&ids, 1, &x, b, &Linear::constant(1))
        );
        failures += usize::from(sum.is_none());
    }
    assert!(
        failures > CASES / 50,
        "only {failures} sums had too many variables"
    );
}

#[test]
fn large_numbers_give_the_exact_form_or_none() {
    let mut rng = Rng::with_seed(3);
    let ids = variables(2);
    for _ in 0..5 * CASES {
        let x = random_form(&mut rng, &ids, extreme_number);
        let y = random_form(&mut rng, &ids, extreme_number);
        let a = extreme_number(&mut rng);
        let b = extreme_number(&mut rng);
        let expected = expected_sum(&ids, a, &x, b, &y);
        // A sum may also fail if a multiplier or a scaled factor does not fit 64 bits, even though the result would.
        let fits = |scale: i128, form: &Linear| {
            let scale = i64::try_from(scale);
            form.factors[..form.count]
                .iter()
                .all(|&it| scale.is_ok_and(|scale| scale.checked_mul(it).is_some()))
        };
        let sum = x.combine(a, &y, b);
        if sum.is_some() || fits(a, &x) && fits(b, &y) {
            assert_eq!(sum, expected, "{a} * {x:?} + {b} * {y:?}");
        }
        assert_eq!(
            x.plus(b),
            expected_sum(&ids, 1, &x, b, &Linear::constant(1))
        );
    }
}

#[test]
fn a_reduced_form_is_at_most_zero_at_the_same_points() {
    let mut rng = Rng::with_seed(4);
    let ids = variables(3);
    let signs = |form: &Linear| Vec::from_iter(values(form, &ids).iter().map(|&it| it <= 0));
    for _ in 0..CASES {
        let divisor = rng.choice([1, 2, 3, 6, 1 << 61]).unwrap();
        let factors = [(); 3].map(|()| divisor * rng.i128(-4..=3));
        let form = form_of(&ids, &factors, rng.i128(-5 * divisor..=5 * divisor)).unwrap();
        let reduced = form.reduced();
        assert_eq!(signs(&reduced), signs(&form), "{form:?}");
        assert_eq!(reduced.divisor(), 1, "{form:?}");
    }
}
