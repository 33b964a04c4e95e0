//! Compares the operations on intervals with the same operations on lists of all their members.

use super::{Interval, as_stride, floor, gcd, is_below_limit, multiply};
use fastrand::Rng;

const CASES: usize = 2_000;

/// Makes an interval with at most six members, which lie near 0 or near `origin`.
fn random_interval(rng: &mut Rng, origin: i128) -> Interval {
    let low = rng.i128(-20..=20) + if rng.bool() { origin } else { 0 };
    let stride = rng.u64(1..=6);
    Interval::strided(low, low + i128::from(stride) * rng.i128(0..6), stride)
}

/// Makes an interval of large numbers, which either lie near `origin` or have a large common divisor.
fn random_large_interval(rng: &mut Rng, origin: i128) -> Interval {
    if rng.bool() {
        return random_interval(rng, origin);
    }
    let small = random_interval(rng, 0);
    let scale = rng.u64(1 << 59..1 << 60) >> rng.u32(0..40);
    Interval::strided(
        small.low * i128::from(scale),
        small.high * i128::from(scale),
        small.stride * scale,
    )
}

/// Returns a number that lies near a power of two of any size or near its negation, or is a small multiple of one.
fn random_number(rng: &mut Rng) -> i128 {
    let power = 1i128 << rng.u32(0..128);
    power
        .wrapping_mul(rng.i128(-3..=3))
        .wrapping_add(rng.i128(-1..=1))
}

fn members(interval: Interval) -> Vec<i128> {
    let step = interval.stride.max(1) as usize;
    (interval.low..=interval.high).step_by(step).collect()
}

/// Whether `value` is a member of an interval. Panics if the interval's fields contradict each other.
fn contains(interval: Interval, value: i128) -> bool {
    let Interval { low, high, stride } = interval;
    let step = i128::from(stride.max(1));
    assert!(low <= high && (high - low) % step == 0, "{interval:?}");
    assert_eq!(stride == 0, low == high, "{interval:?}");
    (low..=high).contains(&value) && (value - low) % step == 0
}

/// Returns the greatest number that divides all of some small numbers, or 0 if they are all 0.
fn common_divisor(numbers: &[i128]) -> u64 {
    let most = numbers.iter().map(|it| it.abs()).max().unwrap();
    let divides_all = |divisor: &i128| numbers.iter().all(|it| it % divisor == 0);
    (1..=most).rev().find(divides_all).unwrap_or(0) as u64
}

/// Returns the smallest interval that contains all of some small numbers, if there are any.
fn smallest_interval(numbers: &[i128]) -> Option<Interval> {
    let low = *numbers.iter().min()?;
    let high = *numbers.iter().max()?;
    let stride = common_divisor(&Vec::from_iter(numbers.iter().map(|it| it - low)));
    Some(Interval { low, high, stride })
}

/// Returns the results of an operation for all pairs of a member of `a` and a member of `b`.
fn results(a: Interval, b: Interval, operation: fn(i128, i128) -> Option<i128>) -> Vec<i128> {
    let with = |a| {
        members(b)
            .into_iter()
            .map(move |b| operation(a, b).unwrap())
    };
    members(a).into_iter().flat_map(with).collect()
}

#[test]
fn gcd_is_the_greatest_common_divisor() {
    for a in 0..50 {
        for b in 0..50 {
            let expected = common_divisor(&[a.into(), b.into()]);
            assert_eq!(gcd(a, b), expected, "{a}, {b}");
            assert_eq!(gcd(a << 58, b << 58), expected << 58, "{a}, {b}");
        }
    }
}

#[test]
fn floor_rounds_down() {
    for a in -50..=50 {
        for b in 1..=12 {
            let expected = (-50..=50).rev().find(|quotient| quotient * b <= a);
            assert_eq!(Some(floor(a, b)), expected, "{a} / {b}");
        }
    }
}

#[test]
fn multiply_is_checked_multiplication() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10 * CASES {
        let a = random_number(&mut rng);
        let b = random_number(&mut rng);
        assert_eq!(multiply(a, b), a.checked_mul(b), "{a} * {b}");
    }
}

#[test]
fn a_stride_divides_its_number() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..CASES {
        let number = random_number(&mut rng);
        let magnitude = number.unsigned_abs();
        let mut powers = (0..64).rev().map(|count| 1 << count);
        let expected = match magnitude < 1 << 64 {
            true => magnitude,
            false => powers.find(|power| magnitude & (power - 1) == 0).unwrap(),
        };
        assert_eq!(u128::from(as_stride(number)), expected, "{number}");
    }
}

