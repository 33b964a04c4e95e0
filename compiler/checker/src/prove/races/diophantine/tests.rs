//! The search is held against trying all values.

use super::{Summand, may_be_within};

/// All sums that some summands can make.
fn all_sums(summands: &[Summand]) -> Vec<i128> {
    summands.iter().fold(vec![0], |sums, it| {
        let add = |sum: i128| (it.low..=it.high).map(move |value| sum + it.factor * value);
        sums.into_iter().flat_map(add).collect()
    })
}

#[test]
fn a_small_problem_gets_the_exact_answer() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut unreachable = 0;
    for _ in 0..20_000 {
        let summands = Vec::from_iter((0..random.usize(..4)).map(|_| {
            let low = random.i128(-4..=4);
            Summand {
                factor: random.i128(-30..=30),
                low,
                high: low + random.i128(-1..=5),
            }
        }));
        let least = random.i128(-60..=60);
        let most = least + random.i128(0..=3);
        let expected = all_sums(&summands)
            .iter()
            .any(|it| (least..=most).contains(it));
        assert_eq!(
            may_be_within(&summands, least, most),
            expected,
            "{summands:?} in {least}..={most}"
        );
        unreachable += usize::from(!expected);
    }
    assert!((5_000..19_000).contains(&unreachable), "{unreachable}");
}

#[test]
fn a_problem_that_is_too_large_gets_the_cautious_answer() {
    let huge = Summand {
        factor: 1 << 64,
        low: 1 << 62,
        high: 1 << 63,
    };
    assert!(may_be_within(&[huge], 0, 0));
}