#[test]
fn constructors_give_the_members_that_they_name() {
    for low in -12..=12 {
        assert_eq!(Some(Interval::point(low)), smallest_interval(&[low]));
        for high in low..=12 {
            let all = Vec::from_iter(low..=high);
            assert_eq!(Some(Interval::new(low, high)), smallest_interval(&all));
            assert_eq!(Interval::strided(low, high, 0), Interval::new(low, high));
            for stride in 0..=7 {
                let is_multiple = |value: &i128| value % i128::from(stride.max(1)) == 0;
                let multiples = Vec::from_iter((low..=high).filter(is_multiple));
                if let Some(expected) = smallest_interval(&multiples) {
                    assert_eq!(Interval::multiples(low, high, stride), expected);
                }
            }
        }
    }
}

#[test]
fn value_divisor_and_magnitude_describe_the_members() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..CASES {
        let interval = random_interval(&mut rng, 0);
        let all = members(interval);
        let magnitude = all.iter().map(|it| it.abs()).max().unwrap();
        assert_eq!(interval.value(), (all.len() == 1).then_some(all[0]));
        assert_eq!(interval.divisor(), common_divisor(&all), "{interval:?}");
        assert_eq!(interval.magnitude(), magnitude, "{interval:?}");
    }
}

#[test]
fn a_hull_is_the_smallest_interval_around_both() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..CASES {
        let a = random_interval(&mut rng, 0);
        let b = random_interval(&mut rng, 0);
        let expected = smallest_interval(&[members(a), members(b)].concat());
        assert_eq!(Some(a.hull(b)), expected, "{a:?}, {b:?}");
    }
}

#[test]
fn new_bounds_keep_exactly_the_numbers_between_them() {
    let mut rng = Rng::with_seed(5);
    for _ in 0..CASES {
        let interval = random_interval(&mut rng, 0);
        let low = rng.i128(-30..=40);
        let high = low + rng.i128(-3..=40);
        let step = i128::from(interval.stride.max(1));
        let congruent = Vec::from_iter((low..=high).filter(|it| (it - interval.low) % step == 0));
        let inside = Vec::from_iter((low..=high).filter(|&it| contains(interval, it)));
        let case = format!("{interval:?} from {low} to {high}");
        assert_eq!(
            interval.with_bounds(low, high),
            smallest_interval(&congruent),
            "{case}"
        );
        assert_eq!(
            interval.clip(low, high),
            smallest_interval(&inside),
            "{case}"
        );
    }
}

#[test]
fn corners_give_the_extremes_of_the_operations_that_the_prover_passes() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..CASES {
        let a = random_interval(&mut rng, 0);
        let b = random_interval(&mut rng, 0);
        let operation: fn(i128, i128) -> Option<i128> = match rng.u8(0..7) {
            0 => i128::checked_add,
            1 => i128::checked_sub,
            2 => |a, b| Some(a.min(b)),
            3 => |a, b| Some(a.max(b)),
            4 if b.low > 0 || b.high < 0 => i128::checked_div,
            5 if b.low >= 0 => |a, count| Some(a >> count),
            _ => multiply,
        };
        let exact = smallest_interval(&results(a, b, operation)).unwrap();
        let expected = Interval::new(exact.low, exact.high);
        assert_eq!(a.corners(b, operation), Some(expected), "{a:?}, {b:?}");
    }
}

/// Large numbers make strides overflow, which may cost precision but must lose no member.
#[test]
fn results_contain_all_values_at_any_magnitude() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..2 * CASES {
        let origin = random_number(&mut rng) >> 9;
        let a = random_large_interval(&mut rng, origin);
        let b = random_large_interval(&mut rng, origin);
        let case = format!("{a:?}, {b:?}");
        for member in [members(a), members(b)].concat() {
            assert!(contains(a.hull(b), member), "{case}");
        }
        for member in members(a) {
            assert_eq!(
                member.checked_rem(a.divisor().into()).unwrap_or(member),
                0,
                "{case}"
            );
        }
        let products = results(a, b, |a, b| Some(a.saturating_mul(b)));
        let fits = products.iter().all(|it| it.unsigned_abs() < 1 << 120);
        assert_eq!(a.product(b).is_some(), fits, "{case}");
        if let Some(product) = a.product(b) {
            assert!(products.iter().all(|&it| contains(product, it)), "{case}");
            assert!(
                products.contains(&product.low) && products.contains(&product.high),
                "{case}"
            );
        }
    }
}

#[test]
fn a_product_keeps_the_divisors_of_both_factors() {
    let product = Interval::strided(4, 12, 4).product(Interval::strided(-3, 3, 3));
    assert_eq!(product, Some(Interval::strided(-36, 36, 12)));
}

#[test]
fn the_limit_is_the_same_for_both_signs() {
    for sign in [1, -1] {
        assert!(is_below_limit(sign * ((1 << 120) - 1)));
        assert!(!is_below_limit(sign * (1 << 120)));
    }
    assert!(!is_below_limit(i128::MIN));
}
